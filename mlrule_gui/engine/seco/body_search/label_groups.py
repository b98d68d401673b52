"""The greedy search for a table with many labels. It scans only the labels that may matter, a group at a time.

Where a head joins just the literals that tie for the best value, a body is worth as much as its best label. So a label
whose upper bound is below the best value so far can be left out, and groups can be scanned apart unless they tie.
"""

import numpy as np

from mlrule_gui.engine.bits import pack
from mlrule_gui.engine.jit import kernel, kernel_inline, stopped
from mlrule_gui.engine.seco.bitsets import copy
from mlrule_gui.engine.seco.body_search.beam import BeamSearch, CandidateRule, Refinement
from mlrule_gui.engine.seco.body_search.index import NO_KEY, label_key
from mlrule_gui.engine.seco.body_search.label_tests import LabelTests, count_tests, sizes_of
from mlrule_gui.engine.seco.body_search.scan import REFINEMENT, SLACK, beats
from mlrule_gui.engine.seco.body_search.upper_bounds import label_bounds
from mlrule_gui.engine.seco.scoring.cells import SET_ZEROS, LabelCells, cells_in
from mlrule_gui.engine.seco.scoring.counts import OPEN_ONES, OPEN_ZEROS, ROWS, SET_ONES, subtract
from mlrule_gui.engine.seco.scoring.heuristic import Heuristic
from mlrule_gui.engine.seco.scoring.values import compare, fraction, ratio
from mlrule_gui.engine.seco.training import TrainingState
from mlrule_gui.engine.threads import ThreadPool

GROUP_SIZE = 42  # a row's count vector then fills two cache lines


class GroupedSearch(BeamSearch):
    """Finds what a beam of width 1 would."""

    def __init__(self, training: TrainingState, heuristic: Heuristic, pool: ThreadPool) -> None:
        super().__init__(training, heuristic, pool)
        self.cells = LabelCells(pack(training.examples.truth_by_label), training.label_rows)
        self._first_bounds = np.empty(len(training.label_rows))  # per label, on its value after a first condition
        self._n_rows = self._n_literals = 0  # in training and in the list, when the last rule was begun

    def begin(self, tests: LabelTests) -> CandidateRule | None:
        """Like `start`. The bounds on first conditions last until their label is set or rows leave the training."""
        rows = self.training.remaining
        self._tests, root = tests, self._root(self.cells, rows)
        written, n_rows = tests.history[self._n_literals :], int(np.count_nonzero(rows))
        self._keeps_bounds = n_rows == self._n_rows and len(written) < GROUP_SIZE
        self._n_rows, self._n_literals = n_rows, len(tests.history)
        if self._keeps_bounds:
            for test in written.tolist():  # it has gained rows, and may now be any label's best first condition
                counts = self.cells.counts_of(pack(rows) & tests.label_rows[test >> 1, test & 1])
                np.maximum(self._first_bounds, self._bounds(counts, counts), out=self._first_bounds)
            self._first_bounds[written >> 1] = np.inf
        else:
            self._first_bounds[:] = np.inf
        return root

    def refinements(self, parent: CandidateRule, width: int = 1, *, better_only: bool = True) -> list[CandidateRule]:
        """The best rule with one more condition, if it beats its parent."""
        bounds = self._bounds(np.zeros_like(parent.counts), parent.counts)
        if is_first := len(parent.steps) == 1:
            bounds = self._first_bounds = np.minimum(bounds, self._first_bounds)
        self._sizes = sizes_of(self._tests, parent.bitset)
        value, tied, found = parent.value, list[np.ndarray](), None
        waiting = np.argsort(-bounds, kind="stable")
        # Invariant: no scanned label beats `value`, and those that may reach it are in the `tied` groups.
        while len(waiting := waiting[bounds[waiting] >= value - SLACK]) and not self.training.control.stopped:
            if bounds[waiting[0]] <= value + SLACK:  # the rest can only tie
                tied, found = [*tied, waiting], None
                break
            group, waiting = np.split(waiting, [GROUP_SIZE])
            floor = 0.0 if is_first and self._keeps_bounds else value  # a tight bound spares later rules this scan
            best = self._scan_group(parent, group, floor, 0)
            bounds[group] = np.minimum(bounds[group], best.value if best else floor)
            if best and best.value > value + SLACK:
                value, tied, found = best.value, [group], best
            elif best and best.value >= value - SLACK:
                tied, found = [*tied, group], None if tied else best
        if tied and not found:  # the TP of tied labels add up, so they are scanned together
            tp = parent.tp if value == parent.value else 0
            found = self._scan_group(parent, np.concatenate(tied), value, tp)
        return [self._refined(parent, found)] if found and self._compare(found, parent) < 0 else []

    def _bounds(self, inner: np.ndarray, outer: np.ndarray) -> np.ndarray:
        bounds = np.empty(len(self._first_bounds))
        label_bounds(self.heuristic, inner, outer, self._search.totals, bounds)
        return bounds

    def _scan_group(self, parent: CandidateRule, group: np.ndarray, value: float, tp: int) -> Refinement | None:
        """The best condition for these labels alone, if it beats the value and the TP."""
        training, best = self.training, np.array([(value, tp, NO_KEY, 0)], dtype=REFINEMENT)
        counts, totals = (self.cells.part(vector, group) for vector in (parent.counts, self._search.totals))
        problem = self.heuristic, self.cells, self._tests, self._sizes, group, parent.bitset, counts, totals
        _scan_tests(*problem, best, training.settings.min_coverage, len(training.plain.columns), training.control.flag)
        counter = self.cells.counter(group, parent.bitset, counts, len(training.examples))
        for shard in self._shards:
            shard.start(self.heuristic, counter, totals, self._tests.tests[:0])
        return next(iter(self._scan(parent._replace(counts=counts), best)), None)


