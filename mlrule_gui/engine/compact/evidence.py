"""Tells a rule that the real rows bear out from one that a search would find in noise. Amounts are in nats."""

import math

import numpy as np

from mlrule_gui.engine.compact.binning import Grid
from mlrule_gui.engine.compact.objective import Sheet

DISTINCT_CUTS = 16  # neighbouring thresholds select nearly the same rows, so a column offers about this many chances


def surprise(sheet: Sheet, draft: np.void, match: np.ndarray) -> float:
    """How unlikely it is that the head's best label is so common on the body's real rows."""
    real = sheet.real & sheet.active
    truth = sheet.wanted[draft["head"][: draft["size"]]] & real
    rows, covered = np.bitwise_count([real, real & match]).sum(axis=1).tolist()
    ones, hits = np.bitwise_count([truth, truth & match]).sum(axis=2).tolist()
    return max(_excess(rows, covered, *counts) for counts in zip(ones, hits, strict=True))


def chances(grid: Grid, columns: int, draft: np.void) -> float:
    """The log of the number of bodies like this one."""
    features = draft["features"][: draft["tests"]]
    cuts = np.minimum(grid.first_bin[features + 1] - grid.first_bin[features] - 1, DISTINCT_CUTS)
    values = (draft["cost"] - len(features)) * math.log(DISTINCT_CUTS)  # further values of a "one of"
    return float(np.log(columns * cuts).sum() + values - math.lgamma(len(features) + 1))


def _excess(rows: int, covered: int, ones: int, hits: int) -> float:
    """Minus the log of the chance that `covered` random rows hold `hits` or more of the ones, if that is many."""
    if hits * rows <= ones * covered:
        return 0.0
    just_so = _log_choose(ones, hits) + _log_choose(rows - ones, covered - hits) - _log_choose(rows, covered)
    next_term = (ones - hits) * (covered - hits) / ((hits + 1) * (rows - ones - covered + hits + 1))
    return max(0.0, math.log(1 - next_term) - just_so)  # the tail, bounded by a geometric series


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
