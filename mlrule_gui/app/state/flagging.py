"""Gives a run another cost of a miss, or a budget. All of this walks the rows, so it runs in a worker."""

from dataclasses import replace

from msgspec import structs

from mlrule_gui.app import kernels
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.engine.analysis import gains
from mlrule_gui.engine.analysis.rounding import Rounding
from mlrule_gui.engine.compact.cuts import flagged_label
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import Rule
from mlrule_gui.engine.table import Examples


def follows_settings(run: NamedRun, label: str) -> bool:
    """Whether its list is the label's risk tiers as its settings give them, so that new ones lose no edit or pin."""
    return (
        isinstance(run.run.settings, CompactSettings)
        and bool(run.rules and flagged_label(run.decision_list) == label)
        and all(rule.origin == "selected" and not rule.pinned for rule in run.rules)
        and bool(run.split and run.is_learned_from(run.split))
    )


def ranking_rows(run: NamedRun) -> Examples:
    """The rows whose rates rank the tiers."""
    return (run.training or run.row_sets[0]).examples


def with_settings(run: NamedRun, cost: float | None, budget: float | None, control: Control) -> NamedRun | None:
    """For a run that `follows_settings`: what a new fit gives with this cost or budget.

    Names and notes stay with their bodies. None if that list has no place for one of them.
    """
    changed = _refitted(run, cost, budget, control)
    notes = {frozenset(rule.body): {"name": rule.name, "note": rule.note} for rule in run.rules if rule.is_annotated}
    rules = tuple(structs.replace(rule, **notes.pop(frozenset(rule.body), {})) for rule in changed.rules)
    return None if notes else changed.with_model(structs.replace(changed.decision_list, rules=rules))


def _refitted(run: NamedRun, cost: float | None, budget: float | None, control: Control) -> NamedRun:
    assert isinstance(run.run.settings, CompactSettings)
    settings = structs.replace(run.run.settings, miss_cost=cost, max_flagged=budget)
    if budget is None and run.run.can_recut and not run.run.may_lack_a_tier:
        return replace(run, run=run.run.recut(settings))
    if not kernels.wait_for(settings.learner, control):
        return run
    model = fit(ranking_rows(run), settings, control)
    return replace(run, run=structs.replace(run.run, settings=settings, model=model))


def with_heads(run: NamedRun, label: str, cost: float, what: str, rounding: Rounding) -> NamedRun:
    """For any run: as an edit of the unpinned rules' heads. The rules keep their rates, so their ranking stays."""
    run, examples = run.recounted(), ranking_rows(run)
    old, new = run.rules, gains.with_cost(run.decision_list, label, cost, examples).rules
    if new == old:
        return run

    def marked(rule: Rule) -> Rule:
        return structs.replace(rounding.rule(rule), origin="edited", steps=(), proven=True, head_search=None)

    edited = run.edited([rule if rule in old else marked(rule) for rule in new], what, guided=False).recounted()
    rules = list(edited.rules)
    for index, (before, after) in enumerate(zip(old, rules, strict=False)):
        if before.rows == after.rows and dict(after.head).keys() <= dict(before.rates).keys():
            rules[index] = structs.replace(after, rates=before.rates)
    return edited.with_model(structs.replace(edited.decision_list, rules=tuple(rules)))
