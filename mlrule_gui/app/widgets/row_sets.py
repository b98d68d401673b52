"""The choice among a run's sets of rows."""

from collections.abc import Iterable

from mlrule_gui.app.state.rows import NEW, Rows
from mlrule_gui.app.widgets.basics import no_mnemonic
from mlrule_gui.app.widgets.panels import Segmented
from mlrule_gui.app.widgets.table import Field
from mlrule_gui.plots.style import short

_TIPS = {
    "held-out": "Rows that the learner never saw.",
    "loaded": "The rows of the open file. The model may have been learned from some of them.",
    "training": "The rows that it learned from.",
    NEW: "The new file that was opened to predict or to check.",
}


def weight_fields(rows: Rows) -> list[Field]:
    """For a table that lists the rows: a column of their weights, if they have any."""
    if (weights := rows.examples.weights) is None:
        return []
    tip = "How many rows this one counts as, in counts and scores."
    return [Field("Weight", lambda i: f"{weights[i]:,.2f}".removesuffix(".00"), lambda: weights, tip, True, width=72)]


class RowSetPicker(Segmented):
    """Its values are kinds of rows. Buttons are hidden, not remade, so they keep their place in the tab order."""

    def __init__(self) -> None:
        super().__init__(dict.fromkeys(_TIPS, ""), _TIPS)

    def offer(self, row_sets: Iterable[Rows], shown: Rows) -> None:
        offered = {rows.kind: rows for rows in row_sets}
        for kind, choice in self.buttons.items():
            if rows := offered.get(kind):
                path = rows.dataset.path
                choice.setText(no_mnemonic(short(path.name, 28)) if kind == NEW and path else rows.title)
            choice.setVisible(kind in offered)
        self.set_value(shown.kind)
