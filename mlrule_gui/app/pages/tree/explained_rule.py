"""One rule of a run, made ready to be explained: its steps, its rows, and the searches that can be shown for it."""

from dataclasses import dataclass

from msgspec.structs import replace

from mlrule_gui.app import kernels
from mlrule_gui.app.pages.tree import origins
from mlrule_gui.app.pages.tree.condition_search import search_conditions
from mlrule_gui.app.pages.tree.head_diagram import HeadDiagram
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.tree.diagram import Diagram
from mlrule_gui.app.widgets.tree.formulas import setting_text
from mlrule_gui.app.widgets.tree.narration import DESCENTS, NarratedSearch, present_first
from mlrule_gui.app.widgets.tree.numbers import decimal_text
from mlrule_gui.app.widgets.tree.search_diagram import SearchDiagram
from mlrule_gui.engine.compact.cuts import cut_for, flagged_label
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.lab.examples import LabExample
from mlrule_gui.engine.lab.matrices import submatrix_for_lab
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import Rule
from mlrule_gui.engine.seco.covering.removal import Covering
from mlrule_gui.engine.seco.explain import replay
from mlrule_gui.engine.seco.explain.trace import Head, HeadProblem, best_head, trace_search
from mlrule_gui.engine.seco.scoring.heuristic import Method, heuristic_of
from mlrule_gui.engine.seco.settings import SEARCHES, SeCoSettings
from mlrule_gui.engine.table import Examples

MAX_NAMED = 6
AS_LEARNED, CONDITIONS = "learned", "conditions"  # in place of one of the thesis's head searches
CHOSEN, NOW = "How this head was chosen", "Best head for this body now"
THESIS = "The thesis's pruned search for this body"


def examples_of(run: NamedRun) -> Examples:
    return (run.training or run.row_sets[0]).examples


def has_heads_to_search(examples: Examples) -> bool:
    return len(examples.labels) > 1 and not examples.exclusive


