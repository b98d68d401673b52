"""The fast routines against plain ones, on small random tables."""

import math
from itertools import product

import numpy as np
import pytest

from mlrule_gui.engine.compact.binning import BinnedData
from mlrule_gui.engine.compact.condition_search import Criterion, Effort, best_condition, best_cuts
from mlrule_gui.engine.compact.head_search import HeadPenalties, Objective, search_head
from mlrule_gui.engine.compact.sample import draw_sample
from mlrule_gui.engine.compact.search import Limits, Search
from mlrule_gui.engine.compact.working_list import WorkingList
from mlrule_gui.engine.learning import Control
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
def test_the_best_condition_is_the_best_of_all_and_selects_its_rows(seed):
    examples, sample, places = sample_of(seed, rows=24)
    weights, truth = sample.weights, sample.targets[:, 0] > 0
    sums = np.column_stack([weights, weights * truth, 0 * weights, weights])
    goal = Criterion(0.3, 1.0, 0.0, 0.0, 0.5, 1.0, weights.sum(), weights @ truth)
    data = BinnedData.of(sample.features, sample.ranks)
    feature, accepted, worth, _ = best_condition(data, np.arange(len(weights)), sums, goal, Effort(1000, 1))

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
    assert worth == pytest.approx(max(map(value, covers))) == value(accepted[sample.ranks[feature]])
    holds = sample.features[feature].condition(accepted).holds(examples.table)
    assert (holds == accepted[sample.ranks[feature]][places]).all()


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
        working.tiers, np.flatnonzero(cover), np.array(working.order), np.arange(3), objective, penalties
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

    for cells, *found in zip(values, *best_cuts(values, np.argsort(values), sums, (goal, split), 1), strict=True):
        sides = [side for cut in np.unique(cells[~np.isnan(cells)])[:-1] for side in (cells <= cut, cells > cut)]
        higher = [
            side for side in sides if weights[side] @ truth[side] / weights[side].sum() > np.average(truth, 0, weights)
        ]
        best = max(own(side) + offsets[side].sum() for side in sides), max(own(side) + own(~side) for side in higher)
        assert found == pytest.approx(best)
