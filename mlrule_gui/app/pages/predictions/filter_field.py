"""A field for conditions, which offers the columns, tests and categories that may come next."""

from functools import partial
from typing import cast

from PySide6.QtCore import QModelIndex, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QLineEdit

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import set_look, tooltip
from mlrule_gui.app.worker import Worker
from mlrule_gui.data.all_columns import AllColumns
from mlrule_gui.export.row_filter import filter_completions
from mlrule_gui.export.rule_text.completion import Completion

_TIP = "Conditions on any column, written as in a rule: plan = basic AND age < 30, or message mentions refund*."


class FilterField(QLineEdit):
    def __init__(self) -> None:
        super().__init__(placeholderText="Filter by any column", clearButtonEnabled=True)
        self.setAccessibleName("Filter")
        self.setToolTip(tooltip(_TIP))
        self.addAction(theme.icon("filter-outline"), QLineEdit.ActionPosition.LeadingPosition)
        self.columns: AllColumns | None = None
        self._offered: dict[str, Completion] = {}
        self._worker, self._texts = Worker(self), QStringListModel(self)
        self.choices = QCompleter(self._texts, self, completionMode=QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.choices.setMaxVisibleItems(12)
        self.choices.setWidget(self)
        self._popup = cast(QAbstractItemView, self.choices.popup())
        set_look(self._popup, "popup")
        self.choices.activated.connect(self._insert)
        self.textEdited.connect(lambda: self._look_ahead(is_asked=False))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if not self.hasSelectedText():
            self._look_ahead()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._worker.cancel()
            if self._popup.isVisible() and self._popup.currentIndex().isValid():
                event.ignore()  # the completer takes it
                return
            self._popup.hide()
        elif event.key() == Qt.Key.Key_Down:
            self._look_ahead()
        super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """While choices are shown, Tab takes one, as it does in the rules' text."""
        if not (forward and self._popup.isVisible()):
            return super().focusNextPrevChild(forward)
        self._popup.hide()
        self._insert(self._texts.stringList()[max(self._popup.currentIndex().row(), 0)])
        return True

    def _look_ahead(self, is_asked: bool = True) -> None:
        before, columns = self.text()[: self.cursorPosition()], self.columns
        if columns is not None:
            self._worker.compute(lambda _: filter_completions(before, columns), partial(self._offer, is_asked))

    def _offer(self, is_asked: bool, found: list[Completion]) -> None:
        """Once a condition is whole, the list keeps out of the way of the rows."""
        self._offered = {completion.text: completion for completion in reversed(found)}
        self._texts.setStringList(list(dict.fromkeys(completion.text for completion in found)))
        if found and self.hasFocus() and (is_asked or "AND" not in self._offered):
            self.choices.complete()
            self._popup.setCurrentIndex(QModelIndex())
        else:
            self._popup.hide()

    def _insert(self, text: str) -> None:
        start = self._offered[text].start
        self.setSelection(start, self.cursorPosition() - start)
        self.insert(text + " " * (not text.endswith("{")))
