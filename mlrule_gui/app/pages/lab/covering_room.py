"""Covering, step by step: which cells each rule settles, which rows leave or return, and why a rule stops."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QListWidget

from mlrule_gui.app import kernels
from mlrule_gui.app.page import SPACING
from mlrule_gui.app.pages.lab.bench import Bench
from mlrule_gui.app.pages.lab.grid import LEFT, Grid
from mlrule_gui.app.pages.lab.room import Room
from mlrule_gui.app.pages.lab.setting_bar import SettingBar
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import button, column, divider, row
from mlrule_gui.app.widgets.panels import Card
from mlrule_gui.app.widgets.tree.large_type import Prose, type_size
from mlrule_gui.app.widgets.tree.panel import PREPARING
from mlrule_gui.app.widgets.tree.player import Player
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.lab.covering import CoveringSnapshot, covering_snapshots, days
from mlrule_gui.engine.lab.matrices import Exercise
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.engine.table import Examples

NAMES = ("heuristic", "targets", "stopping_rules", "reinsert", "max_partial")
KEY = "Each label cell shows the truth. ✓ and ✗ mark the cells that a rule has set, rightly or wrongly."


def row_fate(stage: CoveringSnapshot, row: int) -> tuple[str, str]:
    """What the round did with a row, and the colour to say it in."""
    done = stage.step
    if done is None or row not in done.covered:
        return ("", "muted") if stage.remaining[row] else ("has left", "faint")
    if row in done.removed:
        return ("leaves unsettled", "wrong") if row in done.partial else ("settled, leaves", "right")
    return ("unsettled, stays", "warning") if row in done.partial else ("settled, returns", "accent")


def story(stage: CoveringSnapshot, truth: np.ndarray, settings: SeCoSettings, last: bool) -> str:
    done, left = stage.step, int(stage.remaining.sum())
    if done is None:
        need = "every label has been set" if settings.targets == "both" else "each of its 1s has been set"
        return (
            f"What to take along, on {left} made-up days. The learner finds the best rule, writes its head into the "
            f"open cells that it covers, and starts again. A row is settled once {need}. Step on to begin."
        )
    covered, partial, settled = len(done.covered), len(done.partial), len(done.covered) - len(done.partial)
    wrong = int((stage.written & (stage.states != truth)).sum())
    parts = [
        f"It covers {several(covered, 'row')} and sets {several(int(stage.written.sum()), 'cell')}, {wrong} wrongly."
    ]
    share = f"That leaves {partial} of the {covered} unsettled"
    if done.rule.stops:
        parts.append(f"{share}, a share of at most τ = {settings.max_partial:g}, so it becomes a stopping rule.")
        parts.append("All its rows leave, and no later rule will see them.")
    else:
        if settings.stopping_rules:
            parts.append(f"{share}, a share above τ = {settings.max_partial:g}, so it does not stop.")
        if len(done.removed):
            parts.append("The settled rows leave training." + " The others stay." * bool(partial))
        elif settled:
            parts.append(
                "The settled rows return to training: they will still reach the later rules, which must not spoil them."
            )
        else:
            parts.append("No row is settled yet, so all stay.")
    if last:
        end = (
            f"In the {several(left, 'row')} left, no rule could set a further cell rightly"
            if left
            else "No row is left"
        )
        parts.append(f"\n\n{end}, so the list is complete.")
    return " ".join(parts)


class CoveringGrid(Grid):
    line_height = 30

    def __init__(self, examples: Examples) -> None:
        super().__init__("Training rows")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.examples = examples
        self.stage: CoveringSnapshot | None = None
        self.set_shape(len(examples), [*[0.9] * len(examples.table.columns), *[1.05] * len(examples.labels), 2.3])

    def paint_cell(self, painter: QPainter, rect: QRectF, row: int, column: int) -> None:
        stage, table, labels = self.stage, self.examples.table, self.examples.labels
        q = column - len(table.columns)
        if row < 0:
            name = [*(each.name for each in table.columns), *labels, ""][column]
            self.write(painter, rect, name, theme.label_color(q) if q >= 0 else "muted", bold=True)
            return
        covered = bool(stage and stage.step and row in stage.step.covered)
        ink = "text" if stage is None or covered or stage.remaining[row] else "faint"
        if covered:
            painter.fillRect(rect.toRect().adjusted(0, 1, 1, -1), theme.color("hover"))
        if q < 0:
            values, value = table.columns[column].values, table.matrix[row, column]
            self.write(painter, rect, values[int(value)] if values else f"{value:g}", ink, bold=covered)
        elif q < len(labels):
            truth, state = self.examples.truth[row, q], stage.states[row, q] if stage else UNSET
            mark, token = (" ✓", "right") if state == truth else (" ✗", "wrong")
            if stage is None or state == UNSET:
                mark = ""
                self.fill(painter, rect, "field", "border")
            else:
                self.fill(painter, rect, f"{token}_soft", token * bool(stage.written[row, q]), 1.8)
            self.write(painter, rect, f"{truth}{mark}", ink, bold=bool(truth))
        elif stage:
            self.write(painter, rect.adjusted(12, 0, 0, 0), *row_fate(stage, row), bold=covered, align=LEFT)


class CoveringRoom(Room):
    def __init__(self, document: Document, bench: Bench) -> None:
        super().__init__()
        self._bench, self._examples, self._learner = bench, days(), Worker(self, document.fail)
        self.stages: list[CoveringSnapshot] = []
        self.settings = SeCoSettings(heuristic="precision", targets="present")
        self.bar, self.grid = SettingBar(self.settings, NAMES), CoveringGrid(self._examples)
        self.player, self.rules = Player(slowest_ms=2500), QListWidget()
        self.title, self.story = Prose(bold=True, scale=1.05), Prose(PREPARING)
        self.rules.setAccessibleName("Rules")
        self.rules.setWordWrap(True)
        self.rules.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.search_button = button("See its head search", self._open_search, icon="sitemap-outline", look="link")
        table = Card("", column(self.grid, Prose(KEY, "muted", scale=0.92), self.player, spacing=4, grow=self.grid))
        told = column(self.title, self.story, row(self.search_button, None), divider(), self.rules, grow=self.rules)
        cards = row(table, Card("", told), spacing=SPACING)
        cards.setStretch(0, 3)
        cards.setStretch(1, 2)
        self.setLayout(column(self.bar, cards, grow=cards))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.bar.changed.connect(self.invalidate)
        self.player.moved.connect(self._go)
        self.rules.currentRowChanged.connect(lambda place: self.player.go(place + 1))
        type_size.changed.connect(self._resize_type)
        theme.changed.connect(self._resize_type)
        self._resize_type()

    def refresh(self) -> None:
        examples, settings = self._examples, self.bar.form.settings()
        self.bar.set(settings)
        self._learner.compute(
            lambda control: (
                covering_snapshots(examples, settings, control) if kernels.wait_for("seco", control) else []
            ),
            lambda stages: self._show(stages, settings),
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.player.take(event)

    def _resize_type(self) -> None:
        self.rules.setFont(theme.font(type_size.scale))

    def _show(self, stages: list[CoveringSnapshot], settings: SeCoSettings) -> None:
        if stages:
            self.stages, self.settings = stages, settings
            self.player.reset(len(stages) - 1, min(self.player.step, len(stages) - 1))
            self.rules.blockSignals(True)
            self.rules.clear()
            self.rules.addItems([f"{k}.  {stage.step.rule}" for k, stage in enumerate(stages) if stage.step])
            self.rules.blockSignals(False)
            self._go(self.player.step)

    def _go(self, step: int) -> None:
        stage = self.grid.stage = self.stages[step]
        self.grid.update()
        self.title.setText(f"Rule {step}: {stage.step.rule}" if stage.step else "Before the first rule")
        self.story.setText(story(stage, self._examples.truth, self.settings, step == len(self.stages) - 1))
        self.search_button.setEnabled(step > 0)
        self.rules.blockSignals(True)
        self.rules.setCurrentRow(step - 1)
        self.rules.blockSignals(False)

    def _open_search(self) -> None:
        stage = self.grid.stage
        if stage and stage.step and stage.problem:
            note = f"The rows in training when this rule was found: {stage.step.rule}"
            self._bench.load(Exercise(f"Covering, rule {self.player.step}", stage.problem, self.settings, note))
