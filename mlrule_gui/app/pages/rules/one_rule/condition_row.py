"""One condition as a line of fields: its subject, its operator and its operand. Keywords stand below the line."""

from collections.abc import Mapping
from typing import assert_never

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from mlrule_gui.app.pages.rules.one_rule.keyword_editor import KeywordEditor
from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import Combo, ElidedLabel, Label, column, icon_button, row, tooltip
from mlrule_gui.app.widgets.picker import NamePicker
from mlrule_gui.engine.conditions import Condition, TextTest
from mlrule_gui.engine.conditions.base import SetOperand, TextOperand
from mlrule_gui.engine.conditions.editing import operators_for
from mlrule_gui.engine.phrases import quoted
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import InputError

OPERATOR_WIDTH, VALUE_WIDTH, GAP = 74, 100, 4
WIDEST_VALUE, COUNT_WIDTH = 176, 46
FRAME = 42  # what a field needs beside its text, with an arrow


class ConditionRow(QWidget):
    """It is filled again after each edit rather than rebuilt, so that the keyboard focus stays."""

    changed = Signal(object)  # the new condition, or None to remove it
    keywords_changed = Signal(object, str)  # see `KeywordEditor.changed`
    operator_chosen = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.name, self.operator = ElidedLabel(), Combo("How the value is tested", characters=4)
        self.field, self.problem = QLineEdit(), Label(look="wrong", wrap=True)
        self.picker: NamePicker | None = None
        self.keywords: KeywordEditor | None = None
        self.remove = icon_button("close", "Remove this condition", lambda: self.changed.emit(None))
        self._row = row(self.name, self.operator, self.field, self.remove, spacing=GAP, grow=self.name)
        self._column = column(self._row, self.problem, spacing=GAP)
        self.setLayout(self._column)
        self._operand: TextOperand[Condition] | SetOperand[Condition] | None = None
        self._choices: tuple[str, ...] = ()
        self._has_keywords = False
        self.operator.textActivated.connect(self.operator_chosen)
        self.field.editingFinished.connect(self._take_text)

    def set(self, test: Condition, columns: Mapping[str, Column], focus: Focus, position: int) -> None:
        """`position` is its place in the body of the focused rule."""
        operators, self._operand = operators_for(test, columns), test.operand(columns)
        current = next((name for name, tests in operators.items() if tests == (test,)), "")
        phrase, self._has_keywords = test.phrase(), isinstance(test, TextTest)
        self.name.setText(str(phrase) if phrase.subject is None else phrase.subject)
        self.operator.clear()
        self.operator.addItems(list(operators))
        self.operator.setCurrentText(current)
        self.operator.setVisible(bool(operators))
        least = OPERATOR_WIDTH if self._operand else OPERATOR_WIDTH + GAP + VALUE_WIDTH
        self.operator.setFixedWidth(max(self._width_for(current), least))
        self.problem.hide()
        self._show_operand()
        if isinstance(test, TextTest):
            self._keyword_editor().set(focus, position, test.term.as_column(columns))
        else:
            self._hide_keywords()

    def clear(self) -> None:
        self._hide_keywords()
        self.hide()

    def take_focus(self) -> None:
        """Put the keyboard on the value, ready to replace it."""
        fields = (self.keywords and self.keywords.entry, self.field, self.picker, self.operator, self.remove)
        next(field for field in fields if field and field.isVisibleTo(self)).setFocus()
        self.field.selectAll()

    def _keyword_editor(self) -> KeywordEditor:
        if self.keywords is None:
            self.keywords = KeywordEditor(self._document)
            self.keywords.changed.connect(self.keywords_changed)
            self._column.addWidget(self.keywords)
        self.keywords.show()
        return self.keywords

    def _hide_keywords(self) -> None:
        if self.keywords:
            self.keywords.stop()
            self.keywords.hide()

    def _width_for(self, text: str) -> int:
        return min(self.fontMetrics().horizontalAdvance(text[:100]) + FRAME, WIDEST_VALUE)

    def _show_operand(self) -> None:
        editor: QWidget | None = None
        match self._operand:
            case TextOperand(text):
                editor = self.field
                self.field.setFixedWidth(COUNT_WIDTH if self._has_keywords else max(self._width_for(text), VALUE_WIDTH))
                self.field.setText(text)
                self.field.setCursorPosition(0)
            case SetOperand(values, choices):
                editor = picker = self._picker_for(choices)
                picker.setFixedWidth(max(self._width_for(values[0]) * (len(values) == 1), VALUE_WIDTH))
                picker.choose(values)
                picker.setToolTip(tooltip(", ".join(map(quoted, values[:60]))))
            case None:
                pass
            case _:
                assert_never(self._operand)
        for widget in filter(None, (self.field, self.picker)):
            widget.setVisible(widget is editor)
            widget.setAccessibleName(f"Value of {self.name.text()}")

    def _refuse(self, reason: str) -> None:
        self.problem.setText(reason)
        self.problem.show()

    def _picker_for(self, choices: tuple[str, ...]) -> NamePicker:
        if self.picker is None or choices != self._choices:
            if self.picker:
                self.picker.hide()
                self.picker.deleteLater()
            self._choices, self.picker = choices, NamePicker(choices)
            self.picker.setSizePolicy(self.field.sizePolicy())
            self.picker.changed.connect(self._take_set)
            self.picker.menu().aboutToHide.connect(self._show_operand)
            self._row.insertWidget(2, self.picker)
        return self.picker

    def _take_set(self) -> None:
        assert self.picker
        if not self.picker.chosen:
            self._refuse("Tick at least one value, or remove the condition.")
        elif isinstance(self._operand, SetOperand):
            self.changed.emit(self._operand.choose(tuple(sorted(self.picker.chosen, key=self._choices.index))))

    def _take_text(self) -> None:
        if self.field.isModified() and isinstance(self._operand, TextOperand):
            self.field.setModified(False)
            try:
                self.changed.emit(self._operand.parse(self.field.text()))
            except InputError as error:
                self._show_operand()
                self._refuse(str(error))
