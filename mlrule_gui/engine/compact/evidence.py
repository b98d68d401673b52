"""Tells a rule that the real rows bear out from one that a search would find in noise. Amounts are in nats."""

import math

import numpy as np

from mlrule_gui.engine.compact.binning import Grid
from mlrule_gui.engine.compact.objective import Sheet, Slate

DISTINCT_CUTS = 16  # neighbouring thresholds select nearly the same rows, so a column offers about this many chances


def surprise(sheet: Sheet, draft: np.void, match: np.ndarray, others: Slate | None = None) -> float:
    """How unlikely it is that the head's best label is so common on the body's real rows.

    With the walk of the other rules, the cells that they predict are left out.
    """
    head = draft["head"][: draft["size"]]
    cells = np.tile(sheet.real & sheet.active, (len(head), 1))
    if others is not None:
        cells[others.used[head]] &= ~others.predicted[head[others.used[head]]]
    truth = sheet.wanted[head] & cells
    counts = np.bitwise_count([cells, cells & match, truth, truth & match]).sum(axis=2)
    return max(_excess(*label) for label in counts.T.tolist())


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
