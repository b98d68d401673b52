"""The search over conditions. With one label or one class per row there is no head to search, only a body."""

from collections.abc import Hashable
from itertools import pairwise

from mlrule_gui.app.widgets.tree.diagram import Box, BoxKind, Details, Diagram, Room
from mlrule_gui.app.widgets.tree.numbers import digits_to_tell_apart
from mlrule_gui.engine.analysis.best_splits import TIE
from mlrule_gui.engine.analysis.rival_conditions import MOST_RIVALS, Choice, RefinedBody
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.weights import whole
from mlrule_gui.plots.style import short

MOST_DRAWN = 3  # rivals per step, until a fold is opened
GAIN = "Gain"
START = ("taken", -1)


def _name(body: RefinedBody) -> str:
    return str(body.condition or "No condition")


def _share(body: RefinedBody) -> float:
    return body.positives / body.rows if body.rows else 0.0


class ConditionDiagram(Diagram):
    """A key is a kind of box and the index of its choice. A rival's also has its rank."""

    legend = ()
    best_tag = early_tag = ""

    def __init__(self, start: RefinedBody, choices: list[Choice], target: str, measure: str) -> None:
        """`target` names the positives, and `measure` the values."""
        self._start, self.choices, self._target, self._measure = start, choices, short(target), measure
        self.steps, self._drawn, self._title_width = len(choices), 2, 48
        values = [each.value for each in (start, *self._taken)]
        self._digits = digits_to_tell_apart(pairwise(values), fewest=1 if max(values) > 1 else 3, most=5)
        self._opened: set[int] = set()

    @property
    def _taken(self) -> list[RefinedBody]:
        return [choice.taken for choice in self.choices if choice.taken]

    def fit(self, room: Room) -> None:
        """The height limits the number of rivals, and the width their titles."""
        self._drawn = min(max((room.lines - 1) // max(self.steps - 1, 1) - 1, 1), MOST_DRAWN)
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
            drawn = rivals if k in self._opened else rivals[: self._drawn * bool(taken)]
            parent.children = [self._box(("rival", k, rank), rival) for rank, rival in enumerate(drawn)]
            if hidden := len(rivals) - len(drawn):  # the fold stands beside the line that it continues
                title = f"{hidden} more" if drawn else f"{hidden} longer"
                [parent, *parent.children][-1].children.append(Box(("fold", k), BoxKind.FOLDED, title, opens=True))
            if taken:
                parent.children.append(self._box(("taken", k), taken))
                parent = parent.children[-1]
        return root

    def _box(self, key: tuple, body: RefinedBody) -> Box:
        kind, k = BoxKind.RIVAL if key[0] == "rival" else BoxKind.SCORED, key[1]
        title = short(("" if k < 0 else "AND " if k else "IF ") + _name(body), self._title_width)
        measure = "gain" if self._measure == GAIN else "value"
        aside = f"of {several(whole(body.rows), 'row')}, {measure} {body.value:,.{self._digits}f}"
        return Box(key, kind, title, f"{_share(body):.0%}", aside=aside, share=_share(body))

    def counter(self, step: int) -> str:
        first, *later = (f"{_share(body):.0%}" for body in [self._start, *self._taken][: step + 1])
        return f"“{self._target}”: " + " → ".join([first, *later] if len(later) < 4 else [first, "…", later[-1]])

    def caption(self, step: int, brief: bool = False) -> str:
        if 0 < step < self.steps:
            return self._verdict(step - 1)
        rivals = " Rivals are grey." * (not brief and self.steps > 1)
        return f"Each condition narrows the rows. The bar is their share with “{self._target}”.{rivals}"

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
        if key == START:
            body, text = self._start, "These rows reach the rule."
        elif kind == "taken":
            body, text = self._taken[k], self._verdict(k)
        else:
            taken, rivals = self.choices[k]
            body = rivals[rank[0]]
            text = "The rule takes another condition, and only that is extended." if taken else "The rule ends here."
        counts = f"{whole(body.positives):,} of {several(whole(body.rows), 'row')} with “{self._target}”"
        return Details(
            short(_name(body), 200), text, sums=(f"{self._measure} = {body.value:,.{self._digits}f}", counts)
        )
