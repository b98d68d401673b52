import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCompleter, QLineEdit

from mlrule_gui.app.state.exporting import export
from mlrule_gui.app.theme import theme
from mlrule_gui.app.window.run_list import summary
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.evaluation.measures import evaluate
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.table import Column, Examples, Table
from mlrule_gui.export.formats import Options
from tests.app.pages.rules_kit import RULES, column_of, drag, point_at, tickets
from tests.app.pages.test_rules_rates import show_tiers


def customers():
    rng = np.random.default_rng(0)
    x = rng.random((2000, 2)).round(3)
    churn = rng.random(2000) < np.select([x[:, 0] > 0.85, x[:, 0] > 0.5], [0.85, 0.3], 0.02)
    return Examples(Table((Column("x"), Column("z")), np.asfortranarray(x)), ("churn",), churn[:, None].astype("u1"))


def open_gains(app):
    page = app.go("rules")
    app.click("Flag more or fewer…")
    return page.panes.gains


def flagged(run, rows, label=0):
    return run.model.predict(rows.examples.table)[:, label]


def test_the_figures_are_of_the_rows_shown_and_say_where_those_are_few(app):
    run, page = show_tiers(app)
    for name, rows in (("Training", run.training), ("Held-out", run.held_out)):
        app.click(name)
        x, churn = rows.examples.table.values("x"), rows.examples.truth[:, 0]
        second = (x > 599) & (x <= 779)
        assert f"precision {churn[second].mean():.0%}" in column_of(page.table, "Precision")[1]
        assert column_of(page.table, "Recall")[1] == f"{churn[second].sum() / churn.sum():.0%}"
        assert column_of(page.table, "Lift")[1] == f"{churn[second].mean() / churn.mean():.1f}×"
        assert column_of(page.table, "Cumulative")[1::2] == [f"{(x > 599).mean():.0%}", "100%"]
    assert ["few rows" in text for text in column_of(page.table, "Precision")] == [True, False, False, False]


def test_a_drag_sets_the_cost_as_one_step_and_everything_follows(app):
    app.use(customers())
    before, tab = app.learn(), open_gains(app)
    drag(app, tab.plot, point_at(tab.plot, 0.1), point_at(tab.plot, 0.5))
    run = app.document.run
    assert run.model == fit(run.training.examples, run.run.settings, Control(1)) != before.model and not run.edits
    assert app.window.side_bar.learner.settings().miss_cost == run.run.settings.miss_cost == tab.cost.value()
    called, truth = flagged(run, run.held_out), run.held_out.examples.truth[:, 0]
    assert called.mean() == pytest.approx(0.5, abs=0.08)
    assert f"Flagging {called.mean():.0%} of the rows catches {called[truth == 1].mean():.0%}" in app.text()
    assert export(run, "text", Options()).text != export(before, "text", Options()).text
    app.press("Ctrl+Z")
    assert app.document.run.run == before.run and not app.document.can_undo
    assert app.window.side_bar.learner.settings() == CompactSettings()


def test_a_budget_splits_a_tier_and_a_cost_joins_it_again(app):
    app.use(customers())
    before, tab = app.learn(), open_gains(app)
    app.click("Budget")
    app.type(tab.budget, "30")
    run = app.document.run
    assert run.run.settings.max_flagged == 0.3 and 0.27 < flagged(run, run.training).mean() <= 0.3
    tab.handle.setFocus()
    app.press("Right")
    assert app.document.run.run.settings.max_flagged == 0.31 and len(app.document.runs) == 1
    app.click(app.button("Cost of a miss", tab))
    app.type(tab.cost, "1")
    assert [rule.body for rule in app.document.run.rules] == [rule.body for rule in before.rules]


def test_one_label_of_a_written_list_is_flagged_by_its_heads(app):
    before = app.use(tickets(), RULES)
    tab = open_gains(app)
    app.choose(tab.label, "urgent")
    tab.handle.setFocus()
    app.press("Home")
    run = app.document.run
    assert not flagged(run, run.held_out, 1).any() and len(run.edits) == 1
    app.press("End")
    assert flagged(app.document.run, run.held_out, 1).all() and tab.label.currentText() == "urgent"
    app.click("Budget")
    app.type(tab.budget, "60")
    run = app.document.run
    assert (run.model.predict(run.held_out.examples.table) == before.model.predict(run.held_out.examples.table)).all()
    assert len(run.rules) == len(RULES)


