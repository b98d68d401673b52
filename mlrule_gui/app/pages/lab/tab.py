"""What the lab's tabs share: they work only while they are in view."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget


class LabTab(QWidget):
    _stale = True

    def refresh(self) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.invalidate()
