"""A model together with how it was made. This is what a model file holds."""

import msgspec

from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.reading import Reading
from mlrule_gui.engine.learners import AnySettings
from mlrule_gui.engine.neural.net import Net
from mlrule_gui.engine.rules import DecisionList

Model = DecisionList | Net
"""Both have `columns`, `labels`, `exclusive`, `needed_columns()`, `predict(table)` and `scores(table)`."""


class Run(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """It holds no path, time or thread count, so that the same job gives the same bytes."""

    settings: AnySettings
    model: Model
    reading: Reading = Reading()
    fingerprint: str = ""  # of the training rows
    training_rows: int = 0
    stopped_early: bool = False
    classes: tuple[bool | int | float | str, ...] = ()  # per label, the value in a Python caller's one-dimensional y

    @classmethod
    def of(cls, model: Model, settings: AnySettings, training: Dataset, stopped_early: bool = False) -> "Run":
        examples = training.examples
        return cls(settings, model, training.reading, examples.fingerprint, len(examples), stopped_early)
