"""The conditions on what earlier rules have predicted. They read `states`, which is labels × rows."""

from collections.abc import Collection, Mapping
from typing import Literal, Self, final

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.conditions.base import BaseCondition
from mlrule_gui.engine.phrases import Phrase
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import require

UNSET = -1
"""The state of a label that no rule has written yet. The other states are 0 and 1."""


@final
class LabelIs(BaseCondition, frozen=True, tag="label"):
    """An earlier rule has set the label to the value."""

    label: str
    value: Literal[0, 1]

    def holds(self, states: np.ndarray, label_index: Mapping[str, int]) -> np.ndarray:
        return states[label_index[self.label]] == self.value

    def phrase(self) -> Phrase:
        return Phrase(self.label, "was predicted" if self.value else "was ruled out", is_label=True)

    def failure(self, row: Table) -> str:
        return f"no earlier rule has {'predicted' if self.value else 'ruled out'} {self.label}"

    def check(self, columns: Mapping[str, Column], labels: Collection[str]) -> None:
        require(self.label in labels, f"it tests the unknown label '{self.label}'.")

    def operators(self) -> dict[str, Self]:
        return {"predicted": replace(self, value=1), "ruled out": replace(self, value=0)}


@final
class NothingYet(BaseCondition, frozen=True, tag="nothing_yet"):
    """No earlier rule has set any label to 1."""

    def holds(self, states: np.ndarray, label_index: Mapping[str, int]) -> np.ndarray:
        return states.max(axis=0, initial=0) < 1

    def phrase(self) -> Phrase:
        return Phrase(None, "no label predicted yet")

    def failure(self, row: Table) -> str:
        return "an earlier rule has already predicted a label"

    def check(self, columns: Mapping[str, Column], labels: Collection[str]) -> None:
        """It suits every model."""

    def operators(self) -> dict[str, Self]:
        return {}


LabelTest = LabelIs | NothingYet
