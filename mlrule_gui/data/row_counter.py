"""Recognises numbers that only count the rows."""

import numpy as np

MIN_COUNTED_ROWS = 100
"""In a shorter table, consecutive numbers may well be a measurement."""

_STEPS_PER_GAP = 20
"""One step in this many may differ, as where rows were deleted."""


def counts_rows(values: np.ndarray) -> bool:
    """Whole numbers that go up, or down, by one a row."""
    if len(values) < MIN_COUNTED_ROWS or not float(values[0]).is_integer() or np.isinf(values).any():
        return False
    steps = np.diff(values) * np.sign(values[-1] - values[0])
    return bool(np.count_nonzero(steps != 1) <= len(steps) // _STEPS_PER_GAP and not (steps < 0).any())
