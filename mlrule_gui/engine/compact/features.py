"""What the search may test: terms and ready-made tests of texts, each with its cells replaced by their ranks."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.compact.round_numbers import threshold_between
from mlrule_gui.engine.conditions import Category, ColumnTerm, FeatureTest, Missing, Term, TextTest
from mlrule_gui.engine.jit import kernel_lean
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.table import Column, Table

_BLOCK_CELLS = 1_000_000

Source = Term | TextTest
"""What a feature is computed from. A test gives a feature that is 1 where it holds, and else 0."""


class RankedFeature(NamedTuple):
    """Its cells are replaced by their rank in `values`. The rank after the last means missing."""

    source: Source
    column: Column  # the source's kind and categories
    values: np.ndarray  # distinct, and in order
    penalty: float  # in nats, on top of what a condition on a plain column pays

    @property
    def term(self) -> Term:
        return self.source.term if isinstance(self.source, TextTest) else self.source

    @property
    def is_unordered(self) -> bool:
        return self.column.kind == "nominal" and len(self.values) > 2

    def condition(self, accepted: np.ndarray) -> FeatureTest:
        """The condition that holds on the accepted ranks."""
        source, column, known = self.source, self.column, accepted[:-1]
        if isinstance(source, TextTest):
            return source if accepted[1] else source.negation()
        if accepted[-1] or known.all():
            return Missing(source, negated=not accepted[-1])
        if column.kind == "nominal":
            negated = 2 * np.count_nonzero(known) > len(known)
            names = tuple(column.values[int(code)] for code in self.values[known != negated])
            return Category(source, names, bool(negated))
        cut = int((known != known[0]).argmax())
        return threshold_between(source, column, float(self.values[cut - 1]), float(self.values[cut]), bool(known[0]))


def smaller_sets(tests: Sequence[TextTest]) -> list[RankedFeature]:
    """Features for the first so many keywords of each "any of", and for the others."""
    cuts = [(test, cut) for test in tests for cut in range(1, len(test.values) + 1)]
    parts = [replace(test, values=own) for test, cut in cuts for own in (test.values[:cut], test.values[cut:]) if own]
    return [RankedFeature(part, Column(str(part)), np.arange(2.0), 0.0) for part in parts if not part.negated]


def cells_of(source: Source, table: Table) -> np.ndarray:
    """Per row, the number that is ranked. Of a text, that says only whether it is missing."""
    if isinstance(source, TextTest):
        return source.holds(table).astype(np.float64)
    values = source.values(table)
    return np.where(np.isnan(values), np.nan, 0.0) if source.as_column(table.by_name).holds_text else values


def rank_features(
    table: Table, penalties: Mapping[Source, float], weights: np.ndarray, control: Control
) -> tuple[list[RankedFeature], np.ndarray]:
    """The features that can divide the rows, and their ranks as features × rows."""
    features, blocks, sources = [], [np.zeros((0, len(table)), np.uint16)], list(penalties)
    step = max(1, _BLOCK_CELLS // len(table))
    for start in range(0, len(sources), step):
        if control.stopped:
            break
        part = sources[start : start + step]
        cells = _cells(table, part)
        distinct, ranks = np.sort(cells), np.zeros(cells.shape, np.uint16)
        _rank(cells, distinct, ranks, sizes := np.empty(len(part), np.int64))
        useful = ranks.min(axis=1) < ranks.max(axis=1)
        for f in np.flatnonzero(useful).tolist():
            source = part[f]
            column = Column(str(source)) if isinstance(source, TextTest) else source.as_column(table.by_name)
            if column.kind == "nominal" and sizes[f] > 2 and _is_mostly_unique(ranks[f], weights, sizes[f]):
                useful[f] = False
            else:
                features.append(RankedFeature(source, column, distinct[f, : sizes[f]].copy(), penalties[source]))
        blocks.append(ranks[useful])
    return features, np.concatenate(blocks)


def _cells(table: Table, sources: Sequence[Source]) -> np.ndarray:
    """Sources × rows. Plain columns are fetched all at once."""
    places = [table.index[source.columns[0]] for source in sources]
    cells = np.ascontiguousarray(table.by_column[:, places].T.toarray() if table.is_sparse else table.matrix.T[places])
    for f, source in enumerate(sources):
        if not isinstance(source, ColumnTerm) or source.name in table.texts:
            cells[f] = cells_of(source, table)
    return cells


def _is_mostly_unique(ranks: np.ndarray, weights: np.ndarray, size: int) -> bool:
    counts = np.bincount(ranks, weights)[:size]
    return bool(2 * np.count_nonzero(counts < 2) > counts.sum())


@kernel_lean
def _rank(cells: np.ndarray, ordered: np.ndarray, ranks: np.ndarray, sizes: np.ndarray) -> None:
    """Moves each feature's distinct values to the front of `ordered`, counts them, and finds each cell among them."""
    for f in range(len(cells)):
        values, size = ordered[f], 0
        for value in values:
            if value == value and (size == 0 or value > values[size - 1]):
                values[size] = value
                size += 1
        sizes[f] = span = size
        while span > 1:  # binary search for all rows at once: each lies in values[rank : rank + span]
            half = span >> 1
            upper = values[half:]
            for row in range(cells.shape[1]):
                ranks[f, row] += half * (upper[ranks[f, row]] <= cells[f, row])
            span -= half
        for row in range(cells.shape[1]):
            ranks[f, row] = ranks[f, row] if cells[f, row] == cells[f, row] else size
