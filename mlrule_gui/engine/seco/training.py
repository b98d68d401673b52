"""The rows and cells that are still to be learned, as the rules so far have left them."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.bits import pack
from mlrule_gui.engine.learning import Progress
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rules import DecisionList, Firing, Rule, Walk
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.engine.table import Examples


class Training:
    """A list under construction, with the training rows' walk down it."""

    def __init__(self, examples: Examples) -> None:
        self.examples = examples
        self.rules: list[Rule] = []
        self.walk = Walk(examples.table, examples.labels)
        self.remaining = np.ones(len(examples), dtype=bool)
        self.label_rows = np.zeros((len(examples.labels), 2, -(-len(examples) // 64)), dtype=np.uint64)
        self.written: list[tuple[int, np.ndarray]] = []  # each label and its rows, in the order in which they were set
        self._label_tests: set[int] = set()

    def add(self, rule: Rule) -> Firing:
        """Append a rule, and write its head into the open cells that it covers."""
        firing = self.walk.apply(rule)
        self.rules.append(replace(rule, counts=self.walk.count(rule, firing, self.examples.truth_by_label)))
        for (label, value), rows in zip(rule.head, firing.written, strict=True):
            q = self.walk.label_index[label]
            self.label_rows[q, value] = pack(self.walk.states[q] == value)
            self.written.append((q, rows))
            self._label_tests.add(2 * q + value)
        if rule.stops:
            self.remaining[firing.rows] = False
        return firing

    def label_tests(self) -> np.ndarray:
        """The label conditions that may hold on some row, as 2 × label + value."""
        return np.fromiter(self._label_tests, dtype=np.int64, count=len(self._label_tests))

    def progress(self, fraction: float) -> Progress:
        return Progress(DecisionList.of(self.rules, self.examples), fraction, several(len(self.rules), "rule"))

    def finished(self) -> Progress:
        rates = self.walk.unset_rates(self.examples.truth_by_label)
        return self.progress(1.0)._replace(model=replace(DecisionList.of(self.rules, self.examples), unset_rates=rates))


class Round(NamedTuple):
    """What one rule did to the training rows. Rows are given by their indices."""

    rule: Rule
    covered: np.ndarray  # the rows in training that it matched
    partial: np.ndarray  # those of them that it left with a cell to learn
    dropped: np.ndarray  # those that left training; the others that are not partial were re-inserted


class Covering(Training):
    """Separate and conquer: which rules stop, and which rows leave."""

    def __init__(self, examples: Examples, settings: SeCoSettings) -> None:
        super().__init__(examples)
        self.settings = settings
        self._max_partial = Fraction(str(settings.max_partial))
        self._rows_to_leave = int(Fraction(str(settings.min_remaining)) * len(examples))
        self._to_learn = np.full(len(examples), len(examples.labels))  # per row, its open cells that a head may set
        if settings.targets == "present":
            self._to_learn = examples.truth_by_label.sum(axis=0, dtype=np.int16).astype(np.int64)
        self._all_to_learn = max(1, int(self._to_learn.sum()))

    def goes_on(self) -> bool:
        room = self.settings.max_rules is None or len(self.rules) < self.settings.max_rules
        return room and int(np.count_nonzero(self.remaining)) > self._rows_to_leave

    def fraction_done(self) -> float:
        by_cells = 1 - int(self._to_learn @ self.remaining) / self._all_to_learn
        return min(1.0, max(by_cells, len(self.rules) / (self.settings.max_rules or np.inf)))

    def cover(self, rule: Rule, *, may_stop: bool = False) -> Round:
        """Add a rule and drop the rows that are done. With `may_stop`, it becomes a stopping rule if it earns that."""
        before = self.remaining.copy()
        firing = self.add(rule)
        for q, rows in self.written[len(self.written) - len(rule.head) :]:
            self._to_learn[rows] -= 1 if self.settings.targets == "both" else self.examples.truth_by_label[q][rows]
        covered = firing.rows[before[firing.rows]]
        is_partial = self._to_learn[covered] > 0
        partial, share = covered[is_partial], self._max_partial
        settles = len(partial) * share.denominator <= len(covered) * share.numerator
        if may_stop and self.settings.stopping_rules and settles:
            self.rules[-1] = replace(self.rules[-1], stops=True)
            self.walk.active[firing.rows] = False
        if self.rules[-1].stops:
            dropped = covered
        else:
            dropped = covered[:0] if self.settings.stopping_rules and self.settings.reinsert else covered[~is_partial]
        self.remaining[dropped] = False
        return Round(self.rules[-1], covered, partial, dropped)
