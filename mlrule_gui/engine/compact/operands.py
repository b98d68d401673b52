"""The numeric columns that formulas are made of, and which pairs of them are worth trying."""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations

import numpy as np

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.features import RankedFeature, rank_features
from mlrule_gui.engine.compact.sample import Sample
from mlrule_gui.engine.conditions import ColumnTerm, Formula
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.table import Column, Table

Pair = tuple[int, int]
"""Two of the sample's features, in their order."""

_FEW_VALUES, _MOSTLY = 3, 0.9


class Operands:
    """A column with few values, or with mostly one, is none: conditions of its own say the same more plainly."""

    def __init__(self, sample: Sample, first: Iterable[int]) -> None:
        """Of too many columns, the features in `first` are kept."""
        self._sample, features = sample, sample.features
        numeric = [
            f
            for f in dict.fromkeys([*first, *range(len(features))])
            if len(features[f].values) > _FEW_VALUES
            and features[f].column.kind == "numeric"
            and isinstance(features[f].source, ColumnTerm)
        ]
        numeric = sorted(numeric[: constants.FORMULA_COLUMNS])
        some = sample.ranks[numeric, : constants.SCREEN_ROWS]  # the sample's rows are in a random order
        varies = (some == np.sort(some)[:, [some.shape[1] // 2]]).mean(axis=1) < _MOSTLY
        self.features: list[int] = np.compress(varies, numeric).astype(int).tolist()
        self.penalty = math.log(1 + 3 * math.comb(len(self.features), 2)) + constants.FORMULA_READING
        by_name = {features[f].column.name: f for f in self.features}
        self._standardised = _standardised(sample.ranks[self.features])
        self.alike = self._most_alike(_standardised(some[varies]))
        self.formulas = cache(lambda pair: list(self._formulas(pair)))
        self._cells = cache(lambda name: np.append(features[by_name[name]].values, np.nan)[sample.ranks[by_name[name]]])

    def _most_alike(self, standardised: np.ndarray) -> list[Pair]:
        """Pairs that rise together, such as revenue and cost. Their difference may tell what neither does alone."""
        correlations = np.triu(standardised @ standardised.T, 1).round(4)
        places = np.argwhere(correlations > constants.ALIKE)
        best = np.argsort(-correlations[correlations > constants.ALIKE], kind="stable")[: constants.PAIRED_COLUMNS]
        return [(self.features[one], self.features[other]) for one, other in places[best]]

    def pairs(self, tested: Iterable[int], residuals: np.ndarray) -> list[Pair]:
        """For a label: of the columns that its rules test, and those that correlate best with what they leave."""
        telling = np.argsort(-np.abs(self._standardised @ residuals.astype(np.float32)), kind="stable")
        chosen = [f for f in dict.fromkeys(tested) if f in self.features][: constants.PAIRED_COLUMNS - 1]
        chosen = list(dict.fromkeys([*chosen, *(self.features[k] for k in telling[: constants.PAIRED_COLUMNS])]))
        return list(dict.fromkeys([*combinations(sorted(chosen[: constants.PAIRED_COLUMNS]), 2), *self.alike]))

    def _formulas(self, pair: Pair) -> Iterator[Formula]:
        """A divisor is never negative. If both are positive, one ratio stands for its inverse too."""
        one, other = (self._sample.features[f] for f in pair)
        yield Formula(one.column.name, "-", other.column.name)
        yield Formula(one.column.name, "*", other.column.name)
        for top, divisor in sorted([(one, other), (other, one)], key=lambda ratio: ratio[1].values[0] <= 0):
            if divisor.values[0] >= 0:
                yield Formula(top.column.name, "/", divisor.column.name)
            if divisor.values[0] > 0:
                return

    def ranked(self, formula: Formula, control: Control) -> tuple[list[RankedFeature], np.ndarray]:
        """As a feature of the sample, unless it cannot divide the rows."""
        table = Table(tuple(map(Column, formula.columns)), np.array([*map(self._cells, formula.columns)]).T)
        return rank_features(table, {formula: self.penalty}, self._sample.weights, control)

    def values(self, formulas: list[Formula], rows: np.ndarray) -> np.ndarray:
        """Formulas × rows."""
        cells = cache(lambda name: self._cells(name)[rows])
        return np.array([formula.of(cells(formula.left), cells(formula.right)) for formula in formulas])


def _standardised(ranks: np.ndarray) -> np.ndarray:
    centred = ranks - ranks.mean(axis=1, keepdims=True, dtype=np.float32)
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)
