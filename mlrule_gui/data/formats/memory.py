"""DataFrames, arrays and sparse matrices. Typed columns are taken as they are, and text is read as in a file."""

import json
from collections.abc import Iterable, Sequence
from datetime import time, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype, is_complex_dtype, is_datetime64_any_dtype, is_integer_dtype, is_numeric_dtype
from scipy import sparse

from mlrule_gui.data.cells import Cells, cell_text, from_texts, quoted
from mlrule_gui.data.column_names import named_like_id
from mlrule_gui.data.float32 import as_float64
from mlrule_gui.data.formats.source import Source, Watch
from mlrule_gui.data.row_counter import counts_rows
from mlrule_gui.engine.limits import check_size
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError

KINDS_ATTRIBUTE = "mlrule_kinds"
"""The key in a frame's `attrs` for the kinds that its dtypes cannot show."""

_LISTS = list | tuple | set | frozenset | np.ndarray
_NUMBERS = {"floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty"}


def names_of(frame: Any) -> list[str] | None:
    """A frame's column names, unless they are only its positions."""
    if not isinstance(frame, pd.DataFrame) or is_integer_dtype(frame.columns.dtype):
        return None
    return [str(name) for name in frame.columns.tolist()]


def as_array(values: Any, what: str) -> Any:
    """Frames and sparse matrices as they are, and anything else as an array in which numbers stay numbers."""
    if isinstance(values, pd.DataFrame | pd.Series) or sparse.issparse(values):
        return values
    if isinstance(values, pd.Categorical):
        return pd.Series(values)
    if isinstance(values, list) and values and isinstance(values[0], dict):
        return pd.DataFrame(values)
    if hasattr(values, "to_pandas"):
        return values.to_pandas()
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"The rows of {what} differ in length.") from None
    return np.array(values, dtype=object) if array.dtype.kind == "U" and isinstance(values, list | tuple) else array


class InMemory(Source):
    table: Table

    def __init__(self, X: Any, names: Sequence[str] | None = None, labels: int = 0) -> None:
        """`names` replace x0, x1 and so on for columns that have none. The `labels` count towards the limits."""
        super().__init__(Path("X"))
        X = as_array(X, "X")
        if X.ndim != 2:
            raise InputError(f"X must be rows × features, but is {X.ndim}-dimensional. Reshape your data.")
        self.rows, width = X.shape
        self.is_frame = isinstance(X, pd.DataFrame)
        self.is_sparse = sparse.issparse(X) or (self.is_frame and any(map(_stays_sparse, X.dtypes)))
        stored = X.nnz if sparse.issparse(X) else 0 if self.is_sparse else self.rows * width
        check_size(rows=self.rows, features=width, labels=labels, stored=stored)
        header = names_of(X) or names or _unnamed(width)[0]
        if len(header) != width:
            raise InputError(f"X has {width} features, but the model is expecting {len(header)} features as input.")
        if self.is_frame or names:
            self.name_columns(header, "columns")
        else:
            self.names = list(header)
        self._whole: set[str] = set()
        if self.is_frame or X.dtype.kind not in "fiub":
            self.table = self._from_frame(X if self.is_frame else pd.DataFrame(X))
        else:
            columns = tuple(map(Column, self.names)) if names else _unnamed(width)[1]
            self.table = Table(columns, _canonical(X) if self.is_sparse else as_float64(X))

    def load(self, watch: Watch, limit: int | None = None) -> None:
        watch(self.rows)

    def _place(self, row: int) -> str:
        return f"row {row}"

    def may_be_id(self, name: str) -> bool:
        """Categories and floats are declared features."""
        return self.is_frame and (name not in self.table.index or name in self._whole)

    def _from_frame(self, frame: pd.DataFrame) -> Table:
        if frame.shape[1] and not self.is_sparse and all(dtype == np.float64 for dtype in set(frame.dtypes)):
            return Table(tuple(map(Column, self.names)), np.asfortranarray(frame.to_numpy()))
        columns: list[Column] = []
        vectors: list[Any] = []  # dense, or as the rows and values that are stored
        for name, (_, series) in zip(self.names, frame.items(), strict=True):
            if self.is_sparse and _stays_sparse((array := series.array).dtype):
                columns.append(Column(name))
                vectors.append((array.sp_index.to_int_index().indices, as_float64(array.sp_values)))
            elif typed := _typed(name, series):
                column, values = typed
                columns.append(column)
                vectors.append((stored := np.flatnonzero(values), values[stored]) if self.is_sparse else values)
                if is_integer_dtype(series.dtype) and (named_like_id(name) or counts_rows(values)):
                    self._whole.add(name)
                    self._columns[name] = pa.chunked_array([pa.array(series.to_numpy(object, na_value=None))])
            else:
                self._columns[name] = self._text_cells(name, series)
        if not self.is_sparse:
            return Table(tuple(columns), np.array(vectors, dtype=np.float64).reshape(len(columns), self.rows).T)
        ends = np.cumsum([0, *(len(rows) for rows, _ in vectors)])
        check_size(stored=int(ends[-1]))
        rows, values = (np.concatenate(part) for part in zip(*vectors, strict=True))
        by_column = sparse.csc_array((values.astype(np.float64), rows, ends), shape=(self.rows, len(columns)))
        return Table(tuple(columns), _canonical(by_column))

    def _text_cells(self, name: str, series: pd.Series) -> Cells:
        """Lists, tuples and sets become the text of a JSON array."""
        first = next(iter(series.dropna()), None) if series.dtype.kind == "O" else None
        if isinstance(first, _LISTS):
            self.hints[name] = "list"
            series = pd.Series(
                [_json_array(cell) if isinstance(cell, _LISTS) else cell for cell in series], dtype=object
            )
        elif isinstance(first, time | timedelta):
            self.hints[name] = "time" if isinstance(first, time) else "duration"
        return text_cells(series)


