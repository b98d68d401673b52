"""The strip that shows one part of the lesson."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from mlrule_gui.app.pages.lab.lesson import LESSON, LessonPart
from mlrule_gui.app.widgets.basics import button, column, icon_button, row, set_look
from mlrule_gui.app.widgets.tree.formulas import setting_text
from mlrule_gui.app.widgets.tree.large_type import Prose
from mlrule_gui.engine.lab.examples import LabExample


class LessonBar(QFrame):
    turned = Signal(LessonPart)
    closed = Signal()

    def __init__(self, open_glossary: Callable[[], object]) -> None:
        super().__init__()
        set_look(self, "info")
        self.position, self.title, self.text, self.setting = 0, Prose(bold=True), Prose(), Prose(look="muted")
        self.title.setWordWrap(False)
        self.setting.setWordWrap(False)
        self._back = button("Back", lambda: self.turn_to(self.position - 1))
        self._next = button("Next", lambda: self.turn_to(self.position + 1))
        self._restorer = button(
            "Restore", lambda: self.turn_to(self.position), look="link", tip="Show this part's example again."
        )
        policy = self._restorer.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._restorer.setSizePolicy(policy)
        words = column(row(self.title, 6, self.setting, None), self.text, None, spacing=1)
        turners = row(self._back, self._next, icon_button("close", "End the lesson", self.closed.emit))
        links = row(button("Glossary", open_glossary, look="link"), self._restorer, None)
        self.setLayout(row(words, 8, column(turners, links, None, spacing=2), margins=(14, 6, 6, 4), grow=words))

    def turn_to(self, index: int) -> None:
        self.position = index % len(LESSON)
        if index == len(LESSON):
            self.closed.emit()
            return
        self.title.setText(f"{index + 1} of {len(LESSON)}.  {LESSON[index].title}")
        self._back.setEnabled(index > 0)
        self._next.setText("Finish" if index == len(LESSON) - 1 else "Next")
        self.turned.emit(LESSON[index])

    def follow(self, example: LabExample, tab: str, names_setting: bool) -> None:
        """What there is to see is said only while it can be seen. The strip keeps its height, so nothing jumps."""
        part = LESSON[self.position]
        in_view = tab == part.tab and (example == part.example or not part.to_see)
        self.text.setMinimumHeight(0 if in_view else self.text.height())
        self.text.setText(f"{part.text} {part.to_see}".strip() if in_view else part.text)
        self.setting.setText(setting_text(example.settings) * names_setting)
        self._restorer.setVisible(not in_view)
