"""DuckDB."""

from mlrule_gui.data.locale import GROUPED
from mlrule_gui.engine.phrases import number_text
from mlrule_gui.export.sql.dialects.base import PIECE, ROW, Dialect, named, select


class DuckDBDialect(Dialect):
    title = "DuckDB"
    integer_division = "//"
    carried = (ROW,)
    source = "FROM {table} AS " + ROW

    def number(self, value: float) -> str:
        """Without an exponent, it would be a DECIMAL, whose conversion may be inexact."""
        text = number_text(value)
        return text if "e" in text or (value.is_integer() and abs(value) < 2**53) else f"{text}e0"

    def is_grouped(self, cell: str) -> str:
        return f"typeof({cell}) = 'VARCHAR' AND trim(CAST({cell} AS TEXT)) ~ '{GROUPED}'"

    def found_number(self, text: str, pattern: str) -> str:
        return f"CAST('0' || regexp_extract({text}, '{pattern}', 1) AS DOUBLE)"

    def translated(self, text: str, plain: str, replacement: str) -> str:
        pieces = f"regexp_extract_all({text}, '(?s)[{plain}]+|.')"
        return f"coalesce(array_to_string([{replacement}\n      FOR {PIECE} IN {pieces}], ''), '')"

    def frame(self, table: str, steps: str, last: str, answers: dict[str, str]) -> str:
        return f"WITH {steps}\n{select([f'{ROW}.*', *named(answers)])}\nFROM {last}"
