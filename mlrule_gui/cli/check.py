"""`mlrule check` and `mlrule update`: whether a list still holds on new rows, and its repair."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mlrule_gui.cli import console
from mlrule_gui.cli.groups import print_groups, scores_by
from mlrule_gui.cli.options import AsJson, Data, ModelFile, with_read_options
from mlrule_gui.cli.predict import open_rows
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.plurals import several
from mlrule_gui.errors import require
from mlrule_gui.export import atomic

if TYPE_CHECKING:
    from mlrule_gui.data.dataset import Dataset
    from mlrule_gui.export.drift import DriftReport
    from mlrule_gui.run import Run

Then = Annotated[
    Path | None,
    typer.Option(
        metavar="DATA",
        help="The training file, or other labelled rows of that time. Else the model's own counts are used.",
    ),
]


@with_read_options
def check(
    model: ModelFile,
    data: Data,
    then: Then = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Also score each group of this column.")] = None,
    as_json: AsJson = False,
    *,
    read_options: ReadOptions,
) -> None:
    """Compare each rule then and now, and mark the changes that are beyond chance.

    Without labels in DATA, it compares how often each rule fires.
    """
    run, rows = open_rows(model, data, read_options)
    require(by is None or bool(rows.is_example.any()), f"--by scores groups, and {data} has no row with known labels.")
    groups = None if by is None else scores_by(run, rows, by)
    report = _report(run, rows, then)
    if as_json:
        console.print_json(
            {"changed": report.review.check.changed, "labelled": report.is_labelled, "then": report.then}
            | {"rules": report.rule_records(), "unset": report.unset_records()}
            | ({"groups": groups.records()} if groups else {})
        )
        return
    _print_check(report, rows, data)
    if groups:
        console.say()
        print_groups(groups)


@with_read_options
def update(
    model: ModelFile,
    data: Data,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="NEW", help="The updated model file to write.")
    ] = None,
    then: Then = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Make the fewest changes that repair a list on new labelled rows, and print them. Pinned rules stay."""
    from mlrule_gui.engine.evaluation.measures import evaluate_model
    from mlrule_gui.export.model_file import save_run

    if output is not None:
        atomic.check_target(output, [model, data, then])
    run, rows = open_rows(model, data, read_options)
    require(bool(rows.is_example.any()), f"{data} has no row with known labels. `mlrule check` needs none.")
    report = _report(run, rows, then)
    updated = report.updated()
    if output is not None:
        save_run(updated, output)
    console.say(report.verdict)
    if report.review.edits:
        for line in ("", *report.diff(), ""):
            console.say(line)
        console.say(f"On the rows of {data.name}, which chose these changes and so flatter them:")
        target = Target.of(rows.examples, run.model)
        before, after = (evaluate_model(each.model, rows.examples, target) for each in (run, updated))
        console.print_scores({"Before": before, "After": after}, target)
    else:
        helpless = "No change would help beyond chance. " * report.review.check.changed
        console.say(f"{helpless}The rules stay as they are.")
    console.note(f"Saved {output}." if output else "Nothing was saved. Give -o NEW to keep the list.")


def _report(run: "Run", rows: "Dataset", then: Path | None) -> "DriftReport":
    from mlrule_gui.export.drift import DriftReport, Earlier
    from mlrule_gui.export.predictions import read_rows

    earlier = None if then is None else Earlier.among(run, read_rows(run, then))
    return DriftReport.of(run, rows.examples if rows.is_example.any() else rows.table, earlier)


def _print_check(report: "DriftReport", rows: "Dataset", data: Path) -> None:
    """Of several labels' unset cells, only those that have changed are listed."""
    from mlrule_gui.export.drift import drift_text, mark_of

    found, labelled = report.review.check, report.is_labelled
    now = several(rows.examples.weighted_count, "row") + rows.weighting if labelled else several(len(rows), "row")
    console.say(f"Then: {report.then}. Now: {now} of {data.name}{', without labels' * (not labelled)}.")
    console.say()
    names = [f"{number}. {rule.brief()}" for number, rule in enumerate(report.run.rule_list().rules, 1)]
    names += [record["text"] for record in report.unset_records()]
    lines = [
        [mark_of(own), *([drift_text(own.precision)] if own.precision else []), drift_text(own.fires), name]
        for place, (name, own) in enumerate(zip(names, [*found.rules, *found.unset.values()], strict=True))
        if place < len(found.rules) or own.changed or (len(found.unset) == 1 and own.fires.now)
    ]
    console.print_table(["Changed", *["Right"] * labelled, "Decides", "Rule"], lines)
    console.say()
    edits = report.review.edits
    console.say(report.verdict + f" `mlrule update` would make {several(len(edits), 'change')}." * bool(edits))
