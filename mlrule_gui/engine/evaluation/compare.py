"""Cross-validates learners on the same folds, in this process, on all cores or on a Dask cluster."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import product, starmap
from typing import NamedTuple

from msgspec.structs import replace

from mlrule_gui.engine.analysis.structure import statistics
from mlrule_gui.engine.evaluation.learner_specs import SKLEARN_LEARNERS, LearnerSpec
from mlrule_gui.engine.evaluation.left_out import left_out
from mlrule_gui.engine.evaluation.measures import evaluate_baseline, evaluate_model, evaluate_prediction
from mlrule_gui.engine.evaluation.portable import portable
from mlrule_gui.engine.evaluation.results import Comparison, FoldResult
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.evaluation.workers import WorkerCrash, Workers, workers_for
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.splits.counts import Part, divided_fold
from mlrule_gui.engine.splits.stratified import SplitRows
from mlrule_gui.engine.table import Examples
from mlrule_gui.errors import InputError

MAX_FITS = 100_000

Folds = Callable[[int], tuple[Part, Part]]
"""From a fold's number to its training and its held-out rows."""


class ComparisonProgress(NamedTuple):
    comparison: Comparison  # with every result so far
    result: FoldResult | None  # the newest; None at the start
    fraction: float
    message: str


def compare(
    datasets: Mapping[str, Examples],
    specs: Mapping[str, LearnerSpec],
    control: Control,
    *,
    folds: int = 10,
    repeats: int = 1,
    seed: int = 0,
    scheduler: str | None = None,
) -> Iterator[ComparisonProgress]:
    """Yield at the start and after each fit. Both mappings are keyed by the names to show.

    `seed` seeds the folds and scikit-learn's learners; ours keep the seeds in their settings. The fits go fold by
    fold, so that a stop leaves results that can be paired. A learner that fails gives results with an `error`.
    """
    plan = Comparison(tuple(datasets), tuple(specs), folds, repeats, seed)
    _check(plan, datasets, specs)
    plan = replace(plan, methods=tuple(examples.splitter.method for examples in datasets.values()))
    plan = replace(plan, weighted=tuple(name for name, examples in datasets.items() if examples.weights is not None))
    plan = replace(plan, left_out=left_out(specs, *(examples.table.columns for examples in datasets.values())))
    plan = replace(plan, targets={name: Target.of(examples) for name, examples in datasets.items()})
    folds_of = {name: (0, _make_folds(name, examples, folds, seed, 0)) for name, examples in datasets.items()}
    grid = product(range(repeats), range(folds), datasets, specs)
    jobs = [FoldResult(dataset, learner, repeat, fold) for repeat, fold, dataset, learner in grid]
    results: dict[int, FoldResult] = {}
    yield ComparisonProgress(plan, None, 0.0, f"0 of {len(jobs):,} fits")

    plain = {name: portable(examples) for name, examples in datasets.items()}

    def arguments(index: int) -> tuple:
        job = jobs[index]
        if folds_of[job.dataset][0] != job.repeat:
            folds_of[job.dataset] = job.repeat, _make_folds(job.dataset, datasets[job.dataset], folds, seed, job.repeat)
        return (
            index,
            job,
            plain[job.dataset],
            plan.target(job.dataset),
            folds_of[job.dataset][1],
            specs[job.learner],
            seed,
        )

    def outcomes(workers: Workers, indices: list[int]) -> Iterator[tuple[int, FoldResult]]:
        """After a crash, each learner runs alone on each data set, so that only the culprit fails."""
        try:
            yield from workers(_score, map(arguments, indices))
        except WorkerCrash as crash:
            groups: dict[tuple[str, str], list[int]] = {}
            for index in sorted(set(indices) - results.keys()):
                groups.setdefault((jobs[index].dataset, jobs[index].learner), []).append(index)
            alone = len({(jobs[index].dataset, jobs[index].learner) for index in indices}) == 1
            for group in groups.values():
                yield from (
                    ((i, replace(jobs[i], error=str(crash))) for i in group) if alone else outcomes(workers, group)
                )

    with workers_for(control, scheduler, shared=list(plain.values())) as workers:
        for index, result in outcomes(workers, list(range(len(jobs)))):
            results[index] = result
            comparison = replace(plan, results=tuple(results[i] for i in sorted(results)))
            yield ComparisonProgress(
                comparison, result, len(results) / len(jobs), f"{len(results):,} of {len(jobs):,} fits"
            )


def _check(plan: Comparison, datasets: Mapping[str, Examples], specs: Mapping[str, LearnerSpec]) -> None:
    if not datasets or not specs:
        raise InputError("A comparison needs at least one data set and one learner.")
    if plan.folds < 2 or plan.repeats < 1 or not 0 <= plan.seed < 2**32:
        raise InputError("A comparison needs at least 2 folds, at least 1 repeat, and a seed from 0 to 4,294,967,295.")
    if plan.planned > MAX_FITS:
        raise InputError(f"This comparison needs {plan.planned:,} fits, and the limit is {MAX_FITS:,}.")
    for name, examples in datasets.items():
        if (rows := examples.weighted_count if examples.splitter.method.counts else len(examples)) < plan.folds:
            raise InputError(f"{name} has {rows:,} rows with known labels: too few for {plan.folds:,} folds.")
    for spec in specs.values():
        if isinstance(spec, str) and spec not in SKLEARN_LEARNERS:
            raise InputError(f"There is no scikit-learn learner '{spec}'. Known: {', '.join(SKLEARN_LEARNERS)}.")


def _make_folds(name: str, examples: Examples, folds: int, seed: int, repeat: int) -> Folds:
    if examples.splitter.method.counts:
        return partial(divided_fold, examples.weights, folds, seed, repeat)
    try:
        return partial(_whole_rows, examples.splitter.folds(examples.truth, folds, seed, repeat))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _whole_rows(fold_rows: Callable[[int], SplitRows], fold: int) -> tuple[Part, Part]:
    training, test = fold_rows(fold)
    return Part(training), Part(test)


def _score(
    index: int,
    job: FoldResult,
    examples: Examples,
    target: Target,
    folds: Folds,
    spec: LearnerSpec,
    seed: int,
    control: Control,
) -> tuple[int, FoldResult]:
    try:
        training, test = starmap(portable(examples).take, folds(job.fold))
        if spec == "trivial":
            measures, size, unit = evaluate_baseline(training, test, target), 0, ""
        elif isinstance(spec, str):
            from mlrule_gui.engine.evaluation.sklearn_learners import fit_predict

            prediction, scores, size, unit = fit_predict(spec, training, test.table, seed)
            measures = evaluate_prediction(test, prediction, scores, target)
        else:
            model = fit(training, spec, control)
            measures = evaluate_model(model, test, target)
            if isinstance(model, DecisionList):
                counts = statistics(model)
                size, unit, job = counts.conditions, "conditions", replace(job, keywords=counts.keywords)
            else:
                size, unit = model.weight_count, "weights"
    except Exception as error:  # whatever one learner does, the others' results must survive
        return index, replace(
            job, error=str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        )
    return index, replace(job, measures=measures, size=size, unit=unit)
