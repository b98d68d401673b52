"""What every format gives: named columns of cells, and the place in the file of each row."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mlrule_gui.data.cells import CellError, Cells, blank, quoted, tidy
from mlrule_gui.data.read_options import Kind
from mlrule_gui.engine.table import Table
from mlrule_gui.errors import InputError

Watch = Callable[[int], None]
"""Told the number of rows so far, it raises if they are too many or if the user has stopped."""


class Source(ABC):
    """Making one reads the header, and `load` reads the rows."""

    point_is_decimal = True
    is_sparse = False
    widens_float32 = False
    table: Table | None = None  # the columns whose kinds the format declares
    weights: np.ndarray | None = None  # per row, if the format gives them apart from the columns

    def __init__(self, path: Path) -> None:
        self.path = path
        self.names: list[str] = []
        self.rows = 0
        self.dialect: dict[str, Any] = {}  # fields of ReadOptions, as found
        self.hints: dict[str, Kind] = {}  # what the format says some cells are: lists, times, durations or text
        self.notes: list[str] = []
        self._columns: dict[str, Cells] = {}
        self._width = 0  # the columns in the file
        self._unnamed: list[str] = []
        self._kept: np.ndarray | None = None

    @abstractmethod
    def load(self, watch: Watch, limit: int | None = None) -> None:
        """Read all rows, or the first `limit`."""

    @abstractmethod
    def _place(self, row: int) -> str:
        """Where a row, counted as loaded, lies in the file."""

    def declared_labels(self) -> tuple[str, ...] | None:
        return None

    def cells(self, name: str) -> Cells:
        if name in self._columns or self.table is None:
            return self._columns[name]
        column, values = self.table.column(name), self.table.values(name)
        missing = np.isnan(values)
        if column.kind in ("numeric", "duration"):
            return pa.chunked_array([pa.array(values, mask=missing)])
        whole = pa.array(np.where(missing, 0, values).astype(np.int64), mask=missing)
        if column.kind == "date":
            return pa.chunked_array([whole.cast(pa.timestamp("s"))])
        coded = pa.DictionaryArray.from_arrays(whole, pa.array(column.values, pa.string()))
        return pa.chunked_array([coded.dictionary_decode() if self.hints.get(name) == "text" else coded])

    def declared_kind(self, name: str) -> Kind | None:
        if self.table is None or name not in self.table.index:
            return None
        return "text" if self.hints.get(name) == "text" else self.table.column(name).kind

    def may_be_id(self, name: str) -> bool:
        """False if the declaration rules it out, which spares a wide sparse table from being made dense."""
        return True

    def release(self, name: str) -> None:
        """Free a column that has been converted."""
        self._columns.pop(name, None)

    def release_all(self) -> None:
        """Free every cell, and hand the memory back to the system for the learner."""
        self._columns.clear()
        pa.default_memory_pool().release_unused()

    def error(self, place: str, cause: str) -> InputError:
        return InputError(f"{self.path.name}, {place}: {cause}")

    def located(self, name: str, fault: CellError) -> InputError:
        """The fault with its file, line and column."""
        row = fault.row if self._kept is None else int(self._kept[fault.row])
        return self.error(f"{self._place(row)}, column {quoted(name)}", str(fault))

    def name_columns(self, header: Sequence[str], place: str, fix: str = "Each column needs its own name.") -> None:
        tidied, self._width = list(map(tidy, header)), len(header)
        self.names = [name or f"column {number}" for number, name in enumerate(tidied, 1)]
        self._unnamed = [self.names[place] for place, name in enumerate(tidied) if not name]
        if twice := [name for name, count in Counter(self.names).items() if count > 1]:
            raise self.error(place, f"two columns are named {quoted(twice[0])}. {fix}")

    def store(self, batches: Iterable[Sequence[pa.Array]], watch: Watch) -> None:
        """Keep the batches' columns. Those with neither a name nor a value are dropped."""
        chunks: list[list[pa.Array]] = [[] for _ in range(self._width)]
        self.rows, self._kept = 0, None
        for batch in batches:
            self.rows += len(batch[0])
            watch(self.rows)
            for column, chunk in zip(chunks, batch, strict=True):
                column.append(chunk)
        columns = [pa.chunked_array(column, None if column else pa.string()) for column in chunks]
        self._columns = self._named_columns(columns)
        for name in self._unnamed:
            if blank(self._columns[name]).all():
                self.release(name)
        self.names = list(self._columns)

    def _named_columns(self, columns: list[Cells]) -> dict[str, Cells]:
        return dict(zip(self.names, columns, strict=True))

    def keep_rows(self, rows: np.ndarray, merged: dict[str, Cells] | None = None) -> None:
        """Go on with these rows alone, or with the `merged` cells that stand for them."""
        self._kept, self.rows = rows if self._kept is None else self._kept[rows], len(rows)
        for name, cells in self._columns.items():
            self._columns[name] = cells.take(rows) if merged is None else merged[name]
