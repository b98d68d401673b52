"""What a rule must gain, in nats: the evidence that it needs, and what it costs to read."""

import math
from collections.abc import Sequence
from typing import Literal, Protocol

import numpy as np

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.head_search import HeadPenalties
from mlrule_gui.engine.compact.sample import Sample

Task = Literal["one label", "labels", "classes"]
"""Two classes are searched as one label."""


class Penalised(Protocol):
    @property
    def penalty(self) -> float: ...


class Penalties:
    """They hold for one round, and are given per label."""

    def __init__(self, sample: Sample, task: Task, losses: np.ndarray, factor: float, noise: np.ndarray) -> None:
        """`losses` are the list's present ones, and `noise` scales the evidence."""
        self.factor, self._task, self._is_taught = factor, task, sample.synthetic_rows > 0
        loss = np.minimum(losses.sum(), constants.RARE_LABEL * losses + (np.inf if task == "classes" else 0))
        per_choice = factor * sample.label_steps * (constants.TAUGHT_EVIDENCE if self._is_taught else noise)
        reading = factor * loss * constants.READING * (constants.TAUGHT_READING if self._is_taught else 1)
        self.per_choice: list[float] = per_choice.tolist()  # times the log of a number of alternatives
        self.reading: list[float] = reading.tolist()  # of a condition
        self.evidence: list[float] = (per_choice * math.log(sample.columns_tried + 1)).tolist()  # for its feature
        self._label_choices = math.log(2 * len(losses))  # a label, and whether its rate goes up or down
        self._heads: dict[int, HeadPenalties] = {}

    def of_condition(self, label: int) -> float:
        """Without the condition's own `penalty`, which is for the choice within its feature."""
        return self.evidence[label] + self.reading[label]

    def evidence_for(self, body: Sequence[Penalised], label: int) -> float:
        total = len(body) * self.evidence[label] + self._label_choices * self.per_choice[label]
        for condition in body:
            total += condition.penalty
        return total

    def of_rule(self, body: Sequence[Penalised], label: int) -> float:
        return self.evidence_for(body, label) + (len(body) + constants.RULE) * self.reading[label]

    def of_head(self, label: int) -> HeadPenalties:
        if label not in self._heads:
            self._heads[label] = self._head(self.of_condition(label), self.per_choice[label] / 2)
        return self._heads[label]

    def _head(self, condition: float, rate: float) -> HeadPenalties:
        """Infinity rules a form out. A list that imitates a forest has falling rates, or may stop with no label."""
        plain_only = self.factor > 1 and not self._is_taught
        literal = negation = stop = no_stop = empty_head = 0.0
        match self._task:
            case "classes":
                no_stop = math.inf
            case "one label":
                negation, stop = math.inf if plain_only or self._is_taught else constants.NEGATION * condition, math.inf
            case "labels":
                literal, negation = constants.LITERAL * condition, math.inf
                stop = math.inf if plain_only else constants.STOP * condition
                empty_head = constants.EMPTY_HEAD * condition if self._is_taught else math.inf
        return HeadPenalties(literal, negation, stop, no_stop, empty_head, rate)
