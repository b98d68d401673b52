"""Excel and OpenDocument workbooks. Cells are taken as their values, whatever their display format."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import lru_cache
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
from python_calamine import CellError as ErrorValue

from mlrule_gui.data.categories import Names
from mlrule_gui.data.cells import UNCALCULATED, CellError, distinct_values, fold, listed, quoted
from mlrule_gui.data.formats.header import SEARCHED_ROWS, expected_in, find_names_row
from mlrule_gui.data.formats.source import Watch
from mlrule_gui.data.formats.spreadsheet import Spreadsheet
from mlrule_gui.data.formats.xlsx import prepared
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.phrases import number_text
from mlrule_gui.errors import InputError

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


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


class _Sheet(NamedTuple):
    cells: Any  # calamine's sheet
    moved_rows: dict[int, int]  # see `xlsx.Prepared`
    moved_columns: dict[int, int]


@lru_cache(maxsize=2)
def _sheet(path: Path, name: str, *version: int) -> _Sheet:
    """A sheet can only be read whole, so it is kept from one preview to the next."""
    file, rows, columns = prepared(path, name)
    with _opened(path, file) as book:
        return _Sheet(book.get_sheet_by_name(name, load_merged_cells=_has_merges(path)), rows, columns)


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
            rows = list(islice(_rows(sheet), (options.header_row or 0) + SEARCHED_ROWS))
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
        rows = islice(self._data_rows(), limit)
        self.store(self._text_batches(rows), watch)
        for name in filter(None, map(Names(self.names).find, filter(None, self._with_roles))):
            try:  # a feature's formulas are checked when it is converted
                distinct_values(self.cells(name))
            except CellError as fault:
                raise self.located(name, fault) from None

    def _data_rows(self) -> Iterator[list[str]]:
        """A cell that is merged down over several rows holds its value in each of them."""
        sheet, moved_rows, moved_columns = self._sheet
        places = {old: new for new, old in moved_columns.items()}
        merges = defaultdict(list)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if _has_merges(self.path) else ():
            merges[top].append((places.get(left, left) - sheet.start[1], bottom))
        carried: dict[int, tuple[str, int]] = {}
        for index, row in islice(enumerate(_rows(self._sheet)), self._header_end, None):
            number = moved_rows.get(index, index)
            carried = {place: (text, bottom) for place, (text, bottom) in carried.items() if number <= bottom}
            carried |= {
                place: (row[place], bottom) for place, bottom in merges.get(number, ()) if 0 <= place < len(row)
            }
            for place, (text, _) in carried.items():
                row[place] = text
            yield row

    def _place(self, row: int) -> str:
        return self._sheet_row(self._header_end + row)

    def _sheet_row(self, index: int) -> str:
        return f"sheet {quoted(self._sheet.cells.name)}, row {self._sheet.moved_rows.get(index, index) + 1}"


def _has_merges(path: Path) -> bool:
    return path.suffix.lower() != ".ods"  # the library cannot list those of an OpenDocument file


def _rows(sheet: _Sheet) -> Iterator[list[str]]:
    """Every row as text, from the sheet's first to the last that holds more than spaces."""
    blanks = 0
    for row in sheet.cells.iter_rows(preserve_errors=True) if sheet.cells.start is not None else ():
        if row.count("") == len(row) or not any(map(str.strip, texts := [_text(value) for value in row])):
            blanks += 1
        else:
            yield from ([""] * len(row) for _ in range(blanks))
            yield texts
            blanks = 0


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, ErrorValue):
        return "#N/A"
    if isinstance(value, float):
        text = number_text(value)
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text  # a stored number is never in doubt
    return str(value).upper() if isinstance(value, bool) else str(value)
