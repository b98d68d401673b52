"""`mlrule learn`."""

import dataclasses
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from msgspec.structs import replace

from mlrule_gui.cli import console
from mlrule_gui.cli.interrupts import INTERRUPTED
from mlrule_gui.cli.options import Data, Jobs, SplitSeed, settings_for, with_read_options, with_settings
from mlrule_gui.cli.rules import print_rules
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine import learners
from mlrule_gui.engine.cache_folders import warm_marker
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.warmup_process import mark_warm
from mlrule_gui.errors import InputError
from mlrule_gui.export import atomic

if TYPE_CHECKING:
    from mlrule_gui.data.dataset import Dataset
    from mlrule_gui.engine.learning import Progress
    from mlrule_gui.engine.table import Table
    from mlrule_gui.run import Run


@with_settings
@with_read_options
def learn(
    data: Data,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
    ] = None,
    learner: Annotated[
        str, typer.Option(metavar="NAME", help=", ".join(learners.LEARNERS) + ".")
    ] = learners.DEFAULT_LEARNER,
    test: Annotated[Path | None, typer.Option(metavar="DATA", help="A file of other rows to score on.")] = None,
    holdout: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Keep this share of the rows out of learning, to score on.")
    ] = None,
    split_seed: SplitSeed = None,
    keep: Annotated[
        Path | None,
        typer.Option(metavar="MODEL", help="Learn around this model's pinned rules, or around all if none is pinned."),
    ] = None,
    jobs: Jobs = -1,
    *,
    read_options: ReadOptions,
    values: dict[str, Any],
) -> None:
    """Learn a model, and print its rules and scores.

    It learns from all rows unless --holdout is given. Ctrl-C stops it, and keeps the rules so far.
    """
    settings = settings_for(learner.lower(), values)
    _check_split(test, holdout, split_seed)
    if output is not None:
        atomic.check_target(output, [data, test, keep])

    from mlrule_gui.data.load import read, read_for_model
    from mlrule_gui.data.training_rows import for_features
    from mlrule_gui.engine.filling import fill_in, rules_to_keep
    from mlrule_gui.engine.learning import Control
    from mlrule_gui.engine.rules import DecisionList
    from mlrule_gui.export.model_file import load_run, save_run
    from mlrule_gui.run import Run

    given = load_run(keep) if keep else None
    kept = rules_to_keep(given.rule_list().rules) if given else ()
    if given and not read_options.label_columns:
        read_options = read_options.completed_by(given.read_options)
    training, held_out = dataclasses.replace(read(data, read_options), raw={}), None  # frees the ignored columns
    console.print_notes([*training.notes, *filter(None, [settings.caution()])])
    if not training.labels:
        raise InputError("There are no labels to learn. Name them with --labels, --tags or --target.")
    settings = for_features(settings, training)
    if holdout:
        training, held_out = training.split(holdout, split_seed or 0)
    elif test is not None:  # read first, so that a bad file costs no learning
        held_out = read_for_model(test, training.read_options, training.table.columns, training.labels)
        console.print_notes(held_out.notes)
        if not held_out.is_example.any():
            raise InputError(f"{test} has no row with known labels to score on.")
    control = Control(jobs)
    threading.Thread(target=lambda: training.examples.fingerprint, daemon=True).start()  # hashing frees the GIL

    def steps() -> "Iterator[Progress]":
        if settings.learner == learners.DEFAULT_LEARNER and training.table.texts and control.threads > 1:
            _compile_on_two_cores()
        yield from fill_in(training.examples, settings, control, kept)

    model = console.follow(steps(), control).model
    if control.stopped and isinstance(model, DecisionList):
        if not model.rules:
            console.note("There is no rule yet, so nothing is saved.")
            raise typer.Exit(INTERRUPTED)
        if not model.unset_rates:  # the learner had no time to finish it
            model = (model.rated if settings.learner == learners.DEFAULT_LEARNER else model.counted)(training.examples)
    run = Run.of(model, settings, training, control.stopped, "filled in" if kept else "learned")  # type: ignore[arg-type]
    if output is not None:
        save_run(run, output)
    saved = f"Saved {output}." if output else "The model was not saved. Give -o MODEL to keep it."
    if control.stopped:  # all else that is printed takes passes over the rows
        _print_model(run, training)
        console.note(saved)
        raise typer.Exit(INTERRUPTED)
    _print_model(_rounded(run, [rows.table for rows in (training, held_out) if rows is not None]), training)
    _print_remarks(run, training)
    name = "held-out rows" if holdout else f"rows of {test and test.name}"
    if held_out and len(held_out.examples):
        _print_figures(run, held_out, name)
    else:
        _print_figures(run, training, "training rows")
    _print_scores(run, training, held_out, name)
    console.note(saved)