def _json_array(items: Iterable[Any]) -> str:
    texts = [cell_text(item) for item in items if item is not None]
    return json.dumps(sorted(texts) if isinstance(items, set | frozenset) else texts, ensure_ascii=False)


def as_features(X: Any, name: str | None = None) -> Any:
    """As `as_array`, but a Series or a list of texts becomes a frame with one column of words."""
    X = as_array(X, "X")
    if X.ndim != 1 or sparse.issparse(X) or infer_dtype(X) != "string":
        return X
    name = name or str(getattr(X, "name", None) or "text")
    frame = pd.DataFrame({name: X})
    frame.attrs[KINDS_ATTRIBUTE] = {name: "words"}
    return frame


def text_cells(series: pd.Series) -> Cells:
    values, missing = series.to_numpy(object), series.isna().to_numpy()
    if infer_dtype(values) == "string":
        return pa.chunked_array([pa.array(values, pa.string(), mask=missing)])
    for value in values:
        if isinstance(value, dict | list | set | np.ndarray):
            raise TypeError(f"Each cell of the argument must be a string or a number, not a {type(value).__name__}.")
    return from_texts([None if gap else cell_text(value) for value, gap in zip(values, missing, strict=True)])


def _typed(name: str, series: pd.Series) -> tuple[Column, np.ndarray] | None:
    """The column and its values, unless it is text."""
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.CategoricalDtype):
        categories, codes = series.dtype.categories, series.array.codes
        values = tuple(map(cell_text, categories.to_numpy() if categories.dtype == np.float32 else categories.tolist()))
        return Column(name, "nominal", values), np.where(codes < 0, np.nan, codes)
    if is_complex_dtype(series.dtype):
        raise InputError(f"Complex data not supported, as in column {quoted(name)}.")
    if is_datetime64_any_dtype(series.dtype):
        moments = pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy().astype("datetime64[s]")
        return Column(name, "date"), np.where(np.isnat(moments), np.nan, moments.astype(np.int64))
    if series.dtype.kind == "m":
        return Column(name, "duration"), series.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
    if is_numeric_dtype(series.dtype) or (series.dtype == object and infer_dtype(series) in _NUMBERS):
        return Column(name), _numbers(series)
    return None


def _numbers(series: pd.Series) -> np.ndarray:
    if series.dtype == object:  # as from a frame of mixed types
        series = pd.Series([float(str(x)) if isinstance(x, np.float32) else x for x in series], dtype=object)
    is_float32 = series.dtype.kind == "f" and series.dtype.itemsize == 4
    return as_float64(series.to_numpy(np.float32 if is_float32 else np.float64, na_value=np.nan))


def _stays_sparse(dtype: Any) -> bool:
    """Only zeros can be left out of a table."""
    return (
        isinstance(dtype, pd.SparseDtype)
        and dtype.kind in "fiub"
        and pd.notna(dtype.fill_value)
        and not dtype.fill_value
    )


@lru_cache(maxsize=1)
def _unnamed(width: int) -> tuple[tuple[str, ...], tuple[Column, ...]]:
    names = tuple(f"x{place}" for place in range(width))
    return names, tuple(map(Column, names))


def _canonical(given: Any) -> sparse.csr_array:
    matrix = sparse.csr_array(given, dtype=np.float32 if given.dtype == np.float32 else np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.data = as_float64(matrix.data)
    matrix.eliminate_zeros()
    check_size(stored=matrix.nnz)
    return matrix
