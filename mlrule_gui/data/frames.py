"""Frames, arrays and sparse matrices to what the engine takes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_integer_dtype
from scipy import sparse

from mlrule_gui.data.answers import read_answers
from mlrule_gui.data.cells import cell_text, distinct, listed, quoted
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.formats.memory import KINDS_ATTRIBUTE, InMemory, as_array, names_of, text_cells
from mlrule_gui.data.input_warnings import empty_warnings, warn_of
from mlrule_gui.data.kinds import FEW
from mlrule_gui.data.labels import Labels, from_answers, from_classes, from_matrix
from mlrule_gui.data.locale import Locale
from mlrule_gui.data.new_rows import converter_for_model, features_for_model, locate_columns
from mlrule_gui.data.read_options import Kind, ReadOptions
from mlrule_gui.data.roles import checked, resolved
from mlrule_gui.data.training_rows import dataset_of
from mlrule_gui.data.weights import VALID_WEIGHT, as_row_counts, first_invalid
from mlrule_gui.engine.limits import check_size
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError


def dataset_from(X: Any, y: Any, ids: Sequence[str] | None = None) -> Dataset:
    """Rows to learn from. A one-dimensional y holds classes. In a DataFrame, ids are guessed unless given."""
    y = as_array(y, "y")
    source = InMemory(X, labels=y.shape[1] if y.ndim == 2 else 0)
    labels = labels_from(y)
    if len(labels.truth) != source.rows:
        raise InputError(f"X has {source.rows:,} rows, but y has {len(labels.truth):,}.")
    if ids is None and not source.is_frame and len(source.table.columns) == len(source.names):  # nothing to guess
        data = Dataset(source.table, labels.names, labels.truth, labels.known, read_options=ReadOptions(ids=()))
    else:
        roles = {"ids": ids, "kinds": _numerals(source) | _recorded_kinds(X, source), "ignore": _labels_among(X, y)}
        data = dataset_of(source, resolved(checked(roles), source), labels)
    if y.ndim == 1:
        name = getattr(y, "name", None)
        options = msgspec.structs.replace(data.read_options, target="class" if name is None else str(name))
    else:
        options = msgspec.structs.replace(data.read_options, labels=labels.names)
    return replace(data, read_options=options, path=None)


def table_for_model(
    X: Any,
    columns: Sequence[Column],
    needed: Iterable[Column | str] | None = None,
    names: Sequence[str] | None = None,
    options: ReadOptions | None = None,
) -> Table:
    """New rows, coded as the model's `columns` declare. The `needed` ones (by default all) must be there.

    A frame's columns are found by name. Those of an array are taken to be `names`, by default the `columns`.
    Unseen categories and empty columns give an `InputWarning`.
    """
    table, warnings, _ = read_table(X, columns, needed, names, options or ReadOptions())
    warn_of(warnings)
    return table


def read_table(
    X: Any,
    columns: Sequence[Column],
    needed: Iterable[Column | str] | None,
    names: Sequence[str] | None,
    options: ReadOptions,
) -> tuple[Table, list[str], Locale]:
    """As `table_for_model`, with the warnings and with how X writes its numbers and dates."""
    source = InMemory(widened(X) if options.widen_float32 else X, names or [column.name for column in columns])
    converter = converter_for_model(source, options, ReadOptions())
    if source.table.columns == tuple(columns):
        tested = (column if isinstance(column, str) else column.name for column in needed or ())
        return source.table, empty_warnings(source.table, tested), converter.locale
    table, _, warnings = features_for_model(source, options, converter, *locate_columns(source, columns, needed))
    return table, warnings, converter.locale


def header_for_model(header: pd.Index, columns: Sequence[Column], names: Sequence[str] | None, width: int) -> list[str]:
    """A frame's own names or, where its columns are matched by position, those of the `width` ones in training."""
    own = [] if is_integer_dtype(header.dtype) else [str(name) for name in header.tolist()]
    if own and (names is not None or not {column.name for column in columns}.isdisjoint(own)):
        return own
    if len(header) != width:
        raise InputError(f"X has {len(header)} features, but the model is expecting {width} features as input.")
    return [f"x{place}" for place in range(width)] if names is None else list(names)


def widened(X: Any) -> Any:
    """With its 32-bit floats at their exact values, as version 1 read them."""
    X = as_array(X, "X")
    if isinstance(X, pd.DataFrame):
        return X.astype(dict.fromkeys(X.select_dtypes(np.float32), np.float64))
    return X.astype(np.float64) if X.dtype == np.float32 else X


def classes_of(y: Any) -> np.ndarray | None:
    """The classes of a one-dimensional y, in the order of the labels that it gives. None for any other y."""
    y = as_array(y, "y")
    return _classes(y)[0] if y.ndim == 1 else None


