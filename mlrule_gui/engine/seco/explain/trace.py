"""A head search, recorded. It runs the learner's own kernels with their log switched on."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.bits import pack
from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.seco.head_search.best_head import find_head
from mlrule_gui.engine.seco.head_search.state import WHOLE, Fate, Search
from mlrule_gui.engine.seco.scoring.counts import Cells
from mlrule_gui.engine.seco.scoring.heuristic import Method, goal_of
from mlrule_gui.engine.seco.scoring.values import ABSENT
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
    any_literal: bool = False  # lift the learner's limit to literals that are right on an open covered cell

    @property
    def is_open(self) -> np.ndarray:
        return np.ones(self.truth.shape, dtype=bool) if self.states is None else self.states == UNSET


class Node(NamedTuple):
    head: Head
    parent: int  # the index of the node that it grew from, or ROOT; a head that was put together at once has ROOT
    value: float  # with the head bias; a bound, unless `scored`
    fate: Fate
    limit: float  # see Fate; NaN for a literal that was joined or left out by its gain
    added: int  # the label that it adds to its parent, or WHOLE; in branch and bound, the label that was just decided
    aim: int  # in branch and bound, the size of head being built; otherwise 0

    @property
    def scored(self) -> bool:
        return not self.aim or self.fate == Fate.KEPT


class Trace(NamedTuple):
    method: Method
    nodes: tuple[Node, ...]  # in the order of the search
    best: Head  # empty if no literal is allowed
    value: float
    proven: bool  # False if the budget ran out
    total: int  # all heads: 2^Q − 1, or 3^Q − 1 where they may say 0
    allowed: int  # those made of allowed literals

    @property
    def scored(self) -> int:
        """The number of distinct heads that were scored."""
        return len({node.head for node in self.nodes if node.scored})


def best_head(problem: HeadProblem, settings: SeCoSettings) -> tuple[Head, float]:
    """The head that `settings.head_search` finds, and its value, without a record."""
    search, _ = _run(problem, settings, 0)
    return _head(search.best), float(search.status["value"][0])


def trace_search(problem: HeadProblem, settings: SeCoSettings) -> Trace:
    """What `settings.head_search` does on the problem."""
    goal, labels = goal_of(settings, any_literal=problem.any_literal), len(problem.labels)
    search, counts = _run(problem, settings, min(2 * goal.budget + 4 * labels, LOG_CELLS // labels))
    value, _, _, _, logged, proven = search.status.item()
    entries = list(zip(map(_head, search.log_heads[:logged]), search.log[:logged].tolist(), strict=True))
    if goal.method != Method.BRANCH_AND_BOUND:
        entries = _literals_first(entries)
    choices = 1 + (counts[: 2 * labels].reshape(2, labels)[: 1 + goal.both] >= goal.least_hits).sum(axis=0)
    total, allowed = (2 + goal.both) ** labels - 1, int(np.prod(choices.astype(object))) - 1
    return Trace(Method(goal.method), _linked(entries), _head(search.best), value, bool(proven), total, allowed)


def _run(problem: HeadProblem, settings: SeCoSettings, log_size: int) -> tuple[Search, np.ndarray]:
    goal, everywhere = goal_of(settings, any_literal=problem.any_literal), np.ones(len(problem.truth), dtype=bool)
    cells = Cells.of(problem.truth.T, np.where(problem.is_open.T, np.int8(UNSET), np.int8(0)))
    cells = cells.with_patterns(everywhere) if goal.needs_rows else cells
    search, counts = (
        Search.of(cells, cells.counts_of(pack(everywhere)), log_size),
        cells.counts_of(pack(problem.covered)),
    )
    find_head(goal, search, counts, 0.0)
    return search, counts


def _head(vector: np.ndarray) -> Head:
    labels = np.flatnonzero(vector != ABSENT)
    return tuple(zip(labels.tolist(), vector[labels].tolist(), strict=True))


def _literals_first(entries: list[tuple[Head, tuple]]) -> list[tuple[Head, tuple]]:
    """The joining searches score the literals first, but log them last, when their fates are known."""
    literals = [entry for entry in entries if entry[1][3] != WHOLE]
    seen = {head for head, _ in literals}
    return literals + list({head: (head, entry) for head, entry in entries if head not in seen}.values())


def _linked(entries: list[tuple[Head, tuple]]) -> tuple[Node, ...]:
    nodes: list[Node] = []
    latest: dict[tuple[Head, int], int] = {}
    deciding: list[int] = []  # in branch and bound, the nodes on the way down
    for head, (value, limit, fate, added, aim) in entries:
        if added == WHOLE:
            parent, deciding = ROOT, []
        elif aim:  # a label is decided once on each way down: a sibling takes the place of the last such node
            depth = next((d for d, index in enumerate(deciding) if nodes[index].added == added), len(deciding))
            del deciding[depth:]
            parent = deciding[-1]
        else:
            parent = latest.get((tuple(literal for literal in head if literal[0] != added), aim), ROOT)
        latest[head, aim] = len(nodes)
        deciding += [len(nodes)] * bool(aim)
        nodes.append(Node(head, parent, value, Fate(fate), limit, added, aim))
    return tuple(nodes)
