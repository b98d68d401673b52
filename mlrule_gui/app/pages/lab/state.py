"""The example in view, which the lab's tabs share. The document keeps it, with the user's own examples."""

from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.document import Document
from mlrule_gui.engine.lab.examples import LabExample, LabWork
from mlrule_gui.engine.lab.presets import PRESETS


class LabState(QObject):
    changed = Signal()
    loaded = Signal()  # the example asks for the tab that suits it

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self._is_revealed = False  # the solution of the exercise in view was asked for
        document.changed.connect(self._note)
        document.was_reset.connect(self.conceal)

    @property
    def work(self) -> LabWork:
        return self._document.content.lab

    @property
    def example(self) -> LabExample:
        return self.work.shown or PRESETS["figure1"]

    @property
    def is_own(self) -> bool:
        return self.work.shown in self.work.examples

    @property
    def hides_values(self) -> bool:
        return self.example.attempt is not None and not self._is_revealed

    def reveal(self) -> None:
        self._is_revealed = True
        self.changed.emit()

    def conceal(self) -> None:
        self._is_revealed = False

    def show(self, example: LabExample) -> None:
        self.conceal()
        self._document.select_lab_example(example)

    def load(self, example: LabExample) -> None:
        self.show(example)
        self.loaded.emit()

    # Undoable changes, each named by `what`

    def add(self, examples: list[LabExample], what: str, load: bool = True) -> None:
        self.conceal()
        self._document.edit_lab(self.work.adding(examples), what)
        if load:
            self.loaded.emit()

    def replace(self, example: LabExample, what: str) -> None:
        """An example that is not the user's own stays as it is, and the changed one is added."""
        if not self.is_own and example.title == self.example.title:
            example = replace(example, title=f"{example.title}, edited")
        self._document.edit_lab(self.work.replacing(example), what)

    def remove(self) -> None:
        self.conceal()
        title = self.example.title
        self._document.edit_lab(self.work.without_shown(), f"Remove {title}")
        self._document.notify(f"Removed {title}. Undo brings it back.")

    def set_settings(self, **changes: Any) -> None:
        """Trying settings on a preset makes no example of the user's own."""
        changed, what = self.example.with_settings(**changes), "Change the setting or the search"
        if self.is_own:
            self.replace(replace(changed, source=None) if changed.has_other_setting else changed, what)
        else:
            self._document.edit_lab(LabWork(self.work.examples, changed), what)

    def _note(self, change: Change) -> None:
        if change & Change.LAB:
            self.changed.emit()
