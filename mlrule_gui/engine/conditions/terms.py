"""Terms: what a condition tests. A term is computed from one or more columns, and then acts as a column itself."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Literal, Self, final, get_args

import msgspec
import numpy as np

from mlrule_gui.engine.phrases import DAY, HOUR, value_text
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import require

Part = Literal["hour", "weekday", "month"]
Operator = Literal["-", "/", "*"]

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
SYMBOLS: dict[Operator, str] = {"-": "−", "/": "/", "*": "×"}
SPAN_COLUMNS = 8  # the times between so many date columns are offered


class BaseTerm(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="term"):
    """A subclass's tag and field names are part of the model file."""

    @classmethod
    @abstractmethod
    def offered(cls, columns: Iterable[Column]) -> list[Self]:
        """The terms of this kind that the rule editor lists."""

    @abstractmethod
    def __str__(self) -> str:
        """As it reads in a rule."""

    @property
    @abstractmethod
    def columns(self) -> tuple[str, ...]:
        """The names of the columns that it is computed from."""

    @abstractmethod
    def as_column(self, columns: Mapping[str, Column]) -> Column:
        """Its name, kind and categories. Raises `InputError` if it cannot be computed from such columns."""

    @abstractmethod
    def values(self, table: Table) -> np.ndarray:
        """Per row, its value as `as_column` declares it: NaN where missing, and `UNSEEN` for an unknown category."""

    @abstractmethod
    def solve(self, value: float, column: str, row: Table) -> list[float]:
        """The nearest values of one of its columns at which it equals `value`, with the rest of the row unchanged."""

    @property
    def shifts(self) -> np.ndarray:
        """If its values recur, the moves of its column that reach them all."""
        return np.zeros(1)

    def value_in(self, row: Table, boundaries: Iterable[float]) -> str:
        """Its value in a single row, as text. If it is rounded, it stays on its side of each boundary."""
        return value_text(self.as_column(row.by_name), self.values(row)[0])

    def can_read(self, table: Table) -> bool:
        return all(name in table.index for name in self.columns)


@final
class ColumnTerm(BaseTerm, frozen=True, tag="column"):
    """A column as it is."""

    name: str

    @classmethod
    def offered(cls, columns: Iterable[Column]) -> list[Self]:
        return [cls(column.name) for column in columns]

    def __str__(self) -> str:
        return self.name

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.name,)

    def as_column(self, columns: Mapping[str, Column]) -> Column:
        return columns[self.name]

    def values(self, table: Table) -> np.ndarray:
        return table.values(self.name)

    def solve(self, value: float, column: str, row: Table) -> list[float]:
        return [value]


@final
class DatePart(BaseTerm, frozen=True, tag="date_part"):
    """The hour of a date, from 0 to 23, or its weekday or month as a category."""

    part: Part
    name: str

    @classmethod
    def offered(cls, columns: Iterable[Column]) -> list[Self]:
        return [cls(part, column.name) for column in columns if column.kind == "date" for part in get_args(Part)]

    def __str__(self) -> str:
        return f"{self.part} of {self.name}"

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.name,)

    def as_column(self, columns: Mapping[str, Column]) -> Column:
        require(columns[self.name].kind == "date", f"'{self.name}' is not a date, so it has no {self.part}.")
        names = {"hour": (), "weekday": WEEKDAYS, "month": MONTHS}[self.part]
        return Column(str(self), "nominal" if names else "numeric", names)

    def values(self, table: Table) -> np.ndarray:
        return self._of(table.values(self.name))

    def _of(self, dates: np.ndarray) -> np.ndarray:
        seconds = np.nan_to_num(dates).astype(np.int64)
        match self.part:
            case "hour":
                parts = seconds // HOUR % 24
            case "weekday":
                parts = (seconds // DAY + 3) % 7  # 1970 began on a Thursday
            case "month":
                parts = seconds.view("datetime64[s]").astype("datetime64[M]").view(np.int64) % 12
        return np.where(np.isnan(dates), np.nan, parts)

    def solve(self, value: float, column: str, row: Table) -> list[float]:
        """It recurs, so its `shifts` are tried."""
        return []

    @property
    def shifts(self) -> np.ndarray:
        unit, reach = {"hour": (HOUR, 23), "weekday": (DAY, 6), "month": (DAY, 372)}[self.part]
        return unit * np.arange(-reach, reach + 1)


@final
class Formula(BaseTerm, frozen=True, tag="formula"):
    """The difference, ratio or product of two columns. A ratio with the divisor 0 is missing."""

    left: str
    operator: Operator
    right: str

    @classmethod
    def offered(cls, columns: Iterable[Column]) -> list[Self]:
        """The times between dates. Others are too many to list, and are typed."""
        dates = [column.name for column in columns if column.kind == "date"]
        return [cls(later, "-", earlier) for earlier, later in combinations(dates[:SPAN_COLUMNS], 2)]

    def __str__(self) -> str:
        return f"{self.left} {SYMBOLS[self.operator]} {self.right}"

    @property
    def columns(self) -> tuple[str, ...]:
        return self.left, self.right

    def as_column(self, columns: Mapping[str, Column]) -> Column:
        left, right = columns[self.left], columns[self.right]
        require(left != right, f"{self} needs two different columns.")
        if left.kind == right.kind == "numeric":
            return Column(str(self))
        is_span = self.operator == "-" and left.kind == right.kind and left.is_ordered
        require(is_span, f"{self} needs two numbers. Two dates, times or durations can only be subtracted.")
        return Column(str(self), "duration")

    def values(self, table: Table) -> np.ndarray:
        return self.of(table.values(self.left), table.values(self.right))

    def value_in(self, row: Table, boundaries: Iterable[float]) -> str:
        column, value, bounds = self.as_column(row.by_name), float(self.values(row)[0]), list(boundaries)
        if column.kind == "numeric" and math.isfinite(value):
            shorter = (float(f"{value:.{digits}g}") for digits in range(max(4, len(f"{abs(value):.0f}")), 17))
            faithful = (near for near in shorter if all((near > x, near < x) == (value > x, value < x) for x in bounds))
            value = next(faithful, value)
        return value_text(column, value)

    @np.errstate(all="ignore")
    def of(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        if self.operator == "/":
            return left / np.where(right == 0, np.nan, right)
        return left - right if self.operator == "-" else left * right

    @np.errstate(all="ignore")
    def solve(self, value: float, column: str, row: Table) -> list[float]:
        left, right = row.values(self.left)[0], row.values(self.right)[0]
        if column == self.left:
            return [{"-": value + right, "/": value * right, "*": value / right}[self.operator]]
        return [{"-": left - value, "/": left / value, "*": value / left}[self.operator]]


Term = ColumnTerm | DatePart | Formula
"""The union of all kinds of term."""


def as_term(term: str | Term) -> Term:
    """A name stands for that column."""
    return ColumnTerm(term) if isinstance(term, str) else term
