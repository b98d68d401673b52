"""`mlrule export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from mlrule_gui.cli import console
from mlrule_gui.cli.options import ModelFile, SplitSeed, with_read_options
from mlrule_gui.cli.predict import held_out_rows, open_rows
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.errors import InputError
from mlrule_gui.export import atomic
from mlrule_gui.export.formats import DIALECT_TITLES, FORMATS, Options, find_format, format_of_suffix


@with_read_options
def export(
    model: ModelFile,
    format: Annotated[
        str | None,
        typer.Option("--format", "-f", metavar="NAME", help=f"{', '.join(FORMATS)}. By default as -o ends, or text."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Else it is printed.")] = None,
    dialect: Annotated[str, typer.Option(metavar="NAME", help=f"For SQL: {', '.join(DIALECT_TITLES)}.")] = "sqlite",
    table: Annotated[str, typer.Option(metavar="NAME", help="For SQL: the table or view to read.")] = "data",
    clean: Annotated[
        bool, typer.Option("--clean", help="For SQL: the columns are clean, so leave out their cleaning.")
    ] = False,
    title: Annotated[str, typer.Option(metavar="TEXT", help="For the HTML report.")] = "Decision list",
    data: Annotated[
        Path | None,
        typer.Option(
            "--data",
            "--check",
            metavar="DATA",
            help="Rows to check Python or SQL on, or to score HTML or CSV on.",
        ),
    ] = None,
    split_seed: SplitSeed = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Write the rules as text, a table, a report, Python or SQL."""
    from mlrule_gui.export.model_file import load_run

    if output is not None and output.suffix.lower() in (".xlsx", ".xls", ".ods", ".docx", ".pdf", ".png", ".parquet"):
        suffixes = ", ".join(known.suffix for known in FORMATS.values())
        raise InputError(f"Rules cannot be written as {output.suffix}. Use {suffixes}.")
    name = format or (output and format_of_suffix(output.suffix)) or "text"
    chosen, options = find_format(name), Options(dialect, table, title, clean=clean)
    if output is not None:
        atomic.check_target(output, [model, data])
    run, rows = (load_run(model), None) if data is None else open_rows(model, data, read_options)
    shows_scores = chosen in (FORMATS["html"], FORMATS["csv"])
    if shows_scores and rows is not None and not rows.is_example.any():
        console.note(f"{data} has no row with known labels, so the figures are from the training rows.")
    elif shows_scores and data is not None and rows is not None:
        held_out = held_out_rows(run, rows, split_seed)
        name_of_rows = f"rows of {data.name}{rows.weighting}"
        if held_out is not None and held_out.holdout:
            name_of_rows = f"held-out {name_of_rows}, {held_out.holdout.method}"
        options = options._replace(examples=(held_out or rows).examples, rows_name=name_of_rows)
    text = chosen.render(run, options)
    if chosen.runs and rows is not None:
        from mlrule_gui.export.check.verify import verify

        check = verify(run, name, rows, options)
        console.note(check.message)
        if check.passed is False:
            console.note("Nothing was written.")
            raise typer.Exit(1)
    elif chosen.runs:
        console.note("Give --data FILE to run this export on your rows and compare it with the model.")
    if output is None:
        sys.stdout.buffer.write(text.encode())
    else:
        atomic.write_text(output, text)
        console.note(f"Wrote {output}.")
