"""What every page shares: it is built when first needed, and refreshed only while it is visible."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget
from shiboken6 import isValid

from mlrule_gui.app import kernels
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import panel
from mlrule_gui.app.widgets.panels import Empty, EmptyState
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.learning import Control

T = TypeVar("T")
MARGIN = 16
SPACING = 12
_NOTHING = Change(0)
_LIVE_INTERVAL_MS = 250


class Page(QWidget):
    kinds: tuple[str, ...] = ("rules",)
    """The kinds of model that it shows, of "rules" and "net". With none, it needs no run."""
    follows = Change.RUN | Change.MODEL | Change.RULE | Change.EXAMPLE
    """The changes that call for a `refresh`."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.content: QWidget | None = None
        self.empty_state = EmptyState()
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.empty_state)
        self._pending = Change.ALL
        self._payloads: list[object] = []
        self._focus: QWidget | None = None  # what had the focus when the content was hidden
        self._bound: list[Worker] = []
        self._outdated = False  # the content belongs to another run or data set
        self._loader = self.worker()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._apply_pending)
        self._busy_timer = QTimer(self, singleShot=True, interval=300)
        self._busy_timer.timeout.connect(lambda: self._show_empty(Empty("timer-sand", "Working…")))
        document.changed.connect(self._note)
        theme.changed.connect(self._note_theme)

    # For a page to define

    def build(self) -> QWidget | QLayout:
        """Make the widgets. It is called once, before the first `refresh`."""
        raise NotImplementedError

    def refresh(self, change: Change) -> None:
        """Bring the widgets up to date with all that changed since the last call. Never called while `empty()`."""

    def main_widget(self) -> QWidget:
        """What the keys should reach first, once the content is built."""
        return self

    def take_focus(self) -> None:
        """Now or, while the page loads, as soon as it has something to show."""
        shown = self.content and self.content.isVisible()
        (self.main_widget() if shown else self).setFocus()

    def receive(self, payload: Any) -> None:
        """Take what another page sent with `document.go`. It is called after `refresh`, and after `load` is done."""

    def empty(self) -> Empty | None:
        """What to show in place of the content, if anything."""
        document = self.document
        if not self.kinds or (document.run and document.run.kind in self.kinds):
            return None
        if document.run:
            wanted, have = ("rules", "a neural net") if document.run.kind == "net" else ("nets", "a rule list")
            text = f"This run is {have}. Pick another run in the side bar, or see how this one does."
            actions = {"Evaluate it": lambda: document.go("evaluate")}
            return Empty("swap-horizontal", f"This page shows {wanted}", text, actions)
        if document.learning.active:
            text = "Results appear here as they are found."
            if kernels.compiling():
                text = "The learner is first being prepared for this computer. That happens only once."
            return Empty("timer-sand", "Learning…", text, {"Stop": document.learning.stop})
        if document.split:
            text = "Press Learn, and the rules appear as they are found. The defaults suit most tables."
            actions = {
                "Learn": lambda: document.ask("learn"),
                "Start an empty list": lambda: document.ask("empty_list"),
            }
            return Empty("school-outline", "Nothing learned yet", text, actions)
        return self.no_data()

    # For a page to use

    def no_data(self) -> Empty:
        """The empty state of a page that needs rows and has none."""
        document = self.document
        if document.loading.active:
            return Empty("timer-sand", document.loading.message)
        if document.run:
            text = "This model was opened without its data. Open the table that it was learned from, or one like it."
            return Empty("table-search", "This needs rows", text, {"Open its data…": lambda: document.ask("attach")})
        actions = {"Open a file…": lambda: document.ask("open"), "Try a sample": lambda: document.go("start")}
        return Empty("table-search", "No data yet", "Open a table, or drop one on this window.", actions)

    def load(self, work: Callable[[Control], T], done: Callable[[T], object]) -> None:
        """Compute the page's main content in the background. Another run's content stays hidden until it is done."""

        def finish(result: T) -> None:
            done(result)
            self._reveal()

        def fail(error: Exception) -> None:
            self._busy_timer.stop()
            self._pending = Change.ALL
            self._show_empty(Empty("alert-circle-outline", "This cannot be shown", "The message above says why."))
            self.document.fail(error)

        self._loader.compute(work, finish, fail)

    def worker(self, *, outlives_run: bool = False) -> Worker:
        """Another worker for this page. It is cancelled when another run is picked, unless told otherwise."""
        worker = Worker(self, self.document.fail)
        if not outlives_run:
            self._bound.append(worker)
        return worker

    # For the window

    def deliver(self, payload: object) -> None:
        self._payloads = [payload]
        self._apply_pending()

    @property
    def settled(self) -> bool:
        return not self._timer.isActive()

    def showEvent(self, event: QShowEvent) -> None:
        self._apply_pending()

    def _note_theme(self) -> None:
        self._note(Change.THEME)

    def _note(self, change: Change) -> None:
        self._pending |= change
        run = self.document.run
        if change & (Change.RUN if self.kinds else Change.DATA) & self.follows:
            self._outdated, self._payloads = True, []
            if any(worker.busy for worker in self._bound):
                self._pending = Change.ALL
            for worker in self._bound:
                worker.cancel()
        elif run and run.live and self.kinds and not self._pending & (Change.RUN | Change.RULE | Change.EXAMPLE):
            if self.isVisible() and not self._timer.isActive():
                self._timer.start(_LIVE_INTERVAL_MS)
            return
        is_due = self._timer.isActive() and not self._timer.interval()
        if self.isVisible() and not is_due:  # a restart would put it off to the next turn of the event loop
            self._timer.start(0)

    def _apply_pending(self) -> None:
        self._timer.stop()
        if not self.isVisible():
            return
        if empty := self.empty():
            self._busy_timer.stop()
            self._loader.cancel()
            self._pending = Change.ALL
            self._show_empty(empty)
            return
        run = self.document.run
        if run and run.live and self._loader.busy and not self._pending & (Change.RULE | Change.EXAMPLE):
            self._timer.start(_LIVE_INTERVAL_MS)  # were each new rule to restart it, it might never finish
            return
        if self.content is None:
            built = self.build()
            self.content = panel(built) if isinstance(built, QLayout) else built
            self._stack.addWidget(self.content)
        change, self._pending = self._pending, _NOTHING
        if change & self.follows or change == Change.ALL:
            self.refresh(change)
        if not self._loader.busy:
            self._reveal()
        elif self._outdated or self._stack.currentWidget() is self.empty_state:
            if (focus := self.focusWidget()) and focus.hasFocus() and focus is not self:
                self._focus = focus
                self.setFocus()  # else the focus would jump out of the page
            self.empty_state.hide()
            self.content.hide()
            self._busy_timer.start()

    def _show_empty(self, empty: Empty) -> None:
        self.empty_state.set(empty)
        self._stack.setCurrentWidget(self.empty_state)
        self.empty_state.show()

    def _reveal(self) -> None:
        assert self.content is not None
        self._busy_timer.stop()
        self._outdated = False
        self._stack.setCurrentWidget(self.content)
        self.content.show()
        if self.hasFocus():
            (self._focus if self._focus and isValid(self._focus) else self.main_widget()).setFocus()
        self._focus = None
        if self._payloads:
            self.receive(self._payloads.pop())
