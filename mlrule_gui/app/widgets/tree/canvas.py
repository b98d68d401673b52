"""The tree on the screen: zoom, pan, pointer and keys."""

from collections.abc import Hashable

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.tree.diagram import Box, Room
from mlrule_gui.app.widgets.tree.drawing import Drawing, Moment
from mlrule_gui.app.widgets.tree.large_type import LARGE, type_size
from mlrule_gui.app.widgets.tree.layout import LINE, Layout

LEAST_ZOOM, MOST_ZOOM, ZOOM_STEP = 0.1, 4.0, 1.25
READABLE = 0.92  # a new tree is fitted within these zooms, times the type size
ROOMY = READABLE * LARGE  # so large type never makes a tree smaller
SQUEEZE = 0.9  # a tree that nearly fits is shrunk by up to this factor rather than cut off
WIDEST_LINE = 44.0  # spare height goes between the lines, up to this


class Canvas(QWidget):
    picked = Signal(object)  # a Box
    opened = Signal(object)
    resized = Signal()  # while the user has neither zoomed nor panned

    def __init__(self, overview: bool = False) -> None:
        """An overview starts with the whole tree in view, however small that makes it."""
        super().__init__()
        self._overview = overview
        self.setAccessibleName("Search tree")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(160, 70)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.tree: Layout | None = None
        self._line = LINE
        self._whole: Box | None = None  # the tree at its last step
        self._extent = QRectF()  # the room that the tree has, which a rewound one does not fill
        self.moment, self.message = Moment(0), ""
        self.zoom, self._shift = 1.0, QPointF()
        self._fitted = True  # the user has neither zoomed nor panned
        self._grab: QPointF | None = None
        self._dragged = False
        type_size.changed.connect(self._frame)

    def say(self, message: str) -> None:
        """Show a sentence in place of a tree."""
        self.tree, self.message = None, message
        self.update()

    def show_tree(self, root: Box, anchor: Hashable = None) -> None:
        """With an anchor, the box of that key stays where it is. Without one, the tree is fitted."""
        old = self.tree.by_key.get(anchor) if self.tree else None
        before = self.rect_of(old).topLeft() if old else None
        self._whole, self.tree = root, Layout(root, self._line)
        self._extent = QRectF(self.tree.bounds)
        if before is not None and (box := self.tree.by_key.get(anchor)) and not self._fitted:
            self._move(self.zoom, self._shift + before - self.rect_of(box).topLeft())
        else:
            self._frame()

    def show_part(self, root: Box) -> None:
        """Show the same tree at another step, without zooming or panning."""
        self.tree = Layout(root, self._line)
        self._extent |= self.tree.bounds
        self.update()

    @property
    def room(self) -> Room:
        width, height = self.width() / type_size.scale, self.height() / type_size.scale
        return Room(int((height - 10) / LINE), lambda root: Layout(root).bounds.width() * READABLE <= width)

    def set_moment(self, **changes: object) -> None:
        self.moment = self.moment._replace(**changes)  # type: ignore[arg-type]
        self.update()

    def rect_of(self, box: Box) -> QRectF:
        """In the widget's coordinates."""
        assert self.tree
        return self._on_screen(self.tree.rects[box])

    def _on_screen(self, rect: QRectF) -> QRectF:
        return QRectF(rect.topLeft() * self.zoom + self._shift, rect.size() * self.zoom)

    def reveal(self, key: Hashable, with_branch: bool = False) -> None:
        """Pan just enough to bring a box into view, or also all below it."""
        if self.tree and (box := self.tree.by_key.get(key)):
            rect = self._on_screen(self.tree.branch_rect(box) if with_branch else self.tree.rects[box])
            view = QRectF(self.rect()).adjusted(8, 8, -8, -8)
            x = max(view.left() - rect.left(), min(0.0, view.right() - rect.right()))
            y = max(view.top() - rect.top(), min(0.0, view.bottom() - rect.bottom()))
            self._shift += QPointF(x, y)
            self.update()

    # Zoom

    def fit(self, least: float = LEAST_ZOOM) -> None:
        if self.tree and self._whole:
            tight = Layout(self._whole)
            zoom = max(
                min(
                    self.width() / tight.bounds.width(), self.height() / tight.bounds.height(), ROOMY * type_size.scale
                ),
                least,
            )
            spare = max(self.height() / zoom - tight.bounds.height(), 0) / tight.lines
            self._line = min(LINE + spare, WIDEST_LINE)
            self._extent = Layout(self._whole, self._line).bounds
            self.show_part(self.tree.root)
            self._move(zoom, -self._extent.topLeft() * zoom)
            self._fitted = True

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        at = QRectF(self.rect()).center() if around is None else around
        zoom = min(max(self.zoom * factor, LEAST_ZOOM), MOST_ZOOM)
        self._move(zoom, at - (at - self._shift) * (zoom / self.zoom))

    def _frame(self) -> None:
        readable = READABLE * type_size.scale
        self.fit()
        if self.zoom < readable * SQUEEZE and not self._overview:
            self.fit(readable)
        self.reveal(self.moment.selected)

    def _move(self, zoom: float, shift: QPointF) -> None:
        """A tree that fits is centred, and one that does not cannot be dragged out of view."""

        def within(offset: float, start: float, length: float, room: int) -> float:
            spare = room - length * zoom
            return (spare / 2 if spare > 0 else min(max(offset + start * zoom, spare), 0.0)) - start * zoom

        if self.tree:
            bounds = self._extent
            x = within(shift.x(), bounds.left(), bounds.width(), self.width())
            y = within(shift.y(), bounds.top(), bounds.height(), self.height())
            self.zoom, self._shift, self._fitted = zoom, QPointF(x, y), False
            self.update()

    # Events

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.tree:
                painter.setPen(theme.color("muted"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message)
                return
            painter.translate(self._shift)
            painter.scale(self.zoom, self.zoom)
            visible = painter.transform().inverted()[0].mapRect(QRectF(self.rect()))
            Drawing(painter, theme).tree(self.tree, self.moment, visible)
            painter.resetTransform()
            self._paint_position(painter, self._extent, visible)
            if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
                painter.setPen(theme.color("accent", 0.5))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

    def _paint_position(self, painter: QPainter, whole: QRectF, visible: QRectF) -> None:
        """Thin bars tell that there is more, and where."""
        width, height, part = self.width(), self.height(), (visible & whole).translated(-whole.topLeft())
        across, down = width / whole.width(), height / whole.height()
        if part.width() < whole.width() - 1:
            painter.fillRect(QRectF(part.left() * across, height - 3, part.width() * across, 3), theme.color("outline"))
        if part.height() < whole.height() - 1:
            painter.fillRect(QRectF(width - 3, part.top() * down, 3, part.height() * down), theme.color("outline"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitted:
            self._frame()
            self.resized.emit()
        else:
            self._move(self.zoom, self._shift)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())
        else:
            self._move(self.zoom, self._shift + QPointF(event.angleDelta()) / 2)

    def _box_at(self, at: QPointF) -> Box | None:
        boxes = self.tree.rects if self.tree else ()
        return next((box for box in boxes if self.rect_of(box).contains(at)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grab, self._dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grab is None:
            box = self._box_at(event.position())
            self.setCursor(Qt.CursorShape.PointingHandCursor if box else Qt.CursorShape.ArrowCursor)
            if (key := box and box.key) != self.moment.hovered:
                self.set_moment(hovered=key)
        elif self._dragged or (event.position() - self._grab).manhattanLength() > 4:
            self._move(self.zoom, self._shift + event.position() - self._grab)
            self._grab, self._dragged = event.position(), True

    def leaveEvent(self, event: QEvent) -> None:
        self.set_moment(hovered=None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grab = None
        if not self._dragged and (box := self._box_at(event.position())):
            (self.opened if box.opens else self.picked).emit(box)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        tree, key = self.tree, Qt.Key(event.key())
        if not tree:
            event.ignore()
            return
        box = tree.by_key.get(self.moment.selected, tree.root)
        if key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom_by(1 / ZOOM_STEP if key == Qt.Key.Key_Minus else ZOOM_STEP)
        elif key == Qt.Key.Key_0:
            self.fit()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and box.opens:
            self.opened.emit(box)
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.picked.emit(_neighbour(tree, box, key) or box)
        else:
            event.ignore()


def _neighbour(tree: Layout, box: Box, key: Qt.Key) -> Box | None:
    """Left is the parent, right the first child, and up and down go along the column."""
    if key == Qt.Key.Key_Left:
        return tree.parents.get(box)
    if key == Qt.Key.Key_Right:
        return next(iter(box.children), None)
    column = [other for other, rect in tree.rects.items() if rect.left() == tree.rects[box].left()]
    index = column.index(box) + (1 if key == Qt.Key.Key_Down else -1)
    return column[index] if 0 <= index < len(column) else None
