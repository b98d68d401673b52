"""Worked examples. The figures and the table are from Rapp's thesis."""

from typing import Any

from mlrule_gui.engine.lab.matrices import Exercise, matrix
from mlrule_gui.engine.seco.settings import SeCoSettings


def setting(heuristic: str, averaging: str, evaluation: str, search: str = "auto") -> SeCoSettings:
    """With heads that only predict 1, as in all of the thesis's figures."""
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
        "Rapp 2016, Figure 2: monotone",
        _TABLE_4,
        setting("recall", "example", "dependent", "prune"),
        "No label ever lowers the value, so nothing is pruned and the full head wins.",
    ),
    "figure3": Exercise(
        "Rapp 2016, Figure 3: decomposition",
        matrix("0110 1111 0010", "0110 1100 1000"),
        setting("precision", "micro", "dependent", "decompose"),
        "Scoring the single labels is enough: those that tie for the best value are joined.",
    ),
    "figure4": Exercise(
        "Rapp 2016, Figure 4: pruning misses a tie",
        matrix("0111 1111 0100", "1000 1000 0011"),
        setting("recall", "example", "independent", "prune"),
        "The value dips and recovers, so pruning loses the largest of the best heads. "
        "It is example-based, as in the thesis's text; its caption says label-based.",
    ),
    "figure5": Exercise(
        "Rapp 2016, Figure 5: pruning fails",
        matrix("0110 1111 0000", "1011 1011 1000"),
        setting("subset", "example", "independent", "prune"),
        "The value falls on the way to the best head, so pruning misses it. "
        "It is rule-independent, as in the thesis's text; its caption says rule-dependent.",
    ),
    "table10": Exercise(
        "Rapp 2016, Table 10: heuristics differ",
        matrix("0010 0011 0110 0011", "1100 1100"),
        setting("precision", "micro", "dependent", "exhaustive"),
        "Change the heuristic: only precision rates y1, y2 as high as y1 alone. "
        "The thesis swaps the columns of recall and Hamming accuracy.",
    ),
    "by_row": Exercise(
        "Example-based F: not decomposable",
        matrix("", "110 001"),
        setting("f-measure", "example", "dependent", "decompose"),
        "The thesis calls this setting decomposable, but here the labels together beat each alone.",
    ),
    "by_row_dip": Exercise(
        "Example-based F: pruning fails",
        matrix("", "1001 0111 0110 1001 1110"),
        setting("f-measure", "example", "dependent", "prune"),
        "The thesis also calls this setting anti-monotone. Matrices like this one, where pruning misses, are rare.",
    ),
}
