"""What the databases spell differently: names, literals, the reading of a column, and the query's frame."""

from mlrule_gui.export.sql.dialects.base import PIECE, ROW, Dialect, joined, quoted, select
from mlrule_gui.export.sql.dialects.duckdb import DuckDBDialect
from mlrule_gui.export.sql.dialects.postgresql import PostgreSQLDialect
from mlrule_gui.export.sql.dialects.sqlite import SQLiteDialect

__all__ = ["DIALECTS", "PIECE", "ROW", "Dialect", "joined", "quoted", "select"]

DIALECTS: dict[str, Dialect] = {"sqlite": SQLiteDialect(), "duckdb": DuckDBDialect(), "postgresql": PostgreSQLDialect()}
