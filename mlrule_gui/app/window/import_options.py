"""The import dialog's row of choices about a file as a whole. Each shows its guess until the user overrules it."""

import re
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.widgets.basics import Combo, Label, column, panel, row
from mlrule_gui.data.reading import Reading


class _Option(NamedTuple):
    title: str
    tip: str
    formats: tuple[str, ...]  # none means any
    choices: dict[Any, str]
    regroups: bool = False  # it changes which columns there are


_TABLES = ("delimited", "workbook")
OPTIONS = {
    "sheet": _Option("Sheet", "The sheet that holds the table.", ("workbook",), {}, regroups=True),
    "separator": _Option(
        "Separator",
        "The character between two cells.",
        ("delimited",),
        {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"},
        regroups=True,
    ),
    "header_row": _Option(
        "Column names in",
        "Rows above this one are skipped.",
        _TABLES,
        {number: f"Row {number}" for number in range(1, 51)},
        regroups=True,
    ),
    "decimal": _Option("Decimal mark", "The mark before a number's decimals.", (), {".": "Point", ",": "Comma"}),
    "day_first": _Option(
        "Dates", "Whether 03/04/2024 is in April or in March.", (), {True: "Day first", False: "Month first"}
    ),
    "encoding": _Option(
        "Encoding",
        "Change it if letters with accents look wrong.",
        ("delimited",),
        {"utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Western", "cp1250": "Central European", "cp1251": "Cyrillic"}
        | {"mac_roman": "Mac Roman", "cp932": "Japanese", "gb18030": "Chinese"},
        regroups=True,
    ),
    "tag_separator": _Option(
        "Between tags",
        "The character between two tags.",
        (),
        {",": "Comma", ";": "Semicolon", "|": "Bar", " ": "Space"},
    ),
}


_REWORDINGS = {
    r"Set `(day_first|decimal)` to .*": "Which is it?",
    r"set the column's kind to .* in `kinds`": "set the column's type to Category or Free text",
    r"name the column in `tags` or `target`": "give the column the role Tags or Class",
    r"set `encoding`(, such as to \w+)?": "choose another encoding",
}


def in_dialog_words(message: str) -> str:
    """The readers' messages name options as the API does."""
    for pattern, words in _REWORDINGS.items():
        message = re.sub(pattern, words, message)
    return message


class ImportOptions(QWidget):
    chosen = Signal(str, object)  # a field of Reading, and its value

    def __init__(self, file_format: str) -> None:
        super().__init__()
        self.combos: dict[str, Combo] = {}
        self._boxes: dict[str, QWidget] = {}
        self._values: dict[str, list[Any]] = {}
        for name, option in OPTIONS.items():
            if file_format in (option.formats or (file_format,)):
                combo = self.combos[name] = Combo(option.tip)
                combo.setAccessibleName(option.title)
                combo.activated.connect(lambda place, name=name: self.chosen.emit(name, self._values[name][place]))
                self._boxes[name] = panel(column(Label(option.title, "small", tip=option.tip), combo, spacing=3))
                self._boxes[name].setMaximumWidth(200)
        line = row(spacing=10)
        for box in self._boxes.values():
            line.addWidget(box, 1)
        line.addStretch()
        self.setLayout(line)
        self.show_choices(Reading(), Reading(), ())

    def show_choices(self, chosen: Reading, found: Reading, sheets: tuple[str, ...]) -> None:
        for name, combo in self.combos.items():
            value, guess = getattr(chosen, name), getattr(found, name)
            words = dict(OPTIONS[name].choices or {sheet: sheet for sheet in sheets})
            for other in (value, guess):
                if other is not None:
                    words.setdefault(other, str(other).strip() or repr(other))
            automatic = f"{words[guess]} (auto)" if value is None and guess is not None else "Automatic"
            self._values[name] = [None, *words]
            combo.clear()
            combo.addItems([automatic, *words.values()])
            combo.setCurrentIndex(self._values[name].index(value))
        self._boxes["tag_separator"].setVisible(found.tags is not None)
