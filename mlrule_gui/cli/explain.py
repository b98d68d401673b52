"""`mlrule explain`."""

import textwrap
from typing import TYPE_CHECKING, Annotated

import typer

from mlrule_gui.cli import console
from mlrule_gui.cli.options import Data, ModelFile, with_read_options
from mlrule_gui.cli.predict import open_rows
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.errors import InputError

if TYPE_CHECKING:
    from mlrule_gui.data.dataset import Dataset
    from mlrule_gui.engine.analysis.row import RowWalk
    from mlrule_gui.engine.rules import DecisionList

_MAX_NAMED = 20
_MAX_TEXT = 500  # characters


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
    every_rule: Annotated[
        bool, typer.Option("--all", help="Show every rule, also of a long list of keyword rules.")
    ] = False,
    *,
    read_options: ReadOptions,
) -> None:
    """Show what each rule does for one row, and what would change a label."""
    from mlrule_gui.engine.analysis.row import LONG_LIST, relevant_rules, walk_row
    from mlrule_gui.engine.analysis.why_not import why_not

    run, rows = open_rows(model, data, read_options)
    rules, index = run.rule_list(), _find_row(rows, row, key)
    answers = [why_not(rules, rows.table, index, name) for name in label or ()]
    walk = walk_row(rules, rows.table, index)
    ids = "".join(f", {name} {rows.passed[name][index]}" for name in rows.read_options.ids or ())
    console.say(f"Row {index + 1:,}{ids}")
    _print_cells(rules, walk)
    console.say(f"Predicted: {', '.join(f'{y} (rule {walk.set_by[y] + 1})' for y in walk.predicted) or 'no label'}")
    true = [rows.labels[q] for q in rows.truth[index].nonzero()[0] if rows.known[index]]
    if rows.known[index]:
        console.say(f"True: {', '.join(true) or 'no label'}")
    console.say()
    shown = [number for number, visit in enumerate(walk.visits) if visit.status != "not reached"]
    if walk.row.texts and len(shown) > LONG_LIST and not every_rule:
        shown = relevant_rules(rules, walk, [*true, *(label or ())])
        console.say(f"{len(shown):,} of {len(rules.rules):,} rules matter for this row. --all shows the others.")
    _print_walk(rules, walk, shown)
    for answer in answers:
        console.say()
        console.say(answer.reason)
        console.say(answer.remedy)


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


def _print_cells(rules: "DecisionList", walk: "RowWalk") -> None:
    """The tested texts, formulas and date parts."""
    from mlrule_gui.engine.analysis.row import computed_values

    for name, texts in walk.row.texts.items():
        console.say(f"{name}: {textwrap.shorten(texts[0], _MAX_TEXT, placeholder=' …')}")
    for term, value in computed_values(rules.conditions(), walk.row).items():
        console.say(f"{term}: {value}")


def _print_walk(rules: "DecisionList", walk: "RowWalk", shown: list[int]) -> None:
    from mlrule_gui.engine.analysis.row import brief_phrase, fired_words
    from mlrule_gui.engine.conditions.bodies import combined
    from mlrule_gui.engine.rules import head_text
    from mlrule_gui.export.documents import undecided
    from mlrule_gui.export.rates import percent, rates_text, shown_rates

    lines, rates = [], shown_rates(rules)
    for index in shown:
        rule, visit = rules.rules[index], walk.visits[index]
        if visit.status == "fired":
            body = " AND ".join(str(brief_phrase(part, walk.row)[0]) for part in combined(rule.body))
            words = fired_words(rule, walk.row)
            actions = [f"MATCHES ({body or 'always'}){' on ' * bool(words)}{words}"]
            actions += [f"sets {head_text(visit.written)}"] * bool(visit.written)
            own = [rate for rate in rates[index] if rate in visit.rates]
            actions += [f"rate of {rates_text(own)}"] * bool(own)
            actions += [f"too late for {', '.join(name for name, _ in visit.too_late)}"] * bool(visit.too_late)
            outcome = "; ".join(actions + ["STOP"] * rule.stops)
        elif visit.status == "failed":
            outcome = visit.failed[0].failure(walk.row)
        else:
            outcome = "switched off" if visit.status == "off" else visit.status
        lines.append([index + 1, head_text(rule.head), outcome])
    if lines:
        console.print_table(["Rule", "Then", "For this row"], lines)
    if (answer := undecided(rules)) and not walk.set_by and walk.stopped_by is None:
        console.say(
            f"No rule decides this row. The rate of {answer.label} in such rows is {percent(rules.unset_rates[0])}."
        )
