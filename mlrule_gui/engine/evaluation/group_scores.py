"""A model's scores in each group of a column, with 95% intervals."""

from typing import Any, NamedTuple

import numpy as np

from mlrule_gui.engine.analysis.figures import FEW_ROWS, effective_rows, share_text, wilson_interval
from mlrule_gui.engine.analysis.ranking import main_label
from mlrule_gui.engine.evaluation.grouping import Group, groups_of
from mlrule_gui.engine.evaluation.measures import Predictor, row_counts
from mlrule_gui.engine.neural.net import Net
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.engine.weights import count_rows, weights_or_ones
from mlrule_gui.errors import require_known

GROUP_MEASURES = {
    "base_rate": ("Base rate", "The share of the rows that truly have the label."),
    "flagged": ("Flagged", "The share of the rows that are given the label or, of all labels, any."),
    "precision": ("Precision", "Of the labels that are given, the share that are true."),
    "recall": ("Recall", "Of the true labels, the share that are given."),
    "false_positive_rate": ("False pos. rate", "Of the rows without the label, the share that are given it."),
    "accuracy": ("Accuracy", "The share of the rows that get the label right or, of all labels, every one."),
}
"""By key, the title and the meaning."""

SMALL_NOTE = f"A small group: fewer than {FEW_ROWS} independent rows."


class Estimate(NamedTuple):
    """A share, with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{share_text(self.value)} ({100 * self.low:.0f}–{100 * self.high:.0f})"


class GroupScore(NamedTuple):
    group: Group
    size: int  # how many rows it counts as
    is_small: bool  # it has too few independent rows to judge by
    estimates: dict[str, Estimate | None]  # by measure; None where there is nothing to take a share of

    @property
    def name(self) -> str:
        """With a * that `SMALL_NOTE` explains."""
        return self.group.name + " *" * self.is_small


class GroupScores(NamedTuple):
    column: str
    label: str | None  # None for all labels together
    overall: GroupScore
    groups: list[GroupScore]

    @property
    def caption(self) -> str:
        about = "all labels together" if self.label is None else f"'{self.label}'"
        return f"Scores for {about} by '{self.column}', with 95% intervals."

    def records(self) -> list[dict[str, Any]]:
        """All rows first, and then each group, as JSON or a frame holds them."""
        return [
            {"group": score.group.name, "rows": score.size, "small": score.is_small}
            | {
                key + suffix: None if estimate is None else estimate[place]
                for key, estimate in score.estimates.items()
                for place, suffix in enumerate(("", "_low", "_high"))
            }
            for score in (self.overall, *self.groups)
        ]


def scores_by_group(model: DecisionList | Net, examples: Examples, by: Table, label: str | None = None) -> GroupScores:
    """`by` holds the column, for the same rows. Without a label, it is the `main_label` or else all of them."""
    if label is None and (main := main_label(model, lambda: model.scores(examples.table))) is not None:
        label = examples.labels[main]
    if label is not None:
        require_known("label", label, examples.labels)
    shares, weights = _shares(model, examples, label), weights_or_ones(examples.weights, len(examples))
    clusters = examples.column_groups

    def independent_rows(rows: np.ndarray, values: np.ndarray) -> float:
        return effective_rows(values, weights[rows], None if clusters is None else clusters[rows])

    def estimate(rows: np.ndarray, part: np.ndarray, whole: np.ndarray) -> Estimate | None:
        """A row counts once, however many of its labels do."""
        if not len(rows := rows[whole[rows] > 0]):
            return None
        value = float(weights[rows] @ part[rows] / (weights[rows] @ whole[rows]))
        return Estimate(value, *wilson_interval(value, independent_rows(rows, part[rows] / whole[rows])))

    def score(group: Group) -> GroupScore:
        is_small = independent_rows(group.rows, np.ones(len(group.rows))) < FEW_ROWS
        estimates = {key: estimate(group.rows, *pair) for key, pair in shares.items()}
        return GroupScore(group, count_rows(group.rows, examples.weights), is_small, estimates)

    name, every_row = by.columns[0].name, Group("(all rows)", np.arange(len(examples)))
    return GroupScores(name, label, score(every_row), list(map(score, groups_of(by, name))))


def _shares(model: Predictor, examples: Examples, label: str | None) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Per measure that suits the labels, what each row adds to its numerator and to its denominator."""
    labels = slice(None) if label is None else [examples.labels.index(label)]
    tp, fp, fn, tn = row_counts(examples.truth[:, labels], model.predict(examples.table)[:, labels])
    ones = np.ones(len(tp))
    shares = {
        "base_rate": (tp + fn, ones),
        "flagged": (tp + fp > 0, ones),
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "false_positive_rate": (fp, fp + tn),
        "accuracy": (fp + fn == 0, ones),
    }
    for_all_labels = ["accuracy"] if examples.exclusive else ["flagged", "precision", "recall", "accuracy"]
    return {key: shares[key] for key in for_all_labels} if label is None else shares
