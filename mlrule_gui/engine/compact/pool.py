"""A list under construction, among spare drafts."""

import heapq
from collections.abc import Sequence

import numpy as np

from mlrule_gui.engine.compact.heads import arrange
from mlrule_gui.engine.compact.objective import DEFAULT_RANK, DRAFT, Sheet, Slate, cost, quality
from mlrule_gui.engine.compact.refit import match_gains
from mlrule_gui.engine.learning import Control


class Pool:
    """`order` names the slots that make up the list. Each call of `quality` leaves its walk in `slate`."""

    def __init__(self, sheet: Sheet, price: float) -> None:
        self.sheet = sheet
        self.price = price  # of a condition, in the objective's units
        self.drafts = np.zeros(0, dtype=DRAFT)
        self.matches = np.zeros((0, len(sheet.weights)), dtype=np.uint64)
        self.order: list[int] = []
        self.slate = Slate.of(sheet)

    def quality(self, order: Sequence[int]) -> float:
        return quality(self.sheet, self.drafts, self.matches, np.array(order, dtype=np.int64), self.slate)

    def charge(self, slot: int) -> float:
        return self.price * cost(self.drafts[slot])

    def is_default(self, slot: int) -> bool:
        return bool(self.drafts[slot]["rank"] == DEFAULT_RANK)

    def head(self, slot: int) -> list[int]:
        return self.drafts[slot]["head"][: self.drafts[slot]["size"]].tolist()

    def set_head(self, slot: int, labels: Sequence[int]) -> None:
        self.drafts[slot]["head"][: len(labels)], self.drafts[slot]["size"] = labels, len(labels)

    def without(self, slot: int) -> list[int]:
        return [other for other in self.order if other != slot]

    def placed(self, slot: int, others: Sequence[int]) -> list[int]:
        order = np.empty(len(others) + 1, dtype=np.int64)
        arrange(self.drafts, np.array(others, dtype=np.int64), slot, order)
        return order.tolist()

    def allocate(self, count: int) -> range:
        """Slots of empty drafts. All other spare drafts go, and the list's slots and ranks are numbered anew."""
        size = len(self.order)
        self.drafts = np.concatenate([self.drafts[self.order], np.zeros(count, dtype=DRAFT)], dtype=DRAFT)
        self.matches = np.vstack([self.matches[self.order], np.tile(self.sheet.active, (count, 1))])
        self.order = list(range(size))
        free = np.count_nonzero(self.drafts["rank"][:size] < DEFAULT_RANK)
        self.drafts["rank"][:free] = (np.arange(free) + 0.5) / free
        return range(size, size + count)

    def copy(self, source: int, target: int) -> None:
        self.drafts[target], self.matches[target] = self.drafts[source], self.matches[source]

    def gains(self, slot: int) -> np.ndarray:
        """Per row, what the list gains if this rule of it matches the row."""
        others = np.array(self.without(slot), dtype=np.int64)
        return match_gains(self.sheet, self.drafts, self.matches, others, slot, False, self.slate, Slate.of(self.sheet))

    def insert(self, offers: Sequence[tuple[float, int]], room: int, control: Control) -> None:
        """Add the best of some (value, slot) while one pays. A gain is measured again when it comes to the top."""
        now = self.quality(self.order)
        queue = sorted((now - value, slot) for value, slot in offers if value > now)
        while queue and len(self.order) < room and not control.stopped:
            _, slot = heapq.heappop(queue)
            order = self.placed(slot, self.order)
            value = self.quality(order)
            gain = value - self.charge(slot) - now
            if gain > 0 and queue and gain < -queue[0][0]:
                heapq.heappush(queue, (-gain, slot))
            elif gain > 0:
                self.order, now = order, value

    def prune(self, room: int) -> None:
        """Drop the least useful rule, while it does not pay or the list is too long."""
        now = self.quality(self.order)

        def worth(slot: int) -> float:
            return now - self.quality(self.without(slot)) - self.charge(slot)

        queue = sorted((worth(slot), slot) for slot in self.order if not self.is_default(slot))
        while queue and (queue[0][0] <= 0 or len(self.order) > room):
            _, slot = heapq.heappop(queue)
            value = worth(slot)
            if (queue and value > queue[0][0]) or (value > 0 and len(self.order) <= room):
                heapq.heappush(queue, (value, slot))
            else:
                self.order = self.without(slot)
                now = self.quality(self.order)
