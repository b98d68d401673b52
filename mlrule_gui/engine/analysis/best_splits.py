"""The best threshold, set of categories or keyword of one term, for rows that each have a weight and a residual."""

from collections.abc import Callable, Iterator

import numpy as np

from mlrule_gui.engine.conditions import Category, Condition, Term, Threshold
from mlrule_gui.engine.table import Table, finite_gap
from mlrule_gui.engine.vocabulary import Vocabulary

TIE = 1e-9

Gain = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Scores sets of rows by their sums of weights and of residuals."""


def squared_error_gain(rows: np.ndarray, residual: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(residual, 0) ** 2 / np.maximum(rows, TIE))


def keyword_gains(vocabulary: Vocabulary, weights: np.ndarray, residuals: np.ndarray, gain: Gain) -> np.ndarray:
    """2 × keywords: the gain of requiring each, and that of excluding it."""
    rows, residual = vocabulary.rows @ weights, vocabulary.rows @ residuals
    return np.array([gain(rows, residual), gain(weights.sum() - rows, residuals.sum() - residual)])


def best_splits(
    term: Term, table: Table, weights: np.ndarray, residuals: np.ndarray, gain: Gain
) -> Iterator[tuple[float, Condition]]:
    """The best condition that takes the low side, and the best that takes the high side, if they gain anything.

    Categories are ordered by their mean residual. A threshold lies midway between two values.
    """
    column, values = term.as_column(table.by_name), term.values(table)
    known = ~np.isnan(values) if column.is_ordered else values >= 0
    distinct, group = np.unique(values[known], return_inverse=True)
    names_single_rows = not column.is_ordered and len(distinct) > len(values) / 2
    if len(distinct) < 2 or names_single_rows:
        return
    sums = np.array([np.bincount(group, weights[known]), np.bincount(group, residuals[known])])
    order = np.arange(len(distinct)) if column.is_ordered else np.argsort(sums[1] / sums[0], kind="stable")
    below = sums[:, order].cumsum(axis=1)[:, :-1]
    for is_high, gains in enumerate([gain(*below), gain(*(sums.sum(axis=1, keepdims=True) - below))]):
        cut = int(gains.argmax())
        if (best := float(gains[cut])) < TIE:
            continue
        if column.is_ordered:
            lower, upper = finite_gap(float(distinct[cut]), float(distinct[cut + 1]))
            middle = lower / 2 + upper / 2
            yield best, Threshold.on(term, column, ">" if is_high else "<=", middle if middle < upper else lower)
        else:
            parts = np.split(distinct[order], [cut + 1])
            low, high = (tuple(column.values[int(code)] for code in sorted(part)) for part in parts)
            inside, outside = (high, low) if is_high else (low, high)
            yield best, Category(term, min(inside, outside, key=len), negated=len(outside) < len(inside))
