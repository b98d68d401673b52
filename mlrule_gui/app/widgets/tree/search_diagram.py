"""A recorded head search as a diagram, whose boxes add up to all heads however much is folded."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable
from enum import IntEnum
from functools import cache, partial
from itertools import filterfalse

from mlrule_gui.app.widgets.tree.diagram import Box, BoxKind, Details, Diagram, Room
from mlrule_gui.app.widgets.tree.folding import DEEPEST, PER_CLICK, Folding
from mlrule_gui.app.widgets.tree.formulas import formula_lines
from mlrule_gui.app.widgets.tree.narration import DESCENTS, METHODS, NarratedSearch, Reason, trend
from mlrule_gui.app.widgets.tree.node_tree import NodeTree
from mlrule_gui.app.widgets.tree.numbers import decimal_text
from mlrule_gui.app.widgets.wording import count_text
from mlrule_gui.engine.plurals import noun_for, several
from mlrule_gui.engine.seco.explain.arithmetic import work_out
from mlrule_gui.engine.seco.explain.trace import ROOT, Head
from mlrule_gui.engine.seco.head_search.state import NO_LABEL, NodeStatus
from mlrule_gui.engine.seco.scoring.heuristic import Method

RULES_HEAD = "rule's head"
LONGEST_IN_FULL = 18  # characters; with a longer head, the boxes name only what they add
DEAD_ENDS = (NodeStatus.BELOW_PARENT, NodeStatus.OTHER_VALUE, NodeStatus.BOUNDED, NodeStatus.NO_BUDGET)


class Brevity(IntEnum):
    """What a picture leaves out to fit the width."""

    NOTHING = 0
    REASONS = 1  # why a branch was pruned
    NAMES = 2  # also the labels that a head shares with its parent


class SearchDiagram(Diagram):
    """A box's key is one of these, where `index` is a node's:

    ("node", index)          a head that was scored, or a bound
    ("head", head, index)    a head that was not, and the node that it hangs from
    ("pruned", head, index)  the unscored heads below a head
    ("fold", index)          the folded nodes below a node
    ("folded away", index)   the unscored heads below those
    """

    def __init__(self, narrated: NarratedSearch, rules_head: Head = ()) -> None:
        """The head of the rule that is explained gets a tag, if the search could have chosen it."""
        trace, missed = narrated.trace, narrated.missed
        self.narrated, self.tree, self.nodes, self.steps = narrated, NodeTree(trace), trace.nodes, len(trace.nodes)
        self.best_tag = "unproven" if not trace.proven else "found" if missed else "best"
        self._tags = {missed.best: "missed optimum" if narrated.lost_value else "missed tie"} if missed else {}
        if rules_head == trace.best != ():
            self.best_tag += f" = {RULES_HEAD}"
        elif rules_head and all(value in trace.literals[q] for q, value in rules_head):
            self._tags.setdefault(rules_head, RULES_HEAD)
        self._above = cache(self.tree.above)  # it is slow for a long head, and each picture asks for the tagged ones
        marked = [self.tree.index_of.get(head, self._above(head)) for head in self._tags]
        self._folding = Folding(self.tree, [self.tree.leaders[-1], *marked])
        self._unscored_below = cache(self.tree.unscored_below)
        self._brevity, self._names_in_full = Brevity.NOTHING, True
        self._boxes: dict[Hashable, Box] = {}
        if trace.scored >= trace.allowed:
            self.legend = tuple(entry for entry in self.legend if entry != "pruned")
        self.picture()  # the first takes time that grows with the nodes, which the worker can spare

    # What is open

    def fit(self, room: Room) -> None:
        """The height limits the number of nodes. For the width, words go first, and then the deepest level."""
        folding = self._folding
        if not folding.untouched:
            return

        def lines_with(others: list[int], last: int) -> int:
            folding.others = others[: last + 1]
            return sum(not box.children for box in self.picture().walk())

        for deepest in range(1 if folding.whole else DEEPEST, 0, -1):
            others = folding.by_interest(deepest)
            folding.others = others[: bisect_right(range(len(others)), room.lines, key=partial(lines_with, others))]
            for self._brevity in Brevity:
                if room.is_wide_enough(self.picture()):
                    return

    def open(self, box: Box) -> None:
        assert isinstance(box.key, tuple)
        if box.key[0] == "pruned":
            self._folding.listed.add(box.key[1])
        else:
            self._folding.open(box.key[1])

    def close_all(self) -> None:
        self._folding.close_all()

    # Boxes

    def picture_at(self, step: int) -> Box:
        drawn = self._folding.drawn()
        lengths = (len(self.narrated.names(self.nodes[index].head)) for index in drawn)
        self._names_in_full = self._brevity < Brevity.NAMES and max(lengths, default=0) <= LONGEST_IN_FULL
        visited = {ROOT} | {index for index in drawn if index < step}
        below = defaultdict(list)
        for index in visited - {ROOT}:
            below[next(each for each in self.tree.ancestors(index) if each in visited)].append(index)

        def branch(box: Box, index: int) -> Box:
            children = [branch(self._node_box(child, index, step), child) for child in sorted(below[index])]
            box.children = children + self._unscored(box, self.tree.head(index), index, step)
            if self.tree.by_prefix:
                box.children.sort(key=lambda child: self._place(child, index))
            box.children += self._fold(index, below[index], step)
            return box

        root = branch(Box(("node", ROOT), BoxKind.ROOT, "Start", heads=0), ROOT)
        self._boxes = {box.key: box for box in root.walk()}
        return root

    def head_of(self, key: Hashable) -> Head:
        """The head of a box, or the one that its heads start with."""
        assert isinstance(key, tuple)
        return self.tree.head(key[1]) if isinstance(key[1], int) else key[1]

    def _place(self, box: Box, parent: int) -> tuple[int, list[tuple[int, int]]]:
        """In label order, present before absent. A head that was put together comes first, and a count last."""
        head = self.head_of(box.key)
        leaps = len(head) > len(self.tree.head(parent)) + 1 and box.kind == BoxKind.SCORED
        return 1 if box.kind == BoxKind.PRUNED else -leaps, [(q, -value) for q, value in head]

    def _node_box(self, index: int, parent: int, step: int) -> Box:
        node, narrated = self.nodes[index], self.narrated
        box = Box(("node", index), BoxKind.SCORED, self._title(node.head, self.tree.head(parent)), step=index + 1)
        if not node.scored:
            box.kind, box.value = BoxKind.BOUND, f"≤ {decimal_text(node.value)}"
            if node.added == NO_LABEL:
                box.title = several(node.target_size, "label")
            elif node.added not in dict(node.head):
                box.title = f"without {narrated.names(((node.added, 1),), 1, 22)}"
            return box
        box.value, box.aside = narrated.box_value(node.head, node.value)
        if step == self.steps:
            box.tag = self.best_tag if index == self.tree.leaders[-1] else self._tags.get(node.head, "")
        if parent != ROOT and self.nodes[parent].scored:
            box.trend = trend(node.value, self.nodes[parent].value)
        is_joined = node.added == NO_LABEL and narrated.trace.method != Method.COMMONEST
        if is_joined and len(node.head) > 2 and box.title != narrated.names(node.head):
            box.title = f"{len(node.head)} labels joined"
        if node.status == NodeStatus.JOINED:
            box.joins = ("node", self.tree.leaders[-1])
        return box

    def _title(self, head: Head, above: Head) -> str:
        """The whole head if all are short, else what it adds."""
        names, added = self.narrated.names, tuple(filterfalse(set(above).__contains__, head))
        width = 15 if self._brevity == Brevity.NAMES else 22
        if len(head) == 1 or (self._names_in_full and len(names(head)) <= 22):
            return names(head, width=width)
        if above and added:
            return f"+ {names(added, 1, width) if len(added) == 1 else several(len(added), 'label')}"
        return names(head, 1, width)

    def _unscored(self, box: Box, head: Head, owner: int, step: int) -> list[Box]:
        """The boxes of the heads below `head` that are not scored by that step. `owner` is the node at or above it."""
        tree, folding = self.tree, self._folding
        is_pruned = self._pruning_step(owner) <= step
        why = self._reason(owner).brief if self._brevity < Brevity.REASONS else ""
        if folding.whole or (is_pruned and head in folding.listed):
            box.why = why if is_pruned else None
            later = (each for each in tree.extensions(head) if tree.index_of.get(each, step) >= step)
            return [self._unscored_box(each, head, step, with_children=True) for each in later]
        if not is_pruned:
            return []
        tagged = (each for each in self._tags if each not in tree.index_of and self._above(each) == owner)
        boxes = [self._unscored_box(each, head, step) for each in tagged if each[: len(head)] == head != each]
        count = self._unscored_below(head, owner) - len(boxes) if tree.by_prefix else 0
        if count or (not tree.by_prefix and owner != ROOT and self.nodes[owner].status == NodeStatus.BOUNDED):
            boxes.append(self._pruned_box(("pruned", head, owner), count, self._pruning_step(owner)))
            boxes[-1].value, boxes[-1].opens = why, bool(count) and tree.count_extensions(head) <= PER_CLICK
            if box.kind == BoxKind.SKIPPED:  # the shade around it counts these too
                boxes[-1].title, boxes[-1].value = f"{count_text(count)} more", ""
        return boxes

    def _unscored_box(self, head: Head, above: Head, step: int, with_children: bool = False) -> Box:
        tree, narrated = self.tree, self.narrated
        owner = tree.index_of.get(head, self._above(head))  # its own node, if it is still to be scored
        when = owner + 1 if head in tree.index_of else self._pruning_step(owner)
        box = Box(("head", head, owner), BoxKind.SKIPPED, self._title(head, above), step=when)
        if step == self.steps and head in self._tags:
            box.tag = self._tags[head]
            if narrated.missed and head == narrated.missed.best:
                box.kind, (box.value, box.aside) = BoxKind.MISSED, narrated.box_value(head, narrated.missed.value)
        box.children = self._unscored(box, head, owner, step) if with_children else []
        return box

    def _pruned_box(self, key: Hashable, count: int, step: int) -> Box:
        verb = "pruned" if self.narrated.trace.proven else "not scored"
        return Box(key, BoxKind.PRUNED, f"{count_text(count)} {verb}" if count else "pruned", step=step, heads=count)

    def _fold(self, index: int, drawn: list[int], step: int) -> list[Box]:
        """One box for the nodes below `index` that are not drawn, and behind it one for the heads pruned below them."""
        tree, head = self.tree, self.tree.head(index)
        hidden = tree.visited_below(index, step) - sum(1 + tree.visited_below(child, step) for child in drawn)
        if not hidden:
            return []
        title = f"{hidden:,} {'more ' * bool(drawn)}{'scored' if tree.by_prefix else 'tried'}"
        fold = Box(("fold", index), BoxKind.FOLDED, title, heads=hidden, opens=True)
        if tree.by_prefix and step == self.steps:
            elsewhere = self._unscored_below(head, index) + sum(tree.span(tree.head(child)) for child in drawn)
            if pruned := tree.span(head) - 1 - hidden - elsewhere:
                fold.children.append(self._pruned_box(("folded away", index), pruned, step))
        return [fold]

    def _pruning_step(self, index: int) -> int:
        """A search that joins literals decides only when it has seen all single labels."""
        is_dead_end = index != ROOT and self.nodes[index].status in DEAD_ENDS
        decides_at_once = self.narrated.trace.method in DESCENTS or not self.tree.by_prefix
        return index + 1 if is_dead_end and decides_at_once else self.steps

    def _reason(self, index: int) -> Reason:
        return self.narrated.why_pruned(None if index == ROOT else self.nodes[index])

    # Words

    def counter(self, step: int) -> str:
        return f"{self.tree.scored[step]:,} of {self.narrated.total()} heads scored"

    def caption(self, step: int, brief: bool = False) -> str:
        how = METHODS[self.narrated.trace.method]
        if step == self.steps:
            return self.narrated.outcome() if brief else f"{how} {self.narrated.outcome()}"
        if not step:
            return how
        title, story = self._about(step - 1)
        node = self.nodes[step - 1]
        is_undecided = self.narrated.trace.method not in DESCENTS and self.tree.by_prefix
        return f"{title}: {f'It scores {self.narrated.value(node.value)}.' if is_undecided else story}"

    def _visible(self, index: int) -> Hashable:
        """The box of a node, or the fold that hides it."""
        shown = next(each for each in (index, *self.tree.ancestors(index)) if ("node", each) in self._boxes)
        return ("node" if shown == index else "fold", shown)

    def current(self, step: int) -> Hashable:
        return self._visible(step - 1)

    def leader(self, step: int) -> Hashable:
        return None if self.tree.leaders[step] == ROOT else self._visible(self.tree.leaders[step])

    def _about(self, index: int) -> tuple[str, str]:
        node, narrated, parent = self.nodes[index], self.narrated, self.tree.parents[index]
        title = narrated.names(node.head) or f"Heads of {several(node.target_size, 'label')}"
        return title, narrated.story(node, self.nodes[parent] if parent != ROOT else None)

    def details(self, key: Hashable) -> Details:
        assert isinstance(key, tuple)
        narrated, kind, index, head = self.narrated, key[0], key[-1], self.head_of(key)
        if kind not in ("node", "head"):
            return self._group_details(key)
        if kind == "node" and index == ROOT:
            return Details("The empty head", f"{narrated.introduction()} {METHODS[narrated.trace.method]}")
        if kind == "node" or head in self.tree.index_of:
            title, text = self._about(index)
            if not self.nodes[index].scored:
                return Details(title, text)
        else:
            where = f" at {narrated.braced(self.tree.head(index))}" * (index != ROOT)
            title, text = narrated.names(head), f"Never scored: it was pruned{where}. {self._reason(index).full}"
        worked = work_out(narrated.problem, head, narrated.settings)
        sums = formula_lines(worked, narrated.settings, narrated.problem.labels)
        return Details(title, text, worked.counts, sums, worked.labels, worked.cells)

    def _group_details(self, key: tuple) -> Details:
        box, head = self._boxes.get(key), self.head_of(key)
        where = f"Heads that start with {self.narrated.braced(head)}" if head else "The other heads"
        if key[0] == "fold":
            return Details(where, "They are folded to save space. Click the fold, or press Enter, to see the best.")
        never = f"{count_text(box.heads)} {noun_for(box.heads, 'head')} never scored. " if box and box.heads else ""
        why = self._reason(key[-1]).full if key[0] == "pruned" else "Open the fold before them to see where and why."
        return Details(where, never + why)
