"""A seeded walk of user actions, which often outruns the window. MLRULE_WALK_STEPS and MLRULE_WALK_SEED set it."""

import os
import random
import time
from collections import Counter
from contextlib import suppress

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QMimeData, QPoint, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QContextMenuEvent, QDesktopServices, QDragEnterEvent, QDropEvent, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QTabBar,
    QTextEdit,
    QWidget,
)

from mlrule_gui.app import worker
from mlrule_gui.app.pages import PAGES
from mlrule_gui.app.state.rows import Example
from mlrule_gui.app.widgets import questions
from mlrule_gui.app.widgets.tree.large_type import type_size
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.conditions import Category, DatePart, Formula, Includes, Mentions, Threshold
from mlrule_gui.engine.learners import LEARNERS
from mlrule_gui.errors import InputError
from mlrule_gui.export.validation import check_run

STEPS = int(os.environ.get("MLRULE_WALK_STEPS", 200))
SEED = int(os.environ.get("MLRULE_WALK_SEED", 0))

# Runs on the one file predict either group of labels, so a name of the other group on screen gives a stale page away.
GROUPS = [tuple(f"{group}{suffix}" for suffix in ("<b>", " & $x$", "3")) for group in ("Ash", "Oak")]
WORDS = ["refund", "Refunded", "card", "not", "my", "is", "<i>late</i>", "😀", "שלום", "money", "back"]
PLACES = ["Japan", "Peru", "New Zealand", "C++"]
KINDS = {"at": "time", "took": "duration", "message": "words", "places": "list"}
TYPED = [
    "1", "0.5", "-3", "a", "<b>", "1e999", "2024-05-09", " ", "", "refund*", "not, card", "18:30", "2 h", "10%", "2/3",
    "size / weight", "size > 0", "kind = a OR places includes Peru", "message men", "IF ki",
]  # fmt: skip
BODIES = ["size > 0.2 AND kind <> 'b'", "size / weight < 0 OR kind = 'c'", "took > '1 h'", "kind = 'z'"]
KEYS = [Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Space, Qt.Key.Key_Return]
KEYS += [Qt.Key.Key_Delete, Qt.Key.Key_End, Qt.Key.Key_Tab, Qt.Key.Key_Escape, Qt.Key.Key_F2, Qt.Key.Key_1]
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
MODIFIERS = [*[PLAIN] * 6, Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier]


def write_table(path, rng, rows, drifted=False, labelled=True):
    """It has every kind of column."""
    names = ["id", "customer", "size", "weight", "kind", "day", "at", "took", "message", "places"]
    lines = [",".join([*names, *["colour", *GROUPS[0], *GROUPS[1]] * labelled])]
    for number in range(rows):
        size, kind, day, hour = (
            rng.gauss(0, 1),
            rng.choice("abc" + "d" * drifted),
            rng.randint(1, 28),
            rng.randrange(24),
        )
        words, places = rng.sample(WORDS, rng.randint(0, 7)), rng.sample(PLACES, rng.randint(0, 3))
        truth = [(size > 0) != drifted or "refund" in words, size > 0 and kind == "a", day > 20 or "Peru" in places]
        truth += [kind == "bd"[drifted], "card" in words and "not" not in words, hour > 17 and day > 9]
        cells = [f"R{number}", f"C{number // 3}", f"{size:.2f}" * (number % 11 != 0), str(rng.randrange(9)), kind]
        cells += [f"2024-05-{day:02}", f"{hour:02}:30", f"{rng.randint(1, 200)} min", " ".join(words), ";".join(places)]
        answers = (str(int(holds != (rng.random() < 0.05))) for holds in truth)
        lines.append(",".join([*cells, *[["red", "green", "blue"][sum(truth[:2])], *answers] * labelled]))
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def name_of(control):
    """The same for a control that is built anew, and for the lines of a list."""
    caption = control.text() if isinstance(control, QAbstractButton | QAction) else ""
    own = control.key().toString() if isinstance(control, QShortcut) else "".join(filter(str.isalpha, caption[:8]))
    owner = control
    while owner.parent() and type(owner).__module__.startswith(("PySide6", "mlrule_gui.app.widgets")):
        owner = owner.parent()
    return type(owner).__name__, type(control).__name__, own or control.property("accessibleName")


