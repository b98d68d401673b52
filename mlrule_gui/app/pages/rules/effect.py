"""The strip under an edited list: the scores before and after, and how many rows changed."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QGridLayout

from mlrule_gui.app.pages.rules.snapshot import Snapshot, predict, scores_of
from mlrule_gui.app.pages.rules.whole_list.changes import changes_text
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.basics import ElidedLabel, Label, button, column, row, set_look, tooltip
from mlrule_gui.app.widgets.panels import Segmented
from mlrule_gui.app.widgets.wording import DAGGER_NOTE, dagger, percent_text
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.analysis.changes import changed_predictions
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rules import DecisionList


class Effect(NamedTuple):
    before: dict[str, float]
    after: dict[str, float]
    rows: int
    words: str

    def score_change(self, key: str) -> tuple[str, str]:
        """In words, and the look of its label."""
        if key not in self.after:
            return "–", ""
        before, after = self.before[key], self.after[key]
        old, new = percent_text(before), percent_text(after)
        arrow, look = ("", "") if old == new else (" ▲", "right") if after > before else (" ▼", "wrong")
        return f"{old} → {new}{arrow}", look


def effects(
    before: DecisionList, after: DecisionList, row_sets: list[Rows], control: Control
) -> Iterator[list[Effect]]:
    """Yields the effects so far after each set of rows."""
    found: list[Effect] = []
    for rows in row_sets:
        old, new, truth = predict(before, rows, control), predict(after, rows, control), rows.examples.truth
        changes = changed_predictions(old, new, truth, rows.examples.weights)
        scores = scores_of(after, old, rows), scores_of(after, new, rows)
        found = [*found, Effect(*scores, len(changes.rows), changes_text(changes))]
        yield found


def _shown_rows(run: NamedRun) -> list[Rows]:
    """There is room for two sets, and new rows come first."""
    return [rows for rows in (run.new_rows, run.held_out, run.training) if rows][:2]


class _Line:
    """The effect on one set of rows."""

    def __init__(self) -> None:
        self.title = Label(look="muted")
        self.scores = [Label(), Label()]
        self.link = button("", look="link", tip="Show these rows.")
        self.widgets = [self.title, *self.scores, self.link]

    def show(self, snapshot: Snapshot, effect: Effect | None) -> None:
        for measure, label in zip(snapshot.measures, self.scores, strict=True):
            change, look = effect.score_change(measure.key) if effect else ("…", "")
            label.setText(f"{measure.title}  {change}")
            label.setToolTip(tooltip(measure.help))
            set_look(label, look)
        self.link.setText(effect.words if effect else "…")
        self.link.setEnabled(bool(effect and effect.rows))


class EffectStrip(QFrame):
    rows_asked = Signal(Rows)
    baseline_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        set_look(self, "card")
        self._document, self._worker = document, Worker(self, document.fail)
        self._snapshot: Snapshot | None = None
        self._gives_way = False
        self.before: DecisionList | None = None
        self.what = ElidedLabel(look="strong")
        tips = {"last": "Compare with the list before the last edit.", "all": "Compare with the list as learned."}
        self.since = Segmented({"last": "Last edit", "all": "All edits"}, tips)
        self.undo = button("Undo", document.undo, icon="undo", look="quiet", tip="Take back the last edit.")
        self.no_rows = Label("Open the model's data to see what the edits do to its scores.", "muted")
        self.lines = [_Line(), _Line()]
        grid = QGridLayout()
        grid.setHorizontalSpacing(22)
        grid.setVerticalSpacing(0)
        for index, line in enumerate(self.lines):
            line.link.clicked.connect(lambda _, index=index: self._ask_rows(index))
            for cell, widget in enumerate(line.widgets):
                grid.addWidget(widget, index, cell)
        top = row(self.what, self.since, self.undo, grow=self.what)
        self.setLayout(column(top, row(grid, None), self.no_rows, spacing=0, margins=(14, 6, 8, 4)))
        self.since.chosen.connect(self._choose)

    def give_way(self, gives_way: bool) -> None:
        """Stay hidden while something else needs the room."""
        self._gives_way = gives_way
        self._show_if_edited()

    def _show_if_edited(self) -> None:
        run = self._snapshot.run if self._snapshot else None
        self.setVisible(bool(run and run.edits and not run.live and not self._gives_way))

    def follow(self, snapshot: Snapshot) -> None:
        run, step = snapshot.run, self._document.history.last
        self._snapshot, self.before = snapshot, None
        self._worker.cancel()
        self._show_if_edited()
        if run.learned is None or run.live:
            return
        previous = step.before if step and step.before.key == run.key and step.before.edits == run.edits[:-1] else None
        last = previous is not None and (self.since.value == "last" or len(run.edits) == 1)
        before = previous.model if previous and last else run.learned.model
        assert isinstance(before, DecisionList)
        self.before, after, row_sets = before, snapshot.model, _shown_rows(run)
        made = "started" if run.learned.origin == "written" else "learned"
        self.what.setText(run.edits[-1] if last else f"{several(len(run.edits), 'edit')} since the list was {made}")
        self.since.setVisible(previous is not None and len(run.edits) > 1)
        self.undo.setVisible(previous is not None)
        self.no_rows.setVisible(not row_sets)
        for index, line in enumerate(self.lines):
            for widget in line.widgets:
                widget.setVisible(index < len(row_sets))
        for line, rows in zip(self.lines, row_sets, strict=False):
            line.title.setText(rows.title + ", weighted" * bool(rows.weighting) + dagger(snapshot.run, rows))
            line.title.setToolTip(tooltip(DAGGER_NOTE if dagger(snapshot.run, rows) else ""))
            line.show(snapshot, None)
        self._worker.follow(lambda control: effects(before, after, row_sets, control), self._show, self._show)

    def _show(self, found: list[Effect] | None) -> None:
        assert self._snapshot is not None
        for line, effect in zip(self.lines, found or (), strict=False):
            line.show(self._snapshot, effect)

    def _choose(self) -> None:
        assert self._snapshot is not None
        self.follow(self._snapshot)
        self.baseline_changed.emit()

    def _ask_rows(self, index: int) -> None:
        assert self._snapshot is not None
        self.rows_asked.emit(_shown_rows(self._snapshot.run)[index])
