"""The row's values, in fields that can be changed to see what the answer would be."""

import math
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from mlrule_gui.app.pages.predictions.case import Case
from mlrule_gui.app.pages.predictions.texts import TextBox
from mlrule_gui.app.widgets.basics import (
    Combo,
    ElidedLabel,
    Label,
    button,
    clear,
    column,
    icon_button,
    row,
    scrolled,
    set_look,
    tooltip,
)
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.analysis.row import Cell, cell_of
from mlrule_gui.engine.conditions import Term
from mlrule_gui.engine.phrases import cell_text, parse_ordered, value_text
from mlrule_gui.engine.table import UNSEEN, Column
from mlrule_gui.errors import InputError

_MAX_FIELDS = 24
_MAX_CHOICES = 200  # a column with more categories is typed into
_EXAMPLES = {
    "date": "a date such as 2024-01-31 or 2024-01-31 18:30",
    "time": "a time of day such as 18:30",
    "duration": "a duration such as 20 days or 2 h 30 min",
}


def parse(column: Column, text: str, day_first: bool | None = None) -> float:
    """A typed value, read as a file's cell would be."""
    from mlrule_gui.data.cells import from_texts
    from mlrule_gui.data.kinds import Converter
    from mlrule_gui.data.locale import Locale

    locale = Locale()
    locale.day_first.fallback = day_first
    locale.decimal.complete = locale.day_first.complete = True
    if column.kind in ("time", "duration"):
        with suppress(InputError):  # as it is shown
            return parse_ordered(column.kind, text)
    try:
        return float(Converter(locale).values_for(column, from_texts([text]))[0])
    except InputError:
        wanted = _EXAMPLES.get(column.kind, "a number such as 1500.25")
        raise InputError(f"'{text[:40]}' is not clear. {column.name} takes {wanted}, or nothing.") from None


class _Field:
    """One column's name, its editor, and a button that restores it."""

    def __init__(self, column: Column, change: Callable[[Cell], None], typed: Callable[[str], None]) -> None:
        self.column = column
        self.original: Cell = math.nan
        self.title = ElidedLabel(column.name)
        self.restore = icon_button("restore", f"Restore {column.name}", lambda: change(self.original))
        self.editor: Combo | QLineEdit | TextBox
        if column.holds_text:
            self.editor = TextBox(lines=3)
            self.editor.edited.connect(change)
        elif column.kind == "nominal" and len(column.values) <= _MAX_CHOICES:
            combo = self.editor = Combo()
            self._codes = [*map(float, range(len(column.values))), math.nan, UNSEEN]
            combo.addItems([*column.values, "(missing)", "(an unseen value)"])
            combo.activated.connect(lambda index: change(self._codes[index]))
        else:
            line = self.editor = QLineEdit(placeholderText="missing")

            def commit() -> None:
                if line.isModified():
                    line.setModified(False)
                    typed(line.text())

            line.editingFinished.connect(commit)
        self.editor.setAccessibleName(column.name)
        self.editor.setMinimumWidth(110)
        policy = self.restore.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.restore.setSizePolicy(policy)

    def show_case(self, case: Case) -> None:
        name, value = self.column.name, float(case.values.values(self.column.name)[0])
        self.original, changed, used = cell_of(case.original, name), name in case.changes, name in case.used
        if isinstance(self.editor, TextBox):
            self.editor.show_cell(case, name)
        elif isinstance(self.editor, Combo):
            self.editor.setCurrentIndex(len(self._codes) - 2 if math.isnan(value) else self._codes.index(value))
        elif not (self.editor.hasFocus() and self.editor.isModified()):  # keep half-typed text
            self.editor.setText("" if math.isnan(value) else value_text(self.column, value))
        self.restore.setVisible(changed)
        self.restore.setToolTip(tooltip(f"Back to {cell_text(case.original, name, 0)[:200] or 'nothing'}"))
        set_look(self.title, "strong" if changed else "" if used else "muted")
        self.title.setToolTip(tooltip(name + ("" if used else "\nThe model does not use this column.")))


