"""CSV and TSV. Python's reader defines the result; Arrow's gives the same one faster for large, regular files."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from mlrule_gui.data.cells import fold
from mlrule_gui.data.formats.header import SEARCHED_ROWS, expected_in, find_header
from mlrule_gui.data.formats.source import Source, Watch
from mlrule_gui.data.formats.text import guess_encoding, open_text
from mlrule_gui.data.reading import Reading
from mlrule_gui.engine.plurals import several
from mlrule_gui.errors import InputError

LARGE = 1 << 18
"""From this many bytes on, Arrow reads the file."""

BLOCK = 1 << 22
"""Arrow reads this many bytes at a time, and more for wide rows."""

csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))


class _Irregular(Exception):
    """Arrow cannot be trusted with this file."""


class Delimited(Source):
    hand_made = True

    def __init__(self, path: Path, reading: Reading, expected: Sequence[str], usual: Reading) -> None:
        super().__init__(path)
        self.encoding = reading.encoding or guess_encoding(path, usual.encoding)
        with open_text(path, self.encoding) as file:
            self._head = file.readlines(1 << 16)
            self._head += islice(file, max(0, (reading.header_row or 1) + 5 - len(self._head)))
        if "".join(self._head)[:1000].count("\0") > 100 or re.match(r"PK\x03\x04|PAR1|\x1f", "".join(self._head[:1])):
            raise InputError(f"{path.name} is not a text table. If it is Excel or Parquet, give it that extension.")
        wanted = {fold(name) for name in expected}
        declared = re.fullmatch(r'"?sep=(.)"?\s*', "".join(self._head[:1]), re.IGNORECASE)
        common = "\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|"
        marks = dict.fromkeys(reading.separator or (declared[1] if declared else common + (usual.separator or "")))
        layouts = [self._layout(mark, reading.header_row, wanted) for mark in marks]
        _, self.separator, header, start, self._header_end = max(layouts, key=lambda layout: layout[0])
        if not any(name.strip() for name in header):
            raise self.error(f"line {reading.header_row or 1}", "there are no column names here.")
        self._named = max(number for number, name in enumerate(header, 1) if name.strip())
        self._width = len(header)
        self._body = "".join(self._head[self._header_end :])
        self._padded = self.separator == " " or f"{self.separator} " in self._head[self._header_end - 1]
        self._padded |= f'{self.separator} "' in self._body
        self.name_columns(header, f"line {start}")
        self.point_is_decimal = self.separator == ","
        self.dialect = {"separator": self.separator, "header_row": start, "encoding": self.encoding}
        if self.encoding == "cp1252" and not reading.encoding:
            self.notes.append("The file is not UTF-8, and is read as cp1252. If letters look wrong, set `encoding`.")
        if start > 1:
            self.notes.append(f"The column names are on line {start}; the lines above are left out.")

    def _layout(
        self, separator: str, header_row: int | None, expected: set[str]
    ) -> tuple[tuple[int, ...], str, list[str], int, int]:
        """How well a separator fits; and with it, the header and its first and last line."""
        skipped = (header_row or 1) - 1
        reader = csv.reader(self._head[skipped:], delimiter=separator, skipinitialspace=True)
        rows, ends = [], [skipped]
        for row in islice(reader, SEARCHED_ROWS):
            rows.append([] if _is_no_row(row, 2) and not "".join(row).strip("` ") else row)
            ends.append(skipped + reader.line_num)
        if not rows:
            return (), separator, [], 0, 0
        rows[0] = [] if re.match(r'(?i)"?sep=.|```', self._head[skipped]) and not header_row else rows[0]
        index = 0 if header_row else find_header(rows, expected)
        header = rows[index]
        fitting = sum(len(row) == len(header) for row in rows[index:])
        score = (expected_in(header, expected), len(header) > 1, fitting, len(header))
        return score, separator, header, ends[index] + 1, ends[index + 1]

    def load(self, watch: Watch, limit: int | None = None) -> None:
        if limit is None and self.path.stat().st_size >= LARGE:
            try:
                self._refuse_early(watch)
                return self.store(self._arrow_batches(), watch)
            except (_Irregular, pa.ArrowInvalid, UnicodeError):
                pass
        with closing(self._records()) as records:  # type: ignore[type-var]
            return self.store(self.text_batches(row for _, row in islice(records, limit)), watch)

    def _place(self, row: int) -> str:
        with closing(self._records()) as records:  # type: ignore[type-var]
            return f"line {next(islice(records, row, None))[0]}"

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header, with the line on which it begins."""
        with open_text(self.path, self.encoding) as file:
            lines = islice(file, self._header_end, None)
            reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=self._padded, strict=True)
            line = self._header_end + 1
            try:
                for row in reader:
                    if not _is_no_row(row, self._width):
                        yield line, row if len(row) == self._width else self._fitted(row, line)
                    line = self._header_end + reader.line_num + 1
            except csv.Error:
                cause = 'a quote (") is left open, or text follows it. Inside a quoted value, write each quote twice.'
                raise self.error(f"line {line}", cause) from None

    def _fitted(self, row: list[str], line: int) -> list[str]:
        """Only empty cells may be added or left out at the end of a row."""
        if "".join(row[self._width :]).strip() or (len(row) < self._named and "".join(row).strip()):
            fix = " Put quotes around a value that holds the separator." if len(row) > self._width else ""
            raise self.error(f"line {line}", f"the row has {several(len(row), 'value')} and needs {self._named}.{fix}")
        return (row + [""] * self._width)[: self._width]

    def _refuse_early(self, watch: Watch) -> None:
        """If the file's size suggests too many rows, count them before any is kept."""
        try:
            watch(int(1.5 * self.path.stat().st_size * len(self._head) / sum(map(len, self._head))))
        except InputError:
            rows = 0
            for batch in self._arrow_batches(only_first=True):
                rows += len(batch[0])
                watch(rows)

    def _arrow_batches(self, only_first: bool = False) -> Iterator[list[pa.Array]]:
        has_quotes = '"' in self._body
        if (self._padded and has_quotes) or not self.separator.isascii() or self.separator == " " or self._width == 1:
            raise _Irregular
        names = [str(number) for number in range(self._width)]
        reading = arrow_csv.ReadOptions(
            use_threads=False,
            block_size=min(max(BLOCK, self._width * BLOCK // 512), 1 << 26),
            skip_rows=self._header_end,
            column_names=names,
            encoding=self.encoding,
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=self.separator,
            newlines_in_values=has_quotes,  # quicker without; Arrow raises if one then crosses a block
            invalid_row_handler=lambda row: "skip" if row.text.strip() in ("", "```") else "error",
        )
        converting = arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            include_columns=names[:1] if only_first else None,
        )
        last = None
        with pa.OSFile(str(self.path)) as file, arrow_csv.open_csv(file, reading, parsing, converting) as reader:
            for batch in reader:
                last = batch.columns[-1][-1].as_py() if len(batch) else last
                yield [pc.ascii_ltrim(column, " ") for column in batch.columns] if self._padded else batch.columns
        if last and ("\n" in last or "\r" in last):  # perhaps an open quote, which Arrow lets run to the end
            raise _Irregular


def _is_no_row(row: list[str], width: int) -> bool:
    """An empty line, one of spaces, or the fence around a table that was copied from Markdown."""
    return not row or (len(row) == 1 and (row[0].startswith("```") or (width > 1 and not row[0].strip())))