@kernel
def _scan_tests(
    heuristic: Heuristic,
    cells: LabelCells,
    labels: LabelTests,
    sizes: np.ndarray,
    group: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    totals: np.ndarray,
    best: np.ndarray,
    min_coverage: int,
    features: int,
    flag: np.ndarray,
) -> None:
    """Put the best label condition into `best`, if it belongs there. All are scored at once, label after label."""
    n_tests, n_rows, covered = len(labels.tests), totals[ROWS * len(group)], counts[ROWS * len(group)]
    listed, selected = np.empty(covered, dtype=np.uint32), np.empty(len(rows), dtype=np.uint64)
    by_kind = np.empty((SET_ZEROS + 1, len(sizes)), dtype=np.int32)
    values, tps, entry = np.zeros(n_tests), np.zeros(n_tests, dtype=np.int64), best[0]
    for j, q in enumerate(group):
        if stopped(flag):
            return
        open_ones, open_zeros, set_ones = counts[j], counts[len(group) + j], counts[2 * len(group) + j]
        rest = OPEN_ZEROS if 2 * open_zeros + open_ones + set_ones > covered else SET_ZEROS  # the commoner kind
        copy(by_kind[rest], sizes)
        for kind in range(len(by_kind)):
            if kind != rest:
                for w in range(len(rows)):
                    selected[w] = rows[w] & cells_in(cells, q, w)[kind]
                count_tests(labels, selected, by_kind[kind], listed)
                subtract(by_kind[rest], by_kind[rest], by_kind[kind])
        positives = totals[OPEN_ONES * len(group) + j] + totals[SET_ONES * len(group) + j]
        reaches, target = False, entry.value - SLACK
        for i in range(n_tests):  # a quick look, with no branch or division
            (good_1, total_1), (good_0, total_0) = _fractions(heuristic, by_kind, i, positives, n_rows)
            reaches |= (good_1 > target * total_1) | (good_0 > target * total_0) & heuristic.predicts_absent
        for i in range(n_tests if reaches else 0):
            fraction_1, fraction_0 = _fractions(heuristic, by_kind, i, positives, n_rows)
            ones, zeros = by_kind[OPEN_ONES, i], by_kind[OPEN_ZEROS, i] * heuristic.predicts_absent
            as_1, as_0 = ratio(*fraction_1) * (ones > 0), ratio(*fraction_0) * (zeros > 0)
            value, tp = (as_1, ones) if compare(heuristic, as_1, as_0) >= 0 else (as_0, zeros)
            if value > target and tp and min_coverage <= sizes[i] < covered:
                order, key = compare(heuristic, value, values[i]), label_key(features, labels.tests[i])
                values[i], tps[i] = max(value, values[i]), tps[i] * (order <= 0) + tp * (order >= 0)
                if beats(heuristic, values[i], tps[i], key, entry):
                    entry.value, entry.tp, entry.key = values[i], tps[i], key


@kernel_inline
def _fractions(
    heuristic: Heuristic, by_kind: np.ndarray, i: int, positives: int, rows: int
) -> tuple[tuple[float, float], tuple[float, float]]:
    """Of `label = 1` and of `label = 0`, under test `i`."""
    ones, zeros = by_kind[OPEN_ONES, i], by_kind[OPEN_ZEROS, i]
    fn, tn = positives - ones - by_kind[SET_ONES, i], rows - positives - zeros - by_kind[SET_ZEROS, i]
    return fraction(heuristic, ones, zeros, fn, tn, rows), fraction(heuristic, zeros, ones, fn, tn, rows)
