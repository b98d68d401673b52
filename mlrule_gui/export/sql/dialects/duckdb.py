"""DuckDB."""

from mlrule_gui.data.locale import GROUPED
from mlrule_gui.export.sql.dialects.base import Dialect


class DuckDBDialect(Dialect):
    title, sqlglot_name = "DuckDB", "duckdb"

    def is_grouped(self, cell: str) -> str:
        return f"typeof({cell}) = 'VARCHAR' AND trim(CAST({cell} AS TEXT)) ~ '{GROUPED}'"

    def found_number(self, text: str, pattern: str) -> str:
        return f"CAST('0' || regexp_extract({text}, '{pattern}', 1) AS DOUBLE)"
