"""`mlrule predict` and `mlrule evaluate`: a saved model on a file's rows."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mlrule_gui.cli import console
from mlrule_gui.cli.groups import print_groups, scores_by
from mlrule_gui.cli.options import AsJson, Data, ModelFile, SplitSeed, with_read_options
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.evaluation.catalogue import ALL_MEASURES, MEASURES
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.plurals import several
from mlrule_gui.errors import InputError, require
from mlrule_gui.export import atomic

if TYPE_CHECKING:
    from mlrule_gui.data.dataset import Dataset
    from mlrule_gui.run import Run


@with_read_options
def predict(
    model: ModelFile,
    data: Data,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="A .csv, .tsv or .xlsx file; else CSV is printed."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the predicted labels' names and deciding rules.")
    ] = False,
    scores: Annotated[bool, typer.Option("--scores", help="Add each label's score.")] = False,
    where: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Only the rows that meet conditions, written as in a rule.")
    ] = None,
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the N highest scores, in order.")] = None,
    doubted: Annotated[
        bool, typer.Option("--doubted", help="Only the rows whose labels the model doubts, most doubted first.")
    ] = False,
    label: Annotated[
        str | None, typer.Option("--label", metavar="LABEL", help="The label that --top and --doubted go by.")
    ] = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Write each row's ids and a 0/1 column per label."""
    from mlrule_gui.export import predictions
    from mlrule_gui.export.selection import Selection

    if output is not None:
        atomic.check_target(output, [model, data])
    run, rows = open_rows(model, data, read_options)
    rows, ties = Selection(where, top, label, doubted).of(run.model, rows)
    console.print_notes([ties] * bool(ties))
    if output is None:
        predictions.write_predictions(run, rows, sys.stdout.buffer, explain, scores)
    else:
        predictions.save_predictions(run, rows, output, explain, scores=scores)
        console.note(f"Wrote {several(len(rows), 'row')} to {output}.")


@with_read_options
def evaluate(
    model: ModelFile,
    data: Data,
    as_json: AsJson = False,
    held_out: Annotated[
        bool, typer.Option("--held-out", help="Score only the rows that `learn --holdout` kept out.")
    ] = False,
    split_seed: SplitSeed = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Score each group of this column.")] = None,
    label: Annotated[str | None, typer.Option("--label", metavar="LABEL", help="With --by, score this label.")] = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Score a model on rows whose labels are known."""
    from mlrule_gui.engine.evaluation.measures import evaluate_baseline, evaluate_model, label_counts
    from mlrule_gui.engine.weights import whole

    require(by is not None or label is None, "--label goes with --by COLUMN.")
    run, rows = open_rows(model, data, read_options)
    if not len(examples := rows.examples):
        raise InputError(f"{data} has no row with known labels to score on. `mlrule predict` needs none.")
    kept_out = held_out_rows(run, rows, split_seed)
    if held_out:
        if kept_out is None:
            with_seed = "" if run.holdout else " with this --split-seed"
            raise InputError(f"The model was not learned from a part of {data}{with_seed}.")
        examples = kept_out.examples
    how = f", {kept_out.holdout.method}" if held_out and kept_out and kept_out.holdout else ""
    scored = several(examples.weighted_count, "held-out row" if held_out else "row")
    source = f"Scores on {scored} of {data.name}{rows.weighting}{how}."
    fitted = "counted on" if run.origin == "written" else "learned from"
    if examples.fingerprint == run.fingerprint:
        source += f" The model was {fitted} these rows."
    elif kept_out is not None and not held_out:
        learned_from = (
            examples.weighted_count - kept_out.examples.weighted_count if rows.weighting else run.training_rows
        )
        source += f" The model was {fitted} {learned_from:,} of them; --held-out scores only the others."
    if by is not None:
        groups = scores_by(run, kept_out if held_out and kept_out else rows, by, label)
        (console.note if as_json else console.say)(source)
        print_groups(groups, as_json)
        return
    target = Target.of(examples, run.model)
    scores = evaluate_model(run.model, examples, target)
    if as_json:
        console.note(f"{source} {target.note}".strip())
        console.print_json({key: scores.get(key) for key in MEASURES | target.measures if ALL_MEASURES[key].is_share})
        return
    console.say(source)
    console.say()
    baseline_scores = evaluate_baseline(examples, examples, target)
    console.print_scores({"Model": scores, "Constant baseline": baseline_scores}, target, every=True)
    console.say()
    counts = label_counts(examples.truth, run.model.predict(examples.table), examples.weights)
    numbers = [
        [f"{count:,}" for count in whole(column)] for column in (counts.support, counts.tp, counts.fn, counts.fp)
    ]
    table = zip(run.model.labels, *numbers, (f"{value:.4f}" for value in counts.f1), strict=True)
    console.print_table(["Label", "Support", "True pos.", "False neg.", "False pos.", "F1"], table)


def held_out_rows(run: "Run", rows: "Dataset", seed: int | None) -> "Dataset | None":
    """The rest of the rows, if the run was learned from the training part of their split."""
    holdout = run.holdout_in(rows, seed or 0)
    return None if holdout is None else rows.parts(holdout)[1]


def open_rows(model: Path, data: Path, read_options: ReadOptions) -> tuple["Run", "Dataset"]:
    from mlrule_gui.export.model_file import load_run
    from mlrule_gui.export.predictions import read_rows

    run = load_run(model)
    rows = read_rows(run, data, read_options)
    console.print_notes(rows.notes)
    return run, rows
