"""A form made from a learner's declared settings."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from mlrule_gui.app.widgets.basics import Combo, Label, column, no_mnemonic, tooltip
from mlrule_gui.app.widgets.by_label import ByLabelField
from mlrule_gui.app.widgets.number_box import SettingBox
from mlrule_gui.app.widgets.picker import NamePicker
from mlrule_gui.engine.settings import Setting, Settings
from mlrule_gui.errors import InputError

TITLE_WIDTH = 104
_CHOICE_WIDTH = 88  # a longer choice or title gets a line of its own


class _Editor(NamedTuple):
    widget: QWidget
    get: Callable[[], Any]
    set: Callable[[Any], object]


class SettingsForm(QWidget):
    """Edits some or all fields of a `Settings`. Only the user's changes emit `changed`."""

    changed = Signal()

    def __init__(
        self,
        settings: Settings,
        only: Iterable[str] | None = None,
        columns: Sequence[str] = (),
        labels: Sequence[str] = (),
    ) -> None:
        """`columns` and `labels` are the names that settings can choose among."""
        super().__init__()
        self._base, self._columns, self._labels, self._filling = settings, columns, labels, False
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
        if setting.by_label:
            field = ByLabelField(setting, self._labels)
            field.changed.connect(self._touch)
            return _Editor(field, field.get, field.put)
        if setting.choices:
            return self._choice(setting)
        number = SettingBox(setting)
        number.valueChanged.connect(self._touch)
        return _Editor(number, number.get, number.put)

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
