"""The steps of a fit on ranked features, from the sample to the finished list."""

import math
import time
from collections.abc import Generator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.compact import constants, synthetic, thresholds
from mlrule_gui.engine.compact.budget import Budget
from mlrule_gui.engine.compact.cuts import choose_cuts, flagged_label, with_cut, with_likeliest_classes
from mlrule_gui.engine.compact.features import RankedFeature
from mlrule_gui.engine.compact.finishing import (
    conditions_of,
    rules_of,
    without_idle_conditions,
    without_idle_rules,
)
from mlrule_gui.engine.compact.folding import folded
from mlrule_gui.engine.compact.formulas import with_formulas
from mlrule_gui.engine.compact.penalties import Task
from mlrule_gui.engine.compact.sample import Sample, draw_sample
from mlrule_gui.engine.compact.search import ChooseCuts, Limits, Search
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.compact.working_list import WorkingList
from mlrule_gui.engine.conditions import FeatureTest, Formula, TextTest
from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rates import Prior
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Examples

_TRIAL_SHARE = 0.75  # of the rows, from which the trial list learns
_TRIAL_PROGRESS = 0.3
_SHOWING_INTERVAL = 0.1  # seconds; spelling a list out takes about as long as a round on a small table


class FoundRules(NamedTuple):
    """Rules whose rates and cuts are still to be set."""

    rules: list[Rule]  # after the kept ones
    prior: Prior
    features: list[RankedFeature]  # by which a budget may split a tier


def _sharpened_cuts(weights: np.ndarray, rates: np.ndarray) -> np.ndarray:
    return np.full(rates.shape[1], constants.SHARPENED_CUT)


