"""The label matrix, with the cells that were counted for the selected head, and the tools to edit it."""

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.lab.grid import LEFT, RIGHT, PaintedGrid
from mlrule_gui.app.pages.lab.state import LabState
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Item, Label, column, icon_button, row, scrolled, tooltip
from mlrule_gui.app.widgets.panels import Card
from mlrule_gui.app.widgets.tree.diagram import Details
from mlrule_gui.app.widgets.tree.inspector import CELL_LOOKS
from mlrule_gui.app.widgets.tree.large_type import type_size
from mlrule_gui.engine.lab.examples import MAX_LABELS, MAX_ROWS
from mlrule_gui.engine.seco.explain.arithmetic import Cell

_HELP = (
    "Click a cell to flip it, or a box to change whether the body covers that row. With Shift, a click marks a cell "
    "as already set by an earlier rule, which is shown in brackets. The arrow keys and Space do the same. "
    "Double-click a name to change it."
)
_CARD_WIDTH, _PADDING = 300, 10
_NAME_SCALE, _SLANT = 0.85, 50  # the slant is in degrees


class MatrixGrid(PaintedGrid):
    names_asked = Signal()

    def __init__(self, state: LabState) -> None:
        super().__init__("Label matrix")
        self._state = state
        self.counted: dict[tuple[int, int], int] = {}  # by row and label
        state.changed.connect(self._follow)
        self._follow()

    def mark(self, details: Details | None) -> None:
        cells = [] if details is None or details.cells is None else details.cells.tolist()
        labels = details.labels if details else ()
        self.counted = {(i, q): kind for i, line in enumerate(cells) for q, kind in zip(labels, line, strict=True)}
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.position().y() < self.cell(0, 0).top():
            self.names_asked.emit()
        else:
            self.mousePressEvent(event)

    def _follow(self) -> None:
        """Names that do not fit their columns are slanted."""
        example, metrics = self._state.example, QFontMetricsF(theme.font(_NAME_SCALE, bold=True))
        first = 0.3 if any(each.name for each in example.rows) else 0.21
        longest, share = max(map(metrics.horizontalAdvance, example.labels)), (1 - first) / len(example.labels)
        self.counted = {}
        self.header_lines = 1.0 if longest < share * (_CARD_WIDTH - 2 * _PADDING) else min(3.0, 0.7 + longest / 30)
        self.set_shape(len(example.rows), [first, *[share] * len(example.labels)])

    def paint_cell(self, painter: QPainter, rect: QRectF, row: int, column: int) -> None:
        example, q = self._state.example, column - 1
        if row < 0:
            self._paint_name(painter, rect, q)
            return
        own = example.rows[row]
        if q < 0:
            icon = ("checkbox-marked", "accent") if own.covered else ("checkbox-blank-outline", "faint")
            box = QRectF(rect.left(), rect.top() + 2, rect.height() - 4, rect.height() - 4)
            theme.icon(*icon).paint(painter, box.toRect())
            area = rect.adjusted(box.width() + 4, 0, 0, 0)
            self.write(painter, area, own.name, "text" if own.covered else "muted", _NAME_SCALE, align=LEFT)
            return
        truth, kind = own.truth[q] == "1", self.counted.get((row, q), Cell.NOTHING)
        digit, ink = f"({truth:d})" if q in own.already_set else f"{truth:d}", "text" if truth else "muted"
        if kind == Cell.NOTHING:
            self.fill(painter, rect, "field" if own.covered else "", "border")
            self.write(painter, rect, digit, ink, bold=truth)
            return
        name, token = CELL_LOOKS[kind]
        self.fill(painter, rect, f"{token}_soft")
        half = rect.width() / 2
        self.write(painter, rect.adjusted(1, 0, -half, 0), digit, ink, 1.1 - len(digit) / 10, truth)
        self.write(painter, rect.adjusted(half - 1, 0, 4, 0), name, token, 0.76, bold=True, align=LEFT)

    def _paint_name(self, painter: QPainter, rect: QRectF, q: int) -> None:
        line = self.cell(0, 0).height()
        lowest = QRectF(rect.left(), rect.bottom() - line, rect.width(), line)
        if q < 0:
            self.write(painter, lowest.adjusted(0, 0, 8, 0), "covered", "muted", _NAME_SCALE, align=LEFT)
            return
        name = self._state.example.labels[q]
        if self.header_lines == 1:
            scale = 1.0 if len(name) <= 3 else _NAME_SCALE / type_size.scale**0.4
            self.write(painter, lowest.adjusted(-2, 0, 2, 0), name, "text", scale, bold=True)
            return
        painter.save()
        painter.translate(QPointF(rect.center().x() + 4, rect.bottom() - 4))
        painter.rotate(_SLANT)
        length = (rect.height() - 6) * 1.25
        text = QRectF(-length, -line / 2, length, line)
        self.write(painter, text, name, "text", _NAME_SCALE, bold=True, align=RIGHT)
        painter.restore()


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
        namer = icon_button("pencil-outline", "Change the title and the names", self.grid.names_asked.emit)
        tools = row(Label("Rows", "small"), *made[:2], 8, Label("Labels", "small"), *made[2:], None, namer, spacing=2)
        self.setLayout(column(tools, self.grid, spacing=0))  # above the matrix, the tools stay put as it grows
        self.grid.pressed.connect(self._flip)
        state.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        example = self._state.example
        self.grid.setToolTip(tooltip(f"{_HELP}\n\nLabels: {', '.join(example.labels)}"))
        for (rows, labels), made in self._buttons.items():
            made.setEnabled(
                1 <= len(example.rows) + rows <= MAX_ROWS and 1 <= len(example.labels) + labels <= MAX_LABELS
            )

    def _flip(self, line: int, index: int, shifted: bool) -> None:
        example = self._state.example
        if index == 0:
            self._state.replace(example.with_cover_flipped(line), f"Change whether row {line + 1} is covered")
        else:
            flip = example.with_state_flipped if shifted else example.with_truth_flipped
            self._state.replace(flip(line, index - 1), f"Change {example.labels[index - 1]} in row {line + 1}")

    def _resize(self, more_rows: int, more_labels: int) -> None:
        example = self._state.example
        resized = example.resized(len(example.rows) + more_rows, len(example.labels) + more_labels)
        self._state.replace(resized, self._buttons[more_rows, more_labels].accessibleName())


class MatrixCard(Card):
    """The matrix stays in place, and only what is said below it scrolls."""

    def __init__(self, matrix: QWidget, *below: Item) -> None:
        words = scrolled(column(*below, None, spacing=7))
        super().__init__("", column(matrix, words, spacing=8, grow=words), padding=_PADDING)
        self._matrix = matrix
        type_size.changed.connect(self._fit)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._matrix.setMaximumHeight(max(round(0.7 * self.height()), self._matrix.minimumSizeHint().height()))

    def _fit(self) -> None:
        self.setFixedWidth(round(_CARD_WIDTH * type_size.scale**0.6))
