"""Cards, banners and the other pieces that pages are laid out from."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from types import MappingProxyType
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QLayout, QSizePolicy, QWidget

from mlrule_gui.app.widgets.basics import (
    ElidedLabel,
    Icon,
    Item,
    Label,
    button,
    clear,
    column,
    icon_button,
    row,
    set_look,
    tooltip,
)

Actions = Mapping[str, Callable[[], object]]
"""Buttons, by their text."""

_LEVELS = {
    "info": ("information-outline", "accent"),
    "success": ("check-circle-outline", "right"),
    "warning": ("alert-outline", "warning"),
    "error": ("alert-circle-outline", "wrong"),
}


class Card(QFrame):
    """A raised surface. `header` is the row with its title, and `body` the column that holds it all."""

    def __init__(
        self, title: str = "", content: QWidget | QLayout | None = None, *tools: Item, tip: str = "", padding: int = 14
    ) -> None:
        super().__init__()
        set_look(self, "card")
        self.title = Label(title, "heading", tip=tip)
        self.header = row(self.title, None, *tools)
        self.body = column(self.header, *([] if content is None else [content]), margins=padding, grow=content)
        self.setLayout(self.body)
        self.title.setVisible(bool(title))


class Banner(QFrame):
    """A message across a pane, hidden while it has none. Levels: info, success, warning and error."""

    def __init__(self, *, closable: bool = False) -> None:
        super().__init__()
        self.setProperty("banner", True)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.label = Label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._icon, self._actions = Icon("information-outline"), row()
        closer = [icon_button("close", "Dismiss", self.hide)] if closable else []
        margins = (10, 5, 6, 5) if closable else (10, 8, 10, 8)
        self.setLayout(row(self._icon, self.label, self._actions, *closer, margins=margins, grow=self.label))
        self.say("")

    def inset(self, sides: int, top: int) -> None:
        """Keep a margin, which goes when the banner does."""
        self.setStyleSheet(f"Banner {{ margin: {top}px {sides}px 0; }}")

    def say(self, text: str, level: str = "info", actions: Actions | None = None) -> None:
        self._icon.set(*_LEVELS[level])
        set_look(self, level)
        self.label.setText(text)
        clear(self._actions)
        for name, action in (actions or {}).items():
            self._actions.addWidget(button(name, action))
        if self.parentWidget() or not text:  # without a parent, it would open as a window
            self.setVisible(bool(text))


class Empty(NamedTuple):
    """Why there is nothing to see, and what to do next. The first action is the main one."""

    icon: str
    title: str
    text: str = ""
    actions: Actions = MappingProxyType({})


class EmptyState(QWidget):
    def __init__(self, empty: Empty | None = None) -> None:
        super().__init__()
        self._icon, self._actions = Icon("tray", "faint", 48), row()
        self._shown: tuple[str, ...] = ()
        self.title, self.text = Label(look="title", wrap=True), Label(look="muted", wrap=True)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        words = column(row(None, self._icon, None), self.title, self.text, 6, row(None, self._actions, None))
        middle = row(None, words, None)
        middle.setStretch(1, 3)
        self.setLayout(column(None, middle, 24, None, margins=16))
        if empty:
            self.set(empty)

    def set(self, empty: Empty) -> None:
        self._icon.set(empty.icon, "faint")
        self.title.setText(empty.title)
        self.text.setText(empty.text)
        self._calls = empty.actions
        if self._shown != tuple(empty.actions):  # a button stays put under the pointer while the text changes
            self._shown = tuple(empty.actions)
            clear(self._actions)
            for index, name in enumerate(empty.actions):
                look = "" if index else "primary"
                self._actions.addWidget(button(name, lambda name=name: self._calls[name](), look=look))  # type: ignore[misc]


class Segmented(QFrame):
    """A choice among a few options, given as value → text. Only the user's choice emits `chosen`."""

    chosen = Signal(object)

    def __init__(self, options: Mapping[Any, str] | None = None, tips: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        set_look(self, "segments")
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self._row = row(spacing=1, margins=1)
        self.setLayout(self._row)
        self._group = QButtonGroup(self)
        self._group.idClicked.connect(self._choose)
        self._group.idToggled.connect(self._move_tab_stop)
        self.buttons: dict[Any, Any] = {}
        self.set_options(options or {}, tips)

    def set_options(self, options: Mapping[Any, str], tips: Mapping[Any, str] | None = None) -> None:
        """The chosen value stays if it is still offered; else the first is chosen."""
        value = self.value
        for old in self.buttons.values():
            self._group.removeButton(old)
        clear(self._row)
        self.buttons = {key: button(text, tip=(tips or {}).get(key, "")) for key, text in options.items()}
        for index, made in enumerate(self.buttons.values()):
            made.setCheckable(True)
            self._group.addButton(made, index)
            self._row.addWidget(made)
        # It takes the focus for a moment, so that new buttons get its place in the tab order.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for earlier, later in pairwise([self, *self.buttons.values()]):
            self.setTabOrder(earlier, later)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        if options:
            self.set_value(value if value in options else next(iter(options)))

    def _choose(self, index: int) -> None:
        value = list(self.buttons)[index]
        if any(made.hasFocus() for made in self.buttons.values()):  # a ring on another would look like a second choice
            self.buttons[value].setFocus()
        self.chosen.emit(value)

    @property
    def value(self) -> Any:
        return next((key for key, made in self.buttons.items() if made.isChecked()), None)

    def set_value(self, value: Any) -> None:
        self.buttons[value].setChecked(True)

    def _move_tab_stop(self) -> None:
        """Tab lands on the chosen option, and the arrow keys go on from there."""
        for made in self.buttons.values():
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus if made.isChecked() else Qt.FocusPolicy.NoFocus)


class StatTile(QFrame):
    """One figure with its name, and a small note under it."""

    def __init__(self, title: str, *, tip: str = "") -> None:
        super().__init__()
        set_look(self, "card")
        self.setToolTip(tooltip(tip))
        self.title, self.value, self.note = Label(title, "small"), Label(look="title"), ElidedLabel(look="small")
        self.setLayout(column(self.title, self.value, self.note, spacing=1, margins=(14, 10, 14, 10)))
        self.layout().setAlignment(Qt.AlignmentFlag.AlignTop)  # type: ignore[union-attr]
        self.set("–")

    def set(self, value: str, note: str = "") -> None:
        self.value.setText(value)
        self.note.setText(note)
        self.note.setVisible(bool(note))
