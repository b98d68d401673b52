"""Fields for a number: a plain one, and one for a setting."""

from typing import Any

from PySide6.QtCore import QLocale, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox, QSizePolicy

from mlrule_gui.engine.settings import Setting, from_percent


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
        is_empty = not text.removesuffix(self.suffix()).strip()
        if self.specialValueText() and is_empty:
            return self.textFromValue(self.minimum()) + self.suffix()
        return super().fixup(text)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if self.specialValueText() and self.value() == self.minimum():  # no digit can be typed into words
            QTimer.singleShot(0, self, self.selectAll)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class SettingBox(NumberBox):
    """If the setting is optional, the place just below its range stands for None."""

    def __init__(self, setting: Setting) -> None:
        self._setting, self._scale = setting, 100 if setting.percent else 1
        self._low = low = self._scale * (setting.minimum or 0)
        high = 1e9 if setting.maximum is None else self._scale * setting.maximum
        whole = setting.kind == "integer"
        step = 1 if whole or setting.by_label else 0.01 if high - low <= 1 else 0.1
        floor = low if not setting.optional else 0 if 0 < low < step else low - step
        super().__init__(floor, high, 0 if whole else 6, step)
        self.setKeyboardTracking(True)  # a shortcut may start learning before the box loses the focus
        self.setSuffix("%" * setting.percent)
        if setting.optional:
            unset = "Not set" if setting.by_label else "Automatic"
            self.setSpecialValueText("No limit" if setting.name.startswith("max") else unset)

    def get(self) -> float | None:
        if (value := self.value()) < self._low:
            return None
        return (
            int(value) if self._setting.kind == "integer" else from_percent(value) if self._setting.percent else value
        )

    def put(self, value: float | None) -> None:
        self.setValue(self.minimum() if value is None else self._scale * value)
