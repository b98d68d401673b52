"""The conditions that competed at each step of a searched rule. They are found by replaying its search."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from mlrule_gui.app import kernels
from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.pages.rules.typesetting import literal_chip, paint_note, predicted_first
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import Label, column
from mlrule_gui.app.widgets.painting import paint_chips
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import head_text
from mlrule_gui.engine.seco.settings import GrowthSettings

if TYPE_CHECKING:
    from mlrule_gui.engine.seco.explain.replay import Alternative


def replayable(focus: Focus) -> bool:
    run = focus.snapshot.run
    grown = isinstance(run.run.settings, GrowthSettings) and len(run.rules[focus.position].steps) > 1
    return grown and run.training is not None and run.imitates is None and not run.live


def _replay(focus: Focus, control: Control) -> list[list[Alternative]]:
    from mlrule_gui.engine.seco.explain.replay import runners_up

    run = focus.snapshot.run
    assert run.training and isinstance(run.run.settings, GrowthSettings)
    if not kernels.wait_for("seco", control):
        return []
    steps = runners_up(focus.snapshot.model, run.training.examples, run.run.settings, focus.position, control)
    focus.snapshot.rounding.prepare((other.condition for step in steps for other in step), control)
    return steps


class RunnersUp(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.caption, self.table = Label(look="section", wrap=True), TableView(stretch=0, name="Runners-up")
        self.table.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 16)
        self.setLayout(column(self.caption, self.table, spacing=0))
        self._worker = Worker(self, document.fail)
        self._steps: list[list[Alternative]] | None = None
        self._step = 1

    def follow(self, focus: Focus) -> None:
        def done(steps: list[list[Alternative]]) -> None:
            self._steps = steps
            self.show_step(self._step)

        self._focus, self._steps = focus, None
        self._worker.cancel()
        self.setVisible(replayable(focus))
        if replayable(focus):
            self._worker.compute(lambda control: _replay(focus, control), done)
            self.show_step(1)

    def show_step(self, step: int) -> None:
        self._step, snapshot = step, self._focus.snapshot
        found = self._steps[step - 1] if self._steps and 0 < step <= len(self._steps) else []
        if self._steps is None:
            self.caption.setText("Looking for the runners-up…")
        elif not step:
            self.caption.setText("Pick a condition above to see its runners-up")
        else:
            self.caption.setText(f"The best candidates at step {step}{', after your edits' * bool(snapshot.run.edits)}")
        conditions = [str(snapshot.rounding.condition(other.condition)) for other in found]
        taken = [other.condition == snapshot.run.rules[self._focus.position].steps[step].condition for other in found]

        def paint(painter: QPainter, area: QRectF, k: int) -> None:
            half = area.height() / 2
            text = painter.fontMetrics().elidedText(conditions[k], Qt.TextElideMode.ElideMiddle, int(area.width()))
            paint_note(painter, area.adjusted(0, 2, 0, -half), text, "text")
            chips = (literal_chip(literal, snapshot.label_index) for literal in predicted_first(found[k].head))
            paint_chips(painter, area.adjusted(0, half - 2, 0, -2), chips)

        def text(k: int) -> str:
            return f"{conditions[k]} THEN {head_text(found[k].head)}"

        fields = [
            Field("Condition and its head", text, tip="Each column's best condition at this step.", paint=paint),
            Field("", lambda k: "taken" * taken[k], color=lambda _: "accent", width=58),
            Field("Value", lambda k: f"{found[k].value:.3f}", numeric=True, width=58),
        ]
        self.table.source.show(fields, len(found))
