"""Turns drafts into rules, and takes out of a finished list whatever does not help on the real rows."""

from collections.abc import Collection, Sequence
from itertools import groupby

import numpy as np

from mlrule_gui.engine.bits import pack
from mlrule_gui.engine.compact import rows
from mlrule_gui.engine.compact.binning import BinnedFeature
from mlrule_gui.engine.compact.crew import SeededCrew
from mlrule_gui.engine.compact.objective import FALLBACK, PLAIN, STOPS
from mlrule_gui.engine.compact.pool import Pool
from mlrule_gui.engine.compact.thresholds import matching, sharpest, shortened
from mlrule_gui.engine.conditions import Condition, FeatureTest, NothingYet, Term, Threshold, merge
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.table import Examples, Table

ROUNDING = 1e-12
PATCHES = 10  # rules tried by `unpatch`


def tests_of(draft: np.void, features: Sequence[BinnedFeature]) -> list[FeatureTest]:
    return [features[draft["features"][k]].test(int(draft["masks"][k])) for k in range(draft["tests"])]


def rule_of(draft: np.void, tests: Sequence[FeatureTest], labels: Sequence[str]) -> Rule:
    guard: list[Condition] = [NothingYet()] if draft["mode"] == FALLBACK else []
    head = tuple(LabelValue(labels[q], 1) for q in sorted(draft["head"][: draft["size"]]))
    return Rule(merge([*guard, *tests]), head, stops=bool(draft["mode"] == STOPS), origin="selected")


class Tidier:
    """A copy of a list, on the real rows, with conditions that test values and no longer bins."""

    def __init__(
        self, found: Pool, features: Sequence[BinnedFeature], sample: Examples, blocks: list[rows.Block]
    ) -> None:
        self.sample, self.blocks = sample, blocks
        self.pool = pool = Pool(rows.sheet_of(blocks, found.sheet.blend), price=ROUNDING)
        pool.order = list(pool.allocate(len(found.order)))
        pool.drafts[:] = found.drafts[found.order]
        pool.matches[:] = found.matches[found.order, : len(pool.sheet.weights)]  # the real rows come first
        self.bodies = [tests_of(draft, features) for draft in pool.drafts]

    def sharpen(self, control: Control, slots: Sequence[int] = (), terms: Collection[Term] = ()) -> None:
        """Move each threshold to its best place, which may lie inside a bin. Slots and terms narrow the work."""
        pool, table = self.pool, self.sample.table
        for slot in slots or pool.order:
            if control.stopped:
                return
            gains = pool.gains(slot)
            for k in range(len(self.bodies[slot])):
                tests = self.bodies[slot]
                if isinstance(test := tests[k], Threshold) and (not terms or test.term in terms):
                    reached = rows.aligned(matching(tests[:k] + tests[k + 1 :], table), self.blocks)
                    moved = sharpest(test, rows.aligned(test.term.values(table), self.blocks), gains * reached)
                    self._try_body(slot, [*tests[:k], moved, *tests[k + 1 :]])

    def unpatch(self, control: Control) -> None:
        """Drop each weak rule whose work the others can take over by moving thresholds on its columns."""
        pool = self.pool
        for slot in sorted(pool.order, key=self._hits)[:PATCHES]:
            terms = {test.term for test in self.bodies[slot] if isinstance(test, Threshold)}
            near = [other for other in pool.without(slot) if any(test.term in terms for test in self.bodies[other])]
            if near and not control.stopped:
                before, saved = pool.quality(pool.order), (pool.order, pool.matches.copy(), list(self.bodies))
                pool.order = pool.without(slot)
                self.sharpen(control, near, terms)
                if pool.quality(pool.order) < before - ROUNDING:
                    pool.order, pool.matches, self.bodies = saved

    def simplify(self, control: Control) -> None:
        """Drop rules, conditions, labels and modes for as long as the list does as well without."""
        pool, changed = self.pool, True
        while changed and not control.stopped:
            size = len(pool.order)
            pool.prune(size)
            changed = len(pool.order) < size
            for slot in pool.order:
                changed |= not control.stopped and self._simplify_rule(slot)

    def rules(self, table: Table, crew: SeededCrew) -> list[Rule]:
        """With the shortest thresholds for the table's rows. Where order does not matter, broad rules come first."""
        pool, order = self.pool, []
        for plain, run in groupby(pool.order, lambda slot: pool.drafts[slot]["mode"] == PLAIN):
            slots = list(run)
            order += sorted(slots, key=self._hits, reverse=True) if plain else slots

        def finished(slot: int) -> Rule:
            tests = shortened(self.bodies[slot], self.sample.table if crew.control.stopped else table)
            return rule_of(pool.drafts[slot], tests, self.sample.labels)

        return crew.map(finished, order)

    def _hits(self, slot: int) -> int:
        sheet = self.pool.sheet
        found = np.bitwise_count(sheet.wanted[self.pool.head(slot)] & self.pool.matches[slot])
        return int((found @ sheet.weights).sum())

    def _simplify_rule(self, slot: int) -> bool:
        """Make one simplification, if there is one."""
        pool, tests, head = self.pool, self.bodies[slot], self.pool.head(slot)
        if any(self._try_body(slot, tests[:k] + tests[k + 1 :]) for k in range(len(tests))):
            return True
        enough, mode = pool.quality(pool.order) - ROUNDING, pool.drafts[slot]["mode"]
        for label in head if len(head) > 1 else ():
            pool.set_head(slot, [other for other in head if other != label])
            if pool.quality(pool.order) > enough:
                return True
        pool.set_head(slot, head)
        if mode != PLAIN and not self.sample.exclusive:
            pool.drafts[slot]["mode"] = PLAIN
            if pool.quality(pool.order) > enough:
                return True
            pool.drafts[slot]["mode"] = mode
        return False

    def _try_body(self, slot: int, tests: list[FeatureTest]) -> bool:
        """Take the body if the list does as well with it."""
        pool = self.pool
        before, match = pool.quality(pool.order), pool.matches[slot].copy()
        pool.matches[slot] = pack(rows.aligned(matching(tests, self.sample.table), self.blocks))
        if pool.quality(pool.order) > before - ROUNDING:
            self.bodies[slot] = tests
            return True
        pool.matches[slot] = match
        return False
