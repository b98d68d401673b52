"""What the lab says beside a matrix. All but the user's note and the source is worked out from the example."""

from mlrule_gui.app.widgets.tree.diagram import Details
from mlrule_gui.engine.lab.examples import LabExample
from mlrule_gui.engine.plurals import name_list
from mlrule_gui.engine.seco.explain.arithmetic import Cell, work_out
from mlrule_gui.engine.seco.scoring.heuristic import weights

TRUE_ZERO = "A 0 that is marked TP was rightly predicted to be 0. In a covered row, every right prediction is a TP."


def remarks(example: LabExample, selected: Details | None) -> str:
    parts = (example.note, zero_over_zero(example), example.source_text, TRUE_ZERO * _has_true_zero(example, selected))
    return "\n\n".join(filter(None, parts))


def _has_true_zero(example: LabExample, selected: Details | None) -> bool:
    if selected is None or selected.cells is None:
        return False
    return bool(((selected.cells == Cell.TP) & (example.problem.truth[:, selected.labels] == 0)).any())


def zero_over_zero(example: LabExample) -> str:
    """Such a label is why Decompose can miss a tie under micro-averaged recall."""
    settings = example.settings
    if (settings.averaging, settings.evaluation) != ("micro", "dependent") or settings.heuristic == "subset":
        return ""
    counts = [work_out(example.problem, ((q, 1),), settings).counts for q in range(len(example.labels))]
    undefined = [
        name
        for name, own in zip(example.labels, counts, strict=True)
        if not any(weight * count for weight, count in zip(weights(settings), own, strict=True))
    ]
    if not undefined:
        return ""
    return (
        f"For {name_list(undefined)} the value is 0/0, which counts as 0. "
        "Such a label adds nothing above or below the line, so a head scores the same with it as without."
    )
