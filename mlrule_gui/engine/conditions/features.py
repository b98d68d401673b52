"""What all tests of a term share, and the tests of its value. A test of a missing or unseen value is false."""

import math
from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Literal, NamedTuple, Self, cast, final

import msgspec
import numpy as np
from msgspec.structs import force_setattr, replace

from mlrule_gui.engine import phrases
from mlrule_gui.engine.conditions.base import BaseCondition, SetOperand, TextOperand
from mlrule_gui.engine.conditions.terms import ColumnTerm, Term, as_term
from mlrule_gui.engine.phrases import DAY, Phrase
from mlrule_gui.engine.table import Column, OrderedKind, Table
from mlrule_gui.errors import require

FIRST_SECOND, LAST_SECOND = -62_135_596_800, 253_402_300_799  # of the years 1 to 9999

Comparison = Literal["<=", ">", "<", ">="]
SIGNS: dict[Comparison, str] = {"<=": "≤", ">": ">", "<": "<", ">=": "≥"}
_COMPARE = {"<=": np.less_equal, ">": np.greater, "<": np.less, ">=": np.greater_equal}


class BaseFeatureTest(BaseCondition, frozen=True):
    """In its methods, `column` is the term as a column: see `BaseTerm.as_column`."""

    column: str | Term  # the term as the model file holds it, where a plain column is its name. Read it as `term`.

    def __post_init__(self) -> None:
        if isinstance(self.column, ColumnTerm):
            force_setattr(self, "column", self.column.name)

    @classmethod
    @abstractmethod
    def initial(cls, term: Term, column: Column, sample: np.ndarray) -> Self | None:
        """A test to start editing from, or None if it does not suit the column. `sample` may be empty."""

    @abstractmethod
    def holds(self, table: Table) -> np.ndarray:
        """Per row, whether the test is true."""

    @abstractmethod
    def check_against(self, column: Column) -> None:
        """Raise `InputError` unless it suits the column."""

    def negation(self) -> Self:
        """The opposite test. Both are false on a missing number or category."""
        return replace(self, negated=not self.negated)  # type: ignore[attr-defined] # `Threshold` overrides this

    def combined(self, later: "BaseFeatureTest") -> "Self | Range | None":
        """What it reads as together with a later test of its term, if they make one phrase."""
        return None

    @property
    def term(self) -> Term:
        return as_term(self.column)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.term.columns

    def check(self, columns: Mapping[str, Column], labels: Collection[str]) -> None:
        for name in self.columns:
            require(name in columns, f"it tests the unknown column '{name}'.")
        self.check_against(self.term.as_column(columns))


class BaseValueTest(BaseFeatureTest, frozen=True):
    """A test that needs only the term's number or category."""

    @abstractmethod
    def accepts(self, values: np.ndarray, column: Column) -> np.ndarray:
        """Per value of the term, whether the test is true."""

    @abstractmethod
    def boundaries(self, column: Column) -> Iterable[float]:
        """The term's values at or beside which the answer may change.

        "Why not?" tries them and their neighbours, and the Thresholds chart shades the accepted parts between them.
        """

    def holds(self, table: Table) -> np.ndarray:
        return self.accepts(self.term.values(table), self.term.as_column(table.by_name))

    def value_in(self, row: Table) -> str:
        """The term's value in a single row, as text."""
        return self.term.value_in(row, self.boundaries(self.term.as_column(row.by_name)))

    def failure(self, row: Table) -> str:
        return f"it needs {self.phrase().brief().as_requirement()}, but {self.term} is {self.value_in(row)}"


def require_kind(column: Column, kind: str) -> None:
    require(column.kind == kind, f"its test does not suit the {column.kind} column '{column.name}'.")