def _compile_on_two_cores() -> None:
    """On first use. Rules on texts need nearly twice as many kernels as others do."""
    if not warm_marker("compact").exists():
        from mlrule_gui.engine.warmup import warm

        warm("compact")
        mark_warm("compact")


def _check_split(test: Path | None, holdout: float | None, seed: int | None) -> None:
    if test is not None and holdout:
        raise InputError("Give --test or --holdout, but not both.")
    if holdout is not None and not 0 <= holdout < 1:
        raise InputError(f"--holdout is a share below 1, such as 0.25, and cannot be {holdout:g}.")
    if seed is not None and holdout is None:
        raise InputError("--split-seed needs --holdout.")


def _rounded(run: "Run", tables: list["Table"]) -> "Run":
    """Thresholds are rounded as far as no row of the tables changes sides."""
    from mlrule_gui.engine.analysis.rounding import Rounding
    from mlrule_gui.engine.learning import Control

    if not (rules := getattr(run.model, "rules", ())):
        return run
    rounding = Rounding(tables)
    rounding.prepare_rules(rules, Control())
    return replace(run, model=replace(run.model, rules=tuple(map(rounding.rule, rules))))


def _print_model(run: "Run", training: "Dataset") -> None:
    from mlrule_gui.engine.analysis.structure import statistics
    from mlrule_gui.engine.rules import DecisionList

    what = "A net"
    if isinstance(run.model, DecisionList):
        print_rules(run.model)
        size = statistics(run.model)
        what = f"{several(size.rules, 'rule')} with {size.conditions_text(' and ')}"
    rows = several(training.examples.weighted_count, "row") + training.weighting
    console.say(f"{what}, learned from {rows}{', stopped early' * run.stopped_early}.")


def _print_remarks(run: "Run", training: "Dataset") -> None:
    from mlrule_gui.engine.analysis.importance import most_important
    from mlrule_gui.engine.analysis.no_rule import why_no_rule
    from mlrule_gui.engine.evaluation.left_out import left_out_by
    from mlrule_gui.engine.rules import DecisionList

    remarks = []
    if isinstance(run.model, DecisionList):
        if (index := most_important(run.model, training.examples)) is not None:
            remarks.append(f"Rule {index + 1} matters most.")
        remarks += map(str, why_no_rule(run.model, run.settings, training.examples, False, training.unspaced))
    for remark in filter(None, [*remarks, left_out_by(run.settings, run.model.columns)]):
        console.say(remark)


def _print_figures(run: "Run", rows: "Dataset", name: str) -> None:
    from mlrule_gui.engine.analysis.figures import FEW_ROWS, Figures, rule_figures

    if not getattr(run.model, "rules", ()):
        return
    model, lines = run.rule_list(), []
    for number, figures in enumerate(rule_figures(model, rows.examples), 1):
        place = str(number) if number <= len(model.rules) else "rest"
        lines.append(
            [place, *figures.texts().values(), figures.target + f" (under {FEW_ROWS} rows)" * figures.few_rows]
        )
    console.say()
    console.say(f"Each rule on the {rows.examples.weighted_count:,} {name}:")
    console.print_table(["Rule", *Figures().texts(), "For"], lines)


def _print_scores(run: "Run", training: "Dataset", held_out: "Dataset | None", name: str) -> None:
    from mlrule_gui.engine.evaluation.leaks import find_leaks, leak_warning
    from mlrule_gui.engine.evaluation.measures import evaluate_baseline, evaluate_prediction

    target = Target.of(training.examples, run.model)

    def scores(rows: "Dataset") -> dict[str, float]:
        return evaluate_prediction(rows.examples, run.model.predict(rows.examples.table), target=target)

    columns = {several(training.examples.weighted_count, "training row"): scores(training)}
    if held_out is not None and len(held_out.examples):
        columns[f"{held_out.examples.weighted_count:,} {name}"] = scores(held_out)
        columns["Constant baseline"] = evaluate_baseline(training.examples, held_out.examples, target)
    console.say()
    console.print_scores(columns, target)
    by_name = {"training rows": training.weighting, name: held_out.weighting if held_out else ""}
    for weighting in dict.fromkeys(filter(None, by_name.values())):
        which = " and the ".join(rows for rows, own in by_name.items() if own == weighting)
        console.say(f"The {which} are {weighting.removeprefix(', ')}.")
    if run.holdout:
        console.say(f"The held-out rows are {run.holdout.method}.")
    if leaks := find_leaks(training.examples, run.model):
        console.note(f"{leak_warning(leaks)} --ignore leaves the column out.")
    if held_out is not None and held_out.examples.fingerprint == run.fingerprint:
        console.note("The --test rows are the training rows, so their scores flatter the model.")
    if len(columns) == 1:
        console.note("Scores on training rows flatter a model. For fair ones, give --holdout 0.25 or --test FILE.")
