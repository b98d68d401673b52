"""What an exercise asks, and what it says to each answer. The screen and the sheet share these words."""

from mlrule_gui.app.widgets.tree.formulas import formula_lines, setting_text
from mlrule_gui.app.widgets.tree.numbers import decimal_text, fraction_text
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
    value = solution.worked[head].value
    decimal = f" {'≈' if 1000 % value.denominator else '='} {decimal_text(float(value))}"
    return fraction_text(value) + decimal * ("/" in fraction_text(value))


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
    cells = (
        "In a covered row, a right prediction is TP, also of a 0, and a wrong one FP. Elsewhere a 1 is FN, and a 0 TN."
    )
    if any(row.already_set for row in example.rows):
        counts_as = "as FP" if worked.averaging in ("example", "macro") else "as nothing"
        cells += f" A covered cell in brackets is already set, and counts {counts_as}."
    return list(filter(None, [formula, f"{labels} {cells}", _search_text(example), BEST_HEAD]))


def _search_text(example: LabExample) -> str:
    search, both = example.settings.head_search, example.settings.targets == "both"
    text = {
        "prune": "Prune scores nothing beyond a head whose value is lower than its parent's.",
        "decompose": "Decompose scores the single labels, and then only the head that joins those with the top value.",
    }.get(search, "")
    return text + " Of a label's two values it goes on with the better, and with “present” on a tie." * (
        both and bool(text)
    )


def feedback(solution: Solution, attempt: Attempt, head: Head) -> str:
    """On each answer that was given for a head."""
    example, said = solution.example, []
    search = SEARCHES[example.settings.head_search]
    if (is_right := solution.value_is_right(attempt, head)) is not None:
        again = "✗ That is not its value. The matrix shows how each cell counts. Give a decimal to two places."
        said.append(f"✓ Its value is {value_text(solution, head)}." if is_right else again)
    if head in attempt.pruned:
        said.append(
            f"✓ {search} never scores it."
            if head in solution.pruned
            else f"✗ {search} does score it. {_search_text(example)}"
        )
    elif is_right and head in solution.pruned:
        said.append(f"But does {search} ever score it?")
    if head == attempt.found:
        said.append(f"✓ {search} finds it." if head in solution.found else f"✗ {search} ends on another head.")
    if head == attempt.best:
        missed = " Pruned heads count too." * all(each in solution.pruned for each in solution.best)
        said.append(
            "✓ No head is better." if head in solution.best else f"✗ Another head is better. {BEST_HEAD}{missed}"
        )
    return " ".join(said)


def conclusion(solution: Solution) -> str:
    example, found = solution.example, solution.found[0]
    search, count = SEARCHES[example.settings.head_search], f"{len(solution.scored)} of {len(solution.worked)}"

    def listed(heads: list[Head]) -> str:
        return f"{' or '.join(braced(example, head) for head in heads)}, with {value_text(solution, heads[0])}"

    start = f"{search} scores {count} heads, and finds {listed(solution.found)}."
    if found in solution.best:
        return f"{start} No head is better."
    is_tie = solution.rank(found)[0] == solution.rank(solution.best[0])[0]
    return f"{start} It misses the {'equally good but larger' if is_tie else 'best'} head {listed(solution.best)}."
