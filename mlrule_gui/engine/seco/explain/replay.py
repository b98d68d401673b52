"""Rebuilds what the learner saw when it grew a rule, since a model does not store its searches."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from mlrule_gui.engine.conditions import UNSET, Condition
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.seco.body_search.beam import BeamSearch, literals_of
from mlrule_gui.engine.seco.body_search.next_rule import NO_LABEL_TESTS, binary_counter
from mlrule_gui.engine.seco.covering.removal import Covering
from mlrule_gui.engine.seco.explain.trace import HeadProblem
from mlrule_gui.engine.seco.scoring.counts import LabelCounter
from mlrule_gui.engine.seco.scoring.heuristic import fixed_head_heuristic, heuristic_of
from mlrule_gui.engine.seco.settings import GrowthSettings, SeCoSettings
from mlrule_gui.engine.settings import Settings
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.threads import ThreadPool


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


def head_problem(covering: Covering, body: tuple[Condition, ...]) -> HeadProblem:
    """What a head search for the body looks at. Its rows are those of `covering.remaining`."""
    rows, examples = covering.remaining, covering.examples
    return HeadProblem(
        examples.labels, examples.truth[rows], covering.walk.reaches(body)[rows], covering.walk.states.T[rows]
    )


def runners_up(
    model: DecisionList, examples: Examples, settings: GrowthSettings, index: int, control: Control, width: int = 4
) -> list[list[Alternative]]:
    """For each condition that grew a searched rule, the best candidates at that step, one per column."""
    rule, covering = model.rules[index], covering_before(model, examples, settings, index, control)
    truth, rows, label_tests = examples.truth_by_label, covering.remaining, covering.label_tests()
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
        label_tests = label_tests if settings.learner == "seco" and not examples.exclusive else NO_LABEL_TESTS
    with ThreadPool(1) as pool:
        search = BeamSearch(covering, heuristic, pool)
        parent, steps = search.start(counter, rows, label_tests), []
        for body in stages(rule)[1:]:
            if parent is None:
                break
            steps.append(
                [
                    Alternative(
                        child.steps[-1].condition or body[-1],
                        literals_of(child.head, examples.labels) if head_is_searched else rule.head,
                        child.value,
                        int(np.count_nonzero(child.covered)),
                    )
                    for child in search.refinements(parent, width, better_only=False)
                ]
            )
            parent = search.refine(parent, body[-1])
    return steps
