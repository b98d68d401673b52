"""The recorded nodes of a search as a tree.

Each head hangs below the head that it starts with, so every search of a problem has the same tree. Branch and bound has
one of its own: a branch per size of head, and a decision per label.
"""

from collections.abc import Iterator
from itertools import accumulate

from mlrule_gui.app.widgets.tree.narration import NarratedSearch, trend
from mlrule_gui.engine.seco.explain.trace import ROOT, Node
from mlrule_gui.engine.seco.head_search.state import NO_LABEL, NodeStatus
from mlrule_gui.engine.seco.scoring.heuristic import Method


class NodeTree:
    """Nodes are given by their index. A missed head that was never scored follows the last step."""

    def __init__(self, narrated: NarratedSearch) -> None:
        self.narrated, trace = narrated, narrated.trace
        self.nodes, self.steps = list(trace.nodes), len(trace.nodes)
        self._by_prefix = trace.method != Method.BRANCH_AND_BOUND
        self._missed = self._place_missed()
        self._parents = self._link()
        self._children: dict[int, list[int]] = {index: [] for index in range(ROOT, len(self.nodes))}
        self._below = dict.fromkeys(self._children, 0)  # the recorded nodes under each
        for index, parent in enumerate(self._parents):
            self._children[parent].append(index)
        for index in reversed(list(self._breadth_first())[1:]):
            self._below[self._parents[index]] += self._below[index] + (index < self.steps)
        self._leaders = self._find_leaders()
        self._key_paths = [
            list(self._path_to_root(index)) for index in (self._leaders[-1], self._missed) if index != ROOT
        ]
        firsts = {node.head: index for index, node in reversed(list(enumerate(trace.nodes))) if node.scored}
        self._scored = list(accumulate((firsts.get(n.head) == i for i, n in enumerate(trace.nodes)), initial=0))

    def _place_missed(self) -> int:
        if (missed := self.narrated.missed) is None:
            return ROOT
        known = next((i for i, node in enumerate(self.nodes) if node.scored and node.head == missed.best), None)
        if known is None:
            self.nodes.append(Node(missed.best, missed.value, NodeStatus.KEPT, 0.0, NO_LABEL))
        return len(self.nodes) - 1 if known is None else known

    def _link(self) -> list[int]:
        if not self._by_prefix:
            return [node.parent for node in self.nodes]
        known = {(): ROOT} | {node.head: index for index, node in enumerate(self.nodes)}
        return [
            next(known[start] for size in reversed(range(len(node.head))) if (start := node.head[:size]) in known)
            for node in self.nodes
        ]

    def _breadth_first(self) -> Iterator[int]:
        level = [ROOT]
        while level:
            yield from level
            level = [child for index in level for child in self._children[index]]

    def _path_to_root(self, index: int) -> Iterator[int]:
        while index != ROOT:
            yield index
            index = self._parents[index]

    def _find_leaders(self) -> list[int]:
        """The best node after each step. The last is the search's own answer, whatever came before."""
        nodes, trace = self.nodes, self.narrated.trace

        def better(leader: int, index: int) -> int:
            node = nodes[index]
            order = 1 if leader == ROOT else trend(node.value, nodes[leader].value)
            return index if node.scored and (order or len(node.head) - len(nodes[leader].head)) > 0 else leader

        leaders, best = list(accumulate(range(self.steps), better, initial=ROOT)), set(trace.best)
        answers = [i for i in range(self.steps) if nodes[i].scored and not trend(nodes[i].value, trace.value)]
        holding = [index for index in answers if best <= set(nodes[index].head)]  # a node may also hold implied 0s
        leaders[-1] = min(holding, key=lambda index: len(nodes[index].head), default=ROOT)
        return leaders
