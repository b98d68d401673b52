"""What the databases spell differently: names, literals, the reading of a column, and the query's frame."""

from mlrule_gui.errors import InputError, suggestion
from mlrule_gui.export.sql.dialects.base import ROW, Dialect, Query, joined, wrapped
from mlrule_gui.export.sql.dialects.duckdb import DuckDBDialect
from mlrule_gui.export.sql.dialects.mysql import MySQLDialect
from mlrule_gui.export.sql.dialects.postgresql import PostgreSQLDialect
from mlrule_gui.export.sql.dialects.sqlite import SQLiteDialect
from mlrule_gui.export.sql.dialects.sqlserver import SQLServerDialect
from mlrule_gui.export.sql.dialects.warehouses import BigQueryDialect, SnowflakeDialect, SparkDialect

__all__ = ["DIALECTS", "ROW", "Dialect", "Query", "find_dialect", "joined", "wrapped"]

DIALECTS: dict[str, Dialect] = {
    "sqlite": SQLiteDialect(),
    "duckdb": DuckDBDialect(),
    "postgresql": PostgreSQLDialect(),
    "mysql": MySQLDialect(),
    "sqlserver": SQLServerDialect(),
    "bigquery": BigQueryDialect(),
    "snowflake": SnowflakeDialect(),
    "spark": SparkDialect(),
}
_OTHER_NAMES = {"postgres": "postgresql", "mariadb": "mysql", "tsql": "sqlserver", "mssql": "sqlserver"}


def find_dialect(name: str) -> Dialect:
    key = name.lower().replace(" ", "")
    if (dialect := DIALECTS.get(_OTHER_NAMES.get(key, key))) is None:
        raise InputError(f"There is no dialect '{name}'. Choose {', '.join(DIALECTS)}.{suggestion(name, DIALECTS)}")
    return dialect
