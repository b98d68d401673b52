"""Small files for the readers' tests, and a plain view of what was read."""

import numpy as np

from mlrule_gui.engine.phrases import date_text
from mlrule_gui.engine.table import UNSEEN

HEADER = ["id", "opened", "region", "amount", "urgent", "billing"]
ROWS = [
    ["T1", "2024-01-05", "Europe", "1234.5", "1", "0"],
    ["T2", "2024-02-15", "Asia", "12.25", "0", "1"],
    ["T3", "2024-03-25", "Europe", "", "1", "1"],
    ["T4", "2024-03-02", "Zürich", "-9.75", "0", "0"],
]
LABELS = ["urgent", "billing"]
TICKETS = {
    "opened": ["2024-01-05", "2024-02-15", "2024-03-25", "2024-03-02"],
    "region": ["Europe", "Asia", "Europe", "Zürich"],
    "amount": [1234.5, 12.25, None, -9.75],
    "labels": ["10", "01", "11", "00"],
    "id": ["T1", "T2", "T3", "T4"],
}


def csv_text(rows=(HEADER, *ROWS), separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def cells(table, name):
    column = table.column(name)
    if column.holds_text:
        return list(table.texts[name].cells)

    def shown(value):
        if np.isnan(value):
            return None
        if column.kind == "nominal":
            return "unseen" if value == UNSEEN else column.values[int(value)]
        return date_text(value) if column.kind == "date" else float(value)

    return [shown(value) for value in table.values(name)]


def label_rows(data):
    return ["".join(map(str, row)) if known else None for row, known in zip(data.truth, data.known, strict=True)]


def contents(data):
    features = {column.name: cells(data.table, column.name) for column in data.table.columns}
    return features | {"labels": label_rows(data)} | {name: list(values) for name, values in data.passed.items()}
