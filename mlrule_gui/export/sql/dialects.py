"""What the databases spell differently: names, literals, the reading of a column, and the query's frame."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from fractions import Fraction
from uuid import UUID

from mlrule_gui.data.locale import GROUPED
from mlrule_gui.engine.phrases import number_text
from mlrule_gui.export.typed_categories import NUMERAL, Typed

ROW = "source_row"
"""The alias of the user's table."""

_SPACES = (32, 9, 10, 13, 160)
_ISO = "[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9:.]+)?"
_GAP_WITH_DIGIT = "'#DIV/0!'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def joined(parts: Sequence[str], operator: str) -> str:
    """A long chain is nested, as databases limit an expression's depth."""
    if len(parts) > 100:
        return joined([f"({operator.join(parts[k : k + 100])})" for k in range(0, len(parts), 100)], operator)
    return operator.join(parts)


class Dialect:
    title: str
    step = "{name} AS (\n{body}\n)"  # it must not be merged into the next, which would copy its expressions many times
    carried: tuple[str, ...] = ()  # what every step must pass on
    source = ""  # the first step's FROM clause
    booleans_are_numbers, has_nan = False, True
    types: Mapping[type, str] = {  # the names of the types that hold such values
        bool: "boolean",
        float: "u?(tiny|small|big|huge)int|u?integer|float|real|double( precision)?|numeric|decimal[(].*",
        timedelta: "interval|time(_ns| with.*)?",
        datetime: "date|timestamp(_[mn]?s| with.*)?",
        UUID: "uuid",
    }

    def clipped(self, name: str, reserve: int = 0) -> str:
        """As much of a name as the database keeps, less `reserve` bytes."""
        return name

    def key(self, name: str) -> str:
        """Names with the same key are one name to the database."""
        return name.encode().lower().decode()  # only ASCII letters fold

    def table(self, name: str) -> str:
        return ".".join(map(quoted, name.split(".")))

    def text(self, value: str) -> str:
        return "'" + value.replace("'", "''") + "'"

    def number(self, value: float) -> str:
        return number_text(value)

    def error(self, text: str, cause: str, result: str) -> str:
        """An expression of the type `result`, which fails and quotes the text."""
        return f"CAST('{cause}: ' || {text} AS {result})"

    def trimmed(self, text: str) -> str:
        return f"trim({text}, {' || '.join(f'chr({code})' for code in _SPACES)})"

    def single_spaced(self, text: str) -> str:
        return f"regexp_replace({text}, '([[:space:]]|' || chr(160) || ')+', ' ', 'g')"

    def has_type(self, cell: str, kind: type) -> str:
        return f"lower(typeof({cell})) ~ '^({self.types[kind]})$'"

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
        return self.as_time(cell) if kind is datetime else text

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
            f"CASE WHEN NULLIF({text}, {_GAP_WITH_DIGIT}) ~ '(?i)^(.*[0-9].*|[-+]?inf(inity)?)$'\n"
            f"      THEN {self.to_double(cell)}\n"
            f"      ELSE CASE lower({text}) WHEN 'true' THEN 1 WHEN 'false' THEN 0 END END"
        )

    def as_time(self, cell: str) -> str:
        """The cell in whole seconds, comparable with 'YYYY-MM-DD HH:MM:SS'. A cast alone would guess at 01/02/24."""
        text = f"trim(CAST({cell} AS TEXT))"
        error = self.error(text, "not an ISO date", "TIMESTAMP")
        return (
            f"date_trunc('second', CASE WHEN {text} ~ '^{_ISO}$' THEN CAST({text} AS TIMESTAMP)\n"
            f"      WHEN {text} ~ '^{_ISO}(Z|[-+][0-9:]+)$' THEN CAST({text} AS TIMESTAMPTZ) AT TIME ZONE 'UTC'\n"
            f"      WHEN NULLIF({text}, {_GAP_WITH_DIGIT}) ~ '.*[0-9].*' THEN {error} END)"
        )

    def frame(self, table: str, steps: str, last: str, answers: dict[str, str]) -> str:
        """The query around the steps. `answers` maps each new column to its expression on the step `last`."""
        raise NotImplementedError


