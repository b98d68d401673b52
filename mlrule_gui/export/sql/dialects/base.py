"""What a dialect provides, in the SQL that DuckDB and PostgreSQL share."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from mlrule_gui.engine.phrases import DAY, number_text
from mlrule_gui.export.time_spellings import BEFORE_UNIT, CLOCK, IN_CLOCK, MONTHS_OR_MILLIONS, TIME, WITH_UNITS
from mlrule_gui.export.typed_categories import NUMERAL, Typed

ROW = "source_row"
"""The alias of the user's table."""

PIECE = "c"
"""The name of the character that `translated` is replacing."""

SPACES = (32, 9, 10, 13, 160)
_ISO = "[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9:.]+)?"
GAP_WITH_DIGIT = "'#DIV/0!'"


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
    code_point, character = "ascii", "chr"  # the functions from a text's first character to its number, and back
    integer_division = "/"
    types: Mapping[type, str] = {  # the names of the types that hold such values
        bool: "boolean",
        float: "u?(tiny|small|big|huge)int|u?integer|float|real|double( precision)?|numeric|decimal[(].*",
        timedelta: "interval|time(_ns| with.*)?",
        datetime: "date|timestamp(_[mn]?s| with.*)?",
        UUID: "uuid",
        list: ".*]",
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
        return f"trim({text}, {' || '.join(f'chr({code})' for code in SPACES)})"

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

    def as_duration(self, cell: str) -> str:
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

    def contains(self, text: str, part: str) -> str:
        return f"instr({text}, {self.text(part)}) > 0"

    def translated(self, text: str, plain: str, replacement: str) -> str:
        """The text with `replacement`, an expression on `PIECE`, for each character that is not among the `plain`.

        Those need no escape in a regular expression. A run of them may pass as one piece, and must then stay the same.
        """
        raise NotImplementedError

    def looked_up(self, entries: str) -> str:
        """What stands in the square brackets after `PIECE`. It is '' or NULL if that is lacking, or in brackets."""
        return f"split_part(split_part(split_part({entries}, {PIECE}, 2), ']', 1), '[', 2)"

    def frame(self, table: str, steps: str, last: str, answers: dict[str, str]) -> str:
        """The query around the steps. `answers` maps each new column to its expression on the step `last`."""
        raise NotImplementedError


def select(columns: Sequence[str], indent: str = "") -> str:
    return f"{indent}SELECT\n" + ",\n".join(f"{indent}  {column}" for column in columns)


def named(answers: dict[str, str]) -> list[str]:
    return [f"{expression} AS {name}" for name, expression in answers.items()]


def arithmetic(left: str, operator: str, right: str) -> str:
    return f"{left} / NULLIF({right}, 0)" if operator == "/" else f"{left} {operator} {right}"


def _lower_text(cell: str) -> str:
    return f"lower(trim(CAST({cell} AS TEXT)))"
