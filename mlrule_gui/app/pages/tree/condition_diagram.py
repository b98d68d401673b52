"""The search over conditions. With one label or one class per row there is no head to search, only a body."""

from collections.abc import Hashable
from itertools import pairwise

from mlrule_gui.app.widgets.tree.diagram import Box, BoxKind, Details, Diagram, Room
from mlrule_gui.app.widgets.tree.narration import trend
from mlrule_gui.app.widgets.tree.numbers import digits_to_tell_apart
from mlrule_gui.engine.analysis.best_splits import TIE
from mlrule_gui.engine.analysis.rival_conditions import MOST_RIVALS, Choice, Refinement
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.weights import whole
from mlrule_gui.plots.style import short

MOST_DRAWN = 4  # rivals per step, until a fold is opened
START = ("taken", -1)


def _name(body: Refinement) -> str:
    return str(body.condition or "No condition")


class ConditionDiagram(Diagram):
    """A key is a kind of box and the index of its choice. A rival's, and what is pruned after it, also has its rank."""

    best_tag, early_tag = "the rule's body", "taken"

    def __init__(self, start: Refinement, choices: list[Choice], target: str, measure: str) -> None:
        """`target` names the positives, and `measure` the values."""
        self._start, self.choices, self._target, self._measure = start, choices, short(target), measure
        self.steps, self._drawn, self._title_width = len(choices), 2, 48
        values = [each.value for each in (start, *self._taken)]
        self._digits = digits_to_tell_apart(pairwise(values), fewest=1 if max(values) > 1 else 3, most=5)
        self._opened: set[int] = set()

    @property
    def _taken(self) -> list[Refinement]:
        return [choice.taken for choice in self.choices if choice.taken]

    def fit(self, room: Room) -> None:
        """The height limits the number of rivals, and the width their titles."""
        self._drawn = min(max(room.lines // max(self.steps, 1) - 1, 1), MOST_DRAWN)
        for self._title_width in range(60, 17, -6):
            if room.is_wide_enough(self.picture()):
                return

    def open(self, box: Box) -> None:
        assert isinstance(box.key, tuple)
        self._opened.add(box.key[1])

    def close_all(self) -> None:
        self._opened.clear()

    def picture_at(self, step: int) -> Box:
        root = parent = self._box(START, self._start)
        root.outline = True
        for k, (taken, rivals) in enumerate(self.choices[:step]):
            drawn = rivals if k in self._opened else rivals[: self._drawn]
            parent.children = [self._box(("rival", k, rank), rival) for rank, rival in enumerate(drawn)]
            for rank, box in enumerate(parent.children):
                box.children.append(Box(("pruned", k, rank), BoxKind.PRUNED, "not extended", heads=0))
            if hidden := len(rivals) - len(drawn):
                parent.children.append(Box(("fold", k), BoxKind.FOLDED, f"{hidden} more", opens=True))
            if taken:
                parent.children.append(self._box(("taken", k), taken))
                parent = parent.children[-1]
                parent.tag = self.early_tag
        return root

    def _box(self, key: tuple, body: Refinement) -> Box:
        k, share = key[1], f"{body.positives / body.rows:.0%} of {whole(body.rows):,}" if body.rows else "no rows"
        title = short("AND " * (k > 0) + _name(body), self._title_width)
        change = None if k < 0 else trend(body.value, [self._start, *self._taken][k].value)
        return Box(key, BoxKind.SCORED, title, f"{body.value:,.{self._digits}f}", change, aside=share)

    def counter(self, step: int) -> str:
        return f"{min(step, self.steps - 1)} of {several(self.steps - 1, 'condition')} taken"

    def caption(self, step: int, brief: bool = False) -> str:
        if 0 < step < self.steps:
            return self._verdict(step - 1)
        how = "Each step scores the columns' best conditions, and extends only the one that it takes. " * (not brief)
        return f"{how}{self._measure} is in bold. Beside it: the share of the covered rows with “{self._target}”."

    def better_rivals(self, k: int) -> int:
        return sum(rival.value > self._taken[k].value + TIE for rival in self.choices[k].rivals)

    def _verdict(self, k: int) -> str:
        taken, better = self._taken[k], self.better_rivals(k)
        count = "At least " * (better == MOST_RIVALS) + several(better, "rival") if better else "No rival"
        return f"The rule takes “{short(_name(taken), 80)}”. {count} scored higher."

    def current(self, step: int) -> Hashable:
        return "taken", min(step, self.steps - 1) - 1

    def leader(self, step: int) -> Hashable:
        return self.current(step) if step else None

    def details(self, key: Hashable) -> Details:
        assert isinstance(key, tuple)
        kind, k, *rank = key
        if kind == "fold":
            return Details("More conditions", "Click to list the best conditions of this step.")
        if kind == "pruned":
            return Details("Not extended", "A greedy search goes on from one body only. No longer one was scored here.")
        if key == START:
            body, text = self._start, "These rows reach the rule."
        elif kind == "taken":
            body, text = self._taken[k], self._verdict(k)
        else:
            taken, rivals = self.choices[k]
            body, text = rivals[rank[0]], "The rule takes another condition." if taken else "The rule ends without it."
        counts = f"{whole(body.positives):,} of {several(whole(body.rows), 'row')} with “{self._target}”"
        return Details(
            short(_name(body), 200), text, sums=(f"{self._measure} = {body.value:,.{self._digits}f}", counts)
        )
