"""How the default learner chose a head. Each label was judged on its own, so the tree has one level of labels."""

from collections.abc import Hashable
from typing import NamedTuple

from mlrule_gui.app.widgets.tree.diagram import Box, BoxKind, Details, Diagram
from mlrule_gui.engine.compact.constants import HEAD_LABELS
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rules import HeadScores, Rule, ScoredLabel, head_text
from mlrule_gui.plots.style import short

MOST_CLASSES = 12
RATE = "A rate is the estimated share of the rule's rows that have the label."
GAIN = "A gain is how much better the whole list fits with the label in the head."


class _Line(NamedTuple):
    label: str
    value: str
    verdict: str


def _rate_against(rate: float, cut: float) -> str:
    return f"rate {rate:.1%} {'≥' if rate >= cut else '<'} cut {cut:.1%}"


def _searched(scored: ScoredLabel, penalty: float) -> _Line:
    label, rate, cut, gain = scored
    if gain is None:
        return _Line(label, _rate_against(rate, cut), f"Its rate {'reaches' if rate >= cut else 'is below'} its cut.")
    sign, verb = (">", "exceeds") if gain > penalty else ("≤", "does not exceed")
    verdict = f"Its rate reaches its cut, and its gain {verb} the penalty for a label. {GAIN}"
    return _Line(label, f"{_rate_against(rate, cut)}, gain {gain:,.1f} {sign} {penalty:,.1f}", verdict)


class HeadDiagram(Diagram):
    legend = ()
    best_tag = "the rule's head"

    def __init__(self, rule: Rule, lines: list[_Line], method: str, unlisted: int) -> None:
        self._rule, self._lines, self._method, self._unlisted = rule, lines, method, unlisted
        self.steps = len(lines)

    @classmethod
    def of_search(cls, rule: Rule, labels: tuple[str, ...], search: HeadScores) -> "HeadDiagram":
        gain = "" if rule.stops else f" and its gain exceeds the penalty of {search.penalty:,.1f}"
        which = "Each label" if len(labels) <= HEAD_LABELS else "Each label that occurs in the rule's rows"
        method = f"{which} was scored on its own. It joins the head if its rate reaches its cut{gain}."
        lines = [_searched(scored, search.penalty) for scored in search.labels]
        return cls(rule, lines, method, len(labels) - len(lines))

    @classmethod
    def of_cut(cls, rule: Rule, label: str, cut: float) -> "HeadDiagram":
        rate = rule.rate_of(label)
        line = _Line(label, _rate_against(rate, cut), f"Its rate {'reaches' if rate >= cut else 'is below'} the cut.")
        method = f"One yes/no target needs no search: a rule predicts {short(label)} if its rate reaches the cut."
        if (rate >= cut) != ((label, 1) in rule.head):
            method += " Here a budget decided otherwise, or the rates have changed since."
        return cls(rule, [line], method, 0)

    @classmethod
    def of_classes(cls, rule: Rule, labels: tuple[str, ...]) -> "HeadDiagram":
        rates = sorted(rule.rates, key=lambda rate: ((rate.label, 1) not in rule.head, -rate.value))[:MOST_CLASSES]
        method = "Classes need no search: a rule names the likeliest one."
        if rates[0].value < max(value for _, value in rates):
            method += " Here a cost of a miss or the aim for rare labels favours another, or the rates have changed."
        lines = [_Line(label, f"rate {value:.1%}", "") for label, value in rates]
        return cls(rule, lines, method, len(labels) - len(lines))

    def picture_at(self, step: int) -> Box:
        boxes = [
            Box(k, BoxKind.SCORED, short(label, 22), value, step=k + 1)
            for k, (label, value, _) in enumerate(self._lines)
        ]
        head, text = self._rule.head, head_text(self._rule.head)
        title = short(text, 24) if len(head) < 2 or len(text) <= 24 else several(len(head), "label")
        joined = [box for box, line in zip(boxes, self._lines, strict=True) if (line.label, 1) in head] or boxes[:1]
        joined[0].children.append(Box("head", BoxKind.SCORED, title, step=self.steps, tag=self.best_tag))
        for box in joined:
            box.joins = "head"
        if self._unlisted:
            boxes.append(Box("more", BoxKind.ROOT, f"{self._unlisted:,} more, not listed", step=self.steps))
        return Box("body", BoxKind.ROOT, "body", children=boxes)

    def counter(self, step: int) -> str:
        return several(step, "label") + f", and {self._unlisted:,} more" * (step == self.steps and self._unlisted > 0)

    def caption(self, step: int, brief: bool = False) -> str:
        return ": ".join(self._lines[step - 1][:2]) if 0 < step < self.steps else self._method

    def current(self, step: int) -> Hashable:
        return step - 1 if step else "body"

    def leader(self, step: int) -> Hashable:
        return "head" if step == self.steps else None

    def details(self, key: Hashable) -> Details:
        if isinstance(key, int):
            label, value, verdict = self._lines[key]
            place = "In the head." if (label, 1) in self._rule.head else "Not predicted."
            return Details(short(label, 120), " ".join(f"{place} {verdict} {RATE}".split()), sums=(value,))
        if key == "more":
            return Details("The other labels", "The rule keeps the figures of its own labels and the nearest others.")
        title = short(head_text(self._rule.head), 120) if key == "head" else "The rule's body"
        return Details(title, f"The rule decides {several(self._rule.rows, 'training row')}. {RATE}")
