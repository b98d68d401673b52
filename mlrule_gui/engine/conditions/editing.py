"""What a rule editor offers. It is gathered from the unions of kinds, so a new kind is offered too."""

from collections.abc import Collection, Mapping
from typing import get_args

import numpy as np

from mlrule_gui.engine.conditions.bodies import Condition, FeatureTest
from mlrule_gui.engine.conditions.terms import Term
from mlrule_gui.engine.table import Column, Table

SAMPLE = 2_000


def offered_terms(columns: Collection[Column]) -> list[Term]:
    return [term for kind in get_args(Term) for term in kind.offered(columns)]


def initial_tests(term: Term, columns: Mapping[str, Column], table: Table | None = None) -> list[FeatureTest]:
    """A test of each kind that suits the term. With a table, each is on a typical value."""
    column, values = term.as_column(columns), np.empty(0)
    if table is not None and term.can_read(table):
        values = term.values(table.matching([columns[name] for name in term.columns]))
        values = values[:: max(len(values) // SAMPLE, 1)]
    known = values[values >= 0 if column.kind == "nominal" else np.isfinite(values)]
    return [test for kind in get_args(FeatureTest) if (test := kind.initial(term, column, known)) is not None]


def operators_for(condition: Condition, columns: Mapping[str, Column]) -> dict[str, Condition]:
    """What the condition becomes under each operator that its subject allows, by the operator's name."""
    others = initial_tests(condition.term, columns) if isinstance(condition, FeatureTest) else [condition]
    kinds = [condition if type(other) is type(condition) else other for other in others]
    return {name: changed for kind in kinds for name, changed in kind.operators().items()}
