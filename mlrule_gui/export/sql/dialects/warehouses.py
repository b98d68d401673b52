"""Spark, BigQuery and Snowflake."""

from collections.abc import Mapping

from mlrule_gui.errors import require
from mlrule_gui.export.sql.dialects.base import PIECE, ROW, Query
from mlrule_gui.export.sql.dialects.portable import PortableDialect


class SparkDialect(PortableDialect):
    """Spark 3.4 and later. It fills in `${variable}` anywhere in a query, before it parses it."""

    title, sqlglot_name = "Spark", "spark"
    row = (f"struct(*) AS {ROW}",)
    max_name, not_in_names = 10_000, r"\$(?={)"

    def table(self, name: str) -> str:
        require("${" not in name, "Spark would take the '${' in the table's name for a variable.")
        return super().table(name)

    def text(self, value: str) -> str:
        return super().text(value).replace("${", r"$\u007b")

    def is_text(self, cell: str) -> str:
        return f"typeof({cell}) RLIKE '^(string|varchar|char)'"

    def error(self, text: str, cause: str, result: str) -> str:
        return self.spelt(f"CAST({{}} AS {result})", f"raise_error({self.text(f'{cause}: ')} || {text})")


class BigQueryDialect(PortableDialect):
    title, sqlglot_name, was_run = "BigQuery", "bigquery", False
    max_name, not_in_names = 300, r'[!"$()*,./;?@[\\\]^`{}~\x00-\x1f]'

    def as_text(self, cell: str) -> str:
        """An empty collation replaces a column's own, which may ignore case."""
        return f"COLLATE({super().as_text(cell)}, '')"

    def is_text(self, cell: str) -> str:
        return f"TYPEOF({cell}) = 'STRING'"

    def translated(self, text: str, plain: str, table: Mapping[str, str]) -> str:
        pieces = f"UNNEST(REGEXP_EXTRACT_ALL({text}, '(?s)[{plain}]+|.')) AS {PIECE} WITH OFFSET AS place"
        replacement = self.replacement(plain, table)
        return f"coalesce((SELECT STRING_AGG({replacement}, '' ORDER BY place)\n      FROM {pieces}), '')"


class SnowflakeDialect(PortableDialect):
    title, sqlglot_name, was_run = "Snowflake", "snowflake", False
    row, carried, keeps_columns = ("*",), ("*",), True
    max_name = 255

    def as_text(self, cell: str) -> str:
        """An empty collation replaces a column's own, which may ignore case."""
        return f"COLLATE({super().as_text(cell)}, '')"

    def is_text(self, cell: str) -> str:
        return f"IS_VARCHAR(TO_VARIANT({cell}))"

    def to_double(self, cell: str) -> str:
        """A float's text lacks some of its digits."""
        return f"coalesce(AS_DOUBLE(TO_VARIANT({cell})), {super().to_double(cell)})"

    def translated(self, text: str, plain: str, table: Mapping[str, str]) -> str:
        """Its regular expressions take `(?s)` as a parameter."""
        pieces = f"REGEXP_SUBSTR_ALL({text}, '[{plain}]+|.', 1, 1, 's')"
        return f"ARRAY_TO_STRING(TRANSFORM({pieces}, {PIECE} VARCHAR -> {self.replacement(plain, table)}), '')"

    def whole_row(self, query: Query) -> str:
        return f"* EXCLUDE ({', '.join(query.helpers)})" if query.helpers else "*"
