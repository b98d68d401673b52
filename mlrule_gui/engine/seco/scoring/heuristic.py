"""Settings as the kernels see them: how a head is scored, and which search finds the best one."""

from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

from mlrule_gui.engine.seco.settings import GrowthSettings, SeCoSettings

NODE_BUDGET = 20_000
"""The most heads that a search which can be exponential looks at, per body."""

ROUNDING = 1e-13
"""Sums of fractions that lie this close are equal. A single fraction needs no such margin: it rounds only once."""


class Pooling(IntEnum):
    """The ways in which cells become one value. Several settings share one."""

    POOLED = 0  # one ratio of all counts
    BY_LABEL = 1  # the mean of a ratio per label
    BY_CELL = 2  # the share of good cells
    BY_ROW = 3  # the mean of a concave function of each covered row's hits
    WHOLE_ROW = 4  # the share of rows without a mistake


class Method(IntEnum):
    DECOMPOSE = 0
    PRUNE = 1
    EXHAUSTIVE = 2
    MAJORITY = 3
    BY_SIZE = 4
    SAME_ROWS = 5
    COMMONEST = 6
    BRANCH_AND_BOUND = 7
    BOUNDED_DESCENT = 8


class Goal(NamedTuple):
    """Every heuristic is `good / (good + fp·FP + fn·FN)` with `good = tp·TP + tn·TN`, for whole-numbered weights."""

    tp: float
    fp: float
    fn: float
    tn: float
    pooling: int
    method: int
    independent: bool
    both: bool
    least_hits: int  # a literal must be right on this many open covered cells
    bias: float
    bias_cap: int
    tolerance: float
    margin: float
    budget: int

    @property
    def needs_rows(self) -> bool:
        """Whether a head's value depends on which cells share a row."""
        return self.pooling >= Pooling.BY_ROW


def weights(settings: GrowthSettings) -> tuple[int, int, int, int]:
    """Of TP, FP, FN and TN."""
    if settings.heuristic == "f-measure":
        squared = Fraction(round(settings.beta * 1000), 1000) ** 2
        return squared.numerator + squared.denominator, squared.denominator, squared.numerator, 0
    simple = {"precision": (1, 1, 0, 0), "recall": (1, 0, 1, 0), "jaccard": (1, 1, 1, 0)}
    return simple.get(settings.heuristic, (1, 1, 1, 1))


def goal_of(settings: SeCoSettings, *, any_literal: bool = False) -> Goal:
    """With `any_literal`, a head may hold literals that are right on no cell."""
    tp, fp, fn, tn = weights(settings)
    pooling = _pooling(settings, linear_in_a_row=tp == fp)
    method = (
        _exact_method(settings, pooling) if settings.head_search == "auto" else Method[settings.head_search.upper()]
    )
    one_fraction = pooling not in (Pooling.BY_LABEL, Pooling.BY_ROW) and settings.head_bias == 1
    return Goal(
        float(tp),
        float(fp),
        float(fn),
        float(tn),
        pooling=int(pooling),
        method=int(method),
        independent=settings.evaluation == "independent",
        both=settings.targets == "both",
        least_hits=0 if any_literal else 1,
        bias=float(settings.head_bias),
        bias_cap=settings.head_bias_cap if settings.head_bias > 1 else 1,
        tolerance=float(settings.head_tolerance),
        margin=0.0 if one_fraction else ROUNDING,
        budget=NODE_BUDGET,
    )


def fixed_head_goal(settings: GrowthSettings) -> Goal:
    """For a rule whose head is given: the rows that it is right on play the part of one label."""
    return goal_of(SeCoSettings(heuristic=settings.heuristic, beta=settings.beta, targets="present"))._replace(
        pooling=int(Pooling.POOLED), method=int(Method.DECOMPOSE)
    )


def _pooling(settings: SeCoSettings, linear_in_a_row: bool) -> Pooling:
    if settings.heuristic == "subset":
        return Pooling.WHOLE_ROW
    if settings.averaging == "example":  # a covered row has no FN, so its Jaccard is its precision
        return Pooling.BY_CELL if linear_in_a_row else Pooling.BY_ROW
    return {"micro": Pooling.POOLED, "label": Pooling.BY_LABEL, "macro": Pooling.BY_CELL}[settings.averaging]


def _exact_method(settings: SeCoSettings, pooling: Pooling) -> Method:
    independent, biased = settings.evaluation == "independent", settings.head_bias > 1
    if pooling == Pooling.BY_ROW:
        return Method.BRANCH_AND_BOUND
    if pooling == Pooling.WHOLE_ROW:
        if independent:
            return Method.COMMONEST
        return Method.BOUNDED_DESCENT if biased else Method.SAME_ROWS
    if independent:
        return Method.BY_SIZE if biased else Method.MAJORITY
    return Method.BY_SIZE if biased and not settings.head_tolerance else Method.DECOMPOSE
