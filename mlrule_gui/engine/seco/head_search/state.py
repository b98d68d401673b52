"""What a head search works in: the best head so far, scratch arrays and, when asked for, a log of all that it tries."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner
from mlrule_gui.engine.seco.bitsets import copy, fill
from mlrule_gui.engine.seco.scoring.counts import SET, Cells
from mlrule_gui.engine.seco.scoring.heuristic import Goal
from mlrule_gui.engine.seco.scoring.values import ABSENT, bias, compare, head_value, hits


class Fate(IntEnum):
    """What a search made of a node. Where it names a limit, the log holds that number."""

    KEPT = 0  # scored; the search went on below it, if there was more
    BELOW_PARENT = 1  # not expanded; limit: the parent's value
    OTHER_VALUE = 2  # the label's other value did at least as well; limit: that value
    JOINED = 3  # a single literal that went into a joined head
    LEFT_OUT = 4  # a single literal that did not; limit: what it had to reach
    PROMISING = 5  # not scored: its value is a bound on the heads below it, and the search went on
    BOUNDED = 6  # not expanded, since no head below it can beat the limit
    NO_BUDGET = 7  # not expanded, since the budget ran out


KEPT, BELOW_PARENT, OTHER_VALUE, JOINED, LEFT_OUT, PROMISING, BOUNDED, NO_BUDGET = map(int, Fate)
WHOLE = -1  # in place of the label that a node adds: the head was put together at once

STATUS = np.dtype([("value", "f8"), ("size", "i8"), ("tp", "i8"), ("nodes", "i8"), ("logged", "i8"), ("proven", "i8")])
ENTRY = np.dtype([("value", "f8"), ("limit", "f8"), ("fate", "i8"), ("added", "i8"), ("aim", "i8")])


class Search(NamedTuple):
    totals: np.ndarray  # the counts of all rows in training
    patterns: np.ndarray
    kinds: np.ndarray  # per pattern: whether it has no set cell, and whether its truth is all 0
    head: np.ndarray  # the head in hand
    best: np.ndarray
    status: np.ndarray  # one STATUS; the value is negative until a head is found
    reals: np.ndarray  # scratch, 2 × (labels + 2)
    whole: np.ndarray  # scratch, 4 × (labels + 2)
    tallies: np.ndarray  # scratch, 3 × patterns
    log_heads: np.ndarray
    log: np.ndarray  # of ENTRY

    @classmethod
    def of(cls, cells: Cells, totals: np.ndarray, log_size: int = 0) -> "Search":
        labels, patterns = cells.patterns.shape
        return cls(
            totals,
            cells.patterns,
            np.array([(cells.patterns < SET).all(axis=0), ~(cells.patterns & 1).any(axis=0)]),
            np.empty(labels, dtype=np.int8),
            np.empty(labels, dtype=np.int8),
            np.zeros(1, dtype=STATUS),
            np.empty((2, labels + 2)),
            np.empty((4, labels + 2), dtype=np.int64),
            np.empty((3, patterns), dtype=np.int32),
            np.empty((log_size, labels), dtype=np.int8),
            np.empty(log_size, dtype=ENTRY),
        )


@kernel_inline
def begin(search: Search) -> None:
    status = search.status[0]
    status.value, status.size, status.tp, status.nodes, status.logged, status.proven = -1.0, 0, 0, 0, 0, 1
    fill(search.head, ABSENT)
    fill(search.best, ABSENT)


@kernel_inline
def note(search: Search, value: float, fate: int, limit: float, added: int, aim: int) -> None:
    """Count the head in hand as a node, and log it if there is room. `aim` is the size of head that is being built."""
    status = search.status[0]
    status.nodes += 1
    if status.logged < len(search.log):
        copy(search.log_heads[status.logged], search.head)
        entry = search.log[status.logged]
        entry.value, entry.limit, entry.fate, entry.added, entry.aim = value, limit, fate, added, aim
        status.logged += 1


@kernel_inline
def plain_value(goal: Goal, search: Search, counts: np.ndarray) -> float:
    """Of the head in hand, without the head bias."""
    return head_value(goal, search.head, counts, search.totals, search.patterns, search.tallies[0])


@kernel_inner
def offer(goal: Goal, search: Search, counts: np.ndarray, plain: float) -> float:
    """Keep the head in hand if it has a higher value, or as high a value and more labels. Returns its biased value."""
    head, status = search.head, search.status[0]
    size = tp = 0
    for q in range(len(head)):
        if head[q] != ABSENT:
            size, tp = size + 1, tp + hits(counts, len(head), q, head[q])
    value = plain * bias(goal, size)
    order = compare(goal, value, status.value)
    if size and (order > 0 or (order == 0 and size > status.size)):
        status.value, status.size, status.tp = value, size, tp
        copy(search.best, head)
    return value


@kernel_inner
def try_whole(goal: Goal, search: Search, counts: np.ndarray) -> float:
    """Score, offer and note a head that was put together at once. Returns its plain value."""
    plain = plain_value(goal, search, counts)
    note(search, offer(goal, search, counts, plain), KEPT, 0.0, WHOLE, 0)
    return plain
