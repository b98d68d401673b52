"""Edits a setting that takes one number for all labels, or one per label."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from mlrule_gui.app.widgets.basics import (
    ElidedLabel,
    Label,
    button,
    clear,
    column,
    icon_button,
    no_mnemonic,
    panel,
    row,
    scrolled,
    tooltip,
)
from mlrule_gui.app.widgets.dialog import Dialog
from mlrule_gui.app.widgets.number_box import SettingBox
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.settings import Setting
from mlrule_gui.plots.style import short

_MAX_LISTED = 50


class ByLabelField(QWidget):
    """A number box or, in its place, a button that sums up the values by label."""

    changed = Signal()

    def __init__(self, setting: Setting, labels: Sequence[str]) -> None:
        super().__init__()
        self._setting, self._labels = setting, labels
        self._by_label: dict[str, float] = {}
        self.box, self.summary = SettingBox(setting), button("", self._ask)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.edit = icon_button("tag-multiple-outline", f"{setting.title}, by label", self._ask)
        self.box.setAccessibleName(setting.title)
        self.box.valueChanged.connect(self.changed)
        self.setFocusProxy(self.box)
        self.setLayout(row(self.box, self.summary, self.edit, spacing=2))

    def get(self) -> float | dict[str, float] | None:
        return self._by_label or self.box.get()

    def put(self, value: float | dict[str, float] | None) -> None:
        self._by_label = dict(value) if isinstance(value, dict) else {}
        self.box.put(None if isinstance(value, dict) else value)
        self.box.setVisible(not self._by_label)
        self.summary.setVisible(bool(self._by_label))
        self.edit.setVisible(not self._by_label and len(self._labels) > 1)
        brief = self._setting.text({short(label, 8): own for label, own in self._by_label.items()})
        self.summary.setText(no_mnemonic(brief) if len(self._by_label) == 1 else several(len(self._by_label), "label"))
        self.summary.setToolTip(tooltip(self._setting.text(self._by_label)))

    def _ask(self) -> None:
        dialog = ByLabelDialog(self, self._setting, self._labels, self._by_label)
        dialog.accepted.connect(lambda: self._take(dialog.values))
        dialog.open()

    def _take(self, values: dict[str, float]) -> None:
        self.put(values or self.box.get())
        self.changed.emit()


class ByLabelDialog(Dialog):
    def __init__(self, parent: QWidget, setting: Setting, labels: Sequence[str], values: dict[str, float]) -> None:
        self._setting, self._labels, self.values = setting, list(dict.fromkeys([*values, *labels])), dict(values)
        super().__init__(parent, f"{setting.title}, by label", 400, 170 + 36 * min(len(self._labels), 9))
        self.boxes: dict[str, SettingBox] = {}
        self.search, self._lines = QLineEdit(placeholderText="Search the labels"), column(spacing=6)
        self.search.textChanged.connect(self._fill)
        self.apply = button("Apply", self.accept, look="primary")
        self.apply.setDefault(True)
        lines = scrolled(column(self._lines, None, margins=(0, 0, 4, 0)))
        buttons = row(button("Clear all", self._clear), None, button("Cancel", self.reject), self.apply)
        about = Label(f"{setting.help} Values here replace the one for all labels.", "muted", wrap=True)
        self.setLayout(column(about, self.search, lines, buttons, spacing=10, margins=16, grow=lines))
        self.search.setVisible(len(self._labels) > 9)
        self._fill()
        (self.search if len(self._labels) > 9 else self.boxes[self._labels[0]]).setFocus()

    def _fill(self) -> None:
        found = [label for label in self._labels if self.search.text().casefold() in label.casefold()]
        clear(self._lines)
        self.boxes = {label: self._add_line(label) for label in found[:_MAX_LISTED]}
        if rest := found[_MAX_LISTED:]:
            self._lines.addWidget(Label(f"Search to see the other {len(rest):,}.", "small"))

    def _add_line(self, label: str) -> SettingBox:
        name, box = ElidedLabel(label), SettingBox(self._setting)
        box.setAccessibleName(label)
        box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        box.setFixedWidth(120)
        box.put(self.values.get(label))
        box.valueChanged.connect(lambda: self._note(label, box.get()))
        self._lines.addWidget(panel(row(name, box, grow=name)))
        return box

    def _note(self, label: str, value: float | None) -> None:
        self.values = {name: own for name, own in (self.values | {label: value}).items() if own is not None}

    def _clear(self) -> None:
        self.values = {}
        self._fill()
