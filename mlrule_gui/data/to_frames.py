"""A Dataset's features and labels as DataFrames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlrule_gui.data.formats.memory import KINDS_ATTRIBUTE
from mlrule_gui.engine.table import Column, Table


def features_frame(table: Table) -> pd.DataFrame:
    """Floats, categoricals, texts, dates and times. In a sparse table, numbers and {0,1} columns are sparse floats."""
    frame = pd.DataFrame({column.name: _vector(table, column) for column in table.columns}, pd.RangeIndex(len(table)))
    if kinds := {column.name: column.kind for column in table.columns if column.holds_text or column.kind == "time"}:
        frame.attrs[KINDS_ATTRIBUTE] = kinds
    return frame


def labels_frame(
    labels: Sequence[str], truth: np.ndarray, known: np.ndarray, target: str | None
) -> pd.DataFrame | pd.Series:
    if target is not None:
        codes = np.where(known & truth.any(axis=1), truth.argmax(axis=1), -1)
        return pd.Series(pd.Categorical.from_codes(codes, list(labels)), name=target)
    cells = truth.astype(np.int8) if known.all() else np.where(known[:, None], truth, np.nan)
    return pd.DataFrame(cells, columns=list(labels), copy=False)


def _vector(table: Table, column: Column) -> Any:
    if table.is_sparse and (column.kind == "numeric" or column.values == ("0", "1")):
        stored, place = table.by_column, table.index[column.name]
        start, end = stored.indptr[place : place + 2]
        parts = stored.data[start:end], stored.indices[start:end], np.array([0, end - start], stored.indices.dtype)
        if column.kind == "numeric" or not (parts[0] < 0).any():
            return pd.arrays.SparseArray.from_spmatrix(sparse.csc_array(parts, shape=(len(table), 1)))
    values = table.values(column.name)
    if column.holds_text:
        cells = table.texts[column.name].cells
        cells[cells == ""] = None
        return cells
    if column.kind == "time":
        return pd.Series(values.astype("datetime64[s]")).dt.time.where(~np.isnan(values), None)
    if column.kind == "duration":
        return np.round(values * 1e6).astype("timedelta64[us]")
    if column.kind == "nominal":
        return pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(np.int64), list(column.values))
    return values.astype("datetime64[s]") if column.kind == "date" else values
