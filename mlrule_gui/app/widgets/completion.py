"""The list of what may be typed next, for a field that takes rules or conditions."""

from collections.abc import Callable
from typing import cast

from PySide6.QtCore import QModelIndex, QStringListModel, Signal
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QWidget

from mlrule_gui.app.widgets.basics import set_look
from mlrule_gui.app.worker import Worker
from mlrule_gui.export.rule_text.completion import Completion


class Completer(QCompleter):
    """It finds its choices in the background. The field says where and when to show them, and inserts the one taken."""

    taken = Signal(Completion)

    def __init__(self, field: QWidget) -> None:
        super().__init__(field, completionMode=QCompleter.CompletionMode.UnfilteredPopupCompletion, maxVisibleItems=12)
        self.offers: dict[str, Completion] = {}
        self._worker, self._texts = Worker(self), QStringListModel(self)
        self._is_taking = False  # the user was quicker than the search
        self.setModel(self._texts)
        self.setWidget(field)
        self.view = cast(QAbstractItemView, self.popup())
        set_look(self.view, "popup")
        self.view.clicked.connect(self.take)

    @property
    def is_open(self) -> bool:
        return self.view.isVisible()

    @property
    def has_mark(self) -> bool:
        return self.is_open and self.view.currentIndex().isValid()

    def look_up(self, find: Callable[[], list[Completion]], show: Callable[[], object]) -> None:
        """`find` runs in a worker. `show` is called if there are `offers`, and may call `complete`."""

        def done(found: list[Completion]) -> None:
            self.offers = {}
            for completion in found:
                self.offers.setdefault(completion.text, completion)
            self._texts.setStringList(list(self.offers))
            if self._is_taking or not found:
                self.take()
            else:
                show()

        self._is_taking = False
        self._worker.compute(lambda _: find(), done)

    def mark(self, line: int | None) -> None:
        self.view.setCurrentIndex(QModelIndex() if line is None else self.view.model().index(line, 0))

    def take(self) -> None:
        """The marked choice, or else the first."""
        self._is_taking, line = self._worker.busy, max(self.view.currentIndex().row(), 0)
        self.view.hide()
        if self.offers and not self._is_taking:
            self.taken.emit(list(self.offers.values())[line])

    def dismiss(self) -> None:
        self._worker.cancel()
        self.view.hide()
