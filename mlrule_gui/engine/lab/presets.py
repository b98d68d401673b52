"""Worked examples. The figures and the table are from Michael Rapp's master's thesis, "A Separate-and-Conquer Algorithm
for Learning Multi-Label Head Rules" (TU Darmstadt, 2016)."""

from typing import Any

from mlrule_gui.engine.lab.matrices import Exercise, matrix
from mlrule_gui.engine.seco.settings import SeCoSettings


def setting(heuristic: str, averaging: str, evaluation: str, search: str = "auto") -> SeCoSettings:
    """With heads that only say "present", as in all of the thesis's figures."""
    values: dict[str, Any] = {"heuristic": heuristic, "averaging": averaging, "evaluation": evaluation}
    return SeCoSettings.checked(values | {"targets": "present", "head_search": search})


_TABLE_4 = matrix("0111 1111 0100", "0110 1100 1100")

PRESETS = {
    "figure1": Exercise(
        "Rapp 2016, Figure 1: pruning works",
        _TABLE_4,
        setting("hamming", "micro", "independent", "prune"),
        "Where a label lowers the value, nothing below it can be the best head.",
    ),
    "figure2": Exercise(
        "Rapp 2016, Figure 2: nothing to prune",
        _TABLE_4,
        setting("recall", "example", "dependent", "prune"),
        "No label ever lowers the value, so nothing is pruned and the full head wins.",
    ),
    "figure3": Exercise(
        "Rapp 2016, Figure 3: decomposing",
        matrix("0110 1111 0010", "0110 1100 1000"),
        setting("precision", "micro", "dependent", "decompose"),
        "The single labels tell all: those that tie for the best value are joined.",
    ),
    "figure4": Exercise(
        "Rapp 2016, Figure 4: a dip on the way",
        matrix("0111 1111 0100", "1000 1000 0011"),
        setting("recall", "example", "independent", "prune"),
        "The value dips and recovers, so pruning loses the largest of the best heads. "
        "It is averaged by row, as the thesis's text has it; its caption says by label.",
    ),
    "figure5": Exercise(
        "Rapp 2016, Figure 5: pruning fails",
        matrix("0110 1111 0000", "1011 1011 1000"),
        setting("subset", "example", "independent", "prune"),
        "The best head lies behind a fall, and pruning misses it. "
        "All labels are scored, as the thesis's text has it; its caption says the head's only.",
    ),
    "table10": Exercise(
        "Rapp 2016, Table 10: heuristics differ",
        matrix("0010 0011 0110 0011", "1100 1100"),
        setting("precision", "micro", "dependent", "exhaustive"),
        "Change the heuristic: only precision rates y1, y2 as high as y1 alone. "
        "The print swaps the columns of recall and Hamming accuracy.",
    ),
    "by_row": Exercise(
        "F by row: decomposing fails",
        matrix("", "110 001"),
        setting("f-measure", "example", "dependent", "decompose"),
        "The thesis calls this setting decomposable, but here the labels together beat each alone.",
    ),
    "by_row_dip": Exercise(
        "F by row: pruning fails",
        matrix("", "1001 0111 0110 1001 1110"),
        setting("f-measure", "example", "dependent", "prune"),
        "The thesis also calls this setting anti-monotone. Matrices like this one, where pruning misses, are rare.",
    ),
}
