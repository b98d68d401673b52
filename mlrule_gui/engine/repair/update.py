"""The fewest edits that repair a list on new rows.

    while some rule, or some label's unset cells, are wrong more often than then, beyond chance:
        search the edits of the rules that could mend those errors, and new rules for them
        make the best supported one, if that is beyond chance too and would not have helped then as well
    while some other threshold or set fits the new rows, and the errors that it mends are clearly new:
        take it
    take back each edit that the others have made needless

The second loop finds a small move, which a large rule's counts hide. A list that was never perfect is left alone while
nothing changes.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.analysis.changes import changed_rows
from mlrule_gui.engine.analysis.coverage import rule_rows
from mlrule_gui.engine.analysis.figures import FEW_ROWS
from mlrule_gui.engine.conditions import UNSET, Category, Threshold
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.repair.bodies import CUTS
from mlrule_gui.engine.repair.check import (
    LEVEL,
    MIN_CHANGE,
    ListCheck,
    Reference,
    RuleCheck,
    compare,
    design_effect,
    log_likelihood_ratio,
    luck,
    worsening,
)
from mlrule_gui.engine.repair.edits import Edit, EditSearch, coded_for
from mlrule_gui.engine.repair.losses import Losses, evidence, implied_miss_costs
from mlrule_gui.engine.repair.tallies import counted_tallies
from mlrule_gui.engine.rules import NO_RULE, DecisionList, LabelValue, Rule
from mlrule_gui.engine.sampling import sample_rows
from mlrule_gui.engine.table import Examples, Table

MIN_SUPPORT = math.log(1 / LEVEL)
MIN_SHARE = 0.25  # of the rows that an edit changes, this share must be among those that got worse
GROWTH_DISCOUNT = 0.5  # an edit that lengthens the list needs twice the support of one that does not
MOST_REFITTED = 60  # rules; the search of all of them grows with the square of their number
MOST_STOPS = 3  # of the rules that only stop the wrong rows, so many are tried


class Review(NamedTuple):
    """Whether a list still holds, and how to repair it."""

    check: ListCheck
    edits: list[Edit]  # in the list's order. Each applies to the list as it is, and has its own effect alone.


def review(
    model: DecisionList,
    reference: Reference,
    rows: Examples | Table,
    forbidden: Collection[str] = (),
    control: Control | None = None,
) -> Review:
    """Pinned rules are not edited. Without known labels there are no edits."""
    control = control or Control()
    check = compare(model, reference, rows, control)
    if not isinstance(rows, Examples):
        return Review(check, [])
    model = model.with_categories_of(rows.table)
    rows = coded_for(model, rows)
    if reference.examples:  # an edit is tried on those too
        forbidden = {*forbidden, *(rows.table.index.keys() - reference.examples.table.index.keys())}
    picks = sample_rows(rows)
    sample = rows if len(picks) == len(rows) else rows.take(picks)
    costs = implied_miss_costs(model, sample.table)
    steps = _steps(model, reference, sample, forbidden, costs, control)
    if edits := _pruned(model.rules, _merged(model.rules, steps), Losses(sample, costs, control)):
        whole = EditSearch(model, rows, forbidden, control, costs)
        edits = [whole.measured(edit.place, edit.before, edit.after, edit.words) for edit in edits]
    blamed = {edit.place for edit in edits if edit.before is not None}
    if not edits and any(rule.pinned for rule in model.rules):  # a pin must not hide a moved threshold
        search = EditSearch(model, sample, forbidden, control, costs)
        refit = _best_refit(model, reference, sample, search, of_pinned=True)
        blamed = {refit.place} if refit else set()
    rules = [found._replace(is_blamed=index in blamed) for index, found in enumerate(check.rules)]
    return Review(check._replace(rules=rules), edits)


def with_edits(rules: tuple[Rule, ...], edits: list[Edit]) -> tuple[Rule, ...]:
    """`edits` are some of a `Review`'s, in its order."""
    for edit in reversed(edits):
        rules = edit.applied(rules)
    return rules


