"""Splits that learn from earlier rows and score on later ones. Rows with one time stay on one side."""

import numpy as np

from mlrule_gui.engine.splits.stratified import SplitRows

HELD_OUT_STRADDLERS = 0.25
"""Of the groups with rows on both sides of the cut, at least this share is held out."""


def latest_split(times: np.ndarray, groups: np.ndarray | None, share: float, seed: int) -> SplitRows:
    """Hold out about this share of the rows. There must be two different times."""
    distinct, earlier = _distinct_times(times)
    cut = distinct[1 + np.abs(earlier[1:] - (1 - share) * len(times)).argmin()]
    return _split_between(times, groups, cut, np.inf, seed)


def time_fold_edges(times: np.ndarray, folds: int, seed: int, repeat: int) -> np.ndarray:
    """Cut the later half of the rows into consecutive periods. There must be more different times than folds."""
    start = np.random.default_rng([seed, repeat]).uniform(0.4, 0.6) if repeat else 0.5
    distinct, earlier = _distinct_times(times)
    places = np.searchsorted(earlier, np.linspace(start, 1, folds, endpoint=False) * len(times))
    steps = np.arange(folds)
    places = steps + np.maximum.accumulate(places - steps).clip(1, len(distinct) - folds)  # no period is empty
    return np.append(distinct[places], np.inf)


def time_fold(times: np.ndarray, groups: np.ndarray | None, edges: np.ndarray, seed: int, fold: int) -> SplitRows:
    """One period, and all the rows before it."""
    return _split_between(times, groups, edges[fold], edges[fold + 1], seed + fold)


def _distinct_times(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The times in order, and how many rows are earlier than each."""
    distinct, counts = np.unique(times, return_counts=True)
    return distinct, np.cumsum(counts) - counts


def _split_between(times: np.ndarray, groups: np.ndarray | None, start: float, end: float, seed: int) -> SplitRows:
    """Learn before `start`, and score from there to `end`.

    A group with rows on both sides keeps those of one side, and its other rows are not used.
    """
    early, late = times < start, (times >= start) & (times < end)
    if groups is not None:
        before, after = np.bincount(groups, early), np.bincount(groups, late)
        straddlers = np.random.default_rng(seed).permutation(np.flatnonzero((before > 0) & (after > 0)))
        late_share = after[straddlers] / (before + after)[straddlers]
        count = max(round(HELD_OUT_STRADDLERS * len(straddlers)), np.count_nonzero(late_share > 0.5))
        held_out = (before == 0) & (after > 0)
        fewest, most = int(not held_out.any()), len(straddlers) - int(after[before > 0].all())  # no side is empty
        held_out[straddlers[np.argsort(-late_share, kind="stable")[: max(fewest, min(count, most))]]] = True
        early, late = early & ~held_out[groups], late & held_out[groups]
    return np.flatnonzero(early), np.flatnonzero(late)
