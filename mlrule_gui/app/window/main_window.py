"""The main window: the page bar above, the side bar at the left, and one page."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from mlrule_gui.app import kernels, worker
from mlrule_gui.app.page import MARGIN, Page
from mlrule_gui.app.pages import PAGES, page_class
from mlrule_gui.app.pages.start.page import StartPage
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.navigation import PageName
from mlrule_gui.app.widgets.basics import column, panel, row, set_look
from mlrule_gui.app.widgets.panels import Banner
from mlrule_gui.app.widgets.tree.large_type import type_size
from mlrule_gui.app.window.commands import Commands
from mlrule_gui.app.window.file_actions import FileActions
from mlrule_gui.app.window.notice_banner import NoticeBanner
from mlrule_gui.app.window.page_bar import PageBar, PageTabs
from mlrule_gui.app.window.side_bar import SideBar
from mlrule_gui.app.window.status_bar import StatusBar


class MainWindow(QMainWindow):
    painted = Signal()  # once, after the first picture
    escaped = Signal(object)  # an exception that nothing caught, from any thread

    def __init__(self) -> None:
        super().__init__()
        self.document = document = Document(self)
        self.page_key: PageName = "start"
        self._start = StartPage(document)
        self.pages: dict[PageName, Page] = {"start": self._start}
        self._wants_side_bar, self._was_painted, self._may_close = True, False, False
        self.side_bar, self.status, self.tabs = SideBar(document), StatusBar(document), PageTabs()
        self.banner, self.recovery_offer = NoticeBanner(document), Banner(closable=True)
        self.file_actions = FileActions(self, document, self.side_bar, self.banner, self.recovery_offer)
        self.commands = Commands(self, document, self.file_actions, self.side_bar)
        self.commands.page_chosen.connect(self.enter)
        self.commands.side_bar_toggled.connect(self._toggle_side_bar)
        type_size.changed.connect(self._place_side_bar)
        self.commands.learning_started.connect(self._show_progress)
        self._lay_out()
        self.tabs.currentChanged.connect(lambda index: self.go(list(PAGES)[index]))
        self._start.sample_chosen.connect(self.file_actions.open_sample)
        self._start.file_chosen.connect(self.file_actions.open)
        document.navigated.connect(self.go)
        document.action_asked.connect(self.commands.trigger)
        document.changed.connect(self._note)
        document.was_reset.connect(self.side_bar.learner.forget_changes)
        self.file_actions.project.changed.connect(self._show_title)
        self.escaped.connect(document.fail, Qt.ConnectionType.QueuedConnection)
        self._note(Change.ALL)
        self._show_title()
        self.go("start")

    def _lay_out(self) -> None:
        self._stack = QStackedWidget()
        self._stack.addWidget(self._start)
        for banner in (self.recovery_offer, self.banner):
            banner.inset(MARGIN, 12)
        main = column(self.recovery_offer, self.banner, self._stack, spacing=0, grow=self._stack)
        body = row(self.side_bar, main, spacing=0, grow=main)
        self.setCentralWidget(panel(column(PageBar(self.tabs, self.commands.actions), body, spacing=0, grow=body)))
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setMinimumSize(1024, 560)
        self.tabs.setFocus()
        geometry = QSettings().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize()
            self.resize(min(room.width(), 1440), min(room.height() - 30, 900))

    def go(self, key: PageName, payload: object = None) -> None:
        if key not in self.pages:
            self.pages[key] = page_class(key)(self.document)
            self._stack.addWidget(self.pages[key])
        self.page_key = key
        self.commands.follow_page(key)
        self.tabs.setCurrentIndex(list(PAGES).index(key))
        self._place_side_bar()
        self._stack.setCurrentWidget(self.pages[key])
        if payload is not None:
            self.pages[key].deliver(payload)

    def enter(self, key: PageName) -> None:
        """Go to a page and give it the focus, or the next arrow key would change a setting in the side bar."""
        self.go(key)
        self.pages[key].take_focus()

    def _place_side_bar(self) -> None:
        """A tree in large type needs the whole width."""
        has_room = PAGES[self.page_key].side_bar and not (self.page_key == "tree" and type_size.large)
        self.side_bar.setVisible(has_room and self._wants_side_bar)

    def _toggle_side_bar(self) -> None:
        self._wants_side_bar = not self.side_bar.isVisible()
        self.side_bar.setVisible(self._wants_side_bar)

    def _show_progress(self) -> None:
        """Switch to a page that shows the progress of learning."""
        net = self.side_bar.learner.settings().learner == "neural"
        if self.page_key in (("start", "data", "lab", "rules", "tree") if net else ("start", "data", "lab")):
            self.enter("evaluate" if net else "rules")

    def shut_down(self) -> None:
        """End all background work."""
        worker.shut_down()
        kernels.shut_down()

    def _note(self, change: Change) -> None:
        if change & (Change.DATA | Change.RUNS | Change.RUN | Change.STATUS | Change.LAB):
            self.commands.update()
        settings = self.document.run.run.settings if self.document.run else None
        if change & (Change.DATA | Change.RUN) or settings != self.side_bar.learner.run_settings:
            self.side_bar.learner.follow(settings)

    def _show_title(self) -> None:
        project, dataset = self.file_actions.project, self.document.dataset
        path = project.path or (dataset.path if dataset else None)
        self.setWindowTitle(f"{path.name.replace('[*]', '[*][*]')}[*] – mlrule-gui" if path else "mlrule-gui[*]")
        self.setWindowModified(project.unsaved)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._was_painted:
            self._was_painted = True
            QTimer.singleShot(0, self, self.painted.emit)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete the file
            event.accept()
            set_look(self._start.target, "dropping")

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        set_look(self._start.target, "drop")

    def dropEvent(self, event: QDropEvent) -> None:
        set_look(self._start.target, "drop")
        if path := _dropped_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            QTimer.singleShot(0, self, lambda: self.file_actions.open(path, dropped=True))  # let the drag end first

    def closeEvent(self, event: QCloseEvent) -> None:
        asking = True

        def allow() -> None:
            self._may_close = True
            if not asking:  # a save has finished meanwhile
                self.close()

        if not self._may_close:
            self.file_actions.after_saving(allow)
        asking = False
        event.setAccepted(self._may_close)
        if self._may_close:
            QSettings().setValue("geometry", self.saveGeometry())
            self.hide()
            self.shut_down()
            self.file_actions.project.close()


def _dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
