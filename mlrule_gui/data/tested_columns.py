"""Reads only the tested columns of rows in memory, so that predicting costs nothing for all the others."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlrule_gui.data.cells import BLANKS, cell_text, objects, tidy
from mlrule_gui.data.float32 import as_float64
from mlrule_gui.data.formats.memory import InMemory, as_array, as_features
from mlrule_gui.data.frames import header_for_model, read_table, widened
from mlrule_gui.data.input_warnings import empty_warnings, warn_of
from mlrule_gui.data.locale import GROUPED, Locale
from mlrule_gui.data.new_rows import locate_columns
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.limits import check_size
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.engine.texts import Texts
from mlrule_gui.errors import InputError

FEW_ROWS = 100  # up to here, reading cell by cell is quicker than setting up each column
FEW_CELLS = 1 << 17  # up to here, making a sparse matrix dense is quicker than picking its columns

_NUMBERS = {float, int, np.float64, np.int64}
_NUMERAL = re.compile(rf"(?!{GROUPED}$)-?[0-9]+([.][0-9]+)?")
_ISO_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}(:[0-9]{2})?)?")
_EPOCH, _SECOND = datetime(1970, 1, 1), timedelta(seconds=1)


class TestedColumns:
    """Of a model with these `columns`. An array has `width` columns, which had these `names` in training, if any."""

    __test__ = False

    def __init__(
        self,
        columns: Sequence[Column],
        tested: tuple[Column, ...],
        names: Sequence[str] | None,
        width: int,
        options: ReadOptions,
    ) -> None:
        self.columns, self.tested, self.names, self.width, self.options = columns, tested, names, width, options
        self._keys = [column.name for column in tested]
        self._all_numeric = all(column.kind == "numeric" for column in tested)
        self._has_untested_dates = any(column.kind == "date" and column not in tested for column in columns)
        self._cell_readers = [_cell_reader(column, column.name in options.units) for column in tested]
        self._array_places = self._locate(pd.RangeIndex(width))
        self._last_frame = pd.RangeIndex(width), self._array_places

    def table(self, X: Any) -> Table | None:
        """None where all of X must be read: to name a fault, or to settle how it writes numbers or dates."""
        try:
            if (picked := self._picked(X)) is None:
                return None
            check_size(rows=picked.shape[0])
            picked = widened(picked) if self.options.widen_float32 else picked
            if (table := self._plain_table(picked)) is not None:
                warnings = empty_warnings(table, self._keys)
            else:
                picked = picked.set_axis(self._keys, axis=1) if isinstance(picked, pd.DataFrame) else picked
                table, warnings, locale = read_table(picked, self.tested, self.tested, self._keys, self.options)
                if self._others_may_settle(X, locale):
                    return None
        except InputError:
            return None
        warn_of(warnings)
        return table

    def _others_may_settle(self, X: Any, locale: Locale) -> bool:
        """Whether an untested column could change how a text such as `03/04/2025` or `1.234` has been read."""
        if locale.day_first.was_needed and self._has_untested_dates:
            return True
        if not locale.decimal.was_needed:
            return False
        if self.options.decimal == "," or not isinstance(X, list):
            return True
        cells = (cell for row in X for cell in (row.values() if isinstance(row, dict) else row))
        return any(isinstance(cell, str) and "," in cell for cell in cells)

    def _picked(self, X: Any) -> Any:
        """The tested columns in their order, as a frame, an array or a sparse matrix."""
        if isinstance(X, list | tuple) and X and (rows := self._picked_rows(X)) is not None:
            return rows
        X = as_features(X, self.columns[0].name) if len(self.columns) == 1 else as_array(X, "X")
        if isinstance(X, pd.DataFrame):
            header, places = self._last_frame
            if not X.columns.equals(header):
                self._last_frame = _, places = X.columns, self._locate(X.columns)
            return X.take(places, axis=1)
        if X.ndim != 2 or X.shape[1] != self.width:
            return None
        if not sparse.issparse(X):
            return X[:, self._array_places]
        if math.prod(X.shape) > FEW_CELLS:
            return (X if X.format == "csc" else X.tocsr())[:, self._array_places]
        if X.format in ("lil", "dok") and X.shape[0] == 1:  # their cells are Python objects
            return np.array([[X[0, place] for place in self._array_places]], X.dtype)
        return X.toarray()[:, self._array_places]

    def _picked_rows(self, rows: Sequence[Any]) -> Any:
        """Of dicts, of lists, or of the texts of a model's only column."""
        if len(self.columns) == 1 and all(isinstance(row, str) for row in rows):
            picked = [[row] * len(self.tested) for row in rows]
        elif all(isinstance(row, list | tuple) and len(row) == self.width for row in rows):
            places = self._array_places.tolist()
            picked = [[row[place] for place in places] for row in rows]
        elif all(isinstance(row, dict) for row in rows):
            if not self._keys or not all(any(key in row for row in rows) for key in self._keys):
                return None
            picked = [[row.get(key) for key in self._keys] for row in rows]
        else:
            return None
        cells = (cell for row in picked for cell in row)
        if self.options.widen_float32:
            cells = (float(cell) if isinstance(cell, np.float32) else cell for cell in cells)
        return np.fromiter(cells, object, len(rows) * len(self.tested)).reshape(len(rows), len(self.tested))

    def _locate(self, header: pd.Index) -> np.ndarray:
        """Each tested column's place among these."""
        empty = np.empty((0, len(header)))
        source = InMemory(empty, header_for_model(header, self.columns, self.names, self.width))
        present, _ = locate_columns(source, self.columns, self.tested)
        places = {present[name].name: place for place, name in enumerate(source.names) if name in present}
        return np.array([places[key] for key in self._keys], dtype=np.intp)

    def _plain_table(self, picked: Any) -> Table | None:
        """None unless each cell is a number, a date or a text as the model has them, or a gap."""
        if isinstance(picked, pd.DataFrame):
            if len(picked) > FEW_ROWS:
                return None
            dtypes = set(picked.dtypes.tolist())
            if len(dtypes) > 1 and any(dtype.kind == "f" and dtype != np.float64 for dtype in dtypes):
                return None  # among other values, a 32-bit float would lose its shortest decimal
            picked = picked.to_numpy(None if dtypes == {np.dtype(np.float32)} else object)
        if sparse.issparse(picked) or picked.dtype.kind not in "fiubOU":
            return None
        if picked.dtype.kind in "fiub":
            picked = as_float64(picked)
            if self._all_numeric:
                return Table(self.tested, picked)
        if len(picked) > FEW_ROWS:
            return None
        matrix, texts = np.empty(picked.shape, order="F"), {}
        try:
            for j, (column, cells) in enumerate(zip(self.tested, picked.T.tolist(), strict=True)):
                values = list(map(self._cell_readers[j], cells))
                if column.holds_text:
                    texts[column.name] = Texts(column.kind, objects(values))
                matrix[:, j] = texts[column.name].checksums() if column.holds_text else values
        except LookupError:
            return None
        return Table(self.tested, matrix, texts)


