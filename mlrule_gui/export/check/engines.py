"""Python, SQLite and DuckDB: how each loads a file, and runs an export on its rows."""

import csv
import glob
import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mlrule_gui.data.cells import Cells
from mlrule_gui.data.formats import format_of
from mlrule_gui.data.new_rows import match_names
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.watching import poll
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.export.sql.dialects import DIALECTS
from mlrule_gui.export.sql.names import answer_names

quoted = DIALECTS["sqlite"].name  # as in DuckDB

Columns = Mapping[str, Sequence[Any]]
"""Plain values by column name."""


class CannotLoad(Exception):
    """The engine cannot load the file as it is. The text completes the sentence "Not run on FILE: …"."""


class ProgramFailed(Exception):
    """The export ended in an error."""


class RawColumn(NamedTuple):
    """A column as an engine holds it."""

    texts: Cells
    is_typed: bool = False  # the engine holds something other than text, and `texts` is how it prints that


class Engine(ABC):
    """Use it in a `with` block. Without `load`, it runs on cleaned rows alone."""

    reader: str  # what loads the file
    rows: int  # after `load`, as is the next
    found: dict[str, str]  # each wanted column's name in the file

    def __init__(self, table: str, control: Control) -> None:
        self.table, self.control, self._resources = table, control, ExitStack()

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @abstractmethod
    def load(self, path: Path, read_options: ReadOptions, wanted: Sequence[str]) -> None:
        """Raises `CannotLoad`, also if a wanted column is not found."""

    @abstractmethod
    def column(self, name: str) -> RawColumn:
        """A wanted column."""

    @abstractmethod
    def blank_rows(self) -> np.ndarray:
        """Per loaded row: is every cell empty?"""

    @abstractmethod
    def run(self, program: str, model: DecisionList, rows: np.ndarray, cleaned: Columns) -> np.ndarray:
        """Rows × labels for the loaded `rows`, which ascend. `cleaned` has their cells in the columns to replace."""

    def key(self, name: str) -> str:
        """Names with the same key are one name to the engine."""
        return DIALECTS["sqlite"].key(name)

    def _find(self, wanted: Sequence[str], header: Sequence[str]) -> None:
        self.found = match_names(wanted, header)
        if lacking := [name for name in wanted if name not in self.found]:
            raise CannotLoad(f"{self.reader} finds no column '{lacking[0]}' in its header")


