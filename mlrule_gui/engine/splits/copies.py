"""Finds rows that are copies of one another, as opposed to rows that are equal because a table has few values."""

import numpy as np
from scipy import sparse

from mlrule_gui.engine.table import Table

LARGEST_SHARE = 0.1
"""More equal rows than this share of the table are a common case, such as all zeros, and no copies."""

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def copy_numbers(table: Table) -> np.ndarray | None:
    """A number per row, equal for copies; None if the table has no more equal rows than chance would give.

    Chance is judged as if the columns were independent. Rows that it would make equal anyway stay apart, since new
    rows will repeat them too.
    """
    _, first, numbers, counts = np.unique(row_hashes(table), True, True, True)
    if len(counts) == len(table):
        return None
    chance_twins = len(counts) * np.exp(_log_frequencies(table, first))  # per distinct row, the equal rows to expect
    rare = (chance_twins < 1) & (counts <= max(2, LARGEST_SHARE * len(table)))
    copied = rare & (counts > 1)
    expected = chance_twins[rare].sum()
    if np.count_nonzero(copied) <= 2 * expected + 3 * np.sqrt(expected):  # a wide margin, as columns do correlate
        return None
    return np.where(copied[numbers], numbers, len(counts) + np.arange(len(table)))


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


def _log_frequencies(table: Table, rows: np.ndarray) -> np.ndarray:
    """For the given rows, the sum over the columns of the log of their value's share among all rows."""
    if not isinstance(table.matrix, np.ndarray):  # only zero or not
        present = sparse.csr_array(table.matrix != 0, dtype=np.float64)
        share = (present.sum(axis=0) / len(table)).clip(1e-12, 1 - 1e-12)
        return np.log1p(-share).sum() + present[rows] @ (np.log(share) - np.log1p(-share))
    total = np.zeros(len(rows))
    for values in table.matrix.T:
        _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
        total += np.log(counts / len(table))[places[rows]]
        if total.max() < -3 * np.log(len(table)):  # further columns can only lower it
            break
    return total
