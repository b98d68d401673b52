"""Feature values and labelled examples, as every learner and model sees them."""

import hashlib
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal

import msgspec
import numpy as np
from scipy import sparse

from mlrule_gui.engine.splits.splitter import Splitter
from mlrule_gui.engine.texts import Texts
from mlrule_gui.engine.weights import weights_of, whole
from mlrule_gui.errors import InputError, suggestion

UNSEEN = -1.0
"""The code of a category that a model never met. Every test on it is false."""

OrderedKind = Literal["numeric", "date", "time", "duration"]
"""A date is held in whole seconds since 1970, a time of day in whole seconds since midnight, a duration in seconds."""

ColumnKind = Literal[OrderedKind, "nominal", "words", "list"]
_CONVERTIBLE = ({"numeric", "nominal"}, {"numeric", "duration"})


class Column(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A feature. A nominal cell holds its index in `values`. For a list, `values` are the items that it often has."""

    name: str
    kind: ColumnKind = "numeric"
    values: tuple[str, ...] = ()

    @property
    def is_ordered(self) -> bool:
        """Whether thresholds suit it."""
        return self.kind != "nominal" and not self.holds_text

    @property
    def holds_text(self) -> bool:
        """Whether its cells are in the table's `texts`."""
        return self.kind in ("words", "list")


@dataclass(frozen=True, eq=False)
class Table:
    """Rows × features of float64, NaN where missing. Dense tables are fastest in column-major order."""

    columns: tuple[Column, ...]
    matrix: np.ndarray | sparse.csr_array
    texts: Mapping[str, Texts] = field(default_factory=dict)  # by column; the matrix has only their checksums

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.matrix, np.ndarray)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each column's position, by name."""
        return {column.name: j for j, column in enumerate(self.columns)}

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def by_column(self) -> sparse.csc_array:
        return sparse.csc_array(self.matrix)

    def column(self, name: str) -> Column:
        return self.columns[self.index[name]]

    def values(self, name: str) -> np.ndarray:
        """One column as a dense vector, not to be written to."""
        j = self.index[name]
        if isinstance(self.matrix, np.ndarray):
            return self.matrix[:, j]
        stored = self.by_column
        start, end = stored.indptr[j : j + 2].tolist()
        values = np.zeros(stored.shape[0])
        values.put(stored.indices[start:end], stored.data[start:end])
        return values

    def take(self, rows: np.ndarray) -> "Table":
        """The rows at the given indices."""
        matrix = self.matrix.T.take(rows, axis=1).T if isinstance(self.matrix, np.ndarray) else self.matrix[rows]
        part = Table(self.columns, matrix, {name: texts.take(rows) for name, texts in self.texts.items()})
        vars(part).update(index=self.index, by_name=self.by_name)  # they take long to make for a wide table
        return part

    def select(self, names: Iterable[str]) -> "Table":
        """Only the named columns."""
        return self.conform([self.column(name) for name in names])

    def conform(self, wanted: Sequence[Column]) -> "Table":
        """Exactly the wanted columns, found by name and coded as they declare."""
        wanted = tuple(wanted)
        if wanted == self.columns:
            return self
        if lacking := [column.name for column in wanted if column.name not in self.index]:
            names = ", ".join(f"'{name}'" for name in lacking[:5]) + (" and others" if len(lacking) > 5 else "")
            spare = self.index.keys() - {column.name for column in wanted}
            raise InputError(f"The data lacks {names}, which the model needs.{suggestion(lacking[0], spare)}")
        texts = {column.name: self._texts_as(column) for column in wanted if column.holds_text}
        recoded = {
            j: texts[column.name].checksums() if column.holds_text else self._values_as(column)
            for j, column in enumerate(wanted)
            if not self._has(column)
        }
        picks = np.array([self.index[column.name] for column in wanted], dtype=np.intp)
        if isinstance(self.matrix, np.ndarray):
            matrix = self.matrix.T[picks].T
            for j, values in recoded.items():
                matrix[:, j] = values
            return Table(wanted, matrix, texts)
        picks[list(recoded)] = len(self.columns) + np.arange(len(recoded))
        blocks = [self.by_column, *(sparse.csc_array(values[:, None]) for values in recoded.values())]
        return Table(wanted, sparse.csr_array(sparse.hstack(blocks, format="csc")[:, picks]), texts)

    def matching(self, wanted: Sequence[Column]) -> "Table":
        """Like `conform`, but other columns may stay, which saves a copy."""
        return self if all(map(self._has, wanted)) else self.conform(wanted)

    def _has(self, wanted: Column) -> bool:
        """Whether the column is here, and coded as wanted."""
        have = self.by_name.get(wanted.name)
        return have == wanted or (have is not None and have.holds_text and have.kind == wanted.kind)

    def _texts_as(self, wanted: Column) -> Texts:
        have = self.column(wanted.name)
        if have.holds_text:
            own = self.texts[have.name]
            return own if have.kind == wanted.kind else Texts(wanted.kind, own.distinct, own.codes)
        if have.is_ordered and not np.isnan(self.values(have.name)).all():
            raise _other_kind(have, wanted)
        codes = np.nan_to_num(self.values(have.name), nan=UNSEEN).astype(np.intp) + 1
        return Texts(wanted.kind, ["", *have.values], codes)

    def _values_as(self, wanted: Column) -> np.ndarray:
        have, values = self.column(wanted.name), self.values(wanted.name)
        if have.holds_text:  # each text is a category
            own = self.texts[have.name]
            have = Column(have.name, "nominal", tuple(own.distinct))
            values = np.where(np.isnan(values), np.nan, own.codes)
        return _recode(values, have, wanted)