class _TextEngine(Engine):
    """It takes the first line of a CSV file as the header, and every cell as text."""

    def __init__(self, table: str, control: Control) -> None:
        super().__init__(table, control)
        self.header: list[str] = []
        self._cells: dict[str, Cells] = {}

    @abstractmethod
    def _open(self, path: Path, read_options: ReadOptions) -> Any:
        """The file's lines."""

    def load(self, path: Path, read_options: ReadOptions, wanted: Sequence[str]) -> None:
        if format_of(path) != "delimited":
            raise CannotLoad(f"{self.reader} reads only CSV files")
        separator = read_options.separator or ","
        try:
            with self._open(path, read_options) as file:
                records = csv.reader(file, delimiter=separator)
                header = next(records, [])
                self._find(wanted, header)
                self._read(filter(None, records), header)
        except (UnicodeError, csv.Error):
            raise CannotLoad(f"{self.reader} does not read its encoding, compression or line ends") from None
        self.header = header
        self.reader += f" with the separator {separator!r}" * (separator != ",")

    def _read(self, records: Iterator[list[str]], header: list[str]) -> None:
        index = {name: number for number, name in enumerate(header)}
        chunks: dict[str, list[pa.Array]] = {name: [] for name in self.found}
        blank: list[bool] = []
        while batch := list(islice(records, max(10, 50_000 // max(len(header), 1)))):
            poll(self.control)
            blank += [not row[0].strip() and not "".join(row).strip() for row in batch]
            for name, parts in chunks.items():
                k = index[self.found[name]]
                parts.append(pa.array([row[k] if k < len(row) else None for row in batch], pa.string()))
        self._cells = {name: pa.chunked_array(parts, pa.string()) for name, parts in chunks.items()}
        self._blank, self.rows = np.array(blank, dtype=bool), len(blank)

    def column(self, name: str) -> RawColumn:
        return RawColumn(self._cells[name])

    def blank_rows(self) -> np.ndarray:
        return self._blank

    def _records(self, rows: np.ndarray, cleaned: Columns) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        """The names of the tested columns, and per row its number and its cells in them."""
        columns = {name: cells.take(rows).to_pylist() for name, cells in self._cells.items()} | dict(cleaned)
        return list(columns), zip(rows.tolist(), *columns.values(), strict=True)


class Python(_TextEngine):
    reader = "csv.DictReader"

    def key(self, name: str) -> str:
        return name

    def _open(self, path: Path, read_options: ReadOptions) -> Any:
        encoding = read_options.encoding or "utf-8"
        return path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="")

    def run(self, program: str, model: DecisionList, rows: np.ndarray, cleaned: Columns) -> np.ndarray:
        module: dict[str, Any] = {}
        exec(compile(program, "exported.py", "exec"), module)
        names, records = self._records(rows, cleaned)
        answers = np.zeros((len(rows), len(model.labels)), dtype=np.uint8)
        for answer, (_, *cells) in zip(answers, records, strict=True):
            poll(self.control)
            try:
                predicted = module["predict"](dict(zip(names, cells, strict=True)))
            except Exception as error:
                raise ProgramFailed(str(error)) from None
            answer[:] = [label in predicted for label in model.labels]
        return answers


class SQLite(_TextEngine):
    reader = ".import --csv"

    def _open(self, path: Path, read_options: ReadOptions) -> Any:
        return path.open(encoding="utf-8-sig", newline="\n")

    def load(self, path: Path, read_options: ReadOptions, wanted: Sequence[str]) -> None:
        super().load(path, read_options, wanted)
        keys = list(map(self.key, self.header))
        if twice := [name for name, header_name in self.found.items() if keys.count(self.key(header_name)) > 1]:
            raise CannotLoad(f"{self.reader} renames '{twice[0]}', as another column has that name in some letter case")

    def run(self, program: str, model: DecisionList, rows: np.ndarray, cleaned: Columns) -> np.ndarray:
        names, records = self._records(rows, cleaned)
        number = _unused_name([*names, *self.header])
        filled = [number, *names]
        others = {self.key(name): name for name in self.header}  # they stay empty, as only their names can matter
        every = [*filled, *(others[key] for key in others.keys() - set(map(self.key, filled)))]
        table, marks = quoted(self.table), ", ".join("?" * len(filled))
        with closing(sqlite3.connect(":memory:")) as database:
            database.set_progress_handler(lambda: self.control.stopped, 10_000)
            try:
                database.execute(f"CREATE TABLE {table} ({', '.join(map(quoted, every))})")
                database.executemany(
                    f"INSERT INTO {table} ({', '.join(map(quoted, filled))}) VALUES ({marks})", records
                )
                found = database.execute(program)
                places = _answer_places([column[0] for column in found.description], model, "sqlite")
                result = sorted((row[0], *(row[k] for k in places)) for row in found)
            except sqlite3.Error as error:
                poll(self.control)
                if "too many" in str(error) and self.header:
                    raise CannotLoad("it has more columns than SQLite allows") from None
                raise ProgramFailed(str(error)) from None
        return np.array([row[1:] for row in result], dtype=np.uint8)


class DuckDB(Engine):
    """It may read the one file, and neither installs nor loads an extension."""

    reader = "read_csv"

    def __init__(self, table: str, control: Control) -> None:
        import duckdb

        super().__init__(table, control)
        settings = ("autoinstall_known_extensions", "autoload_known_extensions", "python_enable_replacements")
        self._database = duckdb.connect(config=dict.fromkeys(settings, False) | {"temp_directory": ""})
        self._resources.callback(self._database.close)
        self._resources.enter_context(self._interrupted_on_stop())
        self._error = duckdb.Error
        self._types: dict[str, str] = {}  # of the loaded columns
        self._file = quoted(_unused_name([table]))

    @contextmanager
    def _interrupted_on_stop(self) -> Iterator[None]:
        ended = threading.Event()

        def watch() -> None:
            while not ended.wait(0.05):
                if self.control.stopped:
                    self._database.interrupt()

        (watcher := threading.Thread(target=watch, daemon=True)).start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()

    @contextmanager
    def _failing_as(self, fault: type[Exception], start: str = "") -> Iterator[None]:
        try:
            yield
        except (self._error, OSError) as error:  # Arrow passes an error on as an OSError
            poll(self.control)
            raise fault(start + str(error).partition("\n")[0][:200].rstrip(". ")) from None

    def load(self, path: Path, read_options: ReadOptions, wanted: Sequence[str]) -> None:
        if (kind := format_of(path)) not in ("delimited", "parquet"):
            raise CannotLoad("DuckDB by itself reads only CSV and Parquet files")
        self.reader = "read_parquet" if kind == "parquet" else "read_csv"
        name = str(path.resolve())
        with self._failing_as(CannotLoad, f"{self.reader} fails with: "):
            self._database.execute("SET allowed_paths = ?", [[name, glob.escape(name)]])
            self._database.execute("SET enable_external_access = false")
            load = f"CREATE TEMP TABLE {self._file} AS FROM {self.reader}(?)"
            self.rows = self._database.execute(load, [glob.escape(name)]).fetchall()[0][0]
            self._types = {row[0]: row[1] for row in self._database.execute(f"DESCRIBE {self._file}").fetchall()}
        self._find(wanted, list(self._types))

    def _select(self, expression: str) -> Cells:
        with self._failing_as(CannotLoad, "DuckDB fails with: "):
            return pa.table(self._database.sql(f"SELECT {expression} FROM {self._file}")).column(0)

    def column(self, name: str) -> RawColumn:
        cell, kind = quoted(self.found[name]), self._types[self.found[name]]
        text = f"array_to_string({cell}, ', ')" if kind.endswith("[]") else f"CAST({cell} AS TEXT)"
        return RawColumn(self._select(text), kind != "VARCHAR")

    def blank_rows(self) -> np.ndarray:
        return np.asarray(self._select("trim(concat_ws('', *COLUMNS(*))) = ''").to_numpy(), dtype=bool)

    def run(self, program: str, model: DecisionList, rows: np.ndarray, cleaned: Columns) -> np.ndarray:
        database, dialect = self._database, DIALECTS["duckdb"]
        number = _unused_name([*self._types, *cleaned])
        replaced = set(map(self.key, cleaned))
        kept = [f"loaded.{quoted(name)}" for name in self._types if self.key(name) not in replaced]
        source = "chosen_rows"
        if kept:
            numbered = f"SELECT *, row_number() OVER () - 1 AS {quoted(number)} FROM {self._file}"
            source += f" JOIN ({numbered}) AS loaded USING ({quoted(number)})"
        with self._failing_as(ProgramFailed):
            database.execute("SET enable_external_access = false")
            if schema := self.table.rpartition(".")[0]:
                if "." in schema:
                    database.execute(f"ATTACH IF NOT EXISTS ':memory:' AS {quoted(schema.partition('.')[0])}")
                database.execute(f"CREATE SCHEMA IF NOT EXISTS {dialect.table(schema)}")
            database.register("chosen_rows", pa.table({number: rows, **cleaned}))
            columns = ", ".join(["chosen_rows.*", *kept])
            database.execute(f"CREATE TABLE {dialect.table(self.table)} AS SELECT {columns} FROM {source}")
            database.unregister("chosen_rows")
            result = pa.table(found := database.sql(program))
        places = _answer_places(found.columns, model, "duckdb")
        answers = np.column_stack([result.column(k).to_numpy() for k in places])
        return answers[np.argsort(result.column(0).to_numpy())]


def _answer_places(names: Sequence[str], model: DecisionList, dialect: str) -> list[int]:
    """Of each `pred_<label>` in a result. The table may have a column of that name too, which then comes first."""
    last = {name: place for place, name in enumerate(names)}
    return [last[name] for name in answer_names(model, DIALECTS[dialect])]


def _unused_name(taken: Sequence[str]) -> str:
    """Longer than any other name."""
    return "row" + "_" * max(map(len, taken), default=0)
