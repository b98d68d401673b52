"""What the data looks like, apart from any model. Counts of rows are weighted."""

from collections.abc import Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlrule_gui.engine.conditions import Threshold
from mlrule_gui.engine.conditions.terms import Term, as_term
from mlrule_gui.engine.phrases import DAY, HOUR, MINUTE, UNITS
from mlrule_gui.engine.rules import LabelValue
from mlrule_gui.engine.table import Column, Examples
from mlrule_gui.engine.weights import count_rows, weights_of, whole

COMMONEST_SETS = 20
BINS = 40
MOST_CATEGORIES = 20


class LabelSet(NamedTuple):
    labels: tuple[str, ...]
    rows: int
    share: float


class Summary(NamedTuple):
    labels: tuple[str, ...]
    rows: int
    frequencies: np.ndarray  # per label, the rows that have it
    shares: np.ndarray  # the same as shares of the rows, which are not rounded
    cooccurrence: sparse.csr_array  # labels × labels: the rows that have both
    cardinality: float  # labels per row
    density: float  # the share of label cells that are 1
    distinct_sets: int
    commonest_sets: list[LabelSet]
    sizes: np.ndarray  # the rows with 0, 1, 2 … labels


class Distribution(NamedTuple):
    """A term's known values, counted apart for the rows where a head is true and where it is not."""

    term: Term
    column: Column  # the term as a column
    edges: np.ndarray  # of the bins; empty for a nominal column
    categories: tuple[str, ...]  # the commonest ones; empty for other columns
    agreeing: np.ndarray
    others: np.ndarray
    missing: int
    infinite: int = 0
    unit: float = 0  # all values are multiples of it, such as 1 or a day, and the edges lie halfway between them

    def line_of(self, test: Threshold) -> float:
        """Where a threshold is drawn: between the last multiple of the unit below it and the first above."""
        return (test.cut // self.unit + 0.5) * self.unit if self.unit else test.value


def round_span(seconds: float) -> float:
    """The shortest round length of time that is at least so long, such as 15 minutes, 6 hours or 50 days."""
    clock = [*(n * unit for unit in (1, MINUTE) for n in (1, 2, 5, 10, 15, 30)), *(n * HOUR for n in (1, 2, 3, 6, 12))]
    days = (n * 10.0**power * DAY for power in count() for n in (1, 2, 5))
    return next(span for span in chain(clock, days) if span >= seconds)


def summarise(examples: Examples) -> Summary:
    truth, labels, weights = examples.truth, examples.labels, examples.weights
    ones = sparse.csr_array(truth.view(bool)).astype(np.int32)
    cooccurrence = sparse.csr_array(ones.T @ (ones if weights is None else sparse.diags_array(weights) @ ones))
    total = max(len(truth), 1) if weights is None else weights.sum()
    cardinality = float(cooccurrence.diagonal().sum() / total)
    first, counts = _distinct_rows(truth, weights)
    commonest = [
        LabelSet(tuple(labels[q] for q in truth[first[k]].nonzero()[0]), whole(counts[k]), float(counts[k] / total))
        for k in np.argsort(-counts, kind="stable")[:COMMONEST_SETS]
    ]
    return Summary(
        labels=labels,
        rows=examples.weighted_count,
        frequencies=whole(cooccurrence.diagonal()),
        shares=cooccurrence.diagonal() / total,
        cooccurrence=cooccurrence,
        cardinality=cardinality,
        density=cardinality / max(len(labels), 1),
        distinct_sets=len(counts),
        commonest_sets=commonest,
        sizes=whole(np.bincount(np.diff(ones.indptr), weights)),
    )


def distribution(examples: Examples, name: str | Term, head: Sequence[LabelValue] = ()) -> Distribution:
    """The histogram of a column, or of another term."""
    term = as_term(name)
    column, values = term.as_column(examples.table.by_name), term.values(examples.table)
    if column.holds_text:
        column, values = Column(column.name, "nominal", ("known",)), values * 0
    agrees = np.ones(len(values), dtype=bool)
    for label, value in head:
        agrees &= examples.truth[:, examples.labels.index(label)] == value
    known = values >= 0 if column.kind == "nominal" else np.isfinite(values)
    weights, infinite = examples.weights, count_rows(np.isinf(values), examples.weights)
    missing = count_rows(~known & ~np.isinf(values), weights)
    parts = [(values[rows], weights_of(rows, weights)) for rows in (known & agrees, known & ~agrees)]
    if column.kind == "nominal":
        agreeing, others = (whole(np.bincount(codes.astype(np.intp), own, len(column.values))) for codes, own in parts)
        shown = np.sort(np.argsort(-(agreeing + others), kind="stable")[:MOST_CATEGORIES])
        categories = tuple(column.values[code] for code in shown)
        return Distribution(term, column, np.empty(0), categories, agreeing[shown], others[shown], missing)
    unit = _unit(values[known], column)
    edges = _edges(values[known], unit, count_rows(known, weights))
    agreeing, others = (whole(np.histogram(part, edges, weights=own)[0]) for part, own in parts)
    return Distribution(term, column, edges, (), agreeing, others, missing, infinite, unit)


def _unit(values: np.ndarray, column: Column) -> float:
    """1 for whole numbers, the longest unit of time that divides all times, and else 0."""
    units = [1] if column.kind == "numeric" else UNITS.values()
    return next((unit for unit in units if np.abs(values).max(initial=0) < 2**50 and not (values % unit).any()), 0)


def _edges(values: np.ndarray, unit: float, rows: int) -> np.ndarray:
    """Even bins. Each is a whole number of units wide, so that no bin holds more possible values than another."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    if unit:
        width = np.ceil((high - low + unit) / unit / BINS) * unit
        return low - unit / 2 + width * np.arange(np.ceil((high - low + unit) / width) + 1)
    if low == high:
        return low + np.array([-0.5, 0.5]) * max(abs(low) / 10, 1)
    return np.linspace(low, high, int(np.clip(2 * np.sqrt(rows), 5, BINS)) + 1)


def _distinct_rows(truth: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Per distinct label set, a row that has it and the number of such rows."""
    packed = np.packbits(truth, axis=1)
    words = np.zeros((len(truth), max(8, packed.shape[1])), dtype=np.uint8)
    words[:, : packed.shape[1]] = packed
    keys = words.view(np.uint64 if words.shape[1] == 8 else np.dtype((np.void, words.shape[1]))).ravel()
    _, first, set_of_row = np.unique(keys, return_index=True, return_inverse=True)
    return first, np.bincount(set_of_row, weights)