def counted_on(model: DecisionList, examples: Examples) -> DecisionList:
    """With the counts and rates of new rows. A rule that decides too few of them keeps the rates that it has."""
    fresh = model.counted(examples)
    pairs = zip(model.rules, fresh.rules, strict=True)
    rules = tuple(replace(new, rates=old.rates) if old.rates and new.rows < FEW_ROWS else new for old, new in pairs)
    return replace(fresh, rules=rules, counted_rows=examples.weighted_count)


def _worsened(check: ListCheck) -> list[int | str]:
    """The rules by their index, and the unset cells by their label."""
    found: list[tuple[int | str, RuleCheck]] = [*enumerate(check.rules), *check.unset.items()]
    return [tier for tier, own in found if own.precision and own.precision.fell]


def _steps(
    model: DecisionList,
    reference: Reference,
    examples: Examples,
    forbidden: Collection[str],
    costs: np.ndarray,
    control: Control,
) -> Iterator[Edit]:
    """Each edit applies to the list that those before it leave."""
    hopeless: set[Rule | str] = set()
    while not control.stopped:
        search = EditSearch(model, examples, forbidden, control, costs)
        worsened = _worsened(compare(model, reference, examples, control))
        repairs = _repairs(model, reference, examples, search, worsened, hopeless)
        if (best := next(repairs, None) or _best_refit(model, reference, examples, search)) is None:
            return
        yield best
        model = replace(model, rules=best.applied(model.rules))
        reference = reference.renaming(best.before, best.after) if best.before and best.after else reference


def _repairs(
    model: DecisionList,
    reference: Reference,
    examples: Examples,
    search: EditSearch,
    worsened: list[int | str],
    hopeless: set[Rule | str],
) -> Iterator[Edit]:
    """For each in turn, the best first. What no edit mends is added to `hopeless`, and is not searched again."""
    tiers = {tier: _rows_of(model, examples, tier) for tier in worsened}
    suspects = np.unique(np.concatenate([np.empty(0, np.intp), *tiers.values()]))
    for tier, rows in tiers.items():
        if (key := tier if isinstance(tier, str) else model.rules[tier]) not in hopeless:
            heads, indices = _leads(model, examples, search, tier, rows)
            found = [*search.new_rules(suspects, heads=heads), *chain.from_iterable(map(search.of_rule, indices))]
            for edit in sorted(found, key=_merit, reverse=True):
                is_to_the_point = np.isin(edit.rows, suspects).mean() >= MIN_SHARE
                if edit.support > MIN_SUPPORT and is_to_the_point and not _helped_then(model, edit, reference):
                    yield edit
            hopeless.add(key)


def _merit(edit: Edit) -> tuple[float, int]:
    """Of two rules whose edits do the same, the later is taken, since the earlier would swallow it."""
    before, after = (len(rule.body) if rule else -1 for rule in (edit.before, edit.after))
    return round(edit.support * (GROWTH_DISCOUNT if after > before else 1), 6), edit.place if edit.before else 0


def _best_refit(
    model: DecisionList, reference: Reference, examples: Examples, search: EditSearch, of_pinned: bool = False
) -> Edit | None:
    """The best other threshold or set that a change in the rows calls for.

    That it fits better proves no change: given enough rows, nearly any list can be improved.
    """
    indices = [
        index
        for index, rule in enumerate(model.rules)
        if any(isinstance(test, Threshold | Category) for test in rule.body) and rule.pinned == of_pinned
    ]
    if not 0 < len(indices) <= MOST_REFITTED:
        return None
    effect, now = design_effect(model, examples), counted_tallies(model, examples)
    bound = math.log(len(indices) * CUTS / LEVEL) * effect
    found = [edit for index in indices for edit in search.of_rule(index, only_refits=True) if edit.support > bound]
    for edit in sorted(found, key=_merit, reverse=True):
        if edit.better + edit.worse < MIN_CHANGE * max((tally.cells for tally in now.rules[edit.place]), default=0):
            continue
        if reference.examples:
            _, novelty = _effect_then(model, edit, reference.examples)
        else:  # if the counts show that the errors which it mends are new, it is taken to have gained nothing then
            then = reference.tallies_for(model.rules)
            edited = counted_tallies(replace(model, rules=edit.applied(model.rules)), examples)
            are_new = worsening(then, now) - worsening(then, edited) > math.log(len(found) / LEVEL) * effect
            novelty = are_new * edit.support * then.rows / (then.rows + now.rows)
        if novelty > bound + luck(model.rules[edit.place]) * reference.is_training:
            return edit
    return None


