"""Builds the list in rounds: propose rules, insert the best, revise every rule, and drop those that do not pay."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact.binning import Grid
from mlrule_gui.engine.compact.bodies import Effort, Workspace, fit_body
from mlrule_gui.engine.compact.heads import Options, arrange, fit_head
from mlrule_gui.engine.compact.objective import (
    DRAFT,
    FALLBACK,
    MAX_HEAD,
    PLAIN,
    STOPS,
    Sheet,
    Slate,
    cost,
    pack,
    quality,
    row_gains,
    unpack,
)
from mlrule_gui.engine.learning import Control

ROUNDS = 8
PROPOSALS = 24
GROW_WORK, FIT_WORK = 100_000, 400_000
EVIDENCE = 1.0
MODES = (0.5, 0.3, 0.2)
SETS = 0.4
SLACK = 1.2
START = 8
LEN = (0.3, 1.0)


class Limits(NamedTuple):
    rules: int
    conditions: int
    price: float  # of a condition, in the objective's units
    exclusive: bool


class Search:
    """A list under construction, in a pool of drafts. Jobs see a frozen list, so threads never change the result."""

    def __init__(
        self, grid: Grid, sheet: Sheet, limits: Limits, rng: np.random.Generator, control: Control, spread: Callable
    ) -> None:
        self.grid, self.sheet, self.limits, self.rng, self.control = grid, sheet, limits, rng, control
        self.spread = spread  # a `map`, perhaps over threads
        self.price = limits.price
        self.drafts = np.zeros(0, dtype=DRAFT)
        self.matches = np.zeros((0, len(sheet.weights)), dtype=np.uint64)
        self.order: list[int] = []
        self.slate = Slate.of(sheet)
        self.row_size = len(grid.entries) / grid.codes.shape[1] + 8
        self.real_ones = np.bitwise_count(sheet.wanted & sheet.real).sum(axis=1)
        self.default = -1  # the slot of the last rule of a list of classes
        if limits.exclusive:
            self.order = list(self._allocate(1))
            self.default = self.order[0]
            self._seed(self.default, [int(self.real_ones.argmax())], STOPS, 2.0)

    def rounds(self) -> Iterator[float]:
        """Yield the share of the work done, each time that the list has changed."""
        for done in range(ROUNDS):
            self.price = self.limits.price * START ** max(0, 1 - done / (ROUNDS / 2))
            if self.limits.rules > self.limits.exclusive:
                self._insert(self._propose(), math.ceil(self.limits.rules * SLACK * min(1, (done + 1) / (ROUNDS / 2))))
            self._revise()
            self.prune()
            if self.control.stopped:
                return
            yield (done + 1) / ROUNDS
        self._revise()
        self.prune()

    def quality(self, order: Iterable[int], slate: Slate | None = None) -> float:
        return quality(self.sheet, self.drafts, self.matches, np.array(order, dtype=np.int64), slate or self.slate)

    def _charge(self, slot: int) -> float:
        return self.price * cost(self.drafts[slot])

    def _without(self, slot: int) -> list[int]:
        return [other for other in self.order if other != slot]

    def _with(self, others: list[int], slot: int) -> list[int]:
        order = np.empty(len(others) + 1, dtype=np.int64)
        arrange(self.drafts, np.array(others, dtype=np.int64), slot, order)
        return order.tolist()

    def _allocate(self, count: int) -> range:
        """Fresh slots. The pool shrinks to the list's own rules, whose slots and ranks are numbered anew."""
        size = len(self.order)
        self.drafts = np.concatenate([self.drafts[self.order], np.zeros(count, dtype=DRAFT)], dtype=DRAFT)
        self.matches = np.vstack([self.matches[self.order], np.tile(self.sheet.active, (count, 1))])
        self.drafts["rank"][:size] = (np.arange(size) + 0.5) / max(size - self.limits.exclusive, 1)
        self.order = list(range(size))
        self.default = size - 1 if self.limits.exclusive else -1
        if self.default >= 0:
            self.drafts["rank"][self.default] = 2.0
        return range(size, size + count)

    def _seed(self, slot: int, head: list[int], mode: int, rank: float) -> None:
        draft = self.drafts[slot]
        draft["head"][: len(head)], draft["size"], draft["mode"], draft["rank"] = head, len(head), mode, rank

    def _propose(self) -> list[tuple[float, int]]:
        """New rules for labels that the list misses, each with the list's quality after it, less its price."""
        self.quality(self.order)
        missed = self.sheet.wanted & self.sheet.active
        missed[self.slate.used] &= ~self.slate.predicted[self.slate.used]
        need = np.bitwise_count(missed) @ self.sheet.weights
        need = np.sqrt(need * (1 + self.sheet.blend.macro_f1 * need.mean() / np.maximum(self.sheet.counts[0], 1)))
        if not need.any():
            return []
        count = PROPOSALS + min(np.count_nonzero(need) // 2, self.limits.rules)
        labels = np.searchsorted(need.cumsum(), (np.arange(count) + self.rng.random()) / count * need.sum(), "right")
        slots = self._allocate(count)
        for slot, label in zip(slots, labels.tolist(), strict=True):
            mode = STOPS if self.limits.exclusive else int(np.searchsorted(np.cumsum(MODES), self.rng.random()))
            if mode == FALLBACK and not self.order:
                mode = PLAIN
            head = [label]
            if self.rng.random() < SETS and mode != PLAIN:  # the whole label set of a row that misses the label
                word, bit = divmod(int(self.rng.choice(unpack(missed[label]).nonzero()[0])), 64)
                head = (self.sheet.wanted[:, word] >> np.uint64(bit) & 1).nonzero()[0][:MAX_HEAD].tolist()
            self._seed(slot, head, mode, self.rng.uniform(0.7 if mode == FALLBACK else 0, 1))
        seeds = self.rng.integers(2**32, size=count)
        values = self.spread(lambda slot, seed: self._improve(slot, self.order, seed, True), slots, seeds)
        return list(zip(values, slots, strict=True))

    def _insert(self, proposals: list[tuple[float, int]], room: int) -> None:
        """Add the best proposal while one pays. A gain is measured again only when it comes to the top."""
        now = self.quality(self.order)
        queue = [(now - value, slot) for value, slot in proposals if value > now]
        heapq.heapify(queue)
        while queue and len(self.order) < room and not self.control.stopped:
            _, slot = heapq.heappop(queue)
            order = self._with(self.order, slot)
            value = self.quality(order)
            gain = value - self._charge(slot) - now
            if gain > 0 and queue and gain < -queue[0][0]:
                heapq.heappush(queue, (-gain, slot))
            elif gain > 0:
                self.order, now = order, value

    def _revise(self) -> None:
        """Refit a copy of each rule against the others, and take those that improve the list."""
        copies = self._allocate(len(self.order))
        originals = list(self.order)
        self.drafts[copies], self.matches[copies] = self.drafts[originals], self.matches[originals]
        seeds = self.rng.integers(2**32, size=len(copies))
        jobs = self.spread(
            lambda old, new, seed: self._improve(new, self._without(old), seed, False), originals, copies, seeds
        )
        values = list(jobs)
        now = self.quality(self.order)
        for old, new, value in zip(originals, copies, values, strict=True):
            if value > -np.inf and self.drafts[old] != self.drafts[new] and not self.control.stopped:
                order = self._with(self._without(old), new)
                value = self.quality(order)
                if value - self._charge(new) > now - self._charge(old):
                    self.order, now = order, value

    def prune(self) -> None:
        """Drop the least useful rule, while it does not pay or the list is too long."""
        now = self.quality(self.order)

        def worth(slot: int) -> float:
            return now - self.quality(self._without(slot)) - self._charge(slot)

        queue = sorted((worth(slot), slot) for slot in self.order if self.drafts[slot]["rank"] < 2)
        while queue and (queue[0][0] <= 0 or len(self.order) > self.limits.rules):
            _, slot = heapq.heappop(queue)
            value = worth(slot)
            if (queue and value > queue[0][0]) or (value > 0 and len(self.order) <= self.limits.rules):
                heapq.heappush(queue, (value, slot))
            else:
                self.order = self._without(slot)
                now = self.quality(self.order)

    def gains(self, others: list[int], slot: int, on: Slate, off: Slate, fresh: bool = False) -> np.ndarray:
        """Per row, what the list gains if the rule matches it."""
        order, match = self._with(others, slot), self.matches[slot].copy()
        self.quality(others, off)
        if not fresh:
            self.quality(order, on)
        now = (off if fresh else on).counts.copy()
        self.matches[slot] = self.sheet.active
        self.quality(order, on)
        self.matches[slot] = match
        gains = np.zeros(len(match) * 64)
        row_gains(self.sheet, now, on, off, gains)
        return gains

    def _improve(self, slot: int, others: list[int], seed: int, fresh: bool) -> float:
        """Fit body and head in turn. Returns the list's quality with the rule, less the rule's price."""
        if self.control.stopped:
            return -np.inf
        rng, draft, limits = np.random.default_rng(seed), self.drafts[slot], self.limits
        on, off, space = Slate.of(self.sheet), Slate.of(self.sheet), Workspace.of(self.grid)
        is_default = draft["rank"] >= 2
        if len(self.grid.codes) and not is_default:
            sample = int((GROW_WORK if fresh else FIT_WORK) / self.row_size) + 64
            room = limits.conditions - int(draft["mode"] == FALLBACK)
            effort = Effort(self.price, room, sample, rng.uniform(*LEN) * fresh, int(seed))
            fit_body(
                self.grid, self.gains(others, slot, on, off, fresh), self.drafts, slot, effort, space, self.control.flag
            )
            self.matches[slot] = pack(space.failed == 0)
        ranks = (
            [draft["rank"]] if is_default else [draft["rank"], *(rng.random(4) * [0.01, 1, 1, 0.01] + [0, 0, 0, 0.99])]
        )
        modes = [STOPS] if limits.exclusive else [PLAIN, STOPS, FALLBACK][: 2 + int(draft["tests"] < limits.conditions)]
        options = Options(self.price, np.array(ranks), np.array(modes, dtype=np.int64), limits.exclusive)
        rest = np.array(others, dtype=np.int64)
        value = fit_head(self.sheet, self.drafts, self.matches, rest, slot, options, on, self.control.flag)
        return value if self._is_credible(slot) else -np.inf

    def _is_credible(self, slot: int) -> bool:
        """Whether a label of the head is more common on the body's real rows than searching could make it by chance."""
        draft, real = self.drafts[slot], self.sheet.real & self.sheet.active
        if not draft["tests"]:
            return True
        rows, covered = int(np.bitwise_count(real).sum()), int(np.bitwise_count(self.matches[slot] & real).sum())
        head = draft["head"][: draft["size"]]
        hits = np.bitwise_count(self.sheet.wanted[head] & self.matches[slot] & real).sum(axis=1)
        evidence = max(
            _surprise(rows, int(self.real_ones[q]), covered, int(own)) for q, own in zip(head, hits, strict=True)
        )
        sizes = np.diff(self.grid.first_bin)[draft["features"][: draft["tests"]]]
        choices = np.log(len(self.grid.codes) * np.minimum(sizes - 1, 16)).sum() - math.lgamma(draft["tests"] + 1)
        return bool(evidence > EVIDENCE * choices)


def _surprise(rows: int, ones: int, covered: int, hits: int) -> float:
    """Minus the log of the chance that rows drawn at random hold just so many hits; 0 if they are no excess."""

    def log_choose(n: int, k: int) -> float:
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

    if hits * rows <= ones * covered:
        return 0.0
    return log_choose(rows, covered) - log_choose(ones, hits) - log_choose(rows - ones, covered - hits)
