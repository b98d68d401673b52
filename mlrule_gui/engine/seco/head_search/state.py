"""The state of a head search: the current head, the best so far and, when asked for, a log of every node."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner
from mlrule_gui.engine.seco.bitsets import copy, fill
from mlrule_gui.engine.seco.scoring.cells import LabelCells
from mlrule_gui.engine.seco.scoring.counts import SET, LabelCounter, literal_tp
from mlrule_gui.engine.seco.scoring.heuristic import Heuristic
from mlrule_gui.engine.seco.scoring.values import NOT_IN_HEAD, bias, compare, head_value


class NodeStatus(IntEnum):
    """What a search did with a node. Where a limit is named, the log holds that number."""

    KEPT = 0  # scored, and expanded if it has children
    BELOW_PARENT = 1  # pruned; limit: the parent's value
    OTHER_VALUE = 2  # the label's other value did at least as well; limit: that value
    JOINED = 3  # a single literal that went into a joined head
    LEFT_OUT = 4  # a single literal that did not; limit: what it had to reach
    PROMISING = 5  # expanded, but not scored: its value is an upper bound on the heads below it
    BOUNDED = 6  # pruned, since no head below it can beat the limit
    NO_BUDGET = 7  # not expanded, since the node budget ran out


NO_LABEL = -1  # in place of the label that a node adds to its parent: the head was built at once
ALL_OPEN, ALL_ZERO = range(2)  # the rows of `pattern_flags`

RESULT = np.dtype([("value", "f8"), ("size", "i8"), ("tp", "i8"), ("nodes", "i8"), ("logged", "i8"), ("proven", "i8")])
LOG_ENTRY = np.dtype([("value", "f8"), ("status", "i8"), ("limit", "f8"), ("added", "i8"), ("target_size", "i8")])


class HeadSearch(NamedTuple):
    """Kernels allocate nothing, so this also holds scratch arrays. Each search names the rows that it uses."""

    heuristic: Heuristic
    totals: np.ndarray  # the count vector of all rows in training
    patterns: np.ndarray  # labels × distinct patterns
    pattern_flags: np.ndarray  # per pattern: whether it has no set cell, and whether it has no 1
    head: np.ndarray  # the current head
    best: np.ndarray  # the best head so far
    result: np.ndarray  # one RESULT, which describes `best`; the value is negative until a head is found
    floats: np.ndarray  # scratch, 2 × (labels + 2)
    ints: np.ndarray  # scratch, 4 × (labels + 2)
    pattern_ints: np.ndarray  # scratch, 3 × patterns; the last row belongs to `unbiased_value`
    logged_heads: np.ndarray
    log: np.ndarray  # of LOG_ENTRY

    @classmethod
    def of(
        cls, heuristic: Heuristic, counter: LabelCounter | LabelCells, totals: np.ndarray, log_size: int = 0
    ) -> "HeadSearch":
        labels, patterns = counter.patterns.shape
        return cls(
            heuristic,
            totals,
            counter.patterns,
            pattern_flags=np.array([(counter.patterns < SET).all(axis=0), ~(counter.patterns & 1).any(axis=0)]),
            head=np.empty(labels, dtype=np.int8),
            best=np.empty(labels, dtype=np.int8),
            result=np.zeros(1, dtype=RESULT),
            floats=np.empty((2, labels + 2)),
            ints=np.empty((4, labels + 2), dtype=np.int64),
            pattern_ints=np.empty((3, patterns), dtype=np.int32),
            logged_heads=np.empty((log_size, labels), dtype=np.int8),
            log=np.empty(log_size, dtype=LOG_ENTRY),
        )


@kernel_inner
def reset(search: HeadSearch) -> None:
    """Each search begins with this."""
    result = search.result[0]
    result.value, result.size, result.tp, result.nodes, result.logged, result.proven = -1.0, 0, 0, 0, 0, 1
    fill(search.head, NOT_IN_HEAD)
    fill(search.best, NOT_IN_HEAD)


@kernel_inline
def allowed(search: HeadSearch, counts: np.ndarray, q: int, value: int) -> bool:
    """Whether a head may hold the literal."""
    heuristic = search.heuristic
    return (value == 1 or heuristic.predicts_absent) and literal_tp(
        counts, len(search.head), q, value
    ) >= heuristic.min_tp


@kernel_inline
def log_node(search: HeadSearch, value: float, status: NodeStatus, limit: float, added: int, target_size: int) -> None:
    """Count the current head against the node budget, and log it unless the log is full."""
    result = search.result[0]
    result.nodes += 1
    if result.logged < len(search.log):
        copy(search.logged_heads[result.logged], search.head)
        entry = search.log[result.logged]
        entry.value, entry.status, entry.limit = value, status, limit
        entry.added, entry.target_size = added, target_size
        result.logged += 1


@kernel_inline
def unbiased_value(search: HeadSearch, counts: np.ndarray) -> float:
    """The current head's value without the head bias."""
    return head_value(search.heuristic, search.head, counts, search.totals, search.patterns, search.pattern_ints[-1])


@kernel_inner
def update_best(search: HeadSearch, counts: np.ndarray, unbiased: float) -> float:
    """Keep the current head if it has a higher value, or as high a value and more labels. Returns its biased value."""
    head, result = search.head, search.result[0]
    size = tp = 0
    for q in range(len(head)):
        if head[q] != NOT_IN_HEAD:
            size, tp = size + 1, tp + literal_tp(counts, len(head), q, head[q])
    value = unbiased * bias(search.heuristic, size)
    order = compare(search.heuristic, value, result.value)
    if size and (order > 0 or (order == 0 and size > result.size)):
        result.value, result.size, result.tp = value, size, tp
        copy(search.best, head)
    return value


@kernel_inner
def submit_head(search: HeadSearch, counts: np.ndarray, unbiased: float) -> None:
    """`update_best` and `log_node`, for a head that was built at once."""
    log_node(search, update_best(search, counts, unbiased), NodeStatus.KEPT, 0.0, NO_LABEL, 0)
