"""What a tier is worth: the rows on which one rule decides one label, all of which get the same rate."""

import math

import numpy as np

from mlrule_gui.engine.jit import kernel_inline

_ROOT_OF_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))  # its bits
_LOG_2 = math.log(2)


@kernel_inline
def log(x: float) -> float:
    """To nine digits, for x > 0. Unlike `math.log`, it lets a loop use vector instructions.

    With x = m 2^e and m near 1, it is e log 2 + 2 artanh((m − 1) / (m + 1)), by that function's series.
    """
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_OF_HALF) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    square = s * s
    series = 2 + square * (2 / 3) + square * square * (2 / 5 + square * (2 / 7) + square * square * (2 / 9))
    return float(np.int32(exponent) * _LOG_2 + s * series)


@kernel_inline
def smoothed_rate(weight: float, positives: float, base_rate: float, prior: float) -> float:
    """The m-estimate: as if `prior` rows of the base rate were added. Rounding may leave sums slightly out of range."""
    weight = weight if weight > 0 else 0.0
    positives = positives if positives > 0 else 0.0
    return ((positives if positives < weight else weight) + prior * base_rate) / (weight + prior)


@kernel_inline
def log_likelihood(weight: float, positives: float, rate: float) -> float:
    return positives * log(rate) + (weight - positives) * log(1 - rate)


@kernel_inline
def decision_value(weight: float, positives: float, rate: float, cut: float, width: float) -> float:
    """Up to a constant, minus twice the cost of the errors if the label is predicted from the `cut` on.

    A miss costs 1 − cut, and a false alarm costs cut. Near the cut the decision is softened over `width`.
    """
    distance = math.sqrt((rate - cut) * (rate - cut) + width * width)
    return weight * distance + (rate - cut) / distance * (positives - weight * rate)
