"""A seeded walk of user actions, which seldom waits for the window. MLRULE_WALK_STEPS and MLRULE_WALK_SEED set it."""

import os
import random
import time
from contextlib import suppress

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QApplication, QFileDialog, QLineEdit, QMenu, QTextEdit, QWidget

from mlrule_gui.app import worker
from mlrule_gui.app.pages import PAGES
from mlrule_gui.app.state.rows import Example
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.conditions import Category, DatePart, Formula, Includes, Mentions, Threshold
from mlrule_gui.engine.learners import LEARNERS
from mlrule_gui.errors import InputError

STEPS = int(os.environ.get("MLRULE_WALK_STEPS", 200))
SEED = int(os.environ.get("MLRULE_WALK_SEED", 0))

# Runs on the one file predict either group of labels, so a name of the other group on screen gives a stale page away.
GROUPS = [tuple(f"{group}{suffix}" for suffix in ("<b>", " & $x$", "3")) for group in ("Ash", "Oak")]
WORDS = ["refund", "Refunded", "card", "not", "my", "is", "<i>late</i>", "😀", "שלום", "money", "back"]
PLACES = ["Japan", "Peru", "New Zealand", "C++"]
KINDS = {"at": "time", "took": "duration", "message": "words", "places": "list"}
TYPED = [
    "1",
    "0.5",
    "-3",
    "a",
    "<b>",
    "1e999",
    "2024-05-09",
    " ",
    "refund*",
    "not, card",
    "18:30",
    "2 h",
    "size / weight",
]
KEYS = [Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Space, Qt.Key.Key_Return]
KEYS += [Qt.Key.Key_Delete, Qt.Key.Key_End, Qt.Key.Key_Tab]
COMMANDS = (
    "undo redo revert stop remove rename export save save_model command script predict check attach read_options lesson"
)


def write_table(path, rng):
    """It has every kind of column."""
    names = ["id", "size", "weight", "kind", "day", "at", "took", "message", "places", *GROUPS[0], *GROUPS[1]]
    lines = [",".join(names)]
    for number in range(60):
        size, kind, day, hour = rng.gauss(0, 1), rng.choice("abc"), rng.randint(1, 28), rng.randrange(24)
        words, places = rng.sample(WORDS, rng.randint(0, 7)), rng.sample(PLACES, rng.randint(0, 3))
        truth = [size > 0 or "refund" in words, size > 0 and kind == "a", day > 20 or "Peru" in places]
        truth += [kind == "b", "card" in words and "not" not in words, hour > 17 and day > 9]
        cells = [f"R{number}", f"{size:.2f}" * (number % 11 != 0), str(rng.randrange(9)), kind, f"2024-05-{day:02}"]
        cells += [f"{hour:02}:30", f"{rng.randint(1, 200)} min", " ".join(words), ";".join(places)]
        lines.append(",".join([*cells, *(str(int(holds != (rng.random() < 0.05))) for holds in truth)]))
    path.write_text("\n".join(lines), encoding="utf-8")


