"""A form made from a learner's declared settings."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from msgspec import structs
from PySide6.QtCore import QLocale, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QGridLayout, QSizePolicy, QWidget

from mlrule_gui.app.widgets.basics import Combo, Label, column, no_mnemonic, tooltip
from mlrule_gui.app.widgets.picker import NamePicker
from mlrule_gui.engine.settings import Setting, Settings
from mlrule_gui.errors import InputError

TITLE_WIDTH = 104
_CHOICE_WIDTH = 88  # a longer choice or title gets a line of its own


class NumberBox(QDoubleSpinBox):
    """It shows no trailing zeros, and the wheel changes it only while it has the focus."""

    def __init__(self, low: float, high: float, decimals: int = 0, step: float = 1) -> None:
        super().__init__()
        self.setLocale(QLocale.c())
        self.setDecimals(decimals)
        self.setRange(low, high)
        self.setSingleStep(step)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(72)

    def textFromValue(self, value: float) -> str:
        text = f"{value:.{self.decimals()}f}"
        return text.rstrip("0").rstrip(".") if "." in text else text

    def validate(self, text: str, position: int) -> Any:
        return super().validate(text.replace(",", ".") if self.decimals() else text, position)

    def fixup(self, text: str) -> str:
        """Emptying it means the special value, such as "No limit"."""
        return (
            self.textFromValue(self.minimum()) if self.specialValueText() and not text.strip() else super().fixup(text)
        )

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if self.specialValueText() and self.value() == self.minimum():  # no digit can be typed into words
            QTimer.singleShot(0, self, self.selectAll)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class _Editor(NamedTuple):
    widget: QWidget
    get: Callable[[], Any]
    set: Callable[[Any], object]


class SettingsForm(QWidget):
    """Edits some or all fields of a `Settings`. Only the user's changes emit `changed`."""

    changed = Signal()

    def __init__(self, settings: Settings, only: Iterable[str] | None = None, columns: Sequence[str] = ()) -> None:
        """`columns` are the names that a setting of column names can choose among."""
        super().__init__()
        self._base, self._columns, self._filling = settings, columns, False
        self._editors: dict[str, _Editor] = {}
        described = {setting.name: setting for setting in settings.describe()}
        grid, measure = QGridLayout(self), self.fontMetrics().horizontalAdvance
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        grid.setColumnStretch(1, 1)
        grid.setColumnMinimumWidth(0, TITLE_WIDTH)
        for name in described if only is None else only:
            setting, line = described[name], grid.rowCount()
            editor = self._editors[name] = self._editor(setting)
            editor.widget.setToolTip(tooltip(setting.help))
            editor.widget.setAccessibleName(setting.title)
            if setting.kind == "flag":
                grid.addWidget(editor.widget, line, 0, 1, 2)
                continue
            title = Label(setting.title, "muted", tip=setting.help)
            if (
                measure(setting.title) > TITLE_WIDTH
                or max(map(measure, setting.choices.values()), default=0) > _CHOICE_WIDTH
            ):
                grid.addLayout(column(title, editor.widget, spacing=2), line, 0, 1, 2)
            else:
                grid.addWidget(title, line, 0)
                grid.addWidget(editor.widget, line, 1)
        self.names = tuple(self._editors)
        self.widgets = [editor.widget for editor in self._editors.values()]
        self.set(settings)

    def widget(self, name: str) -> Any:
        return self._editors[name].widget

    def values(self) -> dict[str, Any]:
        """The shown fields, unchecked."""
        return {name: editor.get() for name, editor in self._editors.items()}

    def settings(self) -> Any:
        """The shown fields over those last set. Raises `InputError` for a combination that is not allowed."""
        return type(self._base).checked(structs.asdict(self._base) | self.values())

    def set(self, settings: Settings) -> None:
        self._base, self._filling = settings, True
        for name, editor in self._editors.items():
            editor.set(getattr(settings, name))
        self._filling = False

    def _touch(self) -> None:
        if not self._filling:
            self.changed.emit()

    def _editor(self, setting: Setting) -> _Editor:
        if setting.kind == "flag":
            box = QCheckBox(no_mnemonic(setting.title))
            box.toggled.connect(self._touch)
            return _Editor(box, box.isChecked, box.setChecked)
        if setting.kind == "names":
            picker = NamePicker(self._columns)
            picker.changed.connect(self._touch)
            return _Editor(picker, lambda: picker.chosen, picker.choose)
        return self._choice(setting) if setting.choices else self._number(setting)

    def _choice(self, setting: Setting) -> _Editor:
        combo = Combo(characters=4)
        for value, words in [*[(None, "Automatic")] * setting.optional, *setting.choices.items()]:
            combo.addItem(words, value)
        combo.currentIndexChanged.connect(self._touch)
        if setting.kind == "choice":
            return _Editor(combo, combo.currentData, combo.choose)
        combo.setEditable(True)  # a number may be typed in place of a choice
        combo.setInsertPolicy(Combo.InsertPolicy.NoInsert)
        combo.editTextChanged.connect(self._touch)

        field = combo.lineEdit()
        assert field
        combo.activated.connect(lambda: field.setCursorPosition(0))

        def get() -> Any:
            text = combo.currentText().strip()
            if (position := combo.findText(text)) >= 0:
                return combo.itemData(position)
            try:
                return int(text) if setting.kind == "integer" else float(text.replace(",", "."))
            except ValueError:
                raise InputError(f"{setting.title} takes a number, or one of the choices in its list.") from None

        def put(value: Any) -> None:
            combo.choose(value)
            combo.setEditText(combo.itemText(combo.currentIndex()) or str(value))
            field.setCursorPosition(0)

        return _Editor(combo, get, put)

    def _number(self, setting: Setting) -> _Editor:
        whole = setting.kind == "integer"
        low, high = setting.minimum or 0, 1e9 if setting.maximum is None else setting.maximum
        step = 1 if whole else 0.01 if high - low <= 1 else 0.1
        floor = low - step if setting.optional else low  # one step below the range stands for None
        box = NumberBox(floor, high, 0 if whole else 6, step)
        box.setKeyboardTracking(True)  # a shortcut may start learning before the box loses the focus
        if setting.optional:
            box.setSpecialValueText("No limit" if setting.name.startswith("max") else "Automatic")
        box.valueChanged.connect(self._touch)

        def get() -> float | None:
            return None if box.value() < low else int(box.value()) if whole else box.value()

        return _Editor(box, get, lambda value: box.setValue(floor if value is None else value))
