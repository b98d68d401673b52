"""Rebuilds what the learner saw when it grew a rule, since a model does not store its searches."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from mlrule_gui.engine.conditions import UNSET, Condition
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.seco.body_search.beam import BeamSearch, literals_of
from mlrule_gui.engine.seco.body_search.next_rule import binary_counter
from mlrule_gui.engine.seco.covering.removal import Covering
from mlrule_gui.engine.seco.explain.trace import HeadProblem
from mlrule_gui.engine.seco.scoring.counts import LabelCounter
from mlrule_gui.engine.seco.scoring.heuristic import fixed_head_heuristic, heuristic_of
from mlrule_gui.engine.seco.settings import GrowthSettings, SeCoSettings
from mlrule_gui.engine.settings import Settings
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.threads import ThreadPool

FIGURE_1 = SeCoSettings("hamming", evaluation="independent", targets="present", head_search="prune")
"""The setting of the thesis's first figure. Its values rise and fall along a branch, and pruning is exact in it."""

MOST_LABELS = 8  # in a search that is shown in place of the learner's own


class Alternative(NamedTuple):
    """A condition that a step could have added, with the rule that it would have given."""

    condition: Condition
    head: tuple[LabelValue, ...]
    value: float
    covered: int


def searches_heads(settings: Settings, examples: Examples) -> bool:
    """Whether this learner finds a head for each body. The others fix the head first, or choose it otherwise."""
    return isinstance(settings, SeCoSettings) and settings.heads == "multi" and not examples.exclusive


def search_settings(settings: Settings) -> SeCoSettings:
    """The settings under which to show a head search for a rule of any learner."""
    if isinstance(settings, SeCoSettings):
        return settings
    return SeCoSettings(**asdict(settings)) if isinstance(settings, GrowthSettings) else SeCoSettings()


def stages(rule: Rule) -> list[tuple[Condition, ...]]:
    """The body after each step, from the empty one on. A rule that was not searched gains its conditions in order."""
    grown = [step.condition for step in rule.steps if step.condition] if rule.origin == "searched" else rule.body
    return [tuple(grown[:length]) for length in range(len(grown) + 1)]


def covering_before(
    model: DecisionList, examples: Examples, settings: Settings, index: int, control: Control | None = None
) -> Covering:
    """The training rows as the rules before `index` left them. `examples` must have the model's labels."""
    table = examples.table.matching(model.needed_columns())
    covering = Covering(replace(examples, table=table), search_settings(settings), control or Control())
    for rule in model.rules[:index]:
        covering.cover(rule)
    return covering


def head_problem(covering: Covering, body: tuple[Condition, ...], *, any_literal: bool = False) -> HeadProblem:
    """What a head search for the body looks at. Its rows are those of `covering.remaining`."""
    rows, examples = covering.remaining, covering.examples
    covered, states = covering.walk.reaches(body)[rows], covering.walk.states.T[rows]
    return HeadProblem(examples.labels, examples.truth[rows], covered, states, any_literal and bool(covered.any()))


def with_few_labels(problem: HeadProblem, rule: Rule) -> HeadProblem:
    """The rule's labels and the commonest others in the covered rows, the commonest first.

    A label with no open covered cell would tie with every head, so it is left out, unless all are so.
    """
    is_open, predicted = problem.is_open[problem.covered], dict(rule.head)
    ones = (problem.truth[problem.covered] & is_open).sum(axis=0, dtype=np.int64)
    by_frequency = np.lexsort((-problem.truth.sum(axis=0, dtype=np.int64), -ones))
    usable = by_frequency[is_open.any(axis=0)[by_frequency]].tolist() or by_frequency.tolist()
    kept = sorted(sorted(usable, key=lambda q: -predicted.get(problem.labels[q], -1))[:MOST_LABELS], key=usable.index)
    labels, states = tuple(problem.labels[q] for q in kept), None if problem.states is None else problem.states[:, kept]
    return HeadProblem(labels, problem.truth[:, kept], problem.covered, states, problem.any_literal)


def runners_up(
    model: DecisionList,
    examples: Examples,
    settings: GrowthSettings,
    index: int,
    control: Control,
    width: int = 4,
    *,
    one_more: bool = False,
) -> list[list[Alternative]]:
    """For each condition that grew a searched rule, the best candidates at that step, one per column.

    With `one_more`, also those for a step after the last.
    """
    rule, covering = model.rules[index], covering_before(model, examples, settings, index, control)
    truth, rows, label_tests = examples.truth_by_label, covering.remaining, np.unique(covering.literal_history)
    if head_is_searched := searches_heads(settings, examples):
        heuristic, counter = heuristic_of(search_settings(settings)), LabelCounter.of(truth, covering.walk.states)
    else:
        head = {covering.walk.label_index[label]: value for label, value in rule.head}
        if examples.exclusive or settings.learner == "powerset":
            positive = (examples.truth == [head.get(q, 0) for q in range(len(truth))]).all(axis=1)
        else:
            q, value = next(iter(head.items()))
            positive, rows = truth[q] == value, rows & (covering.walk.states[q] == UNSET)
        heuristic, counter = fixed_head_heuristic(settings), binary_counter(positive)
        label_tests = label_tests if settings.learner == "seco" and not examples.exclusive else label_tests[:0]
    with ThreadPool(1) as pool:
        search = BeamSearch(covering, heuristic, pool)
        parent, steps = search.start(counter, rows, label_tests), []
        conditions = stages(rule)[-1]
        for taken in (*conditions, None) if one_more else conditions:
            if parent is None:
                break
            steps.append(
                [
                    Alternative(
                        condition,
                        literals_of(child.head, examples.labels) if head_is_searched else rule.head,
                        child.value,
                        int(np.count_nonzero(child.covered)),
                    )
                    for child in search.refinements(parent, width, better_only=False)
                    if (condition := child.steps[-1].condition)
                ]
            )
            parent = search.refine(parent, taken) if taken else None
    return steps
