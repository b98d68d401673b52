"""The 16 multi-label measures, and those of a yes/no target, by name. Importing this does not load numpy."""

from typing import Literal, NamedTuple

from mlrule_gui.errors import require_known

MeasureKey = Literal[
    "hamming_loss", "subset_accuracy", "accuracy", "precision", "recall", "f1",
    "micro_precision", "micro_recall", "micro_f1", "macro_precision", "macro_recall", "macro_f1",
    "ranking_loss", "one_error", "coverage", "average_precision",
]  # fmt: skip


class Measure(NamedTuple):
    key: str
    title: str
    help: str
    higher_is_better: bool = True

    @property
    def is_share(self) -> bool:
        """Whether it lies in 0..1. Coverage counts labels, and lift is a factor."""
        return self.key not in ("coverage", "lift")

    @property
    def sign(self) -> int:
        """A value times its sign is higher where it is better."""
        return 1 if self.higher_is_better else -1


_MEASURES = (
    Measure("hamming_loss", "Hamming loss", "The share of all yes/no answers that are wrong.", False),
    Measure("subset_accuracy", "Subset accuracy", "The share of rows that get every label right."),
    Measure("accuracy", "Accuracy (Jaccard)", "Per row: of the true or predicted labels, the share that are both."),
    Measure("precision", "Example-based precision", "Per row: the share of the predicted labels that are true."),
    Measure("recall", "Example-based recall", "Per row: the share of the true labels that are found."),
    Measure("f1", "Example-based F1", "Per row: the balance of precision and recall."),
    Measure("micro_precision", "Micro precision", "Of all predicted labels, the share that are true."),
    Measure("micro_recall", "Micro recall", "Of all true labels, the share that are found."),
    Measure("micro_f1", "Micro-F1", "The balance of micro precision and recall; common labels weigh most."),
    Measure("macro_precision", "Macro precision", "Each label's precision, averaged so rare labels count as much."),
    Measure("macro_recall", "Macro recall", "Each label's recall, averaged so rare labels count as much."),
    Measure("macro_f1", "Macro-F1", "Each label's F1, averaged so rare labels count as much."),
    Measure("ranking_loss", "Ranking loss", "How often a false label ties with or outranks a true one.", False),
    Measure("one_error", "One-error", "The share of rows whose top-ranked label is false.", False),
    Measure("coverage", "Coverage", "How many places past the first a row's last true label ranks.", False),
    Measure(
        "average_precision", "Average precision", "Down to each true label, the share of the ranking that is true."
    ),
)
MEASURES = {measure.key: measure for measure in _MEASURES}
_YES_NO = (
    Measure("positive_precision", "Precision", "Of the flagged rows, the share that are real cases."),
    Measure("positive_recall", "Recall", "Of the real cases, the share that are flagged."),
    Measure("positive_f1", "F1", "The balance of precision and recall."),
    Measure("lift", "Lift", "How many times as common real cases are among the flagged rows as among all."),
    Measure("roc_auc", "ROC AUC", "How often a real case scores above another row, wherever the cut lies."),
)
YES_NO = tuple(measure.key for measure in _YES_NO)
ALL_MEASURES = MEASURES | dict(zip(YES_NO, _YES_NO, strict=True))
"""`Target.measures` has those to show."""
HEADLINE = ("micro_f1", "macro_f1", "subset_accuracy", "hamming_loss")
"""The measures to show where there is no room for all."""
RANKING = ("ranking_loss", "one_error", "coverage", "average_precision")
"""The measures that judge the order of a row's labels."""


def measure_named(name: str) -> Measure:
    """The measure with this key, in any letter case and with hyphens or underscores."""
    key = name.strip().lower().replace("-", "_")
    require_known("measure", key, ALL_MEASURES)
    return ALL_MEASURES[key]
