"""The settings as kernels read them: how a head is scored, and which search finds the best one."""

from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

from numba.extending import register_jitable

from mlrule_gui.engine.seco.settings import GrowthSettings, SeCoSettings

NODE_BUDGET = 20_000
"""The most heads that a search which can be exponential looks at, per body."""

ROUNDING = 1e-13
"""Sums of fractions that lie this close are equal. A single fraction needs no such margin: it rounds only once."""


class Averaging(IntEnum):
    """How the cells' counts become one value."""

    MICRO = 0  # one ratio of all counts
    LABEL = 1  # the mean of a ratio per label
    MACRO = 2  # the mean over single cells; example-based precision, Hamming accuracy and Jaccard equal it
    EXAMPLE = 3  # the mean over rows of a concave function of the row's TP
    SUBSET = 4  # the share of rows that are exact matches


class Method(IntEnum):
    """The head searches. Those after `EXHAUSTIVE` are reached only through `head_search="auto"`."""

    DECOMPOSE = 0
    PRUNE = 1
    EXHAUSTIVE = 2
    MAJORITY = 3
    BY_SIZE = 4
    SAME_ROWS = 5
    COMMONEST = 6
    BRANCH_AND_BOUND = 7
    BOUNDED_DESCENT = 8


class Heuristic(NamedTuple):
    """Every heuristic is `(w_tp·TP + w_tn·TN) / (w_tp·TP + w_tn·TN + w_fp·FP + w_fn·FN)`, for whole weights."""

    w_tp: float
    w_fp: float
    w_fn: float
    w_tn: float
    averaging: int
    method: int
    independent: bool  # rule-independent evaluation: a label outside the head is scored as if predicted 0
    predicts_absent: bool  # a head may hold `label = 0`
    min_tp: int  # of each literal in a head
    bias: float
    bias_cap: int
    tolerance: float
    rounding: float  # values this close are equal
    node_budget: int

    @property
    def needs_patterns(self) -> bool:
        """Whether a head's value depends on which cells share a row."""
        return self.averaging >= Averaging.EXAMPLE


@register_jitable  # for Python and for kernels
def joins_ties(heuristic: Heuristic) -> bool:
    """Whether a head holds only literals that tie for the best value."""
    joins = (heuristic.method == Method.DECOMPOSE) | (heuristic.method == Method.SAME_ROWS)
    return joins & (heuristic.tolerance == 0) & (heuristic.bias == 1)


def weights(settings: GrowthSettings) -> tuple[int, int, int, int]:
    """The weights of TP, FP, FN and TN."""
    if settings.heuristic == "f-measure":
        squared = Fraction(round(settings.beta * 1000), 1000) ** 2
        return squared.numerator + squared.denominator, squared.denominator, squared.numerator, 0
    simple = {"precision": (1, 1, 0, 0), "recall": (1, 0, 1, 0), "jaccard": (1, 1, 1, 0)}
    return simple.get(settings.heuristic, (1, 1, 1, 1))


def heuristic_of(settings: SeCoSettings, *, any_literal: bool = False) -> Heuristic:
    """With `any_literal`, a head may hold literals that have no TP."""
    w_tp, w_fp, w_fn, w_tn = map(float, weights(settings))
    averaging = Averaging.SUBSET if settings.heuristic == "subset" else Averaging[settings.averaging.upper()]
    if averaging == Averaging.EXAMPLE and w_tp == w_fp:  # a covered row has no FN, so its value is linear in its TP
        averaging = Averaging.MACRO
    is_one_fraction = averaging not in (Averaging.LABEL, Averaging.EXAMPLE) and settings.head_bias == 1
    return Heuristic(
        w_tp,
        w_fp,
        w_fn,
        w_tn,
        averaging=int(averaging),
        method=int(_method(settings, averaging)),
        independent=settings.evaluation == "independent",
        predicts_absent=settings.targets == "both",
        min_tp=0 if any_literal else 1,
        bias=float(settings.head_bias),
        bias_cap=settings.head_bias_cap if settings.head_bias > 1 else 1,
        tolerance=float(settings.head_tolerance),
        rounding=0.0 if is_one_fraction else ROUNDING,
        node_budget=NODE_BUDGET,
    )


def fixed_head_heuristic(settings: GrowthSettings) -> Heuristic:
    """For a rule whose head is given, which is a binary problem: the positives are the rows that it is right on."""
    binary = heuristic_of(SeCoSettings(heuristic=settings.heuristic, beta=settings.beta, targets="present"))
    return binary._replace(averaging=int(Averaging.MICRO), method=int(Method.DECOMPOSE))


def _method(settings: SeCoSettings, averaging: Averaging) -> Method:
    """The search that was asked for or, for "auto", the cheapest that is exact."""
    independent, biased = settings.evaluation == "independent", settings.head_bias > 1
    if settings.head_search != "auto":
        return Method[settings.head_search.upper()]
    if averaging == Averaging.EXAMPLE:
        return Method.BRANCH_AND_BOUND
    if averaging == Averaging.SUBSET:
        return Method.COMMONEST if independent else Method.BOUNDED_DESCENT if biased else Method.SAME_ROWS
    if independent:
        return Method.BY_SIZE if biased else Method.MAJORITY
    return Method.BY_SIZE if biased and not settings.head_tolerance else Method.DECOMPOSE
