"""What a rule editor offers. It is gathered from the unions of kinds, so a new kind is offered too."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, get_args

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.conditions.base import TextOperand
from mlrule_gui.engine.conditions.bodies import Condition, FeatureTest
from mlrule_gui.engine.conditions.features import Range, Threshold
from mlrule_gui.engine.conditions.terms import Term
from mlrule_gui.engine.phrases import DAY, Phrase
from mlrule_gui.engine.table import Column, Table

SAMPLE = 2_000

Conditions = tuple[Condition, ...]


class Equality(NamedTuple):
    """`x = 3`, which a body holds as `x ≥ 3` and `x ≤ 3`. The editor treats it as one condition."""

    lower: Threshold
    upper: Threshold

    @classmethod
    def at(cls, test: Threshold) -> "Equality":
        lower = test.operators()["≥"]
        return cls(lower, replace(lower, op="<="))

    def phrase(self) -> Phrase:
        return Range(*self).phrase()

    def operand(self, columns: Mapping[str, Column]) -> "TextOperand[Equality]":
        text, parse = self.lower.operand(columns)
        return TextOperand(text, lambda typed: Equality.at(parse(typed)))


Line = Condition | Equality
"""What the editor shows on one line."""


def lines_of(body: Iterable[Condition]) -> list[Line]:
    lines: list[Line] = []
    for test in body:
        if lines and isinstance(test, Threshold) and (both := Equality.at(test)) == (lines[-1], test):
            lines[-1] = both
        else:
            lines.append(test)
    return lines


def conditions_of(*lines: Line) -> Conditions:
    """The reverse of `lines_of`."""
    return tuple(test for line in lines for test in (line if isinstance(line, Equality) else [line]))


def offered_terms(columns: Collection[Column]) -> list[Term]:
    return [term for kind in get_args(Term) for term in kind.offered(columns)]


def initial_tests(term: Term, columns: Mapping[str, Column], table: Table | None = None) -> list[FeatureTest]:
    """A test of each kind that suits the term. With a table, each is on a typical value."""
    column, sample = term.as_column(columns), _sample(term, columns, table)
    return [test for kind in get_args(FeatureTest) if (test := kind.initial(term, column, sample)) is not None]


def initial_line(term: Term, columns: Mapping[str, Column], table: Table | None = None) -> Line:
    """What a new condition on the term starts as. A column of 0s and 1s starts as `= 1`."""
    test, sample = initial_tests(term, columns, table)[0], _sample(term, columns, table)
    return _equal(test, sample) if isinstance(test, Threshold) and _is_binary(test, sample) else test


def operators_for(line: Line, columns: Mapping[str, Column], table: Table | None = None) -> dict[str, Conditions]:
    """What the line becomes under each operator that its subject allows, by the operator's name."""
    condition = conditions_of(line)[0]
    others = initial_tests(condition.term, columns, table) if isinstance(condition, FeatureTest) else [condition]
    found: dict[str, Conditions] = {}
    for other in others:
        test = condition if type(other) is type(condition) else other
        found |= {name: (changed,) for name, changed in test.operators().items()}
        if isinstance(test, Threshold):
            sample = _sample(test.term, columns, table)
            found |= {"=": _equal(test, sample), "between": _between(test, sample)}
    return found


def _is_binary(test: Threshold, sample: np.ndarray) -> bool:
    return test.kind == "numeric" and len(sample) > 0 and set(sample.tolist()) <= {0, 1}


def _equal(test: Threshold, sample: np.ndarray) -> Equality:
    """At its value. A test that tells 0s from 1s keeps its meaning instead, so `x > 0` becomes `x = 1`."""
    if _is_binary(test, sample) and 0 <= test.cut < 1:
        test = replace(test, value=float(not test.is_upper_bound))
    return Equality.at(test)


def _between(test: Threshold, sample: np.ndarray) -> Conditions:
    """From its value to nearly the end of the sample on the side that it accepts, or else a little way."""
    near, way = test.operators()["≥"], -1 if test.is_upper_bound else 1
    end = near.at_quantile(sample, 0.5 + way * 0.45).value
    far = min(end, near.value) if test.is_upper_bound else max(end, near.value)
    if far == near.value and test.kind == "time":
        far = 0.0 if near.value == DAY - 1 or (test.is_upper_bound and near.value) else DAY - 1.0
    elif far == near.value:
        far += way * (1 if test.kind == "numeric" else DAY)
    low, high = sorted((near.value, far))
    return replace(near, value=low), replace(near, op="<=", value=high)


def _sample(term: Term, columns: Mapping[str, Column], table: Table | None) -> np.ndarray:
    """Some of the term's known values."""
    if table is None or not term.can_read(table):
        return np.empty(0)
    values = term.values(table.matching([columns[name] for name in term.columns]))
    values = values[:: max(len(values) // SAMPLE, 1)]
    return values[values >= 0 if term.as_column(columns).kind == "nominal" else np.isfinite(values)]