@final
class Threshold(BaseValueTest, frozen=True, tag="threshold"):
    """Such as `term <= value`."""

    op: Comparison
    value: float
    kind: OrderedKind = "numeric"  # the term's
    date: bool = False  # how version 1 of the model file says `kind="date"`

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.date:
            force_setattr(self, "kind", "date")
            force_setattr(self, "date", False)

    @classmethod
    def on(cls, term: str | Term, column: Column, op: Comparison, value: float) -> Self:
        """`column` is the term as a column."""
        return cls(term, op, value, cast(OrderedKind, column.kind))

    @classmethod
    def initial(cls, term: Term, column: Column, sample: np.ndarray) -> Self | None:
        """Above the median."""
        return cls.on(term, column, ">", 0.0).at_quantile(sample, 0.5) if column.is_ordered else None

    def at_quantile(self, sample: np.ndarray, share: float) -> Self:
        """On a round value that about this share of the sample does not exceed."""
        if not len(sample):
            return self
        low, value, high = np.quantile(sample, [share - 0.04, share, share + 0.04], method="inverted_cdf")
        rounded = replace(self, op="<=", value=float(value)).rounded_among(np.array([low, high]))
        return replace(rounded, op=self.op)

    @property
    def is_upper_bound(self) -> bool:
        return self.op in ("<=", "<")

    @property
    def cut(self) -> float:
        """The highest value on its low side."""
        return self.value if self.op in ("<=", ">") else math.nextafter(self.value, -math.inf)

    @property
    def value_text(self) -> str:
        """Dates and times are whole seconds, so a bound between two is shown as the one that gives the same test."""
        rounds_up = self.kind in ("date", "time") and self.op in ("<", ">=")
        return phrases.ordered_text(self.kind, math.ceil(self.value) if rounds_up else self.value)

    def accepts(self, values: np.ndarray, column: Column) -> np.ndarray:
        return _COMPARE[self.op](values, self.value)

    def boundaries(self, column: Column) -> Iterable[float]:
        return [self.value]

    def phrase(self) -> Phrase:
        return Phrase(str(self.term), SIGNS[self.op], (self.value_text,))

    def negation(self) -> Self:
        return replace(self, op={"<=": ">", ">": "<=", "<": ">=", ">=": "<"}[self.op])

    def combined(self, later: BaseFeatureTest) -> "Range | None":
        if not isinstance(later, Threshold) or self.is_upper_bound == later.is_upper_bound:
            return None
        return Range(later, self) if self.is_upper_bound else Range(self, later)

    def check_against(self, column: Column) -> None:
        require_kind(column, self.kind)
        require(math.isfinite(self.value), f"its threshold on '{column.name}' is not a finite number.")
        in_range = self.kind != "date" or FIRST_SECOND <= self.value <= LAST_SECOND
        require(in_range, f"its date for '{column.name}' is outside the years 1 to 9999.")
        require(self.kind != "time" or 0 <= self.value < DAY, f"its time for '{column.name}' is outside the day.")

    def operators(self) -> dict[str, Self]:
        """Dates and times are whole seconds, so a bound between two is rounded down, as it is shown."""
        value = float(math.floor(self.value)) if self.kind in ("date", "time") else self.value
        return {sign: self if op == self.op else replace(self, op=op, value=value) for op, sign in SIGNS.items()}

    def operand(self, columns: Mapping[str, Column]) -> TextOperand[Self]:
        return TextOperand(self.value_text, lambda text: replace(self, value=phrases.parse_ordered(self.kind, text)))

    def rounded(self, table: Table | None) -> Self:
        return self.rounded_among(self.term.values(table)) if table is not None and self.term.can_read(table) else self

    def rounded_among(self, values: np.ndarray) -> Self:
        """With the fewest digits that split the values alike. A date goes to its midnight if it can."""
        if self.cut != self.value:  # only `<=` and `>` are put between two values
            return self
        low = values.max(where=values <= self.value, initial=-np.inf)
        high = values.min(where=values > self.value, initial=np.inf)
        if self.kind != "numeric":
            units = (DAY,) if self.kind == "date" else phrases.UNITS.values()
            floors = (self.value // unit * unit for unit in units)
            finest = self.value if self.kind == "duration" else math.floor(self.value)
            return replace(self, value=float(next((floor for floor in floors if floor >= low), finest)))
        candidates = (float(f"{self.value:.{digits}g}") for digits in range(1, 17))
        short = (value for value in candidates if -np.inf < low <= value < high < np.inf)
        return replace(self, value=next(short, self.value))


class Range(NamedTuple):
    """Two bounds on a term, which read as one phrase. In a body they stay two conditions."""

    lower: Threshold
    upper: Threshold

    def phrase(self) -> Phrase:
        return self.upper.phrase()._replace(prefix=f"{self.lower.value_text} {'<' if self.lower.op == '>' else '≤'} ")


@final
class Equals(BaseValueTest, frozen=True, tag="equals"):
    """The term has this number or time or, if `negated`, another."""

    value: float
    kind: OrderedKind = "numeric"  # the term's
    negated: bool = False

    @classmethod
    def at(cls, test: Threshold) -> Self:
        """At the threshold's value. Dates and times are whole seconds."""
        return cls(test.term, test.value // 1 if test.kind in ("date", "time") else test.value, test.kind)

    @classmethod
    def on_binary(cls, test: Threshold, values: np.ndarray) -> Self | None:
        """The same test as `= 0` or `= 1`, if it parts 0 from 1 and the term has no other values."""
        parts = test.kind == "numeric" and 0 <= test.cut < 1
        is_binary = parts and len(values) and ((values == 0) | (values == 1) | np.isnan(values)).all()
        return cls(test.term, float(not test.is_upper_bound)) if is_binary else None

    @classmethod
    def initial(cls, term: Term, column: Column, sample: np.ndarray) -> Self | None:
        test = Threshold.initial(term, column, sample)
        return None if test is None else cls.at(test)

    @property
    def bound(self) -> Threshold:
        """A threshold at its value."""
        return Threshold(self.term, ">=", self.value, self.kind)

    @property
    def value_text(self) -> str:
        return self.bound.value_text

    @property
    def op(self) -> str:
        """As in SQL."""
        return "<>" if self.negated else "="

    def accepts(self, values: np.ndarray, column: Column) -> np.ndarray:
        return (values < self.value) | (values > self.value) if self.negated else values == self.value

    def boundaries(self, column: Column) -> Iterable[float]:
        return [self.value]

    def phrase(self) -> Phrase:
        return Phrase(str(self.term), "≠" if self.negated else "=", (self.value_text,))

    def check_against(self, column: Column) -> None:
        self.bound.check_against(column)
        require(self.value == self.at(self.bound).value, f"its time for '{column.name}' is no whole second.")

    def operators(self) -> dict[str, Self]:
        return {"=": replace(self, negated=False), "≠": replace(self, negated=True)}

    def operand(self, columns: Mapping[str, Column]) -> TextOperand[Self]:
        text, parse = self.bound.operand(columns)
        return TextOperand(text, lambda typed: replace(self.at(parse(typed)), negated=self.negated))


@final
class Category(BaseValueTest, frozen=True, tag="category"):
    """The term has one of the values or, if `negated`, another of its declared values."""

    values: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    negated: bool = False

    @classmethod
    def initial(cls, term: Term, column: Column, sample: np.ndarray) -> Self | None:
        """The commonest category."""
        if column.kind != "nominal" or not column.values:
            return None
        return cls(term, (column.values[np.bincount(sample.astype(np.intp), minlength=1).argmax()],))

    def accepted(self, declared: Iterable[str]) -> list[str]:
        """The declared values on which the test is true."""
        return [value for value in declared if (value in self.values) != self.negated]

    def accepts(self, values: np.ndarray, column: Column) -> np.ndarray:
        codes = [code for code, value in enumerate(column.values) if (value in self.values) != self.negated]
        return values == codes[0] if len(codes) == 1 else np.isin(values, codes)

    def boundaries(self, column: Column) -> Iterable[float]:
        return range(len(column.values))

    def phrase(self) -> Phrase:
        values = tuple(map(phrases.quoted, self.values))
        if len(values) == 1:
            return Phrase(str(self.term), "≠" if self.negated else "=", values)
        which = "none of" if self.negated else "one of"
        return Phrase(str(self.term), f"is {which}", values, infinitive=f"to be {which}", is_set=True)

    def combined(self, later: BaseFeatureTest) -> Self | None:
        if not isinstance(later, Category):
            return None
        if self.negated and later.negated:
            return replace(self, values=tuple(dict.fromkeys(self.values + later.values)))
        values = self.accepted(later.values) if self.negated else later.accepted(self.values)
        return replace(self, values=tuple(values), negated=False) if values else None

    def check_against(self, column: Column) -> None:
        require_kind(column, "nominal")
        for value in self.values:
            require(value in column.values, f"column '{column.name}' has no category '{value}'.")

    def operators(self) -> dict[str, Self]:
        return {"is": replace(self, negated=False), "is not": replace(self, negated=True)}

    def operand(self, columns: Mapping[str, Column]) -> SetOperand[Self]:
        return SetOperand(self.values, self.term.as_column(columns).values, lambda values: replace(self, values=values))


@final
class Missing(BaseValueTest, frozen=True, tag="missing"):
    """The term has no value or, if `negated`, it has one."""

    negated: bool = False

    @classmethod
    def initial(cls, term: Term, column: Column, sample: np.ndarray) -> Self:
        return cls(term)

    def accepts(self, values: np.ndarray, column: Column) -> np.ndarray:
        return np.isnan(values) != self.negated

    def boundaries(self, column: Column) -> Iterable[float]:
        return [math.nan]

    def phrase(self) -> Phrase:
        state = "known" if self.negated else "missing"
        return Phrase(str(self.term), f"is {state}", infinitive=f"to be {state}")

    def check_against(self, column: Column) -> None:
        """It suits every column."""

    def operators(self) -> dict[str, Self]:
        return {"missing": replace(self, negated=False), "known": replace(self, negated=True)}


ValueTest = Threshold | Equals | Category | Missing
