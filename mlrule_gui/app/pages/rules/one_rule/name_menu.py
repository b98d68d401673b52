"""A button that offers one name out of very many."""

from collections.abc import Sequence
from itertools import islice

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QListWidget, QMenu, QPushButton, QWidgetAction

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Label, column, panel, set_look, tooltip

MAX_LISTED = 200


class NameMenu(QPushButton):
    chosen = Signal(int)  # a position among `names`

    def __init__(self, text: str, tip: str) -> None:
        super().__init__(theme.icon("plus", "accent"), text)
        set_look(self, "link")
        self.setToolTip(tooltip(tip))
        self.names: Sequence[str] = ()
        self._listed: list[int] = []
        self.search = QLineEdit(placeholderText="Search")
        self.list, self._more = QListWidget(), Label("Search to see the others.", "small")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.popup = QMenu(self)
        holder = QWidgetAction(self.popup)
        holder.setDefaultWidget(panel(column(self.search, self.list, self._more, margins=4)))
        self.popup.addAction(holder)
        self.clicked.connect(self._open)
        self.search.textChanged.connect(self._fill)
        self.search.returnPressed.connect(self._choose)
        self.list.itemClicked.connect(self._choose)
        self.list.itemActivated.connect(self._choose)
        self.search.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The arrow keys move through the list while the search keeps the focus."""
        if arrow := isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            QApplication.sendEvent(self.list, event)
        return arrow

    def _open(self) -> None:
        self.search.clear()
        self._fill()
        self.popup.popup(self.mapToGlobal(self.rect().bottomLeft()))
        self.search.setFocus()

    def _fill(self) -> None:
        wanted = self.search.text().casefold()
        found = (index for index, name in enumerate(self.names) if wanted in name.casefold())
        self._listed = list(islice(found, MAX_LISTED))
        self.list.clear()
        self.list.addItems([" ".join(self.names[index].split()) for index in self._listed])
        self.list.setCurrentRow(0)
        self._more.setVisible(len(self._listed) == MAX_LISTED)

    def _choose(self) -> None:
        if self.popup.isVisible() and self.list.currentRow() >= 0:
            self.popup.close()
            self.chosen.emit(self._listed[self.list.currentRow()])