class Walker:
    def __init__(self, make_app, folder, rng):
        self.make_app, self.folder, self.rng = make_app, folder, rng
        self.table = folder / "table.csv"
        write_table(self.table, rng)
        self.apps = [make_app()]

    @property
    def app(self):
        return self.apps[-1]

    def step(self):
        weights = {self.poke: 40, self.turn_page: 10, self.command: 8, self.pause: 12, self.learn: 6, self.edit: 5}
        weights |= {self.select: 8, self.relabel: 2, self.open_saved: 1, self.retheme: 0.2, self.close_mid_run: 0.3}
        if dialog := QApplication.activeModalWidget():
            weights = {self.poke: 8, self.pause: 2, dialog.reject: 1}
        elif not self.app.document.split:
            weights[self.open_data] = 30
        action = self.rng.choices(list(weights), list(weights.values()))[0]
        action()
        QApplication.processEvents()
        self.answer_popup()
        seen = ()
        while seen != (seen := self.app.document.run and self.app.document.run.key):
            QApplication.processEvents()  # a page gets one turn of the event loop to follow a switch of run
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return action.__name__

    def read_options(self):
        labels, others = self.rng.sample(GROUPS, 2)
        return ReadOptions(labels=labels, ignore=others, kinds=KINDS)

    def open_data(self):
        self.app.document.loading.open_data(self.table, self.read_options())
        self.pause()

    def open_saved(self):
        if saved := sorted([*self.folder.glob("saved*.json"), *self.folder.glob("saved*.mlrule")]):
            self.app.window.file_actions.open(self.rng.choice(saved))

    def relabel(self):
        self.app.document.loading.set_read_options(self.read_options())
        self.pause()
        self.learn()

    def learn(self):
        learner = LEARNERS[self.rng.choice([*LEARNERS, "compact", "seco", "seco"])]
        self.app.window.side_bar.learner.set(self.rng.choice([learner.settings(), *learner.presets.values()]))
        self.app.document.ask("learn")

    def edit(self):
        document, rng = self.app.document, self.rng
        if document.run and (rules := list(document.run.rules)):
            rule = rules.pop(rng.randrange(len(rules)))
            if rng.random() < 0.1:
                document.learning.relearn_after(rng.randrange(len(rules) + 1))
            else:
                changes = [[], [rule], [replace(rule, stops=not rule.stops)], [replace(rule, enabled=False)]]
                with suppress(InputError):  # a click may have dropped its column, or changed its kind
                    (test := self.condition()).check({c.name: c for c in document.run.model.columns}, ())
                    changes.append([replace(rule, body=(*rule.body[:1], test))])
                document.edit([*rng.choice(changes), *rules], "Edit")

    def condition(self):
        """One of the kinds that a learner seldom chooses on so few rows."""
        return self.rng.choice(
            [
                Mentions("message", ("refund*", "money back", "card"), self.rng.random() < 0.4, self.rng.randint(1, 2)),
                Includes("places", ("Japan", "C++"), self.rng.random() < 0.4),
                Category(DatePart("weekday", "day"), ("Sat", "Sun")),
                Threshold(Formula("size", "/", "weight"), ">=", 0.1),
                Threshold("at", "<", 8 * 3600, "time"),
                Threshold("took", ">", 3600, "duration"),
            ]
        )

    def select(self):
        document, rng = self.app.document, self.rng
        if document.runs and rng.random() < 0.5:
            document.select_run(rng.choice(document.runs).key)
        elif document.run and document.run.row_sets:
            rows = rng.choice(document.run.row_sets)
            document.select_example(Example(rows, rng.randrange(len(rows))))
            document.select_rule(rng.randrange(len(document.run.rules) + 1))

    def turn_page(self):
        self.app.window.tabs.setCurrentIndex(self.rng.randrange(len(PAGES)))

    def command(self):
        self.app.document.ask(self.rng.choice(COMMANDS.split()))

    def retheme(self):
        self.app.window.commands.set_theme(self.rng.choice(["light", "dark"]))

    def pause(self):
        """Let some or all of the background work finish."""
        until = time.monotonic() + self.rng.choice([0.01, 0.05, 0.4])
        self.app.wait(lambda: worker.idle() or time.monotonic() > until)

    def close_mid_run(self):
        self.learn()
        assert self.app.window.close()
        self.app.wait(worker.idle)
        self.apps.append(self.make_app())

    def poke(self):
        """Click, drag or type somewhere on the page or in the dialog."""
        rng, window = self.rng, self.app.window
        area = QApplication.activeModalWidget() or (
            window.side_bar if rng.random() < 0.08 else window.pages[window.page_key]
        )
        usable = [
            w for w in area.findChildren(QWidget) if w.isVisible() and w.isEnabled() and not w.visibleRegion().isEmpty()
        ]
        widgets = [w for w in usable if w.focusPolicy() != Qt.FocusPolicy.NoFocus or rng.random() < 0.05]
        if not widgets:
            return
        widget = rng.choice(widgets)
        surface = widget.viewport() if hasattr(widget, "viewport") else widget
        here, there = (
            QPoint(rng.randrange(surface.width() + 1), int(surface.height() * rng.random() ** 2)) for _ in range(2)
        )
        if isinstance(widget, QLineEdit | QTextEdit):
            widget.selectAll()
            QTest.keyClicks(widget, rng.choice(TYPED))
            QTest.keyClick(widget, Qt.Key.Key_Return)
        elif (draw := rng.random()) < 0.7:
            QTest.mouseClick(surface, Qt.MouseButton.LeftButton, pos=here)
        elif draw < 0.76:
            QTest.mouseDClick(surface, Qt.MouseButton.LeftButton, pos=here)
        elif draw < 0.82 and not isinstance(widget, QAbstractItemView):
            QTest.mousePress(surface, Qt.MouseButton.LeftButton, pos=here)
            QTest.mouseMove(surface, there)
            QTest.mouseRelease(surface, Qt.MouseButton.LeftButton, pos=there)
        else:
            widget.setFocus()
            QTest.keyClick(widget, rng.choice(KEYS))

    def answer_popup(self):
        """Choose something in an open menu or list."""
        if popup := QApplication.activePopupWidget():
            target = popup if isinstance(popup, QMenu) else popup.focusWidget() or popup
            for key in [*[self.rng.choice(KEYS[:2])] * self.rng.randint(1, 5), Qt.Key.Key_Return]:
                QTest.keyClick(target, key)
            while popup := QApplication.activePopupWidget():
                popup.close()

    def check(self):
        app = self.app
        document, page = app.document, app.window.pages[app.window.page_key]
        assert not (failures := [notice.details for notice in app.notices if notice.details]), failures[0]
        run = document.run
        assert document.rule is None or document.rule < len(run.rules)
        assert sum(other.live for other in document.runs) <= document.learning.active
        if page.kinds and page.isVisible() and app.window.page_key != "evaluate":
            words = app.text(page) + "".join(map(cell_words, page.findChildren(QAbstractItemView)))
            own = (*run.model.labels, *(column.name for column in run.model.columns)) if run else ()
            assert not [name for group in GROUPS for name in group if name in words and name not in own], words


def cell_words(view):
    model = view.model()
    if not (view.isVisible() and hasattr(view, "columnWidth")):
        return ""
    cells = [
        model.index(row, column) for row in range(min(model.rowCount(), 5)) for column in range(model.columnCount())
    ]
    return " ".join(str(cell.data(Qt.ItemDataRole.AccessibleTextRole)) for cell in cells)


@pytest.mark.filterwarnings("ignore")
def test_a_random_walk_raises_nothing_and_shows_no_stale_result(make_app, tmp_path, monkeypatch):
    rng = random.Random(SEED)
    walker = Walker(make_app, tmp_path, rng)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(walker.table), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / f"saved{rng.randrange(3)}"), ""))
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)
    closer = QTimer(interval=200)  # for a menu that runs an event loop of its own
    closer.timeout.connect(walker.answer_popup)
    closer.start()
    walker.open_data()
    walker.app.learn()
    try:
        for number in range(STEPS):
            print(number, walker.app.window.page_key, walker.step())
            walker.check()
    finally:
        closer.stop()
