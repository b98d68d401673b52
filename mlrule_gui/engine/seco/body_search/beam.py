"""Growing one rule from the empty body, condition by condition, with the best head at each step."""

from collections.abc import Sequence
from functools import cmp_to_key
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.bits import pack
from mlrule_gui.engine.conditions import Condition, merge
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import LabelValue, Rule, Step
from mlrule_gui.engine.seco.body_search.coverage import Plane
from mlrule_gui.engine.seco.body_search.index import COLUMN_SHIFT, NO_KEY, build_index, condition_of
from mlrule_gui.engine.seco.body_search.scan import DEPTH, FOUND, Scan, scan_conditions
from mlrule_gui.engine.seco.head_search.best_head import find_head
from mlrule_gui.engine.seco.head_search.state import Search
from mlrule_gui.engine.seco.scoring.counts import Cells
from mlrule_gui.engine.seco.scoring.heuristic import Goal
from mlrule_gui.engine.seco.scoring.values import ABSENT
from mlrule_gui.engine.seco.settings import GrowthSettings
from mlrule_gui.engine.seco.training import Training
from mlrule_gui.engine.threads import ThreadPool

WORTH_A_THREAD = 20_000
"""Covered values in one scan; below this, waking a thread costs more than it saves."""


class Candidate(NamedTuple):
    """A rule while it grows."""

    value: float
    tp: int
    steps: tuple[Step, ...]
    head: np.ndarray
    proven: bool
    covered: np.ndarray
    bits: np.ndarray  # the same rows
    counts: np.ndarray


def searched_rule(steps: Sequence[Step], head: Sequence[LabelValue], proven: bool = True) -> Rule:
    body = merge(step.condition for step in steps if step.condition is not None)
    return Rule(body, tuple(head), origin="searched", steps=tuple(steps), proven=proven)


def literals_of(head: np.ndarray, labels: tuple[str, ...]) -> tuple[LabelValue, ...]:
    return tuple(LabelValue(labels[q], 1 if head[q] else 0) for q in np.flatnonzero(head != ABSENT).tolist())


class _Share:
    """The columns that one thread scans, with its own room to work in."""

    def __init__(self, training: Training, control: Control, part: int, parts: int) -> None:
        self.part, self.parts = part, parts
        self.index = build_index(training.examples.table, control.flag, part, parts)
        self.plane, self.base = Plane.empty(self.index), Plane.empty(self.index)
        self.lists = np.empty((2, len(training.examples) + 2), dtype=np.uint32)
        self.stack = np.empty((DEPTH, 2), dtype=np.int64)

    def prepare(self, cells: Cells, totals: np.ndarray, label_tests: np.ndarray) -> None:
        self.search = Search.of(cells, totals)
        self.vectors = cells.vector(DEPTH + 3)
        self.label_tests = label_tests[(label_tests >> 1) % self.parts == self.part]


class Grower:
    """Beam search over bodies. With a width of 1 it is the plain greedy search."""

    def __init__(
        self, training: Training, goal: Goal, settings: GrowthSettings, control: Control, pool: ThreadPool
    ) -> None:
        self.training, self.goal, self.settings, self.control, self.pool = training, goal, settings, control, pool
        self.shares = pool.map(lambda part: _Share(training, control, part, pool.threads), range(pool.threads))
        stored = sum(len(share.index.rank_rows) + len(share.index.slot_rows.items) for share in self.shares)
        self._values_per_row = stored / len(training.examples)
        self._by_rank = cmp_to_key(self._compare)

    def start(self, cells: Cells, remaining: np.ndarray, label_tests: np.ndarray) -> Candidate | None:
        """Take up these cells and rows. Returns the empty body with its best head, if there is one."""
        self.cells = cells.with_patterns(remaining) if self.goal.needs_rows else cells
        totals = self.cells.counts_of(pack(remaining))
        for share in self.shares:
            share.prepare(self.cells, totals, label_tests)
        root = self.candidate((), None, remaining)
        return root if root.tp and np.count_nonzero(remaining) >= self.settings.min_coverage else None

    def grow(self, root: Candidate) -> Candidate:
        best, beam, width = root, [root], self.settings.beam_width
        while beam and len(beam[0].steps) <= (self.settings.max_conditions or np.inf) and not self.control.stopped:
            distinct: dict[bytes, Candidate] = {}
            children = (child for parent in beam for child in self.refinements(parent, width))
            for child in sorted(children, key=self._by_rank):
                distinct.setdefault(child.bits.tobytes(), child)
            beam = list(distinct.values())[:width]
            best = min([best, *beam], key=self._by_rank)
        return best

    def candidate(self, steps: tuple[Step, ...], condition: Condition | None, covered: np.ndarray) -> Candidate:
        """The body that adds a condition to some steps and then covers these rows, with its best head."""
        search, bits = self.shares[0].search, pack(covered)
        counts = self.cells.counts_of(bits) if steps else search.totals
        find_head(self.goal, search, counts, 0.0)
        value, _, tp, _, _, proven = search.status.item()
        return Candidate(
            value, tp, (*steps, Step(condition, value)), search.best.copy(), bool(proven), covered, bits, counts
        )

    def refinements(self, parent: Candidate, width: int, *, better_only: bool = True) -> list[Candidate]:
        """The best conditions to add, each on another column, best first."""
        to_beat = (parent.value, parent.tp, NO_KEY, 0) if better_only else (0.0, 0, NO_KEY, 0)
        is_root, bar = len(parent.steps) == 1, np.array(to_beat[:1])

        def scan(share: _Share) -> list[tuple]:
            found = np.array([to_beat] * width, dtype=FOUND)
            room = (share.lists, share.vectors, share.stack)
            job = Scan(
                parent.counts,
                self.settings.min_coverage,
                found,
                to_beat[0],
                bar,
                self.training.label_rows,
                share.label_tests,
                self.control.flag,
                *room,
            )
            plane = share.base if is_root else share.plane
            scan_conditions(self.goal, share.index, self.cells, share.search, job, plane, share.base, parent.bits)
            return [(*entry, share) for entry in found.tolist() if entry[2] != NO_KEY]

        is_large = np.count_nonzero(parent.covered) * self._values_per_row > WORTH_A_THREAD
        scanned = self.pool.map(scan, self.shares) if is_large else map(scan, self.shares)
        entries = sorted((entry for share in scanned for entry in share), key=lambda entry: entry[2] >> COLUMN_SHIFT)
        examples, children = self.training.examples, []
        for _, _, key, link, share in sorted(entries, key=self._by_rank)[:width]:
            condition = condition_of(key, link, share.index, examples.table, examples.labels)
            children.append(
                self.candidate(parent.steps, condition, parent.covered & self.training.walk.holds(condition))
            )
        return children

    def _compare(self, one: tuple, other: tuple) -> int:
        """Sorts by falling value, then falling TP: the first two fields of each."""
        if abs(one[0] - other[0]) > self.goal.margin * max(1.0, other[0]):
            return -1 if one[0] > other[0] else 1
        return int(other[1] - one[1])
