"""A head of the compact learner as a diagram: the head, and what each change to it would do to the whole list."""

from collections.abc import Hashable
from typing import NamedTuple

from mlrule_gui.app.widgets.tree.diagram import Box, BoxKind, Details, Diagram
from mlrule_gui.app.widgets.tree.narration import trend
from mlrule_gui.engine.compact.explain import Choice, HeadExplanation
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rules import Rule, head_text
from mlrule_gui.plots.style import short

LINES = 10
NO_GAIN = "No change gains more than its complexity penalty."
VERDICTS = {True: "kept", False: "left out"}
MEASURES = {"micro_f1": "micro-F1", "macro_f1": "macro-F1", "subset": "subset accuracy", "hamming": "Hamming"}


class _Change(NamedTuple):
    title: str
    label: int | None
    gain: float  # of the list's score
    penalty: float  # the complexity penalty that it adds; negative where it makes the rule shorter
    verdict: str  # where it is not made
    cells: str
    facts: str

    @property
    def improves(self) -> bool:
        return trend(self.gain, self.penalty) > 0


def _signed(value: float) -> str:
    if not trend(value, 0):
        return "0"
    digits = 4 if abs(value) >= 0.0001 else 6
    return f"{value:+.{digits}f}".replace("-", "−")


class ChoiceDiagram(Diagram):
    legend = ("rises", "falls", "stays", "not made")
    best_tag = early_tag = "the rule's head"

    def __init__(self, explanation: HeadExplanation, rule: Rule, labels: tuple[str, ...]) -> None:
        self.explanation, self._rule = explanation, rule
        choices = [each for each in explanation.choices if not (explanation.exclusive and each.in_head)]
        self.changes = [self._of(choice, labels.index(choice.literal.label)) for choice in choices]
        if not explanation.exclusive:
            sign, title = (-1, "drop STOP") if rule.stops else (1, "add STOP")
            what = "later rules would apply" if rule.stops else "later rules would be skipped"
            facts = f"For the rule's {several(explanation.rows, 'row')}, {what}."
            gain, penalty = sign * explanation.stop_gain, sign * explanation.stop_price
            stop = _Change(title, None, gain, penalty, VERDICTS[rule.stops], "", facts)
            self.changes.insert(sum(choice.in_head for choice in explanation.choices), stop)
        self.steps, self._max_shown = len(self.changes), LINES

    def _of(self, choice: Choice, label: int) -> _Change:
        name, penalty = short(str(choice.literal), 24), self.explanation.literal_price
        title = {"add": f"add {name}", "drop": f"drop {name}", "swap": f"{name} instead"}[choice.change]
        penalty *= {"add": 1, "drop": -bool(choice.head), "swap": 0}[choice.change]
        cells = f"{choice.right:,} right, {choice.wrong:,} wrong"
        facts = f"On the rule's rows, this label {'sets' if choice.in_head else 'would set'} {cells}."
        if not (choice.right or choice.wrong) and self.explanation.rows:
            cells, facts = "already set", "Earlier rules have set this label on all the rule's rows."
        return _Change(
            title, label, choice.value - self.explanation.value, penalty, VERDICTS[choice.in_head], cells, facts
        )

    def open(self, box: Box) -> None:
        self._max_shown = self.steps

    def close_all(self) -> None:
        self._max_shown = LINES

    def picture(self) -> Box:
        head, unscored = self._rule.head, self.explanation.unscored
        title = head_text(head) if len(head_text(head)) <= 18 else several(len(head), "label")
        root = Box("head", BoxKind.SCORED, short(title), f"{self.explanation.value:.4f}")
        for index, change in enumerate(self.changes[: self._max_shown]):
            box = Box(index, BoxKind.SCORED, change.title, _signed(change.gain), trend(change.gain, 0), change.label)
            why = "below the penalty" if change.gain > 0 else change.cells
            if not change.improves:
                box.children = [Box((index,), BoxKind.PRUNED, change.verdict, why, step=index + 1)]
            box.step, box.tag = index + 1, "would gain here" * change.improves
            root.children.append(box)
        if self.steps > self._max_shown:
            more = f"{self.steps - self._max_shown} more scored"
            root.children.append(Box("more", BoxKind.FOLDED, more, step=self._max_shown + 1, opens=True))
        if unscored:
            skipped = f"{several(unscored, 'label')} not scored"
            root.children.append(Box("unscored", BoxKind.PRUNED, skipped, "no more often right", step=self.steps))
        return root

    def counter(self, step: int) -> str:
        return f"{several(step, 'change')} scored"

    def caption(self, step: int, brief: bool = False) -> str:
        if 0 < step < self.steps:
            return ": ".join(self.details(step - 1)[:2])  # type: ignore[arg-type]
        how = "Each branch makes one change to the head, and shows what the whole list's score would gain or lose."
        improving = sum(change.improves for change in self.changes)
        outcome = f"{several(improving, 'change')} would gain on these rows." if improving else NO_GAIN
        return how if not step else outcome if brief else f"{how} {outcome}"

    def current(self, step: int) -> Hashable:
        return "head" if not step else "more" if step > self._max_shown else step - 1

    def leader(self, step: int) -> Hashable:
        return "head"

    def details(self, key: Hashable) -> Details:
        explanation, index = self.explanation, key[0] if isinstance(key, tuple) else key
        if index == "head":
            weights = explanation.blend._asdict()
            measures = ", ".join(f"{weights[name]:.0%} {words}" for name, words in MEASURES.items() if weights[name])
            text = f"The rule reaches {several(explanation.rows, 'training row')}. "
            text += f"The score is the weighted mean of {measures}."
            title = short(head_text(self._rule.head), 120)
            return Details(title, text, sums=(f"Score of the whole list = {explanation.value:.4f}",))
        if index == "more":
            return Details("Further changes", "They are folded to save space. Click the fold, or press Enter.")
        if not isinstance(index, int):
            return Details("The other labels", "None is right on more of the rule's rows than those that were scored.")
        change = self.changes[index]
        sums = [f"Score now: {explanation.value:.4f}", f"With the change: {explanation.value + change.gain:.4f}"]
        sums.append(f"Difference ≈ {_signed(change.gain)}")
        if change.penalty:
            sums.append(f"{'Penalty' if change.penalty > 0 else 'Penalty saved'}: {abs(change.penalty):.5f}")
        verdict = "On these rows, it would improve the list." if change.improves else "It would not improve the list."
        return Details(change.title, f"{change.facts} {verdict}", sums=tuple(sums))
