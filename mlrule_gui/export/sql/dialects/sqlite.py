"""SQLite as it comes: without regular expressions, types for dates, or added functions."""

import math
import string
from collections.abc import Mapping
from fractions import Fraction

from mlrule_gui.data.times import UNITS
from mlrule_gui.engine.phrases import number_text
from mlrule_gui.export.sql.dialects.base import (
    GAP_WITH_DIGIT,
    PIECE,
    ROW,
    SPACES,
    Dialect,
    Query,
    arithmetic,
    select,
    single_spaced_by_replace,
)
from mlrule_gui.export.typed_categories import Typed

# Each round replaces one character wherever it stands, so a plain text takes none. `rest` has those yet to be seen.
_TRANSLATED = """(WITH RECURSIVE folding(folded, rest) AS (
      SELECT iif(instr(cell, char(0)), {refusal}, cell),
        ltrim(cell, {plain}) FROM (SELECT {text} AS cell)
      UNION ALL SELECT (SELECT replace(folded, {c}, {replacement})
        FROM (SELECT substr(rest, 1, 1) AS {c})),
        ltrim(replace(rest, substr(rest, 1, 1), ''), {plain}) FROM folding WHERE rest <> '')
      SELECT folded FROM folding WHERE rest = '')"""

# `rest` is what follows the hour, without AM or PM. `time` checks its form, and knows a zone only as +01:00.
_TIME_OF_DAY = """coalesce((
      SELECT 3600 * iif(half IN ('am', 'pm'), hour % 12 + 12 * (half = 'pm'), hour)
        + 60 * substr(rest, 2, 2) + substr(rest, 5, 2)
      FROM (SELECT CAST(cell AS INTEGER) AS hour, rtrim(ltrim(cell, '0123456789'), ' .apm') AS rest,
          replace(replace(ltrim(cell, '0123456789:'), '.', ''), ' ', '') AS half
        FROM (SELECT lower(trim({cell})) AS cell) WHERE cell GLOB '[0-9]*')
      WHERE CASE WHEN half IN ('am', 'pm') THEN hour <= 12 AND time('00' || rest || iif(rest = '', ':00', '')) NOT NULL
        ELSE hour < 24 AND half NOT GLOB '*[apm]*' AND rest GLOB ':??*' AND rest NOT GLOB ':??[^:]*'
          AND coalesce(time('00' || rest), time('00' || rest || ':00'),
            time('00' || substr(rest, 1, length(rest) - 2) || ':' || substr(rest, -2))) NOT NULL END),
      CASE {refusal} END)"""

# A clock, perhaps after days; or else numbers with units, which are read in turn. An unknown unit makes the total NULL.
_DURATION = """CASE WHEN {text} GLOB '*.[0-9][0-9][0-9][0-9][0-9][0-9][0-9]*' THEN NULL
      WHEN instr({cell}, ':') THEN (
        SELECT 86400 * days + iif(clock LIKE '-%', -1, 1)
          * (3600 * abs(CAST(clock AS INTEGER)) + 60 * substr(rest, 2, 2) + substr(rest, 5))
        FROM (SELECT *, ltrim(ltrim(clock, '+-'), '0123456789') AS rest
          FROM (SELECT iif(has_days, CAST(cell AS INTEGER), 0) AS days,
              iif(has_days, ltrim(substr(cell, instr(cell, 'day') + 3), 's, '), cell) AS clock
            FROM (SELECT {text} AS cell, ltrim(ltrim({text}, '-'), '0123456789') GLOB ' day*' AS has_days)))
        WHERE ltrim(clock, '+-') GLOB '[0-9]*' AND (rest GLOB ':[0-5][0-9]' OR rest GLOB ':[0-5][0-9]:[0-5][0-9]'
          OR rest GLOB ':[0-5][0-9]:[0-5][0-9].*' AND ltrim(substr(rest, 8), '0123456789') = ''))
      ELSE (WITH RECURSIVE reading(rest, total) AS (
        SELECT CASE WHEN cell GLOB 'p*' AND cell NOT GLOB '*m*t*' AND (cell GLOB '*t*' OR cell NOT GLOB '*m*')
            THEN replace(substr(cell, 2), 't', '')
          WHEN {cell} || ' ' NOT GLOB '*M[^0-9A-Za-z]*' THEN replace(replace(cell, ', ', ' '), ' and ', ' ') END, 0
        FROM (SELECT ltrim({text}, '-') AS cell) WHERE cell GLOB '*[0-9]*'
        UNION ALL SELECT {after_unit},
          total + CAST(rest AS REAL) * (SELECT CASE WHEN number GLOB '*.*.*' THEN NULL
            {sizes} END
          FROM (SELECT substr(rest, 1, length(rest) - length({after_number})) AS number,
            rtrim(substr({after_number}, 1, length({after_number})
            - length({after_unit}))) AS unit))
        FROM reading WHERE rest GLOB '[0-9]*' AND total NOT NULL)
        SELECT iif({text} LIKE '-%', -total, total) FROM reading WHERE rest = '') END"""

