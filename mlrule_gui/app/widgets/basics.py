"""Labels, buttons and layouts. Whatever text they get is shown as it is, never as markup."""

import html
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListView,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from mlrule_gui.app.theme import theme

Box = TypeVar("Box", bound=QBoxLayout)
Item = QWidget | QLayout | int | None
"""In a row or column, a number is a gap and None is a stretch."""
Margins = int | tuple[int, int, int, int]


def tooltip(text: str) -> str:
    """Text made safe for `setToolTip` and `ToolTipRole`. Long lines wrap."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def no_mnemonic(text: str) -> str:
    """Text made safe for buttons, tabs and menus, which take `&` for a shortcut."""
    return text.replace("&", "&&")


def set_look(widget: QWidget, look: str) -> None:
    """Choose among the looks of the style sheet."""
    if widget.property("look") != look:
        widget.setProperty("look", look)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)
            widget.update()


class Label(QLabel):
    """Looks: muted, small, strong, section, heading, title, display, right, wrong and warning."""

    def __init__(self, text: str = "", look: str = "", *, tip: str = "", wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        self.setToolTip(tooltip(tip))
        set_look(self, look)


class ElidedLabel(Label):
    """One line that never widens its layout. Its tooltip holds the whole text."""

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(24, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


class Icon(QWidget):
    def __init__(self, name: str, token: str = "muted", size: int = 18) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.set(name, token)

    def set(self, name: str, token: str = "muted") -> None:
        self._name, self._token = name, token
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            theme.icon(self._name, self._token).paint(painter, self.rect())


class Combo(QComboBox):
    """Long entries do not widen it, and the wheel changes it only while it has the focus."""

    def __init__(self, tip: str = "", characters: int = 8, *, name: str = "") -> None:
        """`name` is for screen readers."""
        super().__init__()
        self._data: Sequence[object] = ()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores the style sheet
        self.setMaxVisibleItems(16)
        cast(QListView, self.view()).setUniformItemSizes(True)  # or opening it would measure every entry
        self.setToolTip(tooltip(tip))

    def offer(self, data: Sequence[object], texts: Sequence[str]) -> None:
        """Replace the entries. For thousands, this is many times quicker than `addItem`."""
        self.clear()
        self._data = data
        self.addItems(texts)

    def clear(self) -> None:
        self._data = ()
        super().clear()

    def itemData(self, index: int, role: int = Qt.ItemDataRole.UserRole) -> Any:
        if self._data and role == Qt.ItemDataRole.UserRole and index >= 0:
            return self._data[index]
        return super().itemData(index, role)

    def currentData(self, role: int = Qt.ItemDataRole.UserRole) -> Any:
        return self.itemData(self.currentIndex(), role)

    def choose(self, data: object) -> None:
        """Show the entry with this data. Only a user's choice emits `activated`."""
        self.setCurrentIndex(next((i for i in range(self.count()) if self.itemData(i) == data), -1))

    def paintEvent(self, event: QPaintEvent) -> None:
        """As Qt does, but text that does not fit ends in an ellipsis."""
        if self.isEditable() or self.currentIndex() < 0:
            super().paintEvent(event)
            return
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        room = self.width() - 34 - (0 if option.currentIcon.isNull() else self.iconSize().width() + 4)
        option.currentText = self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideRight, room)
        with (painter := QStylePainter(self)):
            painter.setPen(self.palette().text().color())
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        widths = (self.fontMetrics().horizontalAdvance(self.itemText(i)) for i in range(min(self.count(), 200)))
        self.view().setMinimumWidth(min(max(widths, default=0) + 44, 480))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


def button(
    text: str, clicked: Callable[[], object] | None = None, *, icon: str = "", look: str = "", tip: str = ""
) -> QPushButton:
    """Looks: primary (at most one in view), quiet and link."""
    made = QPushButton(no_mnemonic(text))
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.pressed.connect(_end_typing)
    made.setToolTip(tooltip(tip))
    set_look(made, look)
    if icon:
        made.setIcon(theme.icon(icon, {"primary": "on_accent", "link": "accent"}.get(look, "muted")))
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def _end_typing() -> None:
    """A click leaves no focus ring on a button, so the field being typed in must be told to take its text."""
    if isinstance(field := QApplication.focusWidget(), QAbstractSpinBox | QLineEdit):
        field.clearFocus()


def attach_menu(owner: QPushButton, menu: QMenu) -> None:
    """Like `setMenu`, with room for the arrow."""
    owner.setMenu(menu)
    owner.setProperty("menu", True)


def icon_button(icon: str, tip: str, clicked: Callable[[], object] | None = None) -> QToolButton:
    made = QToolButton()
    made.setIcon(theme.icon(icon))
    made.setIconSize(QSize(18, 18))
    made.setToolTip(tooltip(tip))
    made.setAccessibleName(tip)
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def _fill(box: Box, items: tuple[Item, ...], spacing: int, margins: Margins, grow: Item) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, int):
            box.addSpacing(item)
        elif isinstance(item, QLayout):
            box.addLayout(item, int(item is grow))
        else:
            box.addWidget(item, int(item is grow))
    return box


def row(*items: Item, spacing: int = 8, margins: Margins = 0, grow: Item = None) -> QHBoxLayout:
    """Side by side. The item named as `grow` takes the spare room."""
    return _fill(QHBoxLayout(), items, spacing, margins, grow)


def even_row(*items: QWidget | QLayout, spacing: int = 12, margins: Margins = 0) -> QHBoxLayout:
    """Side by side, with equal shares of the room."""
    box = row(*items, spacing=spacing, margins=margins)
    for index in range(len(items)):
        box.setStretch(index, 1)
    return box


def column(*items: Item, spacing: int = 8, margins: Margins = 0, grow: Item = None) -> QVBoxLayout:
    return _fill(QVBoxLayout(), items, spacing, margins, grow)


def panel(layout: QLayout | None = None, look: str = "") -> QFrame:
    """A layout as a widget."""
    made = QFrame()
    set_look(made, look)
    if layout is not None:
        made.setLayout(layout)
    return made


def divider() -> QFrame:
    return panel(look="divider")


class _FittedArea(QScrollArea):
    """It asks for the height of its content, and scrolls only where it gets less."""

    def sizeHint(self) -> QSize:
        inner = self.widget()
        assert inner
        width = self.viewport().width()  # beside a scroll bar, text wraps more
        return QSize(self.width(), max(inner.heightForWidth(width), inner.minimumSizeHint().height()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()


def scrolled(content: QWidget | QLayout, *, fitted: bool = False) -> QScrollArea:
    """The content in a frameless area that scrolls up and down. A `fitted` one is no higher than its content."""
    inner = panel(content) if isinstance(content, QLayout) else content
    area = _FittedArea() if fitted else QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    if fitted:
        area.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
    area.setWidget(inner)
    inner.setAutoFillBackground(False)
    return area


def clear(layout: QLayout) -> None:
    """Delete all that a layout holds."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
            inner.deleteLater()
