"""Label matrices that are small enough to edit by hand and to draw whole."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.seco.explain.trace import Head, HeadProblem
from mlrule_gui.engine.seco.settings import SeCoSettings

MAX_ROWS, MAX_LABELS = 12, 6


class Exercise(NamedTuple):
    """What the lab shows: a problem, how it is scored and searched, and where it comes from."""

    title: str
    problem: HeadProblem
    settings: SeCoSettings
    note: str = ""


def matrix_of(truth: np.ndarray, covered: np.ndarray) -> HeadProblem:
    """With the labels y1, y2 and so on. As in the thesis's figures, a head may hold any literal."""
    labels = tuple(f"y{q + 1}" for q in range(truth.shape[1]))
    return HeadProblem(labels, truth.astype(np.uint8), covered, any_literal=True)


def matrix(uncovered: str, covered: str) -> HeadProblem:
    """From rows of digits, such as "0110 1100"."""
    rows = [[int(digit) for digit in row] for row in f"{uncovered} {covered}".split()]
    return matrix_of(np.array(rows), np.arange(len(rows)) >= len(uncovered.split()))


def random_matrix(rng: np.random.Generator, labels: int, covered: int, uncovered: int) -> HeadProblem:
    truth = rng.random((uncovered + covered, labels)) < rng.uniform(0.3, 0.7)
    return matrix_of(truth, np.arange(len(truth)) >= uncovered)


def part_of(problem: HeadProblem, rows: np.ndarray, labels: np.ndarray) -> HeadProblem:
    """The rows and labels at these indices."""
    cells = np.ix_(rows, labels)
    states = None if problem.states is None else problem.states[cells]
    names = tuple(problem.labels[q] for q in labels)
    return HeadProblem(names, problem.truth[cells], problem.covered[rows], states, problem.any_literal)


def resized(problem: HeadProblem, rows: int, labels: int) -> HeadProblem:
    """Rows and labels come and go at the end. A new row is covered, and a new cell is 0 and open."""
    kept = part_of(problem, np.arange(min(rows, len(problem.truth))), np.arange(min(labels, len(problem.labels))))
    more = ((0, rows - len(kept.truth)), (0, labels - len(kept.labels)))
    free = [name for q in range(2 * labels) if (name := f"y{len(kept.labels) + q + 1}") not in kept.labels]
    return HeadProblem(
        (*kept.labels, *free)[:labels],
        np.pad(kept.truth, more),
        np.pad(kept.covered, more[0], constant_values=True),
        None if kept.states is None else np.pad(kept.states, more, constant_values=UNSET),
        kept.any_literal,
    )


def with_truth_flipped(problem: HeadProblem, row: int, label: int) -> HeadProblem:
    truth = problem.truth.copy()
    truth[row, label] ^= 1
    return replace(problem, truth=truth)


def with_cover_flipped(problem: HeadProblem, row: int) -> HeadProblem:
    covered = problem.covered.copy()
    covered[row] ^= True
    return replace(problem, covered=covered)


def with_state_flipped(problem: HeadProblem, row: int, label: int) -> HeadProblem:
    """An open cell becomes one that an earlier rule has set, and the other way round."""
    is_open = problem.is_open.copy()
    is_open[row, label] ^= True
    return replace(problem, states=np.where(is_open, UNSET, problem.truth.astype(np.int8)))


def simpler(problem: HeadProblem) -> Iterator[HeadProblem]:
    """The matrices with one label, one row or one 1 less."""
    truth, covered = problem.truth, problem.covered
    for q in range(truth.shape[1]) if truth.shape[1] > 1 else ():
        yield matrix_of(np.delete(truth, q, axis=1), covered)
    for row in range(len(truth)):
        if np.delete(covered, row).any():
            yield matrix_of(np.delete(truth, row, axis=0), np.delete(covered, row))
    for row, q in np.argwhere(truth).tolist():
        yield with_truth_flipped(problem, row, q)


def submatrix_for_lab(problem: HeadProblem, head: Head) -> tuple[HeadProblem, str]:
    """A submatrix that fits the lab, and a sentence on what was left out, if anything.

    It keeps the head's labels, then those most often true on the covered rows. Rows are taken at even steps from the
    sorted label vectors, so that common vectors stay common.
    """
    rows, labels = problem.truth.shape
    rank = -problem.truth[problem.covered].sum(axis=0, dtype=np.int64)
    rank[[q for q, _ in head]] -= rows + 1
    kept_labels = np.sort(np.argsort(rank, kind="stable")[:MAX_LABELS])
    inside, outside = np.flatnonzero(problem.covered), np.flatnonzero(~problem.covered)
    from_inside = min(len(inside), max(MAX_ROWS * 2 // 3, MAX_ROWS - len(outside)))
    from_outside = min(len(outside), MAX_ROWS - from_inside)

    def spread(among: np.ndarray, count: int) -> np.ndarray:
        order = among[np.lexsort(problem.truth[np.ix_(among, kept_labels)].T)]
        return np.sort(order[(2 * np.arange(count) + 1) * len(among) // (2 * max(count, 1))])

    part = part_of(problem, np.r_[spread(outside, from_outside), spread(inside, from_inside)], kept_labels)
    cuts = []
    if rows > MAX_ROWS:
        cuts.append(
            f"{from_inside} of its {len(inside):,} covered rows and {from_outside} of the {len(outside):,} others, "
            "spread evenly over their label sets"
        )
    if labels > MAX_LABELS:
        cuts.append(f"{MAX_LABELS} of the {labels:,} labels: the head's first, then the commonest on the covered rows")
    return part, f"Cut down to {'; and to '.join(cuts)}. So values and the best head may differ." if cuts else ""
