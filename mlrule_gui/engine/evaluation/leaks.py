"""Finds target leakage: a column that alone gives a label away, as a reason for leaving does for "left"."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.table import Examples, Table

MAX_ERROR_SHARE = 0.05
"""A column gives a label away if at most this share of a constant prediction's errors remains."""

MIN_ROWS = 10  # with fewer rows of either value, a column may tell them apart by chance
MAX_LABELS = 200  # the most balanced ones are examined
SCREEN_PAIRS, SCREEN_ROWS = 24, 30_000  # a column must pass on this many pairs, and then rows, to be tried on all


class Leak(NamedTuple):
    column: str
    labels: tuple[str, ...]


def find_leaks(examples: Examples, columns: Iterable[str] | None = None) -> list[Leak]:
    """Among the given columns or, by default, all. The column that gives most labels away comes first."""
    table, rng = examples.table, np.random.default_rng(0)
    indices = np.arange(len(table.columns)) if columns is None else np.array([table.index[n] for n in columns], np.intp)
    nominal = np.array([table.columns[j].kind == "nominal" for j in indices], bool)
    positives = examples.truth.sum(axis=0, dtype=np.int64)
    minority = np.minimum(positives, len(examples) - positives)
    found: dict[str, list[str]] = {}
    for label in sorted(q for q in np.argsort(-minority, kind="stable")[:MAX_LABELS] if minority[q] >= MIN_ROWS):
        truth = examples.truth[:, label].astype(bool)
        with_label, without = (_sample(table, np.flatnonzero(side), rng)[:, indices] for side in (truth, ~truth))
        for j in indices[_may_separate(with_label, without, nominal)]:
            column = table.columns[j]
            count_errors = _errors_by_category if column.kind == "nominal" else _errors_by_threshold
            values, some = table.values(column.name), slice(None, None, len(truth) // SCREEN_ROWS + 1)
            if count_errors(values[some], truth[some]) > max(minority[label] / some.step / 2, MIN_ROWS):
                continue
            if count_errors(values, truth) <= MAX_ERROR_SHARE * minority[label]:
                found.setdefault(column.name, []).append(examples.labels[label])
    return sorted((Leak(name, tuple(labels)) for name, labels in found.items()), key=lambda leak: -len(leak.labels))


def leak_warning(leaks: Sequence[Leak]) -> str:
    """Empty if there are none."""
    if not leaks:
        return ""
    (column, labels), others = leaks[0], [leak.column for leak in leaks[1:]]
    text = f"The column '{column}' alone gives away {_short_list(labels)}."
    text += f" So {'do' if others[1:] else 'does'} {_short_list(others)}, for some label." if others else ""
    return f"{text} If it is only known afterwards, the score will not hold on new rows."


def _short_list(names: Sequence[str]) -> str:
    shown = [f"'{name}'" for name in names[:3]]
    shown[2:] = [f"{len(names) - 2:,} more"] if names[3:] else shown[2:]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def _sample(table: Table, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    block = table.matrix[rng.choice(rows, SCREEN_PAIRS)]
    return block if isinstance(block, np.ndarray) else block.toarray()


def _may_separate(with_label: np.ndarray, without: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """Per column, from pairs of rows: do most pairs differ, and numbers in the same direction?"""
    one_missing = np.isnan(with_label) != np.isnan(without)
    above, below = (with_label > without).sum(axis=0), (with_label < without).sum(axis=0)
    separated = one_missing.sum(axis=0) + np.where(nominal, above + below, np.maximum(above, below))
    return separated >= 0.7 * len(without)


def _errors_by_category(codes: np.ndarray, truth: np.ndarray) -> int:
    """Leave-one-out errors of each category's majority, so that rare categories earn nothing. Missing is a category."""
    categories = np.nan_to_num(codes, nan=-2).astype(np.intp) + 2
    positives, negatives = np.bincount(categories, truth), np.bincount(categories, ~truth)
    tie_is_positive = 2 * truth.sum() > len(truth)
    fn = positives * (positives - 1 + 0.5 * tie_is_positive <= negatives)
    fp = negatives * (positives + 0.5 * tie_is_positive > negatives - 1)
    return int(fn.sum() + fp.sum())


def _errors_by_threshold(values: np.ndarray, truth: np.ndarray) -> int:
    """Those of the best threshold, with the missing values on the side that suits them."""
    missing = np.isnan(values)
    errors = min(np.count_nonzero(truth[missing]), np.count_nonzero(~truth[missing]))
    _, ranks = np.unique(values[~missing], return_inverse=True)
    positives = np.count_nonzero(truth[~missing])
    errors_if_low_is_positive = positives - np.append(0, np.cumsum(np.bincount(ranks, 2.0 * truth[~missing] - 1)))
    return int(errors + min(errors_if_low_is_positive.min(), len(ranks) - errors_if_low_is_positive.max()))
