"""The learners as scikit-learn estimators. Their parameters, and the text on them, come from the declared settings."""

from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from mlrule_gui.data import frames
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.formats.memory import as_array, as_features
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.neural.settings import NeuralSettings
from mlrule_gui.engine.seco.settings import BinaryRelevanceSettings, PowersetSettings, SeCoSettings
from mlrule_gui.estimators.base import Classifier, savable_classes
from mlrule_gui.estimators.rule_lists import RuleClassifier
from mlrule_gui.export.model_file import load_run
from mlrule_gui.export.rule_text.importing import imported_run, read_text


class RuleListClassifier(RuleClassifier, settings=CompactSettings):
    """A short, accurate decision list, with no tuning.

    With one label or two classes, and no `max_flagged`, a new `miss_cost` or `optimize` takes effect without `fit`.

    >>> X, Y = [[2], [8]] * 20, [[0, 0], [1, 1]] * 20
    >>> print(RuleListClassifier(max_rules=3).fit(X, Y).rules_[0])
    IF x0 > 5 THEN y0, y1
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, *, keep: Any = None) -> Self:  # type: ignore[override]
        """Learn from a DataFrame, an array or a sparse matrix and its labels, or from a `Dataset` alone.

        `y` is rows × labels of 0/1, or one class per row. Rows with an unknown label (NaN) are left out.
        Whole numbers in `sample_weight` count rows. Any others are scaled to add up to the effective sample size.
        `keep` is a fitted model or some rules: the list is learned around the pinned ones, or all if none is pinned.
        """
        return self._fit(X, y, sample_weight, keep)


class SeCoClassifier(RuleClassifier, settings=SeCoSettings):
    """Rapp's separate-and-conquer learner for rules with multi-label heads.

    >>> X, Y = [[2], [8]] * 20, [[0, 0], [1, 1]] * 20
    >>> print(SeCoClassifier(targets="present").fit(X, Y).rules_[0])
    IF x0 > 5 THEN y0, y1 STOP
    """


class BinaryRelevanceClassifier(RuleClassifier, settings=BinaryRelevanceSettings):
    """A baseline: rules for each label on its own, joined into one list.

    >>> X, Y = [[2], [8]] * 20, [[0, 0], [1, 1]] * 20
    >>> [str(rule) for rule in BinaryRelevanceClassifier().fit(X, Y).rules_]
    ['IF x0 > 5 THEN y0', 'IF x0 > 5 THEN y1']
    """


class LabelPowersetClassifier(RuleClassifier, settings=PowersetSettings):
    """A baseline: each distinct label set is a class, and every rule stops.

    >>> X, Y = [[2], [8]] * 20, [[0, 0], [1, 1]] * 20
    >>> print(LabelPowersetClassifier().fit(X, Y).rules_[0])
    IF x0 > 5 THEN y0, y1 STOP
    """


class NeuralClassifier(Classifier, settings=NeuralSettings):
    """A net with one hidden layer: BP-MLL, CART-M or TCART-M.

    >>> X, Y = [[2], [8]] * 20, [[0, 0], [1, 1]] * 20
    >>> NeuralClassifier(scaling=4).fit(X, Y).predict([[2], [8]]).tolist()
    [[0, 0], [1, 1]]
    """


CLASSIFIERS: dict[type, type[Classifier]] = {
    classifier.settings_type: classifier
    for classifier in (
        RuleListClassifier,
        SeCoClassifier,
        BinaryRelevanceClassifier,
        LabelPowersetClassifier,
        NeuralClassifier,
    )
}


def load_model(path: str | Path) -> Classifier:
    """The fitted estimator in a model file, whether the app, the CLI or `save` wrote it."""
    run = load_run(path)
    return CLASSIFIERS[type(run.settings)].from_run(run)


def import_rules(rules: str | Path, X: Any, y: Any = None) -> RuleListClassifier:
    """A fitted estimator of rules as text or as a SQL CASE. Give the text itself, or the `Path` of a file.

    Nothing is learned. The rules are counted and rated on a `Dataset`, or on X and y.

    >>> import_rules("if x0 >= 5 then y1", [[2], [8]], [[0, 0], [0, 1]]).predict([[4], [5]]).tolist()
    [[0, 0], [0, 1]]
    """
    is_file = isinstance(rules, Path) or (len(rules.split()) == 1 and Path(rules).suffix in (".txt", ".sql"))
    text = read_text(Path(rules)) if is_file else str(rules)
    if isinstance(X, Dataset):
        return RuleListClassifier.from_run(imported_run(text, X))
    y = as_array(y, "y")
    run, classes = imported_run(text, frames.dataset_from(as_features(X), y)), frames.classes_of(y)
    return RuleListClassifier.from_run(replace(run, classes=savable_classes(classes)), classes)
