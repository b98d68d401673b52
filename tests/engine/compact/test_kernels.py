"""The fast routines against plain ones, on small random tables."""

import math
from itertools import product

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from mlrule_gui.engine.compact import constants, forest, synthetic
from mlrule_gui.engine.compact.binning import BinnedData
from mlrule_gui.engine.compact.condition_search import ConditionSearch, best_cuts
from mlrule_gui.engine.compact.head_search import HeadPenalties, Objective, search_head
from mlrule_gui.engine.compact.likelihood import log
from mlrule_gui.engine.compact.sample import draw_sample
from mlrule_gui.engine.compact.scan import OFFSET, POSITIVES, WEIGHT, Criterion
from mlrule_gui.engine.compact.search import Limits, Search
from mlrule_gui.engine.compact.working_list import WorkingList
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.table import Column, Examples, Table
from tests.tables import random_examples


def sample_of(seed, rows=120, labels=3):
    examples = random_examples(seed, rows=rows, features=6, labels=labels)
    sample, places = draw_sample(examples, np.arange(labels), examples.table.columns, (), Control())
    return examples, sample, places


def likelihood(weights, truth, base_rate):
    rate = (weights @ truth + base_rate) / (weights.sum() + 1)
    return float(weights @ np.where(truth, math.log(rate), math.log(1 - rate)))


def searched(sample):
    search = Search(
        WorkingList(sample, "labels", 1), Limits(math.inf, math.inf, False), lambda *_: np.full(3, 0.4), Control()
    )
    list(search.run())
    return search.list


def list_likelihood(working, rules):
    """`rules` are pairs of a cover and the labels that it decides."""
    sample, total = working.sample, 0.0
    for label, base_rate in enumerate(working.tiers.base_rates):
        left = np.ones(len(sample.weights), bool)
        for cover, labels in [*rules, (left.copy(), [label])]:
            if label in labels:
                total += likelihood(sample.weights[cover & left], sample.targets[cover & left, label] > 0, base_rate)
                left &= ~cover
    return total


@pytest.mark.parametrize("seed", range(20))
def test_the_best_condition_is_the_best_of_all_and_selects_its_rows(seed, monkeypatch):
    monkeypatch.setattr(constants, "BINS", 24)  # a bin for each value
    examples, sample, places = sample_of(seed, rows=24)
    weights, truth = sample.weights, sample.targets[:, 0] > 0
    sums = np.column_stack([weights, weights * truth, 0 * weights, weights])
    goal = Criterion(0.3, 1.0, 0.0, 0.0, 0.5, 1.0, weights.sum(), weights @ truth)
    (feature, accepted, _, cover), worth = ConditionSearch(sample).best(np.arange(len(weights)), sums, goal)

    def value(cover):
        if (
            cover.all()
            or not cover.any()
            or np.average(truth[cover], weights=weights[cover]) <= np.average(truth, weights=weights)
        ):
            return -math.inf
        return sum(likelihood(weights[side], truth[side], 0.3) for side in (cover, ~cover))

    covers = []
    for found, ranks in zip(sample.features, sample.ranks, strict=True):
        size = len(found.values)
        covers += [ranks == size, ranks < size]
        if found.is_unordered:
            covers += [np.append(subset, False)[ranks] for subset in product([False, True], repeat=size)]
        else:
            covers += [side for cut in range(1, size) for side in (ranks < cut, (ranks >= cut) & (ranks < size))]
    assert worth == pytest.approx(max(map(value, covers))) == value(cover)
    holds = sample.features[feature].condition(accepted).holds(examples.table)
    assert (holds == cover[places]).all()


@pytest.mark.parametrize("seed", range(10))
def test_the_tiers_sums_survive_a_whole_search(seed):
    working = searched(sample_of(seed, rows=400)[1])
    rules = [
        (working.cover(working.rules[s].body), np.flatnonzero(working.tiers.decides[s])) for s in working.order[:-1]
    ]
    assert rules and -working.losses().sum() == pytest.approx(list_likelihood(working, rules))


@pytest.mark.parametrize("seed", range(10))
def test_the_head_search_finds_the_best_of_all_heads_and_places(seed):
    working, rng = searched(sample_of(seed, rows=400)[1]), np.random.default_rng(seed)
    rules = [
        (working.cover(working.rules[s].body), np.flatnonzero(working.tiers.decides[s])) for s in working.order[:-1]
    ]
    cover = (working.sample.targets[:, seed % 3] > 0) ^ (rng.random(len(working.sample.weights)) < 0.2)
    objective, penalties = Objective(1.0, 0.0, 1.0, np.zeros(3)), HeadPenalties(0.7, 0.0, math.inf, 0.0, 0.0, 0.0)
    gain, *_ = search_head(
        working.tiers, np.flatnonzero(cover), np.array(working.order), objective, np.arange(3), penalties
    )
    heads = [np.flatnonzero(chosen) for chosen in product([0, 1], repeat=3) if any(chosen)]
    best = max(
        list_likelihood(working, [*rules[:place], (cover, head), *rules[place:]]) - 0.7 * (len(head) - 1)
        for head in heads
        for place in range(len(rules) + 1)
    )
    best -= list_likelihood(working, rules)
    assert gain == pytest.approx(best) if best > 0.7 else gain < 0


