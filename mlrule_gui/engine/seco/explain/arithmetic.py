"""A head's value, computed cell by cell and in exact fractions, for people to follow."""

from collections import Counter
from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.seco.explain.trace import Head, HeadProblem
from mlrule_gui.engine.seco.scoring.heuristic import weights
from mlrule_gui.engine.seco.settings import SeCoSettings


class Cell(IntEnum):
    """What a cell counts as."""

    TP = 0
    FP = 1
    FN = 2
    TN = 3
    NOTHING = 4


class Confusion(NamedTuple):
    tp: int
    fp: int
    fn: int
    tn: int


class AveragedTerm(NamedTuple):
    """One of the values that are averaged, and how often it occurs."""

    counts: Confusion
    value: Fraction
    times: int


class Arithmetic(NamedTuple):
    labels: tuple[int, ...]  # those that are scored
    cells: np.ndarray  # rows × scored labels, of Cell
    counts: Confusion  # of all cells
    averaging: str  # "micro" has one term, "label" one per scored label; "example" and "macro" one per confusion matrix
    terms: tuple[AveragedTerm, ...]
    bias: Fraction
    value: Fraction  # the mean of the terms, times the bias


def heuristic_value(settings: SeCoSettings, counts: Confusion) -> Fraction:
    if settings.heuristic == "subset":
        return Fraction(counts.fp + counts.fn == 0)
    w_tp, w_fp, w_fn, w_tn = weights(settings)
    good = w_tp * counts.tp + w_tn * counts.tn
    return Fraction(good, good + w_fp * counts.fp + w_fn * counts.fn) if good else Fraction(0)


def work_out(problem: HeadProblem, head: Head, settings: SeCoSettings) -> Arithmetic:
    """`head` must not be empty."""
    literals = dict(head)
    labels = tuple(range(len(problem.labels))) if settings.evaluation == "independent" else tuple(literals)
    averaging = "example" if settings.heuristic == "subset" else settings.averaging
    truth, predicted = problem.truth[:, labels], np.array([literals.get(q, 0) for q in labels])
    when_set = Cell.FP if averaging in ("example", "macro") else Cell.NOTHING
    when_covered = np.where(problem.is_open[:, labels], (truth != predicted).view(np.int8), np.int8(when_set))
    cells = np.where(problem.covered[:, None], when_covered, Cell.TN - truth.astype(np.int8)).astype(np.int8)
    by_label = np.array([np.count_nonzero(cells == kind, axis=0) for kind in range(4)]).T
    counts = Confusion(*by_label.sum(axis=0).tolist())
    if averaging == "example":
        by_row = np.array([np.count_nonzero(cells == kind, axis=1) for kind in range(4)]).T
        groups = sorted(Counter(map(tuple, by_row.tolist())).items(), reverse=True)
    elif averaging == "macro":
        groups = [
            (tuple(int(kind == other) for other in range(4)), times) for kind, times in enumerate(counts) if times
        ]
    else:
        groups = [(tuple(each), 1) for each in (by_label.tolist() if averaging == "label" else [counts])]
    terms = tuple(
        AveragedTerm(Confusion(*each), heuristic_value(settings, Confusion(*each)), times) for each, times in groups
    )
    mean = sum((term.value * term.times for term in terms), Fraction(0)) / sum(term.times for term in terms)
    bias = Fraction(str(settings.head_bias)) ** (min(len(head), settings.head_bias_cap) - 1)
    return Arithmetic(labels, cells, counts, averaging, terms, bias, mean * bias)
