"""The real app with a stopwatch on its GUI thread, and a walk through every tab and dialog that is in view."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QListWidget,
    QTabWidget,
    QWidget,
)
from shiboken6 import isValid

from mlrule_gui.app import launch, worker
from mlrule_gui.app.state import recovery
from mlrule_gui.app.widgets.panels import Segmented
from mlrule_gui.app.widgets.table import TableView

QUIET = 0.12
"""An action is over once no job has run for this many seconds."""
PATIENCE = 30
"""After this many seconds, the next action starts anyway."""
HEADER = "Seconds | Longest stall, ms | GUI thread's CPU, ms | Process's CPU, ms |\n|---|--:|--:|--:|--:|"

Action = Callable[[], object]


def _clocks() -> tuple[float, float, float]:
    return time.perf_counter(), time.thread_time(), time.process_time()


class TimedApp:
    def __init__(self, folder: Path, steps: str = "") -> None:
        """`steps` is the regular expression that `wants` searches a title for."""
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
        recovery.folder = lambda: folder / "recovery"
        QFileDialog.getOpenFileName = QFileDialog.getSaveFileName = lambda *_: ("", "")  # the system's own, cancelled
        qInstallMessageHandler(lambda _kind, _place, text: text.startswith("This plugin does not") or print("!", text))
        self.wants = re.compile(steps, re.IGNORECASE).search
        self.window = launch.open_window()
        sys.excepthook = sys.__excepthook__
        self.document = self.window.document
        self.document.noticed.connect(lambda notice: notice.level == "info" or print("!", notice.text, notice.details))
        self.painted = 0.0
        self.window.painted.connect(lambda: setattr(self, "painted", self.painted or time.time()))
        self.results: list[tuple[float, float, str]] = []  # the longest stall, the seconds, and the step's name
        self._visited: set[object] = set()
        self.restart()
        self.timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.tick)
        self.timer.start()

    def restart(self) -> None:
        self.longest, self.last_tick = (0.0, 0.0, 0.0), _clocks()

    def tick(self) -> None:
        before, self.last_tick = self.last_tick, _clocks()
        self.longest = tuple(map(max, self.longest, map(float.__sub__, self.last_tick, before)))

    def wait(self, condition: Callable[[], object]) -> None:
        loop = QEventLoop()
        self.timer.timeout.connect(check := lambda: condition() and loop.quit())
        loop.exec()
        self.timer.timeout.disconnect(check)

    def settle(self, patience: float = float("inf")) -> None:
        start = quiet_since = time.perf_counter()

        def quiet() -> bool:
            nonlocal quiet_since
            now = time.perf_counter()
            quiet_since = quiet_since if worker.idle() else now
            return now - quiet_since > QUIET or now - start > patience

        self.wait(quiet)

    def measure(self, name: str, *actions: Action, patience: float = PATIENCE) -> None:
        """One line of the table. Each action starts when the one before it is over."""
        self.restart()
        start = time.perf_counter()
        for action in actions:
            action()
            self.settle(patience)
        if actions:
            self.report(name, time.perf_counter() - start - QUIET * len(actions))

    def report(self, name: str, seconds: float) -> None:
        self.results.append((self.longest[0], seconds, name))
        stalls = " | ".join(f"{gap * 1000:.0f}" for gap in self.longest)
        print(f"| {name} | {'' if worker.idle() else 'over '}{seconds:.2f} | {stalls} |", flush=True)

    def visit(self, name: str, root: QWidget, *actions: Action) -> None:
        """Measure the actions, and then all that they have brought into view under `root` for the first time."""
        self.measure(name, *actions)
        for table in self._new(root, TableView):
            self.measure(f"{name}: select, scroll and sort", *_table_actions(table))
        for combo in self._new(root, QComboBox):
            if combo.count() > 100:
                self.measure(f"{name}: a list of {combo.count():,}", combo.showPopup, combo.hidePopup)
        openers = [button for button in self._new(root, QAbstractButton) if button.text().endswith("…")]
        for switch in self._new(root, QTabWidget, Segmented, QListWidget):
            current, choices = _choices(switch)
            for title, choose in choices.items():
                if title != current:
                    self.visit(f"{name} ▸ {title}", root, choose)
            choices.get(current, lambda: None)()
            self.settle(PATIENCE)
        for opener in openers:
            if isValid(opener) and opener.isVisible():
                self.visit_dialog(f"{name} ▸ {opener.text()}", opener.click)

    def visit_dialog(self, name: str, action: Action) -> None:
        """The action may also open no dialog."""
        before = QApplication.activeModalWidget()
        self.measure(name, action)
        if isinstance(dialog := QApplication.activeModalWidget(), QDialog) and dialog is not before:
            self.visit(name, dialog)
            dialog.reject()

    def _new(self, root: QWidget, *kinds: type[QWidget]) -> list:
        found = [widget for kind in kinds for widget in root.findChildren(kind) if widget.isVisible()]
        new = [widget for widget in found if widget not in self._visited]
        self._visited.update(new)
        return new


def _choices(switch: QWidget) -> tuple[str, dict[str, Action]]:
    """The title of the view that a switch shows, and what shows each of its views."""
    if isinstance(switch, QTabWidget):
        tabs = filter(switch.isTabVisible, range(switch.count()))
        choices = {switch.tabText(tab): partial(switch.setCurrentIndex, tab) for tab in tabs}
        return switch.tabText(switch.currentIndex()), choices
    if isinstance(switch, QListWidget):
        choices = {switch.item(line).text(): partial(switch.setCurrentRow, line) for line in range(switch.count())}
        return item.text() if (item := switch.currentItem()) else "", choices
    buttons = [button for button in switch.buttons.values() if button.isVisible() and button.isCheckable()]
    current = next((button.text() for button in buttons if button.isChecked()), "")
    return current, {button.text(): button.click for button in buttons}


def _table_actions(table: TableView) -> Iterator[Action]:
    yield lambda: (table.selectAll(), table.scrollToBottom())
    if table.isSortingEnabled():
        yield lambda: table.source.sort(1)
