"""The terms of dates and times that the search is offered beside the columns."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.conditions import DatePart, Formula, Term
from mlrule_gui.engine.conditions.terms import SPAN_COLUMNS
from mlrule_gui.engine.table import Column, Table


def time_terms(table: Table, columns: Sequence[Column], weights: np.ndarray) -> dict[Term, float]:
    """The parts of each date and the times between two columns, each with its extra penalty."""
    terms: list[Term] = [*DatePart.offered(columns), *_spans(table, columns, weights)]
    return {term: math.log(len(terms)) + constants.TIME_TERM for term in terms}


def _spans(table: Table, columns: Sequence[Column], weights: np.ndarray) -> Iterator[Formula]:
    """The column that is later in most rows comes first."""
    for kind in ("date", "time"):
        names = [column.name for column in columns if column.kind == kind]
        for one, other in combinations(names[:SPAN_COLUMNS], 2):
            is_later = weights @ np.nan_to_num(np.sign(table.values(one) - table.values(other))) > 0
            yield Formula(one, "-", other) if is_later else Formula(other, "-", one)
