"""Why a search did what it did, in words and with its numbers."""

import math
from functools import cache, cached_property
from itertools import chain, filterfalse, islice, pairwise
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from mlrule_gui.app.widgets.tree.numbers import LONGEST, decimal_text, digits_to_tell_apart, fraction_text
from mlrule_gui.app.widgets.wording import count_text, power
from mlrule_gui.engine.plurals import noun_for, several
from mlrule_gui.engine.seco.explain.arithmetic import work_out
from mlrule_gui.engine.seco.explain.trace import ROOT, Head, HeadProblem, Node, Trace, trace_search
from mlrule_gui.engine.seco.head_search.state import NO_LABEL, NodeStatus
from mlrule_gui.engine.seco.scoring.heuristic import NODE_BUDGET, ROUNDING, Method, heuristic_of
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.plots.style import short

METHODS = {
    Method.EXHAUSTIVE: "The exhaustive search scores every head, the small ones first.",
    Method.PRUNE: "Each step adds a label to the head (the THEN part). If the value falls, all beyond is pruned.",
    Method.DECOMPOSE: "Decomposition scores the single labels only, and joins the ones that share the top value.",
    Method.MAJORITY: "Evaluation is rule-independent, so each label takes the value of most of its covered rows.",
    Method.BY_SIZE: "The head bias rewards size, so the best head of each size is built from the best single labels.",
    Method.SAME_ROWS: "A label may join the best single one only if both get the very same rows right.",
    Method.COMMONEST: "Only exact matches count, so only the label sets of the covered rows are tried.",
    Method.BRANCH_AND_BOUND: "Branch and bound expands a branch only if its upper bound beats the best head so far.",
    Method.BOUNDED_DESCENT: "Labels are added one at a time, until not even the head bias could make up for the fall.",
}
LiteralT = TypeVar("LiteralT", bound=tuple[Any, int])
DESCENTS = (Method.EXHAUSTIVE, Method.PRUNE, Method.BOUNDED_DESCENT)


class Reason(NamedTuple):
    brief: str  # beside the pruned branch
    full: str