class SQLiteDialect(Dialect):
    title = "SQLite"
    step = "{name} AS (\n{body}\n  LIMIT -1 OFFSET 0\n)"
    booleans_are_numbers, has_nan = True, False
    types: Mapping[type, str] = dict.fromkeys((bool, float), "'integer', 'real'")

    def table(self, name: str) -> str:
        return quoted(name)

    def number(self, value: float) -> str:
        """SQLite may round a decimal the wrong way if it lies about midway between two floats."""
        text = number_text(value)
        near = abs(Fraction(text) - Fraction(value)) <= Fraction(math.ulp(math.nextafter(value, 0))) * 47 / 100
        return text if near else f"{value:.17g}"

    def error(self, text: str, cause: str, result: str = "") -> str:
        """A SELECT cannot raise an error of its own, but a bad JSON path is quoted in one."""
        return f"json_extract('0', '{cause}: ' || {text})"

    def trimmed(self, text: str) -> str:
        return f"trim({text}, char{_SPACES})"

    def single_spaced(self, text: str) -> str:
        """Each space becomes a pair of control characters, and of a run of pairs only the outer two stay."""
        for code in _SPACES:
            text = f"replace({text}, char({code}), char(1, 2))"
        return f"replace(replace({text}, char(2, 1), ''), char(1, 2), ' ')"

    def has_type(self, cell: str, kind: type) -> str:
        return f"typeof({cell}) IN ({self.types[kind]})"

    def typed(self, value: Typed) -> str:
        return "1" if value else "0"

    def as_typed(self, cell: str, kind: type) -> str:
        return cell

    def is_numeral(self, text: str) -> str:
        return f"ltrim({text}, '-') GLOB '[0-9]*' AND {text} NOT GLOB '*[eE]*' AND {text} = CAST({text} AS NUMERIC)"

    def to_double(self, cell: str) -> str:
        return f"CAST({cell} AS REAL)"

    def is_grouped(self, cell: str) -> str:
        return f"typeof({cell}) = 'text' AND {cell} GLOB '*.???' AND abs({cell}) >= 1 AND abs({cell}) < 1000"

    def as_number(self, cell: str) -> str:
        case = f"{cell} = CAST({cell} AS NUMERIC) THEN CAST({cell} AS REAL)\n"
        word = f"lower(trim({cell}))"
        case += f"      WHEN {word} IN ('true', 'false') THEN {word} = 'true'\n"
        case += f"      WHEN ltrim({word}, '+-') IN ('inf', 'infinity') THEN iif({word} GLOB '-*', -9e999, 9e999)"
        return self._or_error(case, cell, "a number")

    def as_time(self, cell: str) -> str:
        """`datetime` knows a zone only as +01:00, so +01 and +0100 are tried in that form."""
        text = f"trim({cell})"
        forms = [text, f"{text} || ':00'", f"substr({text}, 1, length({text}) - 2) || ':' || substr({text}, -2)"]
        tries = [*(f"datetime({form})" for form in forms), self.error(cell, "not an ISO date")]
        time = "coalesce(" + ",\n      ".join(tries) + ")"
        return self._or_error(f"{text} GLOB '????-??-??*' THEN {time}", cell, "an ISO date")

    def _or_error(self, case: str, cell: str, what: str) -> str:
        has_digit = f"nullif(trim({cell}), {_GAP_WITH_DIGIT}) GLOB '*[0-9]*'"
        return f"CASE WHEN {case}\n      WHEN {has_digit} THEN {self.error(cell, f'not {what}')} END"

    def frame(self, table: str, steps: str, last: str, answers: dict[str, str]) -> str:
        """Only a table-valued function can join laterally here, so a row's answers pass as one string of digits."""
        columns = [f"CAST(substr(answer.value, {k}, 1) AS INTEGER) AS {name}" for k, name in enumerate(answers, 1)]
        digits = joined(["''", *answers.values()], "\n  || ")
        inner = f"SELECT {digits}\nFROM {last}"
        return (
            f"{select([f'{ROW}.*', *columns])}\nFROM {table} AS {ROW} CROSS JOIN json_each(json_array((\n"
            f"WITH {steps}\n{inner}\n))) AS answer"
        )


class DuckDBDialect(Dialect):
    title = "DuckDB"
    carried = (ROW,)
    source = "FROM {table} AS " + ROW

    def number(self, value: float) -> str:
        """Without an exponent, it would be a DECIMAL, whose conversion may be inexact."""
        text = number_text(value)
        return text if "e" in text or (value.is_integer() and abs(value) < 2**53) else f"{text}e0"

    def is_grouped(self, cell: str) -> str:
        return f"typeof({cell}) = 'VARCHAR' AND trim(CAST({cell} AS TEXT)) ~ '{GROUPED}'"

    def frame(self, table: str, steps: str, last: str, answers: dict[str, str]) -> str:
        return f"WITH {steps}\n{select([f'{ROW}.*', *_named(answers)])}\nFROM {last}"


class PostgreSQLDialect(Dialect):
    title = "PostgreSQL"
    step = "{name} AS MATERIALIZED (\n{body}\n)"

    def clipped(self, name: str, reserve: int = 0) -> str:
        return name.encode()[: 63 - reserve].decode(errors="ignore")

    def key(self, name: str) -> str:
        return self.clipped(name)

    def text(self, value: str) -> str:
        """E'…' means the same whatever `standard_conforming_strings` says."""
        return "E" + super().text(value).replace("\\", "\\\\") if "\\" in value else super().text(value)

    def is_grouped(self, cell: str) -> str:
        return f"CAST(pg_typeof({cell}) AS TEXT) ~ 'text|char' AND trim(CAST({cell} AS TEXT)) ~ '^{GROUPED}$'"

    def has_type(self, cell: str, kind: type) -> str:
        """COALESCE turns a domain into its base type."""
        return f"CAST(pg_typeof(COALESCE({cell}, NULL)) AS TEXT) ~ '^({self.types[kind]})$'"

    def frame(self, table: str, steps: str, last: str, answers: dict[str, str]) -> str:
        return (
            f"SELECT {ROW}.*, answer.*\nFROM {table} AS {ROW} CROSS JOIN LATERAL (\n"
            f"WITH {steps}\n{select(_named(answers))}\nFROM {last}\n) AS answer"
        )


DIALECTS: dict[str, Dialect] = {"sqlite": SQLiteDialect(), "duckdb": DuckDBDialect(), "postgresql": PostgreSQLDialect()}


def select(columns: Sequence[str], indent: str = "") -> str:
    return f"{indent}SELECT\n" + ",\n".join(f"{indent}  {column}" for column in columns)


def _named(answers: dict[str, str]) -> list[str]:
    return [f"{expression} AS {name}" for name, expression in answers.items()]