def _rows_of(model: DecisionList, examples: Examples, tier: int | str) -> np.ndarray:
    if isinstance(tier, str):
        return np.flatnonzero(model.walk(examples.table).states[model.labels.index(tier)] == UNSET)
    return rule_rows(model, examples, tier).decides


def _leads(
    model: DecisionList, examples: Examples, search: EditSearch, tier: int | str, rows: np.ndarray
) -> tuple[list[LabelValue], list[int]]:
    """The literals that its rows need, and the rules to edit: itself, those that set these labels, and stops."""
    if isinstance(tier, str):
        wrong = rows[examples.truth[rows, model.labels.index(tier)] == 1]
        stops = Counter(model.explain(examples.table.take(wrong)).stopped_by.tolist()).most_common(MOST_STOPS)
        heads, culprits = [LabelValue(tier, 1)], {index for index, _ in stops if index != NO_RULE}
    else:
        own = {label for label, _ in model.rules[tier].head} if not model.exclusive else ()
        heads, culprits = search.commonest_errors(rows, own), {tier}
    labels = {label for label, _ in heads}
    setting = {index for index, rule in enumerate(model.rules) if any(label in labels for label, _ in rule.head)}
    return heads, [index for index in sorted(culprits | setting) if not model.rules[index].pinned]


def _effect_then(model: DecisionList, edit: Edit, earlier: Examples) -> tuple[bool, float]:
    """Whether it makes more of the earlier rows better than worse, and the evidence that it helps more now."""
    then = changed_rows(model, replace(model, rules=edit.applied(model.rules)), earlier)
    helps_more = edit.better * then.worse > then.better * edit.worse
    shares = ((each.better, each.better + each.worse) for each in (then, edit))
    return then.better > then.worse, log_likelihood_ratio(*shares) * helps_more


def _helped_then(model: DecisionList, edit: Edit, reference: Reference) -> bool:
    """Whether the edit improves the list rather than repairs it. That can only be told with the earlier rows."""
    helped, novelty = _effect_then(model, edit, reference.examples) if reference.examples else (False, 0)
    return helped and novelty < MIN_SUPPORT


def _merged(rules: tuple[Rule, ...], steps: Iterable[Edit]) -> list[Edit]:
    """The steps as one edit per rule of the original list that they change, and one per new rule."""
    slots = [Edit(place, rule, rule, "") for place, rule in enumerate(rules)]
    for step in steps:
        present = [k for k, slot in enumerate(slots) if slot.after is not None]
        at = present[step.place] if step.place < len(present) else len(slots)
        if step.before is None:
            slots.insert(at, step._replace(place=slots[at].place if at < len(slots) else len(rules)))
        else:
            slot = slots[at]
            words = step.words if step.after is None else "; ".join(filter(None, [slot.words, step.words]))
            slots[at] = slot._replace(after=step.after, words=slot.words if slot.before is None else words)
    changed = (slot for slot in slots if slot.before != slot.after)
    return [edit._replace(after=edit.after and replace(edit.after, counts=(), rates=())) for edit in changed]


def _pruned(rules: tuple[Rule, ...], edits: list[Edit], losses: Losses) -> list[Edit]:
    """Without those that add no more than chance to the others."""
    while edits:
        loss = losses.of(with_edits(rules, edits))
        others = [edits[:k] + edits[k + 1 :] for k in range(len(edits))]
        worth = [evidence(losses.of(with_edits(rules, rest)) - loss) for rest in others]
        if min(worth) > MIN_SUPPORT:
            break
        edits = others[int(np.argmin(worth))]
    return edits
