import numpy as np
import pytest
from scipy.stats import binomtest

from mlrule_gui.engine.analysis.figures import effective_rows, rule_figures, wilson_interval
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import Threshold
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.splits.splitter import SplitMethod, Splitter
from mlrule_gui.engine.table import Column, Examples, Table
from tests.lists import awkward_examples, plain_walk, random_list


@pytest.mark.parametrize("seed", range(12))
def test_figures_agree_with_a_count_row_by_row(seed):
    examples = awkward_examples(seed)
    weights = np.random.default_rng(seed).integers(1, 4, len(examples)).astype(float)
    examples = examples.take(np.arange(len(examples)), weights)
    model = random_list(seed, examples).counted(examples)
    walks = [plain_walk(model, examples.table, row) for row in range(len(examples))]
    decided = np.zeros(len(examples), bool)
    for index, (rule, figures) in enumerate(zip(model.rules, rule_figures(model, examples), strict=True)):
        tp = cells = positives = expected = 0
        for label, value in [one for one in rule.head if one.value] or rule.head:
            is_true = examples.truth[:, examples.labels.index(label)] == value
            is_set = np.array([(label, value) in walk[index][2] for walk in walks])
            tp, cells, positives = (
                tp + weights @ (is_set & is_true),
                cells + weights @ is_set,
                positives + weights @ is_true,
            )
            expected += weights @ is_set * np.average(is_true, weights=weights)
        steps = (walk[index] for walk in walks)
        decided |= [
            bool(written) or (arrives and holds and rule.stops and rule.enabled) for arrives, holds, written in steps
        ]
        wanted = [tp / whole if whole else None for whole in (cells, positives, expected)]
        assert [figures.precision, figures.recall, figures.lift] == pytest.approx(wanted)
        assert figures.cumulative_share == pytest.approx(np.average(decided, weights=weights))
        assert rule_figures(model, None)[index].precision == pytest.approx(wanted[0])


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("cost", [None, 1000.0])
def test_tiers_are_about_the_flagged_label_and_need_no_rows(classes, cost):
    rng = np.random.default_rng(0)
    x = rng.random(3000)
    churn = rng.random(3000) < np.select([x > 0.9, x > 0.6], [0.8, 0.3], 0.03)
    truth, labels = (np.c_[~churn, churn], ("stay", "churn")) if classes else (churn[:, None], ("churn",))
    examples = Examples(Table((Column("x"),), x[:, None]), labels, truth.astype("u1"), classes)
    model = fit(examples, CompactSettings(miss_cost=cost), Control(1))
    found = rule_figures(model, examples)
    assert len(found) > 2 and {figures.target for figures in found} == {"churn"}
    assert sum(figures.recall for figures in found) == pytest.approx(1) == found[-1].cumulative_share
    assert found[0].lift == pytest.approx(found[0].precision / churn.mean())
    assert all(stored == pytest.approx(own) for stored, own in zip(rule_figures(model, None), found, strict=True))


@pytest.mark.parametrize(("right", "rows"), [(0, 1), (3, 10), (40, 40), (500, 2000)])
def test_the_interval_is_wilsons(right, rows):
    wanted = binomtest(right, rows).proportion_ci(method="wilson")
    assert wilson_interval(right / rows, rows) == pytest.approx(tuple(wanted), abs=1e-6)


def test_whole_weights_count_rows_and_the_scale_of_others_does_not_matter():
    shares, uneven = np.arange(10) % 2.0, np.linspace(0.1, 2.3, 10)
    assert effective_rows(shares, np.full(10, 3.0), None) == 30
    assert effective_rows(shares, uneven, None) == pytest.approx(effective_rows(shares, uneven * 7.77, None))
    assert effective_rows(shares, uneven, None) < 10


def test_many_rows_of_a_few_groups_are_few():
    groups = np.arange(400) // 40
    table, truth = Table((Column("x"),), np.ones((400, 1))), (groups % 2).astype("u1")[:, None]
    plain = Examples(table, ("y",), truth)
    grouped = Examples(table, ("y",), truth, find_splitter=lambda: Splitter(SplitMethod(("customer",)), groups))
    model = DecisionList.of([Rule((Threshold("x", ">", 0),), (LabelValue("y", 1),))], plain)
    (narrow,), (wide,) = rule_figures(model, plain), rule_figures(model, grouped)
    assert not narrow.few_rows and wide.few_rows
    assert (wide.precision_low, wide.precision_high) == pytest.approx(wilson_interval(0.5, 10))
