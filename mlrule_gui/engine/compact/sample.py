"""What the search works on: a whole small table, or weighted rows and the promising columns of a large one."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.features import RankedFeature, Source, rank_features
from mlrule_gui.engine.compact.tiers import FULL
from mlrule_gui.engine.compact.times import time_terms
from mlrule_gui.engine.conditions import UNSET, ColumnTerm, TextTest
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.splits.copies import copy_numbers
from mlrule_gui.engine.table import Column, Examples
from mlrule_gui.engine.weights import weights_or_ones

FOLDS = 5
_BLOCK_CELLS = 1_000_000


class Sample(NamedTuple):
    """Equal rows are merged and put in a fixed order, so neither a file's order nor its way of counting matters."""

    features: list[RankedFeature]
    ranks: np.ndarray  # features × rows
    targets: np.ndarray  # rows × labels, from 0 to `FULL`
    unset: np.ndarray  # rows × labels: the cells that the kept rules leave to be decided
    weights: np.ndarray  # per row, as evidence: where rows come in groups, they add up to fewer than there are
    real_rows: np.ndarray  # per row, how many of the table's rows it stands for
    groups: np.ndarray  # per row; -1 for a row in no group, whose weight counts separate observations
    step: float  # every so many rows were drawn
    label_steps: np.ndarray  # the same among the rows with each label's rarer value
    columns_tried: int  # other features have penalties of their own
    synthetic_rows: int = 0  # they come last

    def constant_errors(self) -> np.ndarray:
        """Per row, the squared error of guessing each label's overall rate."""
        targets = self.targets / np.float32(FULL)
        return ((targets - np.average(targets, axis=0, weights=self.weights)) ** 2).sum(axis=1)

    def only(self, counted: np.ndarray) -> "Sample":
        """The other rows have no weight."""
        return self._replace(weights=self.weights * counted, real_rows=self.real_rows * counted)

    def without_terms_but(self, wanted: Collection[int]) -> "Sample":
        """Of the date parts and formulas, only these features stay."""
        kept = [f for f, feature in enumerate(self.features) if isinstance(feature.term, ColumnTerm) or f in wanted]
        return self._replace(features=[self.features[f] for f in kept], ranks=self.ranks[kept])

    def draws(self, count: int, share: float) -> np.ndarray:
        """Count × rows: for each of some random subsets with this share of the observations, if a row has any in it.

        Each run of `FOLDS` subsets covers the rows evenly, as the folds of a cross-validation do.
        """
        rows, is_grouped = np.arange(len(self.groups)), self.groups >= 0
        chances = 1 - (1 - share) ** np.where(is_grouped, 1, np.maximum(self.real_rows, 1))
        runs = np.random.default_rng(count).random((math.ceil(count / FOLDS), 1, len(rows)))
        numbers = runs[:, :, np.where(is_grouped, self.groups, rows)] + np.arange(min(count, FOLDS))[:, None] / FOLDS
        return (numbers - (numbers >= 1) < chances).reshape(-1, len(rows))[:count]


def draw_sample(
    examples: Examples,
    labels: np.ndarray,
    columns: Sequence[Column],
    keep: tuple[Rule, ...],
    control: Control,
    text_tests: Mapping[TextTest, float] | None = None,
) -> tuple[Sample, np.ndarray]:
    """The sample for these labels, and each drawn row's place in it.

    Each of the `text_tests` becomes a yes/no feature, with that extra penalty in nats.
    """
    weights = weights_or_ones(examples.weights, len(examples))
    groups = examples.column_groups
    design_effect = _design_effect(examples.truth, weights, groups)
    rows, steps = _draw_rows(examples.truth[:, labels])
    if len(rows) < len(examples):
        examples, weights, groups = examples.take(rows), weights[rows], None if groups is None else groups[rows]
    if groups is None:
        groups = copy_numbers(examples.table, weights)
        design_effect = _design_effect(examples.truth, weights, groups)

    promising = _promising(examples, columns, control)
    penalties: dict[Source, float] = {ColumnTerm(column.name): 0.0 for column in promising}
    penalties.update([*time_terms(examples.table, columns, weights).items(), *(text_tests or {}).items()])
    features, ranks = rank_features(examples.table, penalties, weights, control)
    truth = np.ascontiguousarray(examples.truth[:, labels])
    unset = np.ones(truth.shape, bool)
    if keep:
        walk = DecisionList.of(keep, examples).walk(examples.table)
        unset = (walk.states[labels] == UNSET).T & walk.active[:, None]
    hashes = _hashes(ranks, truth.T, unset.T) if keep else _hashes(ranks, truth.T)
    _, first, places = np.unique(hashes, return_index=True, return_inverse=True)
    real_rows = np.bincount(places, weights * steps)
    groups = np.full(len(places), -1) if groups is None else groups
    is_grouped, first_in_group = groups >= 0, np.full(groups.max() + 2, len(first))
    np.minimum.at(first_in_group, groups, places)
    sample = Sample(
        features,
        ranks.take(first, axis=1),
        truth[first] * np.uint8(FULL),
        unset[first],
        real_rows / design_effect,
        real_rows,
        np.where(is_grouped[first], first_in_group[groups[first]], -1),
        float(steps.max()),
        _label_steps(truth, steps),
        sum(isinstance(feature.source, ColumnTerm) for feature in features) + len(columns) - len(promising),
    )
    return sample, places


