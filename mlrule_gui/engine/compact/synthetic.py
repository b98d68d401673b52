"""Synthetic rows for a small table: crossings of similar real rows, labelled by a forest."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact import forest
from mlrule_gui.engine.compact.binning import Grid
from mlrule_gui.engine.compact.crew import SeededCrew
from mlrule_gui.engine.compact.objective import Blend
from mlrule_gui.engine.jit import kernel_lean, stopped

NEIGHBOURS = 5
MATES = 2_000  # neighbours are looked for among this many rows
CHUNK = 256
VOTE_ROWS = 1_024  # labelled between two looks at the stop flag


class Teacher(NamedTuple):
    """Turns a forest's votes into labels."""

    break_even: float  # the share of votes from which a label pays
    whole_sets: bool  # give the label set that most trees give, with the votes as a tie-break

    @classmethod
    def of(cls, blend: Blend, f1: float, exclusive: bool) -> "Teacher":
        """A label pays from a chance of one half under Hamming accuracy, and of half the F1 within reach under F1."""
        f1_weight = blend.micro_f1 + blend.macro_f1
        return cls((f1_weight * max(f1, 0.2) + 1 - f1_weight) / 2, exclusive or blend.subset == max(blend))

    def labels(self, grid: Grid, truth: np.ndarray, asked: np.ndarray, trees: int, crew: SeededCrew) -> np.ndarray:
        """Rows × labels. Label by label, it gives those that pay, and the likeliest unless none is expected."""
        twins = forest.find_twins(grid, truth, asked, trees, crew)
        sets = np.unique(np.packbits(truth, axis=1), axis=0, return_inverse=True)[1].ravel()
        labels = np.zeros((asked.shape[1], truth.shape[1]), dtype=bool)
        for start in range(0, len(labels), VOTE_ROWS):
            if not crew.control.stopped:
                labels[start : start + VOTE_ROWS] = self._vote(truth, sets, twins[:, start : start + VOTE_ROWS])
        return labels

    def _vote(self, truth: np.ndarray, sets: np.ndarray, twins: np.ndarray) -> np.ndarray:
        """`sets` numbers the real rows' label sets."""
        votes = sum(truth[rows] for rows in twins) / np.float32(len(twins))
        if self.whole_sets:
            given = sets[twins]
            support = [(given == sets[rows]).sum(axis=0) + (truth[rows] * (votes - 0.5)).sum(axis=1) for rows in twins]
            return truth[twins[np.argmax(support, axis=0), np.arange(twins.shape[1])]]
        top = np.arange(truth.shape[1]) == votes.argmax(axis=1, keepdims=True)
        return (votes >= self.break_even) | (top & (votes.sum(axis=1, keepdims=True) > 0.5))


def crossings(grid: Grid, count: int, crew: SeededCrew) -> np.ndarray:
    """Features × rows. Each takes every value from a real row or from one of its nearest neighbours, at random."""
    codes, rng = grid.codes, crew.rng
    rows = codes.shape[1]
    scale = 255 // np.maximum(codes.max(axis=1, keepdims=True), 1)
    points = np.ascontiguousarray((codes * scale).T)
    pool = rng.permutation(rows)[:MATES]
    others = points[pool]

    def nearest(start: int) -> np.ndarray:
        distances = np.zeros((len(points[start : start + CHUNK]), len(pool)), dtype=np.int64)
        _distances(points[start : start + CHUNK], others, distances, crew.control.flag)
        keys = distances * rows + pool  # ties go the same way on every machine
        return np.sort(np.partition(keys, NEIGHBOURS, axis=1)[:, : NEIGHBOURS + 1], axis=1)[:, 1:] % rows

    neighbours = np.vstack(crew.map(nearest, range(0, rows, CHUNK)))
    parents = np.resize(rng.permutation(rows), count)
    mates = neighbours[parents, rng.integers(NEIGHBOURS, size=count)]
    crossed = np.zeros((len(codes), count), dtype=np.uint8)
    for start in range(0, len(codes), CHUNK):
        if not crew.control.stopped:
            one, two = (codes[start : start + CHUNK].take(picks, axis=1) for picks in (parents, mates))
            crossed[start : start + CHUNK] = one + (two - one) * rng.integers(2, size=one.shape, dtype=bool)
    return crossed


@kernel_lean
def _distances(points: np.ndarray, others: np.ndarray, distances: np.ndarray, flag: np.ndarray) -> None:
    """Squared Euclidean distances. The casts keep the sums in 32-bit lanes."""
    for i in range(len(points)):
        if stopped(flag):
            return
        for j in range(len(others)):
            total = np.int32(0)
            for f in range(points.shape[1]):
                step = np.int32(np.int32(points[i, f]) - np.int32(others[j, f]))
                total = np.int32(total + np.int32(step * step))
            distances[i, j] = total
