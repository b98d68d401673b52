"""An exercise's tree: every head, with the answers that were given for it."""

from mlrule_gui.app.pages.lab.exercise_text import head_names
from mlrule_gui.app.widgets.tree.diagram import Box, BoxKind
from mlrule_gui.app.widgets.tree.numbers import decimal_text
from mlrule_gui.engine.lab.examples import Attempt
from mlrule_gui.engine.lab.exercise import Solution
from mlrule_gui.engine.seco.explain.trace import Head

LONGEST_TITLE = 18


def exercise_tree(
    solution: Solution, attempt: Attempt, blank: str = "?", checked: bool = True, brief: bool = False
) -> Box:
    """Each box's key is its head. `blank` stands for a value that is not given. `brief` titles say what is added."""
    typed = dict(attempt.values)

    def box_of(head: Head) -> Box:
        is_marked, title = head in attempt.pruned, head_names(solution.example, head)
        if (brief or len(title) > LONGEST_TITLE) and len(head) > 1:
            title = f"+ {head_names(solution.example, head[-1:])}"
        box = Box(head, BoxKind.SKIPPED if is_marked else BoxKind.SCORED, title, why="")
        box.value = typed.get(head, "" if is_marked else blank)
        if "/" in box.value and solution.value_is_right(attempt, head):
            box.aside = decimal_text(float(solution.worked[head].value), digits=2)
        box.tag = ", ".join(tag for tag, picked in (("found", attempt.found), ("best", attempt.best)) if picked == head)
        if checked and ((is_wrong := solution.is_wrong(attempt, head)) or solution.is_done(attempt, head)):
            box.is_right, box.value = not is_wrong, f"{box.value} {'✗' if is_wrong else '✓'}".strip()
        box.children = list(map(box_of, solution.children(head)))
        return box

    return Box((), BoxKind.ROOT, "Start", heads=0, why="", children=list(map(box_of, solution.children(()))))
