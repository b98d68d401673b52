"""Tables as plain text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from mlrule_gui.export.escaping import printable

_NUMBER = re.compile(r"[-−+<>]?[0-9][0-9,. %±×–]*|–|")


def table_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Plain columns, with numbers to the right."""
    lines = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    columns = list(zip(*lines, strict=True))
    widths = [max(map(text_width, column)) for column in columns]
    to_right = [all(_NUMBER.fullmatch(cell) for cell in column[1:]) for column in columns]
    for line in lines:
        paddings = [" " * (width - text_width(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (
            padding + cell if right else cell + padding
            for cell, padding, right in zip(line, paddings, to_right, strict=True)
        )
        yield "  ".join(cells).rstrip()


def text_width(text: str) -> int:
    """In a terminal's columns."""
    return len(text) + sum(unicodedata.east_asian_width(sign) in "WF" for sign in text if not sign.isascii())
