"""Is pruning safe here? The thesis's claim for each setting, beside what brute force finds."""

from collections.abc import Iterator

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from mlrule_gui.app import kernels
from mlrule_gui.app.page import SPACING
from mlrule_gui.app.pages.lab.grid import LEFT, PaintedGrid
from mlrule_gui.app.pages.lab.remarks import zero_over_zero
from mlrule_gui.app.pages.lab.state import LabState
from mlrule_gui.app.pages.lab.tab import LabTab
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import button, column, divider, row, scrolled
from mlrule_gui.app.widgets.panels import Card
from mlrule_gui.app.widgets.tree.formulas import setting_text
from mlrule_gui.app.widgets.tree.large_type import Prose
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.lab import safety
from mlrule_gui.engine.lab.examples import LabExample
from mlrule_gui.engine.lab.safety import BruteForceResult, Counterexample, Loss, Question
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.settings import AVERAGINGS, EVALUATIONS, HEURISTICS, SEARCHES

ROWS = list(dict.fromkeys(question[:2] for question in safety.QUESTIONS))
COLUMNS = list(dict.fromkeys(question[2:] for question in safety.QUESTIONS))
PROPERTIES = {"prune": "anti-monotone", "decompose": "decomposable"}
HEADINGS = {"prune": "Anti-monotone?", "decompose": "Decomposable?"}
FINDINGS = {Loss.NONE: ("none", "right"), Loss.TIE: ("on a tie", "warning"), Loss.VALUE: ("found", "wrong")}
WHAT_IS_TESTED = (
    "Prune relies on anti-monotonicity, and Decompose on decomposability. "
    f"Each runs beside the exhaustive search on {safety.MATRICES:,} matrices: the examples, then random ones of up "
    f"to {safety.LABELS[-1]} labels and {safety.COVERED[-1] + safety.UNCOVERED[-1]} rows. Heads only predict 1. "
    "A counterexample is “found” if the search ends on a lower value, and “on a tie” if it only misses a larger head "
    "of the same value. Either disproves the property as the thesis defines it; finding none proves nothing. "
    "A highlighted cell contradicts the thesis (Rapp 2016, chapter 5 and Table 11)."
)


class SafetyGrid(PaintedGrid):
    header_lines, line_height = 3.0, 22

    def __init__(self) -> None:
        super().__init__("Settings and searches")
        self.survey, self.first_column = BruteForceResult(0, {}), 2
        self.set_shape(len(ROWS), [1.12, 0.82, *[1.0] * len(COLUMNS)])

    def question(self, line: int, index: int) -> Question:
        return Question(*ROWS[line], *COLUMNS[index - 2])

    def point_at(self, question: Question) -> None:
        self._move_to(ROWS.index(question[:2]), COLUMNS.index(question[2:]) + 2)

    def loss(self, question: Question) -> Loss | None:
        """None while that is not known."""
        if question in self.survey.misses:
            return self.survey.misses[question].loss
        return Loss.NONE if self.survey.tried == safety.MATRICES else None

    def paint_cell(self, painter: QPainter, rect: QRectF, row: int, column: int) -> None:
        if row < 0:
            self._paint_header(painter, rect, column)
            return
        heuristic, averaging = ROWS[row]
        if first := row == 0 or ROWS[row - 1][0] != heuristic:
            painter.fillRect(QRectF(rect.left(), round(rect.top()), rect.width(), 1), theme.color("border"))
        if column < 2:
            text = AVERAGINGS[averaging] if column else HEURISTICS[heuristic] * first
            self.write(painter, rect, text, "muted" if column else "text", bold=not column, align=LEFT)
            return
        question = self.question(row, column)
        holds, loss = question.claim.holds, self.loss(question)
        if holds and loss:
            self.fill(painter, rect, f"{FINDINGS[loss][1]}_soft")
        if (row, column) == self.at:
            self.fill(painter, rect, edge="accent", width=1.5)
        claim, found = _halves(rect)
        self.write(painter, claim, {True: "yes", False: "no", None: "–"}[holds], "muted", align=LEFT)
        text, ink = ("none so far" if self.survey.tried else "…", "faint") if loss is None else FINDINGS[loss]
        self.write(painter, found, text, ink, bold=bool(holds and loss), align=LEFT)

    def _paint_header(self, painter: QPainter, rect: QRectF, column: int) -> None:
        if column < 2:
            return
        (evaluation, search), height = COLUMNS[column - 2], rect.height() / 3
        top, middle, bottom = (QRectF(rect.left(), i * height, rect.width(), height) for i in range(3))
        if search == "prune":
            self.write(painter, top.adjusted(10, 0, rect.width(), 0), EVALUATIONS[evaluation], bold=True, align=LEFT)
        self.write(painter, middle.adjusted(10, 0, 0, 0), HEADINGS[search], "accent", bold=True, align=LEFT)
        for half, text in zip(_halves(bottom), ("thesis", "counterexample"), strict=True):
            self.write(painter, half, text, "muted", 0.82, align=LEFT)


