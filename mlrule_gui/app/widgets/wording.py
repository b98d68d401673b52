"""Counts and scores as every page writes them."""

import math
from typing import TYPE_CHECKING

from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.engine.evaluation.catalogue import ALL_MEASURES, Measure
from mlrule_gui.engine.evaluation.targets import Target

if TYPE_CHECKING:
    from mlrule_gui.run import Model

DAGGER = " †"
DAGGER_NOTE = "† These rows guided a cut or an edit, so their scores are optimistic. New rows may do worse."
_QUOTED = {
    "labels": ("micro_f1", "subset_accuracy"),
    "classes": ("subset_accuracy", "macro_f1"),
    "yes_no": ("positive_f1", "subset_accuracy"),
}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def power(base: int, exponent: int) -> str:
    return f"{base}{str(exponent).translate(_RAISED)}"


def count_text(count: int) -> str:
    """Exact below ten million, and then as 7.3 × 10⁷⁵."""
    if count < 10_000_000:
        return f"{count:,}"
    exponent = int(math.log10(count))
    mantissa, _, carry = f"{count / 10**exponent:.1e}".partition("e")
    return f"{mantissa}\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}{power(10, exponent + int(carry))}"


def percent_text(value: float) -> str:
    """Only a perfect score reads as 100% or 0%."""
    digits = next((n for n in range(1, 7) if round(value, n + 2) not in (0, 1)), 0)
    return f"{value:.{digits}%}"


def score_text(key: str, value: float) -> str:
    return percent_text(value) if ALL_MEASURES[key].is_share else f"{value:.2f}" + "×" * (key == "lift")


def quoted_measures(model: "Model") -> list[Measure]:
    """The two that a run is summed up by, the main one first."""
    kind = Target.kind_of(model)
    return [Target(kind).measures[key] for key in _QUOTED[kind]]


def dagger(run: NamedRun, rows: Rows) -> str:
    """What follows each score on rows that guided a cut or an edit."""
    return DAGGER if run.was_guided_by(rows) else ""
