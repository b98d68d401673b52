"""The "separate" step (Alg. 5 and 6): which rules stop, and which rows leave training.

A covered row is *fully covered* once it has no open cell or, where heads only predict 1, no open cell whose truth is 1.
Until then it is *partially covered*.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import Rule
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.engine.seco.training import TrainingState
from mlrule_gui.engine.table import Examples


class CoveringStep(NamedTuple):
    """What one rule did to the rows in training, which are given by their indices."""

    rule: Rule
    covered: np.ndarray
    partial: np.ndarray  # the partially covered ones
    removed: np.ndarray  # the fully covered rows that are not among these were re-inserted


class Covering(TrainingState):
    settings: SeCoSettings

    def __init__(self, examples: Examples, settings: SeCoSettings, control: Control) -> None:
        super().__init__(examples, settings, control)
        self._max_partial = Fraction(str(settings.max_partial))
        self._min_remaining = int(Fraction(str(settings.min_remaining)) * len(examples))
        self._to_learn = np.full(len(examples), len(examples.labels))  # per row, its cells until it is fully covered
        if settings.targets == "present":
            self._to_learn = examples.truth_by_label.sum(axis=0, dtype=np.int16).astype(np.int64)
        self._all_to_learn = max(1, int(self._to_learn.sum()))

    def is_done(self) -> bool:
        is_full = len(self.rules) >= (self.settings.max_rules or np.inf)
        return is_full or int(np.count_nonzero(self.remaining)) <= self._min_remaining

    def fraction_done(self) -> float:
        by_cells = 1 - int(self._to_learn @ self.remaining) / self._all_to_learn
        return min(1.0, max(by_cells, len(self.rules) / (self.settings.max_rules or np.inf)))

    def cover(self, rule: Rule, *, may_stop: bool = False) -> CoveringStep:
        """Add a rule and remove rows. With `may_stop` it becomes a stopping rule if few rows stay partially covered."""
        before = self.remaining.copy()
        firing = self.add(rule)
        for q, rows in self.last_written:
            self._to_learn[rows] -= 1 if self.settings.targets == "both" else self.examples.truth_by_label[q][rows]
        covered = firing.rows[before[firing.rows]]
        is_partial = self._to_learn[covered] > 0
        partial, tau = covered[is_partial], self._max_partial  # τ: the share that may stay partially covered
        if may_stop and self.settings.stopping_rules and len(partial) * tau.denominator <= len(covered) * tau.numerator:
            self.rules[-1] = replace(self.rules[-1], stops=True)
            self.walk.active[firing.rows] = False
        if self.rules[-1].stops:
            removed = covered
        else:
            removed = covered[:0] if self.settings.stopping_rules and self.settings.reinsert else covered[~is_partial]
        self.remaining[removed] = False
        return CoveringStep(self.rules[-1], covered, partial, removed)