def _halves(rect: QRectF) -> tuple[QRectF, QRectF]:
    split = 10 + rect.width() * 0.29
    return rect.adjusted(10, 0, split - rect.width(), 0), rect.adjusted(split, 0, 0, 0)


class SafetyTab(LabTab):
    def __init__(self, document: Document, state: LabState) -> None:
        super().__init__()
        self._state = state
        self._surveyor, self._finder = Worker(self, document.fail), Worker(self, document.fail)
        self.grid, self.title, self.verdict = SafetyGrid(), Prose(bold=True, scale=1.05), Prose()
        tip = "Search for a matrix on which this search misses the best head, shrink it, and load it."
        self.find_button = button("Find a counterexample", self._find, icon="magnify", look="primary", tip=tip)
        method = (divider(), Prose("What is tested", bold=True), Prose(WHAT_IS_TESTED, "muted", scale=0.92))
        side = Card("", scrolled(column(self.title, self.verdict, self.find_button, None, *method)))
        side.setFixedWidth(310)
        table = Card("", scrolled(self.grid), padding=10)
        self.setLayout(row(table, side, spacing=SPACING, grow=table))
        self.grid.moved.connect(self._describe)
        self.grid.point_at(Question("f-measure", "example", "dependent", "decompose"))

    def refresh(self) -> None:
        def produce(control: Control) -> Iterator[BruteForceResult]:
            if kernels.wait_for("seco", control):
                yield from safety.survey(control)

        self._surveyor.follow(produce, self._show, self._show)

    def _show(self, survey: BruteForceResult | None) -> None:
        self.grid.survey = survey or self.grid.survey
        self.grid.update()
        self._describe()

    def _describe(self) -> None:
        question = self.grid.question(*self.grid.at)
        claim, loss, quality = question.claim, self.grid.loss(question), PROPERTIES[question.search]
        if claim.holds is None:
            claimed = "The thesis does not examine Jaccard."
        else:
            verdict = quality if claim.holds else f"not {quality}"
            claimed = f"The thesis says that this setting is {verdict} (section {claim.section}, Table 11)."
            claimed += " It is monotone: no label lowers the value, so nothing is ever pruned." * claim.monotone
        found = {
            None: f"Brute force has tried {self.grid.survey.tried:,} matrices so far…",
            Loss.NONE: f"On all {safety.MATRICES:,} matrices, the search found the best head.",
            Loss.TIE: "It reached the best value on all matrices, but missed a larger head that has it too.",
            Loss.VALUE: "Brute force found a matrix on which the search ends below the best value.",
        }[loss]
        miss = self.grid.survey.misses.get(question)
        if miss and zero_over_zero(LabExample.of("", miss.problem, question.settings)):
            found += " That rests on counting 0/0 as 0."
        self.title.setText(f"{SEARCHES[question.search]}: {setting_text(question.settings)}")
        self.verdict.setText(
            f"{claimed}\n\n{found}{' So the claim, as defined, does not hold.' * bool(claim.holds and loss)}"
        )
        self.find_button.setEnabled(loss != Loss.NONE)

    def _find(self) -> None:
        question = self.grid.question(*self.grid.at)

        def load(miss: Counterexample | None) -> None:
            if miss and self.isVisible():
                note = f"A counterexample: it shows that this setting is not {PROPERTIES[question.search]}."
                self._state.load(LabExample.of("Found by brute force", miss.problem, question.settings, note))

        self._finder.compute(
            lambda control: safety.counterexample(question, control) if kernels.wait_for("seco", control) else None,
            load,
        )
