"""What the walk says of each rule. This runs in a worker."""

from typing import NamedTuple

from mlrule_gui.engine.analysis.highlights import Highlight, head_label
from mlrule_gui.engine.analysis.row import RowWalk, brief_phrase
from mlrule_gui.engine.conditions import TextTest
from mlrule_gui.engine.conditions.bodies import combined
from mlrule_gui.engine.plurals import name_list
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.plots.style import short

_NAME_LETTERS, _NOTE_LETTERS = 60, 300


class RuleText(NamedTuple):
    body: str  # after the rule's name, and with long sets cut short
    highlights: list[Highlight]  # the body's keywords that the row has
    outcome: str  # and the note of a rule that matched

    @classmethod
    def of(cls, model: DecisionList, walk: RowWalk, index: int, is_marked: bool) -> "RuleText":
        rule, highlights, label = model.rules[index], [], head_label(model, index)
        body = f"{short(rule.name, _NAME_LETTERS)}: " * bool(rule.name)
        for number, part in enumerate(combined(rule.body)):
            phrase, found = brief_phrase(part, walk.row)
            blocks = isinstance(part, TextTest) and part.negated
            body += f" AND {phrase}" if number else f"IF {phrase}"
            start = len(body) - phrase.is_set - len(", ".join(phrase.values))
            for value in phrase.values:
                if is_marked and value in found:
                    highlights.append(Highlight(start, start + len(value), label, blocks))
                start += len(f"{value}, ")
        note = short(rule.note, _NOTE_LETTERS) * (walk.visits[index].status == "fired")
        return cls(body + "IF always" * (not rule.body), highlights, f"{_outcome(walk, index)}\n{note}".strip())


def _outcome(walk: RowWalk, index: int) -> str:
    """What the rule did to the row."""
    visit = walk.visits[index]
    if visit.status == "off":
        return "Switched off."
    if visit.status == "not reached":
        return "Not reached." if visit.failed else "Not reached, though it would have matched."
    if visit.status == "failed":
        text = visit.failed[0].failure(walk.row)
    else:
        actions = [
            f"{verb} {name_list(labels)}"
            for value, verb in ((1, "predicted"), (0, "ruled out"))
            if (labels := [literal.label for literal in visit.written if literal.value == value])
        ]
        if late := [label for label, _ in visit.too_late]:
            setters = {walk.set_by[label] for label in late}
            who = f"rule {min(setters) + 1}" if len(setters) == 1 else "earlier rules"
            actions.append(f"{who} had already set {name_list(late, 3)}")
        text = "; ".join([*actions, *["stopped the walk"] * (walk.stopped_by == index)]) or "matched"
    return f"{text[0].upper()}{text[1:]}."
