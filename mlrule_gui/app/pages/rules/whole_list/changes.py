"""The rows whose prediction an edit has changed."""

import numpy as np
from PySide6.QtWidgets import QLayout

from mlrule_gui.app.pages.rules.row_table import RowTable
from mlrule_gui.app.pages.rules.snapshot import Focus, predict
from mlrule_gui.app.pages.rules.tabs import Tab
from mlrule_gui.app.state.navigation import RowFilter
from mlrule_gui.app.widgets.basics import Label, column, row
from mlrule_gui.app.widgets.painting import Chip, paint_chips
from mlrule_gui.app.widgets.table import Field
from mlrule_gui.engine.analysis.changes import Changes, changed_predictions
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.plurals import better_and_worse

VERDICTS = {1: "better", 0: "even", -1: "worse"}
COLORS = {1: "right", 0: "muted", -1: "wrong"}


def changes_text(changes: Changes) -> str:
    if not changes.changed:
        return "No row changed"
    even = changes.changed - changes.better - changes.worse
    return better_and_worse(changes.better, changes.worse) + f", {even:,} even" * (even > 0)


class ChangesTab(Tab):
    title = "Changes"
    tip = "The rows whose prediction the edit has changed."

    def applies(self, focus: Focus) -> bool:
        return focus.before is not None and focus.rows is not None

    def build(self) -> QLayout:
        self.summary, self.table = Label(look="strong", wrap=True), RowTable(self.document)
        return column(self.summary, self.table, row(self.table.link, None), grow=self.table)

    def refresh(self, focus: Focus) -> None:
        def work(control: Control) -> Changes:
            assert focus.before
            before, after = (predict(model, focus.loaded, control) for model in (focus.before, focus.snapshot.model))
            examples = focus.loaded.examples
            return changed_predictions(before, after, examples.truth, examples.weights)

        self.load(work, lambda changes: self._show(focus, changes))

    def _show(self, focus: Focus, changes: Changes) -> None:
        labels = focus.snapshot.model.labels
        verdicts = np.zeros(len(focus.loaded), dtype=np.int8)
        verdicts[changes.rows] = np.sign(changes.fixed - changes.broken)

        def chips(i: int) -> list[Chip]:
            index = np.searchsorted(changes.rows, i)
            flipped = np.flatnonzero(changes.before[index] != changes.after[index]).tolist()
            return [Chip(labels[q], q, "present" if changes.after[index, q] else "absent") for q in flipped]

        fields = [
            Field(
                "Result",
                lambda i: VERDICTS[verdicts[i]],
                lambda: verdicts,
                "Whether the row now has fewer or more wrong labels.",
                color=lambda i: COLORS[verdicts[i]],
                width=76,
            ),
            Field(
                "Now",
                lambda i: ", ".join(chip.text for chip in chips(i)),
                tip="The labels that were added, and those that are not predicted any more.",
                paint=lambda painter, area, i: paint_chips(painter, area, chips(i)),
                width=120,
            ),
        ]
        self.summary.setText(changes_text(changes))
        self.table.show_rows(RowFilter(focus.loaded, changes.rows, "Changed by the edit"), fields)
