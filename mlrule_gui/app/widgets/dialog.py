"""The frame of a dialog."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from mlrule_gui.app.worker import Worker


class Dialog(QDialog):
    """Show it with `open()`. It fits inside its window, and once closed it is deleted and its work is cancelled."""

    def __init__(self, parent: QWidget, title: str, width: int = 0, height: int = 0) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        room = parent.window().size()
        self.resize(min(width, room.width() - 40), min(height, room.height() - 40))

    def done(self, result: int) -> None:
        for worker in self.findChildren(Worker):
            worker.cancel()
        super().done(result)
