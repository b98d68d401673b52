"""A field for conditions, which offers the columns, tests and categories that may come next."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLineEdit

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import tooltip
from mlrule_gui.app.widgets.completion import Completer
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
        self.choices = Completer(self)
        self.choices.taken.connect(self._insert)
        self.textEdited.connect(lambda: self._look_ahead(is_asked=False))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if not self.hasSelectedText():
            self._look_ahead()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.choices.has_mark:
                self.choices.take()
                return
            self.choices.dismiss()
        elif event.key() == Qt.Key.Key_Down:
            self._look_ahead()
        super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """While choices are shown, Tab takes one, as it does in the rules' text."""
        if not (forward and self.choices.is_open):
            return super().focusNextPrevChild(forward)
        self.choices.take()
        return True

    def _look_ahead(self, is_asked: bool = True) -> None:
        before, columns = self.text()[: self.cursorPosition()], self.columns
        if columns is not None:
            self.choices.look_up(lambda: filter_completions(before, columns), lambda: self._offer(is_asked))

    def _offer(self, is_asked: bool) -> None:
        """Once a condition is whole, the list keeps out of the way of the rows."""
        if self.hasFocus() and (is_asked or "AND" not in self.choices.offers):
            self.choices.complete()
            self.choices.mark(None)
        else:
            self.choices.dismiss()

    def _insert(self, completion: Completion) -> None:
        start, text = completion
        self.setSelection(start, self.cursorPosition() - start)
        self.insert(text + " " * (not text.endswith("{")))
