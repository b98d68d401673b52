"""The default learner: search a list on binned rows, with synthetic ones where they help, and tidy it."""

import math
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.compact import rows, synthetic
from mlrule_gui.engine.compact.binning import Grid, bin_columns
from mlrule_gui.engine.compact.crew import SeededCrew
from mlrule_gui.engine.compact.folding import folded
from mlrule_gui.engine.compact.objective import MAX_TESTS, Blend, Tally, price_for
from mlrule_gui.engine.compact.search import Limits, Search
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.compact.tidying import Tidier, rule_of, tests_of
from mlrule_gui.engine.evaluation.measures import evaluate
from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Examples
from mlrule_gui.errors import InputError, suggestion

USUAL_RULES, MOST_RULES, USUAL_CONDITIONS = 40, 120, 6  # where the user sets no limit
TRIAL_ROUNDS, TRIAL_TREES = 4, 12
TAUGHT_ROWS = range(60, 8_001)  # fewer rows are too few for a trial, and more need no help
SYNTHETIC_PER_ROW = 3
REAL_WEIGHT = 2
SIGNAL = 3.5  # nats that the rules together must lie beyond chance
DENSE = 0.2  # the least share of cells in which two rows differ
SOLVED = 0.05  # a list that loses less than this needs no teacher
TOLERANCE = 1.25  # a forest may lose this many times what the list does, since the trial is noisy


class Budget(NamedTuple):
    rounds: int
    synthetic_rows: int  # at least
    trees: int


QUICK, THOROUGH = Budget(12, 6_000, 32), Budget(24, 24_000, 96)
THOROUGH_GOALS = ("subset", "hamming")  # other weights alone gain little over the balanced ones


def learn(
    examples: Examples, settings: CompactSettings, control: Control, keep: tuple[Rule, ...] = ()
) -> Iterator[Progress]:
    """Learn the rules that follow those in `keep`."""
    for name in settings.forbid:
        if name not in examples.table.index:
            raise InputError(f"There is no column '{name}' to forbid.{suggestion(name, examples.table.index)}")
    crew = SeededCrew(control, settings.random_state)
    with crew:
        rules = yield from _Fit(examples, settings, keep, crew).run()
    model = DecisionList.of([*keep, *rules], examples).counted(examples)
    yield Progress(model, 1.0, _length(model))


def _length(model: DecisionList) -> str:
    return several(len(model.rules), "rule")


