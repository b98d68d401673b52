"""Learning, stopping, editing and undoing, through the side bar and the keys."""

import threading
import time
from queue import Empty, Queue

import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit

from mlrule_gui.app.state.rows import Example
from mlrule_gui.app.window.run_list import summary
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import NothingYet
from mlrule_gui.engine.learning import Progress
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.seco.settings import PRESETS
from mlrule_gui.export.model_file import save_run
from tests.tables import random_examples

RULES = (Rule((), (LabelValue("y0", 1),)), Rule((NothingYet(),), (LabelValue("y1", 1), LabelValue("y2", 0))))


@pytest.fixture
def given(app):
    app.use(random_examples(1, rows=40), RULES)
    app.go("rules")
    return app


def start_fed_run(app):
    """A run that finds each rule, or meets each error, that is put into the returned queue."""
    feed, split = Queue(), app.document.split
    examples = split.training.examples

    def produce(control):
        rules = []
        while not control.stopped:
            try:
                item = feed.get(timeout=0.01)
            except Empty:
                continue
            if isinstance(item, Exception):
                raise item
            rules.append(item)
            yield Progress(DecisionList.of(rules, examples), 0.5, f"{len(rules)} so far")
        yield Progress(DecisionList.of(rules, examples).counted(examples), 0.5, "stopped")

    app.document.learning.add_run("Fed", CompactSettings(), split, produce)
    return feed


def test_one_click_on_a_sample_shows_rules(app):
    app.click("Support tickets")
    run = app.document.run
    assert app.window.page_key == "rules" and app.window.pages["rules"].content.isVisible()
    assert run.rules and len(run.training) + len(run.held_out) == 800
    app.go("start")
    app.click("Parcels")
    assert app.questions == [] and app.document.dataset.path.name == "parcels.csv" and len(app.document.runs) == 1


def test_rules_appear_while_learning_and_stop_keeps_them(given):
    document, old = given.document, given.document.run
    feed = start_fed_run(given)
    given.wait(lambda: "Learning…" in given.text())
    assert document.run is None and not given.window.pages["rules"].content.isVisible()
    for count, rule in enumerate(RULES, 1):
        feed.put(rule)
        given.wait(lambda count=count: document.run and len(document.run.rules) == count)
        assert document.run.live and f"{count} so far" in given.text(given.window.side_bar)
    given.click(given.window.side_bar.learn_button)
    assert document.runs == [old, document.run] and summary(document.run) == "2 rules · stopped"
    assert all(rule.counts for rule in document.run.rules)


@pytest.mark.parametrize("found", [(), RULES])
def test_stop_does_not_wait_for_a_slow_learner(given, found):
    document, old, gate = given.document, given.document.run, threading.Event()

    def produce(control):
        yield Progress(DecisionList.of(found, old.training.examples), 0.1, "")
        gate.wait()

    document.learning.add_run("Slow", CompactSettings(), old.split, produce)
    given.wait(lambda: document.run)
    given.press("Ctrl+.", settle=False)
    try:
        given.wait(lambda: not document.learning.active)
    finally:
        gate.set()
    given.settle()
    assert document.run.model == old.model and len(document.runs) == 1 + bool(found)


def test_stop_also_ends_a_pages_own_job(given):
    def wait(control):
        while not control.stopped:
            time.sleep(0.01)
        return "kept"

    line, results = Worker(given.window), []
    given.document.stoppable(line)
    line.compute(wait, results.append)
    given.press("Ctrl+.")
    assert results == ["kept"] and not given.window.commands.actions["stop"].isEnabled()


def test_a_failing_learner_is_reported_and_its_rules_are_kept(given):
    feed = start_fed_run(given)
    feed.put(RULES[0])
    feed.put(RuntimeError("<b>boom</b>"))
    given.settle()
    assert "<b>boom</b>" in given.text() and "RuntimeError" in given.notices.pop().details
    assert len(given.document.run.rules) == 1 and given.document.run.rules[0].counts
    given.click("Details")
    given.click("Close")
    assert given.learn().rules


def test_closing_mid_run_ends_the_thread(given):
    start_fed_run(given).put(RULES[0])
    given.wait(lambda: given.document.run)
    assert given.window.close()
    assert not given.document.learning.active


def test_opening_other_data_mid_run_drops_the_job(given):
    feed = start_fed_run(given)
    feed.put(RULES[0])
    given.wait(lambda: given.document.run)
    given.open_sample()
    assert given.document.runs == [] and not given.document.learning.active


def test_an_edit_is_recounted_and_undone(given):
    document, learned = given.document, given.document.run
    changed = replace(learned.rules[1], body=())
    document.edit([changed, learned.rules[0]], "Move rule 2", select=0)
    assert document.run.rules[0].counts == () and document.rule == 0
    given.settle()
    edited = document.run
    assert edited.model == edited.model.counted(edited.training.examples)
    assert edited.learned is learned.run and edited.guided and edited.edits == ("Move rule 2",)
    given.press("Ctrl+Z")
    assert document.run is learned
    given.press("Ctrl+Y")
    assert document.run.model == edited.model
    given.menu("Go back to the list as learned")
    assert document.run.run is learned.run and not document.run.guided


