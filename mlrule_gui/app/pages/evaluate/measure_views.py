"""Tiles for the four headline measures, and a table of all that suit the target."""

from collections.abc import Callable, Container
from typing import Any

from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.evaluate.scorecard import meaning
from mlrule_gui.app.widgets.basics import even_row, tooltip
from mlrule_gui.app.widgets.panels import StatTile
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.engine.evaluation.targets import Target

Text = Callable[[str], str]
"""From a measure's key to what is shown for it."""

BASELINE_TIP = (
    "For each measure, the best prediction that is the same for all rows, chosen on the training rows. "
    "For recall that may be every label, so judge recall together with precision."
)
UNINFORMATIVE = "Left out: on these rows it is the same for every model."
_PLAIN = {
    "subset_accuracy": "Rows fully right",
    "micro_f1": "All labels together",
    "macro_f1": "The average label",
    "hamming_loss": "Wrong answers",
}


class HeadlineTiles(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._places = [StatTile("") for _ in _PLAIN]
        self.tiles: dict[str, StatTile] = {}  # by the measure that each shows
        for tile in self._places:
            tile.setMinimumWidth(150)
        self.setLayout(even_row(*self._places))

    def set(self, target: Target, value: Text, note: Text) -> None:
        self.tiles = {}
        for measure, tile in zip(target.headline, self._places, strict=True):
            key = measure.key
            self.tiles[key] = tile
            tile.title.setText(f"{_PLAIN[key]} · {measure.title}" if target.kind == "labels" else measure.title)
            tile.setToolTip(tooltip(meaning(measure)))
            tile.set(value(key), note(key))


class MeasureTable(TableView):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("All measures")

    def set(
        self, target: Target, title: str, value: Text, baseline: Text, width: int = 90, left_out: Container[str] = ()
    ) -> None:
        measures, keys = target.measures, list(target.measures)

        def field(title: str, text: Text, **look: Any) -> Field:
            return Field(title, lambda line: text(keys[line]), **look)

        def explanation(key: str) -> str:
            return UNINFORMATIVE if key in left_out else meaning(measures[key])

        fields = [
            field("Measure", lambda key: measures[key].title, width=190),
            field(title, value, numeric=True, width=width),
            field("Baseline", baseline, tip=BASELINE_TIP, numeric=True, color=lambda _: "muted", width=width),
            field("What it means", explanation, color=lambda _: "muted"),
        ]
        self.source.show(fields, len(keys))
