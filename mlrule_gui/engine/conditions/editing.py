"""What a rule editor offers. It is gathered from the unions of kinds, so a new kind is offered too."""

from collections.abc import Collection, Mapping
from typing import get_args

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.conditions.bodies import Condition, FeatureTest
from mlrule_gui.engine.conditions.features import Equals, Threshold
from mlrule_gui.engine.conditions.terms import Term
from mlrule_gui.engine.phrases import DAY
from mlrule_gui.engine.table import Column, Table

SAMPLE = 2_000

Conditions = tuple[Condition, ...]


def offered_terms(columns: Collection[Column]) -> list[Term]:
    return [term for kind in get_args(Term) for term in kind.offered(columns)]


def initial_tests(term: Term, columns: Mapping[str, Column], table: Table | None = None) -> list[FeatureTest]:
    """A test of each kind that suits the term. With a table, each is on a typical value."""
    column, sample = term.as_column(columns), _sample(term, columns, table)
    return [test for kind in get_args(FeatureTest) if (test := kind.initial(term, column, sample)) is not None]


def initial_test(term: Term, columns: Mapping[str, Column], table: Table | None = None) -> FeatureTest:
    """What a new condition on the term starts as. A column of 0s and 1s starts as `= 1`."""
    test = initial_tests(term, columns, table)[0]
    if isinstance(test, Threshold):
        return Equals.on_binary(replace(test, value=0.0), _sample(term, columns, table)) or test
    return test


def operators_for(
    condition: Condition, columns: Mapping[str, Column], table: Table | None = None
) -> dict[str, Conditions]:
    """What the condition becomes under each operator that its subject allows, by the operator's name."""
    if not isinstance(condition, FeatureTest):
        return {name: (changed,) for name, changed in condition.operators().items()}
    sample, tests = _sample(condition.term, columns, table), initial_tests(condition.term, columns, table)
    by_kind = {type(test): test for test in tests}
    if isinstance(condition, Threshold):  # both keep their value, and `x > 0` on 0s and 1s its meaning
        by_kind[Equals] = Equals.on_binary(condition, sample) or Equals.at(condition)
    elif isinstance(condition, Equals):
        by_kind[Threshold] = condition.bound
    found: dict[str, Conditions] = {}
    for test in (by_kind | {type(condition): condition}).values():
        found |= {name: (changed,) for name, changed in test.operators().items()}
        if isinstance(test, Threshold):
            found["between"] = _between(test, sample)
    return found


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