def _draw_rows(truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows, and how many each stands for. The rows of the rarest labels are all taken."""
    if len(truth) <= constants.SAMPLE_ROWS:
        return np.arange(len(truth)), np.ones(len(truth))
    positives = np.einsum("ij->j", truth, dtype=np.int32)
    rarest = np.argsort(positives, kind="stable")
    is_rare = truth.take(rarest[positives[rarest].cumsum() <= constants.RARE_ROWS], axis=1).any(axis=1)
    rare, common = np.flatnonzero(is_rare), np.flatnonzero(~is_rare)
    drawn = np.sort(np.random.default_rng(0).choice(common, constants.SAMPLE_ROWS - len(rare), replace=False))
    return np.concatenate([rare, drawn]), np.repeat([1, len(common) / len(drawn)], [len(rare), len(drawn)])


def _label_steps(truth: np.ndarray, steps: np.ndarray) -> np.ndarray:
    if steps.max() == 1:
        return np.ones(truth.shape[1])
    positives, drawn = steps @ sparse.csr_array(truth), np.maximum(truth.sum(axis=0), 1)
    return np.where(2 * positives < steps.sum(), np.maximum(positives / drawn, 1), steps.max())


def _design_effect(truth: np.ndarray, weights: np.ndarray, groups: np.ndarray | None) -> float:
    """How many rows are worth one independent row: at most a group, where its rows all have the same labels."""
    return round(float(weights.sum() / _independent(truth, weights, groups).sum()), 6)


def independent_weights(examples: Examples) -> np.ndarray:
    """Per row, how many independent rows it is worth, given its group or its copies."""
    weights, groups = weights_or_ones(examples.weights, len(examples)), examples.column_groups
    groups = copy_numbers(examples.table, weights) if groups is None else groups
    return _independent(examples.truth, weights, groups)


def _independent(truth: np.ndarray, weights: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    if groups is None:
        return weights
    is_grouped = groups >= 0
    by_group = sparse.csr_array((weights * is_grouped, (groups.clip(0), np.arange(len(groups)))))
    between_groups = between_rows = 0.0
    for label in np.argsort(-truth.sum(axis=0, dtype=np.int64), kind="stable")[:32]:
        residuals = truth[:, label] - weights @ truth[:, label] / weights.sum()
        between_groups += ((by_group @ residuals) ** 2).sum() + (weights * ~is_grouped) @ residuals**2
        between_rows += weights @ residuals**2
    sizes, others = by_group.sum(axis=1), weights @ ~is_grouped
    mean_size = (sizes @ sizes + others) / weights.sum()  # of a row's group
    if not between_rows or mean_size <= 1:
        return weights
    correlation = min(max((between_groups / between_rows - 1) / (mean_size - 1), 0), 1)  # intraclass, as in Kish 1965
    return weights / (1 + np.maximum(sizes[groups] - 1, 0) * is_grouped * correlation)


def _hashes(*parts: np.ndarray) -> np.ndarray:
    """Per row, for parts that are each columns × rows of small whole numbers."""
    rng, hashes = np.random.default_rng(0), np.zeros(parts[0].shape[1], np.uint64)
    step = max(1, _BLOCK_CELLS // len(hashes))
    for block in (part[start : start + step] for part in parts for start in range(0, len(part), step)):
        hashes += np.einsum("j,ji->i", rng.integers(2**64, size=len(block), dtype=np.uint64), block)
    return hashes


def _promising(examples: Examples, columns: Sequence[Column], control: Control) -> Sequence[Column]:
    """The columns or, if they are too many, those that correlate best with some label."""
    table = examples.table
    room = (
        constants.MAX_FEATURES
        if table.is_sparse
        else min(constants.MAX_FEATURES, constants.MAX_DENSE_CELLS // len(table))
    )
    if len(columns) <= room or control.stopped:
        return columns
    truth = sparse.csr_array(examples.truth_by_label, dtype=np.float64)
    rates = truth.sum(axis=1)[:, None] / len(table)
    matrix = table.by_column if table.is_sparse else table.matrix
    scores = np.zeros(len(table.columns))
    step = max(1, _BLOCK_CELLS // (len(rates) if table.is_sparse else max(len(rates), len(table))))
    for start in range(0, len(scores), step):
        if control.stopped:
            break
        block = sparse.csc_array(matrix[:, start : start + step])
        block.data = np.nan_to_num(block.data, posinf=0, neginf=0)
        sums, squares = block.sum(axis=0), (block * block).sum(axis=0)
        covariance = (truth @ block).toarray() - rates * sums
        # As if each column had five more entries, or those with one or two would win by chance.
        spread = (squares - sums**2 / len(table)) * (1 + 5 / np.maximum(np.diff(block.indptr), 1))
        scores[start : start + step] = (covariance**2 / np.maximum(rates * (1 - rates) * spread, 1e-300)).max(axis=0)
    is_coded = [len(column.values) > 2 or column.holds_text for column in table.columns]
    scores[is_coded] = np.inf  # correlation says nothing of category codes and checksums
    best = np.argsort(-scores[[table.index[column.name] for column in columns]], kind="stable")[:room]
    return [columns[j] for j in np.sort(best)]
