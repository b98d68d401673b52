"""The two ways to find the next rule: search a head for each body, or grow a body for each fixed head."""

import numpy as np

from mlrule_gui.engine.bits import pack, unpack
from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import LabelValue, Rule, Step
from mlrule_gui.engine.seco.body_search.beam import Grower, literals_of, searched_rule
from mlrule_gui.engine.seco.body_search.fixed_head import Growth, grow_literals
from mlrule_gui.engine.seco.body_search.fixed_scan import LabelTests
from mlrule_gui.engine.seco.body_search.index import NO_KEY, build_index, condition_of
from mlrule_gui.engine.seco.scoring.counts import Cells
from mlrule_gui.engine.seco.scoring.heuristic import fixed_head_goal, goal_of
from mlrule_gui.engine.seco.settings import GrowthSettings, SeCoSettings
from mlrule_gui.engine.seco.training import Training
from mlrule_gui.engine.threads import ThreadPool

NO_TESTS = np.empty(0, dtype=np.int64)


class MultiLabelHeads:
    def __init__(self, training: Training, settings: SeCoSettings, control: Control, pool: ThreadPool) -> None:
        self.training = training
        self.grower = Grower(training, goal_of(settings), settings, control, pool)
        self.cells = Cells.of(training.examples.truth_by_label, training.walk.states)
        self.settled = len(training.written)

    def next_rule(self) -> Rule | None:
        for label, rows in self.training.written[self.settled :]:
            self.cells.settle(label, rows)
        self.settled = len(self.training.written)
        root = self.grower.start(self.cells, self.training.remaining, self.training.label_tests())
        if root is None:
            return None
        best = self.grower.grow(root)
        return searched_rule(best.steps, literals_of(best.head, self.training.examples.labels), best.proven)


def one_label_cells(right: np.ndarray) -> Cells:
    """The rows that a fixed head is right on, as the only label."""
    return Cells.of(right[None, :], np.full((1, len(right)), UNSET))


class FixedHeads:
    """Grows bodies for given literals, on the rows where their label is unset. `2 × label` says 1, the next says 0."""

    def __init__(self, training: Training, settings: GrowthSettings, control: Control, pool: ThreadPool) -> None:
        self.training, self.settings, self.control, self.pool = training, settings, control, pool
        self.goal = fixed_head_goal(settings)
        examples = training.examples
        self.reached = np.zeros(2 * len(examples.labels))
        if settings.beam_width > 1:
            self.grower = Grower(training, self.goal, settings, control, pool)
        else:
            self.index = build_index(examples.table, control.flag)
            most_conditions = min(settings.max_conditions or len(examples), len(examples))
            self.growths = [Growth.of(self.index, len(examples.labels), most_conditions) for _ in range(pool.threads)]

    def best(
        self, literals: np.ndarray, truth: np.ndarray, label_rows: np.ndarray, label_tests: np.ndarray = NO_TESTS
    ) -> tuple[int, list[Step]] | None:
        """The literal with the best rule, and that rule's steps. `truth` and `label_rows` are bitsets per label."""
        if self.settings.beam_width > 1:
            return self._best_by_beam(literals, truth, label_rows, label_tests)
        likeliest = literals[(-self.reached[literals]).argsort()]
        cells = (pack(self.training.remaining), truth, label_rows)
        parts = min(self.pool.threads, len(truth))

        def grow(part: int) -> Growth:
            own = likeliest[(likeliest >> 1) % parts == part] if parts > 1 else likeliest
            growth, tests, least = (
                self.growths[part],
                LabelTests.of(label_rows, label_tests),
                self.settings.min_coverage,
            )
            grow_literals(self.goal, least, self.index, growth, *cells, tests, own, self.reached, self.control.flag)
            return growth

        growth = max(self.pool.map(grow, range(parts)), key=_standing) if parts > 1 else grow(0)
        _, _, literal, length = growth.winner.item()
        if literal == NO_KEY:
            return None
        table, labels = self.training.examples.table, self.training.examples.labels
        return literal, [
            Step(None if key == NO_KEY else condition_of(key, link, self.index, table, labels), value)
            for value, _, key, link in growth.steps[1, :length].tolist()
        ]

    def _best_by_beam(
        self, literals: np.ndarray, truth: np.ndarray, label_rows: np.ndarray, label_tests: np.ndarray
    ) -> tuple[int, list[Step]] | None:
        remaining, best, standing = self.training.remaining, None, (-1.0, 0)
        for literal in literals.tolist():
            is_one, is_set = (
                unpack(bits)[: len(remaining)]
                for bits in (truth[literal >> 1], np.bitwise_or(*label_rows[literal >> 1]))
            )
            root = self.grower.start(one_label_cells(is_one != literal & 1), remaining & ~is_set, label_tests)
            if root and (grown := self.grower.grow(root))[:2] > standing:
                best, standing = (literal, list(grown.steps)), grown[:2]
        return best


def _standing(growth: Growth) -> tuple[float, int, int]:
    value, tp, literal, _ = growth.winner.item()
    return value, tp, -literal


class SingleLabelHeads(FixedHeads):
    def __init__(self, training: Training, settings: SeCoSettings, control: Control, pool: ThreadPool) -> None:
        super().__init__(training, settings, control, pool)
        self.truth = pack(training.examples.truth_by_label)
        self.literals = np.arange(0, 2 * len(self.truth), 1 if settings.targets == "both" else 2)

    def next_rule(self) -> Rule | None:
        best = self.best(self.literals, self.truth, self.training.label_rows, self.training.label_tests())
        if best is None:
            return None
        literal, steps = best
        return searched_rule(steps, [LabelValue(self.training.examples.labels[literal >> 1], 0 if literal & 1 else 1)])
