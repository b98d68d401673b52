"""Rewind, step and play, through a search or through the steps of covering."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QSlider, QWidget

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import icon_button, row

PLAY_MS, FRAME_MS = 20_000, 60  # a long search is played faster, and then skips steps


class Player(QWidget):
    moved = Signal(int)

    def __init__(self, slowest_ms: int = 900) -> None:
        super().__init__()
        self._slowest_ms, self._stride = slowest_ms, 1
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Step")
        self.slider.setMinimumSize(50, 20)
        self.slider.valueChanged.connect(self.moved)
        self.slider.sliderPressed.connect(self.pause)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self._play = icon_button("play", "Play or pause (Space)", self.toggle)
        buttons = [
            icon_button("skip-backward", "Rewind (Home)", lambda: self.go(0)),
            icon_button("step-backward", "Step back (Page Up)", lambda: self.go(self.step - 1)),
            self._play,
            icon_button("step-forward", "Step forward (Page Down)", lambda: self.go(self.step + 1)),
            icon_button("skip-forward", "To the end (End)", lambda: self.go(self.slider.maximum())),
        ]
        self.setLayout(row(*buttons, 6, self.slider, spacing=0, grow=self.slider))
        self.reset(0, 0)

    @property
    def step(self) -> int:
        return self.slider.value()

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def reset(self, steps: int, step: int) -> None:
        """Take up another sequence, without a signal."""
        self.pause()
        self.slider.blockSignals(True)
        self.slider.setRange(0, steps)
        self.slider.setValue(step)
        self.slider.blockSignals(False)
        self.setEnabled(steps > 0)
        self._timer.setInterval(max(FRAME_MS, min(self._slowest_ms, PLAY_MS // max(steps, 1))))
        self._stride = max(1, steps * FRAME_MS // PLAY_MS)

    def go(self, step: int) -> None:
        self.pause()
        self.slider.setValue(step)

    def toggle(self) -> None:
        if self.playing:
            self.pause()
            return
        if self.step == self.slider.maximum():
            self.slider.setValue(0)
        self._timer.start()
        self._play.setIcon(theme.icon("pause", "accent"))

    def pause(self) -> None:
        self._timer.stop()
        self._play.setIcon(theme.icon("play", "accent"))

    def take(self, event: QKeyEvent) -> None:
        """Act on a key that the owner's widgets had no use for. A presenter's remote sends Page Up and Page Down."""
        steps = {
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_PageUp: self.step - 1,
            Qt.Key.Key_PageDown: self.step + 1,
            Qt.Key.Key_End: self.slider.maximum(),
        }
        key = Qt.Key(event.key())
        if key in steps:
            self.go(steps[key])
        elif key == Qt.Key.Key_Space and self.isEnabled():
            self.toggle()
        else:
            event.ignore()

    def hideEvent(self, event: QHideEvent) -> None:
        self.pause()

    def _advance(self) -> None:
        self.slider.setValue(self.step + self._stride)
        if self.step == self.slider.maximum():
            self.pause()
