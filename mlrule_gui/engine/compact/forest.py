"""Extremely randomised trees (Geurts, Ernst and Wehenkel 2006). None is kept: other rows go down each as it grows."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.sample import Sample
from mlrule_gui.engine.compact.tiers import FULL
from mlrule_gui.engine.jit import kernel, kernel_inline, stopped
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.threads import ThreadPool


class Votes(NamedTuple):
    halves: np.ndarray  # 2 × rows × labels: the rates from each half of the trees, but none that saw the row's group
    importances: np.ndarray  # per feature


class _Rows(NamedTuple):
    ranks: np.ndarray  # features × rows, the real ones first
    unordered: np.ndarray
    weights: np.ndarray
    label_start: np.ndarray  # per real row, where its labels begin in `labels`
    labels: np.ndarray


def vote(sample: Sample, ranks: np.ndarray, control: Control) -> Votes:
    """`ranks` are those of the sample's rows, followed by the synthetic ones."""
    real, label_count = sample.targets.shape
    truth, rng = sparse.csr_array(sample.targets), np.random.default_rng(0)
    unordered = np.array([feature.is_unordered for feature in sample.features])
    label_lists = truth.indptr.astype(np.int64), truth.indices.astype(np.int64)
    rows = _Rows(ranks, unordered, sample.real_rows / sample.real_rows.mean(), *label_lists)
    in_bag = np.zeros((constants.TREES, ranks.shape[1]), bool)
    in_bag[:, :real] = sample.draws(constants.TREES, min(constants.IN_BAG, constants.TREE_ROWS / real))
    asked = ~in_bag | (in_bag.mean(axis=0) > 0.95)  # a row that stands for many is never left out, and needs not be
    seeds, tries = rng.integers(2**63, size=(constants.TREES, 1), dtype=np.uint64), int(len(ranks) ** 0.5) + 4
    votes = np.zeros((control.threads, 2, len(ranks.T), label_count), np.uint16)  # whole numbers add up in any order
    gains = np.zeros((constants.TREES, len(ranks)))

    def grow(tree: int, thread: int) -> None:
        training, queries = np.flatnonzero(in_bag[tree]), np.flatnonzero(asked[tree])
        own = votes[thread, tree % 2]
        _grow(rows, training, queries, tries, constants.LEAF_ROWS, seeds[tree], own, gains[tree], control.flag)

    with ThreadPool(control.threads) as pool:
        pool.map_with_thread(grow, range(constants.TREES))
    trees = np.maximum([asked[half::2].sum(axis=0) for half in range(2)], 1).astype(np.float32)
    return Votes(votes.sum(axis=0, dtype=np.float32) / (FULL * trees[:, :, None]), gains.sum(axis=0))


@kernel_inline
def _draw(state: np.ndarray, bound: Any) -> Any:
    """A number below the bound, from Knuth's 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(state[0] >> np.uint64(33)) * bound >> 31


@kernel_inline
def _random_rank(ranks: np.ndarray, rows: np.ndarray, state: np.ndarray) -> Any:
    return np.int64(ranks[rows[_draw(state, len(rows))]])


@kernel_inline
def _partition(rows: np.ndarray, ranks: np.ndarray, low: int, high: int) -> int:
    """Move the rows with a rank from `low` to `high` to the front, and count them."""
    passed = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[i] = rows[passed]
        rows[passed] = row
        passed += (low <= ranks[row]) & (ranks[row] <= high)
    return passed


@kernel
def _grow(
    data: _Rows,
    training: np.ndarray,
    queries: np.ndarray,
    tries: int,
    leaf_rows: int,
    state: np.ndarray,
    votes: np.ndarray,
    gains: np.ndarray,
    flag: np.ndarray,
) -> None:
    """Split by the best Gini gain of some random tests, each of which parts two of the node's rows."""
    totals, passing, present = (
        np.zeros(votes.shape[1]),
        np.zeros(votes.shape[1]),
        np.empty(votes.shape[1] + 1, np.int64),
    )
    scratch, stack = np.empty_like(training), np.empty((len(training) + 1, 4), np.int64)
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = 0, len(training), 0, len(queries)
    depth = 1 if len(training) else 0
    while depth and not stopped(flag):
        depth -= 1
        start, end, first, last = stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3]
        node, weight, kinds, ones = training[start:end], 0.0, 0, 0
        for row in node:
            weight += data.weights[row]
            for k in range(data.label_start[row], data.label_start[row + 1]):
                present[kinds] = data.labels[k]
                kinds, ones = kinds + (totals[data.labels[k]] == 0), ones + 1
                totals[data.labels[k]] += data.weights[row]
        purity = 0.0
        for q in present[:kinds]:
            purity += totals[q] ** 2 / weight
        best, feature, best_low, best_high = -1.0, 0, 0, 0
        for _ in range(tries if ones < kinds * len(node) and len(node) > leaf_rows else 0):
            f = _draw(state, len(data.ranks))
            ranks = data.ranks[f]
            one = other = _random_rank(ranks, node, state)
            for _ in range(8):
                other = other if other != one else _random_rank(ranks, node, state)
            if other == one:
                continue
            low, high = (one, one) if data.unordered[f] else (0, min(one, other) + _draw(state, abs(one - other)))
            count = 0
            for row in node:
                scratch[count] = row
                count += (low <= ranks[row]) & (ranks[row] <= high)
            passed = inside = outside = 0.0
            for row in scratch[:count]:
                passed += data.weights[row]
                for k in range(data.label_start[row], data.label_start[row + 1]):
                    passing[data.labels[k]] += data.weights[row]
            for q in present[:kinds]:
                inside, outside = inside + passing[q] ** 2, outside + (totals[q] - passing[q]) ** 2
                passing[q] = 0
            if inside / passed + outside / (weight - passed) > best:
                best, feature, best_low, best_high = inside / passed + outside / (weight - passed), f, low, high
        for q in present[:kinds]:
            for query in queries[first:last] if best < 0 else queries[:0]:
                votes[query, q] += np.uint16(FULL * totals[q] / weight + 0.5)
            totals[q] = 0
        if best >= 0:
            gains[feature] += best - purity
            middle = start + _partition(node, data.ranks[feature], best_low, best_high)
            between = first + _partition(queries[first:last], data.ranks[feature], best_low, best_high)
            for part in ((start, middle, first, between), (middle, end, between, last)):
                stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3] = part
                depth += part[2] < part[3]  # a node that no query reaches need not grow
