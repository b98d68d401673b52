"""A forest of randomised trees that keeps no tree: the rows to be labelled go down each one while it grows."""

from typing import Any

import numpy as np
from scipy import sparse

from mlrule_gui.engine.compact.binning import Grid
from mlrule_gui.engine.compact.crew import SeededCrew
from mlrule_gui.engine.jit import kernel, kernel_inline, stopped


def find_twins(grid: Grid, truth: np.ndarray, asked: np.ndarray, trees: int, crew: SeededCrew) -> np.ndarray:
    """Trees × `asked` rows, which are binned alike: the real row whose labels the tree gives to each."""
    lists = sparse.csr_array(truth)
    starts, labels = lists.indptr.astype(np.int64), lists.indices.astype(np.int64)
    tries = int(len(grid.codes) ** 0.5) + 4

    def grow(state: np.ndarray) -> np.ndarray:
        rows, queries = np.arange(len(truth)), np.arange(asked.shape[1])
        twins, tallies = np.zeros_like(queries), np.zeros((3, truth.shape[1] + 1), dtype=np.int64)
        _grow(grid, starts, labels, rows, asked, queries, twins, tallies, tries, state, crew.control.flag)
        return twins

    return np.array(crew.map(grow, crew.rng.integers(2**63, size=(trees, 1), dtype=np.uint64)))


@kernel_inline
def _draw(state: np.ndarray, bound: Any) -> Any:
    """A number below the bound, from Knuth's 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(state[0] >> np.uint64(33)) * bound >> 31


@kernel_inline
def _partition(rows: np.ndarray, codes: np.ndarray, mask: int) -> int:
    """Move the rows that pass to the front, and count them."""
    passed = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[i] = rows[passed]
        rows[passed] = row
        passed += mask >> codes[row] & 1
    return passed


@kernel_inline
def _random_test(grid: Grid, rows: np.ndarray, state: np.ndarray) -> tuple[int, Any]:
    """A test between two of the rows, on a feature that is unusual in the first. It refuses the usual bin."""
    one, two = rows[_draw(state, len(rows))], rows[_draw(state, len(rows))]
    length = grid.row_start[one + 1] - grid.row_start[one]
    if not length:
        return _draw(state, len(grid.usual)), 0
    entry = grid.entries[grid.row_start[one] + _draw(state, length)]
    f, past = 0, len(grid.usual)
    while past - f > 1:
        middle = (f + past) // 2
        f, past = (middle, past) if grid.first_bin[middle] <= entry else (f, middle)
    own, other = np.int64(grid.codes[f, one]), np.int64(grid.codes[f, two])
    other = other if other != own else np.int64(grid.usual[f])
    mask = 1 << own if grid.nominal[f] else (2 << min(own, other) + _draw(state, abs(own - other))) - 1
    return f, ~mask if mask >> grid.usual[f] & 1 else mask


@kernel
def _grow(
    grid: Grid,
    starts: np.ndarray,
    labels: np.ndarray,
    rows: np.ndarray,
    asked: np.ndarray,
    queries: np.ndarray,
    twins: np.ndarray,
    tallies: np.ndarray,
    tries: int,
    state: np.ndarray,
    flag: np.ndarray,
) -> None:
    """Split until the labels agree, by the best Gini gain of some random tests. A query's twin is a row of its leaf."""
    total, passing, present = tallies[0], tallies[1], tallies[2]
    stack = [(0, len(rows), 0, len(queries))]
    while stack and not stopped(flag):
        start, end, first, last = stack.pop()
        node, size, kinds, ones = rows[start:end], end - start, 0, 0
        for row in node:
            for k in range(starts[row], starts[row + 1]):
                present[kinds] = labels[k]
                kinds += total[labels[k]] == 0
                total[labels[k]] += 1
                ones += 1
        best, feature, mask = -1.0, 0, 0
        for _ in range(tries if ones < kinds * size else 0):
            f, tried = _random_test(grid, node, state)
            codes, passed, inside, outside = grid.codes[f], 0, 0, 0
            for row in node:
                if tried >> codes[row] & 1:
                    passed += 1
                    for k in range(starts[row], starts[row + 1]):
                        passing[labels[k]] += 1
            for q in present[:kinds]:
                inside += passing[q] * passing[q]
                outside += (total[q] - passing[q]) * (total[q] - passing[q])
                passing[q] = 0
            if 0 < passed < size and inside / passed + outside / (size - passed) > best:
                best, feature, mask = inside / passed + outside / (size - passed), f, tried
        for q in present[:kinds]:
            total[q] = 0
        if best < 0:
            for query in queries[first:last]:
                twins[query] = node[_draw(state, size)]
            continue
        middle = start + _partition(node, grid.codes[feature], mask)
        between = first + _partition(queries[first:last], asked[feature], mask)
        if first < between:
            stack.append((start, middle, first, between))
        if between < last:
            stack.append((middle, end, between, last))
