"""Reading a cell or a term in SQL as the model has it: NULL if it is missing, and an error if it cannot be read."""

from collections.abc import Mapping, Sequence
from typing import assert_never

from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.conditions import ColumnTerm, Condition, DatePart, Formula, Term, TextTest
from mlrule_gui.engine.conditions.terms import MONTHS, WEEKDAYS
from mlrule_gui.engine.table import Column
from mlrule_gui.export.sql.categories import read_category
from mlrule_gui.export.sql.dialects import ROW, Dialect
from mlrule_gui.export.sql.texts import read_text
from mlrule_gui.export.typed_categories import ValueOutcomes


def read_cell(
    column: Column, tests: Sequence[Condition], dialect: Dialect, read_options: ReadOptions, clean: bool
) -> str:
    """An expression on the user's row. If that is `clean`, numbers and categories are taken as they are."""
    cell = f"{ROW}.{dialect.name(dialect.clipped(column.name))}"
    match column.kind:
        case "nominal" if clean:
            return dialect.as_text(dialect.loaded(cell))
        case "numeric" | "duration" if clean:
            return dialect.spelt("CAST({} AS DOUBLE)", dialect.loaded(cell))
        case "nominal":
            return read_category(cell, column, ValueOutcomes.of(column, tests), dialect, read_options.match_case)
        case "numeric":
            return _number(cell, dialect, read_options)
        case "duration":
            return dialect.as_duration(cell, _number(cell, dialect, read_options))
        case "date":
            return dialect.as_date(cell)
        case "time":
            return dialect.as_time_of_day(cell)
        case "words" | "list":
            keywords = [word for test in tests if isinstance(test, TextTest) for word in test.keywords]
            return read_text(cell, column.kind, keywords, dialect)
    assert_never(column.kind)


def _number(cell: str, dialect: Dialect, read_options: ReadOptions) -> str:
    number = dialect.as_number(cell)
    if read_options.decimal != ",":
        return number
    error = dialect.error(dialect.as_text(cell), "the point may part thousands", "DOUBLE PRECISION")
    return f"CASE WHEN {dialect.is_grouped(cell)}\n      THEN {error}\n      ELSE {number} END"


def compute(term: Term, cells: Sequence[str], columns: Mapping[str, Column], dialect: Dialect) -> str:
    """An expression on the term's cells, once they are read."""
    match term:
        case ColumnTerm():
            return cells[0]
        case DatePart("hour"):
            return dialect.date_part(cells[0], "hour")
        case DatePart():
            part, names = ("dow", (WEEKDAYS[-1], *WEEKDAYS[:-1])) if term.part == "weekday" else ("month", MONTHS)
            whens = (f"WHEN {number} THEN '{name}'" for number, name in enumerate(names, part == "month"))
            return f"CASE {dialect.date_part(cells[0], part)}\n      {' '.join(whens)} END"
        case Formula() if columns[term.left].kind == "date":
            return " - ".join(dialect.date_part(cell, "epoch") for cell in cells)
        case Formula():
            return dialect.formula(cells[0], term.operator, cells[1])
    assert_never(term)
