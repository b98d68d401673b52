"""Ranks, and a paired test for results from overlapping folds."""

import math

import numpy as np

from mlrule_gui.engine.evaluation.catalogue import Measure

TIE = 1e-12  # values this close differ only by rounding


def ranks(values: np.ndarray, measure: Measure) -> np.ndarray:
    """The best value has rank 1, and ties share the lowest of their ranks."""
    merit = measure.sign * values
    return 1 + np.count_nonzero(merit > merit[:, None] + TIE, axis=1)


def corrected_p_value(differences: np.ndarray, folds: int) -> float:
    """The two-sided p of Nadeau and Bengio's t-test on per-fold differences; NaN for fewer than two.

    Folds share training rows, so their results are not independent. The variance of the mean is therefore taken as
    (1/n + held-out rows / training rows) · s², and repeats cannot shrink it to nothing.
    """
    from scipy.special import stdtr

    count = len(differences)
    if count < 2:
        return math.nan
    mean = abs(float(differences.mean()))
    if mean <= TIE:
        return 1.0
    error = math.sqrt(differences.var(ddof=1) * (1 / count + 1 / (folds - 1)))
    return float(2 * stdtr(count - 1, -mean / error)) if error else 0.0
