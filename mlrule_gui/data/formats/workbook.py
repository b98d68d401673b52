"""Excel and OpenDocument workbooks. Cells are taken as their values, whatever their display format."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from mlrule_gui.data.categories import Names
from mlrule_gui.data.cells import fold, listed, quoted
from mlrule_gui.data.formats.header import SEARCHED_ROWS, expected_in, find_header
from mlrule_gui.data.formats.source import Source, Watch
from mlrule_gui.data.reading import Reading
from mlrule_gui.engine.phrases import number_text
from mlrule_gui.errors import InputError

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            yield book
    except CalamineError as error:
        raise InputError(f"{path.name} cannot be read as a workbook: {error}.") from None


def sheet_names(path: Path) -> tuple[str, ...]:
    """The worksheets, with the hidden ones last."""
    with _opened(path) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return tuple(sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible))


@lru_cache(maxsize=2)
def _sheet(path: Path, name: str, *version: int) -> Any:
    """A sheet can only be read whole, so it is kept from one preview to the next."""
    with _opened(path) as book:
        return book.get_sheet_by_name(name, load_merged_cells=_has_merges(path))


class Workbook(Source):
    hand_made = True

    def __init__(self, path: Path, reading: Reading, expected: Sequence[str], usual_sheet: str | None) -> None:
        super().__init__(path)
        sheets = sheet_names(path)
        names = tuple(sorted(sheets, key=lambda name: name != usual_sheet))
        if reading.sheet is not None:
            if (found := Names(sheets).find(reading.sheet)) is None:
                raise InputError(f"{path.name} has no sheet {quoted(reading.sheet)}. It has {listed(sheets)}.")
            names = (found,)
        wanted = {fold(name) for name in expected}
        best: tuple[int, ...] = ()
        for name in names:  # the first with the expected columns, or else with a table
            sheet = _sheet(path, name, path.stat().st_mtime_ns, path.stat().st_size)
            rows = list(islice(_rows(sheet), (reading.header_row or 0) + SEARCHED_ROWS))
            index = reading.header_row - 1 if reading.header_row else find_header(rows, wanted)
            if index >= len(rows) or not "".join(rows[index]).strip():
                continue
            is_table = sum(map(bool, rows[index])) > 1 and len(rows) > index + 1
            is_long = len(rows) > index + 10 or bool(wanted)  # cover sheets and summaries are short
            if (score := (expected_in(rows[index], wanted), is_table, is_long)) > best:
                best, self._sheet, self._header_row, header = score, sheet, index + 1, rows[index]
            if best == (len(wanted), True, True):
                break
        if not best:
            where = f"in row {reading.header_row}" if reading.header_row else f"in {listed(names)}"
            raise InputError(f"{path.name} has no column names {where}.")
        self.dialect = {"sheet": self._sheet.name, "header_row": self._header_row}
        self.name_columns(header, self._place(-1))
        if len(names) > 1:
            self.notes.append(f"Of the {len(sheets)} sheets, {quoted(self._sheet.name)} is read.")
        if self._header_row > 1:
            self.notes.append(f"The column names are in row {self._header_row}; the rows above are left out.")

    def load(self, watch: Watch, limit: int | None = None) -> None:
        if limit is None:
            _sheet.cache_clear()
        rows = islice(self._data_rows(), limit)
        self.store(self.text_batches(rows), watch)

    def _data_rows(self) -> Iterator[list[str]]:
        """A cell that is merged down over several rows holds its value in each of them."""
        merges = defaultdict(list)
        for (top, left), (bottom, _) in self._sheet.merged_cell_ranges if _has_merges(self.path) else ():
            merges[top].append((left - self._sheet.start[1], bottom))
        carried: dict[int, tuple[str, int]] = {}
        for number, row in islice(enumerate(_rows(self._sheet)), self._header_row, None):
            carried = {place: (text, bottom) for place, (text, bottom) in carried.items() if number <= bottom}
            carried |= {
                place: (row[place], bottom) for place, bottom in merges.get(number, ()) if 0 <= place < len(row)
            }
            for place, (text, _) in carried.items():
                row[place] = text
            yield row

    def _place(self, row: int) -> str:
        return f"sheet {quoted(self._sheet.name)}, row {self._header_row + row + 1}"


def _has_merges(path: Path) -> bool:
    return path.suffix.lower() != ".ods"  # the library cannot list those of an OpenDocument file


def _rows(sheet: Any) -> Iterator[list[str]]:
    """Every row from the sheet's first on, as text."""
    if sheet.start is not None:
        for row in sheet.iter_rows(preserve_errors=True):
            yield [_text(value) for value in row]


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, CellError):
        return "#N/A"
    if isinstance(value, float):
        text = number_text(value)
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text  # a stored number is never in doubt
    return str(value).upper() if isinstance(value, bool) else str(value)
