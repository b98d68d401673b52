import csv
import os

import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui import load_dataset
from mlrule_gui.engine.conditions import LabelIs, Threshold
from mlrule_gui.engine.learners import fit, learn
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.body_search import beam, label_groups, next_rule
from mlrule_gui.engine.seco.explain.replay import covering_before, head_problem, runners_up, stages
from mlrule_gui.engine.seco.explain.trace import best_head
from mlrule_gui.engine.seco.settings import HEURISTICS, BinaryRelevanceSettings, PowersetSettings, SeCoSettings
from mlrule_gui.engine.table import UNSEEN, Column, Examples, Table
from tests import naive
from tests.engine.seco.grid import GRID, any_best_head_will_do, name
from tests.tables import random_examples

DEPTH = int(os.environ.get("MLRULE_TEST_DEPTH", 1))
LEARNERS = [SeCoSettings(), SeCoSettings(heads="single"), BinaryRelevanceSettings(), PowersetSettings()]
each_learner = pytest.mark.parametrize("settings", LEARNERS, ids=["multi", "single", "br", "powerset"])


def learned(examples, settings, n_jobs=1):
    """The rules in the naive learner's form."""
    return [
        (list(stages(rule)[-1]), {examples.labels.index(label): value for label, value in rule.head}, rule.stops)
        for rule in fit(examples, settings, Control(n_jobs)).rules
    ]


def random_choices(rng, **options):
    return {option: values[rng.integers(len(values))] for option, values in options.items()}


def growth_choices(rng):
    return random_choices(
        rng, beta=[0.5, 0.5, 1.0], max_conditions=[None, None, 2], min_coverage=[1, 1, 3], beam_width=[1, 1, 3]
    )


def covering_choices(rng):
    return growth_choices(rng) | random_choices(
        rng,
        stopping_rules=[True, True, False],
        reinsert=[True, False],
        max_partial=[0.01, 0.25],
        min_remaining=[0.0, 0.0, 0.2],
        max_rules=[None, None, 4],
    )


def check_up_to_ties(rules, twin, any_size):
    """Where the definition leaves the choice among equally good heads open, each rule must be one that it allows."""
    for index, (body, head, stops) in enumerate(rules):
        assert not twin.is_done(rules[:index])
        if twin.settings.beam_width == 1:
            assert (body, head) in twin.possible_rules(any_size)
        covered = [i for i in twin.rows if all(twin.holds(test, i) for test in body)]
        assert any(head in heads for heads in twin.best_heads(covered, any_size).values())
        assert twin.add(body, head) == (body, head, stops)
    assert twin.is_done(rules) or not twin.best_heads(twin.rows, any_size)


@pytest.mark.parametrize("setting", GRID, ids=name)
def test_multi_label_heads_equal_the_naive_learner(setting):
    for seed in range(GRID.index(setting) * DEPTH, (GRID.index(setting) + 1) * DEPTH):
        rng = np.random.default_rng(seed)
        extras = random_choices(rng, head_search=["auto"] * 4 + ["decompose", "prune"], head_bias=[1.0, 1.0, 1.25])
        settings = SeCoSettings(**setting, **covering_choices(rng), **extras)
        examples = random_examples(seed, rows=10, features=3, is_sparse=seed % 2 == 1)
        by_row = setting["averaging"] == "example" and setting["heuristic"] in ("f-measure", "recall")
        has_ties = settings.head_search == "auto" and (
            by_row or any_best_head_will_do(setting) or settings.head_bias > 1
        )
        rules, twin = learned(examples, settings), naive.Learner(examples, settings)
        if has_ties:
            check_up_to_ties(rules, twin, any_best_head_will_do(setting))
        else:
            assert rules == twin.seco()


@pytest.mark.parametrize("seed", range(24 * DEPTH))
def test_decomposed_heads_equal_the_naive_learner_on_larger_tables(seed):
    rng = np.random.default_rng(seed)
    scoring = random_choices(
        rng,
        heuristic=["f-measure", "precision", "hamming", "jaccard"],
        targets=["both", "present"],
        head_tolerance=[0.0, 0.0, 0.1],
    )
    settings = SeCoSettings(**scoring, **covering_choices(rng))
    examples = random_examples(seed, rows=24, features=4, is_sparse=seed % 2 == 1)
    assert learned(examples, settings) == naive.Learner(examples, settings).seco(naive.decompose)


