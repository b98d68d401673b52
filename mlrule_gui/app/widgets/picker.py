"""Picks some names out of very many."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QMenu, QPushButton, QSizePolicy, QWidgetAction

from mlrule_gui.app.widgets.basics import Label, attach_menu, column, no_mnemonic, panel
from mlrule_gui.plots.style import short

_MAX_LISTED = 200
_FRAME = 30  # the padding and the arrow


class NamePicker(QPushButton):
    """A button that opens a searchable list of check boxes."""

    changed = Signal()

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(72)
        self._names = names
        self.chosen: tuple[str, ...] = ()
        self.search = QLineEdit(placeholderText="Search")
        self.list, self._more = QListWidget(), Label(look="small")
        menu = QMenu(self)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(panel(column(self.search, self.list, self._more, margins=4)))
        menu.addAction(holder)
        attach_menu(self, menu)
        menu.aboutToShow.connect(self._fill)
        menu.aboutToShow.connect(self.search.setFocus)
        self.search.textChanged.connect(self._fill)
        self.list.itemChanged.connect(self._toggle)
        for widget in (self.search, self.list):
            widget.installEventFilter(self)
        self.choose(())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Tab moves between the search box and the list, and Down into the list. The menu would take both keys."""
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        is_tab = event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab)
        if watched is self.search and (is_tab or event.key() == Qt.Key.Key_Down):
            self.list.setFocus()
            self.list.setCurrentRow(max(self.list.currentRow(), 0))
            return True
        if is_tab:
            self.search.setFocus()
        return is_tab

    def choose(self, names: Iterable[str]) -> None:
        self.chosen = tuple(names)
        count = len(self.chosen)
        text = short(self.chosen[0], 100) if count == 1 else f"{count} chosen" if count else "None"
        room = self.width() - _FRAME
        self.setText(no_mnemonic(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.choose(self.chosen)

    def _fill(self) -> None:
        wanted = self.search.text().casefold()
        found = [name for name in dict.fromkeys([*self.chosen, *self._names]) if wanted in name.casefold()]
        self.list.clear()
        for name in found[:_MAX_LISTED]:
            item = QListWidgetItem(name)
            item.setCheckState(Qt.CheckState.Checked if name in self.chosen else Qt.CheckState.Unchecked)
            self.list.addItem(item)
        self._more.setText(f"Search to see the other {len(found) - _MAX_LISTED:,}." if found[_MAX_LISTED:] else "")

    def _toggle(self, item: QListWidgetItem) -> None:
        others = [name for name in self.chosen if name != item.text()]
        self.choose([*others, item.text()] if item.checkState() == Qt.CheckState.Checked else others)
        self.changed.emit()
