"""The learners that can be compared: ours with any settings, and scikit-learn's. Importing this is cheap."""

from typing import NamedTuple

from mlrule_gui.engine.settings import Settings

LearnerSpec = Settings | str
"""A learner's settings, or a key of `SKLEARN_LEARNERS`."""


class SklearnLearner(NamedTuple):
    title: str
    summary: str


SKLEARN_LEARNERS = {
    "tree": SklearnLearner("Decision tree", "One fully grown tree for all labels, from scikit-learn."),
    "forest": SklearnLearner("Random forest", "100 trees, from scikit-learn."),
    "knn": SklearnLearner("Nearest neighbours", "The vote of the 5 nearest training rows, from scikit-learn."),
    "logistic": SklearnLearner("Logistic regression", "One linear model per label, from scikit-learn."),
    "chain": SklearnLearner(
        "Classifier chain", "Logistic regressions that also see the labels before them, from scikit-learn."
    ),
    "svm": SklearnLearner("Linear SVM", "One per label, from scikit-learn. It reads texts as TF-IDF."),
    "trivial": SklearnLearner("No features", "For each measure, the best prediction that is the same for every row."),
}
TF_IDF_LEARNERS = ("knn", "svm")  # the others read texts as 0/1 keywords
DEFAULT_LEARNERS = ("compact", "neural", "tree", "forest", "logistic")
TEXT_LEARNER = "svm"  # it joins them where the data has texts

MANY_ROWS = 5_000


def default_folds(rows: int) -> int:
    """With many rows, learning from 80% of them scores much as learning from 90% does, in under half the time."""
    return 5 if rows >= MANY_ROWS else 10
