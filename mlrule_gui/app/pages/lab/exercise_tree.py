"""An exercise's tree: every head, with the answers that were given for it."""

from mlrule_gui.app.pages.lab.exercise_text import head_names
from mlrule_gui.app.widgets.tree.diagram import Box, BoxKind
from mlrule_gui.app.widgets.tree.numbers import decimal_text
from mlrule_gui.engine.lab.examples import Attempt
from mlrule_gui.engine.lab.exercise import Solution
from mlrule_gui.engine.seco.explain.trace import Head

LONGEST_TITLE = 22


def exercise_tree(
    solution: Solution, attempt: Attempt, blank: str = "?", checked: bool = True, brief: bool = False
) -> Box:
    """Each box's key is its head. `blank` stands for a value that is not given.

    If `brief` or if any head is long, all titles name only the label that is added.
    """
    typed, example = dict(attempt.values), solution.example
    brief = brief or any(len(head_names(example, head)) > LONGEST_TITLE for head in solution.worked)
    picks = (("found", attempt.found, solution.found), ("best", attempt.best, solution.best))

    def box_of(head: Head) -> Box:
        title = f"+ {head_names(example, head[-1:])}" if brief and len(head) > 1 else head_names(example, head)
        is_shaded = head in attempt.pruned and head in solution.pruned  # shading always means never scored
        box = Box(head, BoxKind.SKIPPED if is_shaded else BoxKind.SCORED, title, why="")
        box.value = typed.get(head, "" if is_shaded else blank)
        if "/" in box.value and solution.value_is_right(attempt, head):
            box.aside = decimal_text(float(solution.worked[head].value), digits=2)
        tags = ["not pruned"] * (head in attempt.pruned and not is_shaded)
        tags += [name if head in right else f"not {name}" for name, picked, right in picks if picked == head]
        box.tag = ", ".join(tags)
        if checked and ((is_wrong := solution.is_wrong(attempt, head)) or solution.is_done(attempt, head)):
            box.is_right, box.value = not is_wrong, f"{box.value} {'✗' if is_wrong else '✓'}".strip()
        box.children = list(map(box_of, solution.children(head)))
        return box

    return Box((), BoxKind.ROOT, "Start", heads=0, why="", children=list(map(box_of, solution.children(()))))