@pytest.mark.parametrize("seed", range(36 * DEPTH))
def test_the_baselines_equal_the_naive_learner(seed):
    rng = np.random.default_rng(seed)
    heuristic, examples = list(HEURISTICS)[seed % 6], random_examples(seed, rows=18, is_sparse=seed % 4 > 1)
    single = SeCoSettings(
        heuristic=heuristic, heads="single", targets=["both", "present"][seed // 6 % 2], **covering_choices(rng)
    )
    assert learned(examples, single) == naive.Learner(examples, single).seco()
    br = BinaryRelevanceSettings(heuristic=heuristic, **growth_choices(rng))
    assert learned(examples, br) == naive.Learner(examples, br).binary_relevance()
    powerset = PowersetSettings(heuristic=heuristic, **growth_choices(rng))
    assert learned(examples, powerset) == naive.Learner(examples, powerset).powerset()


@pytest.mark.parametrize("seed", range(12 * DEPTH))
@each_learner
def test_a_replay_finds_each_step_again(settings, seed):
    """The replay scans by bisection, so this also checks the fixed heads' own scan on tables of many words."""
    examples = random_examples(seed, rows=400, features=6, labels=3, is_sparse=seed % 2 == 1)
    settings = replace(settings, max_rules=9, heuristic=["f-measure", "precision", "hamming"][seed % 3])
    model = fit(examples, settings, Control())
    assert model.rules
    for index, rule in enumerate(model.rules):
        if rule.body:
            leaders = [
                (step[0].condition, step[0].value) for step in runners_up(model, examples, settings, index, Control())
            ]
            assert leaders == [(step.condition, step.value) for step in rule.steps[1:]]


@pytest.mark.parametrize("seed", range(40 * DEPTH))
def test_groups_of_labels_give_the_same_list_as_all_at_once(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    scoring = random_choices(
        rng,
        heuristic=["f-measure"] * 4 + ["precision", "hamming", "jaccard", "recall"],
        averaging=["micro", "micro", "label", "macro"],
        targets=["both", "present"],
    )
    settings = SeCoSettings(**scoring, **covering_choices(rng) | {"beam_width": 1, "max_rules": 150})
    examples = random_examples(seed, rows=[20, 70, 400][seed % 3], features=4, labels=24, is_sparse=seed % 2 == 1)
    expected = learned(examples, settings)
    monkeypatch.setattr(label_groups, "GROUP_SIZE", int(rng.integers(1, 9)))
    assert learned(examples, settings, n_jobs=1 + seed % 4 // 3) == expected


@pytest.mark.parametrize("seed", range(24 * DEPTH))
def test_remembered_steps_give_the_same_list_as_fresh_scans(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    scoring = random_choices(rng, heuristic=["f-measure", "precision", "hamming"], targets=["both", "present"])
    settings = SeCoSettings(heads="single", **scoring, **covering_choices(rng) | {"beam_width": 1, "max_rules": 200})
    examples = random_examples(seed, rows=[40, 300][seed % 2], features=5, labels=24, is_sparse=seed % 4 > 1)
    lists = []
    for depth in (0, 1, 32):
        monkeypatch.setattr(next_rule, "KNOWN_DEPTH", depth)
        lists.append(learned(examples, settings))
    assert lists[0] == lists[1] == lists[2]


def test_a_replayed_head_search_gives_the_rules_head():
    examples, settings = random_examples(3, rows=150, labels=12), SeCoSettings(heuristic="precision", reinsert=False)
    model = fit(examples, settings, Control())
    for index, rule in enumerate(model.rules):
        head, value = best_head(head_problem(covering_before(model, examples, settings, index), rule.body), settings)
        assert ([(examples.labels[q], v) for q, v in head], value) == (list(rule.head), rule.steps[-1].value)


@each_learner
@pytest.mark.parametrize("beam_width", [1, 3])
def test_threads_change_nothing(settings, beam_width, monkeypatch):
    monkeypatch.setattr(beam, "MIN_VALUES_FOR_THREADS", 0)
    examples, settings = random_examples(5, rows=120, features=9, labels=5), replace(settings, beam_width=beam_width)
    assert fit(examples, settings, Control(1)) == fit(examples, settings, Control(3))


@each_learner
def test_the_learner_counts_as_the_walk_does(settings):
    examples = random_examples(6, rows=80)
    model = fit(examples, settings, Control())
    assert model == model.counted(examples)


@each_learner
def test_a_stop_keeps_the_rules_so_far(settings):
    examples, control = random_examples(7, rows=100), Control()
    for progress in learn(examples, settings, control):
        if len(progress.model.rules) == 2:
            control.stop()
    assert progress.model.rules[:2] == fit(examples, settings, Control()).rules[:2]
    assert all(not rule.body for rule in progress.model.rules[2:]) and progress.model.unset_rates


@each_learner
def test_max_rules_is_never_passed(settings):
    for limit in (1, 2, 5):
        assert len(fit(random_examples(8, rows=100), replace(settings, max_rules=limit), Control()).rules) <= limit


@pytest.mark.parametrize("settings", LEARNERS[2:])
def test_no_room_is_kept_for_a_default_that_says_nothing(settings):
    table, truth = Table((Column("x"),), np.arange(5.0)[:, None]), np.array([[0], [0], [0], [1], [1]], dtype=np.uint8)
    model = fit(Examples(table, ("y",), truth), replace(settings, max_rules=1), Control())
    assert (model.predict(table) == truth).all()


@pytest.mark.parametrize("settings", LEARNERS[:2])
@pytest.mark.parametrize("labels", [3, 90])
def test_learning_goes_on_after_kept_rules(settings, labels):
    examples = random_examples(9, rows=60, labels=labels)
    whole = fit(examples, settings, Control())
    *_, last = learn(examples, settings, Control(), keep=whole.rules[:4])
    assert last.model == whole


@each_learner
def test_an_unseen_category_is_learned_from_as_a_missing_one(settings):
    columns, truth = (
        (Column("kind", "nominal", ("a", "b")),),
        np.array([[1], [1], [1], [0], [0], [0], [1]], dtype=np.uint8),
    )
    unseen, missing = (np.array([[code], [code], [code], [0], [0], [0], [1]]) for code in (UNSEEN, np.nan))
    one, other = (
        fit(Examples(Table(columns, cells), ("y",), truth), settings, Control()) for cells in (unseen, missing)
    )
    assert one == other and one.rules


@each_learner
def test_each_row_gets_one_class(settings):
    table = random_examples(10, rows=60).table
    truth = np.eye(3, dtype=np.uint8)[np.arange(60) % 3]
    model = fit(Examples(table, ("a", "b", "c"), truth, exclusive=True), settings, Control())
    assert (model.predict(table).sum(axis=1) == 1).all()


@each_learner
@pytest.mark.parametrize("low", [1.0, np.nextafter(1.0, 2), 1.7e308, -5e-324, 0.0])
def test_neighbouring_floats_are_told_apart(settings, low):
    table = Table((Column("x"),), np.array([[low], [low], [np.nextafter(low, np.inf)]]))
    model = fit(Examples(table, ("y",), np.array([[0], [0], [1]], dtype=np.uint8)), settings, Control())
    assert model.predict(table).tolist() == [[0], [0], [1]]
    assert all(test.value == low for rule in model.rules for test in rule.body if isinstance(test, Threshold))


@pytest.mark.parametrize("data", ["flags", "emotions", "genbase", "scene", "medical", "birds"])
def test_the_expected_results(shared, data):
    train, test = (load_dataset(shared / "data" / data / f"{data}-{part}.arff", ids=[]) for part in ("train", "test"))
    rows = [row for row in csv.reader((shared / "expected" / "seco.csv").read_text().splitlines()) if row[0] == data]
    assert rows
    for _, heuristic, targets, stopping, *expected in rows:
        settings = SeCoSettings(
            heuristic=heuristic, targets=targets, stopping_rules=stopping == "True", min_remaining=0.1
        )
        model = fit(train.examples, settings, Control())
        predicted, truth, rules = model.predict(test.table), test.truth, model.rules
        measures = (
            (predicted == truth).mean(),
            (predicted == truth).all(axis=1).mean(),
            2 * (predicted & truth).sum() / (predicted.sum() + truth.sum()),
        )
        assert list(map(float, expected)) == [
            len(rules),
            sum(rule.stops for rule in rules),
            sum(len(rule.steps) - 1 for rule in rules),
            sum(isinstance(condition, LabelIs) for rule in rules for condition in rule.body),
            sum(len(rule.head) > 1 for rule in rules),
            *(round(100 * measure, 2) for measure in measures),
        ]
