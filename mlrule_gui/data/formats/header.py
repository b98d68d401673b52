"""Finds the row of column names under titles, export details and rows of group names."""

from collections.abc import Sequence

from mlrule_gui.data.cells import fold
from mlrule_gui.data.numbers import looks_like_number

SEARCHED_ROWS = 60


def expected_in(row: Sequence[str], expected: set[str]) -> int:
    """How many of the folded names the row holds."""
    return len(expected.intersection(map(fold, row))) if expected else 0


def find_header(rows: Sequence[Sequence[str]], expected: set[str]) -> int:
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
        return next((index for index in best if filled[index] >= width - 1), best[0])
    first = next((index for index, count in enumerate(filled) if count > 0.6 * width), 0)
    for index in range(first, len(rows)):
        nameless_index = bool(rows[index]) and not rows[index][0].strip()
        if any(map(looks_like_number, rows[index][:50])) and filled[index] >= width - 1 and index > first:
            break  # the data has begun
        if filled[index] + nameless_index >= width:
            return index
    return first
