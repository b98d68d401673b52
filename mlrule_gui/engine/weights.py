"""Counting rows that have weights. Everywhere, weights of None mean that each row counts once."""

from typing import Any

import numpy as np


def are_whole(weights: np.ndarray) -> bool:
    return bool((weights == np.rint(weights)).all())


def weights_of(rows: np.ndarray | slice, weights: np.ndarray | None) -> np.ndarray | None:
    return None if weights is None else weights[rows]


def weights_or_ones(weights: np.ndarray | None, rows: int) -> np.ndarray:
    return np.ones(rows) if weights is None else weights


def weighted_sum(values: np.ndarray, weights: np.ndarray | None) -> Any:
    """Over the first axis, which runs over the rows."""
    return values.sum(axis=0) if weights is None else np.einsum("i,i...->...", weights, values)


def total_weight(rows: np.ndarray, weights: np.ndarray | None) -> float:
    """Of the rows that are given by their indices or by a mask."""
    if weights is not None:
        return float(weights[rows].sum())
    return int(np.count_nonzero(rows)) if rows.dtype == bool else len(rows)


def whole(counts: Any) -> Any:
    """A weighted count, or an array of them, as it is shown: the nearest whole number, but never 0 for some rows."""
    rounded = np.maximum(np.rint(counts), counts > 0).astype(np.int64)
    return rounded if rounded.ndim else int(rounded)


def count_rows(rows: np.ndarray, weights: np.ndarray | None) -> int:
    """Their total weight, as it is shown."""
    return whole(total_weight(rows, weights))
