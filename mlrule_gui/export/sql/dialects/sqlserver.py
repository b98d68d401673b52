"""SQL Server 2022 and later. It has neither regular expressions nor booleans."""

import sys
from collections.abc import Mapping, Sequence

from mlrule_gui.engine.table import Column
from mlrule_gui.errors import require
from mlrule_gui.export.sql.dialects.base import PIECE, SPACES, single_spaced_by_replace
from mlrule_gui.export.sql.dialects.portable import PortableDialect, refuse_final_spaces

_EXACT = "COLLATE Latin1_General_100_BIN2"
_BY_CODE_POINT = "COLLATE Latin1_General_100_CS_AS_SC"  # in which a surrogate pair is one character


class SQLServerDialect(PortableDialect):
    title, sqlglot_name, was_run = "SQL Server", "tsql", False
    row, carried, keeps_columns = ("*",), ("*",), True
    max_columns, max_name, not_in_names = 4_096, 128, r"\s\Z"
    true, false = "1 = 1", "1 = 0"
    booleans_are_numbers, has_nan = True, False

    def check_column(self, column: Column) -> None:
        super().check_column(column)
        refuse_final_spaces(self, column)

    def text(self, value: str) -> str:
        """A backslash before a line break would join the lines."""
        return "N" + super().text(value).replace("\\\n", "\\' + N'\n").replace("\\\r", "\\' + N'\r")

    def number(self, value: float) -> str:
        require(not 0 < abs(value) < sys.float_info.min, f"{self.title} has no number as small as {value}.")
        return super().number(value)

    def as_text(self, cell: str) -> str:
        """Style 126 is ISO for dates, and has 16 digits for floats."""
        return f"CONVERT(NVARCHAR(MAX), {cell}, 126) {_EXACT}"

    def is_text(self, cell: str) -> str:
        """Only a text has the bytes of its text. SQL_VARIANT_PROPERTY would refuse a VARCHAR(MAX)."""
        texts = (f"CAST(CAST({cell} AS {kind}(MAX)) AS VARBINARY(MAX))" for kind in ("VARCHAR", "NVARCHAR"))
        return f"CAST({cell} AS VARBINARY(MAX)) IN ({', '.join(texts)})"

    def matches(self, text: str, pattern: str) -> str:
        """For a pattern of sets, `.`, `.*` and `|`."""
        likes = pattern.replace("[.]", "\0").replace(".*", "%").replace(".", "_").replace("\0", ".").split("|")
        return f"({' OR '.join(f'{text} LIKE {self.text(like)}' for like in likes)})"

    def has_type(self, cell: str, kind: type) -> str:
        if kind is bool:
            return super().has_type(cell, kind)
        return f"(NOT ({self.is_text(cell)}) AND {self.is_number(self.as_text(cell))})"

    def is_number(self, text: str) -> str:
        return f"({text} LIKE '%[0-9]%' AND {text} NOT LIKE '%[^-+.0-9eE]%' AND TRY_CAST({text} AS FLOAT) IS NOT NULL)"

    def is_numeral(self, text: str) -> str:
        return f"({self.is_number(text)} AND NOT {self.matches(text, '.*[+eE].*|[.].*|-[.].*|.*[.]')})"

    def is_grouped(self, cell: str) -> str:
        text = self.as_text(cell)
        size = f"abs(TRY_CAST({text} AS FLOAT))"
        return f"{self.is_text(cell)} AND {text} LIKE '%.___' AND {size} >= 1 AND {size} < 1000"

    def to_double(self, cell: str) -> str:
        """Style 3 has all digits of a float, but not of MONEY. A date could not be cast directly."""
        text, whole = self.as_text(cell), f"CONVERT(VARCHAR(MAX), {cell}, 3)"
        return f"CASE WHEN {text} LIKE '%e%' THEN CAST({whole} AS FLOAT) ELSE CAST({text} AS FLOAT) END"

    def trimmed(self, text: str) -> str:
        return f"TRIM({' + '.join(f'NCHAR({code})' for code in SPACES)} FROM {text})"

    def single_spaced(self, text: str) -> str:
        return single_spaced_by_replace(text, "NCHAR({})", "NCHAR({}) + NCHAR({})")

    def as_list(self, cell: str) -> str:
        number = f"FORMAT({self.to_double(cell)}, 'G15', 'en-US')"
        return f"CASE WHEN {self.has_type(cell, float)}\n      THEN {number} ELSE {self.as_text(cell)} END"

    def translated(self, text: str, plain: str, table: Mapping[str, str]) -> str:
        """LEN leaves out final spaces, which are no loss. An expression takes only one COLLATE, hence `cell`."""
        whole = f"whole {_BY_CODE_POINT}"
        return (
            f"coalesce((SELECT STRING_AGG(CAST({self.replacement(plain, table)} AS NVARCHAR(MAX)), '')\n"
            f"      WITHIN GROUP (ORDER BY place)\n"
            f"      FROM (SELECT value AS place, SUBSTRING({whole}, value, 1) AS {PIECE}\n"
            f"        FROM (SELECT {text} AS whole) AS cell\n"
            f"        CROSS APPLY GENERATE_SERIES(1, CAST(LEN({whole}) AS INT), 1)) AS pieces), '') {_EXACT}"
        )

    def step(self, columns: Sequence[str], source: str) -> str:
        """TOP is the fence here."""
        return super().step([f"TOP ({2**63 - 1}) {columns[0]}", *columns[1:]], source)
