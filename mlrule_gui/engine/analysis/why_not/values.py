"""The nearest number, date or category at which some tests give the wanted answers."""

import math
import sys
from decimal import ROUND_FLOOR, Decimal
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.conditions import FeatureTest, ValueTest, columns_of, terms_of
from mlrule_gui.engine.conditions.features import FIRST_SECOND, LAST_SECOND
from mlrule_gui.engine.phrases import DAY, UNITS, value_text
from mlrule_gui.engine.table import Column, Table

_LIMITS = {"date": (FIRST_SECOND, LAST_SECOND), "time": (0, DAY - 1)}  # of the kinds that are whole seconds

Constraints = frozenset[tuple[FeatureTest, bool]]
"""Tests, each with the answer that it must give."""


class ValueChange(NamedTuple):
    """A cell's value before and after, coded as `column` declares."""

    column: Column
    old: float
    new: float
    distance: float  # as a share of the column's range

    def __str__(self) -> str:
        return f"{self.column.name} from {value_text(self.column, self.old)} to {value_text(self.column, self.new)}"


def nearest_value(
    row: Table, name: str, constraints: Constraints, sample: np.ndarray
) -> tuple[ValueChange, ...] | None:
    """No change if the row meets the constraints, and None if no value does. `sample` holds values of the column."""
    column, old, sample = row.column(name), float(row.values(name)[0]), sample[np.isfinite(sample)]
    tests = [test for test, _ in constraints if isinstance(test, ValueTest)]
    options = np.append(old, _options(row, name, tests, sample))
    trial = row.select(columns_of(tests)).take(np.zeros(len(options), np.intp))
    trial.matrix[:, trial.index[name]] = options
    fits = np.ones(len(trial), dtype=bool)
    for test, wanted in constraints:
        fits &= test.holds(trial) == wanted
    if fits[0] or not fits.any():
        return () if fits[0] else None
    new = float(options[fits.argmax()])
    spread = _spread(sample) if len(sample) else 0.0
    jump = column.kind == "nominal" or not math.isfinite(new - old)
    return (ValueChange(column, old, new, 1.0 if jump else max(abs(new - old) / (spread or abs(old) or 1.0), 1e-300)),)


def _spread(values: np.ndarray) -> float:
    return min(float(values.max()) - float(values.min()), sys.float_info.max)


def _options(row: Table, name: str, tests: list[ValueTest], sample: np.ndarray) -> np.ndarray:
    """The values worth trying, best first."""
    column, old = row.column(name), float(row.values(name)[0])
    boundaries = [(test.term, x) for test in tests for x in test.boundaries(test.term.as_column(row.by_name))]
    erased = [math.nan] * any(math.isnan(x) for _, x in boundaries)  # only if a rule tests for that
    if column.kind == "nominal":
        return np.array([*range(len(column.values)), *erased])
    solved = (float(cut) for term, x in boundaries if not math.isnan(x) for cut in term.solve(x, name, row))
    cuts = sorted(set(filter(math.isfinite, solved)))
    usual = old if math.isfinite(old) else float(sample[0]) if len(sample) else 0.0
    if math.isinf(old) and cuts:
        old = cuts[-1] if old > 0 else cuts[0]
    shifts = np.zeros(1)
    for term in terms_of(tests):
        shifts = np.unique(np.add.outer(shifts, term.shifts))
    options = []
    for values in _around(cuts, _steps(column, sample)):
        shifted = np.add.outer([usual, *values] if len(shifts) > 1 else values, shifts).ravel()
        with np.errstate(over="ignore"):
            is_unseen = ~np.isin(shifted, sample)  # so a 0 becomes 1, and not -1
            options.append(shifted[np.lexsort((is_unseen, abs(shifted - old)))])
    found = np.concatenate([*options, [usual]])
    if limits := _LIMITS.get(column.kind):
        found = found[(found == np.floor(found)) & (limits[0] <= found) & (found <= limits[1])]
    return np.append(found, erased)


def _steps(column: Column, values: np.ndarray) -> list[Decimal]:
    """The step in which the column's values are written, and finer ones for narrow ranges."""
    if column.kind != "numeric" and not (values % 1).any():
        coarsest = next(unit for unit in UNITS.values() if not (values % unit).any())
        return [Decimal(unit) for unit in UNITS.values() if unit <= coarsest]
    with np.errstate(over="ignore", invalid="ignore"):
        decimals = next((d for d in range(10) if np.array_equal(values.round(d), values)), None)
    if decimals is None:
        decimals = 3 - math.floor(math.log10(_spread(values) or abs(values[0])))
    return [Decimal(10) ** -(decimals + finer) for finer in (0, 1, 3)]


def _around(cuts: list[float], steps: list[Decimal]) -> list[list[float]]:
    """Values on both sides of each cut: per step its multiples, and last the cuts and the floats beside them."""
    groups = []
    for step in steps:
        floors = [(Decimal(repr(cut)) / step).to_integral_value(ROUND_FLOOR) * step for cut in cuts]
        groups.append([float(floor + up) for up in (0, step, -step) for floor in floors])
    return [*groups, cuts, [math.nextafter(cut, side) for side in (math.inf, -math.inf) for cut in cuts]]
