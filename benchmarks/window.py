"""How quickly the window answers: first paint, a sample's rules, the longest stall per action, and Stop.

python -m benchmarks.window [--only start,first,bibtex,text,million] [--rows 1000000]

Each part runs the real app in a fresh process, with settings of its own. A stall is the longest gap between the
ticks of a 2 ms timer on the GUI thread. Without a display, set QT_QPA_PLATFORM=offscreen.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.common import DATA, LABELS


class TimedApp:
    """The app, with a stopwatch on its GUI thread."""

    def __init__(self, folder: Path) -> None:
        from PySide6.QtCore import QSettings, Qt, QTimer

        from mlrule_gui.app import launch
        from mlrule_gui.app.state import recovery

        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
        recovery.folder = lambda: folder / "recovery"
        self.window = launch.open_window()
        self.document = self.window.document
        self.document.noticed.connect(lambda notice: notice.level == "info" or print("!", notice.text, notice.details))
        self.painted = self.longest = 0.0
        self.window.painted.connect(lambda: setattr(self, "painted", self.painted or time.time()))
        self.last_tick = time.perf_counter()
        self.timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.tick)
        self.timer.start()

    def tick(self) -> None:
        now = time.perf_counter()
        self.longest, self.last_tick = max(self.longest, now - self.last_tick), now

    def wait(self, condition: Callable[[], object]) -> None:
        from PySide6.QtCore import QEventLoop

        loop = QEventLoop()
        self.timer.timeout.connect(check := lambda: condition() and loop.quit())
        loop.exec()
        self.timer.timeout.disconnect(check)

    def settle(self) -> None:
        from mlrule_gui.app import worker

        quiet_since = time.perf_counter()

        def quiet() -> bool:
            nonlocal quiet_since
            quiet_since = quiet_since if worker.idle() else time.perf_counter()
            return time.perf_counter() - quiet_since > QUIET

        self.wait(quiet)

    def measure(self, name: str, action: Callable[[], object]) -> None:
        self.longest, self.last_tick = 0.0, (start := time.perf_counter())
        action()
        self.settle()
        seconds = time.perf_counter() - start - QUIET
        print(f"| {name} | {seconds:.2f} | {self.longest * 1000:.0f} |", flush=True)


QUIET = 0.3
"""An action is over once no job has run for this many seconds."""


def start(app: TimedApp, launched: float) -> None:
    from mlrule_gui.data.samples import SAMPLES

    document = app.document
    app.wait(lambda: app.painted)
    app.longest = 0.0
    app.window.file_actions.open_sample(SAMPLES[0])
    app.wait(
        lambda: (
            document.run and not document.run.live and (page := app.window.pages["rules"].content) and page.isVisible()
        )
    )
    print(
        f"First paint after {app.painted - launched:.2f} s, a sample's rules after {time.time() - launched:.2f} s,",
        end=" ",
    )
    print(f"longest stall {app.longest * 1000:.0f} ms")


def work(app: TimedApp, path: Path) -> None:
    from msgspec.structs import replace
    from PySide6.QtWidgets import QDialog, QTableView

    from mlrule_gui.app.pages import PAGES
    from mlrule_gui.app.state.rows import Example
    from mlrule_gui.data.read_options import ReadOptions
    from mlrule_gui.engine.learners import LEARNERS

    window, document, measure = app.window, app.document, app.measure
    app.wait(lambda: app.painted)
    app.settle()
    roles = {"generated.csv": ReadOptions(labels=LABELS), "goemotions-train.csv": ReadOptions(tags="tags")}
    read_options = roles.get(path.name, ReadOptions())
    print(f"\n| {path.name} | Seconds | Longest stall, ms |\n|---|--:|--:|")
    measure("Load", lambda: document.loading.open_data(path, read_options, lambda: window.go("data")))
    measure("Learn", lambda: document.ask("learn"))
    measure("Pick a rule", lambda: document.select_rule(1))
    measure("Pick a row", lambda: document.select_example(Example(document.run.training, 5)))
    for key in ("data", "rules", "tree", "predictions", "evaluate", "lab"):
        title = PAGES[key].title
        measure(f"{title}: open", lambda key=key: window.go(key))
        tables = [table for table in window.pages[key].findChildren(QTableView) if table.isVisible()]
        if table := max(tables, key=lambda table: table.model().rowCount(), default=None):
            measure(f"{title}: select all", table.selectAll)
            measure(f"{title}: scroll to the end", table.scrollToBottom)
            if hasattr(table, "source"):
                measure(f"{title}: sort", lambda table=table: table.source.sort(1))
                measure(f"{title}: filter", lambda table=table: table.source.filter(table.source.rows[::2]))
    measure("Rules: open again", lambda: window.go("rules"))
    first, *others = document.run.rules
    measure("Edit a rule", lambda: document.edit([replace(first, stops=not first.stops), *others], "Toggle STOP"))
    measure("Undo", document.undo)
    measure("Open the export dialog", lambda: document.ask("export"))
    window.findChild(QDialog).reject()
    window.go("rules")
    print(f"\n| Stop on {path.name} | Answers after, ms (three tries) | Longest stall, ms |\n|---|--:|--:|")
    for learner in LEARNERS.values():
        window.side_bar.learner.set(learner.settings())
        app.longest, delays = 0.0, []
        for patience in (0.1, 1, 3):
            document.ask("learn")
            until = time.perf_counter() + patience
            app.wait(lambda until=until: time.perf_counter() > until)
            if document.learning.active:
                pressed = time.perf_counter()
                document.ask("stop")
                app.wait(lambda: not document.learning.active)
                delays.append(f"{(time.perf_counter() - pressed) * 1000:.0f}")
            app.settle()
        print(f"| {learner.title} | {', '.join(delays) or 'it had finished'} | {app.longest * 1000:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="start,first,bibtex,text,million")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--child", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        folder, launched, file = options.child
        app = TimedApp(Path(folder))
        try:
            work(app, Path(file)) if file else start(app, float(launched))
        finally:
            app.window.shut_down()
        return
    for part in options.only.split(","):
        with tempfile.TemporaryDirectory() as folder:
            files = {"bibtex": DATA / "bibtex" / "bibtex-train.arff", "million": Path(folder) / "generated.csv"}
            files["text"] = DATA / "text" / "goemotions-train.csv"
            if part == "million":
                from benchmarks.generated import write_csv

                write_csv(files[part], options.rows)
            if part == "first":
                print("With an empty kernel cache:")
            cache = {"NUMBA_CACHE_DIR": folder} if part == "first" else {}
            for _ in range(3 if part == "start" else 1):
                child = ["--child", folder, str(time.time()), str(files.get(part, ""))]
                subprocess.run([sys.executable, "-m", "benchmarks.window", *child], env=os.environ | cache, check=True)


if __name__ == "__main__":
    main()
