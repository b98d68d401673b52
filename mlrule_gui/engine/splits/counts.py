"""Splits a table of counts as if it were written out: each row's count is divided between the two sides.

Were its rows held out whole, "basic plan, left: 90" would be scored after learning "basic plan, stayed: 10".
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.splits.copies import row_hashes
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.weights import are_whole
from mlrule_gui.errors import InputError

MAX_TOTAL = 10**9  # numpy draws without replacement only from fewer items


class Part(NamedTuple):
    """One side of a split."""

    rows: np.ndarray
    weights: np.ndarray | None = None  # in place of the rows' own


def is_table_of_counts(examples: Examples) -> bool:
    """Whether equal observations were merged into one row and counted.

    Then most rows share their features with another, and yet no two share their labels too. In other tables a whole
    weight may belong to one observation, which must not be on both sides.
    """
    if not _can_divide(examples.weights):
        return False
    _, features, sizes = np.unique(row_hashes(examples.table), return_inverse=True, return_counts=True)
    if 2 * np.count_nonzero(sizes[features] > 1) <= len(examples):
        return False
    labels = np.unique(np.packbits(examples.truth, axis=1), axis=0, return_inverse=True)[1].ravel()
    return len(np.unique(features * len(examples) + labels)) == len(examples)


def divided_holdout(weights: np.ndarray | None, share: float, seed: int) -> tuple[Part, Part]:
    """Hold out this share of the observations. Dividing each count in proportion would make the two sides alike."""
    if not 0 < share < 1:
        raise InputError(f"The held-out share must be at least 0 and below 1, not {share}.")
    counts = _counts(weights)
    size = min(max(1, round(counts.sum() * share)), counts.sum() - 1)
    return _parts(counts, np.random.default_rng(seed).multivariate_hypergeometric(counts, size))


def divided_fold(weights: np.ndarray | None, folds: int, seed: int, repeat: int, fold: int) -> tuple[Part, Part]:
    """Each observation is held out in exactly one of the folds."""
    counts = left = _counts(weights)
    rng = np.random.default_rng([seed, repeat])
    for earlier in range(fold + 1):
        held_out = rng.multivariate_hypergeometric(left, left.sum() // (folds - earlier))
        left = left - held_out
    return _parts(counts, held_out)


def _can_divide(weights: np.ndarray | None) -> bool:
    return weights is not None and len(weights) < weights.sum() < MAX_TOTAL and are_whole(weights)


def _counts(weights: np.ndarray | None) -> np.ndarray:
    if weights is None or not _can_divide(weights):
        raise InputError("The rows were split by dividing their counts, and these rows have no such counts.")
    return weights.astype(np.int64)


def _parts(counts: np.ndarray, held_out: np.ndarray) -> tuple[Part, Part]:
    training, test = (Part(side.nonzero()[0], side[side > 0].astype(float)) for side in (counts - held_out, held_out))
    return training, test
