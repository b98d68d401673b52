"""What every format gives: named columns of cells, and the place in the file of each row."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mlrule_gui.data.cells import CellError, Cells, blank, fold, listed, quoted, tidy
from mlrule_gui.data.formats.header import Rows, header_extent, headings, unique_names
from mlrule_gui.data.formats.list_columns import Lists, candidate_lists, chosen_lists, joined
from mlrule_gui.data.reading import Kind, Reading
from mlrule_gui.engine.table import Table
from mlrule_gui.errors import InputError

Watch = Callable[[int], None]
"""Told the number of rows so far, it raises if they are too many or if the user has stopped."""

MAX_FOOTER_ROWS = 30


class RepeatedName(InputError):
    """Several columns have one name, and are not read as one list."""

    candidate_lists: tuple[str, ...] = ()


class Source(ABC):
    """Making one reads the header, and `load` reads the rows."""

    point_is_decimal = True
    hand_made = False  # may it have empty rows, totals and notes?
    is_sparse = False
    strings: AbstractSet[str] = frozenset()  # the columns of `table` that are text
    table: Table | None = None  # the columns whose kinds the format declares

    def __init__(self, path: Path) -> None:
        self.path = path
        self.names: list[str] = []
        self.rows = 0
        self.dialect: dict[str, Any] = {}  # fields of Reading, as found
        self.notes: list[str] = []
        self.misfits: dict[int, InputError] = {}  # the rows with too few or too many values, which only a note may be
        self.after_empty_line: set[int] = set()  # the rows that follow a line that is no row
        self.written_names: dict[str, str] = {}  # per column that is no list, its cell in the header's first row
        self.candidate_lists: tuple[str, ...] = ()  # the names that several columns share
        self._columns: dict[str, Cells] = {}
        self._file_names: list[str] = []  # per column of the file; those of one list have the list's name
        self._lists: Lists = {}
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
        if column.kind == "numeric":
            return pa.chunked_array([pa.array(values, mask=missing)])
        whole = pa.array(np.where(missing, 0, values).astype(np.int64), mask=missing)
        if column.kind == "date":
            return pa.chunked_array([whole.cast(pa.timestamp("s"))])
        coded = pa.DictionaryArray.from_arrays(whole, pa.array(column.values, pa.string()))
        return pa.chunked_array([coded.dictionary_decode() if name in self.strings else coded])

    def declared_kind(self, name: str) -> Kind | None:
        if self.table is None or name not in self.table.index:
            return None
        return "text" if name in self.strings else self.table.column(name).kind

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

    def name_columns(self, header: Sequence[str], place: str, lists: Lists | None = None) -> None:
        """The columns of each of the `lists` count as one."""
        tidied, self._lists = list(map(tidy, header)), lists or {}
        names = [name or f"column {number}" for number, name in enumerate(tidied, 1)]
        self._unnamed = [names[place] for place, name in enumerate(tidied) if not name]
        list_of = {member.place: name for name, members in self._lists.items() for member in members}
        counts = Counter([*(name for place, name in enumerate(names) if place not in list_of), *self._lists])
        if twice := [name for name, count in counts.items() if count > 1]:
            fix = "Rename one or, if together they hold one list, name it in `list_columns`."
            fix = fix if self.hand_made else "The header must name each column once."
            error = RepeatedName(f"{self.path.name}, {place}: two columns are named {quoted(twice[0])}. {fix}")
            error.candidate_lists = self.candidate_lists
            raise error
        self._file_names = [list_of.get(place, name) for place, name in enumerate(names)]
        self.names = list(dict.fromkeys(self._file_names))

    def read_header(
        self,
        rows: Rows,
        names_row: int,
        reading: Reading,
        expected: Sequence[str],
        usual: Reading,
        place: Callable[[int], str],
    ) -> range:
        """Name the columns from a table's first rows, and return those that are its header."""
        extent = header_extent(rows, names_row, reading, usual)
        if extent.stop > len(rows):
            raise self.error(place(extent.start), f"the header cannot have {len(extent):,} rows.")
        columns = headings(rows[extent.start : extent.stop])
        self.candidate_lists = tuple(candidate_lists(columns))
        lists = chosen_lists(columns, rows[extent.stop :], reading, expected, usual)
        if lacking := [name for name in reading.list_columns or () if fold(name) not in map(fold, lists)]:
            raise self.error(place(extent.start), f"no columns share the name {quoted(lacking[0])} of `list_columns`.")
        self.name_columns(unique_names(columns), place(extent.start), lists)
        self.written_names = {
            name: cell
            for name, cell in zip(self._file_names, rows[extent.start], strict=True)
            if cell and name not in lists
        }
        self.dialect |= {"header_rows": len(extent), "list_columns": tuple(lists) or reading.list_columns}
        if len(extent) > 1:
            self.notes.append(f"The header has {len(extent)} rows.")
        if lists:
            self.notes.append(f"Several columns are read as one list: {listed(list(lists))}.")
        return extent

    def store(self, batches: Iterable[Sequence[pa.Array]], watch: Watch) -> None:
        """Keep the batches' columns. Those with neither a name nor a value are dropped."""
        chunks: list[list[pa.Array]] = [[] for _ in self._file_names]
        self.rows, self._kept = 0, None
        for batch in batches:
            self.rows += len(batch[0])
            watch(self.rows)
            for column, chunk in zip(chunks, batch, strict=True):
                column.append(chunk)
        columns = [pa.chunked_array(column, None if column else pa.string()) for column in chunks]
        self._columns = dict(zip(self._file_names, columns, strict=True))
        self._columns |= {name: joined(members, columns) for name, members in self._lists.items()}
        for name in self._unnamed:
            if blank(self._columns[name]).all():
                self.release(name)
        self.names = list(self._columns)

    def keep_rows(self, rows: np.ndarray, merged: dict[str, Cells] | None = None) -> None:
        """Go on with these rows alone, or with the `merged` cells that stand for them."""
        self._kept, self.rows = rows if self._kept is None else self._kept[rows], len(rows)
        for name, cells in self._columns.items():
            self._columns[name] = cells.take(rows) if merged is None else merged[name]


def text_batches(rows: Iterable[Sequence[str]], width: int) -> Iterator[list[pa.Array]]:
    """Rows of text, turned into columns a few at a time."""
    rows = iter(rows)
    while batch := list(islice(rows, max(100, 100_000 // width))):
        yield [pa.array([text or None for text in column], pa.string()) for column in zip(*batch, strict=True)]
