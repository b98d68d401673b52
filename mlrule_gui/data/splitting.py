"""Finds out how a table's rows depend on one another, by group and by time, so that a split can respect it."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from mlrule_gui.data.cells import CellError, Cells, from_texts, quoted
from mlrule_gui.data.column_names import named_like_birth_or_expiry, named_like_running_number
from mlrule_gui.data.dates import are_recent, numbered_dates
from mlrule_gui.data.guessing import guess_feature
from mlrule_gui.data.ids import group_numbers
from mlrule_gui.data.kinds import FEW, Converter, Feature
from mlrule_gui.data.locale import Convention, Locale
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.splits.copies import copy_groups, copy_numbers
from mlrule_gui.engine.splits.counts import is_table_of_counts
from mlrule_gui.engine.splits.splitter import SplitMethod, Splitter
from mlrule_gui.engine.splits.trends import dependence_p_value, orders_the_rows
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.errors import InputError

SIGNIFICANCE = 0.001
"""Labels that depend on a time column less clearly than this give rules no reason to test it."""

LARGEST_JOINT_GROUP = 0.1
"""Two ids that cross, as customers and products do, link nearly all rows. The second is used only below this share."""

LONGEST_CYCLE = 53
"""A number with no more values may go round in a circle, as the week of the year does."""

_TIME_KINDS = ("date", "numeric")  # a time of day or a duration does not say when a row arose

Passed = Mapping[str, np.ndarray]


def find_splitter(examples: Examples, passed: Passed, options: ReadOptions) -> Splitter:
    """The split that the options ask for, with what they leave open guessed. `passed` has the `examples`' ids."""
    by_group, by_time = (options.split in (None, choice) for choice in ("group", "time"))
    names, copies, groups = _find_groups(examples, passed, options) if by_group else ((), False, None)
    counts = options.split is None and not names and options.group is None and is_table_of_counts(examples)
    if counts:  # its rows are equal by design
        copies, groups = False, None
    time = (options.time or _find_time(examples, groups, counts)) if by_time else None
    if options.split == "group" and groups is None and options.group is None:
        raise InputError("No id repeats, so the rows cannot be split by group. Name the column with `group`.")
    if options.split == "time" and time is None:
        raise InputError("Name the date or the running number that orders the rows, with `time`.")
    times = None if time is None else _times(examples.table, passed, options, time)
    return Splitter(SplitMethod(names, copies, time, counts and time is None), groups, times)


def splitter_for(table: Table, passed: Passed, options: ReadOptions, method: SplitMethod) -> Splitter:
    """Follows a recorded method, and guesses nothing."""
    groups = copy_groups(copy_numbers(table)) if method.copies else None
    for name in method.groups:
        if name not in passed:
            raise InputError(f"The rows were grouped by {quoted(name)}, which is no id of this table.")
        groups = _joined(groups, group_numbers(_cells(passed[name])))
    times = None if method.time is None else _times(table, passed, options, method.time)
    return Splitter(method, _joined(groups, None), times)


def _find_groups(
    examples: Examples, passed: Passed, options: ReadOptions
) -> tuple[tuple[str, ...], bool, np.ndarray | None]:
    """The ids that group the rows, whether copies do, and each row's group."""
    ids = [options.group] if options.group else [name for name in options.ids or () if name != options.time]
    found = {name: group_numbers(_cells(passed[name])) for name in ids if name in passed}
    repeated = {  # an id that is the same in all rows says nothing
        name: numbers for name, numbers in found.items() if numbers is not None and (numbers.any() or options.group)
    }
    names = sorted(repeated, key=lambda name: -_label_agreement(repeated[name], examples.truth))
    used: list[str | None] = []
    groups = None
    for name, numbers in [
        *((name, repeated[name]) for name in names),
        (None, copy_groups(copy_numbers(examples.table))),
    ]:
        if numbers is None:
            continue
        joint = _joined(groups, numbers)
        assert joint is not None
        if groups is not None:
            limit = max(np.bincount(groups).max(), LARGEST_JOINT_GROUP * len(groups))
            if joint.max() == groups.max() or np.bincount(joint).max() > limit:
                continue
        groups = joint
        used.append(name)
    return tuple(name for name in used if name is not None), None in used, groups


