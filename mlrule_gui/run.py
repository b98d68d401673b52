"""A model together with how it was made. This is what a model file holds."""

from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec.structs import replace

from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.compact.cuts import flagged_label, with_cut
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.learners import AnySettings
from mlrule_gui.engine.neural.net import Net
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.splits.splitter import Holdout
from mlrule_gui.errors import InputError

if TYPE_CHECKING:
    from mlrule_gui.data.dataset import Dataset

Model = DecisionList | Net
"""Both have `columns`, `labels`, `exclusive`, `needed_columns()`, `predict(table)` and `scores(table)`."""

Origin = Literal["learned", "filled in", "written"]
"""Of a list before any edit: by the learner alone, by the learner around given rules, or by hand."""


class Run(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """It holds no path, time or thread count, so that the same job gives the same bytes."""

    settings: AnySettings
    model: Model
    read_options: ReadOptions = msgspec.field(name="reading", default=ReadOptions())
    fingerprint: str = ""  # of the training rows
    training_rows: int = 0
    stopped_early: bool = False
    classes: tuple[bool | int | float | str, ...] = ()  # per label, the value in a Python caller's one-dimensional y
    holdout: Holdout | None = None  # how the training rows were divided from their file's other rows
    origin: Origin = "learned"

    @classmethod
    def of(
        cls,
        model: Model,
        settings: AnySettings,
        training: "Dataset",
        stopped_early: bool = False,
        origin: Origin = "learned",
    ) -> "Run":
        examples = training.examples
        learned_from = training.read_options, examples.fingerprint, len(examples)
        return cls(settings, model, *learned_from, stopped_early, holdout=training.holdout, origin=origin)

    def rule_list(self) -> DecisionList:
        if not isinstance(self.model, DecisionList):
            raise InputError("This model is a neural net, which has no rules. Learn a rule list to read or export.")
        return self.model

    @property
    def can_recut(self) -> bool:
        """Whether another cost or aim needs no new fit: one yes/no target, no budget, and rules as learned."""
        model, settings = self.model, self.settings
        return (
            isinstance(settings, CompactSettings)
            and self.origin == "learned"
            and settings.max_flagged is None
            and isinstance(model, DecisionList)
            and flagged_label(model) is not None
            and bool(model.rules or any(model.unset_counts))  # an empty list of version 1 has no rates either
            and all(rule.enabled and rule.origin == "selected" and not rule.pinned for rule in model.rules)
        )

    @property
    def may_lack_a_tier(self) -> bool:
        """For a run that `can_recut`: whether its last rule may have made way for a default rule, under `max_rules`."""
        assert isinstance(self.settings, CompactSettings)
        model = self.rule_list()
        return not model.exclusive and len(model.rules) == self.settings.max_rules and not model.rules[-1].body

    def recut(self, aim: CompactSettings) -> "Run":
        """For a run that `can_recut`: what a new fit would give with the cost and the aim of these settings.

        If it `may_lack_a_tier`, a new fit may give one rule more.
        """
        assert isinstance(self.settings, CompactSettings)
        settings = replace(self.settings, optimize=aim.optimize, miss_cost=aim.miss_cost)
        if settings == self.settings:
            return self
        settings.check_labels(self.model.labels)
        return replace(self, settings=settings, model=with_cut(self.rule_list(), settings))

    def holdout_in(self, data: "Dataset", seed: int = 0) -> Holdout | None:
        """How `data` was divided for learning, if this run was learned from a part of it.

        A run that records no holdout may be from a version-1 file. Those were split at random, with the `seed`.
        """
        rows = len(data.examples)
        if not (self.holdout or 0 < self.training_rows < rows):
            return None
        holdout = self.holdout or Holdout(_simplest_share(rows - self.training_rows, rows), seed)
        try:
            training, _ = data.split_rows(holdout)
        except InputError:  # it lacks a column that the split went by
            return None
        same = (
            len(training.rows) == self.training_rows and data.take(*training).examples.fingerprint == self.fingerprint
        )
        return holdout if same else None


def _simplest_share(held_out: int, rows: int) -> float:
    """The share with the fewest digits that holds out this many of the rows."""
    shares = (round(held_out / rows, digits) for digits in range(1, 17))
    return next(share for share in shares if round(rows * share) == held_out)
