"""Parquet files. Their columns keep their types."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from mlrule_gui.data.float32 import as_float64
from mlrule_gui.data.formats.source import Source, Watch
from mlrule_gui.data.read_options import Kind
from mlrule_gui.errors import InputError


class Parquet(Source):
    def __init__(self, path: Path, widen_float32: bool, kinds: Mapping[str, Kind | None]) -> None:
        super().__init__(path)
        self._kinds = kinds
        with self._opened() as file:
            self.name_columns(file.schema_arrow.names, "schema")
            self._file_names = tuple(self.names)
            for name, kind in zip(self.names, file.schema_arrow.types, strict=True):
                if _is_list(kind) or pa.types.is_duration(kind):
                    self.hints[name] = "list" if _is_list(kind) else "duration"
            self.widens_float32 = widen_float32 and bool({pa.float16(), pa.float32()} & set(file.schema_arrow.types))

    def load(self, watch: Watch, limit: int | None = None) -> None:
        with self._opened() as file:
            if limit is None:
                watch(file.metadata.num_rows)
            batches = islice(file.iter_batches(limit or 1 << 16, use_threads=False), 1 if limit else None)
            self.store(
                (list(map(self._cells, self._file_names, batch.columns)) for batch in batches if self.names), watch
            )

    def _cells(self, name: str, array: pa.Array) -> pa.Array:
        if _is_list(array.type) and self._kinds.get(name) == "nominal":  # a category such as `a;b`
            with suppress(pa.ArrowNotImplementedError, pa.ArrowInvalid):
                return pc.binary_join(array.cast(pa.list_(pa.string())), ";")
        if self.widens_float32 and pa.types.is_floating(array.type):
            return array.cast(pa.float64())
        return simplified(array)

    def _place(self, row: int) -> str:
        return f"row {row + 1}"

    @contextmanager
    def _opened(self) -> Iterator[parquet.ParquetFile]:
        try:
            # In nanoseconds, the INT96 times of Spark and Hive would overflow outside the years 1677 to 2262.
            with parquet.ParquetFile(self.path, pre_buffer=False, coerce_int96_timestamp_unit="us") as file:
                yield file
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{self.path.name} cannot be read as Parquet: {error}") from None


def simplified(array: pa.Array) -> pa.Array:
    """The array as numbers, timestamps, categories or text. A list becomes the text of a JSON array."""
    kind, types = array.type, pa.types
    array.validate(full=True)
    if types.is_integer(kind) or types.is_float64(kind) or types.is_boolean(kind) or types.is_timestamp(kind):
        return array
    if types.is_floating(kind):
        return pa.array(as_float64(array.cast(pa.float32()).to_numpy(zero_copy_only=False)), from_pandas=True)
    if types.is_date(kind):
        return array.cast(pa.timestamp("s"))
    if types.is_duration(kind):
        return pc.divide(array.cast(pa.int64()), {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit])
    if types.is_dictionary(kind):
        return pa.DictionaryArray.from_arrays(array.indices, simplified(array.dictionary))
    try:
        if _is_list(kind):
            return _json_arrays(array.cast(pa.list_(pa.string())))
        text = array.cast(pa.string())
        return text.cast(pa.float64()) if types.is_decimal(kind) else text
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return pa.array([None if value is None else str(value) for value in array.to_pylist()], pa.string())


def _is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def _json_arrays(lists: pa.Array) -> pa.Array:
    """Each list as text such as ["a", "b"]. A null list is `?`, since an empty cell would mean "no tags"."""
    items = lists.values.dictionary_encode(null_encoding="encode")
    texts = pa.array([json.dumps(item, ensure_ascii=False) for item in items.dictionary.to_pylist()], pa.string())
    joined = pc.binary_join(pa.ListArray.from_arrays(lists.offsets, texts.take(items.indices)), ", ")
    return pc.if_else(lists.is_null(), "?", pc.binary_join_element_wise("[", joined, "]", ""))
