"""Why a rule has its head: the list's objective on the training rows, with each change that the learner tries."""

from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.compact.objective import LITERAL_COST, STOP_COST, Blend, Tally, price_for
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Examples

OFFERED = 12  # labels outside the head that are scored, those most often right first


class Choice(NamedTuple):
    """A literal that the head holds, or could."""

    literal: LabelValue
    in_head: bool
    right: int  # training cells that it sets, or would set, right
    wrong: int
    gain: float  # the objective with it less that without, or for a swap, less that with the rule's class
    change: Literal["add", "drop", "swap"]  # leads from the rule's head to `head`
    head: tuple[LabelValue, ...]
    value: float  # the objective with `head`


class HeadExplanation(NamedTuple):
    """Every figure is of real training rows. The objective lies below 1, and higher is better."""

    value: float  # of the list as it is
    rows: int  # that reach the rule and match its body
    choices: tuple[Choice, ...]  # the head's literals, then others by falling gain
    unscored: int  # further labels, which are right on no more rows than any scored one outside the head
    stop_gain: float  # the objective with STOP less that without
    literal_price: float  # what a further literal must gain, on the rows of the search
    stop_price: float
    blend: Blend
    synthetic: int  # made-up rows that took part in the choice
    exclusive: bool

    @property
    def method(self) -> str:
        """How the head was chosen, for the user."""
        text = (
            "The learner tries the classes most often true on the rule's rows, and keeps the best for the whole list."
        )
        if not self.exclusive:
            text = (
                "The learner tries adding the labels most often missed on the rule's rows, and dropping each label. "
                "It keeps a change if the whole list then scores better, after a small price per label."
            )
        if self.synthetic:
            text += (
                f" {self.synthetic:,} synthetic rows took part in that choice. The figures here count real rows only, "
                "so a change may gain here and still have been refused."
            )
        return text


def explain_head(
    model: DecisionList, index: int, examples: Examples, settings: CompactSettings, control: Control | None = None
) -> HeadExplanation:
    """Score the list with each one-step change to a rule's head. After a stop, some choices are lacking."""
    rule, blend = model.rules[index], Blend.of(settings.optimize, examples.truth)
    walk = model.walk(examples.table, index)
    rows = walk.reaches(rule.body).nonzero()[0]
    unset = walk.states[:, rows] < 0
    for later in model.rules[index:]:
        walk.apply(later)
    reached, prediction = examples.take(rows), walk.prediction()
    whole, own = Tally.of(examples.truth, prediction), Tally.of(reached.truth, prediction[rows])

    def value_with(changed: Rule) -> float:
        """Only the rows that the rule reaches can change."""
        variant = replace(model, rules=(*model.rules[:index], changed, *model.rules[index + 1 :]))
        return whole.exchanged(own, Tally.of(reached.truth, variant.predict(reached.table))).value(blend)

    now, cells = whole.value(blend), unset.sum(axis=1)
    ones = (unset & (reached.truth_by_label != 0)).sum(axis=1)

    def choice(literal: LabelValue) -> Choice:
        q, in_head = walk.label_index[literal.label], literal in rule.head
        right = int(ones[q] if literal.value else cells[q] - ones[q])
        change: Literal["add", "drop", "swap"] = "drop" if in_head else "swap" if model.exclusive else "add"
        kept = tuple(other for other in rule.head if other != literal and change != "swap")
        head = kept if in_head else (*kept, literal)
        value = value_with(replace(rule, head=head))
        gain = now - value if in_head else value - now
        return Choice(literal, in_head, right, int(cells[q]) - right, gain, change, head, value)

    named = {literal.label for literal in rule.head}
    outside = [LabelValue(model.labels[q], 1) for q in np.argsort(-ones, kind="stable") if model.labels[q] not in named]
    choices = [choice(literal) for literal in (*rule.head, *outside[:OFFERED]) if not (control and control.stopped)]
    choices.sort(key=lambda found: (not found.in_head, -found.gain))
    stop_gain = (value_with(replace(rule, stops=not rule.stops)) - now) * (-1 if rule.stops else 1)
    price = price_for(len(examples), rule.synthetic)
    return HeadExplanation(
        value=now,
        rows=len(rows),
        choices=tuple(choices),
        unscored=len(outside[OFFERED:]),
        stop_gain=stop_gain,
        literal_price=price * LITERAL_COST,
        stop_price=price * STOP_COST,
        blend=blend,
        synthetic=rule.synthetic,
        exclusive=model.exclusive,
    )
