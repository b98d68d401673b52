"""Moves thresholds off the bins' marks: to the best cut between any two rows, and then to a short number."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.conditions import FeatureTest, Threshold
from mlrule_gui.engine.phrases import DAY
from mlrule_gui.engine.table import Table, finite_gap


def matching(tests: Sequence[FeatureTest], table: Table) -> np.ndarray:
    matched = np.ones(len(table), dtype=bool)
    for test in tests:
        matched &= test.holds(table)
    return matched


def sharpest(test: Threshold, values: np.ndarray, gains: np.ndarray) -> Threshold:
    """The cut that passes the highest sum of gains, as a short number between the nearest rows that matter."""
    known = ~np.isnan(values) & (gains != 0)
    distinct, places = np.unique(values[known], return_inverse=True)
    if len(distinct) < 2:
        return test
    below = np.bincount(places, gains[known]).cumsum()[:-1]
    cut = below.argmax() if test.op == "<=" else below.argmin()
    return replace(test, value=shortest(float(distinct[cut]), float(distinct[cut + 1]), test.date))


def shortened(tests: Sequence[FeatureTest], table: Table) -> list[FeatureTest]:
    """The same rows, selected by the shortest thresholds."""
    short = list(tests)
    for k, test in enumerate(short):
        if isinstance(test, Threshold):
            values = test.term.values(table)
            values = values[matching(short[:k] + short[k + 1 :], table)]
            below, above = values[values <= test.value], values[values > test.value]
            if len(below) and len(above):
                short[k] = replace(test, value=shortest(float(below.max()), float(above.min()), test.date))
    return short


def shortest(low: float, high: float, date: bool = False) -> float:
    """Of the numbers with `low <= t < high` and the fewest digits, the nearest to the middle. Dates prefer midnight."""
    low, high = finite_gap(low, high)
    middle = low / 2 + high / 2
    if date:
        candidates = [middle // unit * unit + step * unit for unit in (DAY, 3600, 60, 1) for step in (0, 1)]
    elif low < 0 < high or (low == 0 and high == 1):
        candidates = [0.0]
    else:
        candidates = []
        for digits in range(17):
            leading, exponent = f"{middle:.{digits}e}".replace(".", "").split("e")
            candidates += [float(f"{int(leading) + step}e{int(exponent) - digits}") for step in (0, -1, 1)]
    return next((value for value in candidates if low <= value < high), low)
