from collections import Counter

import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.engine.analysis.changes import changed_rows
from mlrule_gui.engine.analysis.coverage import coverage, flow, rule_rows
from mlrule_gui.engine.analysis.length import quality_by_length
from mlrule_gui.engine.analysis.row import walk_row
from mlrule_gui.engine.analysis.stops import stop_effect
from mlrule_gui.engine.analysis.structure import dependencies, shared_heads, statistics
from mlrule_gui.engine.analysis.summary import distribution, summarise
from mlrule_gui.engine.conditions import LabelIs, NothingYet, Threshold
from mlrule_gui.engine.evaluation.measures import evaluate
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column, Examples, Table
from tests.lists import awkward_examples, plain_holds, plain_walk, random_list


@pytest.fixture(params=range(20))
def case(request):
    examples = awkward_examples(request.param, rows=25, is_sparse=request.param % 4 == 0)
    return random_list(request.param, examples), examples


def test_coverage_counts_what_a_plain_walk_does(case):
    model, examples = case
    walks = [plain_walk(model, examples.table, row) for row in range(len(examples))]
    counts = coverage(model, examples)
    for index, (rule, count) in enumerate(zip(model.rules, counts, strict=True)):
        steps = [walk[index] for walk in walks]
        assert count.arrives == sum(arrives for arrives, _, _ in steps)
        assert count.matches == sum(matches for _, matches, _ in steps)
        assert count.literals == rule.counts
        assert count.right + count.wrong == count.decides
        if rule.head:
            verdicts = {
                row: all(examples.truth[row, examples.labels.index(label)] == value for label, value in written)
                for row, (_, _, written) in enumerate(steps)
                if written
            }
            rows = rule_rows(model, examples, index)
            assert rows.decides.tolist() == list(verdicts)
            assert rows.wrong.tolist() == [row for row, right in verdicts.items() if not right]
    assert [count.decides for count in coverage(model, examples.table)] == [count.decides for count in counts]
    rows_flow = flow(counts, len(examples))
    assert rows_flow.reach_the_end == (model.explain(examples.table).stopped_by < 0).sum()
    assert (rows_flow.passes >= 0).all()


def test_a_stops_effect_is_the_change_from_dropping_it(case):
    model, examples = case
    for effect in (stop_effect(model, examples, k) for k, rule in enumerate(model.rules) if rule.stops):
        rules = list(model.rules)
        rules[effect.rule] = replace(rules[effect.rule], stops=False)
        changes = changed_rows(model, replace(model, rules=tuple(rules)), examples)
        assert effect.changed.tolist() == changes.rows.tolist()
        assert (effect.tp_lost, effect.fp_avoided) == (changes.fixed.sum(), changes.broken.sum())


def test_quality_by_length_scores_each_prefix(case):
    model, examples = case
    examples.truth[:, 0] = 0  # a label that never occurs
    curve = quality_by_length(model, examples)
    for length in range(len(model.rules) + 1):
        expected = evaluate(examples.truth, model.walk(examples.table, length).prediction())
        expected["hamming_accuracy"] = 1 - expected["hamming_loss"]
        assert {key: values[length] for key, values in curve.scores.items()} == pytest.approx(
            {key: expected[key] for key in curve.scores}
        )


def test_a_rows_walk_agrees_with_the_prediction(case):
    model, examples = case
    outcome = model.explain(examples.table)
    for row in range(len(examples)):
        walk = walk_row(model, examples.table, row)
        assert [label in walk.predicted for label in model.labels] == outcome.prediction[row].tolist()
        assert [walk.set_by.get(label, -1) for label in model.labels] == outcome.set_by[row].tolist()
        assert (-1 if walk.stopped_by is None else walk.stopped_by) == outcome.stopped_by[row]
        states = {}
        for rule, visit in zip(model.rules, walk.visits, strict=True):
            assert list(visit.failed) == [c for c in rule.body if not plain_holds(c, examples.table, row, states)]
            states.update(visit.written)


def test_a_stopped_control_ends_the_walk():
    examples, control = awkward_examples(0), Control()
    control.stop()
    assert coverage(random_list(0, examples), examples, control) == []
    assert len(quality_by_length(random_list(0, examples), examples, control).scores["micro_f1"]) == 1


def test_statistics_and_dependencies():
    high = Threshold("x", ">", 1)
    a, b, not_c = LabelValue("a", 1), LabelValue("b", 1), LabelValue("c", 0)
    rules = (
        Rule((high,), (b, a), stops=True),
        Rule((LabelIs("a", 1),), (not_c,)),
        Rule((high, LabelIs("a", 1), NothingYet()), (not_c,)),
        Rule((LabelIs("b", 0),), (a,), enabled=False),
        Rule((), (a,)),
    )
    model = DecisionList((Column("x"),), ("a", "b", "c"), rules)
    assert statistics(model) == (4, 5, 1, 3, 1, 1, 1, 1.25, 2, 0)
    assert dependencies(model) == [("a", 1, "c", 0, (1, 2))]
    assert shared_heads(model) == [("a", "b", (0,))]
    assert statistics(replace(model, rules=())) == (0,) * 10


@pytest.mark.parametrize("labels", [1, 3, 70])
def test_summary(labels):
    examples = awkward_examples(labels, labels=labels)
    truth = examples.truth.astype(int)
    truth[20:] = examples.truth[20:] = examples.truth[:20]
    summary = summarise(examples)
    sets = Counter(map(tuple, truth))
    assert (summary.cooccurrence.toarray() == truth.T @ truth).all()
    assert (summary.cardinality, summary.density) == pytest.approx((truth.sum(axis=1).mean(), truth.mean()))
    assert summary.distinct_sets == len(sets)
    assert all(sets[tuple(y in found for y in examples.labels)] == rows for found, rows, _ in summary.commonest_sets)
    assert summary.sizes.tolist() == np.bincount(truth.sum(axis=1)).tolist()
    assert summarise(examples.take(np.arange(0))).distinct_sets == 0


def test_a_distribution_holds_every_row(case):
    _, examples = case
    for column in examples.table.columns:
        found = distribution(examples, column.name, [LabelValue("y1", 1)])
        known = ~np.isnan(examples.table.values(column.name))
        assert found.agreeing.sum() == examples.truth[known, 1].sum()
        assert found.agreeing.sum() + found.others.sum() + found.missing == len(examples)


def test_infinite_values_are_counted_apart_from_missing_ones():
    table = Table((Column("x"),), np.array([[1], [np.inf], [-np.inf], [np.nan]]))
    found = distribution(Examples(table, ("y",), np.zeros((4, 1), np.uint8)), "x")
    assert (found.agreeing.sum(), found.infinite, found.missing) == (1, 2, 1)
