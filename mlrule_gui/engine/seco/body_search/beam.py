"""Growing one rule from the empty body, condition by condition, with the best head at each step."""

from collections.abc import Sequence
from functools import cmp_to_key
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.bits import pack
from mlrule_gui.engine.conditions import Condition, merge
from mlrule_gui.engine.rules import GrowthStep, LabelValue, Rule
from mlrule_gui.engine.seco.body_search.coverage import CoveredRows
from mlrule_gui.engine.seco.body_search.index import NO_KEY, build_index, condition_of
from mlrule_gui.engine.seco.body_search.scan import ABOVE_END, INTERVAL, MAX_DEPTH, REFINEMENT, Scan, scan_conditions
from mlrule_gui.engine.seco.head_search.best_head import find_head, search_address
from mlrule_gui.engine.seco.head_search.state import HeadSearch
from mlrule_gui.engine.seco.scoring.cells import LabelCells
from mlrule_gui.engine.seco.scoring.counts import LabelCounter
from mlrule_gui.engine.seco.scoring.heuristic import Heuristic
from mlrule_gui.engine.seco.scoring.values import NOT_IN_HEAD
from mlrule_gui.engine.seco.training import TrainingState
from mlrule_gui.engine.table import Table
from mlrule_gui.engine.threads import ThreadPool

MIN_VALUES_FOR_THREADS = 20_000  # covered values in one scan; below this, waking a thread costs more than it saves


class CandidateRule(NamedTuple):
    value: float
    tp: int
    steps: tuple[GrowthStep, ...]  # the first is the empty body
    head: np.ndarray
    proven: bool  # False if the head search ran out of budget
    covered: np.ndarray  # per row
    bitset: np.ndarray  # the same rows
    counts: np.ndarray  # their count vector


class Refinement(NamedTuple):
    value: float
    tp: int
    key: int  # with `location`, the new condition: see `condition_of`
    location: int
    shard: "_Shard"


def searched_rule(steps: Sequence[GrowthStep], head: Sequence[LabelValue], proven: bool = True) -> Rule:
    body = merge(step.condition for step in steps if step.condition is not None)
    return Rule(body, tuple(head), origin="searched", steps=tuple(steps), proven=proven)


def literals_of(head: np.ndarray, labels: tuple[str, ...]) -> tuple[LabelValue, ...]:
    return tuple(LabelValue(labels[q], 1 if head[q] else 0) for q in np.flatnonzero(head != NOT_IN_HEAD).tolist())


