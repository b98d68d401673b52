"""How good predictions are. Truth and predictions are rows × labels of 0/1; scores are higher for likelier labels.

0/0 counts as 0, but a row that is rightly given no label scores 1. A label that no row has stays out of macro
means. Ranking measures leave out the rows with no true label, and count tied scores against the model.
With `weights`, each row counts as that many rows.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import sparse

from mlrule_gui.engine.evaluation import constant_predictors
from mlrule_gui.engine.evaluation.catalogue import MEASURES, RANKING, YES_NO
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.engine.weights import total_weight, weighted_sum, weights_of, weights_or_ones
from mlrule_gui.errors import InputError

BLOCK_CELLS = 1 << 18


class Counts(NamedTuple):
    """Confusion counts, one entry per label (or per row). Those of weighted rows are floats."""

    tp: np.ndarray
    fp: np.ndarray
    fn: np.ndarray
    tn: np.ndarray

    @classmethod
    def of(cls, tp: np.ndarray, true: np.ndarray, predicted: np.ndarray, total: float) -> "Counts":
        return cls(tp, predicted - tp, true - tp, total - true - predicted + tp)

    @property
    def support(self) -> np.ndarray:
        return self.tp + self.fn

    @property
    def precision(self) -> np.ndarray:
        return _ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> np.ndarray:
        return _ratio(self.tp, self.support)

    @property
    def f1(self) -> np.ndarray:
        return _ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def jaccard(self) -> np.ndarray:
        return _ratio(self.tp, self.support + self.fp)

    @property
    def empty(self) -> np.ndarray:
        """Where nothing is true and nothing is predicted."""
        return self.support + self.fp == 0


def label_counts(truth: np.ndarray, prediction: np.ndarray, weights: np.ndarray | None = None) -> Counts:
    if weights is None:
        return _counts(truth, prediction, per="label")
    _require_same_shape(truth, prediction)
    parts = []
    for block in _blocks(truth):  # each count is a sum of its own, since a difference of floats is not exactly 0
        true, predicted = truth[block] != 0, prediction[block] != 0
        cells = true & predicted, ~true & predicted, true & ~predicted, ~true & ~predicted
        parts.append([weighted_sum(outcome, weights[block]) for outcome in cells])
    return Counts(*np.sum(parts, axis=0))


def row_counts(truth: np.ndarray, prediction: np.ndarray) -> Counts:
    return _counts(truth, prediction, per="row")


def evaluate(
    truth: np.ndarray,
    prediction: np.ndarray,
    scores: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    *,
    paper_macro: bool = False,
) -> dict[str, float]:
    """The measures by key, in the order of `MEASURES`; without scores, the four ranking measures are left out.

    With `paper_macro`, macro means run over all labels, and one that is neither present nor predicted scores 1.
    Every value is a number, as learners need. Scores that are shown go through `informative`.
    """
    _require_rows(truth)
    rows = row_counts(truth, prediction)
    values = _set_measures(rows, label_counts(truth, prediction, weights), weights, paper_macro)
    if scores is not None:
        sums = sum(_ranking_sums(truth[block], scores[block], weights_of(block, weights)) for block in _blocks(truth))
        values |= zip(RANKING, _ratio(sums, total_weight(rows.support > 0, weights)), strict=True)
    return {key: float(values[key]) for key in MEASURES if key in values}


def informative(values: dict[str, float], truth: np.ndarray) -> dict[str, float]:
    """Without the measures on which every model scores the same on these rows.

    A ranking needs a row with both a true and a false label, and micro and macro means need a true label.
    """
    has_ranking = any((truth[block].any(axis=1) & ~truth[block].all(axis=1)).any() for block in _blocks(truth))
    has_true = truth.any()
    return {
        key: value
        for key, value in values.items()
        if (has_ranking or key not in RANKING) and (has_true or not key.startswith(("micro_", "macro_")))
    }


class Predictor(Protocol):
    def predict(self, table: Table) -> np.ndarray: ...
    def scores(self, table: Table) -> np.ndarray: ...


def evaluate_model(model: Predictor, examples: Examples, target: Target | None = None) -> dict[str, float]:
    """A model's informative measures, on examples that have its labels in its order."""
    return evaluate_prediction(examples, model.predict(examples.table), model.scores(examples.table), target)


def evaluate_prediction(
    examples: Examples, prediction: np.ndarray, scores: np.ndarray | None = None, target: Target | None = None
) -> dict[str, float]:
    """The informative ones of the 16 measures and, for a yes/no target, of its own."""
    values = informative(evaluate(examples.truth, prediction, scores, examples.weights), examples.truth)
    return values | _yes_no_measures(examples, prediction, scores, target)


