import pytest
from msgspec.structs import replace

from mlrule_gui.app.widgets.tree.diagram import BoxKind
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import Threshold
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.seco.settings import BinaryRelevanceSettings, PowersetSettings, SeCoSettings
from tests.tables import random_examples

NOW = "Best head for this body now"


def explore(app, settings, labels=6):
    app.use(random_examples(3, rows=80, features=6, labels=labels))
    run = app.learn(settings)
    return run, app.go("tree").explorer


def best_of(explorer):
    narrated = explorer.panel.diagram.narrated
    return [(narrated.problem.labels[q], value) for q, value in narrated.trace.best], narrated.trace.value


@pytest.mark.parametrize("settings", [SeCoSettings("precision", max_rules=5), SeCoSettings(max_rules=5)])
def test_each_step_of_each_rule_is_replayed_as_it_was_learned(app, settings):
    run, explorer = explore(app, settings)
    for index, rule in enumerate(run.rules):
        app.choose(explorer.rules, explorer.rules.itemText(index))
        assert app.document.rule == index and explorer.heading.text() == "How this head was chosen"
        assert best_of(explorer)[0] == list(rule.head)
        for place, step in enumerate(rule.steps):
            app.choose(explorer.steps, explorer.steps.itemText(place))
            assert best_of(explorer)[1] == step.value


def test_it_opens_on_a_multi_label_head_and_follows_the_selection(app):
    run, explorer = explore(app, SeCoSettings(beta=0.05, max_rules=25))
    first = explorer.rules.currentIndex()
    assert len(run.rules[first].head) > 1
    app.click("Next rule")
    assert app.document.rule == first + 1 == explorer.explained.index
    app.document.select_rule(0)
    app.settle()
    assert best_of(explorer)[0] == list(run.rules[0].head)


def test_other_searches_for_the_same_body_and_opening_a_fold(app):
    _, explorer = explore(app, SeCoSettings(max_rules=3))
    best, cheap, canvas = best_of(explorer), explorer.panel.diagram.narrated.trace.scored, explorer.panel.canvas
    words, skipped = app.text(), sum(box.heads for box in canvas.tree.rects if box.kind == BoxKind.PRUNED)
    assert f"{cheap} of 728 heads scored" in words and f"Of the {skipped} pruned or not allowed" in words
    app.click("Exhaustive")
    assert f"Exhaustive would score {explorer.panel.diagram.narrated.trace.scored - cheap};" in words
    assert best_of(explorer) == best and explorer.panel.diagram.narrated.trace.scored > 5 * cheap
    assert "The learner used “Automatic”" in app.text()
    before = len(canvas.tree.rects)
    fold = next(box for box in canvas.tree.rects if box.kind == BoxKind.FOLDED)
    canvas.reveal(fold.key)
    app.click(canvas, canvas.rect_of(fold).center().toPoint())
    assert len(canvas.tree.rects) > before
    app.click("Fold up again")
    assert len(canvas.tree.rects) == before


def test_after_an_edit_it_does_not_claim_to_replay(app):
    run, explorer = explore(app, SeCoSettings(max_rules=4))
    first, second, *rest = run.rules
    app.document.edit([first, replace(second, enabled=False), *rest], "Switch off rule 2", select=2)
    app.settle()
    assert explorer.heading.text() == NOW and "rules before it have changed" in app.text()
    app.document.select_rule(0)
    app.settle()
    assert explorer.heading.text() != NOW


@pytest.mark.parametrize(
    "settings", [SeCoSettings(heads="single", max_rules=3), BinaryRelevanceSettings(), PowersetSettings(max_rules=6)]
)
def test_a_head_that_was_fixed_first_says_so(app, settings):
    _, explorer = explore(app, settings, labels=3)
    assert explorer.heading.text() == NOW and "No head was searched" in app.text()
    assert explorer.panel.diagram


def test_a_written_rule_that_covers_nothing(app):
    examples = random_examples(3, rows=40, features=6)
    numeric = next(column.name for column in examples.table.columns if column.kind == "numeric")
    app.use(examples, [Rule((Threshold(numeric, ">", 1e9),), (LabelValue("y0", 1),))])
    app.go("tree")
    assert "by hand" in app.text() and "0 training rows" in app.text()
    app.click("Automatic")
    assert "by hand" in app.text() and "this body has no head" in app.text()
    app.click("Open in the lab")
    assert "this body has no head" in app.window.pages["lab"].tabs.tab("search").panel.caption.text()


def test_a_compact_rule_shows_what_each_change_does_to_the_list(app):
    run, explorer = explore(app, CompactSettings())
    rule, canvas = explorer.explained.rule, explorer.panel.canvas
    assert explorer.heading.text() == "How this head was chosen" and "whole list" in explorer.origin.text()
    changes = {box.title: box for box in canvas.tree.root.children}
    assert {f"drop {label}" for label, _ in rule.head} < changes.keys() and len(changes) == 7
    app.click(canvas, canvas.rect_of(changes[f"drop {rule.head[0].label}"]).center().toPoint())
    assert "sets {} right, {} wrong".format(*rule.counts[0]) in app.text()
    app.click("Decompose")
    assert explorer.heading.text() == NOW and "not by a head search" in app.text()
    app.click("Whole list")
    app.document.edit([*run.rules[1:], run.rules[0]], "Move rule 1", select=0)
    app.settle()
    assert "have changed since" in explorer.origin.text()


def test_an_empty_list_points_to_the_lab(app):
    app.use(random_examples(0), [])
    app.go("tree")
    app.click("Open the lab")
    assert app.window.pages["lab"].isVisible()


def test_open_in_the_lab_says_how_it_cut_the_rule_down(app):
    explore(app, SeCoSettings("precision", max_rules=2), labels=9)
    app.click("Open in the lab")
    exercise = app.window.pages["lab"].tabs.state.exercise
    assert exercise.problem.truth.shape == (12, 6) and exercise.settings.heuristic == "precision"
    assert "Cut down to" in app.text() and "6 of the 9 labels" in app.text()
