"""A recorded head search as a diagram, whose boxes add up to all heads however much is folded."""

from collections.abc import Hashable

from mlrule_gui.app.widgets.tree.diagram import Box, Details, Diagram, Kind
from mlrule_gui.app.widgets.tree.numbers import decimal_text
from mlrule_gui.app.widgets.tree.reasons import BARRED, DESCENTS, METHODS, Findings, trend
from mlrule_gui.app.widgets.tree.recording import Recording
from mlrule_gui.app.widgets.tree.sums import sum_lines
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


class SearchDiagram(Recording, Diagram):
    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self.best_tag = "unproven" if not findings.trace.proven else "found" if findings.lost_value else "best"
        self._boxes: dict[Hashable, Box] = {}
        self.close_all()

    def _head(self, place: Place) -> Head:
        return place if isinstance(place, tuple) else () if place == ROOT else self.nodes[place].head

    def _span(self, head: Head) -> int:
        """The number of heads that start with this one, itself included."""
        return int(self.findings.base ** (len(self.findings.problem.labels) - 1 - (head[-1][0] if head else -1)))

    # What is open

    def close_all(self) -> None:
        self._whole = self._by_prefix and self.findings.trace.total <= DRAWN_WHOLE
        self._spelled: set[Place] = set()  # their skipped children are drawn one by one
        self._room: dict[int, int] = {}  # how many of its recorded children a node shows
        if len(self.nodes) <= 2 * LINES - 4:
            self._room = dict.fromkeys(self._kids, len(self.nodes))
            return
        self._room[ROOT] = LINES if len(self._kids[ROOT]) <= LINES else LINES - 3
        first_level = [way[-1] for way in self._targets] or self._kids[ROOT]
        if self._targets and not self._kids[first_level[0]]:
            first_level = sorted(self._kids[ROOT], key=lambda kid: (not self._kids[kid], -self.nodes[kid].value))
        self._room |= dict.fromkeys(first_level[:1], 3)

    def open(self, box: Box) -> None:
        assert isinstance(box.key, tuple)
        if box.kind == Kind.FOLDED:
            self._room[box.key[1]] = self._room.get(box.key[1], 0) + LINES
        else:
            self._spelled.add(box.key[1])

    def _shown(self, index: int) -> list[int]:
        """Its best children, and the ways to the best and the missed head, which may leap over the nodes between."""
        kids, room = self._kids[index], self._room.get(index, 0)
        ways = [way[: way.index(index)] if index != ROOT else way for way in self._targets if index in (ROOT, *way)]
        ways = [way for way in ways if way]
        if room:
            wanted = {way[-1] for way in ways}
            return sorted(kids, key=lambda kid: (kid not in wanted, *self._appeal(kid)))[:room]
        shared = [step for step in ways[0] if step in ways[-1]] if ways else []
        return shared[:1] or [way[0] for way in ways]

    def _appeal(self, index: int) -> tuple[float, int]:
        """Lowest for the best value and, among ties, for the head that predicts the most labels."""
        node = self.nodes[index]
        return -node.value, -sum(value for _, value in node.head)

    # Boxes

    def picture(self) -> Box:
        root = Box(("node", ROOT), Kind.ROOT, "Start", heads=0)
        self._fill(root, ROOT, ROOT, self._kids[ROOT])
        self._boxes = {box.key: box for box in root.walk()}
        return root

    def _fill(self, box: Box, place: Place, owner: int, kids: list[int]) -> None:
        """Give a box its children. `owner` is the nearest recorded node at or above it, and `kids` those next below."""
        head, shown = self._head(place), self._shown(place) if isinstance(place, int) else kids
        hidden = sum(self._below[kid] + (kid < self.steps) for kid in kids)
        hidden -= sum(self._below[kid] + (kid < self.steps) for kid in shown)
        why = self.findings.cut(self._cutter(owner)).brief
        if self._by_prefix and not hidden and (self._whole or place in self._spelled):
            box.children, box.why = [self._spell(each, place, owner, kids) for each in self._extensions(head)], why
            return
        for kid in sorted(shown, key=self._position):
            box.children.append(self._node_box(kid, place))
            # A head that was put together needs no fold of its own: its parent's has the same reason.
            if self._kids[kid] or self.nodes[kid].added != NO_LABEL or not self._by_prefix:
                self._fill(box.children[-1], kid, kid, self._kids[kid])
        drawn = sum(each.heads for child in box.children for each in child.walk())
        skipped = self._span(head) - 1 - drawn - hidden if self._by_prefix else 0
        fold = Box(("rest", place), Kind.PRUNED, "pruned", why, step=self._cut_step(owner), heads=hidden + skipped)
        if hidden:
            fold.kind, fold.opens = Kind.FOLDED, True
            fold.title = f"{count_text(hidden)} {'more ' * bool(shown)}{'scored' if self._by_prefix else 'tried'}"
            fold.value = f"{count_text(skipped)} {self._verb()}" if skipped else ""
            fold.step = min((kid + 1 for kid in kids if kid not in shown), default=0)
        elif skipped:
            fold.title = f"{count_text(skipped)} {'not allowed' if why == BARRED else self._verb(owner)}"
            fold.opens = len(self._extensions(head)) <= LINES
        elif self._by_prefix or owner == ROOT or self.nodes[owner].status != NodeStatus.BOUNDED:
            return
        box.children.append(fold)

    def _position(self, index: int) -> list[tuple[int, int]]:
        """Heads stand in label order, present before absent; decisions in the order in which they were tried."""
        return [(q, -value) for q, value in self.nodes[index].head] if self._by_prefix else [(index, 0)]

    def _cutter(self, index: int) -> Node | None:
        """The node whose fate is the reason for the skipped heads below this one."""
        index = self._parents[index] if index >= self.steps else index
        return None if index == ROOT else self.nodes[index]

    def _cut_step(self, index: int) -> int:
        """A joining search decides only when it has seen all single labels."""
        decides_at_once = self.findings.trace.method in DESCENTS or not self._by_prefix
        return min(index + 1, self.steps) if decides_at_once else self.steps

    def _verb(self, owner: int = ROOT) -> str:
        node, trace = self._cutter(owner), self.findings.trace
        if trace.proven and trace.method != Method.EXHAUSTIVE:
            return "pruned"
        return "pruned" if node and node.status not in (NodeStatus.KEPT, NodeStatus.NO_BUDGET) else "not tried"

    def _extensions(self, head: Head) -> list[Head]:
        later = range(head[-1][0] + 1 if head else 0, len(self.findings.problem.labels))
        return [(*head, (q, value)) for q in later for value in (1, 0)[: self.findings.base - 1]]

    def _spell(self, head: Head, parent: Place, owner: int, kids: list[int]) -> Box:
        below = [kid for kid in kids if self.nodes[kid].head[: len(head)] == head]
        if below and self.nodes[below[0]].head == head:
            box = self._node_box(below[0], parent)
            self._fill(box, below[0], below[0], self._kids[below[0]])
            return box
        title = self._title(head, head[:-1])
        box = Box(("head", head, owner), Kind.SKIPPED, title, label=head[-1][0], step=self._cut_step(owner))
        self._fill(box, head, owner, below)
        return box

    def _title(self, head: Head, above: Head) -> str:
        """The whole head if that is short, else what it adds."""
        whole, added = self.findings.names(head, 4, 22), tuple(each for each in head if each not in above)
        if len(head) == 1 or (len(whole) <= 18 and len(head) <= 4):
            return whole
        if above and added:
            return f"+ {self.findings.names(added, 1, 22) if len(added) == 1 else several(len(added), 'label')}"
        return self.findings.names(head, 1, 22)

    def _node_box(self, index: int, parent: Place) -> Box:
        node, findings, above = self.nodes[index], self.findings, self._head(parent)
        box = Box(("node", index), Kind.SCORED, self._title(node.head, above), step=min(index + 1, self.steps))
        before = self.nodes[parent] if isinstance(parent, int) and parent != ROOT else None
        box.value = findings.value(node.value) if node.scored else f"≤ {decimal_text(node.value)}"
        box.trend = trend(node.value, before.value) if before and before.scored and node.scored else None
        box.label = None if node.added == NO_LABEL else node.added
        if not node.scored:
            box.kind = Kind.BOUND
            if node.added == NO_LABEL:
                box.title = several(node.target_size, "label")
            elif node.added not in dict(node.head):
                box.title = f"without {findings.names(((node.added, 1),), 1, 22)}"
        if index == self._missed:
            box.kind, box.tag = Kind.MISSED, "missed optimum" if findings.lost_value else "missed tie"
        elif node.added == NO_LABEL and node.scored and findings.trace.method != Method.COMMONEST:
            is_long = len(node.head) > 2 and box.title != findings.names(node.head)
            box.title = f"{len(node.head)} labels joined" if is_long else box.title
        if node.status == NodeStatus.JOINED:
            box.joins = ("node", self._leaders[-1])
        return box

    # Words

    def counter(self, step: int) -> str:
        return f"{self._scored[step]:,} of {self.findings.total()} heads scored"

    def caption(self, step: int, brief: bool = False) -> str:
        how = METHODS[self.findings.trace.method]
        if step == self.steps:
            return self.findings.outcome() if brief else f"{how} {self.findings.outcome()}"
        return ": ".join(self._about(step - 1)) if step else how

    def _visible(self, index: int) -> Hashable:
        """The box of a node, or the fold that hides it."""
        shown = next((each for each in self._way_up(index) if ("node", each) in self._boxes), ROOT)
        return ("node" if shown == index else "rest", shown)

    def current(self, step: int) -> Hashable:
        return self._visible(step - 1)

    def leader(self, step: int) -> Hashable:
        return None if self._leaders[step] == ROOT else self._visible(self._leaders[step])

    def _about(self, index: int) -> tuple[str, str]:
        node, findings, parent = self.nodes[index], self.findings, self._parents[index]
        title = findings.names(node.head) or f"Heads of {several(node.target_size, 'label')}"
        if index >= self.steps:
            return title, f"The search never scored this head. It has the value {findings.value(node.value)}."
        return title, findings.story(node, self.nodes[parent] if parent != ROOT else None)

    def details(self, key: Hashable) -> Details:
        assert isinstance(key, tuple)
        findings, (what, place, *owner) = self.findings, key
        if what == "rest":
            return self._rest_details(key, place)
        if place == ROOT:
            covered, rows = int(findings.problem.covered.sum()), len(findings.problem.covered)
            text = f"The body covers {covered:,} of {several(rows, 'row')}. There are {findings.total()} heads for it."
            return Details("The empty head", f"{text} {METHODS[findings.trace.method]}")
        head = self._head(place)
        if owner:
            cutter = self._cutter(owner[0])
            where = f" at {findings.braced(cutter.head)}" if cutter else ""
            title, text = findings.names(head), f"Never scored: it was cut off{where}. {findings.cut(cutter).full}"
        else:
            title, text = self._about(place)
            if not self.nodes[place].scored:
                return Details(title, text)
        worked = work_out(findings.problem, head, findings.settings)
        sums = sum_lines(worked, findings.settings, findings.problem.labels)
        return Details(title, text, worked.counts, sums, worked.labels, worked.cells)

    def _rest_details(self, key: Hashable, place: Place) -> Details:
        box, head = self._boxes.get(key), self._head(place)
        where = f"Heads that start with {self.findings.braced(head)}" if head else "The other heads"
        if box is None or box.kind == Kind.FOLDED:
            return Details(where, "They are folded to save room. Click the fold, or press Enter, to see the best.")
        starts = [i for i, node in enumerate(self.nodes[: self.steps]) if node.head == head[: len(node.head)]]
        owner = place if isinstance(place, int) else max(starts, key=lambda i: len(self.nodes[i].head), default=ROOT)
        never = f"{count_text(box.heads)} {noun_for(box.heads, 'head')} never scored. " if box.heads else ""
        return Details(where, never + self.findings.cut(self._cutter(owner)).full)