def _is_dense(codes: np.ndarray) -> bool:
    """Crossing two rows of mostly one value, such as word counts, teaches little."""
    return bool(codes.size) and float(np.mean(codes != np.roll(codes, codes.shape[1] // 3, axis=1))) > DENSE


class _Fit:
    def __init__(self, examples: Examples, settings: CompactSettings, keep: tuple[Rule, ...], crew: SeededCrew) -> None:
        self.examples, self.keep, self.crew = examples, keep, crew
        self.sample, self.blocks = rows.sample(examples, keep, crew.rng)
        forbidden = set(settings.forbid)
        columns = [column for column in examples.table.columns if column.name not in forbidden]
        promising = rows.promising(self.sample, columns, crew.control)
        self.features, self.codes = bin_columns(self.sample, promising, crew)
        self.blend = Blend.of(settings.optimize, examples.truth)
        self.budget = THOROUGH if settings.optimize in THOROUGH_GOALS else QUICK
        usual = min(max(USUAL_RULES, 2 * len(examples.labels) // 3), MOST_RULES)
        self.limits = Limits(
            rules=max(settings.max_rules - len(keep) if settings.max_rules else usual, 0),
            conditions=min(settings.max_conditions or USUAL_CONDITIONS, MAX_TESTS),
            exclusive=examples.exclusive,
            columns=len(self.features) + len(columns) - len(promising),
        )

    def run(self) -> Generator[Progress, None, list[Rule]]:
        control = self.crew.control
        codes, blocks, start, made_up = self.codes, self.blocks, 0.0, 0
        best: list[Rule] = []
        if len(self.examples) in TAUGHT_ROWS and not self.keep and _is_dense(self.codes):
            best, teacher = self._trial()
            yield self._progress(best, start := 0.2)
            if teacher and not control.stopped:
                made_up = max(self.budget.synthetic_rows, SYNTHETIC_PER_ROW * len(self.examples))
                codes, blocks = self._with_synthetic(made_up, teacher)
        if control.stopped:
            return best or self._default_only()
        search = self._search(codes, blocks)
        for done in search.run(self.budget.rounds):
            if done >= 0.5 or start == 0:  # until then, the trial's list is the better one
                best = []
            yield self._progress(best or self._rules(search), start + (0.95 - start) * done)
        if best:
            return best
        if not (made_up or control.stopped or self.examples.exclusive):
            search.drop_flukes()
        tidier = Tidier(search.pool, self.features, self.sample, self.blocks)
        if not made_up:
            tidier.sharpen(control)
            tidier.unpatch(control)
        tidier.simplify(control)
        if not control.stopped and not self._found_signal(search, tidier):
            return self._default_only()
        rules = folded(self.keep, tidier.rules(self.examples.table, self.crew), self.sample, control)
        return [replace(rule, synthetic=made_up) for rule in rules]

    def _search(self, codes: np.ndarray, blocks: list[rows.Block]) -> Search:
        grid = Grid.of(self.features[: len(codes)], rows.aligned(codes, blocks), self.crew.control)
        price = price_for(len(self.examples), sum(len(block.active) for block in blocks if not block.real))
        return Search(grid, rows.sheet_of(blocks, self.blend), price, self.limits, self.crew)

    def _rules(self, search: Search) -> list[Rule]:
        drafts = search.pool.drafts[search.pool.order]
        return [rule_of(draft, tests_of(draft, self.features), self.examples.labels) for draft in drafts]

    def _progress(self, rules: list[Rule], fraction: float) -> Progress:
        model = DecisionList.of([*self.keep, *rules], self.examples)
        return Progress(model, fraction, _length(model))

    def _trial(self) -> tuple[list[Rule], synthetic.Teacher | None]:
        """A quick list from three quarters of the rows, and a teacher if a forest keeps up with it on the rest."""
        held, known = np.split(self.crew.rng.permutation(len(self.examples)), [len(self.examples) // 4])
        block = self.blocks[0].part(known)
        search = self._search(self.codes.take(known, axis=1), [block])
        for _ in search.run(TRIAL_ROUNDS):
            pass
        tidier = Tidier(search.pool, self.features, self.examples.take(known), [block])
        tidier.sharpen(self.crew.control)
        rules, test = tidier.rules(self.examples.table, self.crew), self.examples.take(held)
        by_list = DecisionList.of(rules, test).predict(test.table)
        f1 = evaluate(test.truth, by_list)["micro_f1"]
        teacher = synthetic.Teacher.of(self.blend, f1, test.exclusive)
        by_forest = teacher.labels(
            search.grid, self.examples.truth[known], self.codes.take(held, axis=1), TRIAL_TREES, self.crew
        )
        list_loss, forest_loss = (1 - Tally.of(test.truth, said).value(self.blend) for said in (by_list, by_forest))
        return rules, teacher if list_loss > SOLVED and forest_loss < list_loss * TOLERANCE else None

    def _with_synthetic(self, count: int, teacher: synthetic.Teacher) -> tuple[np.ndarray, list[rows.Block]]:
        grid = Grid.of(self.features, self.codes, self.crew.control)
        crossed = synthetic.crossings(grid, count, self.crew)
        made_up = rows.Block.synthetic(teacher.labels(grid, self.examples.truth, crossed, self.budget.trees, self.crew))
        return np.hstack([self.codes, crossed]), [self.blocks[0]._replace(weight=REAL_WEIGHT), made_up]

    def _found_signal(self, search: Search, tidier: Tidier) -> bool:
        """Whether half the labels are learned exactly, or the rules lie beyond chance on any label."""
        tidier.pool.quality(tidier.pool.order)
        ones, hits, alarms = tidier.pool.slate.counts
        varying = (ones > 0) & (ones < tidier.pool.sheet.rows)
        if 2 * np.count_nonzero(varying & (hits == ones) & (alarms == 0)) >= np.count_nonzero(varying):
            return True
        chances = math.log(np.count_nonzero(varying))
        return sum(max(0, search.evidence(slot) - chances) for slot in search.pool.order) > SIGNAL

    def _default_only(self) -> list[Rule]:
        search = self._search(self.codes[:0], self.blocks)
        for _ in search.run(1):
            pass
        return self._rules(search)
