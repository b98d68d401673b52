"""The learners as scikit-learn estimators. Their parameters and docstrings come from the declared settings."""

from pathlib import Path

from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.neural.settings import NeuralSettings
from mlrule_gui.engine.seco.settings import BinaryRelevanceSettings, PowersetSettings, SeCoSettings
from mlrule_gui.estimators.base import Classifier
from mlrule_gui.estimators.rule_lists import RuleClassifier
from mlrule_gui.export.model_file import load_run


class RuleListClassifier(RuleClassifier, settings=CompactSettings):
    """A short, accurate decision list, with no tuning."""


class SeCoClassifier(RuleClassifier, settings=SeCoSettings):
    """Rapp's separate-and-conquer learner for rules with multi-label heads."""


class BinaryRelevanceClassifier(RuleClassifier, settings=BinaryRelevanceSettings):
    """A baseline: rules for each label on its own, joined into one list."""


class LabelPowersetClassifier(RuleClassifier, settings=PowersetSettings):
    """A baseline: each distinct label set is a class, and every rule stops."""


class NeuralClassifier(Classifier, settings=NeuralSettings):
    """A net with one hidden layer: BP-MLL, CART-M or TCART-M."""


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
