from typing import get_args

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mlrule_gui.app.page import Page
from mlrule_gui.app.pages import PAGES
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.navigation import ActionName, PageName
from mlrule_gui.app.theme import saved_mode, theme
from mlrule_gui.app.widgets import questions
from mlrule_gui.app.widgets.basics import Label, tooltip
from mlrule_gui.app.widgets.form import SettingsForm
from mlrule_gui.app.widgets.picker import NamePicker
from mlrule_gui.app.widgets.plot import PlotView
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.engine.learners import LEARNERS
from mlrule_gui.engine.rules import LabelValue, Rule
from tests.tables import random_examples

ask = questions.ask  # the fixtures put a stand-in there


def shown(app, widget):
    widget.setParent(app.window)
    widget.resize(500, 300)
    widget.show()
    widget.raise_()
    app.settle()
    return widget


def test_a_tooltip_shows_markup_as_it_is():
    text = "<img src='x'> &amp; <b>bold</b>"
    assert QTextDocumentFragment.fromHtml(tooltip(text)).toPlainText() == text


@pytest.mark.parametrize("size", [50, 20_000])
def test_a_table_sorts_and_filters_like_plain_python(app, size):
    keys = np.random.default_rng(0).integers(9, size=size).astype(float)
    keys[::7] = np.nan
    view = TableView()
    view.source.show([Field("Key", lambda row: str(keys[row]), lambda: keys)], size)
    shown(app, view)
    app.click_cell(view, 3)
    for sign in (1, -1):
        app.click(view.horizontalHeader().viewport(), QPoint(20, 10))
        expected = sorted(range(size), key=lambda row: np.nan_to_num(sign * keys[row], nan=99))
        assert view.source.rows.tolist() == expected and view.selected_rows().tolist() == [3]
    view.source.filter(np.arange(0, size, 2))
    app.settle()
    assert view.source.rows.tolist() == [row for row in expected if row % 2 == 0] and not len(view.selected_rows())


def test_copied_cells_are_no_formulas(app):
    view = TableView()
    view.source.show([Field("Name", ["=1+1", "-2.5"].__getitem__)], 2)
    shown(app, view).setFocus()
    app.press("Ctrl+A")
    app.press("Ctrl+C")
    assert QGuiApplication.clipboard().text() == "Name\n'=1+1\n-2.5\n"


@pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)
def test_a_form_gives_back_every_preset(app, learner):
    form = SettingsForm(learner.settings())
    for settings in (learner.settings(), *learner.presets.values()):
        form.set(settings)
        assert learner.settings.checked(form.values()) == settings


def test_a_plot_follows_the_theme_reports_clicks_and_is_saved(app, tmp_path):
    def draw(ax, dark):
        ax.figure.set_layout_engine("none")
        ax.set(position=(0, 0, 1, 1), xlim=(0, 10), ylim=(0, 3))
        ax.set_axis_off()

    view, clicks = shown(app, PlotView()), []
    view.pressed.connect(lambda x, y: clicks.append((x, y)))
    view.plot(draw)
    app.menu("Dark")
    assert saved_mode() == "dark" and view.grab().toImage().pixelColor(5, 5) == theme.color("surface")
    app.click(view, QPoint(100, 100))
    assert clicks == [pytest.approx((2, 2))]
    app.files.append(tmp_path / "plot.svg")
    view.save()
    app.settle()
    assert "<svg" in (tmp_path / "plot.svg").read_text()


def test_a_page_works_only_while_visible_and_hides_another_runs_content(app):
    class Probe(Page):
        def build(self):
            return Label()

        def refresh(self, change):
            changes.append(change)
            rules = self.document.run.rules
            self.load(lambda _: f"{len(rules)} rules", self.content.setText)

    changes, rule = [], Rule((), (LabelValue("y0", 1),))
    page = shown(app, Probe(app.document))
    assert "No data yet" in app.text(page) and page.content is None
    app.use(random_examples(0), [rule])
    assert app.text(page) == "1 rules"
    page.hide()
    app.use(random_examples(1), [rule, rule])
    assert changes == [Change.ALL]
    page.show()
    assert app.text(page) == ""
    app.settle()
    assert app.text(page) == "2 rules" and len(changes) == 2


@pytest.mark.parametrize(("key", "answer"), [(Qt.Key.Key_Return, "Save"), (Qt.Key.Key_Escape, None)])
def test_a_question_is_answered_from_the_keyboard(app, key, answer):
    QTimer.singleShot(0, lambda: QTest.keyClick(QApplication.activeModalWidget(), key))
    assert ask(app.window, "Save?", "", "Save", "Don't save") == answer


def test_every_page_and_action_that_can_be_named_exists(app):
    assert tuple(PAGES) == get_args(PageName)
    assert set(get_args(ActionName)) <= app.window.commands.actions.keys()


def test_the_side_bar_shows_each_learners_basic_settings_whole_also_while_learning(app):
    app.open_sample()
    bar = app.window.side_bar
    bar.progress.show()
    bar.message.show()
    for height in (560, 690):  # the scroll bar of the low window narrows the text, and must go again
        app.window.resize(1280, height)
        app.settle()
    for learner in LEARNERS.values():
        bar.learner.set(learner.settings())
        app.settle()
        assert bar.learner.more.visibleRegion().boundingRect() == bar.learner.more.rect(), learner.title


@pytest.mark.parametrize("key", [Qt.Key.Key_Tab, Qt.Key.Key_Down])
def test_names_are_picked_by_keys_alone(app, key):
    picker = NamePicker(["age", "plan", "place"])
    shown(app, picker)
    picker.menu().popup(app.window.pos())
    QTest.keyClicks(picker.menu().focusWidget(), "pla")
    for pressed in (key, Qt.Key.Key_Down, Qt.Key.Key_Space, Qt.Key.Key_Tab):
        QTest.keyClick(picker.menu().focusWidget(), pressed)
    assert picker.chosen == ("place",) and picker.menu().focusWidget() is picker.search
    picker.menu().close()
