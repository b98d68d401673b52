"""Where a rule's head came from, and so what a head search can tell about it, in words."""

from msgspec.structs import replace

from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.engine.plurals import name_list, several
from mlrule_gui.engine.rules import Rule
from mlrule_gui.engine.seco.covering.removal import Covering
from mlrule_gui.engine.seco.explain import replay
from mlrule_gui.engine.seco.explain.trace import Head, HeadProblem, best_head
from mlrule_gui.engine.table import Examples
from mlrule_gui.plots.style import short

MAJORITY = "This search takes the labels that at least half of the covered rows have"


def uncounted(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """Without what has no bearing on a search."""
    return tuple(replace(rule, counts=(), rates=(), rows=0, name="", note="", pinned=False) for rule in rules)


def why_not_replayed(run: NamedRun, index: int, covering: Covering, examples: Examples) -> str:
    """Why no search that is run now is the learner's own; empty if one is."""
    rules, learned = uncounted(run.rules), uncounted(getattr(run.learned and run.learned.model, "rules", ()))
    rule = rules[index]
    if rule.origin == "edited":
        return "This rule was written or changed, by hand or by an update."
    if rule.origin == "selected":
        synthetic = ", with synthetic rows" * bool(rule.synthetic)
        how = "weighed each label's effect on the whole list" if rule.head_search else "chose the head in another way"
        return f"The learner {how}{synthetic}."
    if not replay.searches_heads(run.run.settings, examples):
        return "No head was searched: " + (
            "the learner fixed it first, and then grew a body." if rule.steps else "this is the list's default rule."
        )
    if examples.fingerprint != run.run.fingerprint:
        return "The learner searched this head, but on other rows or labels than those that are open."
    head, value = best_head(replay.head_problem(covering, rule.body), covering.settings)
    same = [(examples.labels[q], predicted) for q, predicted in head] == list(rule.head)
    moved = rule in learned and learned[: learned.index(rule)] != rules[:index]
    if moved or not same or not rule.steps or abs(value - rule.steps[-1].value) > 1e-9:
        return "The learner searched this head, but the rules before it have changed since."
    return ""


def difference(problem: HeadProblem, best: Head, rule: Rule) -> str:
    """How the best head by rule-independent Hamming accuracy, which takes each label's majority, is not the rule's."""
    found, own = {problem.labels[q] for q, _ in best}, {label for label, value in rule.head if value}
    if found == own:
        return f"{MAJORITY}, so it may differ. Here both agree."

    def with_shares(labels: set[str]) -> str:
        cells = {
            label: problem.truth[problem.covered & problem.is_open[:, q], q]
            for q, label in enumerate(problem.labels)
            if label in labels
        }
        shares = {label: f" ({truth.mean():.0%})" for label, truth in cells.items() if len(truth)}
        return name_list([short(label) + shares.get(label, "") for label in sorted(labels)], 3)

    changes = [
        f"{verb} {with_shares(labels)}"
        for verb, labels in (("adds", found - own), ("leaves out", own - found))
        if labels
    ]
    return f"{MAJORITY}{', and at least one' * (len(found) == 1)}. So it {' and '.join(changes)}."


def record_note(run: NamedRun, rule: Rule, same_rows: bool) -> str:
    """For the default learner's own choice of a head."""
    recorded = rule.head_search is not None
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
            getattr(run.run.settings, "max_flagged", None) is not None,
            "The budget then settled which rows are flagged.",
        ),
        (run.edits or not same_rows, "The list or the rows have changed since."),
    )
    return " ".join(sentence for applies, sentence in sentences if applies)
