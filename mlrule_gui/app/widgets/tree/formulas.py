"""A head's value, worked out line by line."""

from collections import Counter
from fractions import Fraction

from mlrule_gui.app.widgets.tree.numbers import fraction_and_decimal, fraction_text
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.seco.explain.arithmetic import Arithmetic, AveragedTerm, Confusion
from mlrule_gui.engine.seco.scoring.heuristic import weights
from mlrule_gui.engine.seco.settings import AVERAGINGS, EVALUATIONS, HEURISTICS, SeCoSettings
from mlrule_gui.plots.style import short

NAMES = ("TP", "FP", "FN", "TN")
MAX_TERMS = 8


def setting_text(settings: SeCoSettings) -> str:
    """Such as "Precision, label-based, rule-dependent"."""
    name = HEURISTICS[settings.heuristic] + f" (β = {settings.beta:g})" * (settings.heuristic == "f-measure")
    averaging = AVERAGINGS[settings.averaging].lower() + "-averaged" * (settings.averaging in ("micro", "macro"))
    return ", ".join([name, *[averaging] * (settings.heuristic != "subset"), EVALUATIONS[settings.evaluation].lower()])


def _ratio(settings: SeCoSettings, counts: Confusion | tuple[str, ...]) -> str:
    """The heuristic's formula, with numbers or with names."""
    parts = [
        "" if not weight else f"{weight}·" * (weight != 1) + (count if isinstance(count, str) else f"{count:,}")
        for weight, count in zip(weights(settings), counts, strict=True)
    ]
    sums = [[part for part in side if part] for side in ((parts[0], parts[3]), parts)]
    return " / ".join(f"({' + '.join(side)})" if len(side) > 1 else side[0] for side in sums)


def _term_text(term: AveragedTerm, unit: str) -> str:
    kinds = [(name, count) for name, count in zip(NAMES, term.counts, strict=True) if count]
    what = kinds[0][0] if unit == "cell" else ", ".join(f"{count} {name}" for name, count in kinds)
    return f"{several(term.times, unit)} with {what}: {fraction_text(term.value)}{' each' * (term.times > 1)}"


def mean_text(worked: Arithmetic) -> str:
    """The mean in one line, without its zeros, such as "(2 × 1 + 1/2) / 6"."""
    times = Counter[Fraction]()
    for term in worked.terms:
        times[term.value] += term.times
    parts = [f"{times[value]} × " * (times[value] > 1) + str(value) for value in sorted(times, reverse=True) if value]
    total = " + ".join(parts) or "0"
    return f"{total if total.isdigit() else f'({total})'} / {times.total()}"


def formula_lines(worked: Arithmetic, settings: SeCoSettings, labels: tuple[str, ...]) -> tuple[str, ...]:
    mean, terms = worked.value / worked.bias, worked.terms
    result = fraction_and_decimal(mean)
    result = result if result.startswith("≈") else f"= {result}"
    name = HEURISTICS[settings.heuristic]
    if settings.heuristic == "subset":
        right, rows = sum(term.times for term in terms if term.value), sum(term.times for term in terms)
        lines = [f"{name} = exact matches / rows", f"= {right:,} / {rows:,} {result}"]
    elif worked.averaging == "micro":
        lines = [f"{name} = {_ratio(settings, NAMES)}", f"= {_ratio(settings, worked.counts)} {result}"]
    else:
        unit = {"label": "label", "example": "row", "macro": "cell"}[worked.averaging]
        lines = [f"{name} of a {unit} = {_ratio(settings, NAMES)}"]
        for index, term in enumerate(terms[:MAX_TERMS]):
            if unit == "label":
                label = short(labels[worked.labels[index]], 16)
                lines.append(f"{label}: {_ratio(settings, term.counts)} = {fraction_text(term.value)}")
            else:
                lines.append(_term_text(term, unit))
        if rest := sum(term.times for term in terms[MAX_TERMS:]):
            lines.append(f"… and {several(rest, f'more {unit}')}")
        lines.append(f"Mean of {several(sum(term.times for term in terms), unit)} {result}")
    if worked.bias != 1:
        lines.append(f"Times the head bias {float(worked.bias):g} ≈ {float(worked.value):.3f}")
    return tuple(lines)
