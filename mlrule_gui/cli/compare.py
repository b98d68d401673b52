"""`mlrule compare`."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mlrule_gui.cli import console
from mlrule_gui.cli.interrupts import INTERRUPTED
from mlrule_gui.cli.options import Jobs, all_names, settings_for, with_read_options
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.evaluation.catalogue import HEADLINE
from mlrule_gui.engine.evaluation.learner_specs import (
    DEFAULT_LEARNERS,
    MANY_ROWS,
    SKLEARN_LEARNERS,
    TEXT_LEARNER,
    LearnerSpec,
    default_folds,
)
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.learners import LEARNERS, learners_with
from mlrule_gui.engine.plurals import several
from mlrule_gui.errors import InputError, require_known, suggestion
from mlrule_gui.export import atomic

if TYPE_CHECKING:
    from mlrule_gui.engine.evaluation.results import Comparison
    from mlrule_gui.engine.table import Examples

FOLDS_HELP = f"The number of stratified folds. [default: 10, or 5 if every table has {MANY_ROWS:,} rows or more]"
KNOWN = (*LEARNERS, *SKLEARN_LEARNERS)
LEARNERS_HELP = (
    f"Of {', '.join(KNOWN)}. The first is tested against the rest. Settings follow after colons, as in "
    f"seco:heuristic=precision:max-rules=20. [default: {','.join(DEFAULT_LEARNERS)}, and on text {TEXT_LEARNER}]"
)


@with_read_options
def compare(
    data: Annotated[list[Path], typer.Argument(metavar="DATA...", help="One or more data files.")],
    learners: Annotated[list[str] | None, typer.Option(metavar="A,B", help=LEARNERS_HELP)] = None,
    folds: Annotated[int | None, typer.Option(metavar="K", help=FOLDS_HELP)] = None,
    repeats: Annotated[int, typer.Option(metavar="N", help="How often new folds are drawn.")] = 1,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same folds.")] = 0,
    measures: Annotated[
        str | None, typer.Option(metavar="A,B", help="Those to show, or all. [default: four that suit the target]")
    ] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the summary, with all measures.")] = None,
    folds_csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write each fold's results.")] = None,
    latex: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the tables as LaTeX.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Send the data to this Dask cluster, and run there.")
    ] = None,
    jobs: Jobs = -1,
    *,
    read_options: ReadOptions,
) -> None:
    """Cross-validate learners on the same folds.

    Ctrl-C stops it, and keeps the finished folds. The exit status is 1 if a learner failed.
    """
    spaced = [path for path in data[1:] if learners and _is_learner(str(path))]  # as in --learners compact tree
    data = [path for path in data if path not in spaced]
    names = all_names([*learners, *map(str, spaced)]) if learners else DEFAULT_LEARNERS
    specs = {name: _learner_spec(name) for name in map(str.strip, names) if name}
    shown = measures.split(",") if measures else []
    targets = [path for path in (csv, folds_csv, latex) if path is not None]
    for path in targets:
        atomic.check_target(path, data)
    if len({path.resolve() for path in targets}) < len(targets):
        raise InputError("--csv, --folds-csv and --latex each need a file of their own.")

    from mlrule_gui.engine.evaluation import compare as engine
    from mlrule_gui.engine.learning import Control
    from mlrule_gui.export import comparison as export

    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")  # joblib's, as it cleans up after a hard stop
    control = Control(jobs)
    datasets = _read_all(data, read_options)
    for examples in datasets.values():
        Target.of(examples).chosen(shown)  # refuses an unknown name before anything is learned
    if not learners and any(examples.table.texts for examples in datasets.values()):
        specs[TEXT_LEARNER] = TEXT_LEARNER
    if folds is None:
        folds = default_folds(min(map(len, datasets.values())))
    steps = engine.compare(datasets, specs, control, folds=folds, repeats=repeats, seed=seed, scheduler=scheduler)
    comparison = console.follow(steps, control, "the finished folds are kept").comparison
    _print(comparison, shown)
    texts = export.to_csv(comparison), export.folds_to_csv(comparison), export.to_latex(comparison, measures=shown)
    for target, text in zip((csv, folds_csv, latex), texts, strict=True):
        if target is not None and comparison.results:
            atomic.write_text(target, text)
            console.note(f"Saved {target}.")
    if control.stopped:
        raise typer.Exit(INTERRUPTED)
    if any(result.error for result in comparison.results):
        raise typer.Exit(1)


def _is_learner(word: str) -> bool:
    return re.split("[:,]", word)[0].lower() in KNOWN and not Path(word).exists()


def _learner_spec(text: str) -> LearnerSpec:
    key, *assignments = (part.strip() for part in text.split(":"))
    key = key.lower()
    require_known("learner", key, KNOWN)
    if key in SKLEARN_LEARNERS:
        if assignments:
            raise InputError(f"{key} takes no settings.")
        return key
    own = {setting.name: setting for setting in LEARNERS[key].settings.describe()}
    values: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, value = (part.strip() for part in assignment.partition("="))
        name = name.lower().replace("-", "_")
        if name not in own:
            owners = " or ".join(learners_with(name))
            hint = f" It belongs to {owners}." if owners else suggestion(name, own)
            raise InputError(f"{key} has no setting '{name}'.{hint}")
        if not equals:
            raise InputError(f"Give {assignment} a value, as in {key}:{assignment}=VALUE.")
        if own[name].by_label:
            values.setdefault(name, []).append(value)
        else:
            is_flag = own[name].kind == "flag"
            values[name] = {"true": True, "false": False}.get(value.lower(), value) if is_flag else value
    return settings_for(key, values)


def _read_all(paths: list[Path], read_options: ReadOptions) -> "dict[str, Examples]":
    """By the files' stems, or by their paths where stems repeat."""
    from mlrule_gui.data.load import read

    stems, datasets = Counter(path.stem for path in paths), {}
    for path in dict.fromkeys(paths):
        dataset = read(path, read_options)
        console.print_notes(f"{path.name}: {note}" for note in dataset.notes)
        datasets[path.stem if stems[path.stem] == 1 else str(path)] = dataset.examples
    return datasets


def _print(comparison: "Comparison", names: list[str]) -> None:
    from mlrule_gui.export.comparison import key_to_marks, summary_cells, summary_header

    summaries = comparison.standings()
    for dataset in comparison.datasets:
        target = comparison.target(dataset)
        measures = target.chosen(names)
        lines = [summary_header(measures)]
        lines += [summary_cells(row, measures) for row in summaries if row.dataset == dataset]
        header, *rows = lines if len(measures) <= len(HEADLINE) else zip(*lines, strict=True)  # many go down the page
        console.say(f"{dataset}. {target.note}" if target.note else dataset)
        console.print_table(header, rows)
        console.say()
    if len(comparison.datasets) > 1 and len(sums := comparison.rank_sums()) > 1:
        console.print_table(["Learner", "Rank sum over all data sets"], sums.items())
        console.say()
    console.say(comparison.protocol())
    console.say(key_to_marks(comparison))
    for row in (row for row in summaries if row.errors):
        console.note(f"{row.learner} failed on {several(len(row.errors), 'fold')} of {row.dataset}: {row.errors[0]}")
