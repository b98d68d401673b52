"""What every format gives: named columns of cells, and the place in the file of each row."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mlrule_gui.data.cells import CellError, Cells, as_written, blank, fold, quoted, tidy
from mlrule_gui.data.locale import Locale
from mlrule_gui.data.numbers import plain_numbers
from mlrule_gui.data.reading import Kind
from mlrule_gui.engine.table import Table
from mlrule_gui.errors import InputError

Watch = Callable[[int], None]
"""Told the number of rows so far, it raises if they are too many or if the user has stopped."""

_TOTAL = re.compile(r"(grand |overall )?(totals?|sum|summe|gesamt|totaal|totale):?")


class Source(ABC):
    """Making one reads the header, and `load` reads the rows."""

    point_is_decimal = True
    hand_made = False  # may it have filler rows and a row of totals?
    is_sparse = False
    strings: AbstractSet[str] = frozenset()  # the columns of `table` that are text
    table: Table | None = None  # the columns whose kinds the format declares

    def __init__(self, path: Path) -> None:
        self.path = path
        self.names: list[str] = []
        self.rows = 0
        self.dialect: dict[str, Any] = {}  # fields of Reading, as found
        self.notes: list[str] = []
        self._columns: dict[str, Cells] = {}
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

    def name_columns(self, header: Sequence[str], place: str) -> None:
        tidied = list(map(tidy, header))
        self.names = [name or f"column {number}" for number, name in enumerate(tidied, 1)]
        self._unnamed = [self.names[place] for place, name in enumerate(tidied) if not name]
        if twice := [name for name, count in Counter(self.names).items() if count > 1]:
            raise self.error(place, f"two columns are named {quoted(twice[0])}. The header must name each column once.")

    def store(self, batches: Iterable[Sequence[pa.Array]], watch: Watch) -> None:
        """Keep the batches' columns. Those with neither a name nor a value are dropped."""
        chunks: list[list[pa.Array]] = [[] for _ in self.names]
        self.rows = 0
        for batch in batches:
            self.rows += len(batch[0])
            watch(self.rows)
            for column, chunk in zip(chunks, batch, strict=True):
                column.append(chunk)
        self._columns = {
            name: pa.chunked_array(column, None if column else pa.string())
            for name, column in zip(self.names, chunks, strict=True)
        }
        for name in self._unnamed:
            if blank(self._columns[name]).all():
                self.release(name)
        self.names = list(self._columns)

    def text_batches(self, rows: Iterable[Sequence[str]]) -> Iterator[list[pa.Array]]:
        """Rows of text, turned into columns a few at a time."""
        rows = iter(rows)
        while batch := list(islice(rows, max(100, 100_000 // len(self.names)))):
            yield [pa.array([text or None for text in column], pa.string()) for column in zip(*batch, strict=True)]

    def keep_data_rows(self, keep_blank: bool = False) -> None:
        """Drop the rows that are no data: empty ones, and a last one that holds totals. Some must remain."""
        if self.hand_made and self.rows:
            self._drop_filler(keep_blank)
        if not self.rows:
            raise InputError(f"{self.path.name} has column names, but no rows.")

    def _drop_filler(self, keep_blank: bool) -> None:
        empty = np.arange(self.rows)
        for cells in self._columns.values():
            if len(empty):
                empty = empty[blank(cells if len(empty) == self.rows else cells.take(empty))]
        keep = np.ones(self.rows, bool)
        keep[empty] = False
        last = self.rows - 1 - int(keep[::-1].argmax())
        keep |= keep_blank
        if self._is_total(last):
            keep[last:] = False
            self.notes.append("The last row holds totals, and is left out.")
        if not keep.all():
            self._kept, self.rows, mask = np.flatnonzero(keep), int(keep.sum()), pa.array(keep)
            for name, cells in self._columns.items():
                self._columns[name] = cells.filter(mask)

    def _is_total(self, row: int) -> bool:
        """Does the row begin with a word such as Total, which is no value of that column, and have gaps or sums?"""
        texts = {name: as_written(cells.slice(row, 1))[0] for name, cells in self._columns.items()}
        name, word = next(((name, text) for name, text in texts.items() if text), ("", ""))
        if (
            row < 2
            or not _TOTAL.fullmatch(fold(word))
            or word in as_written(self._columns[name].slice(0, row)[:10_000])
        ):
            return False
        return not all(texts.values()) or any(_ends_in_sum(cells.slice(0, row + 1)) for cells in self._columns.values())


def _ends_in_sum(cells: Cells) -> bool:
    try:
        numbers = plain_numbers(cells, Locale())
    except CellError:
        return False
    return numbers is not None and bool(numbers[-1] and np.isclose(np.nansum(numbers[:-1]), numbers[-1], rtol=1e-3))
