"""The recorded nodes of a search as a tree, with the numbers of scored and unscored heads below each.

Each head hangs below the longest scored head that it starts with. Branch and bound has a tree of its own: a branch per
size of head, and a decision per label. Only heads that the search may choose are counted.
"""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from mlrule_gui.app.widgets.tree.narration import trend
from mlrule_gui.engine.seco.explain.trace import ROOT, Head, Trace
from mlrule_gui.engine.seco.scoring.heuristic import Method


class NodeTree:
    """Nodes are given by their index, which is their place in the order of the search."""

    def __init__(self, trace: Trace) -> None:
        self.trace, self.nodes = trace, trace.nodes
        self.by_prefix = trace.method != Method.BRANCH_AND_BOUND
        self.index_of = {node.head: index for index, node in reversed(list(enumerate(self.nodes))) if node.scored}
        self.parents = [self.above(node.head) if self.by_prefix else node.parent for node in self.nodes]
        self.children: dict[int, list[int]] = {index: [] for index in range(ROOT, len(self.nodes))}
        for index, parent in enumerate(self.parents):
            self.children[parent].append(index)
        self._preorder, self._ranges = self._flatten()
        self._spans = [1]  # per label, the heads that start with a given head that ends on it
        for values in trace.literals[::-1]:
            self._spans.append(self._spans[-1] * (1 + len(values)))
        self._spans.reverse()
        self.leaders = self._find_leaders()
        is_new = (self.index_of.get(node.head) == index for index, node in enumerate(self.nodes))
        self.scored = list(accumulate(is_new, initial=0))  # after each step

    def head(self, index: int) -> Head:
        return () if index == ROOT else self.nodes[index].head

    def above(self, head: Head) -> int:
        """The node of the longest scored head that this one starts with, other than itself."""
        starts = (head[:size] for size in range(len(head) - 1, 0, -1) if self.by_prefix)
        return next((self.index_of[start] for start in starts if start in self.index_of), ROOT)

    def ancestors(self, index: int) -> Iterator[int]:
        """From its parent up to the root."""
        while index != ROOT:
            index = self.parents[index]
            yield index

    def extensions(self, head: Head) -> list[Head]:
        """The heads with one more label."""
        later = range(head[-1][0] + 1 if head else 0, len(self.trace.literals))
        return [(*head, (q, value)) for q in later for value in self.trace.literals[q]]

    def count_extensions(self, head: Head) -> int:
        return sum(map(len, self.trace.literals[head[-1][0] + 1 if head else 0 :]))

    def span(self, head: Head) -> int:
        """The number of heads that start with this one, itself included."""
        return self._spans[head[-1][0] + 1 if head else 0]

    def visited_below(self, index: int, step: int) -> int:
        """The nodes under one that the search has visited by that step."""
        return int(np.count_nonzero(self._preorder[self._ranges[index]] < step))

    def unscored_below(self, head: Head, owner: int) -> int:
        """The heads under one that hang from no other node than `owner`, which is the head's own node or `above` it."""
        under = (each for child in self.children[owner] if (each := self.nodes[child].head)[: len(head)] == head)
        return self.span(head) - 1 - sum(map(self.span, under))

    def _flatten(self) -> tuple[np.ndarray, dict[int, slice]]:
        """The nodes in preorder, and where each one's descendants lie in it."""
        order, stack, sizes = [], [ROOT], dict.fromkeys(self.children, 1)
        while stack:
            order.append(stack.pop())
            stack += self.children[order[-1]]
        for index in order[:0:-1]:
            sizes[self.parents[index]] += sizes[index]
        return np.array(order), {index: slice(at + 1, at + sizes[index]) for at, index in enumerate(order)}

    def _find_leaders(self) -> list[int]:
        """The best node after each step. The last is the search's own answer, whatever came before."""
        nodes, trace = self.nodes, self.trace

        def better(leader: int, index: int) -> int:
            node = nodes[index]
            order = 1 if leader == ROOT else trend(node.value, nodes[leader].value)
            return index if node.scored and (order or len(node.head) - len(nodes[leader].head)) > 0 else leader

        leaders, best = list(accumulate(range(len(nodes)), better, initial=ROOT)), set(trace.best)
        answers = [index for index, node in enumerate(nodes) if node.scored and not trend(node.value, trace.value)]
        holding = [index for index in answers if best <= set(nodes[index].head)]  # a node may also hold implied 0s
        leaders[-1] = min(holding, key=lambda index: len(nodes[index].head), default=ROOT)
        return leaders