def test_keeping_the_first_rules_and_learning_the_rest_is_one_undo_step(app):
    app.open_sample()
    before = app.learn()
    app.document.edit(before.rules[::-1], "Reverse")
    app.settle()
    reversed_run = app.document.run
    app.document.learning.relearn_after(2)
    app.settle()
    after = app.document.run
    assert after.key == before.key and after.rules[:2] == reversed_run.rules[:2] and len(after.rules) > 2
    assert after.learned is before.run and not after.live
    app.press("Ctrl+Z")
    assert app.document.run is reversed_run


def test_runs_are_picked_renamed_and_removed(given):
    document, runs = given.document, given.window.side_bar.runs
    first, second = document.run, given.learn()
    document.select_rule(0)
    document.select_example(Example(second.training, 3))
    given.click_cell(runs, 1)
    assert document.run is first and document.rule is None and document.example.row == 3
    given.press("F2")
    given.type(runs.findChild(QLineEdit), second.name)
    assert document.run.name == f"{second.name} 2"
    runs.setFocus()
    given.press("Del")
    assert document.runs == [second] and document.run is second
    given.press("Ctrl+Z")
    assert [run.key for run in document.runs] == [first.key, second.key] and runs.count() == 2


def test_each_run_keeps_the_rows_it_was_learned_from(given):
    first = given.document.run
    given.choose(given.window.side_bar.holdout, "None: learn from all")
    second = given.learn()
    assert (len(second.training), second.held_out) == (40, None)
    assert sorted([*first.training.index, *first.held_out.index]) == list(range(40))


def test_presets_settings_and_cautions(given):
    box = given.window.side_bar.learner
    given.choose(box.choice, "Separate and conquer")
    given.choose(box.preset, "Multi-label heads")
    assert box.settings() == PRESETS["Multi-label heads"] and box.run_name() == "Multi-label heads"
    given.type(box.widget("max_rules"), "7")
    given.click(box.more)
    given.choose(box.widget("heuristic"), "Recall")
    assert (box.settings().max_rules, box.preset.currentIndex()) == (7, -1)
    assert box.settings().caution() in given.text(given.window.side_bar)
    given.choose(box.choice, "Compact rule list")
    assert box.settings() == CompactSettings() and not box.caution.isVisible()
    given.choose(box.choice, "Separate and conquer")
    assert box.settings().heuristic == "recall"


def test_a_number_typed_just_before_learn_counts(app):
    app.open_sample()
    app.type(app.window.side_bar.learner.widget("max_rules"), "2", enter=False)
    app.press("Ctrl+L")
    assert len(app.document.run.rules) == 2 and app.window.page_key == "rules"
    app.type(app.window.side_bar.learner.widget("max_rules"), "")
    assert app.window.side_bar.learner.settings().max_rules is None


def forbid(app, column):
    box = app.window.side_bar.learner
    if not box.more.isChecked():
        app.click(box.more)
    app.pick_names(box.widget("forbid"), column)


def columns_of(run):
    return [column.name for column in run.model.needed_columns()]


def test_a_forbidden_column_stays_forbidden_after_reopening(app, make_app, tmp_path):
    app.open_sample()
    free = app.learn()
    forbid(app, column := columns_of(free)[0])
    strict = app.learn()
    app.pick_run(free.name)
    assert app.window.side_bar.learner.settings() == CompactSettings()
    again = make_app()
    again.open_file(app.save_as(tmp_path / "study.mlrule"))
    again.pick_run(strict.name)
    assert again.learn().run.settings.forbid == (column,) and column not in columns_of(again.document.run)


def test_typed_settings_outlast_picking_a_run_until_they_are_used_or_dropped(given):
    box, first = given.window.side_bar.learner, given.document.run
    forbid(given, column := first.model.columns[0].name)
    strict = given.learn()
    assert not box.restore.isVisible()
    given.type(box.widget("max_rules"), "2", enter=False)
    given.pick_run(first.name)
    assert box.settings() == CompactSettings(max_rules=2)
    given.pick_run(strict.name)
    assert box.settings() == CompactSettings(max_rules=2, forbid=(column,))
    given.click(box.restore)
    assert box.settings() == strict.run.settings and not box.restore.isVisible()


def test_the_form_follows_a_run_to_its_learner_unless_the_user_has_changed_it(given):
    box, first = given.window.side_bar.learner, given.document.run
    given.choose(box.choice, "Separate and conquer")
    given.choose(box.preset, "Multi-label heads")
    second = given.learn()
    given.pick_run(first.name)
    assert box.settings() == CompactSettings()
    given.type(box.widget("max_rules"), "2")
    given.pick_run(second.name)
    assert box.settings() == CompactSettings(max_rules=2)
    given.click(box.restore)
    assert box.settings() == PRESETS["Multi-label heads"]


def test_undo_outlasts_giving_a_run_its_data(app, tmp_path):
    app.open_sample()
    learned, data = app.learn(), app.document.dataset.path
    for name in "ab":
        save_run(learned.run, tmp_path / f"{name}.json")
    app.press("Ctrl+W")
    for name in "ab":
        app.open_file(tmp_path / f"{name}.json")
    app.press("F2")
    app.type(app.window.side_bar.runs.findChild(QLineEdit), "renamed")
    app.pick_run("a")
    app.press("Del")
    app.files.append(data)
    app.menu("Open its data")
    app.press("Ctrl+Z")
    assert [run.name for run in app.document.runs] == ["a", "renamed"]
    app.press("Ctrl+Z")
    assert app.document.run.name == "b" and len(app.document.run.training) == len(learned.training)