class Fit:
    """`run` finds rules, and `finished` makes them a list."""

    def __init__(self, examples: Examples, settings: CompactSettings, keep: tuple[Rule, ...], control: Control) -> None:
        self.examples, self.settings, self.keep, self.control = examples, settings, keep, control
        self.two_classes = examples.exclusive and len(examples.labels) == 2
        self.searched = np.arange(len(examples.labels))
        if self.two_classes:  # the rarer one says it all
            self.searched = self.searched[[int(self._shares()[1] <= 0.5)]]
        self.task: Task = "one label" if len(self.searched) == 1 else "classes" if examples.exclusive else "labels"
        self.choose_cuts: ChooseCuts = partial(choose_cuts, settings, [examples.labels[q] for q in self.searched])
        self.columns = [column for column in examples.table.columns if column.name not in settings.forbid]
        self.newest: Search | None = None
        self._shown, self._shown_at = DecisionList.of(keep, examples), time.monotonic()

    def run(
        self, text_tests: Mapping[TextTest, float], start: float, end: float
    ) -> Generator[Progress, None, FoundRules]:
        """The tests are further features, each with its penalty. The progress goes from `start` to `end`."""
        examples, control, self.newest = self.examples, self.control, None
        sample, places = draw_sample(examples, self.searched, self.columns, self.keep, control, text_tests)
        usable, prior, cuts = sample.features, Prior(), self.choose_cuts
        is_trial = synthetic.suits(sample)
        counted = sample.draws(1, _TRIAL_SHARE)[0] if is_trial else np.ones(len(sample.weights), bool)
        middle = start + (end - start) * _TRIAL_PROGRESS if is_trial else end
        sample, first = yield from self._first_list(sample, counted, start, middle)
        if is_trial and (teacher := self._find_teacher(sample, first, sample.weights * ~counted)):
            sample, prior = self._taught(teacher, places)
            cuts = _sharpened_cuts
        if is_trial and not control.stopped:
            yield from self._search(sample, cuts, middle, end)
        return FoundRules(self._tidy_rules(), prior, usable)

    def _first_list(
        self, sample: Sample, counted: np.ndarray, start: float, end: float
    ) -> Generator[Progress, None, tuple[Sample, WorkingList]]:
        """The sample with the formulas that pay, and a list for its `counted` rows."""
        search = yield from self._search(sample.only(counted), self.choose_cuts, start, end)
        for _ in range(constants.FORMULA_PASSES if self.settings.formulas else 0):
            larger = with_formulas(sample, search, self.control)
            if larger is sample or self.control.stopped:
                break
            sample = larger
            search = yield from self._search(sample.only(counted), self.choose_cuts, end, end)
        return sample, search.list

    def _find_teacher(self, sample: Sample, trial: WorkingList, held_out: np.ndarray) -> synthetic.Teacher | None:
        """A forest, if it beats a constant guess and does about as well as the list, on rows that neither saw."""
        list_error, constant_errors = held_out @ trial.row_errors(), sample.constant_errors()
        constant_error = held_out @ constant_errors
        if list_error <= constants.NOISY * constant_error or self.control.stopped:
            return None
        tested = trial.tested_features()
        teacher = synthetic.Teacher.of(sample.without_terms_but(tested), constant_errors, self.control)
        has_formula = any(isinstance(sample.features[f].source, Formula) for f in tested)
        tolerance = min(constants.FOREST_TOLERANCE, constants.TOLERATED_ROWS / held_out.sum())
        margin = tolerance * min(list_error, abs(constant_error - list_error))
        keeps_up = held_out @ teacher.row_errors < (
            constants.FORMULA_TOLERANCE * list_error if has_formula else list_error + margin
        )
        return teacher if keeps_up and teacher.has_signal and not self.control.stopped else None

    def _taught(self, teacher: synthetic.Teacher, places: np.ndarray) -> tuple[Sample, Prior]:
        """The enlarged sample, and the forest's rates for the table's rows, which have these places in it."""
        rates, weights = teacher.out_of_bag_rates, teacher.sample.weights[:, None]
        sample = teacher.enlarged(self.choose_cuts(weights, rates) if self.task == "labels" else None)
        rates = np.where(self.searched == [0, 1], rates, 1 - rates) if self.two_classes else rates
        return sample, Prior(rates[places], constants.FOREST_PRIOR * teacher.noise_share / (1 - teacher.noise_share))

    def _search(self, sample: Sample, cuts: ChooseCuts, start: float, end: float) -> Generator[Progress, None, Search]:
        """An earlier search's list is shown until this one is half done."""
        settings, reserved = self.settings, len(self.keep) + (self.settings.max_flagged is not None)
        rules = math.inf if settings.max_rules is None else max(settings.max_rules - reserved, 0)
        limits = Limits(rules, settings.max_conditions or math.inf, self.examples.exclusive)
        search = Search(WorkingList(sample, self.task, settings.min_coverage), limits, cuts, self.control)
        self.newest = self.newest or search
        for done in search.run():
            self.newest = search if done > 0.5 else self.newest
            if time.monotonic() > self._shown_at + _SHOWING_INTERVAL:
                self._shown, self._shown_at = self._newest_list(), time.monotonic()
            yield Progress(self._shown, start + (end - start) * done, several(len(self._shown.rules), "rule"))
        self.newest = self.newest if self.control.stopped else search
        return search

    def significant_conditions(self) -> list[FeatureTest]:
        """Some that change a rate beyond chance, whether or not the list has them."""
        assert self.newest
        bodies, features = self.newest.significant[: constants.BESIDE_KEYWORDS], self.newest.list.sample.features
        return [test for body in bodies for test in conditions_of(body, features)]

    def _newest_list(self) -> DecisionList:
        assert self.newest
        return DecisionList.of([*self.keep, *rules_of(self.newest.list, self.examples, self.searched)], self.examples)

    def _tidy_rules(self) -> list[Rule]:
        assert self.newest
        examples, start, has_budget = self.examples, len(self.keep), self.settings.max_flagged is not None
        model = self._newest_list()
        if self.newest.list.sample.synthetic_rows:
            model = without_idle_conditions(model, examples, start)
        if (step := self.newest.list.sample.step) > 1:
            model = thresholds.set_on_all_rows(model.rated(examples), examples, start, step, self.control)
        tolerance = constants.ROUNDING if self.settings.min_coverage == 1 else 0.0  # a rule must keep its rows
        model = thresholds.rounded(model, examples, start, step, tolerance, self.control)
        rules = [replace(rule, body=thresholds.shortened(rule.body, examples.table)) for rule in model.rules[start:]]
        return folded(self.keep, rules, examples, self.control) if self.task == "labels" and not has_budget else rules

    def finished(self, found: FoundRules) -> DecisionList:
        examples, start, has_budget = self.examples, len(self.keep), self.settings.max_flagged is not None
        rules, prior, features = found
        model = DecisionList.of([*self.keep, *rules], examples).rated(examples, prior)
        if flagged_label(model) and not has_budget:
            return with_cut(model, self.settings, start)  # not rated again, so a later cut gives what a new fit would
        decided = self._decided(model, prior, features)
        if self.task == "labels":
            decided = without_idle_rules(decided.rated(examples, prior) if has_budget else decided, examples, start)
        return model if decided == model else decided.rated(examples, prior)

    def _decided(self, model: DecisionList, prior: Prior, features: list[RankedFeature]) -> DecisionList:
        """With the predictions that the aim, the costs and the budget ask for."""
        examples, settings, start = self.examples, self.settings, len(self.keep)
        if label := flagged_label(model):
            decided = with_cut(model, settings, start)
        else:
            decided = with_likeliest_classes(model, settings, self._shares(), start) if model.exclusive else model
        if settings.max_flagged is not None:
            budget, shares = Budget(examples, features, settings, start), settings.max_flagged
            if not isinstance(shares, dict):
                decided = budget.apply(decided, [label] if label else model.labels, shares)
            for name, share in shares.items() if isinstance(shares, dict) else ():
                decided = budget.apply(decided.rated(examples, prior), [name], share)
        return replace(decided, rules=decided.rules[: max(settings.max_rules or len(decided.rules), start)])

    def _shares(self) -> np.ndarray:
        return np.average(self.examples.truth, axis=0, weights=self.examples.weights)
