"""The import dialog's choices about a file as a whole. Each shows its guess until the user overrules it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Combo, Label, button, column, panel
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.plurals import several

if TYPE_CHECKING:
    from mlrule_gui.data.preview import Preview

_PER_LINE = 7


class _Option(NamedTuple):
    title: str
    tip: str
    formats: tuple[str, ...]  # none means any
    choices: dict[Any, str]
    regroups: bool = False  # it changes which columns there are
    usual: object = None


_TABLES = ("delimited", "workbook")
OPTIONS = {
    "sheet": _Option("Sheet", "The sheet that holds the table.", ("workbook",), {}, regroups=True),
    "separator": _Option(
        "Separator",
        "The character between two cells.",
        ("delimited",),
        {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"},
        regroups=True,
        usual=",",
    ),
    "header_row": _Option(
        "Column names in",
        "Rows above this one are skipped.",
        _TABLES,
        {number: f"Row {number}" for number in range(1, 51)},
        regroups=True,
        usual=1,
    ),
    "header_rows": _Option(
        "Header has",
        "Rows of options, units or descriptions under the column names are no data.",
        _TABLES,
        {number: several(number, "row") for number in range(1, 6)},
        regroups=True,
        usual=1,
    ),
    "skip_notes": _Option(
        "Notes below the table",
        "Lines such as “Report made on…” at the end, and rows that repeat the column names.",
        _TABLES,
        {True: "Left out", False: "Read as data"},
        usual=True,
    ),
    "encoding": _Option(
        "Encoding",
        "Change it if letters with accents look wrong.",
        ("delimited",),
        {"utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Western", "cp1250": "Central European", "cp1251": "Cyrillic"}
        | {"mac_roman": "Mac Roman", "cp932": "Japanese", "gb18030": "Chinese"},
        regroups=True,
        usual="utf-8",
    ),
    "decimal": _Option(
        "Decimal mark", "The mark before a number's decimals.", (), {".": "Point", ",": "Comma"}, usual="."
    ),
    "day_first": _Option(
        "Dates", "Whether 03/04/2024 is in April or in March.", (), {True: "Day first", False: "Month first"}
    ),
    "list_columns": _Option(
        "Columns of one name",
        "Columns that share a name, or are the options of one question, can be read as one list.",
        _TABLES,
        {(): "Kept apart"},
        regroups=True,
    ),
    "tag_separator": _Option(
        "Between tags",
        "The character between two tags.",
        (),
        {",": "Comma", ";": "Semicolon", "|": "Bar", "\n": "Line break", " ": "Space"},
    ),
    "whole_tags": _Option(
        "Tags with separator",
        "Whether a tag such as “Glass, china and art” is kept whole.",
        (),
        {(): "Split"},
    ),
    "merge_by": _Option(
        "Merge rows by",
        "For a table with one row per id and tag. The rows of one id become one row with all their tags.",
        ("delimited", "workbook", "parquet"),
        {"": "Nothing"},
    ),
}


_REWORDINGS = {
    r"Set `(day_first|decimal)` to .*": "Which is it?",
    r"set the column's kind to .* in `kinds`": "set the column's type to Category or Free text",
    r"kind to numeric": "type to Number",
    r"kind to list": "type to List",
    r"name the column in `tags` or `target`": "give the column the role Tags or Class",
    r"set `encoding`(, such as to \w+)?": "choose another encoding",
    r"name it in `list_columns`": "choose that under “Columns of one name”",
    r'set `merge_by` to ""': "merge rows by nothing",
}


def in_dialog_words(message: str) -> str:
    """The readers' messages name options as the API does."""
    for pattern, words in _REWORDINGS.items():
        message = re.sub(pattern, words, message)
    return message


class ImportOptions(QWidget):
    chosen = Signal(str, object)  # a field of ReadOptions, and its value

    def __init__(self, file_format: str) -> None:
        super().__init__()
        self.combos: dict[str, Combo] = {}
        self._boxes: dict[str, QWidget] = {}
        self._values: dict[str, list[Any]] = {}
        for name, option in OPTIONS.items():
            if file_format in (option.formats or (file_format,)):
                combo = self.combos[name] = Combo(option.tip)
                combo.setAccessibleName(option.title)
                combo.activated.connect(lambda index, name=name: self.chosen.emit(name, self._values[name][index]))
                self._boxes[name] = panel(column(Label(option.title, "small", tip=option.tip), combo, spacing=3))
        self.more = button(
            "Reading options", self._arrange, look="link", tip="Such as the header and the decimal mark."
        )
        self.more.setCheckable(True)  # its owner places it
        self._bearing: list[str] = []
        self._notable: set[str] = set()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(10)
        for index in range(_PER_LINE):
            self._grid.setColumnStretch(index, 1)
        self.show_choices(ReadOptions(), ReadOptions(), None)

    def show_choices(self, chosen: ReadOptions, found: ReadOptions, shown: Preview | None) -> None:
        """Choices that have no bearing on this file are hidden. Those with the usual value are shown on demand."""
        lists = shown.candidate_lists if shown else ()
        for name, combo in self.combos.items():
            value, guess = getattr(chosen, name), getattr(found, name)
            guess = guess or () if name == "list_columns" and lists else guess
            words = dict(OPTIONS[name].choices)
            for other in (*(_file_choices(name, shown) if shown else ()), value, guess):
                if other is not None:
                    words.setdefault(other, _in_words(name, other))
            automatic = f"{words[guess]} (auto)" if value is None and guess is not None else "Automatic"
            self._values[name] = [None, *words]
            combo.clear()
            combo.addItems([automatic, *words.values()])
            combo.setCurrentIndex(self._values[name].index(value))
            if value is not None or guess not in (None, OPTIONS[name].usual):
                self._notable.add(name)
        has_tags = found.tags is not None
        bears = {"tag_separator": has_tags, "merge_by": has_tags, "list_columns": lists or found.list_columns}
        bears["whole_tags"] = has_tags and (found.whole_tags or chosen.whole_tags is not None)
        self._bearing = [name for name in self._boxes if bears.get(name, True)]
        self._arrange()

    def unfold(self) -> None:
        self.more.setChecked(True)
        self._arrange()

    def _arrange(self) -> None:
        visible = [self._boxes[name] for name in self._bearing if self.more.isChecked() or name in self._notable]
        self.more.setIcon(theme.icon("chevron-down" if self.more.isChecked() else "chevron-right", "accent"))
        for box in self._boxes.values():
            self._grid.removeWidget(box)
            self._grid.addWidget(box, *divmod(visible.index(box) if box in visible else 0, _PER_LINE))
            box.setVisible(box in visible)


def _file_choices(name: str, shown: Preview) -> list[Any]:
    """The values of an option that come from the file."""
    match name:
        case "sheet":
            return list(shown.sheets)
        case "list_columns" if shown.candidate_lists:
            return [shown.candidate_lists]
        case "merge_by":
            ranked = sorted(shown.columns, key=lambda entry: entry.role not in ("id", "group"))
            return [entry.name for entry in ranked if entry.role != "tags"][:50]
    return []


def _in_words(name: str, value: Any) -> str:
    match name:
        case "list_columns":
            return several(len(value), "list")
        case "whole_tags":
            return f"{len(value):,} whole"
    return str(value).strip() or repr(value)
