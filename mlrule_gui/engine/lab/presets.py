"""Worked examples. The figures and the table are from Rapp's thesis."""

from typing import Any

from msgspec.structs import replace

from mlrule_gui.engine.lab.examples import LabExample
from mlrule_gui.engine.lab.matrices import matrix
from mlrule_gui.engine.seco.settings import SeCoSettings


def setting(heuristic: str, averaging: str, evaluation: str, search: str = "auto") -> SeCoSettings:
    """With heads that only predict 1, as in all of the thesis's figures."""
    values: dict[str, Any] = {"heuristic": heuristic, "averaging": averaging, "evaluation": evaluation}
    return SeCoSettings.checked(values | {"targets": "present", "head_search": search})


def _rainy_days() -> LabExample:
    example = LabExample.of(
        "Rainy days",
        matrix("000 100 101", "011 111 101"),
        setting("precision", "micro", "dependent", "exhaustive"),
        "Six made-up days. The body is sky = rain.",
    )
    skies = ("sun", "cloud", "snow", "rain", "rain", "rain")
    rows = tuple(replace(row, name=sky) for row, sky in zip(example.rows, skies, strict=True))
    return replace(example, labels=("coat", "umbrella", "boots"), rows=rows)


_TABLE_4 = matrix("0111 1111 0100", "0110 1100 1100")

PRESETS = {
    "rain": _rainy_days(),
    "figure1": LabExample.of(
        "Rapp 2016, Figure 1",
        _TABLE_4,
        setting("hamming", "micro", "independent", "prune"),
        "Where a label lowers the value, nothing beyond it can be the best head.",
    ),
    "figure2": LabExample.of(
        "Rapp 2016, Figure 2",
        _TABLE_4,
        setting("recall", "example", "dependent", "prune"),
        "No label ever lowers the value, so Prune cuts nothing, and the full head wins.",
    ),
    "figure3": LabExample.of(
        "Rapp 2016, Figure 3",
        matrix("0110 1111 0010", "0110 1100 1000"),
        setting("precision", "micro", "dependent", "decompose"),
        "Scoring the single labels is enough: those that tie for the best value make the best head.",
    ),
    "figure4": LabExample.of(
        "Rapp 2016, Figure 4",
        matrix("0111 1111 0100", "1000 1000 0011"),
        setting("recall", "example", "independent", "prune"),
        "The value dips and recovers, so Prune loses the largest of the best heads. "
        "It is example-based, as in the thesis's text; its caption says label-based.",
    ),
    "figure5": LabExample.of(
        "Rapp 2016, Figure 5",
        matrix("0110 1111 0000", "1011 1011 1000"),
        setting("subset", "example", "independent", "prune"),
        "The value falls on the way to the best head, so Prune misses it. "
        "It is rule-independent, as in the thesis's text; its caption says rule-dependent.",
    ),
    "table10": LabExample.of(
        "Rapp 2016, Table 10",
        matrix("0010 0011 0110 0011", "1100 1100"),
        setting("precision", "micro", "dependent", "exhaustive"),
        "The thesis compares heuristics on this matrix, and swaps the columns of recall and Hamming accuracy.",
    ),
    "by_row": LabExample.of(
        "Two rows",
        matrix("", "110 001"),
        setting("f-measure", "example", "dependent", "decompose"),
        "The thesis calls this setting decomposable, but here the labels together beat each alone.",
    ),
    "by_row_dip": LabExample.of(
        "Five rows",
        matrix("", "1001 0111 0110 1001 1110"),
        setting("f-measure", "example", "dependent", "prune"),
        "The thesis calls this setting anti-monotone. Matrices like this one, where Prune misses, are rare.",
    ),
}

TOPICS = {
    "rain": "a first rule",
    "figure1": "pruning works",
    "figure2": "monotone",
    "figure3": "decomposition works",
    "figure4": "pruning misses a tie",
    "figure5": "pruning fails",
    "table10": "heuristics differ",
    "by_row": "decomposition fails",
    "by_row_dip": "pruning fails",
}
"""What each preset shows as long as it is unchanged. A title names the matrix alone, since it outlives changes."""
