"""Improving a rule, and suggesting one for some errors."""

import dataclasses

import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QPushButton

from mlrule_gui.app.pages.rules.effect import Effect
from mlrule_gui.app.state.runs import new_key
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.analysis.changes import changed_predictions
from mlrule_gui.engine.rules import LabelValue
from tests.app.pages.rules_kit import RULES, tickets


def take_first(app, page):
    app.click(next(made for made in page.panes.suggestions.findChildren(QPushButton) if made.isVisible()))


def wrong_cells(run):
    examples = run.training.examples
    return (run.model.predict(examples.table) != examples.truth).sum(axis=0).tolist()


def test_a_suggested_threshold_has_the_effect_that_it_states_and_is_undone(app):
    before = app.use(tickets(400), (RULES[0], replace(RULES[1], name="Late"), *RULES[2:]))
    page = app.go("rules")
    app.click_cell(page.table, 1, 1)
    app.click("Improve this rule")
    stated = app.text(page.panes.suggestions)
    assert "Improve rule 2" in stated and "Change hours > 30 to hours > 50" in stated
    take_first(app, page)
    run = app.document.run
    for rows in run.row_sets:
        predictions = (each.model.predict(rows.examples.table) for each in (before, run))
        assert f"{changed_predictions(*predictions, rows.examples.truth, None).better} rows better, 0 worse" in stated
    assert not any(wrong_cells(run)) and run.rules[1].name == "Late" and run.guided
    assert "No change helps" in app.text(page.panes.suggestions)
    app.press("Ctrl+Z")
    assert app.document.run.rules == before.rules and app.text(page.panes.suggestions) == stated


def test_a_rule_for_a_rules_own_errors_goes_above_it(app):
    app.use(tickets(400), RULES)
    page = app.go("rules")
    app.click_cell(page.table, 1, 1)
    app.click("Suggest a rule for its errors")
    take_first(app, page)
    assert app.document.run.rules[1].head == (LabelValue("urgent", 0),) and not any(wrong_cells(app.document.run))


def test_evaluate_suggests_a_rule_for_the_selected_label(app):
    app.use(tickets(400), RULES[:2])
    scores = app.go("evaluate").scores
    app.click_cell(scores.labels, 3, 0)
    app.click("Suggest a rule")
    page = app.window.pages["rules"]
    assert "For the errors of escalate" in app.text(page.panes.suggestions)
    take_first(app, page)
    assert wrong_cells(app.document.run)[3] == 0 < wrong_cells(app.document.run)[2]


@pytest.mark.parametrize(
    ("outcome", "literal"), [("False negatives", ("billing", 1)), ("False positives", ("urgent", 0))]
)
def test_predictions_suggests_a_rule_for_the_errors_that_it_lists(app, outcome, literal):
    app.use(tickets(400), RULES[:2])
    predictions = app.go("predictions")
    assert not predictions.suggest.isVisible()
    app.choose(predictions.browser.outcome, outcome)
    app.choose(predictions.browser.label, literal[0])
    app.click("Suggest a rule for these errors")
    suggestions = app.window.pages["rules"].panes.suggestions.tab.suggestions
    assert {found.edit.after.head for found in suggestions} == {(literal,)}
    assert suggestions[0].effects[0].words.endswith(" 0 worse")


def test_a_search_on_held_out_rows_narrows_the_training_errors_alike(app):
    app.use(tickets(400), RULES[:2])
    predictions = app.go("predictions")
    app.choose(predictions.browser.outcome, "False negatives")
    app.type(predictions.browser.search, "escalate")
    app.click("Suggest a rule for these errors")
    pane, training = app.window.pages["rules"].panes.suggestions, app.document.run.training
    assert "For the misses that pass the filters" in app.text(pane) and pane.tab.suggestions
    assert pane.tab.errors.among(training).tolist() == training.examples.truth[:, 3].nonzero()[0].tolist()


def test_weighted_classes_get_a_rule_that_stops(app, tmp_path):
    lines = [f"{size},{'abc'[size // 20]},{1 + size % 4}\n" for size in range(60)]
    (tmp_path / "sizes.csv").write_text("".join(["size,kind,count\n", *lines]))
    app.open(tmp_path / "sizes.csv", ReadOptions(target="kind", weight="count", ids=()))
    page = app.go("rules")
    app.click("Start an empty list")
    app.click_cell(app.go("evaluate").scores.labels, 1, 0)
    app.click("Suggest a rule")
    stated = app.text(page.panes.suggestions)
    take_first(app, page)
    (rule,) = app.document.run.rules
    assert rule.stops and rule.head == (("b", 1),) and f"{rule.counts[0][0]} rows better" in stated


def test_an_empty_list_gets_suggestions(app):
    app.use(tickets(400))
    page = app.go("rules")
    app.click("Start an empty list")
    app.go("evaluate")
    app.click("Suggest a rule")
    take_first(app, page)
    assert len(app.document.run.rules) == 1 and "Add a rule" in app.text(page.panes.suggestions)


def test_a_change_too_small_to_show_gets_no_arrow():
    assert Effect({"f": 0.9051}, {"f": 0.9052}, 1, "").score_change("f") == ("90.5% → 90.5%", "")


def test_suggestions_for_errors_end_with_their_run(app):
    run = app.use(tickets(400), RULES[:2])
    app.click_cell(app.go("evaluate").scores.labels, 3, 0)
    app.click("Suggest a rule")
    app.click("As text")
    app.document.put(dataclasses.replace(run, key=new_key()), show=True)
    app.settle()
    assert not app.window.pages["rules"].panes.suggestions.isVisible()
    assert not [notice for notice in app.notices if notice.level == "error"]