_MAX_ARGUMENTS = 100  # of a function


class SQLiteDialect(Dialect):
    title, sqlglot_name = "SQLite", "sqlite"
    fence, max_columns = "LIMIT -1 OFFSET 0", 2_000
    source, row, carried = "", (), ()
    booleans_are_numbers, has_nan = True, False
    types: Mapping[type, str] = dict.fromkeys((bool, float), "'integer', 'real'")

    def table(self, name: str) -> str:
        return self.name(name)

    def number(self, value: float) -> str:
        """SQLite may round a decimal the wrong way if it lies about midway between two floats."""
        text = number_text(value)
        near = abs(Fraction(text) - Fraction(value)) <= Fraction(math.ulp(math.nextafter(value, 0))) * 47 / 100
        return text if near else f"{value:.17g}"

    def loaded(self, cell: str) -> str:
        return f"nullif({cell}, '')"

    def error(self, text: str, cause: str, result: str = "") -> str:
        """A SELECT cannot raise an error of its own, but a bad JSON path is quoted in one."""
        return f"json_extract('0', '{cause}: ' || {text})"

    def trimmed(self, text: str) -> str:
        return f"trim({text}, char{SPACES})"

    def single_spaced(self, text: str) -> str:
        return single_spaced_by_replace(text, "char({})", "char({}, {})")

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

    def as_date(self, cell: str) -> str:
        """`datetime` knows a zone only as +01:00, so +01 and +0100 are tried in that form."""
        text = f"trim({cell})"
        forms = [text, f"{text} || ':00'", f"substr({text}, 1, length({text}) - 2) || ':' || substr({text}, -2)"]
        tries = [*(f"datetime({form})" for form in forms), self.error(cell, "not an ISO date")]
        time = "coalesce(" + ",\n      ".join(tries) + ")"
        return self._or_error(f"{text} GLOB '????-??-??*' THEN {time}", cell, "an ISO date")

    def _or_error(self, case: str, cell: str, what: str) -> str:
        return f"CASE WHEN {case}\n      {self._refusal(cell, what)} END"

    def _refusal(self, cell: str, what: str) -> str:
        return f"WHEN nullif(trim({cell}), {GAP_WITH_DIGIT}) GLOB '*[0-9]*' THEN {self.error(cell, f'not {what}')}"

    def as_time_of_day(self, cell: str) -> str:
        return _TIME_OF_DAY.format(cell=cell, refusal=self._refusal(cell, "a time of day"))

    def with_units(self, cell: str) -> str:
        sizes = (f"WHEN unit IN ({', '.join(map(self.text, names))}) THEN {size}" for size, names in UNITS.items())
        after_number = "ltrim(ltrim(rest, '0123456789.'))"
        return _DURATION.format(
            cell=cell,
            text=f"lower(trim({cell}))",
            after_number=after_number,
            after_unit=f"ltrim({after_number}, '{string.ascii_lowercase} ')",
            sizes="\n            ".join(sizes),
        )

    def date_part(self, date: str, part: str) -> str:
        field = {"hour": "%H", "dow": "%w", "month": "%m", "epoch": "%s"}[part]
        return f"CAST(strftime('{field}', {date}) AS INTEGER)"

    def formula(self, left: str, operator: str, right: str) -> str:
        return arithmetic(left, operator, right)

    def as_list(self, cell: str) -> str:
        return f"CAST(iif(typeof({cell}) = 'real' AND {cell} = round({cell}), CAST({cell} AS INTEGER), {cell}) AS TEXT)"

    def translated(self, text: str, plain: str, table: Mapping[str, str]) -> str:
        replacement = self.replacement(plain, table)
        refusal = self.error("json_quote(cell)", "a text holds a NUL character")
        return _TRANSLATED.format(text=text, plain=self.text(plain), c=PIECE, replacement=replacement, refusal=refusal)

    def passed(self, deciding: list[str]) -> list[str]:
        """Only a table-valued function can join laterally here, so a row's deciding rules pass as JSON."""
        if len(deciding) == 1:
            return ["answer.value"]
        return [
            "json_extract(answer.value, '$[{}][{}]')".format(*divmod(k, _MAX_ARGUMENTS)) for k in range(len(deciding))
        ]

    def frame(self, query: Query) -> str:
        """The steps are run for each row, as subqueries of the join."""
        names = query.deciding
        arrays = (
            f"json_array({', '.join(names[k : k + _MAX_ARGUMENTS])})" for k in range(0, len(names), _MAX_ARGUMENTS)
        )
        value = names[0] if len(names) == 1 else f"json_array({', '.join(arrays)})"
        return (
            f"WITH {query.steps}\n{select([f'{ROW}.*', *query.answers])}\nFROM {query.table} AS {ROW}\n"
            f"CROSS JOIN json_each(json_array((SELECT {value} FROM {query.last}))) AS answer"
        )
