"""What a dialect provides, in the SQL that DuckDB and PostgreSQL share. sqlglot spells what it can for the others."""

import textwrap
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple
from uuid import UUID

import sqlglot

from mlrule_gui.engine.phrases import DAY, number_text
from mlrule_gui.engine.table import Column
from mlrule_gui.export.characters import code_ranges
from mlrule_gui.export.time_spellings import BEFORE_UNIT, CLOCK, IN_CLOCK, MONTHS_OR_MILLIONS, TIME, WITH_UNITS
from mlrule_gui.export.typed_categories import NUMERAL, Typed

ROW = "source_row"
"""The alias of the user's table."""

PIECE = "c"
"""The name of the character that `translated` is replacing."""

SPACES = (32, 9, 10, 13, 160)
_ISO = "[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9:.]+)?"
GAP_WITH_DIGIT = "'#DIV/0!'"


class Query(NamedTuple):
    """The parts that `Dialect.frame` puts together."""

    table: str
    steps: str  # what follows WITH
    last: str  # the last step's name
    deciding: list[str]  # its columns with the deciding rules
    helpers: list[str]  # the columns that the steps add for their own use
    answers: list[str]  # the columns to add to the table


@cache
def _transpiled(template: str, dialect: str) -> str:
    holes = [f"hole_{k}_" for k in range(template.count("{"))]
    text = sqlglot.transpile(template.format(*holes), "duckdb", dialect, unsupported_level=sqlglot.ErrorLevel.RAISE)[0]
    for k, hole in enumerate(holes):
        text = text.replace(hole, f"{{{k}}}")
    return text


def wrapped(parts: Sequence[str], indent: str = "      ") -> str:
    """With as many parts on a line as fit. No part is broken, as it may hold a literal."""
    lines = [parts[0]]
    for part in parts[1:]:
        if len(lines[-1]) + len(part) > 110:
            lines.append(part)
        else:
            lines[-1] += f" {part}"
    return f"\n{indent}".join(lines)


def joined(parts: Sequence[str], operator: str) -> str:
    """A long chain is nested, as databases limit an expression's depth."""
    if len(parts) > 100:
        return joined([f"({operator.join(parts[k : k + 100])})" for k in range(0, len(parts), 100)], operator)
    return operator.join(parts)


