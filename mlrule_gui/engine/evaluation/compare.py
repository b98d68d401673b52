"""Cross-validates learners on the same folds, in this process, on all cores or on a Dask cluster."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.evaluation.contenders import PEERS, Contender
from mlrule_gui.engine.evaluation.measures import evaluate, evaluate_model
from mlrule_gui.engine.evaluation.results import Comparison, Result
from mlrule_gui.engine.evaluation.workers import Crash, Workers, workers_for
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.splits.splitter import Splitter
from mlrule_gui.engine.splits.stratified import SplitRows
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.errors import InputError

MOST_FITS = 100_000


class Finished(NamedTuple):
    """A comparison's progress."""

    comparison: Comparison  # with every result so far
    result: Result | None  # the newest; None at the start
    fraction: float
    message: str


def compare(
    datasets: Mapping[str, Examples],
    contenders: Mapping[str, Contender],
    control: Control,
    *,
    folds: int = 10,
    repeats: int = 1,
    seed: int = 0,
    scheduler: str | None = None,
) -> Iterator[Finished]:
    """Yield at the start and after each fit. Both mappings are keyed by the names to show.

    `seed` deals the folds and seeds the peers; our learners keep the seeds in their settings. The fits go fold by fold,
    so that a stop leaves results that can be paired. A learner that fails gives results with an `error`.
    """
    plan = Comparison(tuple(datasets), tuple(contenders), folds, repeats, seed)
    _check(plan, datasets, contenders)
    plan = replace(plan, methods=tuple(examples.splitter.method for examples in datasets.values()))
    dealt = {name: (0, _deal(name, examples, folds, seed, 0)) for name, examples in datasets.items()}
    grid = product(range(repeats), range(folds), datasets, contenders)
    jobs = [Result(dataset, learner, repeat, fold) for repeat, fold, dataset, learner in grid]
    results: dict[int, Result] = {}
    yield Finished(plan, None, 0.0, f"0 of {len(jobs):,} fits")

    bare = {name: _bare(examples) for name, examples in datasets.items()}

    def arguments(index: int) -> tuple:
        job = jobs[index]
        if dealt[job.dataset][0] != job.repeat:
            dealt[job.dataset] = job.repeat, _deal(job.dataset, datasets[job.dataset], folds, seed, job.repeat)
        return index, job, bare[job.dataset], dealt[job.dataset][1], contenders[job.learner], seed

    def outcomes(workers: Workers, indices: list[int]) -> Iterator[tuple[int, Result]]:
        """After a crash, each learner runs alone on each data set, so that only the culprit fails."""
        try:
            yield from workers(_score, map(arguments, indices))
        except Crash as crash:
            groups: dict[tuple[str, str], list[int]] = {}
            for index in sorted(set(indices) - results.keys()):
                groups.setdefault((jobs[index].dataset, jobs[index].learner), []).append(index)
            alone = len({(jobs[index].dataset, jobs[index].learner) for index in indices}) == 1
            for group in groups.values():
                yield from (
                    ((i, replace(jobs[i], error=str(crash))) for i in group) if alone else outcomes(workers, group)
                )

    with workers_for(control, scheduler, shared=list(bare.values())) as workers:
        for index, result in outcomes(workers, list(range(len(jobs)))):
            results[index] = result
            comparison = replace(plan, results=tuple(results[i] for i in sorted(results)))
            yield Finished(comparison, result, len(results) / len(jobs), f"{len(results):,} of {len(jobs):,} fits")


def _check(plan: Comparison, datasets: Mapping[str, Examples], contenders: Mapping[str, Contender]) -> None:
    if not datasets or not contenders:
        raise InputError("A comparison needs at least one data set and one learner.")
    if plan.folds < 2 or plan.repeats < 1 or not 0 <= plan.seed < 2**32:
        raise InputError("A comparison needs at least 2 folds, at least 1 repeat, and a seed from 0 to 4,294,967,295.")
    if plan.planned > MOST_FITS:
        raise InputError(f"This comparison needs {plan.planned:,} fits, and the limit is {MOST_FITS:,}.")
    for name, examples in datasets.items():
        if len(examples) < plan.folds:
            raise InputError(f"{name} has {len(examples):,} rows with known labels: too few for {plan.folds:,} folds.")
    for contender in contenders.values():
        if isinstance(contender, str) and contender not in PEERS:
            raise InputError(f"There is no peer '{contender}'. Known: {', '.join(PEERS)}.")


def _deal(name: str, examples: Examples, folds: int, seed: int, repeat: int) -> Callable[[int], SplitRows]:
    try:
        return examples.splitter.folds(examples.truth, folds, seed, repeat)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _bare(examples: Examples) -> Examples:
    """Without what the table has cached, and with plain arrays where a worker was given mapped ones."""
    matrix = examples.table.matrix
    table = Table(examples.table.columns, np.asarray(matrix) if isinstance(matrix, np.ndarray) else matrix)
    found = examples.splitter
    find_splitter = partial(Splitter, found.method, found.groups, found.times)
    return Examples(table, examples.labels, np.asarray(examples.truth), examples.exclusive, find_splitter)


def _score(
    index: int,
    job: Result,
    examples: Examples,
    fold_rows: Callable[[int], SplitRows],
    contender: Contender,
    seed: int,
    control: Control,
) -> tuple[int, Result]:
    try:
        training, test = map(_bare(examples).take, fold_rows(job.fold))
        if isinstance(contender, str):
            from mlrule_gui.engine.evaluation.peers import answer

            prediction, scores, size, unit = answer(contender, training, test.table, seed)
            measures = evaluate(test.truth, prediction, scores)
        else:
            model = fit(training, contender, control)
            measures = evaluate_model(model, test)
            if isinstance(model, DecisionList):
                size, unit = sum(len(rule.body) for rule in model.rules), "conditions"
            else:
                size, unit = model.weight_count, "weights"
    except Exception as error:  # whatever one learner does, the others' results must survive
        return index, replace(
            job, error=str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        )
    return index, replace(job, measures=measures, size=size, unit=unit)
