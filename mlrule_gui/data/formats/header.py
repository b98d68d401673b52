"""Finds the header among a table's first rows: below titles, and with its further rows of options or units."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mlrule_gui.data.cells import MISSING_WORDS, fold, tidy
from mlrule_gui.data.dates import looks_like_date
from mlrule_gui.data.numbers import looks_like_number
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.times import looks_like_time

SEARCHED_ROWS = 60
MAX_HEADER_ROWS = 20
_GUESSED_HEADER_ROWS = 4
_JUDGED_COLUMNS = 50
_ENOUGH_SIGNS = 3

_DASHES = " -–—="

Rows = Sequence[Sequence[str]]


class Heading(NamedTuple):
    """What the header says about one column."""

    name: str
    question: str = ""  # the cell that spans this column and its neighbours, in a header of two rows


def expected_in(row: Sequence[str], expected: set[str]) -> int:
    """How many of the folded names the row holds."""
    return len(expected.intersection(map(fold, row))) if expected else 0


def is_value(text: str) -> bool:
    """A number, a date or a time, as opposed to words."""
    return looks_like_number(text) or looks_like_date(text) or looks_like_time(text)


def find_names_row(rows: Rows, expected: set[str]) -> int:
    """The index of the row with most of the expected names, or else of the first that spans the table."""
    filled = [len(set(map(str.strip, row)) - {""}) for row in rows]
    spans = [len(row) - list(map(str.strip, row)).count("") for row in rows]
    usual = sorted(span for span in spans if span) or [0]
    width = usual[len(usual) * 3 // 4]
    if rows and filled[0] >= width - 1 and expected_in(rows[0], expected) == len(expected) > 0:
        return 0
    found = [expected_in(row, expected) for row in rows]
    if any(found):  # a title or a group name may repeat an expected name
        best = [index for index, count in enumerate(found) if count == max(found)]
        index = next((index for index in best if filled[index] >= width - 1), best[0])
        return best[0] if _recurs(rows[index], rows[index + 1 :]) else index
    first = next((index for index, count in enumerate(filled) if count > 0.6 * width), 0)
    for index in range(first, len(rows)):
        row = rows[index][:_JUDGED_COLUMNS]
        has_numbers = any(map(looks_like_number, row)) and filled[index] >= width - 1
        if index > first and (has_numbers or _recurs(row, rows[index + 1 :])):
            break  # the data has begun
        nameless_index = bool(row) and not row[0].strip()
        if filled[index] + nameless_index >= width:
            return index
    return first


def header_extent(rows: Rows, index: int, options: ReadOptions, usual: ReadOptions) -> range:
    """The rows of the header that includes `rows[index]`, where the options do not give them."""
    if options.header_rows != 1 and not options.header_row and index and _completes(rows[index - 1], rows[index]):
        index -= 1
    if options.header_rows:
        return range(index, index + options.header_rows)
    end = index + 1
    candidates = [
        other for other in range(end, min(index + MAX_HEADER_ROWS, len(rows))) if "".join(rows[other]).strip()
    ]
    for other in candidates[:-1][: _GUESSED_HEADER_ROWS - 1]:  # the last row at least is data
        needed = 1 if other < index + (usual.header_rows or 1) else _ENOUGH_SIGNS
        if _signs_of_header(rows[index], rows[other], rows[other + 1 :]) < needed:
            break
        end = other + 1
    return range(index, end)


def headings(header: Rows) -> list[Heading]:
    """A column has its name from the first row. Under a cell that spans several, it has it from the second."""
    upper = [tidy(cell) for cell in header[0]]
    second = next((row for row in header[1:] if "".join(row).strip(_DASHES)), [])
    lower = [tidy(cell) for cell in _padded(second, len(upper))]
    found = [Heading(name or below) for name, below in zip(upper, lower, strict=True)]
    for span in _spans(upper, lower):
        found[span.start : span.stop] = [Heading(lower[place], upper[span.start]) for place in span]
    return found


def unique_names(columns: Sequence[Heading]) -> list[str]:
    """An option that several questions have is told apart by its question."""
    counts = Counter(column.name for column in columns)
    return [f"{question}: {name}" if question and counts[name] > 1 else name for name, question in columns]


def _spans(upper: Sequence[str], lower: Sequence[str]) -> list[range]:
    """The runs of columns under one cell, which is written above the first of them or above each."""
    runs: list[range] = []
    for place, (name, below) in enumerate(zip(upper, lower, strict=True)):
        if below and runs and runs[-1].stop == place and name in ("", upper[runs[-1].start]):
            runs[-1] = range(runs[-1].start, place + 1)
        elif below and name:
            runs.append(range(place, place + 1))
    return [run for run in runs if len(run) > 1 and len({lower[place] for place in run}) == len(run)]


def _completes(above: Sequence[str], row: Sequence[str]) -> bool:
    """Does the row leave columns unnamed or named alike, and does the row above it settle that?"""
    above, names = _padded(above, len(row)), [cell.strip() for cell in row]
    both = headings([above, row])
    if not any(column.question for column in both) or any(map(is_value, above[:_JUDGED_COLUMNS])):
        return False
    completed = [name for name in unique_names(both) if name]
    return len(set(completed)) == len(completed) > len(set(names) - {""})


def _signs_of_header(names: Sequence[str], row: Sequence[str], below: Rows) -> int:
    """The weight of the evidence that a row under the names is no data. One cell that is like data makes it 0."""
    names, row = [tidy(name) for name in names], [tidy(cell) for cell in _padded(row, len(names))]
    if not "".join(row).strip(_DASHES):  # a rule under the names, or "no unit"
        return _ENOUGH_SIGNS
    spanned = {place for span in _spans(names, row) for place in span}
    signs = 0
    for place in [place for place, cell in enumerate(row) if fold(cell) not in MISSING_WORDS | {""}][:_JUDGED_COLUMNS]:
        cell = row[place]
        values = [other[place].strip() for other in below if place < len(other) and other[place].strip()]
        if is_value(cell) or (cell in values and place not in spanned and len(set(values)) > 1):
            return 0
        if place in spanned and not names[place] and set(values) <= {cell}:
            signs += _ENOUGH_SIGNS if values else 0  # an option, which the rows repeat where it is ticked
        elif _squeezed(cell) == _squeezed(names[place]) or 2 * sum(map(is_value, values)) >= len(values) > 0:
            signs += 2  # the name again, or words above numbers
        elif cell not in values and values and 5 * len(set(values)) <= len(values):
            signs += 1  # none of the column's few categories
    return signs


def _recurs(row: Sequence[str], below: Rows) -> bool:
    """Do most of the row's cells occur again in their columns?"""
    filled = [(place, cell) for place, cell in enumerate(row[:_JUDGED_COLUMNS]) if cell.strip()]
    again = sum(any(cell in other[place : place + 1] for other in below if other != row) for place, cell in filled)
    return 2 * again > len(filled)


def _squeezed(text: str) -> str:
    return fold(text).replace(" ", "").replace("_", "")


def _padded(row: Sequence[str], width: int) -> list[str]:
    return [*row, *[""] * width][:width]
