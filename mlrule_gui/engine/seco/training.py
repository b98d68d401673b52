"""A decision list while it is learned: its rules so far, and the rows and cells that they leave."""

from array import array
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.bits import pack
from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.propositional import Derived
from mlrule_gui.engine.rules import DecisionList, Firing, Rule, Walk
from mlrule_gui.engine.seco.settings import GrowthSettings
from mlrule_gui.engine.table import Examples, Table


class TrainingState:
    def __init__(self, examples: Examples, settings: GrowthSettings, control: Control) -> None:
        self.examples, self.settings, self.control = examples, settings, control
        self.rules: list[Rule] = []
        self.walk = Walk(examples.table, examples.labels)  # what those rules predict for the training rows
        self.remaining = np.ones(len(examples), dtype=bool)  # the rows still in training
        # Per label and value, a bitset of the rows in which a rule has set the label to that value.
        self.label_rows = np.zeros((len(examples.labels), 2, -(-len(examples) // 64)), dtype=np.uint64)
        self.last_written: list[tuple[int, np.ndarray]] = []  # each label that the last rule set, and in which rows
        self.literal_history = array("q")  # the literals of the rules so far, as 2 × label + value

    @cached_property
    def derived(self) -> Derived:
        return Derived.of(self.examples)

    @cached_property
    def plain(self) -> Table:
        """The table in which conditions are searched. Rules test the original one."""
        return self.derived.plain(self.examples.table)

    def add(self, rule: Rule) -> Firing:
        """Append a rule, and write its head into the open cells that it covers."""
        firing, self.last_written = self.walk.apply(rule), []
        self.rules.append(replace(rule, counts=self.walk.count(rule, firing, self.examples)))
        for (label, value), rows in zip(rule.head, firing.written, strict=True):
            q = self.walk.label_index[label]
            self.label_rows[q, value] = pack(self.walk.states[q] == value)
            self.last_written.append((q, rows))
            self.literal_history.append(2 * q + value)
        if rule.stops:
            self.remaining[firing.rows] = False
        return firing

    def progress(self, fraction: float) -> Progress:
        return Progress(DecisionList.of(self.rules, self.examples), fraction, several(len(self.rules), "rule"))

    def finished(self) -> Progress:
        rates = self.walk.unset_rates(self.examples)
        return self.progress(1.0)._replace(model=replace(DecisionList.of(self.rules, self.examples), unset_rates=rates))
