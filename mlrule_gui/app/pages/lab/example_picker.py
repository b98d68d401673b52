"""Picks the example in view, and makes, names, pastes, opens and removes the user's own."""

from pathlib import Path

from msgspec.structs import replace
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from mlrule_gui.app.pages.lab.names_dialog import NamesDialog
from mlrule_gui.app.pages.lab.state import LabState
from mlrule_gui.app.state import recent
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets import files
from mlrule_gui.app.widgets.basics import Combo, attach_menu, button, row
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.lab.examples import LabExample
from mlrule_gui.engine.lab.matrices import matrix
from mlrule_gui.engine.lab.presets import PRESETS, TOPICS
from mlrule_gui.engine.plurals import several
from mlrule_gui.errors import InputError
from mlrule_gui.export.lab_file import load_examples
from mlrule_gui.export.lab_table import example_from_table, table_text


class ExamplePicker(QWidget):
    def __init__(self, document: Document, state: LabState) -> None:
        super().__init__()
        self._document, self._state, self._reader = document, state, Worker(self, document.fail)
        self._listed: list[LabExample | None] = []  # per entry; None for the separator
        self.combo = Combo("Your own examples, then the worked ones.", characters=10, name="Example")
        self.menu = QMenu(self)
        self.menu.addAction("New example", self._new)
        self.menu.addAction("Keep a copy of this one", self._copy_example)
        self.menu.addAction("Title, note and names…", self.ask_names)
        self._remover = self.menu.addAction("Remove this example", state.remove)
        self.menu.addSeparator()
        self.menu.addAction("Paste a matrix from a spreadsheet", self.paste)
        self.menu.addAction("Copy the matrix", self.copy)
        self.menu.addSeparator()
        self.menu.addAction("Open a lab file…", self._ask_open)
        self.menu.addAction("Export or hand out…", lambda: document.go("lab", "export"))
        opener = button("Examples", tip="Make, name, paste, open and hand out examples.")
        attach_menu(opener, self.menu)
        self.setLayout(row(self.combo, opener, grow=self.combo))
        self.setMaximumWidth(460)
        self.combo.activated.connect(self._pick)

    def ask_names(self) -> None:
        NamesDialog(self, self._state).open()

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(table_text(self._state.example))
        self._document.notify("Copied the matrix, for a spreadsheet.")

    def paste(self) -> None:
        try:
            text = QGuiApplication.clipboard().text()
            pasted = example_from_table(text, "Pasted matrix", self._state.example.settings)
        except InputError as error:
            self._document.fail(InputError(f"Nothing was pasted. {error}"))
            return
        self._state.add([pasted], "Paste a matrix")
        size = f"{several(len(pasted.rows), 'row')} and {several(len(pasted.labels), 'label')}"
        hint = " Untick the rows that the body does not cover." * all(each.covered for each in pasted.rows)
        self._document.notify(f"Pasted {size} as a new example.{hint}")

    def open(self, path: Path) -> None:
        """An exercise that is open already keeps its answers."""

        def take(examples: tuple[LabExample, ...]) -> None:
            recent.add(path)
            begun = {each.without_answers(): each for each in self._state.work.examples}
            self._state.add([begun.get(each, each) for each in examples], f"Open {path.name}")
            self._document.notify(f"Opened {several(len(examples), 'example')} from {path.name}.")

        self._reader.compute(lambda _: load_examples(path), take)

    def _ask_open(self) -> None:
        if path := files.ask_open(self, "Open a lab file", files.LAB_FILES):
            self.open(path)

    def _new(self) -> None:
        blank = LabExample.of("New example", matrix("000 000", "000 000 000"), self._state.example.settings)
        self._state.add([replace(blank, source=None)], "New example")

    def _copy_example(self) -> None:
        example = self._state.example
        source = None if example.has_other_setting else example.source
        self._state.add([replace(example, title=f"{example.title}, copy", source=source)], "Copy an example")

    def _pick(self, index: int) -> None:
        if example := self._listed[index]:
            self._state.show(example)
            if example.attempt:
                self._state.loaded.emit()

    def follow(self, for_exercise: bool) -> None:
        """A preset's topic would give an exercise away, so `for_exercise` leaves it out."""
        shown = self._state.example
        own = [(example.title, example) for example in self._state.work.examples]
        presets = [(preset.title + f": {TOPICS[key]}" * (not for_exercise), preset) for key, preset in PRESETS.items()]
        if shown not in [example for _, example in own + presets]:
            own.insert(0, (shown.heading, shown))
        self._listed = [example for _, example in own + presets]
        self.combo.clear()
        self.combo.addItems([text for text, _ in own + presets])
        if own:
            self.combo.insertSeparator(len(own))
            self._listed.insert(len(own), None)
        self.combo.setCurrentIndex(self._listed.index(shown))
        self._remover.setEnabled(self._state.is_own)