def labels_from(y: Any) -> Labels:
    """From a vector of classes, or from rows × labels of 0/1, booleans or yes/no. NaN and None are unknown."""
    y = as_array(y, "y")
    if y.ndim == 1:
        classes, codes = _classes(y)
        return from_classes([cell_text(value) for value in classes], np.where(codes < 0, np.nan, codes))
    if y.ndim != 2:
        raise InputError(f"y should be a 1d array of classes, or rows × labels, but is {y.ndim}-dimensional.")
    rows, width = y.shape
    check_size(rows=rows, labels=width)
    names = names_of(y) or [f"y{place}" for place in range(width)]
    if len(set(names)) < width:
        raise InputError(f"The labels need different names, but are {listed(names)}.")
    if not _holds_numbers(y):
        y = pd.DataFrame(y).convert_dtypes()  # objects may be numbers and None
    if _holds_numbers(y):
        cells = y if sparse.issparse(y) else np.asarray(y)
        cells = y.to_numpy(np.float64, na_value=np.nan) if cells.dtype == object else cells
        if (labels := from_matrix(names, cells)) is None:
            raise InputError("Unknown label type: a two-dimensional y may hold only 0 and 1, and NaN where unknown.")
        return labels
    answers = []
    for name, (_, series) in zip(names, y.items(), strict=True):
        try:
            answers.append(read_answers(text_cells(series)))
        except InputError as error:
            raise InputError(f"y, column {quoted(name)}: {error}") from None
    return from_answers(names, answers, rows)


def weights_from(sample_weight: Any, known: np.ndarray, own: np.ndarray | None = None) -> np.ndarray | None:
    """How many rows each row counts as: by `sample_weight`, or else by a Dataset's `own` weights."""
    if sample_weight is None:
        return own
    if own is not None:
        raise InputError("The Dataset has its own weights, so leave out sample_weight.")
    given = np.asarray(sample_weight)
    if given.shape != known.shape:
        raise InputError(
            f"sample_weight needs a number for each of {len(known):,} rows, but has the shape {given.shape}."
        )
    weights = pd.to_numeric(pd.Series(given, dtype=None if given.dtype.kind in "fiub" else str), errors="coerce")
    weights = weights.to_numpy(np.float64, copy=True, na_value=np.nan)
    if (row := first_invalid(weights)) is not None:
        raise InputError(f"sample_weight, row {row}: {quoted(str(given[row]))} is no weight. {VALID_WEIGHT}")
    return as_row_counts(weights, known, None)[0]


def _labels_among(X: Any, y: Any) -> list[str]:
    """The columns of X that are columns of y, by name and by value. As in a file, a label is no feature."""
    y = y.to_frame() if isinstance(y, pd.Series) and isinstance(y.name, str) else y
    if not names_of(X) or not names_of(y):
        return []

    def same(one: pd.Series, other: pd.Series) -> bool:
        return np.array_equal(pd.factorize(one)[0], pd.factorize(other)[0])

    return [str(name) for name in y.columns if name in X.columns and same(X[name], y[name])]


def _holds_numbers(y: Any) -> bool:
    return all(dtype.kind in "fiub" for dtype in (y.dtypes if isinstance(y, pd.DataFrame) else [y.dtype]))


def _classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each row's index among them: -1 if unknown."""
    if isinstance(y.dtype, pd.CategoricalDtype):
        return y.cat.categories.to_numpy(), y.cat.codes.to_numpy()
    if y.dtype == object and any(isinstance(value, list | set | np.ndarray) for value in y):
        raise InputError("y holds lists of labels. Make a 0/1 column for each, as MultiLabelBinarizer does.")
    codes, classes = pd.factorize(y.toarray() if sparse.issparse(y) else y, sort=True)
    classes = np.asarray(classes)
    if classes.dtype.kind == "c":
        raise InputError("Complex data not supported, as in y.")
    if infer_dtype(classes) in ("floating", "mixed-integer-float"):
        if np.isinf(classes.astype(float)).any():
            raise InputError("y contains infinity.")
        if (classes.astype(float) % 1).any():
            raise InputError("Unknown label type: continuous. A one-dimensional y must hold classes.")
    return classes, codes


def _recorded_kinds(X: Any, source: InMemory) -> dict[str, Kind]:
    """Those that `Dataset.X` left on the frame, for the columns that are still there and still text."""
    recorded = X.attrs.get(KINDS_ATTRIBUTE, {}) if source.is_frame else {}
    return {name: kind for name, kind in recorded.items() if name in source.names and name not in source.table.index}


def _numerals(source: InMemory) -> dict[str, Kind]:
    """pandas parses numbers itself, so a few numerals that a frame holds as text are meant as categories."""
    texts = [name for name in source.names if name not in source.table.index] if source.is_frame else []
    found = {name: distinct(source.cells(name).unique())[1] for name in texts}
    return {
        name: "nominal"
        for name, values in found.items()
        if len(values) <= min(FEW, source.rows - 1) and all(value.isdigit() for value in values if value)
    }
