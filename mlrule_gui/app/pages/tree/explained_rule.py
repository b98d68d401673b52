"""One rule of a run, made ready to be explained: its steps, its rows, and how its head was chosen."""

from dataclasses import dataclass

from msgspec.structs import replace

from mlrule_gui.app import kernels
from mlrule_gui.app.pages.tree.head_diagram import HeadDiagram
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.tree.diagram import Diagram
from mlrule_gui.app.widgets.tree.formulas import setting_text
from mlrule_gui.app.widgets.tree.narration import NarratedSearch
from mlrule_gui.app.widgets.tree.numbers import decimal_text
from mlrule_gui.app.widgets.tree.search_diagram import SearchDiagram
from mlrule_gui.engine.compact.cuts import cut_for, flagged_label
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.lab.examples import LabExample
from mlrule_gui.engine.lab.matrices import submatrix_for_lab
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.seco.covering.removal import Covering
from mlrule_gui.engine.seco.explain import replay
from mlrule_gui.engine.seco.explain.trace import HeadProblem, best_head
from mlrule_gui.engine.seco.settings import SEARCHES, SeCoSettings
from mlrule_gui.engine.table import Examples

MAX_NAMED = 6
AS_LEARNED = "learned"  # in place of one of the thesis's searches
CHOSEN, NOW = "How this head was chosen", "Best head for this body now"
THESIS = "The thesis's search for this body"


