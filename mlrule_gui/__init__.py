"""Learn multi-label decision lists, and look inside them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mlrule_gui.data.load import load_dataset
    from mlrule_gui.errors import InputError, InputWarning
    from mlrule_gui.estimators import (
        BinaryRelevanceClassifier,
        LabelPowersetClassifier,
        NeuralClassifier,
        RuleListClassifier,
        SeCoClassifier,
        import_rules,
        load_model,
    )

__all__ = [
    "BinaryRelevanceClassifier",
    "InputError",
    "InputWarning",
    "LabelPowersetClassifier",
    "NeuralClassifier",
    "RuleListClassifier",
    "SeCoClassifier",
    "import_rules",
    "load_dataset",
    "load_model",
]

_HOMES = {"InputError": "errors", "InputWarning": "errors", "load_dataset": "data.load"}


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that the app and the CLI start quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'estimators')}"), name)
