"""Converts a source's columns, and puts them together as a table of features."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa
from scipy import sparse

from mlrule_gui.data.cells import CellError, Cells, as_written, in_parallel
from mlrule_gui.data.formats.source import Source
from mlrule_gui.data.guessing import guess_feature
from mlrule_gui.data.kinds import Converter, Feature
from mlrule_gui.data.locale import Ambiguous, Locale
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.watching import poll
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.engine.texts import Texts


def converter_for(source: Source, options: ReadOptions) -> Converter:
    locale = Locale(point_is_decimal=source.point_is_decimal)
    locale.decimal.given, locale.day_first.given = options.decimal, options.day_first
    return Converter(locale, options.match_case, options.units, set(options.coerce))


def feature_of(source: Source, options: ReadOptions, converter: Converter, name: str) -> Feature | None:
    """The column with the kind that the options give, or else with a guessed one. None if it is not learned from."""
    if kind := options.kinds.get(name):
        return converter.convert(name, source.cells(name), kind)
    return guess_feature(converter, name, source.cells(name), source.hints.get(name))


def in_two_passes(names: Sequence[str], locale: Locale, convert: Callable[[str], None]) -> None:
    """Convert each column. One that can be read both ways waits until the others have shown the file's habits."""
    waiting = []
    for name in names:
        try:
            convert(name)
        except Ambiguous:
            waiting.append(name)
    locale.decimal.complete = locale.day_first.complete = True
    for name in waiting:
        convert(name)


def build_table(
    source: Source,
    names: Sequence[str],
    locale: Locale,
    convert: Callable[[str], Feature | None],
    control: Control | None,
) -> Table:
    """A dense table of the columns for which `convert` gives a feature. Their cells are freed on the way."""
    matrix = np.empty((source.rows, len(names)), order="F")  # untouched pages cost no memory
    places, columns = {name: place for place, name in enumerate(names)}, dict[int, Column]()
    texts = dict[str, Texts]()

    def store(name: str) -> None:
        poll(control)
        try:
            feature = convert(name)
        except CellError as fault:
            raise fault if locale.can_wait(fault) else source.located(name, fault) from None
        if feature is not None:
            columns[places[name]], values = feature.column, feature.values
            if feature.texts is not None:
                texts[feature.column.name] = feature.texts
            target = matrix[:, places[name]]
            in_parallel(
                lambda rows: np.copyto(target[rows.start : rows.stop], values[rows.start : rows.stop]), len(values)
            )
            source.release(name)
            if source.rows > 100_000 and len(columns) % 4 == 0:
                pa.default_memory_pool().release_unused()

    in_two_passes(names, locale, store)
    kept = sorted(columns)
    for place, old in enumerate(kept):
        if place != old:
            matrix[:, place] = matrix[:, old]
    return Table(tuple(columns[place] for place in kept), matrix[:, : len(kept)], texts)


def passed_cells(
    source: Source, names: Collection[str | None], features: Mapping[str, str], table: Table
) -> dict[str, np.ndarray]:
    """The named columns and those of words, as written. `features` gives the table's names for the source's."""
    words = {column.name for column in table.columns if column.kind == "words"}
    return {
        name: table.texts[features[name]].cells if features.get(name) in words else as_written(source.cells(name))
        for name in source.names
        if name in names or features.get(name) in words
    }


def raw_cells(source: Source, names: Collection[str]) -> dict[str, Cells]:
    """None of a sparse source, which they would make dense."""
    return {} if source.is_sparse else {name: source.cells(name) for name in source.names if name in names}


def merged(declared: Table, converted: Table, order: Sequence[str]) -> Table:
    """The columns of both tables in the given order. The result is sparse if `declared` is."""
    if converted.columns:
        blocks = [declared.matrix, converted.matrix]
        matrix = sparse.csr_array(sparse.hstack(blocks, format="csr")) if declared.is_sparse else np.hstack(blocks)
        columns = declared.columns + converted.columns  # of two with one name, the later is found
        declared = Table(columns, matrix, converted.texts)
    return picked(declared, order)


def picked(table: Table, names: Sequence[str]) -> Table:
    """The named columns: in column-major order if dense, and with sorted indices if sparse."""
    places = [table.index[name] for name in names]
    columns = tuple(table.columns[place] for place in places)
    if columns == table.columns and (table.is_sparse or table.matrix.flags.f_contiguous):
        return table
    texts = {name: table.texts[name] for name in names if name in table.texts}
    if table.is_sparse:
        return Table(columns, table.matrix[:, places].sorted_indices(), texts)  # type: ignore[union-attr]
    matrix, step = np.empty((len(table), len(places)), order="F"), max(64, (1 << 16) // (len(places) + 1))
    for start in range(0, len(table), step):  # in blocks that fit the cache
        matrix[start : start + step] = table.matrix[start : start + step, places]
    return Table(columns, matrix, texts)