def test_a_run_shows_its_score_and_its_changed_settings(app):
    app.use(customers())
    for cost in (2.0, 4.0, 6.0, 9.0):
        run = app.learn(CompactSettings(miss_cost=cost))
    runs, rows = app.window.side_bar.runs, run.held_out.examples
    assert runs.score_text(run) == f"{evaluate(rows.truth, run.model.predict(rows.table))['micro_f1']:.1%}"
    assert summary(run).endswith("Cost of a miss: 9")


def test_a_completers_list_has_a_background(app):
    field = QLineEdit(app.window)
    field.setCompleter(completer := QCompleter(["one", "other"], field))
    picture = completer.popup().grab().toImage()
    assert picture.pixelColor(picture.width() - 5, picture.height() - 5) == theme.color("field")


def test_a_moved_handle_is_saved_in_the_project(make_app, tmp_path):
    app, rows = make_app(), customers()
    table = np.c_[rows.table.matrix, rows.truth]
    np.savetxt(path := tmp_path / "churn.csv", table, "%g", ",", header="x,z,churn", comments="")
    app.open(path, ReadOptions(labels=("churn",)))
    app.learn()
    app.type(open_gains(app).cost, "7")
    saved, other = app.save_as(tmp_path / "work.mlrule"), make_app()
    other.open_file(saved)
    run = other.document.run
    assert run.run.settings.miss_cost == 7 and run.guided and run.rules == app.document.run.rules


def test_the_handle_leaves_pinned_rules_as_they_are(app):
    app.use(customers())
    app.learn()
    app.document.annotate(0, "Pin", pinned=True)
    pinned, tab = app.document.run.rules[0], open_gains(app)
    tab.handle.setFocus()
    app.press("End")
    app.press("Home")
    run = app.document.run
    assert run.rules[0] == pinned and flagged(run, run.training).sum() == pinned.rows
    assert f"Flagging {flagged(run, run.held_out).mean():.0%}" in app.text() and "Pinned rules keep" in app.text()
    assert summary(run).endswith("edited · 1 pinned")


def test_names_and_notes_stay_while_the_handle_sets_a_cost_or_splits_a_tier(app):
    app.use(customers())
    body = app.learn().rules[1].body
    app.document.annotate(1, "Name", name="Middle", note="Ask sales")
    tab = open_gains(app)
    for aim, box, text in (("Cost of a miss", tab.cost, "9"), ("Budget", tab.budget, "30")):
        app.click(app.button(aim, tab))
        app.type(box, text)
        run = app.document.run
        assert [(rule.body, rule.name, rule.note) for rule in run.rules if rule.name] == [(body, "Middle", "Ask sales")]
        assert not run.edits
    assert 0.27 < flagged(run, run.training).mean() <= 0.3


def test_a_named_rule_that_a_new_fit_would_drop_stays(app):
    app.use(customers())
    last = len(app.learn(CompactSettings(miss_cost=900.0)).rules) - 1
    app.document.annotate(last, "Name", name="All others")
    app.type(open_gains(app).cost, "1")
    run = app.document.run
    assert run.rules[last].name == "All others" and flagged(run, run.training).mean() < 0.2


def test_one_label_is_scored_in_plain_terms(app):
    app.use(customers())
    run = app.learn()
    app.document.edit(run.rules[:1], "Cut after rule 1")
    page = app.go("rules")
    app.click("Whole list")
    assert not page.filters.label.isVisible() and not page.panes.list_pane.tabs.isTabVisible(
        page.panes.list_pane.tabs.indexOf(page.panes.graph)
    )
    assert "F1" in app.text() and "Accuracy" in app.text() and "Micro" not in app.text() and "Subset" not in app.text()
    tiles = app.go("evaluate").scores.headline.tiles
    assert [tile.title.text() for tile in tiles.values()] == ["Precision", "Recall", "F1", "Lift"]
    truth = run.held_out.examples.truth[:, 0]
    assert (
        tiles["positive_recall"]
        .value.text()
        .startswith(f"{flagged(app.document.run, run.held_out)[truth == 1].mean():.1%}")
    )
    assert f"By flagging {flagged(app.document.run, run.held_out).mean():.1%}" in tiles["positive_recall"].note.text()


def test_a_drag_ends_with_its_run(app):
    app.use(customers())
    app.learn()
    tab = open_gains(app)
    QTest.mousePress(tab.plot, Qt.MouseButton.LeftButton)
    assert tab.handle.isSliderDown()
    app.use(tickets(400), RULES)
    QTest.mouseRelease(app.window, Qt.MouseButton.LeftButton)
    assert tab.isVisible() and "churn" not in app.text(tab) and not tab.handle.isSliderDown()
