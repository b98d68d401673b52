"""The fields for a rule's name and note. Each is taken when the user leaves it, or presses Enter."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import column, tooltip


class _Shown(NamedTuple):
    run_key: int
    position: int
    name: str
    note: str


class _NoteField(QPlainTextEdit):
    editingFinished = Signal()

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True, placeholderText="Why the rule is there, or who asked for it")
        self.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 28)
        self.setToolTip(tooltip("Shift+Enter starts a new line."))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.editingFinished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.editingFinished.emit()
        else:
            super().keyPressEvent(event)


class AnnotationFields(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown: _Shown | None = None
        self.name, self.note = QLineEdit(placeholderText="A name for the rule"), _NoteField()
        self.name.setAccessibleName("Name")
        self.note.setAccessibleName("Note")
        self.name.editingFinished.connect(self._take)
        self.note.editingFinished.connect(self._take)
        self.setLayout(column(self.name, self.note, spacing=4))

    def show_rule(self, focus: Focus) -> None:
        """What is being typed stays, while the rule does."""
        run, old = focus.snapshot.run, self._shown
        rule = run.rules[focus.position]
        self._shown = _Shown(run.key, focus.position, rule.name, rule.note)
        if old and (old.run_key, old.position) != (run.key, focus.position):
            old = None
        if old is None or old.name != rule.name:
            self.name.setText(rule.name)
        if old is None or old.note != rule.note:
            self.note.setPlainText(rule.note)
        if not self.name.hasFocus():
            self.name.setCursorPosition(0)

    def event(self, event: QEvent) -> bool:
        """A shortcut of the window, such as Save, must find what has been typed."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.key() < Qt.Key.Key_Escape  # a character, and no special key such as Shift
        ):
            self._take()
        return super().event(event)

    def _take(self) -> None:
        if self._shown and (run := self._document.run) and run.key == self._shown.run_key:
            _, index, old_name, old_note = self._shown
            name, note = " ".join(self.name.text().split()), self.note.toPlainText().strip()
            if name != old_name:
                self._document.annotate(index, "Name", name=name)
            if note != old_note:
                self._document.annotate(index, "Change the note of", note=note)
