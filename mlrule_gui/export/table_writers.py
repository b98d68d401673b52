"""Writes long tables as CSV or as a workbook. Arrow turns the cells into text, which is quick and frees the GIL."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from io import BytesIO
from typing import BinaryIO
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlrule_gui.data.watching import poll
from mlrule_gui.engine.learning import Control
from mlrule_gui.errors import InputError, require
from mlrule_gui.export import escaping

Block = Sequence[np.ndarray]
"""Some rows, as matrices that lie side by side. Each holds texts, or numbers that are blank where masked."""

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL = 1_048_575, 16_384, 32_767
CELLS = 100_000  # turned into text at once

_SHEET = "xl/worksheets/sheet1.xml"
_NOT_XML = r"[\x00-\x08\x0b-\x1f" + "\ufffe\uffff]"
_EXCEL_ESCAPE = "x[0-9A-Fa-f]{4}"  # follows an underscore, as in _x000D_


def write_csv(
    file: BinaryIO, names: Sequence[str], blocks: Iterable[Block], separator: str = ",", control: Control | None = None
) -> None:
    """UTF-8. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    needs_quotes = re.compile(f'["\r\n{separator}]')

    def escaped(text: str) -> str:
        text = escaping.spreadsheet(text)
        return '"' + text.replace('"', '""') + '"' if needs_quotes.search(text) else text

    def cells(matrix: np.ndarray) -> pa.Array:
        if matrix.dtype != object:
            return _numbers(matrix).fill_null("")
        return _rewritten(_texts(matrix), rf"^[^\pL\pN]|{needs_quotes.pattern}", escaped)

    file.write(f"{separator.join(map(escaped, names))}\r\n".encode())
    for block in _slices(blocks, len(names), control):
        parts = [_rows(cells(matrix), len(matrix), separator) for matrix in block]
        file.write(_content(_joined(_joined(*parts, separator=separator), "\r\n")))


def write_workbook(
    file: BinaryIO,
    title: str,
    widths: Mapping[str, int],
    rows: int,
    blocks: Iterable[Block],
    control: Control | None = None,
) -> None:
    """One sheet, with the columns that `widths` names. Texts are stored as text, so they need no apostrophe.

    XlsxWriter makes a call for each cell, so it writes only the header, and the rows are put into its XML.
    """
    from xlsxwriter.utility import xl_col_to_name

    if rows > EXCEL_ROWS or len(widths) > EXCEL_COLUMNS:
        raise InputError(f"A sheet holds {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns. Save as .csv instead.")
    letters = [xl_col_to_name(place) for place in range(len(widths))]
    with ZipFile(_header_only(title, widths, rows)) as empty, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in empty.namelist():
            if name != _SHEET:
                book.writestr(name, empty.read(name))
        start, tag, end = empty.read(_SHEET).partition(b"</sheetData>")
        start = re.sub(rb'<dimension ref="[^"]*', f'<dimension ref="A1:{letters[-1]}{rows + 1}'.encode(), start)
        with book.open(_SHEET, "w") as sheet:
            size = sheet.write(start) + len(tag + end)
            for xml in _xml_rows(_slices(blocks, len(widths), control), letters):
                size += len(xml)
                require(size < ZIP64_LIMIT, "The table is too large for a workbook. Save as .csv instead.")
                sheet.write(xml)
            sheet.write(tag + end)


def _header_only(title: str, widths: Mapping[str, int], rows: int) -> BytesIO:
    import xlsxwriter

    with xlsxwriter.Workbook(content := BytesIO(), {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, rows, len(widths) - 1)
        for place, (name, width) in enumerate(widths.items()):
            require(len(name) <= EXCEL_CELL, "A column's name is too long for Excel. Save as .csv instead.")
            sheet.set_column(place, place, width)
            if name.startswith("<r>") and name.endswith("</r>"):  # `write_string` would pass this on as raw XML
                sheet.write_rich_string(0, place, name[0], name[1], name[2:], bold)
            else:
                sheet.write_string(0, place, name, bold)
    return content


def _xml_rows(blocks: Iterable[Block], letters: list[str]) -> Iterator[pa.Buffer]:
    """From the sheet's second row on. An empty cell is left out."""
    starts, done = pa.array([f'<c r="{letter}' for letter in letters], pa.large_string()), 0
    for block in blocks:
        count, left, parts = len(block[0]), 0, []
        numbers = pa.array(np.arange(count) + done + 2).cast(pa.large_string())
        for matrix in block:
            rows, columns = np.indices(matrix.shape).reshape(2, -1)
            if matrix.dtype != object:
                value = '"><v>', _numbers(matrix), "</v></c>"
            elif (long := pc.index(pc.greater(pc.utf8_length(texts := _texts(matrix)), EXCEL_CELL), True).as_py()) < 0:
                texts = _rewritten(texts, f"[&<>]|{_NOT_XML}|_{_EXCEL_ESCAPE}", _xml_text)
                texts = pc.if_else(pc.equal(texts, ""), None, texts)
                value = '" t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>"
            else:
                row = done + rows[long] + 1
                raise InputError(f"Row {row:,} has a text that is too long for Excel. Save as .csv instead.")
            parts.append(_rows(_joined(starts.take(left + columns), numbers.take(rows), *value).fill_null(""), count))
            left += matrix.shape[1]
        yield _content(_joined('<row r="', numbers, '">', *parts, "</row>"))
        done += count


def _xml_text(text: str) -> str:
    text = re.sub(f"{_NOT_XML}|_(?={_EXCEL_ESCAPE})", lambda match: f"_x{ord(match[0]):04X}_", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _slices(blocks: Iterable[Block], width: int, control: Control | None) -> Iterator[Block]:
    step = max(1, CELLS // width)
    for block in blocks:
        for start in range(0, len(block[0]), step):
            poll(control)
            yield [matrix[start : start + step] for matrix in block]


def _texts(matrix: np.ndarray) -> pa.Array:
    return pa.array(matrix.ravel(), pa.large_string())


def _numbers(matrix: np.ndarray) -> pa.Array:
    """Row by row, as Python writes them. Blank ones and NaN are null."""
    values = np.ma.getdata(matrix).ravel()
    coded = pa.array(values, mask=np.ma.getmaskarray(matrix).ravel() | np.isnan(values)).dictionary_encode()
    return pa.array(list(map(str, coded.dictionary.to_pylist())), pa.large_string()).take(coded.indices)


def _rewritten(texts: pa.Array, pattern: str, rewrite: Callable[[str], str]) -> pa.Array:
    """Only the texts that hold the pattern go through Python."""
    found = pc.match_substring_regex(texts, pattern)
    if not found.true_count:
        return texts
    return pc.replace_with_mask(texts, found, pa.array(map(rewrite, texts.filter(found).to_pylist()), texts.type))


def _joined(*parts: pa.Array | str, separator: str = "") -> pa.Array:
    """Element by element; null where a part is."""
    typed = (pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in (*parts, separator))
    return pc.binary_join_element_wise(*typed)


def _rows(cells: pa.Array, rows: int, separator: str = "") -> pa.Array:
    """The cells of a matrix, joined within each row."""
    by_row = pa.LargeListArray.from_arrays(np.arange(rows + 1) * (len(cells) // rows), cells)
    return pc.binary_join(by_row, pa.scalar(separator, pa.large_string()))


def _content(texts: pa.Array) -> pa.Buffer:
    return _rows(texts, 1)[0].as_buffer()
