"""Edits an example's title, its note, and the names of its labels and rows."""

from msgspec.structs import replace
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPlainTextEdit, QWidget

from mlrule_gui.app.pages.lab.state import LabState
from mlrule_gui.app.widgets.basics import Item, Label, button, column, row
from mlrule_gui.app.widgets.dialog import Dialog
from mlrule_gui.app.widgets.panels import Banner
from mlrule_gui.errors import InputError


class NamesDialog(Dialog):
    def __init__(self, parent: QWidget, state: LabState) -> None:
        super().__init__(parent, "Title, note and names", 620)
        self._state, example = state, state.example
        self.title, self.error = _field(example.title, "Title"), Banner()
        self.note = QPlainTextEdit(example.note, tabChangesFocus=True)
        self.note.setAccessibleName("Note")
        self.note.setPlaceholderText("Shown beside the matrix, and on a sheet. Such as: what the body is.")
        self.note.setFixedHeight(70)
        self.labels = [_field(name, f"Label {number}") for number, name in enumerate(example.labels, 1)]
        self.rows = [_field(each.name, f"Row {number}") for number, each in enumerate(example.rows, 1)]
        apply = button("Apply", self._apply, look="primary")
        apply.setDefault(True)
        parts: dict[str, Item] = {
            "Title": self.title,
            "Note": self.note,
            "Labels": _grid(self.labels, 3),
            "Rows": _grid(self.rows, 6),
        }
        groups = (column(Label(name, "muted"), part, spacing=3) for name, part in parts.items())
        foot = row(None, button("Cancel", self.reject), apply)
        self.setLayout(column(*groups, self.error, foot, spacing=12, margins=16))
        self.title.selectAll()

    def _apply(self) -> None:
        old, labels = self._state.example, tuple(map(_text, self.labels))
        named = replace(
            old,
            title=_text(self.title),
            note=self.note.toPlainText().strip(),
            labels=labels,
            rows=tuple(replace(each, name=_text(field)) for each, field in zip(old.rows, self.rows, strict=True)),
        )
        try:
            named.check()
        except InputError as error:
            self.error.say(str(error), "error")
            return
        if named != old:
            source_holds = (named.labels, named.rows) == (old.labels, old.rows) and not old.has_other_setting
            self._state.replace(named if source_holds else replace(named, source=None), "Change the names")
        self.accept()


def _field(text: str, name: str) -> QLineEdit:
    field = QLineEdit(text, placeholderText=name, cursorPosition=0)
    field.setAccessibleName(name)
    return field


def _text(field: QLineEdit) -> str:
    return " ".join(field.text().split())


def _grid(fields: list[QLineEdit], per_line: int) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(6)
    for index, field in enumerate(fields):
        grid.addWidget(field, *divmod(index, per_line))
    return grid
