"""Prepares an .xlsx worksheet for calamine, the library that reads it, in two cases that calamine does not handle.

It reads a formula without a stored value as an empty cell. And it allocates the whole rectangle up to the last cell,
which takes gigabytes if a stray cell lies far from the table. Such a sheet is rewritten, in memory only.
"""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from mlrule_gui.data.cells import UNCALCULATED

_LONG_GAP = 100
"""More empty rows or columns in a run than this are skipped."""

_BLOCK = 1 << 18  # bytes

_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]+\d+)"')
_FORMULA_START = re.compile(rb"f(?<=[<:]f)[ >]")
_MAY_LACK_VALUE = re.compile(_FORMULA_START.pattern + rb"(?!(?:[^<]*</f>|[^<>]*/>)<v>[^<])")
_MERGE = re.compile(rb"""mergeCell(?<=[<:]mergeCell)\s+ref=["']([A-Z]+\d+):([A-Z]+\d+)""")
_FORMULA_CELL = re.compile(
    rb"<(?P<prefix>(?:\w+:)?)c\b(?P<attributes>[^<>]*)(?<!/)>\s*"
    rb"<(?:\w+:)?f\b[^<>]*?(?:/>|>(?P<formula>[^<]*)</[\w:]+>)\s*"
    rb"(?P<stored><(?:\w+:)?v\b[^<>]*?(?:/>|>(?P<value>[^<]*)</[\w:]+>))?\s*</(?:\w+:)?c>"
)
_FILLED_CELL = re.compile(rb'(<(?:\w+:)?c\b[^<>]*? r=")([A-Z]+\d+)(?="[^<>]*(?<!/)>)')


class Sheet(NamedTuple):
    """With the index in the file of each row and column that has been moved. All count from 0."""

    cells: Any  # calamine's sheet
    moved_rows: dict[int, int]
    moved_columns: dict[int, int]
    merges: list[tuple[tuple[int, int], tuple[int, int]]]  # each one's first and last cell, as row and column


def read_sheet(path: Path, name: str, parse: Callable[[Path | BytesIO], Any]) -> Sheet | None:
    """`parse` gives calamine's sheet. None for another format, and for a damaged file, which calamine reports."""
    try:
        with ZipFile(path) as archive, ThreadPoolExecutor(1) as pool:
            part = _part_of(archive, name)
            recalculates = bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml")))
            scattered = _is_scattered(archive, part)
            as_it_is = None if scattered else pool.submit(parse, path)  # most sheets need no change
            suspect, lacks_values, merges = _FORMULA_START if recalculates else _MAY_LACK_VALUE, False, []
            for block in _blocks(archive, part):  # calamine would parse the sheet again to list its merges
                lacks_values = lacks_values or bool(suspect.search(block))
                merges += [(_place(first), _place(last)) for first, last in _MERGE.findall(block)]
            blocks = original = list(_blocks(archive, part)) if scattered or lacks_values else []
            blocks = _mark_uncalculated(blocks, recalculates) if lacks_values else blocks
            blocks, rows, columns = _close_gaps(blocks) if scattered else (blocks, {}, {})
            if as_it_is and blocks == original:
                return Sheet(as_it_is.result(), rows, columns, merges)
            return Sheet(parse(_with_part(archive, part, blocks)), rows, columns, merges)
    except (BadZipFile, KeyError, ElementTree.ParseError, zlib.error):
        return None


def _place(reference: bytes) -> tuple[int, int]:
    row, column = xl_cell_to_rowcol(reference.decode())
    return row, column