class Dialect:
    title: str
    sqlglot_name: str
    was_run = True  # by the tests or by `tests/export/servers.py`; else its queries have only been parsed
    reads_any_spelling = True  # of times, durations and zones
    fence = ""  # it keeps a step from being merged into the next, which would copy its expressions many times
    source = "FROM {table} AS " + ROW  # the cleaning's FROM clause
    row: tuple[str, ...] = (ROW,)  # how the cleaning passes on the user's row
    carried: tuple[str, ...] = (ROW,)  # and how each later step does
    keeps_columns = False  # each step passes on all columns, so a name can be used only once
    max_columns, max_steps = 10_000, 10_000
    true, false = "TRUE", "FALSE"
    booleans_are_numbers, has_nan = False, True
    types: Mapping[type, str] = {  # the names of the types that hold such values
        bool: "boolean",
        float: "u?(tiny|small|big|huge)int|u?integer|float|real|double( precision)?|numeric|decimal[(].*",
        timedelta: "interval|time(_ns| with.*)?",
        datetime: "date|timestamp(_[mn]?s| with.*)?",
        UUID: "uuid",
        list: ".*]",
    }

    def spelt(self, template: str, *parts: str) -> str:
        """An expression in DuckDB's SQL, in this dialect. The parts are in it already, and fill the template's `{}`."""
        return _transpiled(template, self.sqlglot_name).format(*parts)

    def name(self, name: str) -> str:
        return sqlglot.exp.to_identifier(name, quoted=True).sql(self.sqlglot_name)

    def check_column(self, column: Column) -> None:
        """Raise an `InputError` if the database cannot test it exactly."""

    def clipped(self, name: str, reserve: int = 0) -> str:
        """As much of a name as the database keeps, less `reserve` bytes."""
        return name

    def key(self, name: str) -> str:
        """Names with the same key are one name to the database."""
        return name.encode().lower().decode()  # only ASCII letters fold

    def table(self, name: str) -> str:
        return ".".join(map(self.name, name.split(".")))

    def text(self, value: str) -> str:
        return sqlglot.exp.Literal.string(value).sql(self.sqlglot_name)

    def number(self, value: float) -> str:
        """Without an exponent, it would be a DECIMAL, whose conversion may be inexact."""
        text = number_text(value)
        return text if "e" in text or (value.is_integer() and abs(value) < 2**53) else f"{text}e0"

    def loaded(self, cell: str) -> str:
        """A cell of a clean column, which is NULL where a CSV file had none."""
        return cell

    def as_text(self, cell: str) -> str:
        """The cell as a text that compares exactly."""
        return self.spelt("CAST({} AS TEXT)", cell)

    def concatenated(self, *texts: str) -> str:
        return self.spelt(" || ".join(["{}"] * len(texts)), *texts)

    def error(self, text: str, cause: str, result: str) -> str:
        """An expression of the type `result`, which fails and quotes the text."""
        return f"CAST('{cause}: ' || {text} AS {result})"

    def text_error(self, text: str, cause: str) -> str:
        return self.as_text(self.error(text, cause, "INTEGER"))

    def trimmed(self, text: str) -> str:
        return self.spelt(f"trim({{}}, {' || '.join(f'chr({code})' for code in SPACES)})", text)

    def single_spaced(self, text: str) -> str:
        return f"regexp_replace({text}, '([[:space:]]|' || chr(160) || ')+', ' ', 'g')"

    def has_type(self, cell: str, kind: type) -> str:
        return f"lower(typeof({cell})) ~ '^({self.types[kind]})$'"

    def refusing_other_types(self, cell: str) -> list[str]:
        """A WHEN that fails, if the database has types of times, dates or UUIDs that `types` lacks."""
        return []

    def typed(self, value: Typed) -> str:
        """A literal to compare with `as_typed`."""
        if isinstance(value, timedelta):
            return f"'{number_text(value.total_seconds())} seconds'"
        return self.text(str(value).lower())

    def as_typed(self, cell: str, kind: type) -> str:
        """A cell that `has_type`, in the one form that all such types have."""
        text = f"CAST({cell} AS TEXT)"
        if kind is timedelta:
            without_zone = ", ".join([text, "'(:[0-9.]+)[-+].*'", self.text(r"\1")])
            return f"CAST(regexp_replace({without_zone}) AS INTERVAL)"
        return self.as_date(cell) if kind is datetime else text

    def is_numeral(self, text: str) -> str:
        return f"{text} ~ '^{NUMERAL}$'"

    def is_grouped(self, cell: str) -> str:
        """Is the cell text, and like 1.600?"""
        raise NotImplementedError

    def to_double(self, cell: str) -> str:
        """By way of text, so that a 32-bit 0.2 stays 0.2."""
        return f"CAST(trim(CAST({cell} AS TEXT)) AS DOUBLE PRECISION)"

    def as_number(self, cell: str) -> str:
        """The cell as a 64-bit float. Text without a digit is missing, and other text that is no number an error."""
        text = f"trim(CAST({cell} AS TEXT))"
        return (
            f"CASE WHEN NULLIF({text}, {GAP_WITH_DIGIT}) ~ '(?i)^(.*[0-9].*|[-+]?inf(inity)?)$'\n"
            f"      THEN {self.to_double(cell)}\n"
            f"      ELSE CASE lower({text}) WHEN 'true' THEN 1 WHEN 'false' THEN 0 END END"
        )

    def as_date(self, cell: str) -> str:
        """The cell in whole seconds, comparable with 'YYYY-MM-DD HH:MM:SS'. A cast alone would guess at 01/02/24."""
        text = f"trim(CAST({cell} AS TEXT))"
        error = self.error(text, "not an ISO date", "TIMESTAMP")
        return (
            f"date_trunc('second', CASE WHEN {text} ~ '^{_ISO}$' THEN CAST({text} AS TIMESTAMP)\n"
            f"      WHEN {text} ~ '^{_ISO}(Z|[-+][0-9:]+)$' THEN CAST({text} AS TIMESTAMPTZ) AT TIME ZONE 'UTC'\n"
            f"      WHEN NULLIF({text}, {GAP_WITH_DIGIT}) ~ '.*[0-9].*' THEN {error} END)"
        )

    def as_time_of_day(self, cell: str) -> str:
        """The cell in whole seconds since midnight."""
        text = _lower_text(cell)
        hours, minutes, seconds = (self.found_number(text, start) for start in ("([0-9]+)", ":(..)", "^..?:..:(..)"))
        of_twelve = f"CAST({hours} AS INTEGER) % 12\n          + 12 * CAST({text} LIKE '%p%' AS INTEGER)"
        error = self.error(f"CAST({cell} AS TEXT)", "not a time of day", "DOUBLE PRECISION")
        return (
            f"CASE WHEN {self.matches(text, TIME)}\n      THEN 3600 * CASE WHEN {text} LIKE '%m%'\n"
            f"        THEN {of_twelve}\n        ELSE {hours} END\n"
            f"        + 60 * {minutes}\n        + {seconds}\n"
            f"      WHEN {self.matches(f'NULLIF({text}, lower({GAP_WITH_DIGIT}))', '.*[0-9].*')} THEN {error} END"
        )

    def as_duration(self, cell: str, number: str) -> str:
        """The cell in seconds, or else the `number`. It is rounded, since 1.1 × 3600 is not 3960 in floats."""
        return f"coalesce(round(1e6 * {self.with_units(cell)}) / 1e6,\n      {number})"

    def with_units(self, cell: str) -> str:
        """The cell in seconds, if it is an interval, a clock or numbers with units; else NULL."""
        text = _lower_text(cell)

        def signed(negative: str, amounts: Mapping[float, str]) -> str:
            total = "\n        + ".join(f"{size} * {self.found_number(text, one)}" for size, one in amounts.items())
            return f"CASE WHEN {self.matches(text, negative)} THEN -1 ELSE 1 END * (\n        {total})"

        days, clock = signed("-.*", {DAY: BEFORE_UNIT[DAY]}), signed(".*-[0-9]+:.*", IN_CLOCK)
        has_units = f"{self.matches(text, '.*[0-9].*')} AND {self.matches(text, WITH_UNITS)}"
        return (
            f"CASE WHEN {self.matches(f'trim(CAST({cell} AS TEXT))', MONTHS_OR_MILLIONS)} THEN NULL\n"
            f"      WHEN {self.matches(text, CLOCK)}\n      THEN {days}\n        + {clock}\n"
            f"      WHEN {has_units}\n      THEN {signed('-.*', BEFORE_UNIT)} END"
        )

    def matches(self, text: str, pattern: str) -> str:
        return f"{text} ~ '^({pattern})$'"

    def found_number(self, text: str, pattern: str) -> str:
        """What the pattern's first group finds in the text, or 0."""
        return f"CAST('0' || coalesce(substring({text}, '{pattern}'), '') AS DOUBLE PRECISION)"

    def date_part(self, date: str, part: str) -> str:
        """A whole number. The part is `hour`, `dow` (0 is Sunday), `month` or `epoch`."""
        return f"CAST(extract({part} FROM {date}) AS BIGINT)"

    def formula(self, left: str, operator: str, right: str) -> str:
        """As IEEE 754 computes it, but NULL where that gives NaN or divides by 0."""
        return f"NULLIF({arithmetic(left, operator, right)}, 'NaN')"

    def as_list(self, cell: str) -> str:
        """The cell as text. An array's items are joined, and the number 3.0 is the item 3."""
        text = f"CAST({cell} AS TEXT)"
        return (
            f"CASE WHEN {self.has_type(cell, list)}\n      THEN array_to_string(CAST({text} AS TEXT[]), ',')\n"
            f"      WHEN {self.has_type(cell, float)}\n      THEN regexp_replace({text}, '[.]0+$', '') ELSE {text} END"
        )

    def lowered(self, text: str) -> str:
        """With at least its ASCII letters in lower case."""
        return f"lower({text})"

    def translated(self, text: str, plain: str, table: Mapping[str, str]) -> str:
        """The text with the characters of the table's values replaced by their keys.

        The `plain` characters stay as they are, and need no escape in a regular expression.
        """
        pieces = f"regexp_extract_all({{}}, '(?s)[{plain}]+|.')"
        template = f"coalesce(array_to_string(list_transform({pieces}, lambda {PIECE}: {{}}), ''), '')"
        return self.spelt(template, text, self.replacement(plain, table))

    def replacement(self, plain: str, table: Mapping[str, str]) -> str:
        """What replaces `PIECE`, which is one character or a run of plain ones."""
        code = self.spelt("unicode({})", PIECE)
        cases = [(plain, PIECE), *((table[new], self.text(new)) for new in sorted(table, key=str.strip))]
        whens = [f"WHEN {_is_among(code, characters)} THEN {new}" for characters, new in cases]
        return wrapped(["CASE", *whens, f"ELSE {PIECE} END"])

    def step(self, columns: Sequence[str], source: str) -> str:
        return "\n" + "\n  ".join([select(columns, "  "), *filter(None, [f"{source} {self.fence}".strip()])]) + "\n"

    def passed(self, deciding: list[str]) -> list[str]:
        """How the answers refer to those columns of the last step."""
        return deciding

    def frame(self, query: Query) -> str:
        return f"WITH {query.steps}\n{select([self.whole_row(query), *query.answers])}\nFROM {query.last}"

    def whole_row(self, query: Query) -> str:
        return "*" if self.keeps_columns else f"{ROW}.*"