def _cell_reader(column: Column, has_unit: bool) -> Callable[[Any], Any]:
    """It raises `LookupError` for a cell that needs more than a glance."""
    if column.kind == "nominal":
        return partial(_code, {value: code for code, value in enumerate(column.values) if tidy(value) not in BLANKS})
    number = _number if has_unit else _number_or_numeral
    return {"numeric": number, "date": _date, "words": _text, "list": _text}.get(column.kind, _gap)


def _gap(cell: Any) -> float:
    if cell is None or cell is pd.NA or (isinstance(cell, float) and math.isnan(cell)):
        return math.nan
    raise LookupError


def _number(cell: Any) -> float:
    return cell if type(cell) in _NUMBERS or type(cell) is bool else _gap(cell)


def _number_or_numeral(cell: Any) -> float:
    return float(cell) if isinstance(cell, str) and _NUMERAL.fullmatch(cell) else _number(cell)


def _code(codes: dict[str, int], cell: Any) -> float:
    is_written = isinstance(cell, str) or type(cell) in _NUMBERS
    return codes[text] if is_written and (text := cell_text(cell)) else _gap(cell)


def _date(cell: Any) -> float:
    if isinstance(cell, str) and _ISO_DATE.fullmatch(cell):
        with suppress(ValueError):
            cell = datetime.fromisoformat(cell)
    return (cell - _EPOCH) // _SECOND if isinstance(cell, datetime) and cell.tzinfo is None else _gap(cell)


def _text(cell: Any) -> str:
    return cell if isinstance(cell, str) else cell_text(_gap(cell))