class NarratedSearch:
    """One search of a problem, and the best head that it should have found. With `exact`, values are fractions."""

    def __init__(self, problem: HeadProblem, settings: SeCoSettings, exact: bool = False) -> None:
        self.problem, self.settings, self.exact = problem, settings, exact
        self.trace = trace_search(problem, settings)
        automatic = replace(settings, head_search="auto", head_tolerance=0.0)
        self.is_exact = (
            self.trace.method in (Method.EXHAUSTIVE, heuristic_of(automatic).method) and not settings.head_tolerance
        )
        self._fraction = cache(lambda head: work_out(problem, head, settings).value)
        self.missed: Trace | None = None
        if exact or not (self.is_exact and self.trace.proven):  # even an exact search can miss a tie at 0/0
            other = trace_search(problem, replace(automatic, head_search="exhaustive") if exact else automatic)
            ties = other.value > self.trace.value - ROUNDING and len(other.best) > len(self.trace.best)
            self.missed = other if other.value > self.trace.value + ROUNDING or ties else None

    @property
    def lost_value(self) -> bool:
        """Whether the missed head scores higher, and is not just larger."""
        return self.missed is not None and self.missed.value > self.trace.value + ROUNDING

    @cached_property
    def _heads_by_value(self) -> dict[float, Head]:
        missed = {self.missed.value: self.missed.best} if self.missed else {}
        return missed | {node.value: node.head for node in self.trace.nodes if node.scored}

    @cached_property
    def _digits(self) -> int:
        """Enough to tell a head from its parent and, beside fractions, any head from any other."""
        if self.exact:
            return digits_to_tell_apart(pairwise(sorted(self._heads_by_value)), fewest=2, most=4)
        nodes = self.trace.nodes
        pairs = {(node.value, nodes[node.parent].value) for node in nodes if node.scored and node.parent != ROOT}
        return digits_to_tell_apart(pairs, most=5)

    def box_value(self, head: Head, value: float) -> tuple[str, str]:
        """A head's value and, if that is a fraction, its decimal."""
        decimal = decimal_text(value, digits=self._digits)
        if self.exact and (fraction := self._fraction(head)).denominator < LONGEST:
            return str(fraction), decimal * (fraction.denominator > 1)
        return decimal, ""

    def value(self, value: float, beside: float | None = None) -> str:
        if self.exact and (head := self._heads_by_value.get(value)):
            return fraction_text(self._fraction(head))
        return decimal_text(value, beside, max(self._digits, 3))

    def names(self, head: Head, most: int = 6, width: int = 40) -> str:
        first = present_first(head, most)
        named = [("" if value else "not ") + short(self.problem.labels[q], width) for q, value in first]
        return ", ".join(named) + f" and {len(head) - most} more" * (len(head) > most)

    def braced(self, head: Head) -> str:
        """For use in a sentence."""
        return f"{{{self.names(head, 2 if len(head) > 4 else 4, 24)}}}"

    def total(self) -> str:
        """The heads that the search may choose."""
        text, trace = count_text(self.trace.allowed), self.trace
        is_power = "×" in text and trace.allowed == trace.total
        base = 3 if self.settings.targets == "both" else 2
        return f"{power(base, len(self.problem.labels))} − 1" if is_power else text

    def introduction(self) -> str:
        """The rows, and which heads count."""
        covered, rows = int(self.problem.covered.sum()), len(self.problem.covered)
        text = f"The body covers {covered:,} of {several(rows, 'row')}. Its possible heads number {self.total()}."
        limit = " A head may only hold label values that are right on an open cell of a covered row."
        return text + limit * (self.trace.allowed < self.trace.total)

    def _head_at(self, trace: Trace, other: Trace | None) -> str:
        """Such as "{y1, y2} at 2/3 (0.67)"."""
        _, decimal = self.box_value(trace.best, trace.value)
        value = self.value(trace.value, other.value if other else None) + f" ({decimal})" * bool(decimal)
        return f"{self.braced(trace.best)} at {value}"

    def outcome(self) -> str:
        """The search's result, in a sentence or two."""
        trace = self.trace
        if not trace.best:
            return "No label is right on an open cell of a covered row, so this body has no head."
        found = self._head_at(trace, self.missed)
        found = (
            f"The search found {found}"
            if trace.proven
            else f"It ran out of budget at {NODE_BUDGET:,} nodes with {found}"
        )
        if self.missed:
            kind = "better" if self.lost_value else "equally good but larger"
            return f"{found}, and missed the {kind} head {self._head_at(self.missed, trace)}."
        if not trace.proven:
            return f"{found}, which is not proven best."
        if (saved := trace.allowed - trace.scored) > 0:
            return f"{found}, and never scored the {count_text(saved)} shaded {noun_for(saved, 'head')}."
        return f"{found}." if trace.method == Method.EXHAUSTIVE else f"{found}, with nothing to prune."

    def story(self, node: Node, parent: Node | None) -> str:
        """What became of a node."""
        value, limit = self.value(node.value, node.limit), self.value(node.limit, node.value)
        if not node.scored:
            if node.status == NodeStatus.BOUNDED:
                return self.why_pruned(node).full
            beat = f"which could beat {limit}" if node.limit >= 0 else "and no head is known yet"
            return f"Heads of {several(node.target_size, 'label')} here may reach {value}, {beat}. It is expanded."
        if node.status == NodeStatus.JOINED:
            enough = "is among the best labels" if math.isnan(node.limit) else "no single label does better"
            enough = "comes within the tolerance of the best" if self.settings.head_tolerance else enough
            return f"It scores {value} and {enough}, so it goes into the head."
        if node.status != NodeStatus.KEPT:
            return self.why_pruned(node).full
        if node.added == NO_LABEL and len(node.head) > 1:
            if self.trace.method == Method.COMMONEST:
                return f"It is a label set of the covered rows, and scores {value}."
            return f"It joins the best single labels, and scores {value}."
        if parent is None or not parent.scored:
            return f"It scores {value}."
        value, before = self.value(node.value, parent.value), self.value(parent.value, node.value)
        change = ("as much as its parent", f"up from {before}", f"down from {before}")[trend(node.value, parent.value)]
        return f"It scores {value}, {change}."

    def why_pruned(self, node: Node | None) -> Reason:
        """Why heads below a node, or below the root, were never scored."""
        trace, best = self.trace, self.value(self.trace.value)
        if node is not None:
            value, limit = self.value(node.value, node.limit), self.value(node.limit, node.value)
            match node.status:
                case NodeStatus.BELOW_PARENT:
                    full = f"Adding this label lowered the value from {limit} to {value}, so the branch ends here."
                    return Reason(f"fell from {limit} to {value}", full)
                case NodeStatus.OTHER_VALUE:
                    full = f"It scores {value}. The label's other value scores {limit}, and is the one that is kept."
                    return Reason(f"its opposite has {limit}", full)
                case NodeStatus.LEFT_OUT if math.isnan(node.limit):
                    full = f"It scores {value} alone. The head gains nothing by this label, so it is left out."
                    return Reason("the label gains nothing", full)
                case NodeStatus.LEFT_OUT if trend(node.value, node.limit) < 0:
                    full = f"Alone it scores {value}, short of {limit}, so no larger head with it is scored."
                    return Reason(f"{value} < {limit}", full)
                case NodeStatus.LEFT_OUT:
                    return Reason("right on other rows", f"It also scores {value}, but on other rows than the head's.")
                case NodeStatus.BOUNDED if node.scored:
                    full = f"It scores {value}, and not even the full head bias would lift it to {limit}."
                    return Reason(f"cannot reach {limit}", full)
                case NodeStatus.BOUNDED:
                    full = f"No head in this branch can score above {value}, and {limit} is already found."
                    return Reason(f"cannot beat {limit}", full)
        if not trace.proven:
            return Reason("out of budget", f"The search had used up its budget of {NODE_BUDGET:,} nodes.")
        if trace.method == Method.COMMONEST:
            return Reason("no more exact matches", "No other head matches more covered rows exactly.")
        if self.is_exact:
            return Reason(f"none can beat {best}", f"With this setting, no head of more labels can beat {best}.")
        return Reason("only ties are joined", f"Decomposition assumes that no larger head can beat {best}.")


def present_first(head: tuple[LiteralT, ...], most: int) -> tuple[LiteralT, ...]:
    """The literals to name of a long head. The predicted labels come first, as in the list of rules."""
    value = itemgetter(1)
    return tuple(islice(chain(filter(value, head), filterfalse(value, head)), most))


def trend(value: float, before: float) -> int:
    return (value > before + ROUNDING) - (value < before - ROUNDING)
