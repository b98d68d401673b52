"""Which nodes of a search are drawn, and which are folded away to save space."""

from collections.abc import Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import islice

from mlrule_gui.app.widgets.tree.node_tree import NodeTree
from mlrule_gui.engine.seco.explain.trace import ROOT, Head

DRAWN_WHOLE = 15  # with no more heads than this, all are drawn, also the pruned ones
MOST_NODES = 60  # that a picture starts with, however much room there is
DEEPEST = 6  # level that it starts with
PER_CLICK = 12
LONGEST_PATH = 4  # a longer path to a marked head leaps over its middle


class Folding:
    def __init__(self, tree: NodeTree, marked: Sequence[int]) -> None:
        """The marked nodes are always drawn."""
        self._tree, self._ranked = tree, cache(self._rank_children)
        self.whole = tree.by_prefix and tree.trace.allowed <= DRAWN_WHOLE
        paths = [[index, *tree.ancestors(index)][:-1] for index in marked]
        paths = [path if len(path) <= LONGEST_PATH else [path[0], path[-1]] for path in paths]
        self._essential = list(dict.fromkeys(index for path in paths for index in path))
        self.others = self.by_interest(DEEPEST)[:PER_CLICK]  # the further nodes that are drawn
        self._opened: set[int] = set()
        self.listed: set[Head] = set()  # the unscored heads below these are drawn one by one

    @property
    def untouched(self) -> bool:
        return not self._opened and not self.listed

    def drawn(self) -> set[int]:
        if self.whole:
            return set(range(len(self._tree.nodes)))
        drawn = {*self._essential, *self.others, *self._opened}
        for index in (ROOT, *drawn):  # a fold of one leaf would take about the same room as the leaf
            children = self._tree.children[index]
            hidden = list(islice((child for child in children if child not in drawn), 2))
            if len(hidden) == 1 and not self._tree.children[hidden[0]]:
                drawn.update(hidden)
        return drawn

    def open(self, index: int) -> None:
        """Draw the best of a node's folded children."""
        drawn = self.drawn()
        self._opened.update(islice((child for child in self._ranked(index) if child not in drawn), PER_CLICK))

    def close_all(self) -> None:
        self._opened.clear()
        self.listed.clear()

    def _rank_children(self, index: int) -> list[int]:
        """The best value first and, among ties, the head that predicts the most labels."""
        nodes = self._tree.nodes
        return sorted(self._tree.children[index], key=lambda i: (-nodes[i].value, -sum(v for _, v in nodes[i].head), i))

    def by_interest(self, deepest: int) -> list[int]:
        """The other nodes down to a level, those first that are few steps from the essential ones.

        The next sibling by value is one step away, and the best child two.
        """
        tree, found = self._tree, list[int]()
        queue = [(0, parent, 0) for parent in sorted((ROOT, *self._essential))]  # steps, parent, the child's rank
        while queue and len(found) < MOST_NODES:
            steps, parent, rank = heappop(queue)
            if rank < len(ranked := self._ranked(parent)) and len(list(tree.ancestors(parent))) < deepest:
                is_other = ranked[rank] not in self._essential
                heappush(queue, (steps + is_other, parent, rank + 1))
                if is_other:
                    heappush(queue, (steps + 2, ranked[rank], 0))
                    found.append(ranked[rank])
        return found
