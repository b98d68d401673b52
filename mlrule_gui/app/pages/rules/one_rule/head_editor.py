"""A head's labels, each with a switch for its value and a button to remove it. A long head shows a page at a time."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.rules.typesetting import literal_chip
from mlrule_gui.app.widgets.basics import Combo, Label, column, icon_button, row
from mlrule_gui.app.widgets.painting import Chips
from mlrule_gui.engine.rules import LabelValue

PAGE = 6


class _Line(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chip, self.value = Chips(), Combo("Predict the label, or rule it out so that no later rule can")
        self.value.addItems(["rule out", "predict"])
        self.remove = icon_button("close", "Remove this label")
        self.setLayout(row(self.chip, self.value, self.remove, spacing=4, grow=self.chip))
        self.setMinimumHeight(self.value.sizeHint().height())  # else it is squeezed until the pane has grown


class HeadEditor(QWidget):
    changed = Signal(object)  # the new head

    def __init__(self) -> None:
        super().__init__()
        self._head: tuple[LabelValue, ...] = ()
        self._label_index: Mapping[str, int] = {}
        self._first = 0
        self.lines = [_Line() for _ in range(PAGE)]
        self._none = Label("No label yet.", "muted")
        self._range = Label(look="small")
        self._back = icon_button("chevron-left", "Earlier labels", lambda: self._turn(self._first - PAGE))
        self._next = icon_button("chevron-right", "Further labels", lambda: self._turn(self._first + PAGE))
        self.setLayout(column(self._none, *self.lines, row(self._range, None, self._back, self._next), spacing=4))
        for index, line in enumerate(self.lines):
            line.value.activated.connect(lambda value, index=index: self._change(index, value))
            line.remove.clicked.connect(lambda _, index=index: self._change(index, None))

    def set(self, head: tuple[LabelValue, ...], label_index: Mapping[str, int]) -> None:
        added = head[:-1] == self._head
        self._head, self._label_index = head, label_index
        self._none.setVisible(not head)
        self._turn(len(head) if added else self._first)

    def _turn(self, first: int) -> None:
        size = len(self._head)
        self._first = first = max(min(first, size - 1), 0) // PAGE * PAGE
        for index, line in enumerate(self.lines, first):
            line.setVisible(index < size)
            if index < size:
                line.chip.set([literal_chip(self._head[index], self._label_index)])
                line.value.setCurrentIndex(self._head[index].value)
        self._range.setText(f"Labels {first + 1} to {min(first + PAGE, size)} of {size}")
        self._back.setEnabled(first > 0)
        self._next.setEnabled(first + PAGE < size)
        for widget in (self._range, self._back, self._next):
            widget.setVisible(size > PAGE)

    def _change(self, line: int, value: int | None) -> None:
        index = self._first + line
        kept = [] if value is None else [LabelValue(self._head[index].label, 1 if value else 0)]
        self.changed.emit((*self._head[:index], *kept, *self._head[index + 1 :]))