def uncounted(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    return tuple(replace(rule, counts=(), rates=(), rows=0) for rule in rules)


def present_first(rule: Rule) -> tuple[LabelValue, ...]:
    """The head in the order for a text that may be cut short."""
    return tuple(sorted(rule.head, key=lambda literal: not literal.value))


def first_to_show(rules: tuple[Rule, ...]) -> int:
    """The first rule with a multi-label head, if any: at best one with conditions that predicts several labels."""
    interest = [(len(rule.head) > 1, bool(rule.body), sum(value for _, value in rule.head) > 1) for rule in rules]
    return interest.index(max(interest))


@dataclass(frozen=True, eq=False)
class ExplainedRule:
    run: NamedRun
    index: int
    examples: Examples
    covering: Covering  # the rows as the earlier rules left them
    settings: SeCoSettings  # of the head searches that are shown
    text: str
    steps: tuple[str, ...]
    same_rows: bool  # as the list was learned from
    replayed: bool  # the searches that are shown are those that the learner ran
    origin: str  # how the head was chosen, and so what a head search can tell of it
    as_learned: HeadDiagram | None  # the default learner's own choice, if the rule tells it

    @classmethod
    def of(cls, run: NamedRun, index: int, control: Control) -> "ExplainedRule | None":
        examples, rule, learner = (run.training or run.row_sets[0]).examples, run.rules[index], run.run.settings
        searched = rule.origin == "searched" and replay.searches_heads(learner, examples)
        if searched and not kernels.wait_for("seco", control):
            return None
        covering = replay.covering_before(run.decision_list, examples, learner, index)
        settings, same_rows = replay.search_settings(learner), examples.fingerprint == run.run.fingerprint
        if isinstance(learner, CompactSettings):  # whose heads never rule a label out
            settings = replace(settings, targets="present")
        obstacle = (
            _why_not_replayed(run, index, covering, examples, settings)
            if searched
            else _other_origin(run, rule, examples, settings)
        )
        origin = obstacle or (
            "After each condition, the learner searched the best head for the body. This is that search, run again "
            f"on the rows as the earlier rules left them. Heads are scored by: {setting_text(settings)}."
        )
        stages, table = replay.stages(rule), covering.examples.table
        steps = [str(body[-1].rounded(table)) if body else "no condition" for body in stages]
        if not obstacle:
            steps = [f"{decimal_text(step.value)} with {text}" for text, step in zip(steps, rule.steps, strict=True)]
        text = replace(rule, head=present_first(rule)[:MAX_NAMED], stops=False).text(table)
        text += f" and {len(rule.head) - MAX_NAMED} more" * (len(rule.head) > MAX_NAMED) + " STOP" * rule.stops
        own = _as_learned(run, rule)
        return cls(run, index, examples, covering, settings, text, tuple(steps), same_rows, not obstacle, origin, own)

    @property
    def rule(self) -> Rule:
        return self.run.rules[self.index]

    def problem(self, step: int) -> HeadProblem:
        return replay.head_problem(self.covering, replay.stages(self.rule)[step])

    def story(self, search: str) -> tuple[str, str]:
        """A heading and a few sentences on what the tree of this search has to do with the rule."""
        if search == AS_LEARNED:
            return CHOSEN, self._learners_story()
        if isinstance(self.run.run.settings, CompactSettings):
            return THESIS, self.origin
        unproven = "The rule's head is not proven best: its search ran out of budget. " * (not self.rule.proven)
        if self.replayed and search != self.settings.head_search:
            used = SEARCHES[self.settings.head_search]
            return "Another search for this body", f"{unproven}The learner used “{used}”. This is the same body."
        return CHOSEN if self.replayed else NOW, unproven + self.origin

    def _learners_story(self) -> str:
        rule, recorded = self.rule, self.rule.head_search is not None
        sentences = (
            (recorded, "This is the learner's own record. Its score is a sum over labels, so one level is enough."),
            (recorded and rule.stops, "A stopping rule decides every label, so only the cuts matter."),
            (not recorded, "The learner searched for the conditions. The head follows from the rule's rates."),
            (
                rule.synthetic,
                f"{several(rule.synthetic, 'synthetic row')}, labelled by a forest, took part in choosing the rule."
                + " The figures here count them too." * recorded,
            ),
            (
                getattr(self.run.run.settings, "max_flagged", None) is not None,
                "The budget then settled which rows are flagged.",
            ),
            (self.run.edits or not self.same_rows, "The list or the rows have changed since."),
        )
        return " ".join(sentence for applies, sentence in sentences if applies)

    def search(self, step: int, search: str, control: Control) -> Diagram | None:
        if search == AS_LEARNED:
            return self.as_learned
        if not kernels.wait_for("seco", control):
            return None
        return SearchDiagram(NarratedSearch(self.problem(step), replace(self.settings, head_search=search)))

    def exercise(self, step: int, search: str, control: Control) -> LabExample | None:
        """For the lab, which has no head bias and no tolerance."""
        if not kernels.wait_for("seco", control):
            return None
        problem, plain = self.problem(step), replace(self.settings, head_bias=1.0, head_tolerance=0.0)
        own = tuple((self.examples.labels.index(label), int(value)) for label, value in self.rule.head)
        part, cuts = submatrix_for_lab(problem, best_head(problem, self.settings)[0] if self.replayed else own)
        search = "auto" if search == AS_LEARNED else search
        dropped = "The lab leaves out the head bias and tolerance." * (plain != self.settings)
        note = f"Rule {self.index + 1} of {self.run.name}, step {step}. {cuts or 'Nothing was cut.'} {dropped}"
        return LabExample.of(f"Rule {self.index + 1}", part, replace(plain, head_search=search), note.strip())


def _as_learned(run: NamedRun, rule: Rule) -> HeadDiagram | None:
    model, settings = run.decision_list, run.run.settings
    if rule.origin != "selected" or not isinstance(settings, CompactSettings):
        return None
    if rule.head_search:
        return HeadDiagram.of_search(rule, model.labels, rule.head_search)
    if label := flagged_label(model):
        return HeadDiagram.of_cut(rule, label, cut_for(model, label, settings))
    return HeadDiagram.of_classes(rule, model.labels) if model.exclusive and rule.rates else None


def _why_not_replayed(run: NamedRun, index: int, covering: Covering, examples: Examples, settings: SeCoSettings) -> str:
    """Why the search of a searched rule cannot be replayed; empty if it can."""
    rules, learned = uncounted(run.rules), uncounted(getattr(run.learned and run.learned.model, "rules", ()))
    rule, now = rules[index], "The tree shows the best head for its body now, which need not be the rule's."
    if examples.fingerprint != run.run.fingerprint:
        return f"The learner searched this head, but on other rows or labels than those that are open. {now}"
    head, value = best_head(replay.head_problem(covering, rule.body), settings)
    same = [(examples.labels[q], predicted) for q, predicted in head] == list(rule.head)
    moved = rule in learned and learned[: learned.index(rule)] != rules[:index]
    if moved or not same or not rule.steps or abs(value - rule.steps[-1].value) > 1e-9:
        return f"The learner searched this head, but the rules before it have changed since. {now}"
    return ""


def _other_origin(run: NamedRun, rule: Rule, examples: Examples, settings: SeCoSettings) -> str:
    if rule.origin == "edited":
        how = "This rule was written or changed by hand."
    elif rule.origin == "selected":
        how = "The learner chose this head by its effect on the whole list, which is another measure."
    elif examples.exclusive or run.run.settings.learner == "powerset":
        how = "No head was searched: each label set, the rarest first, was fixed as a head, and a body grown for it."
    elif not rule.steps:
        how = "No head was searched: this last rule gives each label the value of most rows that are left."
    else:
        how = "No head was searched: one label was fixed as the head first, and the body was then grown for it."
    return f"{how} The tree shows what a head search finds for its body now, scored by: {setting_text(settings)}."
