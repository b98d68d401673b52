"""A button that offers one thing out of very many, by its name."""

from collections.abc import Callable, Iterable
from itertools import islice

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QListWidget, QMenu, QPushButton, QWidgetAction

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Label, column, panel, set_look, tooltip
from mlrule_gui.errors import InputError

MAX_LISTED = 200
WIDTH, HEIGHT = 340, 290


class NameMenu(QPushButton):
    """`find` gives the things for what is typed, and each is listed as its `str`. It may raise `InputError`."""

    chosen = Signal(object)

    def __init__(self, text: str, tip: str, find: Callable[[str], Iterable[object]]) -> None:
        super().__init__(theme.icon("plus", "accent"), text)
        set_look(self, "link")
        self.setToolTip(tooltip(tip))
        self.hint = ""  # shown under the list
        self._find, self._listed = find, list[object]()
        self.search = QLineEdit(placeholderText="Search")
        self.list, self.problem = QListWidget(), Label(look="wrong", wrap=True)
        self.note = Label(look="small", wrap=True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.popup = QMenu(self)
        holder = QWidgetAction(self.popup)
        content = panel(column(self.search, self.problem, self.list, self.note, margins=4))
        content.setFixedSize(WIDTH, HEIGHT)
        holder.setDefaultWidget(content)
        self.popup.addAction(holder)
        self.clicked.connect(self._open)
        self.search.textChanged.connect(self._fill)
        self.search.returnPressed.connect(self._choose)
        self.list.itemClicked.connect(self._choose)
        self.list.itemActivated.connect(self._choose)
        self.search.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """While the search keeps the focus, the arrow keys move through the list, and Tab completes the name."""
        if not isinstance(event, QKeyEvent) or event.key() not in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Tab):
            return False
        if event.key() != Qt.Key.Key_Tab:
            QApplication.sendEvent(self.list, event)
        elif event.type() == QEvent.Type.KeyPress and self._listed:
            self.search.setText(self.list.currentItem().text())
        return True

    def _open(self) -> None:
        self.search.clear()
        self._fill()
        self.popup.popup(self.mapToGlobal(self.rect().bottomLeft()))
        self.search.setFocus()

    def _fill(self) -> None:
        try:
            self._listed, problem = list(islice(self._find(self.search.text()), MAX_LISTED)), ""
        except InputError as error:
            self._listed, problem = [], str(error)
        self.list.clear()
        self.list.addItems([" ".join(str(thing).split()) for thing in self._listed])
        self.list.setCurrentRow(0)
        more = "Search to see the others. " * (len(self._listed) == MAX_LISTED)
        for label, text in ((self.problem, problem), (self.note, more + self.hint)):
            label.setText(text)
            label.setVisible(bool(text))

    def _choose(self) -> None:
        if self.popup.isVisible() and self.list.currentRow() >= 0:
            self.popup.close()
            self.chosen.emit(self._listed[self.list.currentRow()])