def _part_of(archive: ZipFile, sheet: str) -> str:
    """The name of the sheet's XML file in the archive."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    ids = {each.get("name"): value for each in sheets for key, value in each.items() if key.endswith("}id")}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {link.get("Id"): link.attrib["Target"] for link in links}[ids[sheet]]
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _is_scattered(archive: ZipFile, part: str) -> bool:
    """Does the sheet span more cells than its XML has bytes? Then most are empty."""
    with archive.open(part) as file:
        dimension = _DIMENSION.search(file.read(1 << 12))
    row, column = _place(dimension[1]) if dimension else (0, 0)
    return bool((row + 1) * (column + 1) > archive.getinfo(part).file_size)


def _blocks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """The sheet's XML, some whole rows at a time: a search holds the GIL."""
    with archive.open(part) as file:
        rest = b""
        while more := file.read(max(_BLOCK, len(rest))):
            block = rest + more
            end = block.rfind(b"</row>")
            end = max(0, end if end >= 0 else block.rfind(b":row>"))
            yield block[:end]
            rest = block[end:]
        yield rest


def _mark_uncalculated(blocks: list[bytes], recalculates: bool) -> list[bytes]:
    """Put UNCALCULATED in each formula cell that has no stored value.

    Some libraries store 0 for every formula, and ask the spreadsheet program to recalculate. That is no value either.
    """
    cells = (cell for block in filter(_FORMULA_START.search, blocks) for cell in _FORMULA_CELL.finditer(block))
    placeholders = recalculates and all(cell["value"] in (None, b"", b"0") for cell in cells)
    suspect = _FORMULA_START if placeholders else _MAY_LACK_VALUE

    def mark(cell: re.Match[bytes]) -> bytes:
        is_empty_text = cell["stored"] and not cell["value"] and b't="str"' in cell["attributes"]
        if is_empty_text or (cell["value"] and not placeholders):
            return cell[0]
        place = re.search(rb' r="([A-Z]+)\d+"', cell["attributes"])
        own_column = rb"SUBTOTAL|\b%b\$?\d+:\$?%b\$?\d" % (place[1], place[1]) if place else b"SUBTOTAL"
        text = b"" if re.search(own_column, cell["formula"] or b"") else UNCALCULATED.encode()  # a total is no data
        prefix, reference = cell["prefix"], place[0] if place else b""
        return b'<%bc%b t="str"><%bv>%b</%bv></%bc>' % (prefix, reference, prefix, text, prefix, prefix)

    return [_FORMULA_CELL.sub(mark, block) if suspect.search(block) else block for block in blocks]


def _close_gaps(blocks: list[bytes]) -> tuple[list[bytes], dict[int, int], dict[int, int]]:
    """Move the cells beyond a long gap up to the others. Also gives the former index of each moved row and column."""
    places = {cell[2]: _place(cell[2]) for block in blocks for cell in _FILLED_CELL.finditer(block)}
    rows = _without_gaps(row for row, _ in places.values())
    columns = _without_gaps(column for _, column in places.values())

    def move(cell: re.Match[bytes]) -> bytes:
        row, column = places[cell[2]]
        return cell[1] + bytes(xl_rowcol_to_cell(rows[row], columns[column]), "ascii")

    moved_rows, moved_columns = ({new: old for old, new in axis.items() if new != old} for axis in (rows, columns))
    return [_FILLED_CELL.sub(move, block) for block in blocks], moved_rows, moved_columns


def _without_gaps(indices: Iterable[int]) -> dict[int, int]:
    """Each index's new value. The first one stays."""
    moved, skipped = dict[int, int](), 0
    ordered = sorted(set(indices))
    for previous, index in zip(ordered[:1] + ordered, ordered, strict=False):
        skipped += index - previous - 1 if index - previous > _LONG_GAP else 0
        moved[index] = index - skipped
    return moved


def _with_part(archive: ZipFile, part: str, blocks: list[bytes]) -> BytesIO:
    """A copy of the workbook with this XML for the sheet. The other sheets, and images, are left out."""
    copy = BytesIO()
    with ZipFile(copy, "w") as target:
        with target.open(part, "w", force_zip64=True) as sheet:
            sheet.writelines(blocks)
        for name in set(archive.namelist()) - {part}:
            if not name.startswith(("xl/worksheets/", "xl/media/")):
                target.writestr(name, archive.read(name))
    copy.seek(0)
    return copy