def _label_agreement(groups: np.ndarray, truth: np.ndarray) -> float:
    """How often two rows of a group have the same labels, which is how much a split across groups would flatter."""
    order = np.argsort(groups, kind="stable")
    pairs = np.flatnonzero(np.diff(groups[order]) == 0)[:10_000]
    return float((truth[order[pairs]] == truth[order[pairs + 1]]).mean())


def _joined(one: np.ndarray | None, other: np.ndarray | None) -> np.ndarray | None:
    """The smallest groups that divide no group of either, numbered in the order of their first rows."""
    from scipy.sparse.csgraph import connected_components

    if one is None or other is None:
        if (groups := other if one is None else one) is None:
            return None
    else:
        size = one.max() + other.max() + 2
        links = sparse.coo_array((np.ones(len(one), bool), (one, one.max() + 1 + other)), shape=(size, size))
        groups = connected_components(links, directed=False)[1][one]
    _, first_rows, numbers = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_rows))[numbers]


def _find_time(examples: Examples, groups: np.ndarray | None, has_counts: bool) -> str | None:
    """The time column on which the labels depend most clearly, if they do."""
    table = examples.table
    p_values, counts = {}, examples.weights if has_counts else None
    rows = np.arange(len(table))
    if groups is not None:  # a group's rows agree anyway, so one at random stands for them
        shuffled = np.random.default_rng(0).permutation(rows)
        rows = shuffled[np.unique(groups[shuffled], return_index=True)[1]]
    for name, is_certain in _time_candidates(table).items():
        values = table.values(name)[rows]
        if 2 * np.count_nonzero(np.isnan(values)) <= len(values):
            p_values[name] = dependence_p_value(values, examples.truth[rows], spells_only=not is_certain, counts=counts)
    best = min(p_values, key=p_values.__getitem__, default=None)
    return best if best is not None and p_values[best] < SIGNIFICANCE else None


def _time_candidates(table: Table) -> dict[str, bool]:
    """The features that may say when a row arose. Each is True if it does, and False if it may be a measurement."""
    if not isinstance(table.matrix, np.ndarray):
        return {c.name: True for c in table.columns if c.kind == "date" and not named_like_birth_or_expiry(c.name)}
    candidates = {}
    for column, in_order in zip(table.columns, orders_the_rows(table.matrix, FEW), strict=True):
        name, named = column.name, column.kind == "numeric" and named_like_running_number(column.name)
        if column.kind not in _TIME_KINDS or named_like_birth_or_expiry(name):
            continue
        first = table.values(name)[:10_000]
        may_run = (named or _may_be_dates(first)) and len(np.unique(first)) > LONGEST_CYCLE
        if column.kind == "date" or in_order or may_run:
            candidates[name] = column.kind == "date" or bool(named and in_order)
    return candidates


def _may_be_dates(numbers: np.ndarray) -> bool:
    """Such as 20240131, in a column whose name does not say that it holds dates."""
    return not np.isnan(numbers).all() and (dates := numbered_dates(numbers)) is not None and are_recent(dates)


def _cells(texts: np.ndarray) -> Cells:
    return from_texts(texts.tolist())


def _times(table: Table, passed: Passed, options: ReadOptions, name: str) -> np.ndarray:
    """A row without a time counts as the earliest, so it is never held out."""
    if name in passed and name not in table.index:
        decimal = Convention("numeric", options.decimal, complete=True)
        converter = Converter(Locale(decimal, Convention("date", options.day_first, complete=True)))
        try:
            feature = guess_feature(converter, name, _cells(passed[name]))
        except CellError as fault:
            raise InputError(f"{quoted(name)} cannot order the rows: {fault}") from None
    else:
        feature = Feature(table.column(name), table.values(name)) if name in table.index else None
    if feature is None or feature.column.kind not in _TIME_KINDS:
        raise InputError(f"{quoted(name)} cannot order the rows, since it holds neither dates nor numbers.")
    return np.where(np.isnan(feature.values), -np.inf, feature.values)
