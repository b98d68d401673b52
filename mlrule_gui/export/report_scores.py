"""What both parts of the report say about the scored rows, so that it is computed once."""

from typing import NamedTuple

from mlrule_gui.engine.evaluation.measures import Counts, evaluate, evaluate_baseline, informative, label_counts
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Examples


class ReportScores(NamedTuple):
    measures: dict[str, float]  # only those that say something about these rows
    baseline: dict[str, float]
    by_label: Counts

    @classmethod
    def of(cls, model: DecisionList, examples: Examples) -> "ReportScores":
        truth, prediction, weights = examples.truth, model.predict(examples.table), examples.weights
        measures = informative(evaluate(truth, prediction, weights=weights), truth)
        return cls(measures, evaluate_baseline(examples, examples), label_counts(truth, prediction, weights))