class BeamSearch:
    """Top-down beam search over bodies. With a width of 1 it is greedy hill climbing."""

    def __init__(self, training: TrainingState, heuristic: Heuristic, pool: ThreadPool) -> None:
        self.training, self.heuristic, self.pool = training, heuristic, pool
        table = training.plain  # built here, and not once per thread
        self._shards = pool.map(lambda part: _Shard(training, table, part, pool.threads), range(pool.threads))
        stored = sum(len(shard.index.sorted_rows) + len(shard.index.postings.items) for shard in self._shards)
        self._values_per_row = stored / len(training.examples)
        self._best_first = cmp_to_key(self._compare)

    def start(self, counter: LabelCounter, rows: np.ndarray, label_tests: np.ndarray) -> CandidateRule | None:
        """Begin a rule on these rows. Returns the empty body with its best head, or None if no head has a TP."""
        counter = counter.with_patterns(rows) if self.heuristic.needs_patterns else counter
        root = self._root(counter, rows)
        for shard in self._shards:
            shard.start(self.heuristic, counter, self._search.totals, label_tests)
        return root

    def _root(self, counter: LabelCounter | LabelCells, rows: np.ndarray) -> CandidateRule | None:
        self._counter, self._search = counter, HeadSearch.of(self.heuristic, counter, counter.counts_of(pack(rows)))
        root = self._candidate((), None, rows)
        return root if root.tp and np.count_nonzero(rows) >= self.training.settings.min_coverage else None

    def grow(self, root: CandidateRule) -> CandidateRule:
        """Add conditions for as long as one gives a better rule. Returns the best rule seen."""
        width, max_conditions = self.training.settings.beam_width, self.training.settings.max_conditions or np.inf
        best, beam = root, [root]
        # Invariant: the rules in the beam are equally long, cover different rows and beat their parents.
        while beam and len(beam[0].steps) <= max_conditions and not self.training.control.stopped:
            distinct: dict[bytes, CandidateRule] = {}
            children = (child for parent in beam for child in self.refinements(parent, width))
            for child in sorted(children, key=self._best_first):
                distinct.setdefault(child.bitset.tobytes(), child)
            beam = list(distinct.values())[:width]
            best = min([best, *beam], key=self._best_first)
        return best

    def refinements(self, parent: CandidateRule, width: int, *, better_only: bool = True) -> list[CandidateRule]:
        """The best rules with one more condition, each on another column, best first."""
        value, tp = (parent.value, parent.tp) if better_only else (0.0, 0)
        found = self._scan(parent, np.array([(value, tp, NO_KEY, 0)] * width, dtype=REFINEMENT))
        return [self._refined(parent, each) for each in found]

    def _scan(self, parent: CandidateRule, to_beat: np.ndarray) -> list[Refinement]:
        """The best conditions, best first. `to_beat` is the start of `Scan.best`."""
        shared_min = to_beat["value"][-1:].copy()
        is_large = np.count_nonzero(parent.covered) * self._values_per_row > MIN_VALUES_FOR_THREADS

        def scan(shard: _Shard) -> list[Refinement]:
            return shard.scan(parent, to_beat.copy(), shared_min)

        per_shard = self.pool.map(scan, self._shards) if is_large else map(scan, self._shards)
        found = sorted((each for part in per_shard for each in part), key=lambda each: each.key)
        return sorted(found, key=self._best_first)[: len(to_beat)]

    def _refined(self, parent: CandidateRule, found: Refinement) -> CandidateRule:
        return self.refine(parent, condition_of(found.key, found.location, found.shard.index, self.training))

    def refine(self, parent: CandidateRule, condition: Condition) -> CandidateRule:
        """The parent's body and the condition, with their best head."""
        return self._candidate(parent.steps, condition, parent.covered & self.training.walk.holds(condition))

    def _candidate(
        self, steps: tuple[GrowthStep, ...], condition: Condition | None, covered: np.ndarray
    ) -> CandidateRule:
        search, bitset = self._search, pack(covered)
        counts = self._counter.counts_of(bitset) if steps else search.totals
        find_head(search, counts, 0.0)
        value, _, tp, _, _, proven = search.result.item()
        steps = (*steps, GrowthStep(condition, value))
        return CandidateRule(value, tp, steps, search.best.copy(), bool(proven), covered, bitset, counts)

    def _compare(self, one: CandidateRule | Refinement, other: CandidateRule | Refinement) -> int:
        """Sorts by falling value, then by falling TP."""
        if abs(one.value - other.value) > self.heuristic.rounding * max(1.0, other.value):
            return -1 if one.value > other.value else 1
        return other.tp - one.tp


class _Shard:
    """Every `parts`-th column and label, which one thread scans, with its own scratch memory."""

    def __init__(self, training: TrainingState, table: Table, part: int, parts: int) -> None:
        self.training, self.part, self.parts = training, part, parts
        self.index = build_index(table, training.control.flag, part, parts)
        self.coverage = CoveredRows.empty(self.index)  # of the rule that is being refined
        self.base = CoveredRows.empty(self.index)  # of the empty body
        self.listed = np.empty((2, len(training.examples) + 2), dtype=np.uint32)
        self.stack = np.empty(MAX_DEPTH, dtype=INTERVAL)
        self.head_search = 0  # its address

    def start(self, heuristic: Heuristic, counter: LabelCounter, totals: np.ndarray, label_tests: np.ndarray) -> None:
        self.counter, self.search = counter, HeadSearch.of(heuristic, counter, totals)
        self.head_search = self.head_search or search_address(self.search)
        self.vectors = counter.zeros(ABOVE_END + 1)
        self.label_tests = label_tests[(label_tests >> 1) % self.parts == self.part]

    def scan(self, rule: CandidateRule, best: np.ndarray, shared: np.ndarray) -> list[Refinement]:
        training = self.training
        scan = Scan(
            rule.counts,
            self.head_search,
            training.settings.min_coverage,
            best,
            best.item(-1)[0],
            shared,
            training.label_rows,
            self.label_tests,
            training.control.flag,
            self.listed,
            self.vectors,
            self.stack,
        )
        coverage = self.base if len(rule.steps) == 1 else self.coverage
        scan_conditions(self.index, self.counter, self.search, scan, coverage, self.base, rule.bitset)
        return [Refinement(value, tp, key, place, self) for value, tp, key, place in best.tolist() if key != NO_KEY]
