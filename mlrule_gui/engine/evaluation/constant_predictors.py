"""For each measure, the best prediction that ignores the features: one label set, or one ranking, for all rows.

Three measures have no known quick optimum: Jaccard accuracy, coverage and average precision. Their results are exact
up to `EXHAUSTIVE_LABELS` labels, and approximate beyond. The true labels come as a sparse 0/1 matrix, rows × labels,
and each row counts as many times as its weight says.
"""

import numpy as np
from scipy.sparse import csr_array

from mlrule_gui.engine.evaluation.catalogue import MEASURES, RANKING

EXHAUSTIVE_LABELS = 10
HILL_CLIMBING_STEPS = 20


def best_sets(truth: csr_array, weights: np.ndarray, exclusive: bool) -> dict[str, np.ndarray]:
    """By measure, a mask of the labels to predict. Among classes, the commonest is best on every measure."""
    rows, labels, support, sizes = weights.sum(), truth.shape[1], weights @ truth, np.diff(truth.indptr)
    commonest = np.arange(labels) == support.argmax()
    if exclusive:
        return {key: commonest for key in MEASURES if key not in RANKING}
    nothing, everything, empty_rows = np.zeros(labels, bool), np.ones(labels, bool), weights[sizes == 0].sum()
    by_subset, by_f1 = commonest_set(truth, weights), _best_for_row_f1(truth, weights, sizes)
    by_support = np.argsort(-support, kind="stable")
    micro_f1s = support[by_support].cumsum() / (support.sum() + rows * np.arange(1, labels + 1))
    return {
        "hamming_loss": 2 * support > rows,
        "subset_accuracy": by_subset,
        "accuracy": _best_for_jaccard(truth, weights, sizes, [nothing, by_subset, by_f1]),
        "precision": commonest if support.max() > empty_rows else nothing,
        "recall": everything if 2 * empty_rows < rows else nothing,
        "f1": by_f1,
        "micro_precision": commonest,
        "micro_f1": np.isin(np.arange(labels), by_support[: micro_f1s.argmax() + 1]),
    } | dict.fromkeys(("micro_recall", "macro_precision", "macro_recall", "macro_f1"), everything)


def best_rankings(truth: csr_array, weights: np.ndarray) -> dict[str, np.ndarray]:
    """By measure, the labels from first to last."""
    labels, sizes = truth.shape[1], np.diff(truth.indptr).astype(np.int64)

    def by_frequency(row_factors: np.ndarray) -> np.ndarray:
        return np.argsort(-((weights * row_factors) @ truth), kind="stable")

    rankings = {
        "ranking_loss": by_frequency(1 / np.maximum(sizes * (labels - sizes), 1)),  # a row's true-false pairs
        "one_error": by_frequency(np.ones(len(sizes))),
    }
    if labels > EXHAUSTIVE_LABELS:
        return rankings | dict.fromkeys(("coverage", "average_precision"), by_frequency(1 / np.maximum(sizes, 1)))
    sets, frequencies, shared = _all_sets(truth, weights)
    set_sizes = sets.sum(axis=1)
    covered_rows = (shared == set_sizes) @ frequencies
    precisions = shared * frequencies / np.maximum(np.outer(set_sizes, set_sizes), 1) @ sets
    return rankings | {
        "coverage": _best_order(np.broadcast_to(covered_rows[:, None], sets.shape)),
        "average_precision": _best_order(precisions),
    }


def commonest_set(truth: csr_array, weights: np.ndarray) -> np.ndarray:
    """A mask of the label set that the most rows have. Sets are told apart by a 64-bit hash."""
    hashes = truth @ np.random.default_rng(0).integers(2**64, size=truth.shape[1], dtype=np.uint64)
    set_of_row = np.unique(hashes, return_inverse=True)[1]
    return truth[[np.argmax(set_of_row == np.bincount(set_of_row, weights).argmax())]].toarray()[0] > 0


def _best_for_row_f1(truth: csr_array, weights: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The general F-measure maximiser (Dembczyński et al.): among sets of one size, each label adds its own gain."""
    distinct_sizes, size_of_row = np.unique(sizes, return_inverse=True)
    (rows, labels), rows_of_size = truth.shape, np.bincount(size_of_row, weights)
    support = (csr_array((weights, (size_of_row, np.arange(rows)))) @ truth).toarray()  # sizes × labels
    best, best_sum = np.empty(0, np.intp), weights[sizes == 0].sum()
    for size in range(1, labels + 1):
        gain_per_tp = 2 / (distinct_sizes + size)
        if gain_per_tp @ (np.minimum(distinct_sizes, size) * rows_of_size) > best_sum:  # an upper bound
            gains = gain_per_tp @ support
            chosen = np.argpartition(-gains, size - 1)[:size]
            if gains[chosen].sum() > best_sum:
                best, best_sum = chosen, gains[chosen].sum()
    return np.isin(np.arange(labels), best)


def _best_for_jaccard(truth: csr_array, weights: np.ndarray, sizes: np.ndarray, starts: list[np.ndarray]) -> np.ndarray:
    """Exhaustive for few labels. Else hill climbing from the best start, adding or dropping one label at a time."""
    if truth.shape[1] <= EXHAUSTIVE_LABELS:
        sets, frequencies, shared = _all_sets(truth, weights)
        set_sizes = sets.sum(axis=1)
        return sets[np.argmax(_jaccard(shared, set_sizes[:, None], set_sizes) @ frequencies)] > 0

    def total(constant: np.ndarray) -> float:
        return _jaccard(truth @ constant.astype(float), constant.sum(), sizes) @ weights

    constant = max(starts, key=total)
    for _ in range(HILL_CLIMBING_STEPS):
        tp, size = truth @ constant.astype(float), constant.sum()
        totals = []
        for change in (1, -1):
            if_false, if_true = (_jaccard(new_tp, size + change, sizes) for new_tp in (tp, tp + change))
            totals.append(if_false @ weights + (weights * (if_true - if_false)) @ truth)
        neighbour = constant ^ (np.arange(len(constant)) == np.where(constant, totals[1], totals[0]).argmax())
        if total(neighbour) <= total(constant):
            break
        constant = neighbour
    return constant


def _jaccard(tp: np.ndarray, predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
    union = predicted + true - tp
    return np.where(union > 0, tp / np.maximum(union, 1), 1)


def _all_sets(truth: csr_array, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every label set, numbered by its bits; how many rows have each; and how many labels each two share."""
    bits = 1 << np.arange(truth.shape[1])
    sets = (np.arange(2 * bits[-1])[:, None] & bits > 0).astype(float)
    return sets, np.bincount(truth @ bits, weights, minlength=len(sets)), sets @ sets.T


def _best_order(gains: np.ndarray) -> np.ndarray:
    """By dynamic programming. `gains[s, q]` is earned if the ranking starts with the set `s`, and `q` is its last."""
    best: list[tuple[float, list[int]]] = [(0, [])]
    for members, gain in enumerate(gains[1:].tolist(), 1):
        shorter = [(q, *best[members ^ 1 << q]) for q in range(len(gain)) if members >> q & 1]
        best.append(max((total + gain[q], [*order, q]) for q, total, order in shorter))
    return np.array(best[-1][1])
