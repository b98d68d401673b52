import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.widgets.tree.canvas import READABLE, Canvas
from mlrule_gui.app.widgets.tree.diagram import Box, BoxKind
from mlrule_gui.app.widgets.tree.large_type import type_size
from mlrule_gui.app.widgets.tree.layout import UNSCORED, Layout
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import Threshold
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.seco.settings import BinaryRelevanceSettings, PowersetSettings, SeCoSettings
from mlrule_gui.engine.table import Column, Examples, Table
from tests.tables import random_examples

NOW = "Best head for this body now"
THESIS = "The thesis's pruned search for this body"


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
    app.click("Automatic")
    for index, rule in enumerate(run.rules):
        app.choose(explorer.rules, explorer.rules.itemText(index))
        assert app.document.rule == index and explorer.heading.text() == "How this head was chosen"
        assert best_of(explorer)[0] == list(rule.head)
        for place, step in enumerate(rule.steps):
            app.choose(explorer.steps, explorer.steps.itemText(place))
            assert best_of(explorer)[1] == step.value


def test_it_opens_on_a_rule_that_predicts_a_label_and_follows_the_selection(app):
    run, explorer = explore(app, SeCoSettings(beta=0.05, max_rules=25))
    first = explorer.rules.currentIndex()
    assert first == explorer.explained.index and any(value for _, value in run.rules[first].head)
    app.click("Next rule")
    assert app.document.rule == first + 1 == explorer.explained.index
    app.document.select_rule(0)
    app.settle()
    assert best_of(explorer)[0] == list(run.rules[0].head)


def test_news_of_progress_does_not_keep_the_last_runs_tree_in_view(app):
    _, explorer = explore(app, SeCoSettings(max_rules=2))
    progress = QTimer(interval=0)  # it is due before the page's own timer, as a worker's may be
    progress.timeout.connect(lambda: app.document.changed.emit(Change.STATUS))
    progress.start()
    app.document.select_run(None)  # as Learn does
    QApplication.processEvents()
    progress.stop()
    assert not explorer.isVisible()


def test_other_searches_for_the_same_body_and_opening_a_fold(app):
    _, explorer = explore(app, SeCoSettings(max_rules=3))
    assert explorer.heading.text() == THESIS and explorer.searches.value == "prune"  # its own search has one level
    app.click("Automatic")
    best, cheap, canvas = best_of(explorer), explorer.panel.diagram.narrated.trace.scored, explorer.panel.canvas
    words, skipped = app.text(), sum(box.heads for box in canvas.tree.rects if box.kind in UNSCORED)
    assert f"{cheap} of {cheap + skipped} heads scored" in words and f"the {skipped} shaded heads" in words
    app.click("Exhaustive")
    assert explorer.panel.diagram.narrated.trace.scored == cheap + skipped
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
    app.document.edit([replace(first, name="First"), second, *rest], "Name rule 1", select=2)
    app.settle()
    assert explorer.heading.text() != NOW


@pytest.mark.parametrize(
    "settings", [SeCoSettings(heads="single", max_rules=3), BinaryRelevanceSettings(), PowersetSettings(max_rules=6)]
)
def test_a_head_that_was_fixed_first_says_so(app, settings):
    _, explorer = explore(app, settings, labels=3)
    assert explorer.heading.text() == THESIS and "No head was searched" in app.text()
    assert explorer.panel.diagram


def test_a_written_rule_that_covers_nothing(app):
    examples = random_examples(3, rows=40, features=6)
    numeric = next(column.name for column in examples.table.columns if column.kind == "numeric")
    app.use(examples, [Rule((Threshold(numeric, ">", 1e9),), (LabelValue("y0", 1),))])
    app.go("tree")
    assert "by hand" in app.text() and "this body has no head" in app.text()
    app.click("Open in the lab")
    assert "this body has no head" in app.window.pages["lab"].tabs.tab("search").panel.caption.text()


def planted(truth_of, labels):
    x = np.random.default_rng(0).integers(0, 10, (400, 3)).astype(float)
    table = Table(tuple(Column(f"x{k}", "numeric") for k in range(3)), x)
    return Examples(table, labels, np.column_stack(truth_of(x)).astype(np.uint8))


def shown(explorer):
    assert not any(box.kind in UNSCORED for box in explorer.panel.canvas.tree.rects)
    return {box.title: box for box in explorer.panel.canvas.tree.root.children}


