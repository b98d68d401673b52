"""Estimates the rate of a label among some training rows: their own share, shrunk towards a prior."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.table import Examples


class Prior(NamedTuple):
    """What rates are shrunk towards, besides one row of the label's overall rate."""

    rates: np.ndarray | None = None  # rows × labels, from a model that was not fitted to each row
    weight: float = 0.0  # in rows


class RateEstimator:
    def __init__(self, examples: Examples, prior: Prior) -> None:
        self._truth, self._weights, self._prior = examples.truth_by_label, examples.weights, prior
        total, positives = self._sums(self._truth, np.arange(len(examples)))
        self._base_rates = (positives + 1 / (len(positives) if examples.exclusive else 2)) / (total + 1)

    def of_label(self, label: int, rows: np.ndarray, fitted: int = 0) -> float:
        """Each of the `fitted` keywords was chosen for these rows, and so adds a row of the label's overall rate."""
        total, positives = self._sums(self._truth[label][rows], rows)
        expected = 0.0 if self._prior.rates is None else self._sums(self._prior.rates[rows, label], rows)[1]
        return float(self._shrunk(total, positives, expected, self._base_rates[label], fitted))

    def of_cells(self, rows: np.ndarray, counted: np.ndarray, fitted: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Each label's rate in the `counted` cells, as labels × rows, and whether they say anything about it."""
        total, positives = self._sums(counted, rows)[1], self._sums(counted & self._truth[:, rows], rows)[1]
        expected = 0.0 if self._prior.rates is None else self._sums(counted * self._prior.rates[rows].T, rows)[1]
        is_informative = positives + expected + total * self._base_rates >= 0.5
        return self._shrunk(total, positives, expected, self._base_rates, fitted), is_informative

    def _sums(self, values: np.ndarray, rows: np.ndarray) -> tuple[float, np.ndarray]:
        """The rows' weight, and the weighted sums of the values along their last axis."""
        if self._weights is None:
            return len(rows), values.sum(axis=-1, dtype=np.float64 if values.dtype.kind == "f" else np.int32)
        return self._weights[rows].sum(), values @ self._weights[rows]

    def _shrunk(
        self,
        total: np.ndarray | float,
        positives: np.ndarray,
        expected: np.ndarray | float,
        base: np.ndarray,
        fitted: int,
    ) -> np.ndarray:
        weight = self._prior.weight * np.minimum(total, 1)
        from_prior = weight * expected / np.maximum(total, 1e-9)
        return (positives + base * (1 + fitted) + from_prior) / (total + 1 + fitted + weight)
