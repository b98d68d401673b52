"""Finds target leakage: a column that alone gives a label away, as a reason for leaving does for "left"."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mlrule_gui.engine.conditions import ColumnTerm, terms_of
from mlrule_gui.engine.evaluation.text_leaks import leaking_keywords
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.propositional import Derived
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Column, Examples, Table

if TYPE_CHECKING:
    from mlrule_gui.engine.neural.net import Net

MAX_ERROR_SHARE = 0.05
"""A column gives a label away if at most this share of a constant prediction's errors remains."""

MIN_ROWS = 10  # with fewer rows of either value, a column may tell them apart by chance
MAX_LABELS = 200  # the most balanced ones are examined
SCREEN_PAIRS, SCREEN_ROWS = 24, 30_000  # a column must pass on this many pairs, and then rows, to be tried on all


class Leak(NamedTuple):
    column: str
    labels: tuple[str, ...]
    culprit: str = ""  # if it is not the column's value: such as "The word 'refunded' in 'note'"
    term: str = ""  # if it is a term of the column, such as "debt / income"


def find_leaks(
    examples: Examples, model: "DecisionList | Net | None" = None, control: Control | None = None
) -> list[Leak]:
    """Among the columns and terms that the model reads or, by default, all columns. The widest leak comes first."""
    table = examples.table
    columns = table.columns if model is None else tuple(table.column(own.name) for own in model.needed_columns())
    positives = examples.truth.sum(axis=0, dtype=np.int64)
    minority = np.minimum(positives, len(examples) - positives)
    labels = sorted(q for q in np.argsort(-minority, kind="stable")[:MAX_LABELS].tolist() if minority[q] >= MIN_ROWS)
    max_errors = {q: MAX_ERROR_SHARE * minority[q] for q in labels}

    def named(found: Iterable[int]) -> tuple[str, ...]:
        return tuple(examples.labels[q] for q in found)

    leaks = {}
    for name, found in _leaking_columns(Derived().plain(table), examples, columns, max_errors, control).items():
        leaks[name] = Leak(name, named(found), f"Whether '{name}' is filled in" * table.column(name).holds_text)
    for column in (column for column in columns if column.holds_text and column.name not in leaks):
        if keywords := leaking_keywords(examples, column.name, max_errors):
            leaks[column.name] = Leak(column.name, named(keywords), _keyword_text(column, list(keywords.values())))
    for term in terms_of(model.conditions()) if isinstance(model, DecisionList) else ():
        if not isinstance(term, ColumnTerm) and leaks.keys().isdisjoint(term.columns):
            alone = Table((term.as_column(table.by_name),), term.values(table)[:, None])
            for found in _leaking_columns(alone, examples, alone.columns, max_errors, control).values():
                leaks[term.columns[0]] = Leak(term.columns[0], named(found), term=str(term))
    return sorted(leaks.values(), key=lambda leak: -len(leak.labels))


def leak_warning(leaks: Sequence[Leak]) -> str:
    """Empty if there are none."""
    if not leaks:
        return ""
    (column, labels, culprit, term), others = leaks[0], [leak.term or leak.column for leak in leaks[1:]]
    culprit = culprit or (f"The term '{term}'" if term else f"The column '{column}'")
    text = f"{culprit} alone gives away {_short_list(labels)}."
    text += f" So {'do' if others[1:] else 'does'} {_short_list(others)}, for some label." if others else ""
    return f"{text} If it is only known afterwards, the score will not hold on new rows."


def _leaking_columns(
    table: Table,
    examples: Examples,
    columns: Sequence[Column],
    max_errors: Mapping[int, float],
    control: Control | None,
) -> dict[str, list[int]]:
    """By column of a plain table, the labels that it gives away."""
    rng, indices = np.random.default_rng(0), np.array([table.index[column.name] for column in columns], np.intp)
    nominal = np.array([table.columns[j].kind == "nominal" for j in indices], bool)
    found: dict[str, list[int]] = {}
    for label, allowed in max_errors.items():
        truth = examples.truth[:, label].astype(bool)
        with_label, without = (_sample(table, np.flatnonzero(side), rng)[:, indices] for side in (truth, ~truth))
        for j in indices[_may_separate(with_label, without, nominal)]:
            if control and control.stopped:
                return found
            column = table.columns[j]
            count_errors = _errors_by_category if column.kind == "nominal" else _errors_by_threshold
            values, some = table.values(column.name), slice(None, None, len(truth) // SCREEN_ROWS + 1)
            if count_errors(values[some], truth[some]) > max(allowed / MAX_ERROR_SHARE / some.step / 2, MIN_ROWS):
                continue
            if count_errors(values, truth) <= allowed:
                found.setdefault(column.name, []).append(label)
    return found


def _keyword_text(column: Column, keywords: list[str]) -> str:
    noun = "item" if column.kind == "list" else "phrase" if " " in keywords[0] else "word"
    if len(distinct := list(dict.fromkeys(keywords))) == 1:
        return f"The {noun} '{keywords[0]}' in '{column.name}'"
    return f"The column '{column.name}', with {_short_list(distinct)},"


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