def select(columns: Sequence[str], indent: str = "") -> str:
    return f"{indent}SELECT " + f",\n{indent}  ".join(columns)


def _is_among(code: str, characters: str) -> str:
    ranges = code_ranges(characters)
    singles = [str(one) for low, high in ranges if high - low < 3 for one in range(low, high + 1)]
    tests = [f"{code} IN ({', '.join(singles)})"] * bool(singles)
    tests += [f"{code} BETWEEN {low} AND {high}" for low, high in ranges if high - low >= 3]
    return textwrap.fill(joined(tests, " OR "), 110, subsequent_indent=" " * 8)


def arithmetic(left: str, operator: str, right: str) -> str:
    return f"{left} / NULLIF({right}, 0)" if operator == "/" else f"{left} {operator} {right}"


def _lower_text(cell: str) -> str:
    return f"lower(trim(CAST({cell} AS TEXT)))"


def single_spaced_by_replace(text: str, character: str, pair: str) -> str:
    """Without regular expressions. `character` and `pair` spell one and two characters by their codes.

    Each space becomes a pair of control characters, and of a run of pairs only the outer two stay.
    """
    for code in SPACES:
        text = f"replace({text}, {character.format(code)}, {pair.format(1, 2)})"
    return f"replace(replace({text}, {pair.format(2, 1)}, ''), {pair.format(1, 2)}, ' ')"
