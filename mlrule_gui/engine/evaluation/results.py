"""The results of a comparison per fold, and their means, ranks and tests."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import msgspec
import numpy as np

from mlrule_gui.engine.evaluation.catalogue import ALL_MEASURES
from mlrule_gui.engine.evaluation.statistics import corrected_p_value, ranks
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.splits.splitter import SplitMethod

SIGNIFICANCE = 0.05


class FoldResult(msgspec.Struct, frozen=True, omit_defaults=True):
    """One learner on one fold of one data set. Repeats and folds count from 0."""

    dataset: str
    learner: str
    repeat: int
    fold: int
    measures: dict[str, float] = {}  # on the held-out rows: the informative ones; empty after an error
    size: int = 0
    unit: str = ""  # of the size: conditions, weights or stored values
    error: str = ""
    keywords: int = 0  # in the conditions, of which a set of them is one


class LearnerSummary(NamedTuple):
    """One learner on one data set. The dicts are by measure, and empty until a fold has finished.

    A measure rests on the folds on which it is informative, and is NaN if there is none.
    """

    dataset: str
    learner: str
    folds: int  # that finished without an error
    errors: tuple[str, ...]  # one per failed fold
    means: dict[str, float]
    stds: dict[str, float]  # standard deviations over the folds
    size: float  # the mean
    unit: str
    rank_sum: int | None  # over the target's informative measures; the lowest wins. A learner that failed has none.
    differences: dict[str, float]  # from the reference, as the mean over the folds that both finished
    p_values: dict[str, float]  # of these; empty for the reference itself, and with fewer than two such folds
    keywords: float = 0  # the mean

    def verdict(self, key: str) -> int:
        """1 if significantly better than the reference, −1 if significantly worse, else 0."""
        if not self.p_values.get(key, 1) < SIGNIFICANCE:  # also if NaN
            return 0
        return 1 if ALL_MEASURES[key].sign * self.differences[key] > 0 else -1

    def has(self, key: str) -> bool:
        """Whether the measure has a mean."""
        return not math.isnan(self.means.get(key, math.nan))

    def text(self, key: str) -> str:
        """Such as `0.683 ± 0.021`."""
        if not self.has(key):
            return "failed" if self.errors and not self.folds else "–"
        return f"{self.means[key]:.3f}" + (f" ± {self.stds[key]:.3f}" if self.folds > 1 else "")

    def size_text(self) -> str:
        unit = self.unit.removesuffix("s") if round(self.size) == 1 else self.unit
        keywords = f", {several(round(self.keywords), 'keyword')}" * bool(round(self.keywords))
        return f"{self.size:,.0f} {unit}".strip() + keywords if self.folds else "–"


def _fold_text(folds: int, method: SplitMethod) -> str:
    if method.counts:
        return f"{folds} folds, {method}"
    if method.time is None:
        return f"{folds} stratified folds, {method}"
    return f"{folds} consecutive periods, {method}, each learned from the rows before it"


class Comparison(msgspec.Struct, frozen=True):
    """What is compared, and the results so far, in an order that does not depend on when each fit finished."""

    datasets: tuple[str, ...]
    learners: tuple[str, ...]
    folds: int
    repeats: int
    seed: int
    results: tuple[FoldResult, ...] = ()
    methods: tuple[SplitMethod, ...] = ()  # per data set, how its rows were split into folds
    weighted: tuple[str, ...] = ()  # the data sets whose rows have weights
    left_out: str = ""  # what some learners did not get, in words
    targets: dict[str, Target] = {}  # by data set

    def target(self, dataset: str) -> Target:
        return self.targets.get(dataset, Target())

    @property
    def planned(self) -> int:
        return len(self.datasets) * len(self.learners) * self.folds * self.repeats

    @property
    def complete(self) -> bool:
        return len(self.results) == self.planned

    def protocol(self) -> str:
        """The folds, repeats and seed, and what learners left out, in a few sentences."""
        repeated = f", repeated {self.repeats} times" if self.repeats > 1 else ""
        partial = "" if self.complete else f" Only {len(self.results):,} of {self.planned:,} fits have finished."
        descriptions = {
            name: _fold_text(self.folds, method) for name, method in zip(self.datasets, self.methods, strict=False)
        }
        if len(set(descriptions.values())) > 1:
            how = "; ".join(f"{description} for {name}" for name, description in descriptions.items())
        else:
            how = next(iter(descriptions.values()), _fold_text(self.folds, SplitMethod()))
        which = "" if self.weighted == self.datasets else f" of {', '.join(self.weighted)}"
        weighted = f" The rows{which} are weighted." if self.weighted else ""
        return f"Held-out rows of {how}{repeated}, with seed {self.seed}.{weighted}{partial} {self.left_out}".strip()

    def standings(self, reference: str | None = None) -> list[LearnerSummary]:
        """By data set and then by learner, each tested against `reference`: by default, the first learner."""
        groups: dict[str, dict[str, list[FoldResult]]] = {
            dataset: {learner: [] for learner in self.learners} for dataset in self.datasets
        }
        for result in self.results:
            groups[result.dataset][result.learner].append(result)
        reference = reference or self.learners[0]
        return [row for dataset in self.datasets for row in self._summaries(dataset, groups[dataset], reference)]

    def rank_sums(self) -> dict[str, int]:
        """Added over the data sets, best first, for the learners that are ranked on all of them."""
        sums: dict[str, float] = dict.fromkeys(self.learners, 0)
        for row in self.standings():
            sums[row.learner] += row.rank_sum or math.inf
        return {
            learner: int(sums[learner]) for learner in sorted(sums, key=sums.__getitem__) if sums[learner] < math.inf
        }

    def _summaries(self, dataset: str, results: dict[str, list[FoldResult]], reference: str) -> list[LearnerSummary]:
        values = {learner: _by_fold(own) for learner, own in results.items()}
        errors = {learner: tuple(result.error for result in own if result.error) for learner, own in results.items()}
        ranked = {learner: own for learner, own in values.items() if own and not errors[learner]}
        rank_sums = _rank_sums(ranked, self.target(dataset))
        rows = []
        for learner, own in values.items():
            table, finished = np.array(list(own.values())), [result for result in results[learner] if not result.error]
            paired = np.array([own[fold] - other for fold, other in values[reference].items() if fold in own])
            tested = learner != reference and len(paired) > 1
            rows.append(
                LearnerSummary(
                    dataset,
                    learner,
                    folds=len(own),
                    errors=errors[learner],
                    means=_per_measure(np.mean, table) if own else {},
                    stds=_per_measure(_std, table) if own else {},
                    size=sum(result.size for result in finished) / max(1, len(finished)),
                    keywords=sum(result.keywords for result in finished) / max(1, len(finished)),
                    unit=max((result.unit for result in finished), default=""),
                    rank_sum=rank_sums.get(learner),
                    differences=_per_measure(np.mean, paired) if tested else {},
                    p_values=_per_measure(partial(corrected_p_value, folds=self.folds), paired) if tested else {},
                )
            )
        return rows


_ByFold = dict[tuple[int, int], np.ndarray]


def _by_fold(results: list[FoldResult]) -> _ByFold:
    finished = (result for result in results if not result.error)
    return {
        (result.repeat, result.fold): np.array([result.measures.get(key, math.nan) for key in ALL_MEASURES])
        for result in finished
    }


def _per_measure(statistic: Callable[[np.ndarray], float], table: np.ndarray) -> dict[str, float]:
    """The statistic of each column of folds × measures, over the folds that have a value."""
    columns = {key: column[~np.isnan(column)] for key, column in zip(ALL_MEASURES, table.T, strict=True)}
    return {key: float(statistic(column)) if len(column) else math.nan for key, column in columns.items()}


def _std(values: np.ndarray) -> float:
    return values.std(ddof=min(1, len(values) - 1))


def _rank_sums(values: dict[str, _ByFold], target: Target) -> dict[str, int]:
    """From the means over the folds that all these learners finished."""
    shared = sorted(set.intersection(*map(set, values.values()))) if values else []
    if not shared:
        return {}
    means = [_per_measure(np.mean, np.array([own[fold] for fold in shared])) for own in values.values()]
    columns = {measure: np.array([own[key] for own in means]) for key, measure in target.measures.items()}
    sums = np.sum([ranks(column, measure) for measure, column in columns.items() if np.isfinite(column).all()], 0)
    return dict(zip(values, sums.tolist(), strict=True))
