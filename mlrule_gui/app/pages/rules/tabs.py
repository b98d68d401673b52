"""A pane beside the list, and its tabs. Only the tab in view does any work."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QScrollArea, QStackedLayout, QTabWidget, QWidget

from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import Item, Label, column, icon_button, panel, tooltip
from mlrule_gui.app.widgets.panels import Card, Empty, EmptyState
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.learning import Control

T = TypeVar("T")
WORKING = Empty("timer-sand", "Working…")


def _in_reading_order(item: QWidget | QLayout | None) -> Iterator[QWidget]:
    """The widgets that the Tab key visits."""
    if isinstance(item, QLayout):
        for inner in filter(None, map(item.itemAt, range(item.count()))):
            yield from _in_reading_order(inner.widget() or inner.layout())
    elif item and item.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield item
    elif item:
        yield from _in_reading_order(item.widget() if isinstance(item, QScrollArea) else item.layout())


class Tab(QWidget):
    title = ""
    tip = ""
    needs_rows = True

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.focus: Focus | None = None  # what it shows
        self.worker = Worker(self, document.fail)
        self._wanted: Focus | None = None
        self._interrupted = False  # the focus moved on while it was hidden
        self._content: QWidget | None = None
        self._chained: list[QWidget] = []
        self.entry: QWidget = self  # what the Tab key comes from
        self._stack = QStackedLayout(self)
        self._slow_timer = QTimer(self, singleShot=True, interval=250)
        self._slow_timer.timeout.connect(lambda: self._show_empty(WORKING))

    @cached_property
    def empty_state(self) -> EmptyState:
        """Made on first use, like the content, so that the page opens sooner."""
        self._stack.addWidget(made := EmptyState())
        return made

    def build(self) -> QLayout:
        """Make the widgets, when the tab is first shown."""
        raise NotImplementedError

    def refresh(self, focus: Focus) -> None:
        raise NotImplementedError

    def applies(self, focus: Focus) -> bool:
        """Whether the tab is offered at all."""
        return True

    def empty(self, focus: Focus) -> Empty | None:
        if self.needs_rows and focus.snapshot.run.live:
            return Empty("timer-sand", "Still learning", "This appears when the list is finished.")
        if self.needs_rows and focus.rows is None:
            actions = {"Open its data…": lambda: self.document.ask("attach")}
            return Empty("table-search", "This needs rows", "The model was opened without its data.", actions)
        return None

    def load(self, work: Callable[[Control], T], done: Callable[[T], object]) -> None:
        """Compute in the background. If that takes long, the old content is hidden meanwhile."""

        def finish(result: T) -> None:
            done(result)
            self._present()

        self.worker.compute(work, finish)

    def refresh_again(self) -> None:
        if self.focus and self._stack.currentWidget() is self._content:
            self.refresh(self.focus)
            self._present()

    def follow(self, focus: Focus) -> None:
        self._wanted = focus
        if self.isVisible():
            self._apply_pending()
        elif focus != self.focus:
            self.worker.cancel()
            self._interrupted = True

    def showEvent(self, event: QShowEvent) -> None:
        self._apply_pending()

    def _apply_pending(self) -> None:
        old, focus = None if self._interrupted else self.focus, self._wanted
        if focus is None or focus == old or not self.applies(focus):
            return
        self.focus, self._interrupted = focus, False
        self.worker.cancel()
        if empty := self.empty(focus):
            self._show_empty(empty)
            return
        was_empty = self._content is None or self._stack.currentWidget() is not self._content
        if self._content is None:
            self._content = panel(column(body := self.build(), margins=(0, 10, 0, 0), grow=body))
            self._stack.addWidget(self._content)
        self.refresh(focus)
        if not self.worker.busy:
            self._present()
        elif old is None or old.snapshot.run.key != focus.snapshot.run.key or was_empty:
            self._show_empty(WORKING)
        else:
            self._slow_timer.start()

    def _show_empty(self, empty: Empty) -> None:
        self._slow_timer.stop()
        self.empty_state.set(empty)
        self._stack.setCurrentWidget(self.empty_state)

    def _present(self) -> None:
        assert self._content is not None
        self._slow_timer.stop()
        self._stack.setCurrentWidget(self._content)
        if (chain := [self.entry, *_in_reading_order(self._content)]) != self._chained:
            self._chained = chain  # widgets made late would otherwise come last in the window
            for first, second in pairwise(chain):
                self.setTabOrder(first, second)


class RuleTab(Tab):
    """A tab about the selected rule."""

    def applies(self, focus: Focus) -> bool:
        return focus.rule is not None


class SidePane(Card):
    closed = Signal()

    def __init__(self, title: str, tabs: Sequence[Tab], *tools: Item) -> None:
        self.note = Label(look="small", wrap=True)
        self.tabs = QTabWidget(tabBarAutoHide=True)
        self.tabs.tabBar().setStyleSheet("QTabBar::tab { padding-left: 5px; padding-right: 5px; }")  # six must fit
        closer = icon_button("close", "Close the pane (Esc)", lambda: self.closed.emit())
        content = column(self.note, self.tabs, spacing=2, grow=self.tabs)
        super().__init__(title, content, *tools, closer, padding=12)
        self.header.setSpacing(2)
        self.body.setSpacing(2)
        self._tabs = tabs
        for index, tab in enumerate(tabs):
            tab.entry = self.tabs.tabBar()
            self.tabs.addTab(tab, tab.title)
            self.tabs.setTabToolTip(index, tooltip(tab.tip))

    def follow(self, focus: Focus) -> None:
        for index, tab in enumerate(self._tabs):
            tab.follow(focus)
            if self.tabs.isTabVisible(index) != tab.applies(focus):
                if tab is self.tabs.currentWidget():
                    self.tabs.setCurrentIndex(0)
                self.tabs.setTabVisible(index, tab.applies(focus))
