"""What an exercise asks, and what it says to each answer. The screen and the sheet share these words."""

from mlrule_gui.app.widgets.tree.formulas import formula_lines, setting_text
from mlrule_gui.app.widgets.tree.numbers import fraction_and_decimal
from mlrule_gui.engine.lab.examples import Attempt, LabExample
from mlrule_gui.engine.lab.exercise import Solution
from mlrule_gui.engine.seco.explain.trace import Head
from mlrule_gui.engine.seco.settings import SEARCHES
from mlrule_gui.plots.style import short

BEST_HEAD = "The best head has the highest value and, among equals, the most labels."


def full_setting_text(example: LabExample) -> str:
    """With the targets, which decide the heads that there are."""
    targets = "present or absent labels" if example.settings.targets == "both" else "present labels only"
    return f"{setting_text(example.settings)}; heads predict {targets}"


def head_names(example: LabExample, head: Head) -> str:
    return ", ".join("not " * (not value) + short(example.labels[q], 20) for q, value in head)


def braced(example: LabExample, head: Head) -> str:
    return f"{{{head_names(example, head)}}}"


def value_text(solution: Solution, head: Head) -> str:
    return fraction_and_decimal(solution.worked[head].value)


def task(solution: Solution) -> str:
    if not solution.asks_for_found:
        return "Give the value of every head, and pick the best."
    return (
        f"Follow {SEARCHES[solution.example.settings.head_search]} by hand. Give the value of each head that it "
        "scores, and mark the others as pruned. Then pick the head that it finds, and the best of all heads."
    )


def instructions(solution: Solution) -> list[str]:
    """All that a student needs to work the example out."""
    example, settings, worked = solution.example, solution.example.settings, next(iter(solution.worked.values()))
    mean = {"label": "the scored labels", "example": "all rows", "macro": "all scored cells"}.get(worked.averaging)
    formula = formula_lines(worked, settings, example.labels)[0]
    if settings.heuristic == "subset":
        formula = f"{formula}. A row matches exactly if it has no FP and no FN."
    else:
        formula = f"{formula}. {f'Take the mean over {mean}. ' if mean else ''}0/0 counts as 0."
    labels = {
        "dependent": "Only the head's labels are scored.",
        "independent": "All labels are scored, and those outside the head are predicted 0.",
    }[settings.evaluation]
    predicts_zeros = settings.evaluation == "independent" or settings.targets == "both"
    cells = (
        f"In a covered row, a right prediction{', even of a 0,' * predicts_zeros} is TP, and a wrong one is FP. "
        "In any other row, a 1 is FN, and a 0 is TN."
    )
    if any(row.already_set for row in example.rows):
        counts_as = "as FP" if worked.averaging in ("example", "macro") else "as nothing"
        cells += f" A covered cell in brackets is already set, and counts {counts_as}."
    return list(filter(None, [formula, f"{labels} {cells}", _search_text(example), BEST_HEAD]))


def _search_text(example: LabExample) -> str:
    search, both = example.settings.head_search, example.settings.targets == "both"
    text = {
        "prune": "If a head's value is lower than its parent's, Prune scores nothing beyond it.",
        "decompose": "Decompose scores the single labels, and then only the head that joins those with the top value.",
    }.get(search, "")
    return text + " Of a label's two values it goes on with the better, and with “present” on a tie." * (
        both and bool(text)
    )


def _why_scored(solution: Solution, head: Head) -> str:
    """The usual mistake is to mark the head at which the value falls."""
    if solution.example.settings.head_search == "prune":
        return "Only the heads beyond a fall are pruned, not the head that falls."
    return "It is a single label." if len(head) == 1 else "It joins the single labels with the top value."


def feedback(solution: Solution, attempt: Attempt, head: Head) -> str:
    """On each answer that was given for a head."""
    example, said = solution.example, []
    search = SEARCHES[example.settings.head_search]
    if is_right := solution.value_is_right(attempt, head):
        said.append(f"✓ Its value is {value_text(solution, head)}.")
    elif solution.is_badly_rounded(attempt, head):
        said.append("✗ Close. Round to two places or more, or give a fraction.")
    elif is_right is not None:
        said.append("✗ That is not its value. The matrix shows how each cell counts.")
    if head in attempt.pruned and head in solution.pruned:
        said.append(f"✓ {search} never scores it.")
    elif head in attempt.pruned:
        said.append(f"✗ {search} does score it. {_why_scored(solution, head)}")
    elif is_right and head in solution.pruned:
        said.append(f"But does {search} ever score it?")
    if head == attempt.found:
        said.append(f"✓ {search} finds it." if head in solution.found else f"✗ {search} ends on another head.")
    if head == attempt.best:
        hint = " Among equal values, more labels win." * solution.has_best_value(head)
        hint += " Pruned heads count too." * all(each in solution.pruned for each in solution.best)
        said.append("✓ No head is better." if head in solution.best else f"✗ Another head is better.{hint}")
    return " ".join(said)


def conclusion(solution: Solution) -> str:
    example, found = solution.example, solution.found[0]
    search, count = SEARCHES[example.settings.head_search], f"{len(solution.scored)} of {len(solution.worked)}"

    def listed(heads: list[Head]) -> str:
        return f"{' or '.join(braced(example, head) for head in heads)}, with {value_text(solution, heads[0])}"

    start = f"{search} scores {count} heads, and finds {listed(solution.found)}."
    if found in solution.best:
        return f"{start} No head is better."
    kind = "equally good but larger" if solution.has_best_value(found) else "best"
    return f"{start} It misses the {kind} head {listed(solution.best)}."
