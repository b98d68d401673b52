"""`mlrule explain`."""

from typing import TYPE_CHECKING, Annotated

import typer

from mlrule_gui.cli.options import Data, ModelFile, with_read_options
from mlrule_gui.cli.predict import open_rows
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.errors import InputError

if TYPE_CHECKING:
    from mlrule_gui.data.dataset import Dataset

_MAX_NAMED = 20


@with_read_options
def explain(
    model: ModelFile,
    data: Data,
    row: Annotated[int | None, typer.Option(metavar="N", help="The row of data, counted from 1.")] = None,
    key: Annotated[str | None, typer.Option("--id", metavar="VALUE", help="Or the row with this id.")] = None,
    label: Annotated[
        list[str] | None,
        typer.Option("--why-not", "--why", metavar="LABEL", help="Say what would flip this label. May be repeated."),
    ] = None,
    fixed: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column that cannot change. May be repeated.")
    ] = None,
    every_rule: Annotated[
        bool, typer.Option("--all", help="Show every rule, also of a long list of keyword rules.")
    ] = False,
    *,
    read_options: ReadOptions,
) -> None:
    """Show what each rule does for one row, and what would change a label."""
    from mlrule_gui.export.explanation import explanation

    run, rows = open_rows(model, data, read_options)
    print(explanation(run, rows, _find_row(rows, row, key), label or (), fixed or (), every_rule))


def _find_row(rows: "Dataset", number: int | None, key: str | None) -> int:
    if (number is None) == (key is None):
        raise InputError("Name one row, with --row N or with --id VALUE.")
    if number is not None:
        if not 1 <= number <= len(rows):
            raise InputError(f"There is no row {number}. The file has {len(rows):,} rows of data, counted from 1.")
        return number - 1
    columns = rows.read_options.ids or rows.passed
    found = sorted({int(k) for name in columns for k in (rows.passed[name] == key).nonzero()[0]})
    if not found:
        raise InputError(f"No rows have the id '{key}'. Use --row, or name the id column with --ids.")
    if len(found) > 1:
        numbers = ", ".join(str(k + 1) for k in found[:_MAX_NAMED]) + " …" * (len(found) > _MAX_NAMED)
        raise InputError(f"{len(found):,} rows have the id '{key}': rows {numbers}. Choose one with --row.")
    return found[0]
