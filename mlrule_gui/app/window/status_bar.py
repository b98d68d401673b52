"""The status bar: the latest message, and what is running in the background."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from mlrule_gui.app import kernels
from mlrule_gui.app.state.changes import Change, Notice
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import ElidedLabel, button, panel, row


class StatusBar(QStatusBar):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self._document = document
        self.message, self.activity = ElidedLabel(look="small"), ElidedLabel(look="small")
        self._bar = QProgressBar(maximum=0, textVisible=False)
        self._bar.setFixedWidth(90)
        self._canceller = button("Cancel", document.loading.abort, look="small link")
        line = row(self.message, None, self.activity, self._bar, self._canceller, margins=(12, 0, 10, 0))
        holder = panel(line)
        holder.setFixedHeight(self.fontMetrics().height() + 4)
        self.addWidget(holder, 1)
        self._fade = QTimer(self, singleShot=True, interval=10_000)
        self._fade.timeout.connect(self.message.clear)
        self._poll = QTimer(self, interval=300)
        self._poll.timeout.connect(self._show_activity)
        self._poll.start()
        document.noticed.connect(self._say)
        document.changed.connect(self._note)
        self._show_activity()

    def _say(self, notice: Notice) -> None:
        if notice.level == "info":
            self.message.setText(notice.text)
            self._fade.start()

    def _note(self, change: Change) -> None:
        if change & Change.STATUS:
            self._show_activity()

    def _show_activity(self) -> None:
        loading, compiling = self._document.loading, kernels.compiling()
        preparing = (
            f"Preparing {' and '.join(compiling)} for this computer. This happens only once." if compiling else ""
        )
        text = loading.message if loading.active else preparing
        if text != self.activity.text():
            self.activity.setText(text)
        self._bar.setVisible(bool(text))
        self._canceller.setVisible(loading.active)
