"""The main window."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QTabBar

from mlrule_gui.app import worker
from mlrule_gui.app.page import Page
from mlrule_gui.app.pages import PAGES, page_class
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import column, panel, row, tooltip
from mlrule_gui.app.widgets.panels import Banner
from mlrule_gui.app.window.side_bar import SideBar


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.document = Document(self)
        self.pages: dict[str, Page] = {}
        self.side_bar, self.banner = SideBar(self.document), Banner(closable=True)
        self.tabs, self._stack = QTabBar(), QStackedWidget()
        self.tabs.setIconSize(QSize(18, 18))
        for place, entry in enumerate(PAGES.values()):
            self.tabs.addTab(theme.icon(entry.icon), entry.title)
            self.tabs.setTabToolTip(place, tooltip(entry.tip))
        self.tabs.currentChanged.connect(lambda place: self.go(list(PAGES)[place]))
        main = column(self.banner, self._stack, spacing=0, grow=self._stack)
        body = row(self.side_bar, main, spacing=0, grow=main)
        bar = panel(row(self.tabs, None, margins=(8, 0, 8, 0)), "pagebar")
        self.setCentralWidget(panel(column(bar, body, spacing=0, grow=body)))
        self.statusBar()
        self.menuBar().addMenu("File")
        self.document.navigated.connect(self.go)
        self.document.noticed.connect(lambda notice: self.banner.say(notice.text, notice.level))
        actions = {"learn": self.side_bar.learn, "stop": self.document.learning.stop}
        self.document.action_asked.connect(lambda name: actions.get(name, lambda: None)())
        self.resize(1280, 700)
        self.go("start")

    def go(self, key: str, payload: object = None) -> Page:
        if key not in self.pages:
            self.pages[key] = page_class(key)(self.document)
            self._stack.addWidget(self.pages[key])
        self.tabs.setCurrentIndex(list(PAGES).index(key))
        self.side_bar.setVisible(PAGES[key].side_bar)
        self._stack.setCurrentWidget(self.pages[key])
        if payload is not None:
            self.pages[key].deliver(payload)
        return self.pages[key]

    def closeEvent(self, event: QCloseEvent) -> None:
        worker.shut_down()
