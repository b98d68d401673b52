"""Export, in the lab: the tree in view, a lab file to hand out, or exercise sheets."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from mlrule_gui.app import kernels
from mlrule_gui.app.pages.lab.sheet import save_sheets
from mlrule_gui.app.pages.lab.state import LabState
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets import files
from mlrule_gui.app.widgets.basics import Label, button, column, panel, row
from mlrule_gui.app.widgets.dialog import Dialog
from mlrule_gui.app.widgets.panels import Banner, Segmented
from mlrule_gui.app.widgets.tree.panel import TreePanel
from mlrule_gui.app.widgets.tree.pictures import LIGHT, Picture, fitted
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.lab.examples import LabExample
from mlrule_gui.engine.lab.exercise import Solution, as_exercise, check_size
from mlrule_gui.engine.learning import Control
from mlrule_gui.errors import InputError
from mlrule_gui.export import atomic
from mlrule_gui.export.lab_file import save_examples

_FORMATS = {
    "tree": ("This tree", "A PNG, SVG or PDF of the tree as far as it is played, with its matrix and its setting."),
    "file": ("Lab file", "A small file for students to open in mlrule-gui, without your answers."),
    "sheets": ("Exercise sheets", "A PDF with an A4 sheet for each exercise, to be filled in by hand."),
}


class _Preview(QWidget):
    def __init__(self, picture: Picture | None) -> None:
        super().__init__()
        self.picture = picture

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.picture:
            shrunk = fitted(self.picture, self.width() - 20, self.height() - 20)
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), LIGHT.color("surface"))
                painter.translate((self.width() - shrunk.size.width()) / 2, (self.height() - shrunk.size.height()) / 2)
                shrunk.paint(painter)


class LabExportDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        document: Document,
        state: LabState,
        writer: Worker,
        tree: TreePanel | None,
        as_exercises: bool,
    ) -> None:
        """`writer` outlives the dialog. `tree` is given while one is in view."""
        super().__init__(parent, "Export from the lab", 720, 460)
        self._document, self._writer, self._tree = document, writer, tree
        self._examples = [*[state.example] * (not state.is_own), *state.work.examples]
        self.formats = Segmented({key: title for key, (title, _) in _FORMATS.items() if tree or key != "tree"})
        self.meaning, self.list, self.error = Label(look="muted", wrap=True), QListWidget(), Banner()
        self.list.setSpacing(3)
        self.list.setAccessibleName("Examples to export")
        for example in self._examples:
            item = QListWidgetItem(example.heading, self.list)
            ticked = example == state.example or (example.attempt and state.example.attempt)
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.hide_values, self.with_key = (
            QCheckBox("Make every example an exercise"),
            QCheckBox("Add the key, on pages of its own at the end"),
        )
        self.hide_values.setChecked(as_exercises)
        self.with_key.setChecked(True)
        tickers = [
            button(text, lambda ticked=ticked: self._tick_all(ticked), look="link")  # type: ignore[misc]
            for text, ticked in (("All", Qt.CheckState.Checked), ("None", Qt.CheckState.Unchecked))
        ]
        self._choice = panel(column(row(Label("Examples", "strong"), None, *tickers), self.list, spacing=2))
        save = button("Save…", self._save, look="primary")
        save.setDefault(True)
        self.preview = _Preview(tree.picture() if tree else None)
        content, buttons = row(self._choice, self.preview), row(None, button("Cancel", self.reject), save)
        parts = (row(self.formats, None), self.meaning, content, self.hide_values, self.with_key, self.error, buttons)
        self.setLayout(column(*parts, spacing=10, margins=16, grow=content))
        self.formats.chosen.connect(self._follow)
        if as_exercises:
            self.formats.set_value("sheets")
        self._follow()

    def _follow(self) -> None:
        chosen = self.formats.value
        self.meaning.setText(_FORMATS[chosen][1])
        self._choice.setVisible(chosen != "tree")
        self.preview.setVisible(chosen == "tree")
        self.hide_values.setVisible(chosen == "file")
        self.with_key.setVisible(chosen == "sheets")
        self.error.say("")

    def _tick_all(self, ticked: Qt.CheckState) -> None:
        for index in range(self.list.count()):
            self.list.item(index).setCheckState(ticked)

    def _chosen(self, as_exercises: bool) -> list[LabExample]:
        ticked = [
            each for i, each in enumerate(self._examples) if self.list.item(i).checkState() == Qt.CheckState.Checked
        ]
        if not ticked:
            raise InputError("Tick at least one example.")
        if as_exercises:
            ticked = list(map(as_exercise, ticked))
            for exercise in ticked:
                check_size(exercise)
        return [each.without_answers() for each in ticked]

    def _save(self) -> None:
        if self.formats.value == "tree" and self._tree:
            self.accept()
            self._tree.save()
            return
        as_sheets, with_key, document = self.formats.value == "sheets", self.with_key.isChecked(), self._document
        try:
            examples, inputs = self._chosen(as_sheets or self.hide_values.isChecked()), document.data_files()
        except InputError as error:
            self.error.say(str(error), "error")
            return
        name = examples[0].title if len(examples) == 1 else "Exercises" if examples[0].attempt else "Examples"
        suffix, kinds = (".pdf", {"PDF document": (".pdf",)}) if as_sheets else (files.LAB_SUFFIX, files.LAB_FILES)
        if not (path := files.ask_save(self, "Export from the lab", name + suffix, kinds)):
            return

        def write(control: Control) -> None:
            atomic.check_target(path, inputs)
            if not as_sheets:
                save_examples(examples, path)
            elif kernels.wait_for("seco", control):
                save_sheets(path, list(map(Solution, examples)), with_key)

        self._writer.compute(write, lambda _: document.notify(f"Saved {path.name}."))
        self.accept()
