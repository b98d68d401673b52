"""A head search, recorded. It runs the learner's own kernels with their log switched on."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.bits import pack
from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.seco.head_search.best_head import find_head
from mlrule_gui.engine.seco.head_search.state import NO_LABEL, HeadSearch, NodeStatus
from mlrule_gui.engine.seco.scoring.counts import LabelCounter
from mlrule_gui.engine.seco.scoring.heuristic import NODE_BUDGET, Method, heuristic_of
from mlrule_gui.engine.seco.scoring.values import NOT_IN_HEAD
from mlrule_gui.engine.seco.settings import SeCoSettings

Head = tuple[tuple[int, int], ...]
"""Pairs of a label's index and its value, in label order."""

ROOT = -1
LOG_CELLS = 50_000_000  # the most that a log takes, in nodes × labels


@dataclass(frozen=True, eq=False)
class HeadProblem:
    """All that a head search looks at: the rows in training, and which of them a body covers."""

    labels: tuple[str, ...]
    truth: np.ndarray  # rows × labels, 0 or 1
    covered: np.ndarray  # per row
    states: np.ndarray | None = None  # rows × labels: UNSET, 0 or 1. None means that nothing is set.
    any_literal: bool = False  # allow literals without a TP, which the learner does not

    @property
    def is_open(self) -> np.ndarray:
        return np.ones(self.truth.shape, dtype=bool) if self.states is None else self.states == UNSET

    def counted(self, *, patterns: bool) -> tuple[LabelCounter, np.ndarray, np.ndarray]:
        """A counter for its cells, and the count vectors of all rows and of the covered ones."""
        every_row = np.ones(len(self.truth), dtype=bool)
        counter = LabelCounter.of(self.truth.T, np.where(self.is_open.T, np.int8(UNSET), np.int8(0)))
        counter = counter.with_patterns(every_row) if patterns else counter
        return counter, counter.counts_of(pack(every_row)), counter.counts_of(pack(self.covered))


class Node(NamedTuple):
    """An entry of the log, linked to its parent."""

    head: Head
    value: float  # with the head bias; an upper bound, unless `scored`
    status: NodeStatus
    limit: float  # see NodeStatus; NaN for a literal that was joined or left out by its gain
    added: int  # the label that it adds to its parent, or NO_LABEL; in branch and bound, the label just decided
    target_size: int = 0  # in branch and bound, the size of head being built
    parent: int = ROOT  # the index of the node that it grew from; ROOT for a head that was built at once

    @property
    def scored(self) -> bool:
        return not self.target_size or self.status == NodeStatus.KEPT


class Trace(NamedTuple):
    method: Method
    nodes: tuple[Node, ...]  # in the order of the search
    best: Head  # empty if no literal is allowed
    value: float
    proven: bool  # False if the budget ran out
    total: int  # all heads: 2^Q − 1, or 3^Q − 1 where they may predict 0
    literals: tuple[tuple[int, ...], ...]  # per label, the values that a head may give it

    @property
    def allowed(self) -> int:
        """The number of heads that the search may choose."""
        return math.prod(1 + len(values) for values in self.literals) - 1

    @property
    def scored(self) -> int:
        """The number of distinct heads that were scored."""
        return len({node.head for node in self.nodes if node.scored})


def best_head(problem: HeadProblem, settings: SeCoSettings) -> tuple[Head, float]:
    """The head that `settings.head_search` finds, and its value, without a log."""
    search, _ = _run(problem, settings, 0)
    return _head(search.best), float(search.result["value"][0])


def trace_search(problem: HeadProblem, settings: SeCoSettings) -> Trace:
    """What `settings.head_search` does on the problem."""
    labels = len(problem.labels)
    search, counts = _run(problem, settings, min(2 * NODE_BUDGET + 4 * labels, LOG_CELLS // labels))
    heuristic, (value, _, _, _, logged, proven) = search.heuristic, search.result.item()
    log = zip(map(_head, search.logged_heads[:logged]), search.log[:logged].tolist(), strict=True)
    nodes = [Node(head, score, NodeStatus(status), *rest) for head, (score, status, *rest) in log]
    if heuristic.method != Method.BRANCH_AND_BOUND:
        nodes = _literals_first(nodes)
    values = (1, 0) if heuristic.predicts_absent else (1,)
    has_tp = counts[: 2 * labels].reshape(2, labels)[::-1] >= heuristic.min_tp  # by value and label
    literals = tuple(tuple(value for value in values if has_tp[value, q]) for q in range(labels))
    total = (1 + len(values)) ** labels - 1
    return Trace(Method(heuristic.method), _linked(nodes), _head(search.best), value, bool(proven), total, literals)


def _run(problem: HeadProblem, settings: SeCoSettings, log_size: int) -> tuple[HeadSearch, np.ndarray]:
    heuristic = heuristic_of(settings, any_literal=problem.any_literal)
    counter, totals, counts = problem.counted(patterns=heuristic.needs_patterns)
    search = HeadSearch.of(heuristic, counter, totals, log_size)
    find_head(search, counts, 0.0)
    return search, counts


def _head(vector: np.ndarray) -> Head:
    labels = np.flatnonzero(vector != NOT_IN_HEAD)
    return tuple(zip(labels.tolist(), vector[labels].tolist(), strict=True))


def _literals_first(nodes: list[Node]) -> list[Node]:
    """A search that joins literals scores them first, but logs them last, when it knows which were joined."""
    literals = [node for node in nodes if node.added != NO_LABEL]
    seen = {node.head for node in literals}
    return literals + list({node.head: node for node in nodes if node.head not in seen}.values())


def _linked(nodes: list[Node]) -> tuple[Node, ...]:
    latest: dict[tuple[Head, int], int] = {}
    path: list[int] = []  # in branch and bound, the nodes on the way down
    for index, node in enumerate(nodes):
        if node.added == NO_LABEL:
            parent, path = ROOT, []
        elif node.target_size:  # a label is decided once on each path, so a sibling replaces the last such node
            del path[next((d for d, above in enumerate(path) if nodes[above].added == node.added), len(path)) :]
            parent = path[-1]
        else:
            parent = latest.get((tuple((q, value) for q, value in node.head if q != node.added), 0), ROOT)
        latest[node.head, node.target_size] = index
        path += [index] * bool(node.target_size)
        nodes[index] = node._replace(parent=parent)
    return tuple(nodes)