def test_a_default_rule_shows_the_search_that_its_learner_recorded(app):
    labels = ("a", "b", *(f"rare{k}" for k in range(18)))
    app.use(planted(lambda x: [x[:, 0] > 6] * 2 + [np.arange(400) == k for k in range(18)], labels))
    run, explorer = app.learn(CompactSettings()), app.go("tree").explorer
    app.click("As learned")
    record, boxes, canvas = explorer.explained.rule.head_search, shown(explorer), explorer.panel.canvas
    assert explorer.heading.text() == "How this head was chosen"
    assert list(boxes) == [*(each.label for each in record.labels), f"{20 - len(record.labels)} more, not listed"]
    assert {name for name, box in boxes.items() if box.joins} == {"a", "b"}
    app.click(canvas, canvas.rect_of(boxes["a"]).center().toPoint())
    assert "In the head. Its rate reaches its cut" in app.text() and ("synthetic" in app.text()) == bool(
        explorer.explained.rule.synthetic
    )
    app.click("Prune")
    assert explorer.heading.text() == THESIS and "Labels: 8 of 20" in app.text()
    app.click("As learned")
    rule = explorer.explained.rule
    app.document.edit([replace(rule, synthetic=1234), replace(rule, origin="edited"), *run.rules], "Edit", select=0)
    app.settle()
    assert "1,234 synthetic rows" in app.text() and "have changed since" in app.text()
    app.click("Next rule")
    assert explorer.heading.text() == THESIS and "As learned" not in app.text() and best_of(explorer)


def test_with_one_label_the_head_follows_from_rate_and_cut(app):
    app.use(planted(lambda x: [x[:, 0] > 6], ("a",)))
    run, explorer = app.learn(CompactSettings(miss_cost=3)), app.go("tree").explorer
    app.click("As learned")
    assert shown(explorer)["a"].value == f"rate {run.rules[0].rate_of('a'):.1%} ≥ cut 25.0%"


def test_with_classes_the_head_is_the_likeliest(app, tmp_path):
    path = tmp_path / "classes.csv"
    path.write_text("x,class\n" + "".join(f"{k % 12},{'abc'[k % 12 // 4]}\n" for k in range(300)))
    app.open(path, ReadOptions(target="class"))
    app.learn(CompactSettings())
    explorer = app.go("tree").explorer
    assert explorer.searches.value == "conditions"
    app.click("As learned")
    ((label, _),) = explorer.explained.rule.head
    assert shown(explorer)[label].value == f"rate {explorer.explained.rule.rate_of(label):.1%}"
    assert "names the likeliest" in app.text() and "favours another" not in app.text()


@pytest.mark.parametrize("sample", range(3))
def test_a_sample_opens_on_a_pruned_tree_that_is_readable_also_in_large_type(app, sample):
    app.open_sample(sample)
    app.learn()
    explorer, zooms = app.go("tree").explorer, []
    canvas = explorer.panel.canvas
    assert explorer.heading.text() == THESIS and "Here both agree" in app.text()
    for _ in range(2):
        boxes = list(canvas.tree.rects)
        assert [box.tag for box in boxes if box.tag] == ["best = rule's head"]
        assert max(len(canvas.tree.way_to(box)) for box in boxes) > 3
        assert sum(box.kind == BoxKind.PRUNED for box in boxes) >= 3
        assert all(canvas.rect().contains(canvas.rect_of(box).toRect()) for box in boxes)
        zooms.append(canvas.zoom)
        app.click("Large type")
    assert not type_size.large and 0.9 < zooms[0] < zooms[1]


def test_an_opened_branch_comes_into_view(app):
    app.open_sample(0)
    app.learn()
    canvas = app.go("tree").explorer.panel.canvas
    deepest = max((box for box in canvas.tree.rects if box.opens), key=lambda box: canvas.rect_of(box).right())
    parent = canvas.tree.parents[deepest]
    app.click(canvas, canvas.rect_of(deepest).center().toPoint())
    listed = list(canvas.tree.by_key[parent.key].walk())
    assert len(listed) > 2 and all(canvas.rect().contains(canvas.rect_of(box).toRect()) for box in listed)


def test_a_tree_that_nearly_fits_is_shrunk_and_a_wider_one_stays_readable(qtbot):
    canvas, root = Canvas(), Box(0, BoxKind.ROOT, "Start", children=[Box(1, BoxKind.SCORED, "wide " * 20)])
    qtbot.addWidget(canvas)
    for share, zoom in ((0.86, 0.86), (0.7, READABLE)):
        canvas.resize(round(share * Layout(root).bounds.width()), 200)
        canvas.show_tree(root)
        assert canvas.zoom == pytest.approx(zoom, abs=0.01)


def test_with_one_label_it_opens_on_a_rule_that_predicts_it(app):
    bodies = (Threshold("x0", ">", 6),), (Threshold("x0", "<=", 6), Threshold("x1", ">", 2))
    rules = [Rule(body, (LabelValue("a", value),)) for body, value in zip(bodies, (1, 0), strict=True)]
    app.use(planted(lambda x: [x[:, 0] > 6], ("a",)), rules)
    assert app.go("tree").explorer.explained.index == 0


def test_a_best_head_that_is_not_the_rules_says_how_it_differs(app):
    examples = planted(lambda x: [x[:, 0] > 6, x[:, 0] > 8, x[:, 1] > 1], ("a", "b", "c"))
    app.use(examples, [Rule((Threshold("x0", ">", 6),), (LabelValue("a", 1), LabelValue("b", 1)))], share=0)
    canvas = app.go("tree").explorer.panel.canvas
    _, b, c = examples.truth[examples.truth[:, 0] == 1].mean(axis=0)
    assert f"adds c ({c:.0%}) and leaves out b ({b:.0%})" in app.text()
    assert {box.title: box.tag for box in canvas.tree.rects if box.tag} == {"a, c": "best", "a, b": "rule's head"}


