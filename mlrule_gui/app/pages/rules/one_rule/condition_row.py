"""One condition as a line of fields: its subject, its operator and its operand."""

from collections.abc import Mapping
from typing import assert_never

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from mlrule_gui.app.widgets.basics import Combo, ElidedLabel, icon_button, row, tooltip
from mlrule_gui.app.widgets.picker import NamePicker
from mlrule_gui.engine.conditions import Condition
from mlrule_gui.engine.conditions.base import SetOperand, TextOperand
from mlrule_gui.engine.conditions.editing import operators_for
from mlrule_gui.engine.phrases import quoted
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import InputError

OPERATOR_WIDTH, VALUE_WIDTH, GAP = 74, 100, 4


class ConditionRow(QWidget):
    """It is filled again after each edit rather than rebuilt, so that the keyboard focus stays."""

    changed = Signal(object)  # the new condition, or None to remove it
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.name, self.operator = ElidedLabel(), Combo("How the value is tested", characters=4)
        self.field = QLineEdit()
        self.picker: NamePicker | None = None
        self.remove = icon_button("close", "Remove this condition", lambda: self.changed.emit(None))
        self.field.setFixedWidth(VALUE_WIDTH)
        self._row = row(self.name, self.operator, self.field, self.remove, spacing=GAP, grow=self.name)
        self.setLayout(self._row)
        self._operators: dict[str, Condition] = {}
        self._operand: TextOperand[Condition] | SetOperand[Condition] | None = None
        self._choices: tuple[str, ...] = ()
        self.operator.textActivated.connect(lambda text: self.changed.emit(self._operators[text]))
        self.field.editingFinished.connect(self._take_text)

    def set(self, condition: Condition, columns: Mapping[str, Column]) -> None:
        self._operators, self._operand = operators_for(condition, columns), condition.operand(columns)
        subject = condition.phrase().subject
        self.name.setText(str(condition) if subject is None else subject)
        self.operator.clear()
        self.operator.addItems(list(self._operators))
        self.operator.setCurrentText(next((op for op, test in self._operators.items() if test == condition), ""))
        self.operator.setVisible(bool(self._operators))
        self.operator.setFixedWidth(OPERATOR_WIDTH if self._operand else OPERATOR_WIDTH + GAP + VALUE_WIDTH)
        self._show_operand()

    def take_focus(self) -> None:
        """Put the keyboard on the value, ready to replace it."""
        fields = (self.field, self.picker, self.operator, self.remove)
        next(field for field in fields if field and field.isVisibleTo(self)).setFocus()
        self.field.selectAll()

    def _show_operand(self) -> None:
        editor: QWidget | None = None
        match self._operand:
            case TextOperand(text):
                editor = self.field
                self.field.setText(text)
                self.field.setCursorPosition(0)
            case SetOperand(values, choices):
                editor = picker = self._picker_for(choices)
                picker.choose(values)
                picker.setToolTip(tooltip(", ".join(map(quoted, values[:60]))))
            case None:
                pass
            case _:
                assert_never(self._operand)
        for widget in filter(None, (self.field, self.picker)):
            widget.setVisible(widget is editor)
            widget.setAccessibleName(f"Value of {self.name.text()}")

    def _picker_for(self, choices: tuple[str, ...]) -> NamePicker:
        if self.picker is None or choices != self._choices:
            if self.picker:
                self.picker.hide()
                self.picker.deleteLater()
            self._choices, self.picker = choices, NamePicker(choices)
            self.picker.setSizePolicy(self.field.sizePolicy())
            self.picker.setFixedWidth(VALUE_WIDTH)
            self.picker.changed.connect(self._take_set)
            self.picker.menu().aboutToHide.connect(self._show_operand)
            self._row.insertWidget(2, self.picker)
        return self.picker

    def _take_set(self) -> None:
        assert self.picker
        if not self.picker.chosen:
            self.refused.emit("Tick at least one value, or remove the condition.")
        elif isinstance(self._operand, SetOperand):
            self.changed.emit(self._operand.choose(tuple(sorted(self.picker.chosen, key=self._choices.index))))

    def _take_text(self) -> None:
        if self.field.isModified() and isinstance(self._operand, TextOperand):
            self.field.setModified(False)
            try:
                self.changed.emit(self._operand.parse(self.field.text()))
            except InputError as error:
                self._show_operand()
                self.refused.emit(str(error))
