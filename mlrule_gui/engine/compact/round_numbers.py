"""The threshold that reads best among those that part two values."""

from collections.abc import Iterator

from mlrule_gui.engine.conditions import ColumnTerm, DatePart, Term, Threshold
from mlrule_gui.engine.phrases import DAY, HOUR, MINUTE
from mlrule_gui.engine.table import Column, finite_gap

_CLOCK_STEPS = HOUR, 30 * MINUTE, 15 * MINUTE, 5 * MINUTE, MINUTE, 1
_STEPS = {
    "date": (DAY, HOUR, MINUTE, 1),
    "time": _CLOCK_STEPS,
    "duration": (10 * DAY, 5 * DAY, DAY, 6 * HOUR, *_CLOCK_STEPS[:-1], 10, 1),
}


def threshold_between(term: Term, column: Column, low: float, high: float, is_upper_bound: bool) -> Threshold:
    """`column` is the term as a column."""
    for value, starts_high_side in _candidates(term, column, *finite_gap(low, high)):
        if starts_high_side and low < value <= high:
            return Threshold.on(term, column, "<" if is_upper_bound else ">=", value)
        if not starts_high_side and low <= value < high:
            break
    else:
        value = shortest(low, high)
    return Threshold.on(term, column, "<=" if is_upper_bound else ">", value + 0.0)


def _candidates(term: Term, column: Column, low: float, high: float) -> Iterator[tuple[float, bool]]:
    """The roundest first, each with whether it belongs to the high side: "from 18:00 on", but "over 30 hours"."""
    middle = low / 2 + high / 2
    if isinstance(term, DatePart):
        yield middle // 1 + 1, True
    elif column.kind in _STEPS:
        sides = {"date": [False], "time": [True, False], "duration": [False, True]}[column.kind]
        for step in _STEPS[column.kind]:
            multiples = middle // step * step, middle // step * step + step
            yield from ((value, side) for side in sides for value in sorted(multiples, key=lambda v: abs(v - middle)))
    elif not isinstance(term, ColumnTerm):
        found = (shortest(low, high), False), (shortest(2 * low, 2 * high) / 2, False), (high, True)
        yield from sorted(found, key=lambda candidate: digits(candidate[0]))


def digits(value: float) -> float:
    """How many significant digits it has. A final 5 after others counts as half a digit, and 0 has none."""
    text = repr(abs(value)).partition("e")[0].replace(".", "").strip("0")
    return len(text) - 0.5 * (len(text) > 1 and text.endswith("5"))


def shortest(low: float, high: float) -> float:
    """Of the numbers with `low <= t < high` and the fewest digits, the nearest to the middle."""
    low, high = finite_gap(low, high)
    if low < 0 < high or (low == 0 and high == 1):
        return 0.0
    roundings = (f"{low / 2 + high / 2:.{places}e}".replace(".", "").split("e") for places in range(17))
    candidates = (
        float(f"{int(leading) + step}e{int(exponent) - places}")
        for places, (leading, exponent) in enumerate(roundings)
        for step in (0, -1, 1)
    )
    return next((value for value in candidates if low <= value < high), low)
