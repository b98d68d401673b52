"""`mlrule import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mlrule_gui.cli import console
from mlrule_gui.cli.options import with_read_options
from mlrule_gui.cli.rules import print_rules
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.plurals import name_list, several
from mlrule_gui.errors import error_prefix, require
from mlrule_gui.export import atomic

if TYPE_CHECKING:
    from mlrule_gui.data.dataset import Dataset


@with_read_options
def import_rules(
    rules: Annotated[Path, typer.Argument(metavar="RULES", help="Rules as text, a text export, or a SQL CASE.")],
    data: Annotated[
        Path, typer.Option("--data", metavar="DATA", help="Labelled rows, to find the columns in and count on.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
    ] = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Make a model of rules that you have, and score them. Nothing is learned."""
    if output is not None:
        atomic.check_target(output, [rules, data])

    from mlrule_gui.engine.evaluation.measures import evaluate_model
    from mlrule_gui.export.model_file import save_run
    from mlrule_gui.export.rule_text.importing import imported_run, read_text

    text = read_text(rules)
    require(bool(text.strip()), f"{rules.name} is empty.")
    rows = _read_rows(data, read_options, text)
    console.print_notes(rows.notes)
    with error_prefix(f"{rules.name}:"):
        run = imported_run(text, rows)
    if output is not None:
        save_run(run, output)
    model, counted = run.rule_list(), several(rows.examples.weighted_count, "row")
    print_rules(model)
    console.say(f"{several(len(model.rules), 'rule')}, imported and counted on {counted}{rows.weighting}.")
    console.say()
    target = Target.of(rows.examples, model)
    console.print_scores({counted: evaluate_model(model, rows.examples, target)}, target)
    if model.exclusive and (undecided := int((~model.predict(rows.examples.table).any(axis=1)).sum())):
        console.note(f"The rules give no class to {several(undecided, 'row')}. End them with ELSE and a class.")
    console.note(f"Saved {output}." if output else "The model was not saved. Give -o MODEL to keep it.")


def _read_rows(path: Path, options: ReadOptions, text: str) -> "Dataset":
    """If no option names the labels, the rules do."""
    from mlrule_gui.data.load import LabelsNeeded, read
    from mlrule_gui.data.roles import has_label_choice
    from mlrule_gui.export.rule_text.label_columns import with_labels_of_declaration, with_labels_of_heads

    try:
        return read(path, options if has_label_choice(options) else with_labels_of_declaration(options, text))
    except LabelsNeeded as lack:
        options = with_labels_of_heads(options, text, lack.candidates)
        if not has_label_choice(options):
            raise
    console.note(f"The rules predict {name_list(list(options.label_columns))}.")
    return read(path, options)
