"""CSV and TSV, as Python's `csv` module parses them."""

import csv
import io
import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from mlrule_gui.data.cells import fold
from mlrule_gui.data.formats.header import SEARCHED_ROWS, expected_in, find_names_row
from mlrule_gui.data.formats.source import Watch
from mlrule_gui.data.formats.spreadsheet import MAX_FOOTER_ROWS, Spreadsheet
from mlrule_gui.data.formats.text import guess_encoding, open_text
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.limits import MAX_FEATURES, MAX_LABELS, check_size
from mlrule_gui.engine.plurals import several
from mlrule_gui.errors import InputError

BLOCK = 1 << 21
"""The characters that are read at a time. A block of wide rows has several times as many."""

LARGE = 1 << 18
"""The characters in a block from which on Arrow is asked to split it."""

MAX_LINE = 1 << 24
"""The most characters in a line or a value."""

_HEAD_CELL = 10_000  # the characters of a cell that count in finding the header

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


class _Head(NamedTuple):
    """The first rows, split at one separator."""

    separator: str
    rows: list[list[str]]
    starts: list[int]  # per row, and for the one after them, the number of lines before it
    names_row: int


class Delimited(Spreadsheet):
    def __init__(self, path: Path, options: ReadOptions, expected: Sequence[str], usual: ReadOptions) -> None:
        super().__init__(path)
        self.encoding = options.encoding or guess_encoding(path, usual.encoding)
        lines = self._first_lines((options.header_row or 1) + (options.header_rows or 1) + 8)
        self._line_length = sum(map(len, lines)) / max(len(lines), 1)
        wanted = {fold(name) for name in expected}
        declared = re.fullmatch(r'"?sep=(.)"?\s*', "".join(lines[:1]), re.IGNORECASE)
        common = "\t,;|" if ".tsv" in path.name.lower() else ",;\t|"
        marks = dict.fromkeys(options.separator or (declared[1] if declared else common + (usual.separator or "")))
        heads = [self._head(lines, mark, options.header_row, wanted) for mark in marks]
        self.separator, rows, starts, names_row = max(heads, key=lambda head: _fit(head, wanted))
        if not rows or not "".join(rows[names_row]).strip():
            raise self.error(f"line {options.header_row or 1}", "there are no column names here.")
        header = self.read_header(rows, names_row, options, expected, usual, lambda index: f"line {starts[index] + 1}")
        self._header_end = starts[header.stop]
        self._named = max(number for row in rows[header.start : header.stop] for number in _named(row[: self._width]))
        self._padded = self.separator == " " or f"{self.separator} " in lines[starts[header.start + 1] - 1]
        self._padded |= f'{self.separator} "' in "".join(lines[self._header_end :])
        self._lines = array("q")  # per row, the line on which it begins
        self.point_is_decimal = self.separator == ","
        self.dialect |= {"separator": self.separator, "header_row": starts[header.start] + 1, "encoding": self.encoding}
        if self.encoding == "cp1252" and not options.encoding:
            self.notes.append("The file is not UTF-8, and is read as cp1252. If letters look wrong, set `encoding`.")
        if above := starts[header.start]:
            self.notes.append(f"The column names are on line {above + 1}; the lines above are left out.")

    def _first_lines(self, least: int) -> list[str]:
        lines, size = [], 0
        with open_text(self.path, self.encoding) as file:
            for line in self._read_lines(file, 0):
                lines.append(line)
                if (size := size + len(line)) > 1 << 16 and len(lines) >= least:
                    break
        start = "".join(line[:1000] for line in lines[:1000])[:1000]
        if start.count("\0") > 100 or re.match(r"PK\x03\x04|PAR1|\x1f", start):
            fix = "If it is Excel or Parquet, unpack it if need be, and give it that extension."
            raise InputError(f"{self.path.name} is not a text table. {fix}")
        return lines

    def _head(self, lines: list[str], separator: str, header_row: int | None, expected: set[str]) -> _Head:
        skipped = (header_row or 1) - 1
        reader = csv.reader(lines[skipped:], delimiter=separator, skipinitialspace=True)
        rows, starts = [], [skipped]
        try:
            for row in islice(reader, SEARCHED_ROWS):
                if len(row) > 2 * (MAX_FEATURES + MAX_LABELS):
                    check_size(features=len(row) - MAX_LABELS)
                rows.append(
                    [] if _is_no_row(row, 2) and not "".join(row).strip("` ") else [cell[:_HEAD_CELL] for cell in row]
                )
                starts.append(skipped + reader.line_num)
        except csv.Error as error:
            raise self._unparsed(starts[-1] + 1, error) from None
        if rows and not header_row and re.match(r'(?i)"?sep=.|```', lines[0]):
            rows[0] = []
        return _Head(separator, rows, starts, 0 if header_row else find_names_row(rows, expected))

    def load(self, watch: Watch, limit: int | None = None) -> None:
        if limit is None:
            self._refuse_early(watch)
        self.store(self._batches(limit), watch)

    def _place(self, row: int) -> str:
        return f"line {self._lines[row]}"

    def _refuse_early(self, watch: Watch) -> None:
        """If the file's size suggests too many rows, count them before any is kept."""
        try:
            watch(int(1.5 * self.path.stat().st_size / self._line_length))
        except InputError:
            for _ in self._batches(None):
                watch(len(self._lines))

    def _batches(self, limit: int | None) -> Iterator[list[pa.Array]]:
        """The rows below the header, a block of whole lines at a time."""
        self._lines, self._line, self.misfits, self.after_empty_line = array("q"), self._header_end, {}, set()
        per_block = min(max(1, self._width // 256), 32)
        with open_text(self.path, self.encoding) as file:
            for _ in islice(file, self._header_end):
                pass
            while len(self._lines) != limit and (pieces := list(islice(self._pieces(file), per_block))):
                wanted = None if limit is None else limit - len(self._lines)
                if (columns := self._regular_columns(pieces)) is not None:
                    count = len(columns[0][:wanted])
                    self._lines.frombytes(np.arange(self._line + 1, self._line + count + 1, dtype=np.int64).tobytes())
                    self._line += count
                    yield [column[:count] for column in columns]
                else:
                    yield from self._text_batches(islice(self._rows(pieces, file), wanted))

    def _text_batches(self, rows: Iterator[list[str]]) -> Iterator[list[pa.Array]]:
        """Rows of text, turned into columns a few at a time."""
        while texts := [text or None for row in islice(rows, max(100, 100_000 // self._width)) for text in row]:
            yield [pa.array(texts[place :: self._width], pa.string()) for place in range(self._width)]

    def _pieces(self, file: TextIO) -> Iterator[str]:
        """Whole lines. A block is read in pieces, since one call on all of it would hold the GIL for too long."""
        before, piece = self._line, ""
        while True:
            before += piece.count("\n")
            if not (piece := file.read(BLOCK)):
                return
            yield (piece := piece + next(self._read_lines(file, before, piece), ""))

    def _read_lines(self, file: TextIO, before: int, begun: str = "") -> Iterator[str]:
        """The next lines of a file, of which `before` lines and then the text `begun` have been read."""
        room = max(1, MAX_LINE - (len(begun) - 1 - max(begun.rfind("\n"), begun.rfind("\r"))))
        while line := file.readline(room):
            if len(line) == room:
                cause = f"the line has more than {MAX_LINE:,} characters, which is too long for a row of a table."
                raise self.error(f"line {before + begun.count(chr(10)) + 1}", cause)
            before += 1
            yield line

    def _rows(self, pieces: list[str], file: TextIO) -> Iterator[list[str]]:
        """The rows that begin in the block. The last may run on in the file."""
        lines, before = [line for piece in pieces for line in io.StringIO(piece, newline="")], self._line
        rest = self._read_lines(file, before + len(lines))
        reader = csv.reader(chain(lines, rest), delimiter=self.separator, skipinitialspace=self._padded, strict=True)
        while reader.line_num < len(lines):
            line = self._line + 1
            try:
                row = next(reader)
            except csv.Error as error:
                raise self._unparsed(line, error) from None
            self._line = before + reader.line_num
            if _is_no_row(row, self._width):
                self.after_empty_line.add(len(self._lines))
            else:
                row = row if len(row) == self._width else self._fitted(row, line)
                self._lines.append(line)
                yield row

    def _unparsed(self, line: int, error: csv.Error) -> InputError:
        cause = 'a quote (") is left open, or text follows it. Inside a quoted value, write each quote twice.'
        if "field limit" in str(error):
            cause = f"a quoted value runs on for more than {MAX_LINE:,} characters. Is its closing quote missing?"
        return self.error(f"line {line}", cause)

    def _fitted(self, row: list[str], line: int) -> list[str]:
        """Only empty cells may be added or left out at the end of a row. Any other is refused, unless it is a note."""
        if "".join(row[self._width :]).strip() or (len(row) < self._named and "".join(row).strip()):
            fix = " Put quotes around a value that holds the separator." if len(row) > self._width else ""
            cause = f"the row has {several(len(row), 'value')} and needs {self._named}.{fix}"
            self.misfits[len(self._lines)] = self.error(f"line {line}", cause)
            if len(self.misfits) > MAX_FOOTER_ROWS:
                raise next(iter(self.misfits.values()))
            if not self._padded and all(cell.startswith(" ") for cell in row[1:]):  # the commas of a sentence
                row = [self.separator.join(row)]
        return (row + [""] * self._width)[: self._width]

    def _regular_columns(self, pieces: list[str]) -> list[pa.Array] | None:
        """A large block's columns, if each of its lines is one full row. Arrow splits those several times faster."""
        if sum(map(len, pieces)) < LARGE or not self.separator.isascii() or self.separator == " " or self._width == 1:
            return None
        if self._padded and any('"' in piece for piece in pieces):
            return None
        content = b"".join([piece.encode() for piece in pieces])
        names = [str(number) for number in range(self._width)]
        try:
            table = arrow_csv.read_csv(
                pa.py_buffer(content),
                arrow_csv.ReadOptions(use_threads=False, block_size=len(content) + 1, column_names=names),
                arrow_csv.ParseOptions(delimiter=self.separator),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
                ),
            )
        except pa.ArrowInvalid:
            return None
        lines = sum(piece.count("\n") for piece in pieces)
        if len(table) != lines or not lines or "\n" in (table[-1][-1].as_py() or ""):  # an open quote runs to the end
            return None
        columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
        return [pc.ascii_ltrim(column, " ") for column in columns] if self._padded else columns


def _fit(head: _Head, expected: set[str]) -> tuple[int, ...]:
    """How well a separator fits: by the expected names that it reveals, and by the rows as wide as the header."""
    if not head.rows:
        return ()
    names = head.rows[head.names_row]
    fitting = sum(len(row) == len(names) for row in head.rows[head.names_row :])
    return expected_in(names, expected), len(names) > 1, fitting, len(names)


def _named(row: list[str]) -> list[int]:
    """The numbers of the cells that are not blank, from 1."""
    return [number for number, cell in enumerate(row, 1) if cell.strip()]


def _is_no_row(row: list[str], width: int) -> bool:
    """An empty line, one of spaces, or the fence around a table that was copied from Markdown."""
    return not row or (len(row) == 1 and (row[0].startswith("```") or (width > 1 and not row[0].strip())))
