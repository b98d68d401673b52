"""A recorded head search as a diagram, whose boxes add up to all heads however much is folded."""

from collections.abc import Hashable

from mlrule_gui.app.widgets.tree.diagram import Box, BoxKind, Details, Diagram
from mlrule_gui.app.widgets.tree.formulas import formula_lines
from mlrule_gui.app.widgets.tree.narration import DESCENTS, METHODS, NO_TP, NarratedSearch, trend
from mlrule_gui.app.widgets.tree.node_tree import NodeTree
from mlrule_gui.app.widgets.tree.numbers import decimal_text
from mlrule_gui.app.widgets.wording import count_text
from mlrule_gui.engine.plurals import noun_for, several
from mlrule_gui.engine.seco.explain.arithmetic import work_out
from mlrule_gui.engine.seco.explain.trace import ROOT, Head, Node
from mlrule_gui.engine.seco.head_search.state import NO_LABEL, NodeStatus
from mlrule_gui.engine.seco.scoring.heuristic import Method

DRAWN_WHOLE = 15  # with no more heads than this, the pruned ones are drawn too
LINES = 12  # that a picture aims for at first, and that a click adds
Place = int | Head
"""A recorded node by its index, or a head that has none."""


class SearchDiagram(NodeTree, Diagram):
    def __init__(self, narrated: NarratedSearch) -> None:
        super().__init__(narrated)
        self.best_tag = "unproven" if not narrated.trace.proven else "found" if narrated.lost_value else "best"
        self._boxes: dict[Hashable, Box] = {}
        self.close_all()

    def _head(self, position: Place) -> Head:
        return position if isinstance(position, tuple) else () if position == ROOT else self.nodes[position].head

    def _span(self, head: Head) -> int:
        """The number of heads that start with this one, itself included."""
        return int(self.narrated.base ** (len(self.narrated.problem.labels) - 1 - (head[-1][0] if head else -1)))

    # What is open

    def close_all(self) -> None:
        self._whole = self._by_prefix and self.narrated.trace.total <= DRAWN_WHOLE
        self._unfolded: set[Place] = set()  # their skipped children are drawn one by one
        self._max_shown: dict[int, int] = {}  # how many of its recorded children a node shows
        if len(self.nodes) <= 2 * LINES - 4:
            self._max_shown = dict.fromkeys(self._children, len(self.nodes))
            return
        self._max_shown[ROOT] = LINES if len(self._children[ROOT]) <= LINES else LINES - 3
        first_level = [path[-1] for path in self._key_paths] or self._children[ROOT]
        if self._key_paths and not self._children[first_level[0]]:
            first_level = sorted(
                self._children[ROOT], key=lambda child: (not self._children[child], -self.nodes[child].value)
            )
        self._max_shown |= dict.fromkeys(first_level[:1], 3)

    def open(self, box: Box) -> None:
        assert isinstance(box.key, tuple)
        if box.kind == BoxKind.FOLDED:
            self._max_shown[box.key[1]] = self._max_shown.get(box.key[1], 0) + LINES
        else:
            self._unfolded.add(box.key[1])

    def _shown(self, index: int) -> list[int]:
        """Its best children, and the paths to the best and the missed head, which may leap over the nodes between."""
        children, limit = self._children[index], self._max_shown.get(index, 0)
        paths = [
            path[: path.index(index)] if index != ROOT else path for path in self._key_paths if index in (ROOT, *path)
        ]
        paths = [path for path in paths if path]
        if limit:
            wanted = {path[-1] for path in paths}
            return sorted(children, key=lambda child: (child not in wanted, *self._sort_key(child)))[:limit]
        shared = [step for step in paths[0] if step in paths[-1]] if paths else []
        return shared[:1] or [path[0] for path in paths]

    def _sort_key(self, index: int) -> tuple[float, int]:
        """Lowest for the best value and, among ties, for the head that predicts the most labels."""
        node = self.nodes[index]
        return -node.value, -sum(value for _, value in node.head)

    # Boxes

    def picture(self) -> Box:
        root = Box(("node", ROOT), BoxKind.ROOT, "Start", heads=0)
        self._fill(root, ROOT, ROOT, self._children[ROOT])
        self._boxes = {box.key: box for box in root.walk()}
        return root

    def _fill(self, box: Box, position: Place, owner: int, children: list[int]) -> None:
        """Add a box's branches. `owner` is the nearest recorded node at or above it; `children` are the next below."""
        head, shown = self._head(position), self._shown(position) if isinstance(position, int) else children
        hidden = sum(self._below[child] + (child < self.steps) for child in children)
        hidden -= sum(self._below[child] + (child < self.steps) for child in shown)
        why = self.narrated.why_pruned(self._pruned_at(owner)).brief
        if self._by_prefix and not hidden and (self._whole or position in self._unfolded):
            box.children = [self._unscored_box(each, position, owner, children) for each in self._extensions(head)]
            box.why = why
            return
        for child in sorted(shown, key=self._position):
            box.children.append(self._node_box(child, position))
            # A head that was put together needs no fold of its own: its parent's has the same reason.
            if self._children[child] or self.nodes[child].added != NO_LABEL or not self._by_prefix:
                self._fill(box.children[-1], child, child, self._children[child])
        drawn = sum(each.heads for child in box.children for each in child.walk())
        skipped = self._span(head) - 1 - drawn - hidden if self._by_prefix else 0
        fold = Box(
            ("rest", position), BoxKind.PRUNED, "pruned", why, step=self._pruning_step(owner), heads=hidden + skipped
        )
        if hidden:
            fold.kind, fold.opens = BoxKind.FOLDED, True
            fold.title = f"{count_text(hidden)} {'more ' * bool(shown)}{'scored' if self._by_prefix else 'tried'}"
            fold.value = f"{count_text(skipped)} {self._verb()}" if skipped else ""
            fold.step = min((child + 1 for child in children if child not in shown), default=0)
        elif skipped:
            fold.title = f"{count_text(skipped)} {'not allowed' if why == NO_TP else self._verb(owner)}"
            fold.opens = len(self._extensions(head)) <= LINES
        elif self._by_prefix or owner == ROOT or self.nodes[owner].status != NodeStatus.BOUNDED:
            return
        box.children.append(fold)

    def _position(self, index: int) -> list[tuple[int, int]]:
        """Heads stand in label order, present before absent; decisions in the order in which they were tried."""
        return [(q, -value) for q, value in self.nodes[index].head] if self._by_prefix else [(index, 0)]

    def _pruned_at(self, index: int) -> Node | None:
        """The node whose status is the reason for the skipped heads below this one."""
        index = self._parents[index] if index >= self.steps else index
        return None if index == ROOT else self.nodes[index]

    def _pruning_step(self, index: int) -> int:
        """A search that joins literals decides only when it has seen all single labels."""
        decides_at_once = self.narrated.trace.method in DESCENTS or not self._by_prefix
        return min(index + 1, self.steps) if decides_at_once else self.steps

    def _verb(self, owner: int = ROOT) -> str:
        node, trace = self._pruned_at(owner), self.narrated.trace
        if trace.proven and trace.method != Method.EXHAUSTIVE:
            return "pruned"
        return "pruned" if node and node.status not in (NodeStatus.KEPT, NodeStatus.NO_BUDGET) else "not tried"

    def _extensions(self, head: Head) -> list[Head]:
        later = range(head[-1][0] + 1 if head else 0, len(self.narrated.problem.labels))
        return [(*head, (q, value)) for q in later for value in (1, 0)[: self.narrated.base - 1]]

    def _unscored_box(self, head: Head, parent: Place, owner: int, children: list[int]) -> Box:
        below = [child for child in children if self.nodes[child].head[: len(head)] == head]
        if below and self.nodes[below[0]].head == head:
            box = self._node_box(below[0], parent)
            self._fill(box, below[0], below[0], self._children[below[0]])
            return box
        title = self._title(head, head[:-1])
        box = Box(("head", head, owner), BoxKind.SKIPPED, title, label=head[-1][0], step=self._pruning_step(owner))
        self._fill(box, head, owner, below)
        return box

    def _title(self, head: Head, above: Head) -> str:
        """The whole head if that is short, else what it adds."""
        whole, added = self.narrated.names(head, 4, 22), tuple(each for each in head if each not in above)
        if len(head) == 1 or (len(whole) <= 18 and len(head) <= 4):
            return whole
        if above and added:
            return f"+ {self.narrated.names(added, 1, 22) if len(added) == 1 else several(len(added), 'label')}"
        return self.narrated.names(head, 1, 22)

    def _node_box(self, index: int, parent: Place) -> Box:
        node, narrated, above = self.nodes[index], self.narrated, self._head(parent)
        box = Box(("node", index), BoxKind.SCORED, self._title(node.head, above), step=min(index + 1, self.steps))
        before = self.nodes[parent] if isinstance(parent, int) and parent != ROOT else None
        box.value = narrated.value(node.value) if node.scored else f"≤ {decimal_text(node.value)}"
        box.trend = trend(node.value, before.value) if before and before.scored and node.scored else None
        box.label = None if node.added == NO_LABEL else node.added
        if not node.scored:
            box.kind = BoxKind.BOUND
            if node.added == NO_LABEL:
                box.title = several(node.target_size, "label")
            elif node.added not in dict(node.head):
                box.title = f"without {narrated.names(((node.added, 1),), 1, 22)}"
        if index == self._missed:
            box.kind, box.tag = BoxKind.MISSED, "missed optimum" if narrated.lost_value else "missed tie"
        elif node.added == NO_LABEL and node.scored and narrated.trace.method != Method.COMMONEST:
            is_long = len(node.head) > 2 and box.title != narrated.names(node.head)
            box.title = f"{len(node.head)} labels joined" if is_long else box.title
        if node.status == NodeStatus.JOINED:
            box.joins = ("node", self._leaders[-1])
        return box

    # Words

    def counter(self, step: int) -> str:
        return f"{self._scored[step]:,} of {self.narrated.total()} heads scored"

    def caption(self, step: int, brief: bool = False) -> str:
        how = METHODS[self.narrated.trace.method]
        if step == self.steps:
            return self.narrated.outcome() if brief else f"{how} {self.narrated.outcome()}"
        return ": ".join(self._about(step - 1)) if step else how

    def _visible(self, index: int) -> Hashable:
        """The box of a node, or the fold that hides it."""
        shown = next((each for each in self._path_to_root(index) if ("node", each) in self._boxes), ROOT)
        return ("node" if shown == index else "rest", shown)

    def current(self, step: int) -> Hashable:
        return self._visible(step - 1)

    def leader(self, step: int) -> Hashable:
        return None if self._leaders[step] == ROOT else self._visible(self._leaders[step])

    def _about(self, index: int) -> tuple[str, str]:
        node, narrated, parent = self.nodes[index], self.narrated, self._parents[index]
        title = narrated.names(node.head) or f"Heads of {several(node.target_size, 'label')}"
        if index >= self.steps:
            return title, f"The search never scored this head. It has the value {narrated.value(node.value)}."
        return title, narrated.story(node, self.nodes[parent] if parent != ROOT else None)

    def details(self, key: Hashable) -> Details:
        assert isinstance(key, tuple)
        narrated, (what, position, *owner) = self.narrated, key
        if what == "rest":
            return self._rest_details(key, position)
        if position == ROOT:
            covered, rows = int(narrated.problem.covered.sum()), len(narrated.problem.covered)
            text = f"The body covers {covered:,} of {several(rows, 'row')}. There are {narrated.total()} heads for it."
            return Details("The empty head", f"{text} {METHODS[narrated.trace.method]}")
        head = self._head(position)
        if owner:
            pruned_at = self._pruned_at(owner[0])
            where = f" at {narrated.braced(pruned_at.head)}" if pruned_at else ""
            title = narrated.names(head)
            text = f"Never scored: it was pruned{where}. {narrated.why_pruned(pruned_at).full}"
        else:
            title, text = self._about(position)
            if not self.nodes[position].scored:
                return Details(title, text)
        worked = work_out(narrated.problem, head, narrated.settings)
        sums = formula_lines(worked, narrated.settings, narrated.problem.labels)
        return Details(title, text, worked.counts, sums, worked.labels, worked.cells)

    def _rest_details(self, key: Hashable, position: Place) -> Details:
        box, head = self._boxes.get(key), self._head(position)
        where = f"Heads that start with {self.narrated.braced(head)}" if head else "The other heads"
        if box is None or box.kind == BoxKind.FOLDED:
            return Details(where, "They are folded to save space. Click the fold, or press Enter, to see the best.")
        starts = [i for i, node in enumerate(self.nodes[: self.steps]) if node.head == head[: len(node.head)]]
        owner = (
            position if isinstance(position, int) else max(starts, key=lambda i: len(self.nodes[i].head), default=ROOT)
        )
        never = f"{count_text(box.heads)} {noun_for(box.heads, 'head')} never scored. " if box.heads else ""
        return Details(where, never + self.narrated.why_pruned(self._pruned_at(owner)).full)
