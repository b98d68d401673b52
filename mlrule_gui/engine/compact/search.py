"""Builds the list in rounds: propose rules, insert the best, revise every rule, and drop those that do not pay."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.bits import unpack
from mlrule_gui.engine.compact.binning import Grid
from mlrule_gui.engine.compact.bodies import Workspace
from mlrule_gui.engine.compact.crew import SeededCrew
from mlrule_gui.engine.compact.evidence import chances, surprise
from mlrule_gui.engine.compact.objective import (
    DEFAULT_RANK,
    FALLBACK,
    MAX_HEAD,
    MAX_TESTS,
    PLAIN,
    STOPS,
    Sheet,
    Slate,
)
from mlrule_gui.engine.compact.pool import Pool
from mlrule_gui.engine.compact.refit import LUCK, Terms, refit

PROPOSALS = 24  # per round, and more with many labels
MODE_SHARES = (0.5, 0.3, 0.2)  # of the proposals: plain, stopping, fallback
WHOLE_SET_SHARE = 0.4  # of the last two: those that start from a row's whole label set
FIRST_PRICE = 8  # times the final one, so that the broad rules come first
OVERGROWTH = 1.2
FLUKE_ROWS = 8  # a rule that is worth this many whole rows is no fluke, though all its worth may lie in stopping


class Limits(NamedTuple):
    rules: int
    conditions: int
    exclusive: bool
    columns: int  # that the features were chosen from


class Search:
    def __init__(self, grid: Grid, sheet: Sheet, price: float, limits: Limits, crew: SeededCrew) -> None:
        self.grid, self.sheet, self.price, self.limits, self.crew = grid, sheet, price, limits, crew
        self.pool = pool = Pool(sheet, price)
        self.scratch = [(Slate.of(sheet), Slate.of(sheet), Workspace.of(grid)) for _ in range(crew.control.threads)]
        if limits.exclusive and sheet.active.any():
            (default,) = pool.order = list(pool.allocate(1))
            pool.set_head(default, [int((np.bitwise_count(sheet.wanted & sheet.active) @ sheet.weights).argmax())])
            pool.drafts[default]["mode"], pool.drafts[default]["rank"] = STOPS, DEFAULT_RANK

    def run(self, rounds: int) -> Iterator[float]:
        """Yield the share of the work done after each round. The first half lowers the price and raises the length."""
        pool, limits, control = self.pool, self.limits, self.crew.control
        for done in range(rounds):
            pool.price = self.price * FIRST_PRICE ** max(0, 1 - 2 * done / rounds)
            room = math.ceil(limits.rules * OVERGROWTH * min(1, 2 * (done + 1) / rounds))
            pool.insert(self._propose(), room, control)
            self._lift()
            for _ in range(2 if done == rounds - 1 else 1):
                self._revise()
                if not control.stopped or len(pool.order) > limits.rules:
                    pool.prune(limits.rules)
            if control.stopped:
                return
            yield (done + 1) / rounds

    def evidence(self, slot: int) -> float:
        """In nats, how far the rule lies beyond what searching would find in noise."""
        draft = self.pool.drafts[slot]
        return surprise(self.sheet, draft, self.pool.matches[slot]) - chances(self.grid, self.limits.columns, draft)

    def drop_flukes(self) -> None:
        """Drop the rules that are credible only through cells that other rules predict as well, the least first."""
        pool = self.pool

        def own_evidence(slot: int) -> float:
            pool.quality(pool.without(slot))
            draft = pool.drafts[slot]
            found = surprise(self.sheet, draft, pool.matches[slot], pool.slate)
            return found - chances(self.grid, self.limits.columns, draft)

        if math.isclose(pool.quality(pool.order), 1):  # no error, so no noise to fit
            return
        for slot in sorted(pool.order, key=own_evidence):
            if pool.drafts[slot]["tests"] and not self.crew.control.stopped and own_evidence(slot) < 0:
                worth = pool.quality(pool.order) - pool.quality(pool.without(slot))
                if worth * self.sheet.rows < FLUKE_ROWS:
                    pool.order = pool.without(slot)

    def _propose(self) -> list[tuple[float, int]]:
        """New rules for labels that the list misses, each with its value."""
        pool, sheet, rng = self.pool, self.sheet, self.crew.rng
        now = pool.quality(pool.order)
        missed = sheet.wanted & sheet.active
        missed[pool.slate.used] &= ~pool.slate.predicted[pool.slate.used]
        need = np.bitwise_count(missed) @ sheet.weights
        need = np.sqrt(need * (1 + sheet.blend.macro_f1 * need.mean() / np.maximum(sheet.counts[0], 1)))
        if not need.any():
            return []
        count = PROPOSALS + min(int(np.count_nonzero(need)) // 2, self.limits.rules)
        ends = need.cumsum()
        labels = np.searchsorted(ends, (np.arange(count) + 1 - rng.random()) / count * ends[-1])
        modes = [STOPS] * count if self.limits.exclusive else rng.choice(3, size=count, p=MODE_SHARES)
        slots = pool.allocate(count)
        for slot, label, mode in zip(slots, labels.tolist(), modes, strict=True):
            head = [label]
            if mode != PLAIN and rng.random() < WHOLE_SET_SHARE:
                word, bit = divmod(int(rng.choice(unpack(missed[label]).nonzero()[0])), 64)
                head = (sheet.wanted[:, word] >> np.uint64(bit) & 1).nonzero()[0][:MAX_HEAD].tolist()
            pool.set_head(slot, head)
            pool.drafts[slot]["mode"] = mode
            pool.drafts[slot]["rank"] = rng.uniform(0.7 if mode == FALLBACK else 0, 1)
        values = self._refit([(slot, pool.order) for slot in slots], is_new=True)
        return [offer for offer in zip(values, slots, strict=True) if offer[0] > now and self._credible(offer[1])]

    def _credible(self, slot: int) -> bool:
        return not self.pool.drafts[slot]["tests"] or self.evidence(slot) > 0

    def _lift(self) -> None:
        """If other rules spend conditions on avoiding a one-test rule, stop with it first. Revising then drops them."""
        pool = self.pool
        drafts = pool.drafts[pool.order]
        in_use = np.arange(MAX_TESTS) < drafts["tests"][:, None]
        for slot, draft in zip(list(pool.order), drafts, strict=True):
            if draft["tests"] != 1 or self.crew.control.stopped:
                continue
            same_feature = in_use & (drafts["features"] == draft["features"][0])
            if (avoiding := np.count_nonzero(drafts["masks"][same_feature] & draft["masks"][0] == 0)) > 1:
                enough = pool.quality(pool.order) - pool.price * avoiding
                pool.drafts[slot]["mode"] = STOPS
                if pool.quality(order := [slot, *pool.without(slot)]) > enough:
                    pool.order = order
                else:
                    pool.drafts[slot]["mode"] = draft["mode"]

    def _revise(self) -> None:
        """Refit each rule against the others, whole and with one label split off. Take what improves the list."""
        pool, rng = self.pool, self.crew.rng
        spare = iter(pool.allocate(3 * len(pool.order)))
        changes = []  # a rule, and the drafts that would replace it; the last of them is refitted
        for old in reversed(pool.order):  # a lifted rule pays only after the later ones have changed
            whole, rest, single = next(spare), next(spare), next(spare)
            for slot in (whole, rest, single):
                pool.copy(old, slot)
            changes.append((old, [whole]))
            if len(head := pool.head(old)) > 1:
                pool.set_head(single, [head.pop(rng.integers(len(head)))])
                pool.set_head(rest, head)
                pool.drafts[single]["mode"] = PLAIN
                pool.drafts[single]["rank"] *= 1 - 1e-6
                changes.append((old, [rest, single]))

        def replaced(old: int, new: list[int]) -> list[int]:
            order = pool.without(old)
            for slot in new:
                order = pool.placed(slot, order)
            return order

        values = self._refit([(new[-1], replaced(old, new[:-1])) for old, new in changes], is_new=False)
        now = before = pool.quality(pool.order)
        for (old, new), hoped in zip(changes, values, strict=True):
            if old in pool.order and hoped > before - pool.charge(old) and not self.crew.control.stopped:
                order = replaced(old, new)
                value = pool.quality(order)
                if value - now > sum(map(pool.charge, new)) - pool.charge(old) and self._credible(new[-1]):
                    pool.order, now = order, value

    def _refit(self, jobs: list[tuple[int, list[int]]], is_new: bool) -> list[float]:
        """Refit each slot against its other rules."""
        pool, crew, grid, sheet = self.pool, self.crew, self.grid, self.sheet
        terms = Terms(pool.price, self.limits.conditions, self.limits.exclusive, is_new)
        luck, flag = crew.rng.random((len(jobs), LUCK)), crew.control.flag

        def work(i: int, thread: int) -> float:
            slot, others, scratch = jobs[i][0], np.array(jobs[i][1], dtype=np.int64), self.scratch[thread]
            return refit(grid, sheet, pool.drafts, pool.matches, others, slot, terms, luck[i], scratch, flag)

        return crew.map_with_thread(work, range(len(jobs)))
