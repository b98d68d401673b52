"""How good predictions are. Truth and predictions are rows × labels of 0/1; scores are higher for likelier labels.

0/0 counts as 0, but a row that is rightly given no label gets full marks. A label that no row has stays out of macro
means. Ranking measures leave out the rows with no true label, and count tied scores against the model.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mlrule_gui.engine.evaluation.catalogue import HEADLINE, MEASURES, Measure
from mlrule_gui.errors import InputError

if TYPE_CHECKING:
    from mlrule_gui.engine.neural.net import Net
    from mlrule_gui.engine.rules import DecisionList
    from mlrule_gui.engine.table import Examples

__all__ = [
    "HEADLINE", "MEASURES", "Counts", "Measure", "baseline", "evaluate", "evaluate_model", "label_counts",
    "likeliest", "row_counts",
]  # fmt: skip

BLOCK_CELLS = 1 << 18


class Counts(NamedTuple):
    """Confusion counts, one entry per label (or per row)."""

    hits: np.ndarray
    false_alarms: np.ndarray
    misses: np.ndarray
    rejections: np.ndarray  # neither true nor predicted

    @property
    def support(self) -> np.ndarray:
        return self.hits + self.misses

    @property
    def precision(self) -> np.ndarray:
        return _ratio(self.hits, self.hits + self.false_alarms)

    @property
    def recall(self) -> np.ndarray:
        return _ratio(self.hits, self.support)

    @property
    def f1(self) -> np.ndarray:
        return _ratio(2 * self.hits, 2 * self.hits + self.false_alarms + self.misses)

    @property
    def jaccard(self) -> np.ndarray:
        return _ratio(self.hits, self.support + self.false_alarms)

    @property
    def blank(self) -> np.ndarray:
        """Where nothing is true and nothing is predicted."""
        return self.support + self.false_alarms == 0


def label_counts(truth: np.ndarray, prediction: np.ndarray) -> Counts:
    return _counts(truth, prediction, per="label")


def row_counts(truth: np.ndarray, prediction: np.ndarray) -> Counts:
    return _counts(truth, prediction, per="row")


def evaluate(
    truth: np.ndarray, prediction: np.ndarray, scores: np.ndarray | None = None, *, paper_macro: bool = False
) -> dict[str, float]:
    """The measures by key, in the order of `MEASURES`; without scores, the four ranking measures are left out.

    With `paper_macro`, macro means run over all labels, and one that is neither present nor predicted scores 1.
    """
    if not len(truth):
        raise InputError("There is no row with known labels to score on.")
    rows, labels = row_counts(truth, prediction), label_counts(truth, prediction)
    pooled = Counts(*(count.sum() for count in labels))
    values = {
        "hamming_loss": (pooled.false_alarms + pooled.misses) / truth.size,
        "subset_accuracy": np.mean(rows.false_alarms + rows.misses == 0),
        "accuracy": rows.jaccard.mean() + (blank_rows := rows.blank.mean()),
    }
    for name in ("precision", "recall", "f1"):
        values[name] = getattr(rows, name).mean() + blank_rows
        values[f"micro_{name}"] = getattr(pooled, name)
        by_label = getattr(labels, name)
        macro = np.mean(by_label + labels.blank) if paper_macro else _ratio(by_label.sum(), np.sum(labels.support > 0))
        values[f"macro_{name}"] = macro
    if scores is not None:
        sums = sum(_ranking_sums(truth[block], scores[block]) for block in _blocks(truth))
        means = _ratio(sums, np.count_nonzero(rows.support))
        values |= zip(("ranking_loss", "one_error", "coverage", "average_precision"), means, strict=True)
    return {key: float(values[key]) for key in MEASURES if key in values}


def evaluate_model(model: "DecisionList | Net", examples: "Examples") -> dict[str, float]:
    """All 16 measures of a model, on examples that have its labels in its order."""
    return evaluate(examples.truth, model.predict(examples.table), model.scores(examples.table))


def likeliest(chances: np.ndarray, exclusive: bool = False) -> np.ndarray:
    """Each label's likelier value, or the likeliest class, from chances whose last axis runs over the labels."""
    if exclusive:
        return (np.arange(chances.shape[-1]) == chances.argmax(axis=-1, keepdims=True)).view(np.uint8)
    return (chances > 0.5).view(np.uint8)


def baseline(training_truth: np.ndarray, truth: np.ndarray, exclusive: bool = False) -> dict[str, float]:
    """The measures of a model that ignores the features, and ranks the labels by their training frequency."""
    rates = training_truth.mean(axis=0)
    prediction = np.broadcast_to(likeliest(rates, exclusive), truth.shape)
    return evaluate(truth, prediction, np.broadcast_to(rates, truth.shape))


def _ratio(part: Any, whole: Any) -> np.ndarray:
    return part / np.maximum(whole, 1)


def _blocks(matrix: np.ndarray) -> Iterator[slice]:
    """Runs of rows whose temporaries fit the processor's cache."""
    step = max(1, BLOCK_CELLS // max(1, matrix.shape[1]))
    return (slice(start, start + step) for start in range(0, max(1, len(matrix)), step))


def _counts(truth: np.ndarray, prediction: np.ndarray, per: str) -> Counts:
    if truth.shape != prediction.shape:
        raise InputError(f"The labels have the shape {truth.shape}, and the predictions {prediction.shape}.")
    parts = []
    for block in _blocks(truth):
        true, said = truth[block] != 0, prediction[block] != 0
        cells = np.array([true & said, true, said], dtype=np.float32)  # exact, as a block has under 2**24 cells
        parts.append(np.einsum("kij->ki" if per == "row" else "kij->kj", cells).astype(np.int64))
    hits, true, said = np.hstack(parts) if per == "row" else np.sum(parts, axis=0)
    return Counts(hits, said - hits, true - hits, truth.shape[per == "row"] - true - said + hits)


def _ranking_sums(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Ranking loss, one-error, coverage and average precision, summed over the rows that have a true label."""
    width = truth.shape[1]
    order = (np.argsort(-scores, axis=1) + width * np.arange(len(truth))[:, None]).ravel()
    ranked = scores.ravel()[order]
    ends_tie = np.append(ranked[1:] != ranked[:-1], True)
    ends_tie[width - 1 :: width] = True
    tie_ends, true_places = np.flatnonzero(ends_tie), np.flatnonzero(truth.ravel()[order] != 0)
    if not len(true_places):
        return np.zeros(4)
    firsts = np.flatnonzero(np.diff(true_places // width, prepend=-1))  # each row's best true label
    sizes = np.diff(firsts, append=len(true_places))

    # Per true label: the labels that score at least as high, and the true ones among them.
    ends = tie_ends[np.searchsorted(tie_ends, true_places)]
    above = ends % width + 1
    true_above = np.searchsorted(true_places, ends, side="right") - np.repeat(firsts, sizes)
    return np.array(
        [
            _ratio(np.add.reduceat(above - true_above, firsts), sizes * (width - sizes)).sum(),
            np.count_nonzero(above[firsts] > true_above[firsts]),
            (above[firsts + sizes - 1] - 1).sum(),
            (np.add.reduceat(true_above / above, firsts) / sizes).sum(),
        ]
    )
