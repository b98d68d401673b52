"""One condition as a line of fields."""

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from mlrule_gui.app.widgets.basics import Combo, ElidedLabel, icon_button, row, tooltip
from mlrule_gui.app.widgets.picker import NamePicker
from mlrule_gui.engine import phrases
from mlrule_gui.engine.analysis.rounding import parse_threshold
from mlrule_gui.engine.conditions import Category, Condition, FeatureTest, LabelIs, Missing, Threshold
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError

OPERATOR_WIDTH, VALUE_WIDTH, GAP = 74, 100, 4
SAMPLE = 2_000


def first_test(column: Column, table: Table | None) -> Condition:
    """A test to start from: the column is above its median, or has its commonest value."""
    values = np.empty(0)
    if table is not None and column.name in table.index and table.column(column.name) == column:
        values = table.values(column.name)[:: max(len(table) // SAMPLE, 1)]
        values = np.sort(values[values >= 0 if column.kind == "nominal" else np.isfinite(values)])
    if column.kind != "nominal":
        median = float(values[(len(values) - 1) // 2]) if len(values) else 0.0
        return Threshold(column.name, ">", median, column.kind == "date")
    if not column.values:
        return Missing(column.name)
    return Category(column.name, (column.values[np.bincount(values.astype(np.intp), minlength=1).argmax()],))


def variants(condition: Condition, usual: Condition | None) -> dict[str, Condition]:
    """The condition with each operator that its subject allows. `usual` lends its value to a test that has none."""
    if isinstance(condition, LabelIs):
        return {"predicted": replace(condition, value=1), "ruled out": replace(condition, value=0)}
    if not isinstance(condition, FeatureTest):
        return {}
    valued = usual if isinstance(condition, Missing) else condition
    found: dict[str, Condition] = {}
    if isinstance(valued, Threshold):
        found = {"≤": replace(valued, op="<="), ">": replace(valued, op=">")}
    elif isinstance(valued, Category):
        found = {"is": replace(valued, negated=False), "is not": replace(valued, negated=True)}
    return found | {"missing": Missing(condition.column), "known": Missing(condition.column, negated=True)}


class ConditionRow(QWidget):
    """It is filled again after each edit rather than rebuilt, so that the keyboard focus stays."""

    changed = Signal(object)  # the new condition, or None to remove it
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.name, self.operator = ElidedLabel(), Combo("How the value is tested", characters=4)
        self.number = QLineEdit()
        self.picker: NamePicker | None = None
        self.remove = icon_button("close", "Remove this condition", lambda: self.changed.emit(None))
        self.number.setFixedWidth(VALUE_WIDTH)
        self._row = row(self.name, self.operator, self.number, self.remove, spacing=GAP, grow=self.name)
        self.setLayout(self._row)
        self._variants: dict[str, Condition] = {}
        self._column: Column | None = None
        self.operator.textActivated.connect(lambda text: self.changed.emit(self._variants[text]))
        self.number.editingFinished.connect(self._take_number)

    def set(self, condition: Condition, column: Column | None) -> None:
        self._condition = condition
        self._variants = variants(condition, first_test(column, None) if column else None)
        subject = condition.label if isinstance(condition, LabelIs) else column.name if column else None
        self.name.setText(phrases.condition_text(condition) if subject is None else subject)
        self.operator.clear()
        self.operator.addItems(list(self._variants))
        self.operator.setCurrentText(next((op for op, test in self._variants.items() if test == condition), ""))
        self.operator.setVisible(bool(self._variants))
        has_value = isinstance(condition, Threshold | Category)
        self.operator.setFixedWidth(OPERATOR_WIDTH if has_value else OPERATOR_WIDTH + GAP + VALUE_WIDTH)
        self.number.setVisible(isinstance(condition, Threshold))
        if isinstance(condition, Threshold):
            self.number.setText(phrases.threshold_text(condition))
            self.number.setCursorPosition(0)
            self.number.setAccessibleName(f"Threshold of {condition.column}")
        if isinstance(condition, Category) and column:
            picker = self._picker_for(column)
            picker.choose(condition.values)
            picker.setToolTip(tooltip(", ".join(map(phrases.quoted, condition.values[:60]))))
        if self.picker:
            self.picker.setVisible(isinstance(condition, Category))

    def take_focus(self) -> None:
        """Put the keyboard on the value, ready to replace it."""
        fields = (self.number, self.picker, self.operator, self.remove)
        next(field for field in fields if field and field.isVisibleTo(self)).setFocus()
        self.number.selectAll()

    def _picker_for(self, column: Column) -> NamePicker:
        if self.picker is None or column != self._column:
            if self.picker:
                self.picker.hide()
                self.picker.deleteLater()
            self._column, self.picker = column, NamePicker(column.values)
            self.picker.setSizePolicy(self.number.sizePolicy())
            self.picker.setFixedWidth(VALUE_WIDTH)
            self.picker.setAccessibleName(f"Values of {column.name}")
            self.picker.changed.connect(self._take_values)
            self.picker.menu().aboutToHide.connect(lambda: self.set(self._condition, column))
            self._row.insertWidget(2, self.picker)
        return self.picker

    def _take_values(self) -> None:
        assert self.picker and self._column
        if not self.picker.chosen:
            self.refused.emit("Tick at least one value, or remove the condition.")
        elif isinstance(self._condition, Category):
            values = tuple(sorted(self.picker.chosen, key=self._column.values.index))
            self.changed.emit(replace(self._condition, values=values))

    def _take_number(self) -> None:
        if self.number.isModified() and isinstance(test := self._condition, Threshold):
            self.number.setModified(False)
            try:
                self.changed.emit(replace(test, value=parse_threshold(self.number.text(), test.date)))
            except InputError as error:
                self.number.setText(phrases.threshold_text(test))
                self.refused.emit(str(error))
