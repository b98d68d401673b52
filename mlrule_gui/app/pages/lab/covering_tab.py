"""Covering, step by step: which cells each rule sets, which rows are removed or re-inserted, and why a rule stops."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter

from mlrule_gui.app import kernels
from mlrule_gui.app.page import SPACING
from mlrule_gui.app.pages.lab.grid import LEFT, PaintedGrid
from mlrule_gui.app.pages.lab.setting_bar import SettingBar
from mlrule_gui.app.pages.lab.state import LabState
from mlrule_gui.app.pages.lab.tab import LabTab
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import button, column, divider, row, scrolled
from mlrule_gui.app.widgets.panels import Card
from mlrule_gui.app.widgets.tree.large_type import Prose
from mlrule_gui.app.widgets.tree.panel import PREPARING
from mlrule_gui.app.widgets.tree.player import Player
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.lab.covering import CoveringSnapshot, covering_snapshots, days
from mlrule_gui.engine.lab.examples import LabExample
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.engine.table import Examples

NAMES = ("heuristic", "targets", "stopping_rules", "reinsert", "max_partial")
KEY = "Each label cell shows the truth. ✓ and ✗ mark the cells that a rule has set, rightly or wrongly."


def row_status(snapshot: CoveringSnapshot, row: int) -> tuple[str, str]:
    """What the rule did with a row, and the colour to say it in."""
    step = snapshot.step
    if step is None or row not in step.covered:
        return ("", "muted") if snapshot.remaining[row] else ("removed", "faint")
    if row in step.removed:
        return ("partially: removed", "wrong") if row in step.partial else ("fully: removed", "right")
    return ("partially: stays", "warning") if row in step.partial else ("fully: re-inserted", "accent")


def story(snapshot: CoveringSnapshot, truth: np.ndarray, settings: SeCoSettings, last: bool) -> str:
    step, left = snapshot.step, int(snapshot.remaining.sum())
    if step is None:
        need = "every label has been set" if settings.targets == "both" else "each of its 1s has been set"
        return (
            f"What to take along, on {left} made-up days. The learner finds the best rule, writes its head into the "
            f"open cells that it covers, and starts again. A row is fully covered once {need}."
        )
    covered, partial, full = len(step.covered), len(step.partial), len(step.covered) - len(step.partial)
    wrong = int((snapshot.written & (snapshot.states != truth)).sum())
    parts = [
        f"It covers {several(covered, 'row')} and sets {several(int(snapshot.written.sum()), 'cell')}, {wrong} wrongly."
    ]
    share = f"That leaves {partial} of the {covered} partially covered"
    if step.rule.stops:
        parts.append(f"{share}, a share of at most τ = {settings.max_partial:g}, so it becomes a stopping rule.")
        parts.append("All its rows are removed, and no later rule will see them.")
    else:
        if settings.stopping_rules:
            parts.append(f"{share}, a share above τ = {settings.max_partial:g}, so it does not stop.")
        if len(step.removed):
            parts.append("The fully covered rows are removed." + " The others stay." * bool(partial))
        elif full:
            parts.append(
                "The fully covered rows are re-inserted: later rules still reach them, and must not misclassify them."
            )
        else:
            parts.append("No row is fully covered yet, so all stay.")
    if last:
        end = (
            f"In the {several(left, 'row')} left, no rule could set a further cell rightly"
            if left
            else "No row is left"
        )
        parts.append(f"\n\n{end}, so the list is complete.")
    return " ".join(parts)


class CoveringGrid(PaintedGrid):
    line_height = 30

    def __init__(self, examples: Examples) -> None:
        super().__init__("Training rows")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.examples = examples
        self.snapshot: CoveringSnapshot | None = None
        self.set_shape(len(examples), [*[0.95] * len(examples.table.columns), *[1.05] * len(examples.labels), 2.6])

    def paint_cell(self, painter: QPainter, rect: QRectF, row: int, column: int) -> None:
        snapshot, table, labels = self.snapshot, self.examples.table, self.examples.labels
        q = column - len(table.columns)
        if row < 0:
            name = [*(each.name for each in table.columns), *labels, "covered"][column]
            self.write(painter, rect, name, theme.label_color(q) if 0 <= q < len(labels) else "muted", 0.85, bold=True)
            return
        covered = bool(snapshot and snapshot.step and row in snapshot.step.covered)
        ink = "text" if snapshot is None or covered or snapshot.remaining[row] else "faint"
        if covered:
            painter.fillRect(rect.toRect().adjusted(0, 1, 1, -1), theme.color("hover"))
        if q < 0:
            values, value = table.columns[column].values, table.matrix[row, column]
            self.write(painter, rect, values[int(value)] if values else f"{value:g}", ink, bold=covered)
        elif q < len(labels):
            truth, state = self.examples.truth[row, q], snapshot.states[row, q] if snapshot else UNSET
            mark, token = (" ✓", "right") if state == truth else (" ✗", "wrong")
            if snapshot is None or state == UNSET:
                mark = ""
                self.fill(painter, rect, "field", "border")
            else:
                self.fill(painter, rect, f"{token}_soft", token * bool(snapshot.written[row, q]), 1.8)
            self.write(painter, rect, f"{truth}{mark}", ink, bold=bool(truth))
        elif snapshot:
            self.write(painter, rect.adjusted(12, 0, 0, 0), *row_status(snapshot, row), bold=covered, align=LEFT)


class CoveringTab(LabTab):
    def __init__(self, document: Document, state: LabState) -> None:
        super().__init__()
        self._state, self._examples, self._learner = state, days(), Worker(self, document.fail)
        self.snapshots: list[CoveringSnapshot] = []
        self.settings = SeCoSettings(heuristic="precision", targets="present")
        self.bar, self.grid = SettingBar(self.settings, NAMES), CoveringGrid(self._examples)
        self.player, self.rules = Player(slowest_ms=2500), Prose()
        self.title, self.story = Prose(bold=True, scale=1.05), Prose(PREPARING)
        self.next_button = button("Next rule", lambda: self.player.go(self.player.step + 1), look="primary")
        self.search_button = button("See its head search", self._open_search, icon="sitemap-outline", look="link")
        table = Card("", column(self.grid, Prose(KEY, "muted", scale=0.92), self.player, spacing=4, grow=self.grid))
        words = scrolled(
            column(self.title, self.story, divider(), Prose("The list so far", bold=True), self.rules, None)
        )
        side = column(row(self.next_button, None, self.search_button), words, grow=words)
        cards = row(table, Card("", side), spacing=SPACING)
        cards.setStretch(0, 3)
        cards.setStretch(1, 2)
        self.setLayout(column(self.bar, cards, grow=cards))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.bar.changed.connect(self.invalidate)
        self.player.moved.connect(self._go)
        self.next_button.setEnabled(False)

    def refresh(self) -> None:
        examples, settings = self._examples, self.bar.form.settings()
        self.bar.set(settings)
        self._learner.compute(
            lambda control: (
                covering_snapshots(examples, settings, control) if kernels.wait_for("seco", control) else []
            ),
            lambda snapshots: self._show(snapshots, settings),
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.player.take(event)

    def _show(self, snapshots: list[CoveringSnapshot], settings: SeCoSettings) -> None:
        if snapshots:
            self.snapshots, self.settings = snapshots, settings
            self.player.reset(len(snapshots) - 1, min(self.player.step, len(snapshots) - 1))
            self._go(self.player.step)

    def _go(self, step: int) -> None:
        snapshot = self.grid.snapshot = self.snapshots[step]
        self.grid.update()
        self.title.setText(f"Rule {step}: {snapshot.step.rule}" if snapshot.step else "Before the first rule")
        self.story.setText(story(snapshot, self._examples.truth, self.settings, step == len(self.snapshots) - 1))
        self.search_button.setEnabled(step > 0)
        self.next_button.setEnabled(step < len(self.snapshots) - 1)
        learned = [f"{k}.  {each.step.rule}" for k, each in enumerate(self.snapshots[: step + 1]) if each.step]
        self.rules.setText("\n".join(learned) or "No rule yet.")

    def _open_search(self) -> None:
        snapshot = self.grid.snapshot
        if snapshot and snapshot.step and snapshot.problem:
            note = f"The rows in training when this rule was found: {snapshot.step.rule}"
            self._state.load(LabExample.of(f"Covering, rule {self.player.step}", snapshot.problem, self.settings, note))
