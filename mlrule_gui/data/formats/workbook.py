"""Excel and OpenDocument workbooks. Cells are taken as their values, whatever their display format."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, timedelta
from functools import lru_cache
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
from python_calamine import CellError as ErrorValue

from mlrule_gui.data.categories import Names
from mlrule_gui.data.cells import UNCALCULATED, CellError, distinct_values, fold, listed, quoted
from mlrule_gui.data.formats.header import SEARCHED_ROWS, expected_in, find_names_row
from mlrule_gui.data.formats.source import Watch
from mlrule_gui.data.formats.spreadsheet import Spreadsheet
from mlrule_gui.data.formats.xlsx import Sheet, read_sheet
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.phrases import number_text
from mlrule_gui.errors import InputError

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_UNLIKE_PYTHON = r"e|^-?0\.0000"  # Arrow and Python begin to write exponents at different sizes


@contextmanager
def _opened(path: Path, file: Path | BytesIO | None = None) -> Iterator[CalamineWorkbook]:
    try:
        with CalamineWorkbook.from_object(file or path) as book:
            yield book
    except CalamineError as error:
        raise InputError(f"{path.name} cannot be read as a workbook: {error}.") from None


def sheet_names(path: Path) -> tuple[str, ...]:
    """The worksheets, with the hidden ones last."""
    with _opened(path) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return tuple(sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible))


@lru_cache(maxsize=2)
def _sheet(path: Path, name: str, *version: int) -> Sheet:
    """A sheet can only be read whole, so it is kept from one preview to the next."""

    def parse(file: Path | BytesIO, with_merges: bool = False) -> Any:
        with _opened(path, file) as book:
            return book.get_sheet_by_name(name, load_merged_cells=with_merges)

    if sheet := read_sheet(path, name, parse):
        return sheet
    has_merges = path.suffix.lower() != ".ods"  # the library cannot list those of an OpenDocument file
    return Sheet(cells := parse(path, has_merges), {}, {}, cells.merged_cell_ranges if has_merges else [])


class Workbook(Spreadsheet):
    def __init__(self, path: Path, options: ReadOptions, expected: Sequence[str], usual: ReadOptions) -> None:
        super().__init__(path)
        sheets = sheet_names(path)
        names = tuple(sorted(sheets, key=lambda name: name != usual.sheet))
        if options.sheet is not None:
            if (found := Names(sheets).find(options.sheet)) is None:
                raise InputError(f"{path.name} has no sheet {quoted(options.sheet)}. It has {listed(sheets)}.")
            names = (found,)
        wanted = {fold(name) for name in expected}
        best: tuple[int, ...] = ()
        for name in names:  # the first with the expected columns, or else with a table
            sheet = _sheet(path, name, path.stat().st_mtime_ns, path.stat().st_size)
            rows = [list(map(_text, row)) for row in islice(_rows(sheet), (options.header_row or 0) + SEARCHED_ROWS)]
            index = options.header_row - 1 if options.header_row else find_names_row(rows, wanted)
            if index >= len(rows) or not "".join(rows[index]).strip():
                continue
            is_table = sum(map(bool, rows[index])) > 1 and len(rows) > index + 1
            is_long = len(rows) > index + 10 or bool(wanted)  # cover sheets and summaries are short
            if (score := (expected_in(rows[index], wanted), is_table, is_long)) > best:
                best, self._sheet, head, names_row = score, sheet, rows, index
            if best == (len(wanted), True, True):
                break
        if not best:
            where = f"in row {options.header_row}" if options.header_row else f"in {listed(names)}"
            raise InputError(f"{path.name} has no column names {where}.")
        header = self.read_header(head, names_row, options, expected, usual, self._sheet_row)
        if any(UNCALCULATED in row for row in head[header.start : header.stop]):
            raise self.error(self._sheet_row(header.start), "a column's name is a formula that has no stored value.")
        self._header_end = header.stop
        for row in islice(self._sheet.cells.iter_rows(), header.stop, header.stop + SEARCHED_ROWS):
            typed = zip(self.names, self._places, strict=True)
            self.hints |= {name: "duration" for name, place in typed if isinstance(row[place], timedelta)}
        self.dialect |= {"sheet": self._sheet.cells.name, "header_row": header.start + 1}
        self._with_roles = (*options.label_columns, *(options.ids or ()), options.group, options.time)
        if len(names) > 1:
            self.notes.append(f"Of the {len(sheets)} sheets, {quoted(self._sheet.cells.name)} is read.")
        if header.start:
            self.notes.append(f"The column names are in row {header.start + 1}; the rows above are left out.")

    def load(self, watch: Watch, limit: int | None = None) -> None:
        if limit is None:
            _sheet.cache_clear()
        rows = islice(_rows(self._sheet), self._header_end, None)
        self.store(self._batches(islice(self._unmerged(rows) if self._sheet.merges else rows, limit)), watch)
        for name in filter(None, map(Names(self.names).find, filter(None, self._with_roles))):
            try:  # a feature's formulas are checked when it is converted
                distinct_values(self.cells(name))
            except CellError as fault:
                raise self.located(name, fault) from None

    def _batches(self, rows: Iterator[list[Any]]) -> Iterator[list[pa.Array]]:
        while values := list(chain.from_iterable(islice(rows, max(100, 100_000 // self._width)))):
            yield [_texts(values[place :: self._width]) for place in range(self._width)]

    def _unmerged(self, rows: Iterable[list[Any]]) -> Iterator[list[Any]]:
        """A cell that is merged down over several rows holds its value in each of them."""
        sheet, moved_rows, moved_columns, ranges = self._sheet
        places = {old: new for new, old in moved_columns.items()}
        merges = defaultdict(list)
        for (top, left), (bottom, _) in ranges:
            merges[top].append((places.get(left, left) - sheet.start[1], bottom))
        carried: dict[int, tuple[Any, int]] = {}
        for index, row in enumerate(rows, self._header_end):
            number = moved_rows.get(index, index)
            carried = {place: (value, bottom) for place, (value, bottom) in carried.items() if number <= bottom}
            carried |= {
                place: (row[place], bottom) for place, bottom in merges.get(number, ()) if 0 <= place < len(row)
            }
            for place, (value, _) in carried.items():
                row[place] = value
            yield row

    def _place(self, row: int) -> str:
        return self._sheet_row(self._header_end + row)

    def _sheet_row(self, index: int) -> str:
        return f"sheet {quoted(self._sheet.cells.name)}, row {self._sheet.moved_rows.get(index, index) + 1}"


def _rows(sheet: Sheet) -> Iterator[list[Any]]:
    """Every row's values, from the sheet's first row to the last that holds more than spaces. None is an empty cell."""
    blanks = 0
    for row in sheet.cells.iter_rows(preserve_errors=True, empty_as_none=True) if sheet.cells.start else ():
        for value in row:
            if value is not None and (type(value) is not str or value.strip()):
                break
        else:
            blanks += 1
            continue
        for _ in range(blanks):
            yield [None] * len(row)
        yield row
        blanks = 0


def _texts(values: list[Any]) -> pa.Array:
    """`_text` of each value, and null where that is empty. Arrow does the same faster for values of one type."""
    types = set(map(type, values)) - {type(None)}
    if types == {str} and "" not in values:
        return pa.array(values, pa.string())
    if types == {date}:
        return pa.array(values, pa.date32()).cast(pa.string())
    if types == {float}:
        numbers = pa.array(values, pa.float64()).dictionary_encode()
        texts = numbers.dictionary.cast(pa.string())
        if not pc.any(pc.match_substring_regex(texts, _UNLIKE_PYTHON)).as_py():
            in_doubt = pc.match_substring_regex(texts, f"^{_LIKE_THOUSANDS.pattern}$")
            return pc.if_else(in_doubt, pc.binary_join_element_wise(texts, "0", ""), texts).take(numbers.indices)
    return pa.array([_text(value) or None for value in values], pa.string())


def _text(value: object) -> str:
    if isinstance(value, str) or value is None:
        return value or ""
    if isinstance(value, float):
        text = number_text(value)
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text  # a stored number is never in doubt
    if isinstance(value, ErrorValue):
        return "#N/A"
    return str(value).upper() if isinstance(value, bool) else str(value)