def most_probable(probabilities: np.ndarray, exclusive: bool = False) -> np.ndarray:
    """Each label's more probable value, or the most probable class. The last axis runs over the labels."""
    if exclusive:
        return (np.arange(probabilities.shape[-1]) == probabilities.argmax(axis=-1, keepdims=True)).view(np.uint8)
    return (probabilities > 0.5).view(np.uint8)


def baseline(
    training_truth: np.ndarray,
    truth: np.ndarray,
    exclusive: bool = False,
    training_weights: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> dict[str, float]:
    """Each informative measure of the constant prediction that does best on that measure on the training rows."""
    _require_rows(truth)
    training = _sparse(training_truth)
    scored = training if truth is training_truth else _sparse(truth)
    training_weights = weights_or_ones(training_weights, len(training_truth))
    values, by_constant = {}, {}
    for measures_of, constants in (
        (_constant_set_measures, constant_predictors.best_sets(training, training_weights, exclusive)),
        (_constant_ranking_measures, constant_predictors.best_rankings(training, training_weights)),
    ):
        for key, constant in constants.items():
            if constant.tobytes() not in by_constant:  # measures often share their best constant
                by_constant[constant.tobytes()] = measures_of(scored, constant, weights)
            values[key] = float(by_constant[constant.tobytes()][key])
    return informative({key: values[key] for key in MEASURES}, truth)


def evaluate_baseline(training: Examples, examples: Examples, target: Target | None = None) -> dict[str, float]:
    """The `baseline` that is fitted on the training rows, and scored on the examples."""
    values = baseline(training.truth, examples.truth, training.exclusive, training.weights, examples.weights)
    every_row = np.broadcast_to(1, examples.truth.shape)
    return values | _yes_no_measures(examples, every_row, every_row, target)


def commonest_labels(truth: np.ndarray, exclusive: bool = False, weights: np.ndarray | None = None) -> np.ndarray:
    """The indices of the labels that the baseline predicts for subset accuracy."""
    if exclusive:
        return weighted_sum(truth, weights).argmax(keepdims=True)
    return constant_predictors.commonest_set(_sparse(truth), weights_or_ones(weights, len(truth))).nonzero()[0]


def _require_rows(truth: np.ndarray) -> None:
    if not len(truth):
        raise InputError("There is no row with known labels to score on.")


def _require_same_shape(truth: np.ndarray, prediction: np.ndarray) -> None:
    if truth.shape != prediction.shape:
        raise InputError(f"The labels have the shape {truth.shape}, and the predictions {prediction.shape}.")


def _set_measures(
    rows: Counts, labels: Counts, weights: np.ndarray | None, paper_macro: bool = False
) -> dict[str, Any]:
    """All but the ranking measures."""
    pooled = Counts(*(count.sum() for count in labels))
    empty_rows = np.average(rows.empty, weights=weights)
    values = {
        "hamming_loss": (pooled.fp + pooled.fn) / sum(pooled),
        "subset_accuracy": np.average(rows.fp + rows.fn == 0, weights=weights),
        "accuracy": np.average(rows.jaccard, weights=weights) + empty_rows,
    }
    for name in ("precision", "recall", "f1"):
        values[name] = np.average(getattr(rows, name), weights=weights) + empty_rows
        values[f"micro_{name}"] = getattr(pooled, name)
        by_label = getattr(labels, name)
        macro = np.mean(by_label + labels.empty) if paper_macro else _ratio(by_label.sum(), np.sum(labels.support > 0))
        values[f"macro_{name}"] = macro
    return values


def _yes_no_measures(
    examples: Examples, prediction: np.ndarray, scores: np.ndarray | None, target: Target | None
) -> dict[str, float]:
    """There are none for another kind of target, nor on rows without a real case."""
    if target is None or target.positive is None:
        return {}
    own, weights = [examples.labels.index(target.positive)], examples.weights
    truth = examples.truth[:, own]
    counts = Counts(*(count[0] for count in label_counts(truth, prediction[:, own], weights)))
    if not counts.support:
        return {}
    values = [counts.precision, counts.recall, counts.f1, counts.precision * sum(counts) / counts.support]
    if scores is not None and not truth.all():
        values.append(_roc_auc(truth.ravel() != 0, scores[:, own].ravel(), weights_or_ones(weights, len(truth))))
    return dict(zip(YES_NO, map(float, values), strict=False))


def _roc_auc(truth: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Any:
    """The share of the pairs of a true and a false row in which the true one scores higher. A tie counts half."""
    places = np.unique(scores, return_inverse=True)[1]
    true, false = np.bincount(places, weights * truth), np.bincount(places, weights * ~truth)
    return true @ (false.cumsum() - false / 2) / (true.sum() * false.sum())


def _constant_set_measures(truth: sparse.csr_array, constant: np.ndarray, weights: np.ndarray | None) -> dict[str, Any]:
    row_weights, labels = weights_or_ones(weights, truth.shape[0]), truth.shape[1]
    rows, support = row_weights.sum(), row_weights @ truth
    by_row = Counts.of(truth @ constant.astype(np.int64), np.diff(truth.indptr), constant.sum(), labels)
    return _set_measures(by_row, Counts.of(support * constant, support, rows * constant, rows), weights)


def _constant_ranking_measures(
    truth: sparse.csr_array, ranking: np.ndarray, weights: np.ndarray | None
) -> dict[str, Any]:
    ranked = truth[:, ranking].sorted_indices()
    has_true = np.diff(ranked.indptr) > 0
    entries = ranked.indices + 1, np.arange(1, ranked.nnz + 1), ranked.indptr[:-1][has_true]
    sums = _sums_over_rows(*entries, len(ranking), weights_of(has_true, weights))
    return dict(zip(RANKING, _ratio(sums, total_weight(has_true, weights)), strict=True))


def _sparse(truth: np.ndarray) -> sparse.csr_array:
    width = truth.shape[1]
    cells = np.concatenate([np.flatnonzero(truth[block] != 0) + block.start * width for block in _blocks(truth)])
    row_starts = np.searchsorted(cells, np.arange(len(truth) + 1) * width)
    return sparse.csr_array((np.ones(len(cells), np.uint8), cells % width, row_starts), truth.shape)


def _ratio(part: Any, whole: Any) -> np.ndarray:
    return part / (whole + (whole == 0))


def _blocks(matrix: np.ndarray) -> Iterator[slice]:
    """Runs of rows whose temporaries fit the processor's cache."""
    step = max(1, BLOCK_CELLS // max(1, matrix.shape[1]))
    return (slice(start, start + step) for start in range(0, max(1, len(matrix)), step))


def _counts(truth: np.ndarray, prediction: np.ndarray, per: str) -> Counts:
    _require_same_shape(truth, prediction)
    parts = []
    for block in _blocks(truth):
        true, predicted = truth[block] != 0, prediction[block] != 0
        cells = np.array(
            [true & predicted, true, predicted], dtype=np.float32
        )  # exact, as a block has under 2**24 cells
        parts.append(np.einsum("kij->ki" if per == "row" else "kij->kj", cells).astype(np.int64))
    tp, true, predicted = np.hstack(parts) if per == "row" else np.sum(parts, axis=0)
    return Counts.of(tp, true, predicted, truth.shape[per == "row"])


def _ranking_sums(truth: np.ndarray, scores: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Ranking loss, one-error, coverage and average precision, summed over the rows that have a true label."""
    width = truth.shape[1]
    order = (np.argsort(-scores, axis=1) + width * np.arange(len(truth))[:, None]).ravel()
    ranked = scores.ravel()[order]
    ends_tie = np.append(ranked[1:] != ranked[:-1], True)
    ends_tie[width - 1 :: width] = True
    tie_ends, true_places = np.flatnonzero(ends_tie), np.flatnonzero(truth.ravel()[order] != 0)
    firsts = np.flatnonzero(np.diff(true_places // width, prepend=-1))
    ends = tie_ends[np.searchsorted(tie_ends, true_places)]
    entries = ends % width + 1, np.searchsorted(true_places, ends, side="right"), firsts
    return _sums_over_rows(*entries, width, weights_of(true_places[firsts] // width, weights))


def _sums_over_rows(
    above: np.ndarray, true_so_far: np.ndarray, firsts: np.ndarray, width: int, weights: np.ndarray | None
) -> np.ndarray:
    """The sums of the ranking measures, from an entry per true label: row by row, and best first.

    `above` counts the row's labels that score at least as high. `true_so_far` counts the true ones among them, and all
    true labels of earlier rows. `firsts` is where each row's entries begin, and `weights` are those rows'.
    """
    if not len(above):
        return np.zeros(4)
    sizes = np.diff(firsts, append=len(above))
    true_above = true_so_far - np.repeat(firsts, sizes)
    by_row = (
        _ratio(np.add.reduceat(above - true_above, firsts), sizes * (width - sizes)),
        above[firsts] > true_above[firsts],
        above[firsts + sizes - 1] - 1,
        np.add.reduceat(true_above / above, firsts) / sizes,
    )
    return np.array([weighted_sum(values, weights) for values in by_row])
