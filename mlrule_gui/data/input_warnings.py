"""What in new rows keeps a model's tests from ever holding: values that it never met, and empty columns."""

import warnings
from collections.abc import Iterable

import numpy as np

from mlrule_gui.data.cells import Cells, as_written, listed, quoted
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.table import UNSEEN, Table
from mlrule_gui.errors import InputWarning

_EXAMINED_ROWS = 1000  # the values are named from this many of the rows


def warn_of(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, InputWarning, stacklevel=3)


def unseen_warnings(name: str, cells: Cells, codes: np.ndarray) -> list[str]:
    """`codes` are those of the nominal column's `cells`."""
    if not len(rows := np.flatnonzero(codes == UNSEEN)):
        return []
    values = listed(list(dict.fromkeys(as_written(cells.take(rows[:_EXAMINED_ROWS])))))
    where = f"In {several(len(rows), 'row')}, {quoted(name)}"
    return [f"{where} has a value that the model never met, on which every test is false: {values}."]


def empty_warnings(table: Table, tested: Iterable[str]) -> list[str]:
    """A gap in a single row is no empty column."""
    if len(table) < 2 or (table.is_sparse and not np.isnan(table.matrix.data).any()):
        return []
    tested = (name for name in tested if name not in table.texts)  # "none of" holds for an empty text
    empty = [name for name in tested if np.isnan((values := table.values(name))[0]) and np.isnan(values).all()]
    return [f"Tested by the model but empty in every row, so every test is false: {listed(empty)}."] if empty else []
