"""Counting rows that have weights. Everywhere, weights of None mean that each row counts once."""

import numpy as np


def are_whole(weights: np.ndarray) -> bool:
    return bool((weights == np.rint(weights)).all())


def weights_of(rows: np.ndarray | slice, weights: np.ndarray | None) -> np.ndarray | None:
    return None if weights is None else weights[rows]


def total_weight(rows: np.ndarray, weights: np.ndarray | None) -> float:
    """Of the rows that are given by their indices or by a mask."""
    if weights is not None:
        return float(weights[rows].sum())
    return int(np.count_nonzero(rows)) if rows.dtype == bool else len(rows)


def count_rows(rows: np.ndarray, weights: np.ndarray | None) -> int:
    """The total weight as it is shown: a whole number of rows."""
    return round(total_weight(rows, weights))


def whole(counts: np.ndarray) -> np.ndarray:
    """Weighted counts as they are shown."""
    return np.rint(counts).astype(np.int64)