class Walker:
    def __init__(self, make_app, folder, rng):
        self.make_app, self.folder, self.rng = make_app, folder, rng
        self.table = write_table(folder / "table.csv", rng, 90)
        write_table(folder / "later.csv", rng, 150, drifted=True)
        write_table(folder / "unlabelled.csv", rng, 20, drifted=True, labelled=False)
        self.apps, self.uses = [make_app()], Counter()

    @property
    def app(self):
        return self.apps[-1]

    def step(self):
        if not self.app.window.isVisible():  # it closes at once, or when a save has finished
            self.app.wait(worker.idle)
            self.apps.append(self.make_app())
        weights = {self.poke: 100, self.trigger: 6, self.turn_page: 5, self.pause: 5, self.learn: 2, self.edit: 3}
        weights |= {self.select: 4, self.relabel: 1, self.drop_file: 0.7, self.copy: 2, self.close_mid_run: 0.1}
        if dialog := QApplication.activeModalWidget():
            weights = {self.poke: 8, self.pause: 1, dialog.reject: 1.5}
        elif not self.app.document.split:
            weights[self.open_data] = 30
        elif not self.app.document.run:
            weights[self.learn] = 30
        elif self.app.document.rule is None or self.app.document.example is None:
            weights[self.select] = 15
        action = self.rng.choices(list(weights), list(weights.values()))[0]
        print(self.app.window.page_key, action.__name__, end=" ")
        action()
        QApplication.processEvents()
        self.answer_popup()
        if self.rng.random() < 0.8:
            self.pause()
        seen = ()
        while seen != (seen := self.app.document.run and self.app.document.run.key):
            QApplication.processEvents()  # a page gets one turn of the event loop to follow a switch of run
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def least_used(self, controls):
        """A random one, and the more likely the less it has been used. So the walk goes where it has not been."""
        names = list(map(name_of, controls))
        alike = Counter(names)
        (place,) = self.rng.choices(range(len(names)), [1 / alike[name] / (1 + self.uses[name]) ** 2 for name in names])
        self.uses[names[place]] += 1
        print(*names[place], end=" ")
        return controls[place]

    def some_file(self, filters=""):
        """Mostly one that a dialog with these filters would show."""
        paths = sorted(path for path in self.folder.glob("*.*") if not path.name.startswith("."))
        shown = [path for path in paths if f"*{path.suffix}" in filters.partition(";;")[0]]
        return str(self.rng.choice(shown if shown and self.rng.random() < 0.9 else paths))

    def some_rules(self):
        run, rng = self.app.document.run, self.rng
        label, body = rng.choice(run.model.labels if run else ["none"]), rng.choice(BODIES)
        sql = f'CASE WHEN {body} THEN 1 END AS "{label}"'
        return rng.choice([sql, *(f'IF {test} THEN "{label}" (pinned)' for test in (body, self.condition()))])

    def read_options(self):
        """Three labels, one label or classes, now and then with a group, a time or weights."""
        rng, columns = self.rng, ["colour", *GROUPS[0], *GROUPS[1]]
        group = rng.choice(GROUPS)
        options = ReadOptions(
            **rng.choice([{"labels": group}] * 2 + [{"labels": group[:1]}] * 2 + [{"target": "colour"}])
        )
        roles = rng.choice([{}, {}, {"group": "customer"}, {"time": "day"}, {"weight": "weight"}, {}])
        return replace(options, **roles, kinds=KINDS, ignore=tuple(sorted({*columns} - {*options.label_columns})))

    def open_data(self):
        self.app.document.loading.open_data(self.table, self.read_options())
        self.pause()

    def drop_file(self):
        data, window = QMimeData(), self.app.window
        data.setUrls([QUrl.fromLocalFile(self.some_file())])
        for event in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(window, event(window.rect().center(), Qt.DropAction.CopyAction, data, LEFT, PLAIN))

    def copy(self):
        """Rules or a label matrix, for a later paste."""
        QApplication.clipboard().setText(self.rng.choice([self.some_rules(), "p\tq\n1\t0\n1\t1\n0\t1"]))

    def relabel(self):
        if (data := self.app.document.dataset) and data.path == self.table:
            self.app.document.loading.set_read_options(self.read_options())
        else:
            self.open_data()
        self.pause()
        self.learn()

    def learn(self):
        learner = LEARNERS[self.rng.choice([*LEARNERS, *["compact"] * 5, "seco", "seco"])]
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
                document.edit([*rng.choice(changes), *rules], "Edit", select=0 if rules else None)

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
        if document.runs and rng.random() < 0.2:
            document.select_run(rng.choice(document.runs).key)
        elif document.run and document.run.row_sets:
            rows = rng.choice(document.run.row_sets)
            document.select_example(Example(rows, rng.randrange(len(rows))))
            document.select_rule(rng.randrange(len(document.run.rules) + 1))

    def turn_page(self):
        """The more controls a page has, the more often it gets its turn."""
        window = self.app.window
        sizes = [len(window.pages[key].findChildren(QWidget)) if key in window.pages else 300 for key in PAGES]
        window.tabs.setCurrentIndex(self.rng.choices(range(len(PAGES)), sizes)[0])

    def trigger(self):
        """An entry of the menu bar, or a shortcut."""
        window = self.app.window
        entries = [entry for menu in window.menuBar().findChildren(QMenu) for entry in menu.actions()]
        entries += [entry for menu in entries if menu.menu() for entry in menu.menu().actions()]
        entries += [entry for widget in self.usable(window) for entry in widget.actions()]
        entries = [entry for entry in entries if entry.isEnabled() and entry.text() and not entry.menu()]
        entries = [entry for entry in entries if entry.menuRole() != QAction.MenuRole.QuitRole]
        keys = [key for key in window.findChildren(QShortcut) if key.isEnabled() and key.parent().isVisible()]
        chosen = self.least_used([*entries, *keys])
        chosen.trigger() if isinstance(chosen, QAction) else chosen.activated.emit()

    def pause(self):
        """Let some or all of the background work finish."""
        until = time.monotonic() + self.rng.choice([0.01, 0.05, 0.4, 2])
        self.app.wait(lambda: worker.idle() or time.monotonic() > until)

    def close_mid_run(self):
        self.learn()
        self.app.window.close()

    def usable(self, area):
        return [widget for widget in area.findChildren(QWidget) if widget.isVisible() and widget.isEnabled()]

    def poke(self, area=None):
        """Use some control of the window or of the dialog."""
        rng, window = self.rng, self.app.window
        page = window.centralWidget() if rng.random() < 0.08 else window.pages[window.page_key]
        widgets = [
            widget
            for widget in self.usable(area or QApplication.activeModalWidget() or page)
            if widget.focusPolicy() != Qt.FocusPolicy.NoFocus
            or isinstance(widget, QAbstractButton)
            or "mousePressEvent" in vars(type(widget))
        ]
        if not widgets:
            return
        widget = self.least_used(widgets)
        if isinstance(widget, QAbstractButton):
            QTest.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))
        elif isinstance(widget, QLineEdit | QTextEdit | QPlainTextEdit) and not widget.isReadOnly():
            self.type(widget)
        elif isinstance(widget, QTabBar) and widget.count():
            self.uses[name_of(widget)] -= 1 - 1 / widget.count()
            QTest.mouseClick(widget, LEFT, pos=widget.tabRect(rng.randrange(widget.count())).center())
        else:
            self.uses[name_of(widget)] -= 0.5  # there are many ways to use it
            self.point_at(widget)

    def type(self, field):
        rng = self.rng
        field.setFocus()
        if isinstance(field, QPlainTextEdit) and rng.random() < 0.7:
            field.appendPlainText(self.some_rules())
            return
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Backspace)
        QTest.keyClicks(field, rng.choice(TYPED))
        if rng.random() < 0.8:
            QTest.keyClick(field, rng.choice([Qt.Key.Key_Return] * 3 + [Qt.Key.Key_Tab]))

    def point_at(self, widget):
        """Click, drag, ask for a menu or press a key."""
        rng, surface = self.rng, widget.viewport() if hasattr(widget, "viewport") else widget
        here, there = (
            QPoint(rng.randrange(surface.width() + 1), int(surface.height() * rng.random() ** 2)) for _ in range(2)
        )
        if (draw := rng.random()) < 0.55:
            QTest.mouseClick(surface, LEFT, rng.choice(MODIFIERS), here)
        elif draw < 0.62:
            QTest.mouseDClick(surface, LEFT, pos=here)
            QTest.mouseRelease(surface, LEFT, pos=here)
        elif draw < 0.75 and not isinstance(widget, QAbstractItemView):  # which would start a drag that never ends
            QTest.mousePress(surface, LEFT, pos=here)
            QTest.mouseMove(surface, there)
            QTest.mouseRelease(surface, LEFT, pos=there)
        elif draw < 0.83:
            QTimer.singleShot(0, self.answer_popup)  # some of Qt's menus run an event loop of their own
            event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, here, surface.mapToGlobal(here))
            QApplication.sendEvent(surface, event)
        else:
            widget.setFocus()
            QTest.keyClick(widget, rng.choice(KEYS), rng.choice(MODIFIERS))

    def answer_popup(self):
        """Choose something in an open menu or list, and in the menu that this opens."""
        for _ in range(3):
            if not (popup := QApplication.activePopupWidget()):
                return
            if not isinstance(popup, QMenu):
                for key in [*[self.rng.choice(KEYS[:2])] * self.rng.randint(1, 5), Qt.Key.Key_Return]:
                    QTest.keyClick(popup.focusWidget() or popup, key)
            elif self.usable(popup):
                self.poke(popup)
            elif entries := [e for e in popup.actions() if e.isEnabled() and e.isVisible() and not e.isSeparator()]:
                popup.setActiveAction(self.least_used(entries))
                QTest.keyClick(popup, Qt.Key.Key_Return)
        while popup := QApplication.activePopupWidget():
            popup.close()

    def check(self):
        app = self.app
        document, page = app.document, app.window.pages[app.window.page_key]
        assert not (failures := [notice.details for notice in app.notices if notice.details]), failures[0]
        run = document.run
        assert document.rule is None or document.rule < len(run.rules)
        if run and not run.live:
            check_run(run.run)
        assert sum(other.live for other in document.runs) <= document.learning.active
        if page.kinds and app.window.page_key != "evaluate" and not QApplication.activeModalWidget():
            words = app.text(page) + "".join(map(cell_words, page.findChildren(QAbstractItemView)))
            own = (*run.model.labels, *(column.name for column in run.model.columns)) if run else ()
            own += tuple(field.toPlainText() for field in page.findChildren(QPlainTextEdit))  # an error may quote it
            if run and run.new_file:  # saved predictions have columns that are named after labels
                own += tuple(run.new_file.rows.dataset.passed)
            assert not [name for group in GROUPS for name in group if name in words and name not in str(own)], words