def test_a_label_that_is_already_set_stays_out_of_the_tree(app):
    examples = planted(lambda x: [x[:, 0] > 6, x[:, 0] > 8, x[:, 1] > 8], ("a", "b", "c"))
    app.use(examples, [Rule((Threshold("x0", ">", t),), (LabelValue(label, 1),)) for t, label in ((6, "a"), (8, "b"))])
    app.document.select_rule(1)
    assert best_of(app.go("tree").explorer)[0] == [("b", 1)] and "Labels: 2 of 3" in app.text()


def test_pruning_that_would_run_out_of_budget_is_shown_on_few_labels(app):
    labels = ("a", *(f"rare{k}" for k in range(24)))
    app.use(planted(lambda x: [x[:, 0] > 6] + [np.arange(400) == k for k in range(24)], labels))
    app.learn(SeCoSettings("precision", max_rules=1))
    explorer = app.go("tree").explorer
    assert len(explorer.explained.rule.head) > 8 and explorer.searches.value == "auto"
    app.click("Prune")
    assert explorer.heading.text() == THESIS and "Labels: 8 of 25" in app.text()
    assert explorer.panel.diagram.narrated.trace.proven
    app.click("Automatic")
    assert best_of(explorer)[0] == list(explorer.explained.rule.head) and "Labels:" not in app.text()


def test_a_rule_that_finds_no_open_label_is_shown_on_few_labels(app):
    labels = tuple(f"rare{k}" for k in range(24))
    everything = Rule((), tuple(LabelValue(label, 1) for label in labels))
    app.use(planted(lambda x: [np.arange(400) == k for k in range(24)], labels), [everything, everything])
    app.document.select_rule(1)
    assert len(app.go("tree").explorer.panel.diagram.narrated.problem.labels) == 8


def taken(explorer):
    return [box for box in explorer.panel.canvas.tree.root.walk() if box.kind == BoxKind.SCORED][1:]


def test_one_label_opens_on_the_search_over_conditions(app):
    app.use(planted(lambda x: [(x[:, 0] > 6) & (x[:, 1] < 5)], ("a",)))
    app.learn(CompactSettings())
    explorer = app.go("tree").explorer
    canvas, rule = explorer.panel.canvas, explorer.explained.rule
    assert explorer.heading.text() == "The search over conditions" and "retraced now" in app.text()
    assert {box.title.partition(" ")[2] for box in taken(explorer)} == set(map(str, rule.body))
    body = taken(explorer)[-1]
    assert (body.value, body.share) == ("100%", 1) and body.aside.startswith(f"of {rule.rows} rows, gain ")
    assert explorer.panel.counter.text().endswith("→ 100%") and not explorer.lab_button.isVisible()
    rival = canvas.tree.root.children[0]
    app.click(canvas, canvas.rect_of(rival).center().toPoint())
    assert "takes another condition" in app.text() and rival.kind == BoxKind.RIVAL
    app.click(canvas, canvas.rect_of(body.children[0]).center().toPoint())
    assert {box.kind for box in taken(explorer)[-1].children} == {BoxKind.RIVAL}
    app.click("Rewind (Home)")
    assert list(canvas.tree.rects) == [canvas.tree.root]


@pytest.mark.parametrize("settings", [SeCoSettings(max_rules=4), BinaryRelevanceSettings(), PowersetSettings()])
def test_a_grown_body_is_replayed_and_no_rival_beats_it(app, settings):
    run, explorer = explore(app, settings, labels=1)
    for index, rule in enumerate(run.rules):
        app.choose(explorer.rules, explorer.rules.itemText(index))
        diagram = explorer.panel.diagram
        assert ("learner's own search" in app.text()) == bool(rule.steps)
        if rule.steps:
            assert len(taken(explorer)) == len(rule.steps) - 1
            for step, choice in zip([*rule.steps[1:], rule.steps[-1]], diagram.choices, strict=True):
                assert all(rival.value <= step.value + 1e-9 for rival in choice.rivals)


def test_an_empty_list_points_to_the_lab(app):
    app.use(random_examples(0), [])
    app.go("tree")
    app.click("Open the lab")
    assert app.window.pages["lab"].isVisible()


def test_open_in_the_lab_says_how_it_cut_the_rule_down(app):
    explore(app, SeCoSettings("precision", max_rules=2), labels=9)
    app.click("Open in the lab")
    exercise = app.window.pages["lab"].tabs.state.example
    assert exercise.problem.truth.shape == (12, 6) and exercise.settings.heuristic == "precision"
    assert "Cut down to" in app.text() and "6 of the 9 labels" in app.text()