@dataclass(frozen=True, eq=False)
class ExplainedRule:
    run: NamedRun
    index: int
    examples: Examples
    covering: Covering  # the rows as the earlier rules left them
    settings: SeCoSettings  # of the head searches that are shown
    text: str
    steps: tuple[str, ...]
    origin: str  # why the head searches that are shown are not the learner's own; empty if they are
    as_learned: HeadDiagram | None  # the default learner's own choice, if the rule tells it

    @classmethod
    def of(cls, run: NamedRun, index: int, control: Control) -> "ExplainedRule | None":
        examples, rule, learner = examples_of(run), run.rules[index], run.run.settings
        if has_heads_to_search(examples) and not kernels.wait_for("seco", control):
            return None
        covering = replay.covering_before(run.decision_list, examples, learner, index)
        settings = covering.settings if replay.searches_heads(learner, examples) else replay.FIGURE_1
        origin = origins.why_not_replayed(run, index, covering, examples) if has_heads_to_search(examples) else ""
        table = covering.examples.table
        steps = [str(body[-1].rounded(table)) if body else "no condition" for body in replay.stages(rule)]
        if rule.steps and not origin:
            steps = [f"{decimal_text(step.value)} with {text}" for text, step in zip(steps, rule.steps, strict=False)]
        text = replace(rule, head=present_first(rule.head, MAX_NAMED), stops=False).text(table)
        text += f" and {len(rule.head) - MAX_NAMED} more" * (len(rule.head) > MAX_NAMED) + " STOP" * rule.stops
        own = _as_learned(run, rule)
        return cls(run, index, examples, covering, settings, text, tuple(steps), origin, own)

    @property
    def rule(self) -> Rule:
        return self.run.rules[self.index]

    @property
    def searches(self) -> dict[str, str]:
        """Those that can be shown, with their names."""
        offered = SEARCHES if has_heads_to_search(self.examples) else {CONDITIONS: "Conditions"}
        return offered | ({AS_LEARNED: "As learned"} if self.as_learned else {})

    @property
    def first_search(self) -> str:
        """The learner's own if it goes deeper than single labels, or joins too many to follow. Else pruning."""
        if not has_heads_to_search(self.examples):
            return CONDITIONS
        is_deep = heuristic_of(self.settings).method in (*DESCENTS, Method.BRANCH_AND_BOUND)
        return self.settings.head_search if is_deep or len(self.rule.head) >= replay.MOST_LABELS else "prune"

    def problem(self, step: int, search: str = "auto") -> HeadProblem:
        """It has all labels for the learner's own setting, unless pruning would run out of budget on them."""
        is_figure = self.settings is replay.FIGURE_1  # the thesis's figures allow every head
        problem = replay.head_problem(self.covering, replay.stages(self.rule)[step], any_literal=is_figure)
        settings = replace(self.settings, head_search=search)
        if is_figure or (
            search == "prune" and settings != self.settings and not trace_search(problem, settings).proven
        ):
            return replay.with_few_labels(problem, self.rule)
        return problem

    def head_in(self, problem: HeadProblem) -> Head:
        """The rule's head as the searches would write it. Empty if the problem lacks one of its labels."""
        head = [literal for literal in self.rule.head if literal.value or self.settings.targets == "both"]
        if any(label not in problem.labels for label, _ in head):
            return ()
        return tuple(sorted((problem.labels.index(label), int(value)) for label, value in head))

    def heading(self, search: str) -> str:
        if search == CONDITIONS:
            return "The search over conditions"
        if search == AS_LEARNED or (not self.origin and search == self.settings.head_search):
            return CHOSEN
        if self.origin and self.settings is not replay.FIGURE_1:
            return NOW
        return THESIS if search == "prune" else "Another search for this body"

    def search(self, step: int, search: str, control: Control) -> Diagram | None:
        if search == CONDITIONS:
            return search_conditions(self.run, self.index, self.examples, control)
        if search == AS_LEARNED:
            return self.as_learned
        problem, is_whole_body = self.problem(step, search), step == len(self.steps) - 1
        narrated = NarratedSearch(problem, replace(self.settings, head_search=search))
        diagram = SearchDiagram(narrated, self.head_in(problem) if is_whole_body else ())
        diagram.note = self._note(narrated, is_whole_body)
        return diagram

    def _note(self, narrated: NarratedSearch, is_whole_body: bool) -> str:
        """What a head search has to do with the rule."""
        problem, best, is_own = narrated.problem, narrated.trace.best, narrated.settings == self.settings
        if self.settings is replay.FIGURE_1:
            relation = origins.difference(problem, best, self.rule) if is_whole_body and best else ""
        elif self.origin:
            relation = "So the best head now need not be the rule's."
        elif is_own:
            relation = "This is the learner's search, run again on the rows as the earlier rules left them."
        else:
            relation = f"The learner used “{SEARCHES[self.settings.head_search]}”, on the same rows."
        source = ", as in Figure 1 of Rapp's thesis (2016)" * (self.settings is replay.FIGURE_1)
        weights = ", without row weights" * (self.examples.weights is not None)
        some, labels = len(problem.labels), len(self.examples.labels)
        sentences = (
            f"{self.origin} {relation}".strip(),
            "The rule's head is not proven best: its search ran out of budget." * (not self.rule.proven),
            f"Value: {setting_text(self.settings)}{source}{weights}.",
            f"Labels: {some} of {labels:,}, the rule's and the commonest open ones." * (some < labels),
        )
        return "\n".join(filter(None, sentences))

    def lab_example(self, step: int, search: str, control: Control) -> LabExample | None:
        """For the lab, which has no head bias and no tolerance."""
        if not kernels.wait_for("seco", control):
            return None
        problem, plain = self.problem(step), replace(self.settings, head_bias=1.0, head_tolerance=0.0)
        part, cuts = submatrix_for_lab(
            problem, self.head_in(problem) if self.origin else best_head(problem, self.settings)[0]
        )
        search = "auto" if search == AS_LEARNED else search
        dropped = "The lab leaves out the head bias and tolerance." * (plain != self.settings)
        note = f"Rule {self.index + 1} of {self.run.name}, step {step}. {cuts or 'Nothing was cut.'} {dropped}"
        return LabExample.of(f"Rule {self.index + 1}", part, replace(plain, head_search=search), note.strip())


def _as_learned(run: NamedRun, rule: Rule) -> HeadDiagram | None:
    model, settings = run.decision_list, run.run.settings
    if rule.origin != "selected" or not isinstance(settings, CompactSettings):
        return None
    if rule.head_search:
        diagram = HeadDiagram.of_search(rule, model.labels, rule.head_search)
    elif label := flagged_label(model):
        diagram = HeadDiagram.of_cut(rule, label, cut_for(model, label, settings))
    elif model.exclusive and rule.rates:
        diagram = HeadDiagram.of_classes(rule, model.labels)
    else:
        return None
    diagram.note = origins.record_note(run, rule, examples_of(run).fingerprint == run.run.fingerprint)
    return diagram
