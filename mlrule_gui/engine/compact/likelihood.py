"""What a tier is worth: the rows on which one rule decides one label, all of which get the same rate."""

import math

from mlrule_gui.engine.jit import kernel_inline


@kernel_inline
def smoothed_rate(weight: float, positives: float, base_rate: float, prior: float) -> float:
    """The m-estimate: as if `prior` rows of the base rate were added. Rounding may leave sums slightly out of range."""
    weight = max(weight, 0.0)
    return (min(max(positives, 0.0), weight) + prior * base_rate) / (weight + prior)


@kernel_inline
def log_likelihood(weight: float, positives: float, rate: float) -> float:
    return positives * math.log(rate) + (weight - positives) * math.log(1 - rate)


@kernel_inline
def decision_value(weight: float, positives: float, rate: float, cut: float, width: float) -> float:
    """Up to a constant, minus twice the cost of the errors if the label is predicted from the `cut` on.

    A miss costs 1 − cut, and a false alarm costs cut. Near the cut the decision is softened over `width`.
    """
    distance = math.sqrt((rate - cut) ** 2 + width**2)
    return weight * distance + (rate - cut) / distance * (positives - weight * rate)
