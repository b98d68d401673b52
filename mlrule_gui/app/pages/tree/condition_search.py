"""Finds the search over a rule's conditions: the learner's own where it can be run again, and else a retraced one."""

from mlrule_gui.app import kernels
from mlrule_gui.app.pages.tree.condition_diagram import GAIN, ConditionDiagram
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.engine.analysis.rival_conditions import MOST_RIVALS, Choice, GrowingBody
from mlrule_gui.engine.compact.cuts import flagged_label
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.seco.explain.replay import runners_up
from mlrule_gui.engine.seco.settings import HEURISTICS, GrowthSettings
from mlrule_gui.engine.table import Examples

REPLAYED = "This is the learner's own search, run again. It ends when no condition gives a better rule, or at a limit."
RETRACED = "It is retraced now, along the rule's own conditions. The gain is the squared error that a body saves."
OTHER_MEASURE = " The learner scores in its own way{}, so it may pass over a higher gain."


def search_conditions(run: NamedRun, index: int, examples: Examples, control: Control) -> ConditionDiagram:
    model, rule, settings = run.decision_list, run.rules[index], run.run.settings
    target = _target(model, rule)
    body = GrowingBody(model, examples, index, target)
    start = body.refinement()
    is_as_learned = run.is_as_learned and run.imitates is None and examples.fingerprint == run.run.fingerprint
    is_greedy = isinstance(settings, GrowthSettings) and settings.beam_width == 1 and bool(rule.steps)
    if is_as_learned and is_greedy and kernels.wait_for("seco", control):
        assert isinstance(settings, GrowthSettings)
        choices = _replayed(body, model, index, examples, settings, control)
        diagram = ConditionDiagram(
            start._replace(value=rule.steps[0].value), choices, str(target), HEURISTICS[settings.heuristic]
        )
        diagram.note = REPLAYED
    else:
        choices = body.retrace(getattr(settings, "forbid", ()), control)
        diagram = ConditionDiagram(start, choices, str(target), GAIN)
        learners_way = OTHER_MEASURE.format(", also on synthetic rows" * bool(rule.synthetic))
        diagram.note = RETRACED + learners_way * (rule.origin == "selected")
    return diagram


def _target(model: DecisionList, rule: Rule) -> LabelValue:
    """What a rate is of: the label that the list flags, or else what the rule predicts."""
    if label := flagged_label(model):
        return LabelValue(label, 1)
    return max(rule.head, key=lambda literal: literal.value, default=LabelValue(model.labels[0], 1))


def _replayed(
    body: GrowingBody, model: DecisionList, index: int, examples: Examples, settings: GrowthSettings, control: Control
) -> list[Choice]:
    found = runners_up(model, examples, settings, index, control, MOST_RIVALS, one_more=True)
    choices = []
    for step, others in zip([*model.rules[index].steps[1:], None], found, strict=False):
        condition = step and step.condition
        taken = body.refinement(condition)._replace(value=step.value) if step and condition else None
        rivals = [
            body.refinement(each.condition)._replace(value=each.value) for each in others if each.condition != condition
        ]
        choices.append(Choice(taken, rivals))
        if condition:
            body.add(condition)
    return choices
