"""Label matrices that are small enough to edit by hand and to draw whole."""

from collections.abc import Iterator

import numpy as np

from mlrule_gui.engine.lab.examples import MAX_LABELS, MAX_ROWS
from mlrule_gui.engine.seco.explain.trace import Head, HeadProblem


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


def simpler(problem: HeadProblem) -> Iterator[HeadProblem]:
    """The matrices with one label, one row or one 1 less."""
    truth, covered = problem.truth, problem.covered
    for q in range(truth.shape[1]) if truth.shape[1] > 1 else ():
        yield matrix_of(np.delete(truth, q, axis=1), covered)
    for row in range(len(truth)):
        if np.delete(covered, row).any():
            yield matrix_of(np.delete(truth, row, axis=0), np.delete(covered, row))
    for cell in np.flatnonzero(truth):
        yield matrix_of(truth * (np.arange(truth.size) != cell).reshape(truth.shape), covered)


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
