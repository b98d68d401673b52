"""Finds rows that are copies of one another, as opposed to rows that are equal because a table has few values."""

import numpy as np
from scipy import sparse

from mlrule_gui.engine.table import Table
from mlrule_gui.engine.weights import weights_or_ones

LARGEST_SHARE = 0.1
"""More equal rows than this share of the table are a common case, such as all zeros, and no copies."""

STOCK_PHRASE = 5
"""A text in this many rows is a stock phrase, and counts as a category."""

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def copy_numbers(table: Table, weights: np.ndarray | None = None) -> np.ndarray | None:
    """A number per row: equal for copies, and -1 for other rows. None if no more rows are equal than chance would give.

    Chance is judged as if the columns were independent. Rows that it would make equal anyway are no copies, since new
    rows will repeat them too. A row with a weight counts as that many equal rows.
    """
    weights = weights_or_ones(weights, len(table))
    _, first, numbers = np.unique(row_hashes(table), return_index=True, return_inverse=True)
    counts = np.bincount(numbers, weights)
    if counts.max(initial=0) < 2:
        return None
    chance_twins = len(counts) * np.exp(_log_frequencies(table, weights, first))  # per distinct row
    rare = (chance_twins < 1) & (counts <= max(2, LARGEST_SHARE * counts.sum()))
    copied = rare & (counts >= 2)
    expected = chance_twins[rare].sum()
    if np.count_nonzero(copied) <= 2 * expected + 3 * np.sqrt(expected):  # a wide margin, as columns do correlate
        return None
    return np.where(copied[numbers], numbers, -1)


def copy_groups(copies: np.ndarray | None) -> np.ndarray | None:
    """The `copy_numbers`, with a number of its own for each row that is no copy."""
    return None if copies is None else np.where(copies >= 0, copies, copies.max() + 1 + np.arange(len(copies)))


def row_hashes(table: Table) -> np.ndarray:
    matrix = table.matrix
    if not isinstance(matrix, np.ndarray):
        cells = _mix(_mix(matrix.indices.astype(np.uint64) + np.uint64(1)) + _bits(matrix.data)) * (matrix.data != 0)
        sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(cells)])
        return np.diff(sums[matrix.indptr])
    hashes = np.zeros(len(table), np.uint64)
    for values in matrix.T:
        hashes = _mix(hashes + _bits(values))
    return hashes


def _bits(values: np.ndarray) -> np.ndarray:
    """Adding 0 turns -0.0 into 0.0."""
    return (values + 0.0).view(np.uint64)


def _mix(hashes: np.ndarray) -> np.ndarray:
    hashes = (hashes ^ (hashes >> np.uint64(32))) * _MIXER
    return hashes ^ (hashes >> np.uint64(29))


def _log_frequencies(table: Table, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For the given rows, the sum over the columns of the log of their value's share among all rows."""
    if not isinstance(table.matrix, np.ndarray):  # only zero or not
        present = sparse.csr_array(table.matrix != 0, dtype=np.float64)
        share = (weights @ present / weights.sum()).clip(1e-12, 1 - 1e-12)
        return np.log1p(-share).sum() + present[rows] @ (np.log(share) - np.log1p(-share))
    total = np.zeros(len(rows))
    for column, values in zip(table.columns, table.matrix.T, strict=True):
        _, places = np.unique(values, return_inverse=True)
        counts = np.bincount(places, weights)[places[rows]]
        log_shares = np.log(counts / weights.sum())
        if column.kind == "words":  # chance repeats "Thanks!", and no long text: a character carries about one bit
            lengths = np.fromiter(map(len, table.texts[column.name].cells[rows]), float, len(rows))
            log_shares = np.where((counts < STOCK_PHRASE) & (lengths > 0), -np.log(2) * lengths, log_shares)
        total += log_shares
        if total.max() < -3 * np.log(len(table)):  # further columns can only lower it
            break
    return total
