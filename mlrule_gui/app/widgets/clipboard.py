"""Cells for pasting into a spreadsheet."""

import csv
import io
from collections.abc import Iterable


def cells_text(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, dialect="excel-tab", lineterminator="\n").writerows(rows)
    return text.getvalue()
