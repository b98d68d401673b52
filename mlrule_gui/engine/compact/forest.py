"""Extremely randomised trees (Geurts, Ernst and Wehenkel 2006). None is kept: other rows go down each as it grows."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.sample import FOLDS, Sample
from mlrule_gui.engine.compact.tiers import FULL
from mlrule_gui.engine.jit import add_four, four_at, kernel_inline, kernel_inner, kernel_lean, stopped, zeros_by_four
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


class _Scratch(NamedTuple):
    """Memory for one thread. Tests are tried four at a time, so that `add_four` sums up for all of them."""

    stack: np.ndarray  # per open node, where its training rows and its queries start and end
    spare: np.ndarray  # room for rows
    cells: np.ndarray  # per label of each of the node's rows: the row's place in the node, and the label
    present: np.ndarray  # the labels that occur in the node
    totals: np.ndarray  # per label, the weight of its rows in the node
    tests: np.ndarray  # per test: the feature, and the lowest and highest rank that pass
    row_weights: np.ndarray  # places in the node × tests: the row's weight if it passes, and else 0
    passing: np.ndarray  # labels × tests: their sums. A last row is for all of the node.

    @classmethod
    def of(cls, data: _Rows, labels: int) -> "_Scratch":
        rows, cells = data.ranks.shape[1], np.empty((len(data.labels), 2), np.uint32)
        lists = np.empty((rows, 4), np.int64), np.empty(rows, np.uint32), cells, np.empty(labels + 1, np.uint32)
        return cls(*lists, np.zeros(labels), np.empty((4, 3), np.int64), zeros_by_four(rows), zeros_by_four(labels + 1))


def vote(sample: Sample, ranks: np.ndarray, control: Control) -> Votes:
    """`ranks` are those of the sample's rows, followed by the synthetic ones."""
    real, label_count = sample.targets.shape
    truth, rng = sparse.csr_array(sample.targets), np.random.default_rng(0)
    unordered = np.array([feature.is_unordered for feature in sample.features])
    label_lists = truth.indptr.astype(np.uint32), truth.indices.astype(np.uint32)
    rows = _Rows(ranks, unordered, sample.real_rows / sample.real_rows.mean(), *label_lists)
    share = min(constants.IN_BAG, constants.TREE_ROWS / real)
    trees = 2 * FOLDS * round(min(constants.TREES, constants.FOREST_ROWS / (share * real)) / (2 * FOLDS))
    in_bag = np.zeros((trees, ranks.shape[1]), bool)
    in_bag[:, :real] = sample.draws(trees, share)
    asked = ~in_bag | (in_bag.mean(axis=0) > 0.95)  # a row that stands for many is never left out, and needs not be
    seeds, rounds = rng.integers(2**63, size=(trees, 1), dtype=np.uint64), int(len(ranks) ** 0.5 + 6) // 4
    votes = np.zeros((control.threads, 2, len(ranks.T), label_count), np.uint16)  # whole numbers add up in any order
    gains, scratches = np.zeros((trees, len(ranks))), [_Scratch.of(rows, label_count) for _ in votes]

    def grow(tree: int, thread: int) -> None:
        training, queries = (np.flatnonzero(chosen[tree]).astype(np.uint32) for chosen in (in_bag, asked))
        own, scratch = votes[thread, 2 * tree // trees], scratches[thread]
        _grow(
            rows, training, queries, rounds, constants.LEAF_ROWS, seeds[tree], own, gains[tree], scratch, control.flag
        )

    with ThreadPool(control.threads) as pool:
        pool.map_with_thread(grow, range(trees))
    voters = np.maximum(asked.reshape(2, trees // 2, -1).sum(axis=1), 1).astype(np.float32)
    return Votes(votes.sum(axis=0, dtype=np.float32) / (FULL * voters[:, :, None]), gains.sum(axis=0))


@kernel_lean
def _grow(
    data: _Rows,
    training: np.ndarray,
    queries: np.ndarray,
    rounds: int,
    leaf_rows: int,
    state: np.ndarray,
    votes: np.ndarray,
    gains: np.ndarray,
    scratch: _Scratch,
    flag: np.ndarray,
) -> None:
    """Split by the best Gini gain of so many rounds of four random tests."""
    stack, spare, cells, present, totals, tests, row_weights, passing = scratch
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = 0, len(training), 0, len(queries)
    depth = 1 if len(training) else 0
    while depth and not stopped(flag):
        depth -= 1
        start, end, first, last = stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3]
        node, weight, kinds, ones = training[start:end], 0.0, 0, 0
        for place in range(len(node)):
            row = node[place]
            weight += data.weights[row]
            for k in range(data.label_start[row], data.label_start[row + 1]):
                q = present[kinds] = data.labels[k]
                cells[ones, 0], cells[ones, 1] = place, q
                kinds, ones = kinds + (totals[q] == 0), ones + 1
                totals[q] += data.weights[row]
        best, feature, low, high = -1.0, 0, 0, 0
        for _ in range(rounds if ones < kinds * len(node) and len(node) > leaf_rows else 0):
            for test in range(4):
                f = _draw(state, len(data.ranks))
                own_low, own_high = _random_test(data.ranks[f], data.unordered[f], node, state)
                tests[test, 0], tests[test, 1], tests[test, 2] = f, own_low, own_high
                passing[-1, test] = _weigh(node, data.ranks[f], own_low, own_high, data.weights, row_weights[:, test])
            for k in range(ones):
                add_four(passing, cells[k, 1], four_at(row_weights, cells[k, 0]))
            for test in range(4):
                passed, inside, outside = passing[-1, test], 0.0, 0.0
                for q in present[:kinds]:
                    part, rest, passing[q, test] = passing[q, test], totals[q] - passing[q, test], 0.0
                    inside, outside = inside + part * part, outside + rest * rest
                purity = inside / passed + outside / (weight - passed)
                if passed and purity > best:
                    best, feature, low, high = purity, tests[test, 0], tests[test, 1], tests[test, 2]
        for q in present[:kinds]:
            rate, totals[q] = totals[q] / weight, 0.0
            gains[feature] -= rate * rate * weight * (best >= 0)
            for query in queries[first : first if best >= 0 else last]:
                votes[query, q] += np.uint16(FULL * rate + 0.5)
        if best >= 0:
            gains[feature] += best
            middle = start + _partition(node, data.ranks[feature], low, high, spare)
            between = first + _partition(queries[first:last], data.ranks[feature], low, high, spare)
            stack[depth, 1], stack[depth, 3] = middle, between
            depth += first < between  # a node that no query reaches need not grow
            stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3] = middle, end, between, last
            depth += between < last


@kernel_inline
def _draw(state: np.ndarray, bound: Any) -> Any:
    """A number below the bound, from Knuth's 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(state[0] >> np.uint64(33)) * bound >> 31


@kernel_inline
def _random_test(ranks: np.ndarray, unordered: bool, rows: np.ndarray, state: np.ndarray) -> tuple[Any, Any]:
    """A range of ranks that parts two of the rows. If they seem to be all alike, no rank lies in it."""
    one = np.int64(ranks[rows[_draw(state, len(rows))]])
    for _ in range(8):
        other = np.int64(ranks[rows[_draw(state, len(rows))]])
        if other != one:
            return (one, one) if unordered else (0, (one if one < other else other) + _draw(state, abs(one - other)))
    return -1, -1


@kernel_inline
def _passes(rank: int, low: int, high: int) -> Any:
    return np.uint64(rank - low) <= np.uint64(high - low)  # a rank below `low` wraps around


@kernel_inline
def _weigh(rows: np.ndarray, ranks: np.ndarray, low: int, high: int, weights: np.ndarray, passed: np.ndarray) -> float:
    """Fill in each row's weight if it passes, and else 0. Returns their sum."""
    total = 0.0
    for place in range(len(rows)):
        passed[place] = weight = weights[rows[place]] * _passes(ranks[rows[place]], low, high)
        total += weight
    return total


@kernel_inner
def _partition(rows: np.ndarray, ranks: np.ndarray, low: int, high: int, spare: np.ndarray) -> int:
    """Move the rows that pass to the front, and count them."""
    passed = 0
    for place in range(len(rows)):
        row = rows[np.uint64(passed)] = spare[np.uint64(place - passed)] = rows[place]
        passed += _passes(ranks[row], low, high)
    others = rows[passed:]
    for place in range(len(others)):
        others[place] = spare[place]
    return passed
