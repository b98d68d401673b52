"""Quality against length: the scores of every prefix of a list, from a single walk."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.analysis.coverage import until_stopped
from mlrule_gui.engine.evaluation.measures import Counts
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.weights import total_weight, weighted_sum

CURVES = {
    "micro_f1": "Micro-F1",
    "macro_f1": "Macro-F1",
    "subset_accuracy": "Subset accuracy",
    "hamming_accuracy": "Hamming accuracy",
}


class LengthCurve(NamedTuple):
    """Entry k of each array is for the first k rules, so entry 0 is for the empty list."""

    conditions: np.ndarray
    scores: dict[str, np.ndarray]  # by the keys of `CURVES` and, for a yes/no target, "positive_f1"


def quality_by_length(model: DecisionList, examples: Examples, control: Control | None = None) -> LengthCurve:
    truth, weights = examples.truth, examples.weights
    positives = weighted_sum(truth, weights).astype(np.float64)
    total = max(len(truth), 1) if weights is None else weights.sum()
    tp, fp = np.zeros_like(positives), np.zeros_like(positives)
    errors = truth.sum(axis=1, dtype=np.int32)  # per row; nothing is predicted yet

    positive = Target.of(examples, model).positive
    own = [] if positive is None else [examples.labels.index(positive)]

    def scores() -> tuple[float, ...]:
        fn = positives - tp
        labels = Counts(tp, fp, fn, total - positives - fp)
        return (
            float(Counts(*(count.sum() for count in labels)).f1),
            labels.f1.sum() / max(np.count_nonzero(positives), 1),
            1 - total_weight(errors != 0, weights) / total,
            1 - (fp + fn).sum() / (total * max(len(positives), 1)),
            *labels.f1[own],
        )

    walk = model.start(examples.table)
    points = [scores()]
    for rule in until_stopped(model.rules, control):
        for (label, value), rows in zip(rule.head, walk.apply(rule).written, strict=True):
            if value:
                q = walk.label_index[label]
                true = truth[rows, q].astype(np.int32)
                tp[q] += total_weight(rows[true == 1], weights)
                fp[q] += total_weight(rows[true == 0], weights)
                errors[rows] += 1 - 2 * true
        points.append(scores())
    conditions = np.cumsum([0, *(len(rule.body) * rule.enabled for rule in model.rules)])
    return LengthCurve(conditions, dict(zip([*CURVES, *["positive_f1"] * len(own)], np.array(points).T, strict=True)))
