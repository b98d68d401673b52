"""The two ways to find the next rule: search a head for each body, or grow a body for each fixed head.

The generators read the training state afresh for each rule, so add a rule to it before asking for the next.
"""

from collections.abc import Iterator

import numpy as np

from mlrule_gui.engine.bits import pack, unpack
from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.rules import GrowthStep, LabelValue, Rule
from mlrule_gui.engine.seco.body_search import label_groups
from mlrule_gui.engine.seco.body_search.beam import BeamSearch, CandidateRule, literals_of, searched_rule
from mlrule_gui.engine.seco.body_search.fixed_head import BEST, KNOWN_DEPTH, KNOWN_STEP, FixedHeadSearch, grow_rules
from mlrule_gui.engine.seco.body_search.index import NO_KEY, build_index, condition_of
from mlrule_gui.engine.seco.body_search.label_tests import LabelTests, current_tests
from mlrule_gui.engine.seco.scoring.counts import LabelCounter
from mlrule_gui.engine.seco.scoring.heuristic import fixed_head_heuristic, heuristic_of, joins_ties
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.engine.seco.training import TrainingState
from mlrule_gui.engine.threads import ThreadPool


def multi_label_rules(training: TrainingState, settings: SeCoSettings, pool: ThreadPool) -> Iterator[Rule]:
    """Each time, the best rule with any head."""
    heuristic, labels = heuristic_of(settings), training.examples.labels
    by_best_label = joins_ties(heuristic) and not heuristic.independent and not heuristic.needs_patterns
    search: BeamSearch
    roots: Iterator[CandidateRule | None]
    if by_best_label and settings.beam_width == 1 and len(labels) > 2 * label_groups.GROUP_SIZE:
        search = label_groups.GroupedSearch(training, heuristic, pool)
        roots = map(search.begin, current_tests(training))
    else:
        search = BeamSearch(training, heuristic, pool)
        roots = _empty_bodies(search, training)
    while root := next(roots):
        best = search.grow(root)
        yield searched_rule(best.steps, literals_of(best.head, labels), best.proven)


def _empty_bodies(search: BeamSearch, training: TrainingState) -> Iterator[CandidateRule | None]:
    counter = LabelCounter.of(training.examples.truth_by_label, training.walk.states)
    for labels in current_tests(training):
        yield search.start(counter, training.remaining, labels.tests)
        for q, rows in training.last_written:
            counter.mark_set(q, rows)


def single_label_rules(training: TrainingState, settings: SeCoSettings, pool: ThreadPool) -> Iterator[Rule]:
    """Each time, the best rule with one literal as its head (Alg. 4, the learner of Loza Mencía and Janssen)."""
    finder, truth = FixedHeadFinder(training, pool), pack(training.examples.truth_by_label)
    literals = np.arange(0, 2 * len(truth), 1 if settings.targets == "both" else 2)
    tests = current_tests(training)
    while best := finder.best(literals, truth, next(tests)):
        literal, steps = best
        yield searched_rule(steps, [LabelValue(training.examples.labels[literal >> 1], 0 if literal & 1 else 1)])


def binary_counter(positive: np.ndarray) -> LabelCounter:
    """A counter whose only label is 1 on the positive rows."""
    return LabelCounter.of(positive[None, :], np.full((1, len(positive)), UNSET))


class FixedHeadFinder:
    """Grows a body for each given literal, on the rows where its label is open.

    Literal `2q` is `label q = 1`, and `2q + 1` is `label q = 0`. Among equal rules, the lowest literal wins.
    Label tests are numbered the other way round.
    """

    def __init__(self, training: TrainingState, pool: ThreadPool) -> None:
        examples, settings = training.examples, training.settings
        self.training, self._pool, self._heuristic = training, pool, fixed_head_heuristic(settings)
        if settings.beam_width > 1:
            self._beam = BeamSearch(training, self._heuristic, pool)
        else:
            self._index = build_index(training.plain, training.control.flag)
            self._last_values = np.zeros(2 * len(examples.labels))  # per literal
            depth = min(settings.max_conditions or len(examples), len(examples))
            self._known = np.zeros((len(self._last_values), KNOWN_DEPTH + 1), dtype=KNOWN_STEP)
            self._searches = [FixedHeadSearch.of(self._index, len(examples.labels), depth) for _ in range(pool.threads)]

    def best(self, literals: np.ndarray, truth: np.ndarray, labels: LabelTests) -> tuple[int, list[GrowthStep]] | None:
        """The literal with the best rule, and that rule's steps. `truth` is a bitset per label."""
        training, parts = self.training, min(self._pool.threads, len(truth))
        if training.settings.beam_width > 1:
            return self._best_by_beam(literals, truth, labels)
        ordered = literals[(-self._last_values[literals]).argsort()]  # a good rule early lets the others be given up
        problem = self._heuristic, training.settings.min_coverage, self._index, pack(training.remaining), truth

        def grow(part: int) -> tuple[float, int, int, list[tuple]]:
            search = self._searches[part]
            own = ordered[(ordered >> 1) % parts == part] if parts > 1 else ordered
            grow_rules(*problem, labels, own, search, self._known, self._last_values, training.control.flag)
            value, tp, literal, length = search.winner.item()
            return -value, -tp, literal, search.steps[BEST, :length].tolist()

        _, _, literal, steps = min(self._pool.map(grow, range(parts))) if parts > 1 else grow(0)
        if literal == NO_KEY:
            return None
        return literal, [
            GrowthStep(None if key == NO_KEY else condition_of(key, location, self._index, training), value)
            for value, _, key, location in steps
        ]

    def _best_by_beam(
        self, literals: np.ndarray, truth: np.ndarray, labels: LabelTests
    ) -> tuple[int, list[GrowthStep]] | None:
        remaining, best, best_rank = self.training.remaining, None, (-1.0, 0)
        for literal in literals.tolist():
            is_one = unpack(truth[literal >> 1])[: len(remaining)]
            is_set = unpack(np.bitwise_or(*labels.label_rows[literal >> 1]))[: len(remaining)]
            root = self._beam.start(binary_counter(is_one != literal & 1), remaining & ~is_set, labels.tests)
            if root and ((rule := self._beam.grow(root)).value, rule.tp) > best_rank:
                best, best_rank = (literal, list(rule.steps)), (rule.value, rule.tp)
        return best
