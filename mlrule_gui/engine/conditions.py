"""The tests that make up a body. A test of a missing or unseen value is false; only `Missing` asks for one."""

from collections.abc import Iterable
from typing import Annotated, Literal

import msgspec
import numpy as np

from mlrule_gui.engine.table import Table

UNSET = -1
"""The state of a label that no rule has written yet. The other states are 0 and 1."""


class _Test(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="test"):
    """Its tag and field names are part of the model file."""


class Threshold(_Test, frozen=True, tag="threshold"):
    """`column <= value` or `column > value`; with `date`, the value is in seconds since 1970."""

    column: str
    op: Literal["<=", ">"]
    value: float
    date: bool = False

    def holds(self, table: Table) -> np.ndarray:
        values = table.values(self.column)
        return values <= self.value if self.op == "<=" else values > self.value


class Category(_Test, frozen=True, tag="category"):
    """The column has one of the values or, if `negated`, another of its declared values."""

    column: str
    values: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    negated: bool = False

    def accepted(self, declared: Iterable[str]) -> list[str]:
        """The declared values on which the test is true."""
        return [value for value in declared if (value in self.values) != self.negated]

    def holds(self, table: Table) -> np.ndarray:
        declared = table.column(self.column).values
        codes = [declared.index(value) for value in self.accepted(declared)]
        values = table.values(self.column)
        return values == codes[0] if len(codes) == 1 else np.isin(values, codes)


class Missing(_Test, frozen=True, tag="missing"):
    """The column has no value or, if `negated`, it has one."""

    column: str
    negated: bool = False

    def holds(self, table: Table) -> np.ndarray:
        missing = np.isnan(table.values(self.column))
        return ~missing if self.negated else missing


class LabelIs(_Test, frozen=True, tag="label"):
    """An earlier rule has set the label to the value."""

    label: str
    value: Literal[0, 1]


class NothingYet(_Test, frozen=True, tag="nothing_yet"):
    """No earlier rule has set any label to 1."""


FeatureTest = Threshold | Category | Missing
Condition = Threshold | Category | Missing | LabelIs | NothingYet


def merge(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The same body with only the tightest bound of each column and direction, in the order of first use."""
    kept: dict[object, Condition] = {}
    for condition in conditions:
        if isinstance(condition, Threshold):
            key = (condition.column, condition.op)
            other = kept.get(key)
            if not isinstance(other, Threshold) or (condition.value < other.value) == (condition.op == "<="):
                kept[key] = condition
        else:
            kept[condition] = condition
    return tuple(kept.values())