def cell_words(view):
    model = view.model()
    if not (view.isVisible() and hasattr(view, "columnWidth")):
        return ""
    cells = [
        model.index(row, column) for row in range(min(model.rowCount(), 5)) for column in range(model.columnCount())
    ]
    return " ".join(str(cell.data(Qt.ItemDataRole.AccessibleTextRole)) for cell in cells)


@pytest.mark.filterwarnings("ignore")
def test_a_random_walk_raises_nothing_and_shows_no_stale_result(make_app, qtbot, tmp_path, monkeypatch):
    rng = random.Random(SEED)
    walker = Walker(make_app, tmp_path, rng)

    def save_as(parent, title, start, filters):
        return str(tmp_path / f"saved{rng.randrange(3)}"), rng.choice(filters.split(";;"))

    with monkeypatch.context() as patch, qtbot.capture_exceptions() as raised:
        patch.setattr(QFileDialog, "getOpenFileName", lambda *asked: (walker.some_file(asked[3]), ""))
        patch.setattr(QFileDialog, "getSaveFileName", save_as)
        patch.setattr(questions, "ask", lambda parent, question, detail, *answers: rng.choice([*answers, None]))
        patch.setattr(QDesktopServices, "openUrl", lambda url: True)
        walker.open_data()
        walker.app.settle()
        walker.app.learn()
        for number in range(STEPS):
            print(f"\n{number}", end=" ")
            walker.step()
            if raised:
                raise raised[0][1]
            walker.check()
    type_size.set_large(False)
