"""A real window, driven as a user would drive it. A test fails if it leaks a thread or meets an unforeseen error."""

import gc
import time
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLabel

from mlrule_gui.app import worker
from mlrule_gui.app.pages import PAGES
from mlrule_gui.app.state import recovery
from mlrule_gui.app.state.content import Content
from mlrule_gui.app.state.rows import HoldoutChoice, Split
from mlrule_gui.app.state.runs import NamedRun, new_key
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets import questions
from mlrule_gui.app.widgets.plot import PlotView
from mlrule_gui.app.widgets.tree.large_type import type_size
from mlrule_gui.app.window.main_window import MainWindow
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.run import Run


class Driver:
    def __init__(self, window):
        self.window, self.document = window, window.document
        self.notices = []
        self.files, self.answers, self.questions = [], [], []  # what the next dialogs get, and what was asked
        self.document.noticed.connect(self.notices.append)

    def wait(self, condition, seconds=600):
        """The limit only ends a hang; it allows for compiling kernels on a busy machine."""
        deadline = time.monotonic() + seconds
        while QApplication.processEvents() or not condition():
            assert time.monotonic() < deadline, "the window never got there"
            time.sleep(0.002)

    def settle(self):
        """Wait until no job, refresh or drawing is left."""

        def quiet():
            parts = [*self.window.pages.values(), *self.window.findChildren(PlotView)]
            return worker.idle() and all(part.settled for part in parts)

        for _ in range(2):
            self.wait(quiet)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def open(self, path, options=None):
        """Open a data file, without the preview."""
        self.document.loading.open_data(Path(path), options, lambda: self.window.go("data"))
        self.settle()
        return self.document.split

    def open_sample(self, place=0):
        from mlrule_gui.data.samples import SAMPLES

        return self.open(SAMPLES[place].path, SAMPLES[place].read_options)

    def use(self, examples, rules=None, share=0.25):
        """Show made-up `Examples` and, if rules are given, a run of them. No learner or reader is needed."""
        known = examples.truth.sum(axis=1) >= 0
        split = Split.of(Dataset(examples.table, examples.labels, examples.truth, known), HoldoutChoice(share=share))
        self.document.reset(Content(split))
        if rules is not None:
            training = split.training.examples
            model = DecisionList.of(rules, training).counted(training)
            run = Run(CompactSettings(), model, fingerprint=training.fingerprint, training_rows=len(training))
            self.document.put(NamedRun(new_key(), "Given rules", run, split), show=True)
        self.settle()
        return self.document.run

    def learn(self, settings=None):
        """Press Learn, and return the finished run."""
        if not self.window.side_bar.isVisible():
            self.go("rules")
        if settings:
            self.window.side_bar.learner.set(settings)
        self.click(self.window.side_bar.learn_button)
        return self.document.run

    def go(self, key):
        """Click a page's tab, and return the page."""
        tabs = self.window.tabs
        self.click(tabs, tabs.tabRect(list(PAGES).index(key)).center())
        return self.window.pages[key]

    def button(self, text, within=None):
        """The visible button with this text or accessible name."""
        buttons = (within or QApplication.activeModalWidget() or self.window).findChildren(QAbstractButton)
        found = [b for b in buttons if b.isVisible() and text in (b.text(), b.accessibleName())]
        assert found, f"no button {text!r} among {[b.text() for b in buttons if b.isVisible()]}"
        return found[-1]

    def click(self, target, at=None, settle=True):
        """Click a widget, or the button with this text."""
        widget = self.button(target) if isinstance(target, str) else target
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())
        if settle:
            self.settle()

    def click_cell(self, view, line, column=0):
        index = view.model().index(line, column)
        view.scrollTo(index)
        self.click(view.viewport(), view.visualRect(index).center())

    def choose(self, combo, text):
        """Pick a combo box's entry from its popup."""
        assert combo.findText(text) >= 0, [combo.itemText(i) for i in range(combo.count())]
        combo.showPopup()
        combo.view().setCurrentIndex(combo.model().index(combo.findText(text), 0))
        QTest.keyClick(combo.view(), Qt.Key.Key_Return)
        self.settle()

    def choose_from(self, menu, text):
        """Click an entry of a button's menu."""
        menu.popup(self.window.pos())
        action = next(action for action in menu.actions() if action.text() == text)
        self.click(menu, menu.actionGeometry(action).center())

    def pick_names(self, picker, *names):
        """Tick exactly these names in a `NamePicker`."""
        picker.menu().popup(self.window.pos())
        for name in set(picker.chosen) ^ set(names):
            picker.list.setCurrentItem(picker.list.findItems(name, Qt.MatchFlag.MatchExactly)[0])
            QTest.keyClick(picker.list, Qt.Key.Key_Space)
        picker.menu().close()
        assert set(picker.chosen) == set(names)

    def pick_run(self, name):
        """Click a run in the side bar."""
        runs = self.window.side_bar.runs
        self.click_cell(runs, runs.row(runs.findItems(name, Qt.MatchFlag.MatchExactly)[0]))

    def save_as(self, path):
        self.files.append(path)
        self.press("Ctrl+Shift+S")
        return path

    def open_file(self, path, settle=True):
        self.files.append(path)
        self.press("Ctrl+O", settle)

    def type(self, widget, text, enter=True):
        """Replace a field's text."""
        widget.setFocus()
        widget.selectAll()
        QTest.keyClick(widget, Qt.Key.Key_Delete)
        QTest.keyClicks(widget, text)
        if enter:
            QTest.keyClick(widget, Qt.Key.Key_Return)
        self.settle()

    def press(self, keys, settle=True):
        """Press keys such as "Ctrl+Z" where the focus is."""
        window = QApplication.activeModalWidget() or self.window
        if not window.isActiveWindow():
            window.activateWindow()
            self.wait(window.isActiveWindow)
        QTest.keySequence(window.focusWidget() or window, keys)
        if settle:
            self.settle()

    def menu(self, text):
        """Choose an entry of the menu bar by its words."""
        action = next(action for action in self.window.findChildren(QAction) if action.iconText().rstrip("…") == text)
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def text(self, within=None):
        """What the visible labels say."""
        labels = (within or self.window).findChildren(QLabel)
        return "\n".join(label.text() for label in labels if label.isVisible() and label.text())


