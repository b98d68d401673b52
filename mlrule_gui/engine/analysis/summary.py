"""What the data looks like, apart from any model. Counts of rows are weighted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlrule_gui.engine.conditions.terms import Term, as_term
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
    edges = _edges(values[known], count_rows(known, weights))
    agreeing, others = (whole(np.histogram(part, edges, weights=own)[0]) for part, own in parts)
    return Distribution(term, column, edges, (), agreeing, others, missing, infinite)


def _edges(values: np.ndarray, rows: int) -> np.ndarray:
    """Even bins. Whole numbers get bins of a whole width, so that no bin holds more of them than another."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    if max(-low, high) < 2**50 and np.array_equal(values, values.round()):
        width = np.ceil((high - low + 1) / BINS)
        return low - 0.5 + width * np.arange(np.ceil((high - low + 1) / width) + 1)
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
