"""The export formats by name. Importing this is cheap: a format's code loads when it is first used."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from mlrule_gui.errors import require_known

if TYPE_CHECKING:
    from mlrule_gui.engine.table import Examples
    from mlrule_gui.run import Run

DIALECT_TITLES = {
    "sqlite": "SQLite",
    "duckdb": "DuckDB",
    "postgresql": "PostgreSQL",
    "mysql": "MySQL",
    "sqlserver": "SQL Server",
    "bigquery": "BigQuery",
    "snowflake": "Snowflake",
    "spark": "Spark",
}


class Options(NamedTuple):
    """SQL reads `dialect`, `table` and `clean`. The report reads the rest, and CSV the rows and their name."""

    dialect: str = "sqlite"
    table: str = "data"
    title: str = "Decision list"
    examples: "Examples | None" = None  # the rows to score and plot, with the model's labels in its order
    rows_name: str = "rows"  # says which rows those are, after their number: "held-out rows of tickets.csv"
    clean: bool = False  # the query takes numbers and categories as they are


class Format(NamedTuple):
    title: str
    suffix: str
    summary: str
    writer: str  # module:function under `export`
    arguments: Callable[["Run", Options], tuple[Any, ...]] = lambda run, options: (run.model,)
    runs: bool = False  # it is a program, which `verify` can check
    has_training_counts: bool = False

    def render(self, run: "Run", options: Options | None = None) -> str:
        run.rule_list()
        module, function = self.writer.split(":")
        return getattr(import_module(f"{__package__}.{module}"), function)(*self.arguments(run, options or Options()))


FORMATS = {
    "text": Format(
        "Text",
        ".txt",
        "One rule a line. It can be opened again, and imported.",
        "documents:to_text",
        lambda run, options: (run.model, run.read_options),
    ),
    "markdown": Format(
        "Markdown", ".md", "A table for a wiki or a README.", "documents:to_markdown", has_training_counts=True
    ),
    "csv": Format(
        "CSV",
        ".csv",
        "A table of the rules for a spreadsheet.",
        "documents:to_csv",
        lambda run, options: (run.model, options.examples, options.rows_name),
        has_training_counts=True,
    ),
    "latex": Format(
        "LaTeX", ".tex", "A document with the rules in a table.", "documents:to_latex", has_training_counts=True
    ),
    "html": Format(
        "HTML report",
        ".html",
        "One file with the rules, scores and plots, for readers without the app.",
        "report:to_html",
        lambda run, options: (run, options.title, options.examples, options.rows_name),
    ),
    "python": Format(
        "Python",
        ".py",
        "A predict function that needs no other package.",
        "python:to_python",
        lambda run, options: (run.model, run.read_options),
        runs=True,
    ),
    "sql": Format(
        "SQL",
        ".sql",
        "One SELECT that adds the deciding rule, the predictions and their scores to a table.",
        "sql.query:to_sql",
        lambda run, options: (run.model, options.dialect, options.table, run.read_options, options.clean),
        runs=True,
    ),
}


def find_format(name: str) -> Format:
    require_known("format", name.lower(), FORMATS)
    return FORMATS[name.lower()]


def format_of_suffix(suffix: str) -> str | None:
    return next((name for name, known in FORMATS.items() if known.suffix == suffix.lower()), None)
