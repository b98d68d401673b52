"""Shares of rows, and their 95% intervals."""

import math

import numpy as np

from mlrule_gui.engine.weights import are_whole

FEW_ROWS = 20
"""With fewer independent rows, the interval of a precision near one half is over 40 points wide."""
_Z = 1.959964  # for 95%


def share_text(share: float | None) -> str:
    """Only all and none read as 100% and 0%."""
    if share is None:
        return "–"
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def wilson_interval(share: float, rows: float) -> tuple[float, float]:
    """The 95% score interval of a share among this many independent rows."""
    middle, scale = share + _Z**2 / (2 * rows), 1 + _Z**2 / rows
    half = _Z * math.sqrt(max(share * (1 - share), 0) / rows + (_Z / (2 * rows)) ** 2)
    return max((middle - half) / scale, 0.0), min((middle + half) / scale, 1.0)


def effective_rows(shares: np.ndarray, weights: np.ndarray, groups: np.ndarray | None) -> float:
    """How many independent rows the weighted mean of the rows' `shares` rests on.

    Whole weights count rows, and others give Kish's effective sample size. With groups, the number comes from the
    variance between them. Where all rows agree that tells nothing, so each group counts once.
    """
    total = float(weights.sum())
    rows = total if are_whole(weights) else total**2 / float(weights @ weights)
    if groups is None:
        return rows
    mean, sizes = shares @ weights / total, np.bincount(groups, weights)
    residuals, least = np.bincount(groups, weights * (shares - mean)), total**2 / (sizes @ sizes)
    if least < 2 or np.ptp(shares) == 0:
        return float(least)
    variance = residuals @ residuals / total**2 * least / (least - 1)
    return float(np.clip(mean * (1 - mean) / max(variance, 1e-300), least, rows))
