"""Divides rows into groups by one column: its categories, ranges of its numbers, its periods, or its items."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.conditions import Threshold
from mlrule_gui.engine.phrases import value_text
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.engine.texts import Texts

MAX_GROUPS = 50
FEW_VALUES = 12  # up to this many numbers or periods each make a group
RANGES = 5


class Group(NamedTuple):
    name: str
    rows: np.ndarray


def groups_of(table: Table, name: str) -> list[Group]:
    """No group is empty. Each row is in one group or, for a list, in one per item. Texts are grouped by length."""
    column, values = table.column(name), table.values(name)
    if column.kind == "nominal":
        groups = _categories(column, values)
    elif column.kind == "list":
        groups = _items(column, table.texts[name])
    elif column.kind == "words":
        texts = table.texts[name]
        lengths = np.bincount(texts.index.text_of)[texts.codes] - 1.0
        groups = _ranges(Column(name), np.where(np.isnan(values), np.nan, lengths), " words")
    else:
        groups = (_periods if column.kind == "date" else _ranges)(column, values)
    return [group for group in (*groups, Group("(missing)", np.flatnonzero(np.isnan(values)))) if len(group.rows)]


def _categories(column: Column, values: np.ndarray) -> Iterator[Group]:
    """Of too many, the rarest are pooled."""
    codes, sizes = np.unique(values[~np.isnan(values)], return_counts=True)
    is_pooled = np.argsort(np.argsort(-sizes, kind="stable")) >= MAX_GROUPS - (len(codes) > MAX_GROUPS)
    for code in codes[~is_pooled]:
        yield Group(value_text(column, code), np.flatnonzero(values == code))
    pooled = codes[is_pooled]
    yield Group(f"({several(len(pooled), 'other value')})", np.flatnonzero(np.isin(values, pooled)))


def _items(column: Column, texts: Texts) -> Iterator[Group]:
    """The commonest items, and the rows that have only others."""
    found = [Group(item, np.flatnonzero(texts.count([item]))) for item in column.values[: 20 * MAX_GROUPS]]
    has_others = ~np.isnan(texts.checksums())
    for group in sorted(found, key=lambda group: -len(group.rows))[:MAX_GROUPS]:
        has_others[group.rows] = False
        yield group
    yield Group("(only other items)", np.flatnonzero(has_others))


def _ranges(column: Column, values: np.ndarray, unit: str = "") -> Iterator[Group]:
    """About equally large, between round bounds. `unit` is a plural."""
    known = values[~np.isnan(values)]
    if len(distinct := np.unique(known)) <= FEW_VALUES:
        for value in distinct:
            yield Group(
                value_text(column, value) + (unit[:-1] if value == 1 else unit), np.flatnonzero(values == value)
            )
        return
    any_bound, finite = Threshold.on(column.name, column, "<=", 0.0), known[np.isfinite(known)]
    cuts = {any_bound.at_quantile(finite, step / RANGES).value for step in range(1, RANGES)}
    bounds = sorted({min(cut, float(distinct[-2])) for cut in cuts})  # the last range keeps a value, however skewed
    places, texts = np.searchsorted(bounds, values), [value_text(column, bound) for bound in bounds]
    names = [f"up to {texts[0]}", *(f"over {low} to {high}" for low, high in pairwise(texts)), f"over {texts[-1]}"]
    for place, name in enumerate(names):
        yield Group(name + unit, np.flatnonzero((places == place) & ~np.isnan(values)))


def _periods(column: Column, values: np.ndarray) -> Iterator[Group]:
    """Days, months or years, whichever is the finest that gives few groups. Very many years make ranges."""
    known = np.flatnonzero(~np.isnan(values))
    for unit, most in (("D", FEW_VALUES), ("M", 2 * FEW_VALUES), ("Y", 2 * FEW_VALUES)):
        periods = values[known].astype("datetime64[s]").astype(f"datetime64[{unit}]")
        if len(distinct := np.unique(periods)) <= most:
            return (Group(str(period), known[periods == period]) for period in distinct)
    return _ranges(column, values)
