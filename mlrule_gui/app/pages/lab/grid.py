"""A small table of painted cells, which the pointer and the arrow keys move over."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.tree.large_type import type_size

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MOVES = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0)}


class PaintedGrid(QWidget):
    """A subclass gives the shape and paints each cell. Row -1 is the header."""

    pressed = Signal(int, int, bool)  # row, column, and whether with Shift or the right button
    moved = Signal()
    line_height, header_lines = 24, 1.0

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.rows, self.shares, self.first_column = 0, [1.0], 0
        self.at = (0, 0)
        type_size.changed.connect(self.updateGeometry)

    def paint_cell(self, painter: QPainter, rect: QRectF, row: int, column: int) -> None:
        raise NotImplementedError

    def set_shape(self, rows: int, shares: list[float]) -> None:
        """Each column takes its share of the width."""
        self.rows, self.shares = rows, shares
        self._move_to(*self.at)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(200, round((self.rows + self.header_lines) * self.line_height * type_size.scale))

    def minimumSizeHint(self) -> QSize:
        return QSize(120, round((self.rows + self.header_lines) * max(19, 17 * type_size.scale)))

    def cell(self, row: int, column: int) -> QRectF:
        unit, line = self.width() / sum(self.shares), self.height() / (self.rows + self.header_lines)
        top, height = (0.0, self.header_lines * line) if row < 0 else ((row + self.header_lines) * line, line)
        return QRectF(sum(self.shares[:column]) * unit, top, self.shares[column] * unit, height)

    def write(
        self,
        painter: QPainter,
        rect: QRectF,
        text: str,
        ink: str | QColor = "text",
        scale: float = 1.0,
        bold: bool = False,
        align: Qt.AlignmentFlag = CENTRE,
    ) -> None:
        """One line, as large as the type size asks. Large type gives way before a text is cut short."""
        width = QFontMetricsF(theme.font(scale, bold)).horizontalAdvance(text) + 6
        painter.setFont(theme.font(scale * min(type_size.scale, max(rect.width() / width, 1.0)), bold))
        painter.setPen(theme.color(ink) if isinstance(ink, str) else ink)
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(rect.width()))
        painter.drawText(rect, align, text)

    def fill(self, painter: QPainter, rect: QRectF, ground: str = "", edge: str = "", width: float = 1.0) -> None:
        painter.setPen(QPen(theme.color(edge), width) if edge else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(theme.color(ground) if ground else QColor(Qt.GlobalColor.transparent))
        painter.drawRoundedRect(rect.adjusted(1.5, 1.5, -1.5, -1.5), 5, 5)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row in range(-1, self.rows) if self.rows else ():
                for column in range(len(self.shares)):
                    self.paint_cell(painter, self.cell(row, column), row, column)
            if self.hasFocus():
                self.fill(painter, self.cell(*self.at), edge="text", width=1.5)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if position := self._cell_at(event.position()):
            self._move_to(*position)
            shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self.pressed.emit(*position, shifted or event.button() == Qt.MouseButton.RightButton)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _MOVES:
            self._move_to(self.at[0] + _MOVES[key][0], self.at[1] + _MOVES[key][1])
        elif key in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.pressed.emit(*self.at, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        else:
            event.ignore()

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        positions = ((row, column) for row in range(self.rows) for column in range(self.first_column, len(self.shares)))
        return next((position for position in positions if self.cell(*position).contains(point)), None)

    def _move_to(self, row: int, column: int) -> None:
        self.at = max(0, min(row, self.rows - 1)), max(self.first_column, min(column, len(self.shares) - 1))
        self.moved.emit()
        self.update()
