"""Cells for pasting into a spreadsheet."""

import csv
import io
from collections.abc import Iterable

from mlrule_gui.export.escaping import spreadsheet


def cells_text(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, dialect="excel-tab", lineterminator="\n").writerows(map(spreadsheet, row) for row in rows)
    return text.getvalue()