@pytest.fixture(scope="session")
def themed(qapp):
    """As in the app, garbage is collected on the GUI thread alone."""
    qapp.setOrganizationName("mlrule-gui")
    qapp.setApplicationName("mlrule-gui")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    theme.apply("light")


@pytest.fixture
def make_app(themed, qtbot, tmp_path, monkeypatch):
    """Opens windows that share this test's settings, and returns each one's driver."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(recovery, "folder", lambda: tmp_path / "recovery")
    gc.disable()
    drivers = []

    def driver_of(widget):
        return next((driver for driver in drivers if driver.window is widget.window()), drivers[-1])

    def next_file(parent, *args):
        driver = driver_of(parent)
        return (str(driver.files.pop(0)) if driver.files else "", "")

    def next_answer(parent, question, detail, *answers):
        driver = driver_of(parent)
        driver.questions.append(question)
        assert not driver.answers or driver.answers[0] in (*answers, None)
        return driver.answers.pop(0) if driver.answers else answers[-1]

    monkeypatch.setattr(QFileDialog, "getOpenFileName", next_file)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", next_file)
    monkeypatch.setattr(questions, "ask", next_answer)

    def make():
        window = MainWindow()
        drivers.append(Driver(window))
        window.resize(1280, 690)
        window.show()
        drivers[-1].settle()
        return drivers[-1]

    yield make
    for driver in drivers:
        driver.answers.clear()
        for dialog in driver.window.findChildren(QDialog):
            dialog.reject()
        assert driver.window.close()
        driver.wait(worker.idle)
        driver.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    theme.apply("light")
    gc.collect(0)
    gc.enable()
    assert not [notice.details for driver in drivers for notice in driver.notices if notice.details]


@pytest.fixture
def app(make_app):
    return make_app()


@pytest.fixture
def lab(app):
    yield app.go("lab").tabs
    type_size.set_large(False)
