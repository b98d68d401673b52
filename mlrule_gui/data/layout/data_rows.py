"""Leaves out the rows that are no data: empty ones, repeats of the header, totals, and notes under the table."""

import re

import numpy as np
import pyarrow.compute as pc

from mlrule_gui.data.cells import MISSING_WORDS, CellError, Cells, as_written, blank, fold, quoted
from mlrule_gui.data.formats.header import is_value
from mlrule_gui.data.formats.source import Source
from mlrule_gui.data.formats.spreadsheet import MAX_FOOTER_ROWS, Spreadsheet
from mlrule_gui.data.locale import Locale
from mlrule_gui.data.numbers import plain_numbers
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.plurals import several
from mlrule_gui.errors import InputError

_TOTAL = re.compile(r"(grand |overall )?(totals?|sum|summe|gesamt|totaal|totale):?")
_SUMMARY = re.compile(rf"{_TOTAL.pattern}|(average|mean|median|count|mittelwert):?")
_COMPARED_ROWS = 200
_NAME_WORDS = 3  # a column with longer cells holds sentences, among which a note does not stand out


def keep_data_rows(source: Source, options: ReadOptions, keep_blank: bool = False) -> None:
    """Some rows must remain. With `keep_blank`, a row of bare separators is a row of missing values."""
    if isinstance(source, Spreadsheet) and source.rows:
        filled = _filled_rows(source)
        keep = filled | keep_blank
        source.dialect["skip_notes"] = options.skip_notes is not False
        if options.skip_notes is not False:
            keep[_header_repeats(source)] = False
            if (start := _footer_start(source, filled)) is not None:
                first = quoted(next(filter(str.strip, _texts(source, start, 1)[0])))
                rows = several(int(filled[start:].sum()), "row")
                source.notes.append(f"Taken for notes under the table, and left out: {rows} from {first} on.")
                keep[start:] = filled[start:] = False
        if misfits := [error for row, error in source.misfits.items() if keep[row]]:
            raise misfits[0]
        if filled.any() and _is_total(source, last := int(np.flatnonzero(filled)[-1])):
            keep[last:] = False
            source.notes.append("The last row holds totals, and is left out.")
        if not keep.all():
            source.keep_rows(np.flatnonzero(keep))
    if not source.rows:
        raise InputError(f"{source.path.name} has column names, but no rows.")


def _filled_rows(source: Source) -> np.ndarray:
    empty = np.arange(source.rows)
    for cells in map(source.cells, source.names):
        if len(empty):
            empty = empty[blank(cells if len(empty) == source.rows else cells.take(empty))]
    filled = np.ones(source.rows, bool)
    filled[empty] = False
    return filled


def _header_repeats(source: Spreadsheet) -> np.ndarray:
    """The rows that hold the column names again, as where two exports were pasted together."""
    rows, names = np.arange(source.rows), source.written_names
    for name in names:
        if len(rows):
            cells = source.cells(name) if len(rows) == source.rows else source.cells(name).take(rows)
            rows = rows[pc.equal(cells, names[name]).fill_null(False).to_numpy(zero_copy_only=False)]
    if len(names) < 2 or not len(rows):
        return rows[:0]
    source.notes.append(f"Rows that repeat the column names, left out: {len(rows):,}.")
    return rows


def _texts(source: Source, start: int, count: int) -> np.ndarray:
    """Rows × columns of text."""
    return np.column_stack([as_written(source.cells(name).slice(start, count)) for name in source.names])


def _footer_start(source: Spreadsheet, filled: np.ndarray) -> int | None:
    """The first of the notes and summaries that end the table."""
    if len(source.names) < 2 or not filled.any():
        return None
    last = int(np.flatnonzero(filled)[-1])
    if last not in source.misfits and not any(blank(source.cells(name).slice(last, 1))[0] for name in source.names):
        return None
    count = min(last + 1, max(2 * MAX_FOOTER_ROWS, min(_COMPARED_ROWS, 100_000 // len(source.names))))
    offset = last + 1 - count
    texts = _texts(source, offset, count)
    rows = [row for row in range(count) if filled[offset + row]]
    cells = {row: [(place, text.strip()) for place, text in enumerate(texts[row]) if text.strip()] for row in rows}
    gaps = {row for row in rows[1:] if not filled[offset + row - 1] or offset + row in source.after_empty_line}

    def is_note(row: int, above: list[int]) -> bool:
        """Is its first cell foreign to the column, and is the row set apart from the data `above`?"""
        place, text = cells[row][0]
        column = [value for other in above if (value := texts[other, place].strip())]
        if text in column or (is_value(text) and not re.search(r"\d [^\W\d]{3}", text)):  # `200 rows` is no number
            return False
        if _SUMMARY.fullmatch(fold(text)):
            figures = all(is_value(other) or fold(other) in MISSING_WORDS for _, other in cells[row][1:])
            return figures and len(cells[row]) < len(source.names)
        among_values = 2 * sum(map(is_value, column)) > len(column) and not is_value(text)
        is_short = offset + row in source.misfits or len(cells[row]) < min(len(cells[other]) for other in above)
        if above[-1] not in gaps and any(above[-1] < gap <= row for gap in gaps):
            return is_short and (among_values or not re.fullmatch(r"\S*\d\S*", text))  # that would be an id
        most_words = max((len(value.split()) for value in column), default=0)
        is_wordier = most_words <= _NAME_WORDS and len(text.split()) > most_words + 1
        return is_short and len(cells[row]) == 1 and " " in text and (among_values or is_wordier)

    for rank in range(max(1, len(rows) - MAX_FOOTER_ROWS), len(rows)):
        if all(is_note(row, rows[:rank]) for row in rows[rank:]):
            only_totals = rank == len(rows) - 1 and _TOTAL.fullmatch(fold(cells[rows[rank]][0][1]))
            return None if only_totals else offset + rows[rank]
    return None


def _is_total(source: Source, row: int) -> bool:
    """Does the row begin with a word such as Total, which is no value of that column, and have gaps or sums?"""
    texts = dict(zip(source.names, _texts(source, row, 1)[0], strict=True))
    name, word = next(((name, text) for name, text in texts.items() if text), ("", ""))
    if row < 2 or not _TOTAL.fullmatch(fold(word)) or word in as_written(source.cells(name).slice(0, row)[:10_000]):
        return False
    return not all(texts.values()) or any(_ends_in_sum(source.cells(name).slice(0, row + 1)) for name in texts)


def _ends_in_sum(cells: Cells) -> bool:
    try:
        numbers = plain_numbers(cells, Locale())
    except CellError:
        return False
    return numbers is not None and bool(numbers[-1] and np.isclose(np.nansum(numbers[:-1]), numbers[-1], rtol=1e-3))
