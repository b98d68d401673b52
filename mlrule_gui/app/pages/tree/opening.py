"""The rule that the page opens on when none is selected: the one whose tree shows the most."""

from mlrule_gui.app.pages.tree.condition_diagram import ConditionDiagram
from mlrule_gui.app.pages.tree.explained_rule import ExplainedRule, examples_of, has_heads_to_search
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.tree.search_diagram import SearchDiagram
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import Rule

MOST_TRIED, MOST_CELLS = 8, 2_000_000  # rules whose searches are compared; fewer if those read many cells


def most_instructive(run: NamedRun, control: Control) -> ExplainedRule | None:
    examples = examples_of(run)
    has_heads = has_heads_to_search(examples)
    promise = _promise_of_head if has_heads else _promise_of_body
    tried = sorted(range(len(run.rules)), key=lambda index: promise(run.rules[index]), reverse=True)
    cells = len(examples) * len(examples.labels if has_heads else examples.table.columns)
    count = min(MOST_TRIED, max(1, MOST_CELLS // max(cells, 1)))
    explained = (ExplainedRule.of(run, index, control) for index in tried[:count] if not control.stopped)
    return max(filter(None, explained), key=lambda each: _interest(each, control) if count > 1 else (), default=None)


def _promise_of_head(rule: Rule) -> tuple[float, ...]:
    """It has conditions, and predicts several labels, yet few enough to follow."""
    predicted = sum(value for _, value in rule.head)
    return bool(rule.body), min(predicted, 2), min(len(rule.head), 2), len(rule.head) <= 3


def _promise_of_body(rule: Rule) -> tuple[float, ...]:
    """It predicts a label, and has several conditions, yet few enough to follow."""
    return any(value for _, value in rule.head), min(len(rule.body), 2), len(rule.body) <= 4


def _interest(explained: ExplainedRule, control: Control) -> tuple[object, ...]:
    """The search ends where the learner did, and leaves much out on the way."""
    rule, diagram = explained.rule, explained.search(len(explained.steps) - 1, explained.first_search, control)
    if isinstance(diagram, ConditionDiagram):
        return _promise_of_body(rule), -sum(map(diagram.better_rivals, range(diagram.steps - 1)))
    assert isinstance(diagram, SearchDiagram)
    trace, problem = diagram.narrated.trace, diagram.narrated.problem
    pruned = 1 - trace.scored / trace.allowed if trace.allowed else 0
    return trace.best == explained.head_in(problem), pruned > 0, _promise_of_head(rule), pruned
