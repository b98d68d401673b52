"""What a keyword rule may test: the keywords of each text column, and some given conditions on other columns."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.keywords.bodies import NONE_OF
from mlrule_gui.engine.compact.keywords.sets import NO_COLUMN, CandidateIndex
from mlrule_gui.engine.conditions import FeatureTest, text_test
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.engine.vocabulary import Vocabulary


class KeywordCandidates:
    """The given conditions come first, so that they win a tie."""

    def __init__(
        self, table: Table, columns: Sequence[Column], others: Sequence[FeatureTest], weights: np.ndarray, least: float
    ) -> None:
        """A keyword needs rows of at least this weight."""
        self._columns, self._others = columns, others
        self._vocabularies = [Vocabulary.of(table, column.name, weights, least) for column in columns]
        holds = np.array([test.holds(table) for test in others], bool).reshape(-1, len(table))
        blocks = [sparse.csr_array(holds), *(vocabulary.rows for vocabulary in self._vocabularies)]
        sizes = [block.shape[0] for block in blocks]
        self._starts = np.cumsum(sizes)
        by_candidate = sparse.vstack(blocks, format="csr")
        by_row = by_candidate.tocsc()
        trust = np.ones(self._starts[-1])
        for vocabulary, end in zip(self._vocabularies, self._starts[1:], strict=True):
            trust[end - vocabulary.pairs : end] = constants.PAIR_EVIDENCE
        self.index = CandidateIndex(
            by_candidate.indptr.astype(np.int64),
            by_candidate.indices.astype(np.uint32),
            by_row.indptr.astype(np.int64),
            by_row.indices.astype(np.uint32),
            np.repeat(np.arange(NO_COLUMN, len(columns), dtype=np.int32), sizes),
            by_candidate @ weights / weights.sum(),
            trust,
            weights,
        )

    def __len__(self) -> int:
        return len(self.index.columns)

    def conditions(self, body: np.ndarray) -> tuple[FeatureTest, ...]:
        """Other conditions first, and "none of" last. In a set, the most telling keyword comes first."""
        sets: dict[int, list[int]] = {}
        for number, candidate in body.tolist():
            sets.setdefault(number, []).append(candidate)
        in_order = sorted(sets.items(), key=lambda item: (item[0] == NONE_OF, item[1][0] >= len(self._others), item[0]))
        return tuple(self._condition(members, number == NONE_OF) for number, members in in_order)

    def _condition(self, members: list[int], negated: bool) -> FeatureTest:
        if (place := self.index.columns[members[0]]) == NO_COLUMN:
            return self._others[members[0]]
        column, vocabulary, start = self._columns[place], self._vocabularies[place], int(self._starts[place])
        values = tuple(vocabulary.spelled(member - start) for member in members)
        return text_test(column, values, negated)
