"""The fast routines against plain ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlrule_gui.engine.bits import pack
from mlrule_gui.engine.compact import rows
from mlrule_gui.engine.compact.binning import Grid, bin_columns
from mlrule_gui.engine.compact.bodies import Effort, Workspace, fit_body
from mlrule_gui.engine.compact.crew import SeededCrew
from mlrule_gui.engine.compact.objective import DRAFT, Blend, Tally
from mlrule_gui.engine.compact.pool import Pool
from mlrule_gui.engine.compact.synthetic import Teacher
from mlrule_gui.engine.compact.thresholds import matching, shortest
from mlrule_gui.engine.compact.tidying import rule_of
from mlrule_gui.engine.compact.tidying import tests_of as conditions_of
from mlrule_gui.engine.conditions import Missing, Threshold
from mlrule_gui.engine.evaluation.measures import evaluate
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from tests.tables import random_examples

SEEDS = pytest.mark.parametrize("seed", range(12))


def binned(examples, seed=0):
    crew = SeededCrew(Control(), seed)
    features, codes = bin_columns(examples, examples.table.columns, crew)
    return features, Grid.of(features, codes, crew.control), crew


def random_list(seed, blend):
    """A pool, and the same list as rules."""
    examples, rng = random_examples(seed, rows=150, labels=5), np.random.default_rng(seed)
    keep = (Rule((Threshold("x0", ">", 0.5),), (LabelValue("y0", 0), LabelValue("y1", 1)), stops=seed % 4 == 1),)
    keep = keep[: seed % 2]
    blocks = [rows.Block.of(examples, keep)]
    pool, rules = Pool(rows.sheet_of(blocks, blend), 0.0), list(keep)
    pool.order = list(pool.allocate(6))
    for slot in pool.order:
        tests = [Threshold(f"x{rng.integers(4)}", rng.choice(["<=", ">"]), 0.5), Missing("x1", negated=True)]
        pool.set_head(slot, rng.permutation(5)[: rng.integers(1, 4)])
        pool.drafts[slot]["mode"], pool.drafts[slot]["rank"] = rng.integers(3), slot / 6
        pool.matches[slot] = pack(matching(tests, examples.table))
        rules.append(rule_of(pool.drafts[slot], tests, examples.labels))
    return pool, DecisionList.of(rules, examples), examples


@SEEDS
def test_quality_is_the_blend_of_the_usual_measures(seed):
    blend = Blend(0.4, 0.3, 0.2, 0.1)
    pool, model, examples = random_list(seed, blend)
    prediction = model.predict(examples.table)
    found = evaluate(examples.truth, prediction)
    cells = 1 - found["hamming_loss"] / examples.truth.mean() / 2
    expected = np.dot(blend, [found["micro_f1"], found["macro_f1"], found["subset_accuracy"], cells])
    assert pool.quality(pool.order) == pytest.approx(expected)
    assert Tally.of(examples.truth, prediction).value(blend) == pytest.approx(expected)


@SEEDS
def test_row_gains_add_up_where_the_measures_are_sums(seed):
    pool, _, examples = random_list(seed, Blend(0.0, 0.0, 0.5, 0.5))
    gains = pool.gains(2)
    matched = np.random.default_rng(seed).random(len(examples)) < 0.5
    pool.matches[2] = pack(matched)
    assert gains[: len(examples)] @ matched == pytest.approx(pool.quality(pool.order) - pool.quality(pool.without(2)))


@SEEDS
def test_one_condition_is_the_best_of_all_and_reads_as_it_was_scored(seed):
    examples = random_examples(seed, rows=200, features=6, is_sparse=seed % 2)
    features, grid, crew = binned(examples)
    gains, drafts, space = crew.rng.normal(size=200), np.zeros(1, DRAFT), Workspace.of(grid)
    fit_body(grid, gains, drafts, 0, Effort(1e-9, 1, 1000, 0.0, 0), space, crew.control.flag)
    best = gains.sum()
    for feature, codes in zip(features, grid.codes, strict=True):
        every = (1 << feature.size) - 1
        cuts = range(1, every) if feature.column.kind == "nominal" else [(2 << b) - 1 for b in range(feature.size - 1)]
        for mask in [*cuts, *(cut ^ every for cut in cuts), every, every + 1]:
            best = max(best, gains @ (mask >> codes.astype(np.int64) & 1))
    assert gains @ (space.failed == 0) == pytest.approx(best)
    assert (matching(conditions_of(drafts[0], features), examples.table) == (space.failed == 0)).all()


@pytest.mark.parametrize("whole_sets", [False, True])
def test_the_forest_gives_distinct_rows_their_own_labels(whole_sets):
    examples = random_examples(3, rows=100, features=20)
    _, grid, crew = binned(examples)
    forest_labels = Teacher(0.5, whole_sets).labels(grid, examples.truth, grid.codes, 20, crew)
    assert (forest_labels == examples.truth).all()


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(0, 1, 0), (5, 6, 5), (30, 80, 60), (-3, 9, 0), (0.123, 0.131, 0.13), (1.2e-6, 1.3e-6, 1.2e-6), (9.7, 10.6, 10)],
)
def test_shortest_examples(low, high, expected):
    assert shortest(low, high) == expected


@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=2, unique=True))
def test_shortest_lies_between(pair):
    low, high = sorted(pair)
    assert low <= shortest(low, high) < high
