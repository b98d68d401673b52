"""The label matrix, to edit, with the cells that were counted for the selected head."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.lab.grid import LEFT, PaintedGrid
from mlrule_gui.app.pages.lab.state import LabState
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Label, column, icon_button, row, tooltip
from mlrule_gui.app.widgets.tree.diagram import Details
from mlrule_gui.app.widgets.tree.inspector import CELL_LOOKS
from mlrule_gui.app.widgets.tree.large_type import type_size
from mlrule_gui.engine.lab import matrices
from mlrule_gui.engine.seco.explain.arithmetic import Cell

_HELP = (
    "Click a cell to flip it, or a box to change whether the body covers that row. With Shift, a click marks a cell "
    "as already set by an earlier rule, which is shown in brackets. The arrow keys and Space do the same."
)


class MatrixGrid(PaintedGrid):
    def __init__(self, state: LabState) -> None:
        super().__init__("Label matrix")
        self._state = state
        self.counted: dict[tuple[int, int], int] = {}  # by row and label
        self.pressed.connect(self._flip)
        state.changed.connect(self._follow)
        self._follow()

    def mark(self, details: Details | None) -> None:
        cells = [] if details is None or details.cells is None else details.cells.tolist()
        labels = details.labels if details else ()
        self.counted = {(i, q): kind for i, line in enumerate(cells) for q, kind in zip(labels, line, strict=True)}
        self.update()

    def _follow(self) -> None:
        problem = self._state.exercise.problem
        self.counted = {}
        self.header_lines = 1.5 if max(map(len, problem.labels)) * len(problem.labels) > 30 else 1.0
        self.set_shape(len(problem.truth), [0.28 * (len(problem.labels) + 1), *[1.0] * len(problem.labels)])
        self.setToolTip(tooltip(f"{_HELP}\n\nLabels: {', '.join(problem.labels)}"))

    def _flip(self, line: int, index: int, shifted: bool) -> None:
        problem = self._state.exercise.problem
        flip = matrices.with_state_flipped if shifted else matrices.with_truth_flipped
        self._state.set_problem(flip(problem, line, index - 1) if index else matrices.with_cover_flipped(problem, line))

    def paint_cell(self, painter: QPainter, rect: QRectF, row: int, column: int) -> None:
        problem, q = self._state.exercise.problem, column - 1
        if row < 0:
            name, hue = ("covered", theme.color("muted")) if q < 0 else (problem.labels[q], theme.label_color(q))
            if self.header_lines == 1 or q < 0:
                self.write(painter, rect, name, hue, 0.85 if len(name) > 3 else 1.0, bold=q >= 0)
                return
            half, cut = rect.height() / 2, max(4, round(rect.width() / 7 / type_size.scale))
            self.write(painter, rect.adjusted(0, 3, 0, 3 - half), name[:cut], hue, 0.8, bold=True)
            self.write(painter, rect.adjusted(0, half - 1, 0, -1), name[cut:], hue, 0.8, bold=True)
        elif q < 0:
            icon = ("checkbox-marked", "accent") if problem.covered[row] else ("checkbox-blank-outline", "faint")
            theme.icon(*icon).paint(painter, rect.adjusted(0, 2, 0, -2).toRect())
        else:
            truth, kind = int(problem.truth[row, q]), self.counted.get((row, q), Cell.NOTHING)
            digit, ink = str(truth) if problem.is_open[row, q] else f"({truth})", "text" if truth else "muted"
            if kind == Cell.NOTHING:
                self.fill(painter, rect, "field" if problem.covered[row] else "", "border")
                self.write(painter, rect, digit, ink, bold=bool(truth))
                return
            name, token = CELL_LOOKS[kind]
            self.fill(painter, rect, f"{token}_soft")
            half = rect.width() / 2
            self.write(painter, rect.adjusted(2, 0, -half + 1, 0), digit, ink, 1.1 - len(digit) / 10, bool(truth))
            self.write(painter, rect.adjusted(half, 0, 4, 0), name, token, 0.72, bold=True, align=LEFT)


class MatrixEditor(QWidget):
    def __init__(self, state: LabState) -> None:
        super().__init__()
        self._state, self.grid = state, MatrixGrid(state)
        self._buttons = {
            (-1, 0): icon_button("minus", "Remove the last row", lambda: self._resize(-1, 0)),
            (1, 0): icon_button("plus", "Add a row", lambda: self._resize(1, 0)),
            (0, -1): icon_button("minus", "Remove the last label", lambda: self._resize(0, -1)),
            (0, 1): icon_button("plus", "Add a label", lambda: self._resize(0, 1)),
        }
        made = list(self._buttons.values())
        tools = row(Label("Rows", "small"), *made[:2], None, Label("Labels", "small"), *made[2:], spacing=2)
        self.setLayout(column(self.grid, tools, spacing=0))
        state.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        rows, labels = self._state.exercise.problem.truth.shape
        for (more_rows, more_labels), made in self._buttons.items():
            fits = 1 <= rows + more_rows <= matrices.MAX_ROWS and 1 <= labels + more_labels <= matrices.MAX_LABELS
            made.setEnabled(fits)

    def _resize(self, more_rows: int, more_labels: int) -> None:
        problem = self._state.exercise.problem
        rows, labels = problem.truth.shape
        self._state.set_problem(matrices.resized(problem, rows + more_rows, labels + more_labels))