class ValuesView(QWidget):
    tried = Signal(object)  # changed values, by column name
    own_text_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.case: Case | None = None
        self.fields: dict[str, _Field] = {}
        self.terms: dict[Term, Label] = {}  # the values of the tested formulas and date parts
        tip = "Empty the text above, to try a message of your own."
        self._own_text = button("Write your own", self.own_text_wanted.emit, icon="pencil-outline", tip=tip)
        self.search = QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        self.search.textChanged.connect(self._fill)
        self.hint, self._more, self._texts = Label(wrap=True), Label(look="small"), Label(look="muted", wrap=True)
        self._texts.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnStretch(1, 1)
        self._words = QGridLayout()
        self._words.setColumnStretch(0, 1)
        self._words.setColumnStretch(1, 2)
        self._area = scrolled(column(self._grid, self._more, self._words, self._texts, None, spacing=6))
        head = row(self.hint, self._own_text, grow=self.hint)
        self.setLayout(column(head, self.search, self._area, margins=(0, 8, 0, 0), spacing=6, grow=self._area))

    def show_case(self, case: Case) -> None:
        self.case = case
        self._fill()

    def showEvent(self, event: QShowEvent) -> None:
        self._fill()

    def _fill(self) -> None:
        if not (self.isVisible() and (case := self.case)):
            return
        values, rows = case.values, case.listing.rows
        many = len(values.columns) > _MAX_FIELDS
        wanted = self.search.text().strip().casefold() if many else ""
        names = [name for name in dict.fromkeys([*case.used, *values.index]) if wanted in name.casefold()]
        names = [name for name in names if name not in case.listing.text_columns]  # they stand above the tabs
        shown = names[:_MAX_FIELDS]
        shown = [name for name in case.changes if name not in shown and name in names] + shown
        columns = [values.column(name) for name in shown]
        terms = [term for term in case.computed if not set(term.columns).isdisjoint(shown)]
        if (columns, set(terms)) != ([field.column for field in self.fields.values()], self.terms.keys()):
            self._lay_out(columns, terms)
        for field in self.fields.values():
            field.show_case(case)
        for term, label in self.terms.items():
            label.setText(case.computed[term])
        has_text = any(values.column(name).kind == "words" for name in case.listing.text_columns)
        self._own_text.setVisible(has_text)
        edit = "Edit the text above" + ", or these values" * bool(shown) if has_text else "Try other values"
        self._say(f"{edit}. Your data stays as it is.", "muted")
        self.search.setVisible(many)
        more = len(names) - len(shown)
        nothing = "No such column." * (bool(wanted) and not names)
        self._more.setText(f"Search to see the other {more:,} columns." if more else nothing)
        self._list_words(case)
        passed = islice((item for item in rows.dataset.passed.items() if item[0] not in values.index), _MAX_FIELDS)
        self._texts.setText("\n".join(f"{name}: {str(cells[rows.index[case.row]])[:500]}" for name, cells in passed))

    def _list_words(self, case: Case) -> None:
        """What each marked word does, so that its colour is not all that tells."""
        clear(self._words)
        if case.highlights:
            marked = case.marked_words()
            self._words.addWidget(Label("Marked words" if marked else "No word is marked", "section"), 0, 0, 1, 2)
            for line, (effect, words) in enumerate(islice(marked.items(), _MAX_FIELDS), 1):
                self._words.addWidget(ElidedLabel(", ".join(dict.fromkeys(words))), line, 0)
                self._words.addWidget(ElidedLabel(effect, "muted"), line, 1)

    def _lay_out(self, columns: list[Column], terms: list[Term]) -> None:
        """A term follows the last of its columns."""
        for field in self.fields.values():
            field.editor.blockSignals(True)  # losing the focus would commit half-typed text to another row
        clear(self._grid)
        self.fields = {column.name: self._field(column) for column in columns}
        self.terms = {term: Label(tip="It is computed from the values above.") for term in terms}
        last = {term: name for name in self.fields for term in terms if name in term.columns}
        lines: list[tuple[QWidget, ...]] = []
        before: QWidget = self.search
        for name, field in self.fields.items():
            lines.append((field.title, field.editor, field.restore))
            lines += [(ElidedLabel(str(term)), self.terms[term]) for term in terms if last[term] == name]
        for line, widgets in enumerate(lines):
            for index, widget in enumerate(widgets):
                self._grid.addWidget(widget, line, index)
        for label in self.terms.values():
            label.setContentsMargins(9, 2, 0, 2)  # in line with the fields' texts
        for field in self.fields.values():
            QWidget.setTabOrder(before, field.editor)
            QWidget.setTabOrder(field.editor, before := field.restore)

    def _field(self, column: Column) -> _Field:
        def change(value: Cell) -> None:
            self.tried.emit({column.name: value})

        def typed(text: str) -> None:
            options = self.case.listing.run.run.read_options if self.case else ReadOptions()
            try:
                change(parse(column, text, options.day_first))
            except InputError as error:
                self._say(str(error), "wrong")

        return _Field(column, change, typed)

    def _say(self, text: str, look: str) -> None:
        self.hint.setText(text)
        set_look(self.hint, look)