@pytest.mark.parametrize("seed", range(10))
def test_the_best_cut_of_unranked_values_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((3, 40)) < 0.1, np.nan, rng.integers(12, size=(3, 40)))
    weights, truth = rng.integers(1, 4, size=40).astype(float), rng.random(40) < 0.4
    sums = np.column_stack([weights, weights * truth, offsets := rng.random(40), weights])
    goal = Criterion(0.3, 1.0, 0.0, 0.0, 0.5)
    split = goal._replace(direction=1.0, tier_weight=weights.sum(), tier_positives=weights @ truth)

    def own(side):
        return likelihood(weights[side], truth[side], 0.3)

    for cells, *found in zip(values, *best_cuts(values, sums, (goal, split), 1), strict=True):
        sides = [side for cut in np.unique(cells[~np.isnan(cells)])[:-1] for side in (cells <= cut, cells > cut)]
        higher = [
            side for side in sides if weights[side] @ truth[side] / weights[side].sum() > np.average(truth, 0, weights)
        ]
        best = max(own(side) + offsets[side].sum() for side in sides), max(own(side) + own(~side) for side in higher)
        assert found == pytest.approx(best)


def test_the_logarithm_has_nine_digits():
    numbers = np.append(np.exp(np.random.default_rng(0).uniform(-700, 700, 500)), 1 + np.linspace(-0.5, 0.5, 501))
    assert [log.py_func(x) for x in numbers] == pytest.approx(np.log(numbers), rel=3e-9)


@pytest.mark.parametrize("seed", range(5))
def test_each_row_lists_its_bins_but_the_common_ones(seed):
    sample = sample_of(seed, rows=400)[1]
    data = BinnedData.of(sample.features, sample.ranks)
    bins = data.bin_of[data.first_rank[:-1, None] + sample.ranks]
    assert [np.bincount(own).argmax() for own in bins] == data.common_bin.tolist()
    listed = [own.tolist() for own in np.split(data.entries, data.row_start[1:-1])]
    assert listed == [own[own != data.common_bin].tolist() for own in bins.T]
    assert (
        set(np.diff(data.bin_of)) <= {0, 1} and (np.diff(data.first_bin)[~data.unordered] <= constants.BINS + 1).all()
    )


@pytest.mark.parametrize("seed", range(10))
def test_the_reachable_rows_sums_give_the_gain_of_a_rule(seed):
    working = searched(sample_of(seed, rows=400)[1])
    tiers, slot, sums = (
        working.tiers,
        working.order[len(working.rules) // 2],
        np.zeros((len(working.sample.weights), 4)),
    )
    rates, labels, truth = tiers.rates(), np.array([seed % 3, (seed + 1) % 3]), working.sample.targets > 0
    _, position = working.remove(slot)
    reachable = tiers.reachable(rates[:, labels], slot, position, labels, sums)

    def likelihoods(own, label):
        return tiers.weights * np.log(np.where(truth[:, label], own, 1 - own))

    free = np.isin(tiers.owners[:, labels], working.order[position:]).T
    now = [likelihoods(rates[tiers.owners[:, label], label], label) for label in labels]
    assert (reachable == free.any(axis=0)).all()
    assert sums[:, WEIGHT] == pytest.approx(tiers.weights * free[0])
    assert sums[:, POSITIVES] == pytest.approx(tiers.weights * free[0] * truth[:, labels[0]])
    gains = free[1] * (likelihoods(rates[slot, labels[1]], labels[1]) - now[1]) - free[0] * now[0]
    assert sums[:, OFFSET] == pytest.approx(gains, abs=1e-7)


def test_the_nearest_points_are_those_of_a_full_sort():
    points, others = np.random.default_rng(0).integers(5, size=(2, 300, 4)).astype(np.float32)
    distances = ((points[:, None] - others) ** 2).sum(axis=2)
    assert (synthetic._nearest(points, others, 6) == np.argsort(distances, kind="stable")[:, :6]).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_forest_does_as_well_as_plain_extra_trees(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(600, 8))
    truth = np.c_[X[:, 0] + X[:, 1] > 0, X[:, 2] * X[:, 3] > 0.3].astype(np.uint8)
    examples = Examples(Table(tuple(Column(f"x{j}") for j in range(8)), np.asfortranarray(X)), ("a", "b"), truth)
    sample, places = draw_sample(examples, np.arange(2), examples.table.columns, (), Control())
    votes = forest.vote(sample, sample.ranks, Control())
    plain = ExtraTreesRegressor(64, bootstrap=True, oob_score=True, min_samples_split=4, random_state=0).fit(X, truth)
    assert ((votes.halves.mean(axis=0)[places] - truth) ** 2).mean() < 1.2 * (
        (plain.oob_prediction_ - truth) ** 2
    ).mean()
    assert set(np.argsort(votes.importances)[-4:]) == {0, 1, 2, 3}
