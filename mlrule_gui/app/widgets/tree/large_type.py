"""Large type, for a projector. The tree page and the lab share the one switch."""

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QPushButton

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Label, button

LARGE = 1.3


class _TypeSize(QObject):
    changed = Signal(bool)
    large = False

    @property
    def scale(self) -> float:
        return LARGE if self.large else 1.0

    def set_large(self, large: bool) -> None:
        if large != self.large:
            self.large = large
            self.changed.emit(large)


type_size = _TypeSize()


class Prose(Label):
    """Wrapped text that follows the switch."""

    def __init__(self, text: str = "", look: str = "", *, scale: float = 1.0, bold: bool = False) -> None:
        self._scale, self._bold = scale, bold
        super().__init__(text, look, wrap=True)
        self.setMinimumWidth(40)
        self._resize_type()
        type_size.changed.connect(self._resize_type)

    def _resize_type(self) -> None:
        if self.font() != (font := theme.font(self._scale * type_size.scale, self._bold)):
            self.setFont(font)

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() == QEvent.Type.StyleChange:  # a style sheet puts back the font that it first saw
            self._resize_type()
        return handled


def large_type_button() -> QPushButton:
    made = button("Large type", icon="format-size", tip="Larger text, for a projector.")
    made.setCheckable(True)
    made.setChecked(type_size.large)
    made.toggled.connect(type_size.set_large)
    type_size.changed.connect(made.setChecked)
    return made