def _other_kind(have: Column, wanted: Column) -> InputError:
    return InputError(f"Column '{wanted.name}' is {have.kind} here, and {wanted.kind} in the model.")


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def finite_gap(low: float, high: float) -> tuple[float, float]:
    """Two neighbouring values, with an infinite one moved near the other: a threshold must be finite."""
    if low == -np.inf:
        high = 1.0 if high == np.inf else high
        return max(high - max(abs(high), 1.0), -sys.float_info.max), high
    return low, min(low + max(abs(low), 1.0), sys.float_info.max) if high == np.inf else high


def _recode(values: np.ndarray, have: Column, want: Column) -> np.ndarray:
    """The same cells under another declaration of their column."""
    known = ~np.isnan(values)
    distinct, inverse = np.unique(values[known], return_inverse=True)
    if len(distinct) and have.kind != want.kind and {have.kind, want.kind} not in _CONVERTIBLE:
        raise _other_kind(have, want)
    if have.kind != "nominal":
        if want.kind != "nominal":
            return values
        by_number = {_number(text): code for code, text in enumerate(want.values)}
        coded: list[float | None] = [by_number.get(value, UNSEEN) for value in distinct]
    else:
        texts = [have.values[int(code)] if code != UNSEEN else "" for code in distinct]
        if want.kind == "nominal":
            by_text = {text: code for code, text in enumerate(want.values)}
            coded = [by_text.get(text, UNSEEN) for text in texts]
        else:
            coded = [_number(text) for text in texts]
            if None in coded:
                raise InputError(f"Column '{want.name}' must hold numbers, but has '{texts[coded.index(None)]}'.")
    result = np.full(len(values), np.nan)
    result[known] = np.array(coded, dtype=np.float64)[inverse]
    return result


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows whose labels are all known. With `exclusive`, the labels are classes and each row has exactly one."""

    table: Table
    labels: tuple[str, ...]
    truth: np.ndarray  # rows × labels, uint8, row-major
    exclusive: bool = False
    find_splitter: Callable[[], Splitter] = Splitter  # it may take a pass over the rows, so it is called on demand
    weights: np.ndarray | None = None  # how many rows each row counts as: float64 and positive; None means all 1
    has_ids: bool = True  # if not, no column can group the rows

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: np.ndarray, weights: np.ndarray | None = None) -> "Examples":
        """The rows at the given indices, with their own weights or with these."""
        find_splitter = partial(_splitter_of_part, self.find_splitter, rows)
        weights = weights_of(rows, self.weights) if weights is None else weights
        table, truth = self.table.take(rows), self.truth[rows]
        return Examples(table, self.labels, truth, self.exclusive, find_splitter, weights, self.has_ids)

    @cached_property
    def weighted_count(self) -> int:
        """How many rows these count as, as a whole number."""
        return len(self) if self.weights is None else whole(self.weights.sum())

    @cached_property
    def splitter(self) -> Splitter:
        """Knows how the rows depend on one another, by group and by time."""
        return self.find_splitter()

    @property
    def column_groups(self) -> np.ndarray | None:
        """Each row's group if columns define them, and not if they only keep copies together."""
        return self.splitter.groups if self.has_ids and self.splitter.method.groups else None

    @cached_property
    def truth_by_label(self) -> np.ndarray:
        """Labels × rows."""
        by_label = np.empty(self.truth.shape[::-1], dtype=self.truth.dtype)
        for start in range(0, len(self), 256):  # in blocks that fit the cache
            by_label[:, start : start + 256] = self.truth[start : start + 256].T
        return by_label

    @cached_property
    def fingerprint(self) -> str:
        """Tells whether these are the rows that a model was learned from."""
        digest = hashlib.sha256(msgspec.json.encode((self.table.columns, self.labels)))
        matrix = self.table.matrix
        if isinstance(matrix, np.ndarray):
            parts = [matrix.T]
        else:
            parts = [matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data]
        for part in (*parts, self.truth):
            digest.update(np.ascontiguousarray(part).data)
        if self.weights is not None:
            digest.update(np.ascontiguousarray(self.weights).data)
        return digest.hexdigest()[:32]


def _splitter_of_part(find_splitter: Callable[[], Splitter], rows: np.ndarray) -> Splitter:
    return find_splitter().take(rows)
