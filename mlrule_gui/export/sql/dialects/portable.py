"""Reads columns with only those functions that sqlglot can spell for every database.

It takes fewer spellings than DuckDB's SQL does, and any other ends the query in an error.
"""

import re
from collections.abc import Mapping

from mlrule_gui.data.locale import GROUPED
from mlrule_gui.engine.phrases import DAY, HOUR, MINUTE, number_text
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import require
from mlrule_gui.export.escaping import printable
from mlrule_gui.export.sql.dialects.base import GAP_WITH_DIGIT, SPACES, Dialect, arithmetic
from mlrule_gui.export.typed_categories import NUMERAL, Typed

NUMBER = "[-+]?([0-9]+[.]?|[0-9]*[.][0-9]+)([eE][-+]?[0-9]+)?"

# These keep to what SQL Server's LIKE can say too: sets, `.`, `.*`, and `|` between whole patterns.
_DAY, _CLOCK = "####-##-##".replace("#", "[0-9]"), "[0-2][0-9]:[0-5][0-9]"
_DATE = f"{_DAY}|{_DAY}[T ]{_CLOCK}.*"
_TIME = f"{_CLOCK}|{_CLOCK}:[0-5][0-9]|{_CLOCK}:[0-5][0-9][.].*"


class PortableDialect(Dialect):
    reads_any_spelling = False
    types: Mapping[type, str] = {bool: "true|false|0|1", float: f"{NUMBER}|NaN"}  # what their values look like
    max_name: int  # characters
    not_in_names = "$^"  # a regular expression

    def is_text(self, cell: str) -> str:
        raise NotImplementedError

    def clipped(self, name: str, reserve: int = 0) -> str:
        return re.sub(self.not_in_names, "_", name[: self.max_name - reserve])

    def key(self, name: str) -> str:
        return name.lower()

    def check_column(self, column: Column) -> None:
        require(
            self.clipped(column.name) == column.name,
            f"{self.title} cannot have a column named '{printable(column.name)}'. Rename it, and learn again.",
        )

    def number(self, value: float) -> str:
        """With an exponent, it is a float in every database."""
        text = number_text(value)
        return text if "e" in text or (value.is_integer() and abs(value) < 2**31) else f"{text}e0"

    def error(self, text: str, cause: str, result: str) -> str:
        return self.spelt(f"CAST({{}} AS {result})", self.concatenated(self.text(f"{cause}: "), text))

    def matches(self, text: str, pattern: str) -> str:
        return self.spelt("regexp_matches({}, {})", text, self.text(f"^({pattern})$"))

    def single_spaced(self, text: str) -> str:
        return self.replaced(text, f"[{''.join(map(chr, SPACES))}]+", " ")

    def replaced(self, text: str, pattern: str, new: str) -> str:
        return f"REGEXP_REPLACE({text}, {self.text(pattern)}, {self.text(new)})"

    def has_type(self, cell: str, kind: type) -> str:
        return f"(NOT ({self.is_text(cell)}) AND {self.matches(self.as_text(cell), self.types[kind])})"

    def refusing_other_types(self, cell: str) -> list[str]:
        text = self.as_text(cell)
        error = self.text_error(text, "load this column as text")
        return [f"WHEN NOT ({self.is_text(cell)}) AND {self.matches(text, '.*[0-9a-f][-:].*')}\n      THEN {error}"]

    def typed(self, value: Typed) -> str:
        return "1" if value else "0"

    def as_typed(self, cell: str, kind: type) -> str:
        return f"CASE WHEN {self.as_text(cell)} IN ('true', '1') THEN 1 ELSE 0 END"

    def is_numeral(self, text: str) -> str:
        return self.matches(text, NUMERAL)

    def is_grouped(self, cell: str) -> str:
        return f"{self.is_text(cell)} AND {self.matches(self._bare(cell), GROUPED)}"

    def to_double(self, cell: str) -> str:
        return self.spelt("CAST({} AS DOUBLE)", self._bare(cell))

    def is_number(self, text: str) -> str:
        return self.matches(text, NUMBER)

    def as_number(self, cell: str) -> str:
        """Infinity is refused, as not all of these databases have it."""
        text = self._bare(cell)
        return (
            f"CASE WHEN {self.is_number(text)}\n      THEN {self.to_double(cell)}\n"
            f"      WHEN lower({text}) = 'true' THEN 1 WHEN lower({text}) = 'false' THEN 0\n"
            f"      {self._refusal(f'lower({text})', 'a finite number', 'DOUBLE', '|inf|[-+]inf|.*infinity')} END"
        )

    def as_duration(self, cell: str, number: str) -> str:
        return number

    def as_date(self, cell: str) -> str:
        text = f"replace(replace(replace({self._bare(cell)}, 'Z', ''), '+00:00', ''), '+00', '')"  # UTC
        is_odd = self.matches(text, ".*:.*[-+ A-Za-z].*|.*:[0-9][0-9][0-9].*|.*-00.*")  # a zone, PM, or the day 00
        padded = self.concatenated(text, f"CASE WHEN {text} LIKE '%:%' THEN ':00' ELSE ' 00:00:00' END")
        date = self.spelt("CAST(replace(substring({}, 1, 19), 'T', ' ') AS TIMESTAMP)", padded)
        return (  # MySQL casts 30 February to NULL
            f"coalesce(CASE WHEN {self.matches(text, _DATE)}\n      AND NOT {is_odd}\n      THEN {date} END,\n"
            f"      CASE {self._refusal(self._bare(cell), 'an ISO date in UTC', 'TIMESTAMP')} END)"
        )

    def as_time_of_day(self, cell: str) -> str:
        text = self._bare(cell)
        seconds = "\n        + ".join(
            self.spelt(f"{size:.0f} * CAST(substring({{}} || ':00', {start}, 2) AS BIGINT)", text)
            for size, start in ((HOUR, 1), (MINUTE, 4), (1, 7))
        )
        return (
            f"CASE WHEN {self.matches(text, _TIME)}\n      AND NOT {self.matches(text, '2[4-9].*|.*[A-Za-z].*')}\n"
            f"      THEN {seconds}\n      {self._refusal(text, 'a time such as 18:05:30', 'BIGINT')} END"
        )

    def date_part(self, date: str, part: str) -> str:
        days = "CAST(date_diff('day', DATE '0001-01-01', CAST({0} AS DATE)) AS BIGINT)"  # since a Monday
        sizes = {"hour": HOUR, "minute": MINUTE, "second": 1}
        clock = " + ".join(f"{size:.0f} * CAST(extract({unit} FROM {{0}}) AS BIGINT)" for unit, size in sizes.items())
        templates = {"dow": f"({days} + 1) % 7", "epoch": f"({DAY:.0f} * {days} + {clock})"}
        return self.spelt(templates.get(part, f"extract({part} FROM {{0}})"), date)

    def formula(self, left: str, operator: str, right: str) -> str:
        """No cell is infinite, so no result is NaN."""
        return arithmetic(left, operator, right)

    def as_list(self, cell: str) -> str:
        text = self.as_text(cell)
        return f"CASE WHEN {self.has_type(cell, float)}\n      THEN {self.replaced(text, '[.]0+$', '')} ELSE {text} END"

    def _bare(self, cell: str) -> str:
        return f"trim({self.as_text(cell)})"

    def _refusal(self, text: str, what: str, result: str, others: str = "") -> str:
        """Text without a digit is missing."""
        has_digit, error = self.matches(text, f".*[0-9].*{others}"), self.error(text, f"not {what}", result)
        return f"WHEN {has_digit} AND upper({text}) <> {GAP_WITH_DIGIT}\n      THEN {error}"


def refuse_final_spaces(dialect: Dialect, column: Column) -> None:
    """For a database that pads texts with spaces before it compares them, whatever their collation."""
    for value in column.values * (column.kind == "nominal"):
        require(
            not value.endswith(" "),
            f"{dialect.title} ignores the final space of '{printable(value)}' in '{printable(column.name)}'. "
            "Trim the categories, and learn again.",
        )
