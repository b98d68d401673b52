"""How quickly the window answers: first paint, a sample's rules, each view's time and longest stall, and Stop.

python -m benchmarks.window [--only start,first,bibtex,text,million,labels,columns,rules] [--steps REGEX]

Each part runs the real app in a fresh process, with settings of its own. A stall is the longest gap between the
ticks of a 2 ms timer on the GUI thread. Beside it stands the most CPU time in any gap: the GUI thread's own, which
other programs hardly change, and the process's, which includes a worker that holds the GIL. --steps picks among the
pages' titles, Dialogs, Project, New rows and Stop. Without a display, set QT_QPA_PLATFORM=offscreen.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.common import DATA, LABELS

if TYPE_CHECKING:
    from PySide6.QtWidgets import QComboBox, QWidget

    from benchmarks.timed_app import TimedApp

SHAPES = {"labels": (4_000, 50, 2_000), "columns": (2_000, 10_000, 5), "rules": (8_000, 50, 2_000)}
"""The rows, features and labels of the generated tables."""
RULES = 1_600
PARTS = ("start", "first", "bibtex", "text", "million", *SHAPES)


def start(app: "TimedApp", launched: float) -> None:
    from mlrule_gui.data.samples import SAMPLES

    document = app.document
    app.wait(lambda: app.painted)
    app.restart()
    app.window.file_actions.open_sample(SAMPLES[0])
    app.wait(
        lambda: (
            document.run and not document.run.live and (page := app.window.pages["rules"].content) and page.isVisible()
        )
    )
    print(
        f"First paint after {app.painted - launched:.2f} s, a sample's rules after {time.time() - launched:.2f} s,",
        f"longest stall {app.longest[0] * 1000:.0f} ms (the GUI thread's CPU: {app.longest[1] * 1000:.0f} ms)",
    )


def work(app: "TimedApp", part: str, path: Path, folder: Path) -> None:
    from benchmarks.timed_app import HEADER, PATIENCE
    from mlrule_gui.app.pages import PAGES
    from mlrule_gui.app.state.rows import Example
    from mlrule_gui.data.read_options import ReadOptions

    window, document = app.window, app.document
    app.wait(lambda: app.painted)
    app.settle()
    labels = tuple(f"label{number}" for number in range(SHAPES[part][2])) if part in SHAPES else LABELS
    options = {"bibtex": ReadOptions(), "text": ReadOptions(tags="tags")}.get(part, ReadOptions(labels=labels))
    print(f"\n| {part} | {HEADER}")
    app.measure("Load", lambda: document.loading.open_data(path, options, lambda: window.go("data")), patience=300)
    if part != "rules":
        app.measure("Learn", lambda: document.ask("learn"), patience=PATIENCE if part == "labels" else 300)
    if document.learning.active:
        app.measure("Stop, and keep the rules so far", document.stop)
    if not (document.run and document.run.rules[1:]):
        app.measure("Open written rules", lambda: window.file_actions.open(folder / "rules.txt"), patience=300)
    app.measure(f"Pick one of {len(document.run.rules):,} rules", lambda: document.select_rule(1))
    app.measure("Pick a row", lambda: document.select_example(Example(document.run.training, 5)))
    for key, entry in PAGES.items():
        if app.wants(entry.title):
            app.measure(entry.title, partial(window.go, key))
            app.visit(entry.title, window.pages[key])
            if key in PAGE_STEPS:
                PAGE_STEPS[key](app)
    for title, step in (("Dialogs", dialogs), ("Project", project), ("New rows", new_rows), ("Stop", stop)):
        if app.wants(title):
            window.go("rules")
            step(app, folder)
    stall, _, name = max(app.results)
    _, seconds, slowest = max(app.results[2:], key=lambda result: result[1])
    print(
        f"\n{part}: the longest stall is {stall * 1000:.0f} ms ({name}), the slowest view {seconds:.1f} s ({slowest})"
    )


def typing(field: "QWidget", text: str) -> list[Callable[[], object]]:
    """An action per key."""
    from PySide6.QtTest import QTest

    return [partial(QTest.keyClick, field, key) for key in text]


def rules_steps(app: "TimedApp") -> None:
    """What the page shows only on demand."""
    from msgspec.structs import replace

    from mlrule_gui.app.state.navigation import Errors, TypedRules

    document, page = app.document, app.window.pages["rules"]
    app.visit("Rules: filters", page, page.filters.more.click)
    app.measure("Rules: search", *typing(page.filters.search, "e1"), page.filters.show_all)
    app.visit("Rule", page, partial(document.select_rule, 1), partial(page.table.opened.emit, 1))
    if keywords := next((line.keywords for line in page.panes.editor.conditions if line.keywords), None):
        app.measure("Rule: add a keyword", *typing(keywords.entry, "so\r"))
    app.measure("Rule: improve", page.panes.suggestions.links.itemAt(0).widget().click)
    app.measure("Rules: suggest a rule", lambda: document.go("rules", Errors()))
    page.table.opened.emit(1)
    first, *others = document.run.rules
    app.measure("Rules: edit", lambda: document.edit([replace(first, stops=not first.stops), *others], "Toggle STOP"))
    app.visit("Whole list", page, page.overview.click)
    app.measure("Rules: undo", document.undo)
    app.measure("Rules as text", lambda: document.go("rules", TypedRules()))
    app.measure("Rules as text: complete", *typing(page.text.editor, "IF x"))
    app.measure("Rules as text: apply", page.text.editor.undo, page.text.apply_button.click)
    page.overview.click()


def choosing(combo: "QComboBox", index: int) -> Callable[[], object]:
    return lambda: (combo.setCurrentIndex(index), combo.activated.emit(index))


def predictions_steps(app: "TimedApp") -> None:
    page = app.window.pages["predictions"]
    browser, detail = page.browser, page.detail
    for title in ("Wrong rows", "Doubted labels"):
        app.measure(f"Predictions: {title}", choosing(browser.outcome, browser.outcome.findText(title)))
    app.measure("Predictions: one label", choosing(browser.label, 1), browser.clear_filters)
    for name, field, text in (("search", browser.search, "la"), ("filter", browser.where, "x1>0")):
        app.measure(f"Predictions: {name}", *typing(field, text), browser.clear_filters)
    detail.tabs.setCurrentWidget(detail.why)
    app.measure("Predictions: why not", partial(browser.table.selectRow, 2))
    if (name := detail.case.used[0]) not in detail.case.values.texts:
        app.measure("Predictions: what if", lambda: detail.values.tried.emit({name: 1.0}))


def tree_steps(app: "TimedApp") -> None:
    explorer = app.window.pages["tree"].explorer
    app.measure("Search tree: the last rule", partial(app.document.select_rule, len(app.document.run.rules) - 1))
    steps = range(min(explorer.panel.diagram.steps, 5))
    app.measure("Search tree: play", *(partial(explorer.panel.player.go, step) for step in steps))


PAGE_STEPS = {"rules": rules_steps, "predictions": predictions_steps, "tree": tree_steps}


def dialogs(app: "TimedApp", folder: Path) -> None:
    """Those that no page opens."""
    side_bar, actions = app.window.side_bar, app.window.commands.actions
    for name in ("read_options", "export", "glossary", "keys"):
        app.visit_dialog(actions[name].iconText(), actions[name].trigger)
    app.visit_dialog("Held-out rows", side_bar.split_button.click)
    app.visit_dialog("Costs by label", side_bar.learner.widget("miss_cost").edit.click)


def project(app: "TimedApp", folder: Path) -> None:
    file_actions, path = app.window.file_actions, folder / "work.mlrule"
    app.measure("Save the project", lambda: file_actions.project.save(path))
    app.measure("Open the project", lambda: file_actions.open(path), patience=300)


def new_rows(app: "TimedApp", folder: Path) -> None:
    """In a generated table two labels have changed places, which calls for an update. Other files stay as they are."""
    from mlrule_gui.app.state.navigation import FileToCheck

    document, page = app.document, app.window.pages["rules"]
    path = folder / "new.csv" if (folder / "new.csv").exists() else document.dataset.path
    app.measure("Check on new rows", lambda: document.go("predictions", FileToCheck(path)))
    if page.drift.report and page.drift.report.review.edits:
        app.measure("Update", page.drift.update_asked.emit)
        app.measure("Update: accept all", page.panes.update_pane.accept_all.click)
    document.set_new_file(document.run, None)


def stop(app: "TimedApp", folder: Path) -> None:
    from mlrule_gui.engine.learners import LEARNERS

    document = app.document
    for learner in LEARNERS.values():
        app.settle()
        app.restart()
        app.window.side_bar.learner.set(learner.settings())
        delays = []
        for patience in (0.1, 2):
            document.ask("learn")
            until = time.perf_counter() + patience
            app.wait(lambda until=until: time.perf_counter() > until or not document.learning.active)
            if document.learning.active:
                pressed = time.perf_counter()
                document.ask("stop")
                app.wait(lambda: not document.learning.active)
                delays.append(time.perf_counter() - pressed)
            app.settle()
        app.report(f"Stop: {learner.title}" + " (it had finished)" * (not delays), max(delays, default=0))


def write_data(part: str, folder: Path, rows: int) -> Path:
    from benchmarks import generated

    path = folder / "generated.csv"
    if part == "million":
        generated.write_csv(path, rows)
    elif part in SHAPES:
        generated.write_numeric_csv(path, *SHAPES[part])
        generated.write_rules(folder / "rules.txt", RULES, *SHAPES[part][1:])
    if path.exists():
        with path.open() as old, (folder / "new.csv").open("w") as new:
            new.write(next(old).replace('"label0","label1"', '"label1","label0"'))
            new.writelines(islice(old, 50_000))
    public = {"bibtex": DATA / "bibtex" / "bibtex-train.arff", "text": DATA / "text" / "goemotions-train.csv"}
    return public.get(part, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default=",".join(PARTS))
    parser.add_argument("--steps", default="")
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the part million")
    parser.add_argument("--child", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        from benchmarks.timed_app import TimedApp

        (folder, launched, file), part = options.child, options.only
        app = TimedApp(Path(folder), options.steps)
        try:
            start(app, float(launched)) if part in PARTS[:2] else work(app, part, Path(file), Path(folder))
        finally:
            app.window.shut_down()
        return
    for part in options.only.split(","):
        with tempfile.TemporaryDirectory() as folder:
            path = write_data(part, Path(folder), options.rows)
            if part == "first":
                print("With an empty kernel cache:")
            cache = {"NUMBA_CACHE_DIR": folder} if part == "first" else {}
            for _ in range(3 if part == "start" else 1):
                child = ["--only", part, "--steps", options.steps, "--child", folder, str(time.time()), str(path)]
                subprocess.run([sys.executable, "-m", "benchmarks.window", *child], env=os.environ | cache, check=True)


if __name__ == "__main__":
    main()
