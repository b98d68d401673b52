"""The steps that every way of reading shares: watching the size, converting columns, and building the table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy import sparse

from mlrule_gui.data.cells import CellError, distinct, in_parallel
from mlrule_gui.data.formats.source import Source, Watch
from mlrule_gui.data.kinds import Converter, Feature
from mlrule_gui.data.labels import (
    Labels,
    from_answers,
    from_classes,
    from_matrix,
    from_tags,
    read_answers,
    refuse_far_too_many,
)
from mlrule_gui.data.lists import ListParser
from mlrule_gui.data.locale import Ambiguous, Locale
from mlrule_gui.data.reading import Reading
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.limits import check_size
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError


class Stopped(Exception):
    """The user stopped the reading."""


def poll(control: Control | None) -> None:
    if control is not None and control.stopped:
        raise Stopped


@contextmanager
def opening(path: str | Path) -> Iterator[Path]:
    """Turn the system's refusal to read a file into a message."""
    try:
        yield Path(path).expanduser()
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror or error}.") from None


def watcher(source: Source, features: int, labels: int, control: Control | None) -> Watch:
    def watch(rows: int) -> None:
        poll(control)
        check_size(rows=rows, features=features, labels=labels, stored=0 if source.is_sparse else rows * features)

    check_size(features=features, labels=labels)
    return watch


def converter_for(source: Source, reading: Reading) -> Converter:
    locale = Locale(point_is_decimal=source.point_is_decimal)
    locale.decimal.given, locale.day_first.given = reading.decimal, reading.day_first
    return Converter(locale, reading.match_case, reading.units)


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

    def store(name: str) -> None:
        poll(control)
        try:
            feature = convert(name)
        except CellError as fault:
            raise fault if locale.can_wait(fault) else source.located(name, fault) from None
        if feature is not None:
            columns[places[name]], values = feature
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
    return Table(tuple(columns[place] for place in kept), matrix[:, : len(kept)])


def merged(declared: Table, converted: Table, order: Sequence[str]) -> Table:
    """The columns of both tables in the given order. The result is sparse if `declared` is."""
    if converted.columns:
        blocks = [declared.matrix, converted.matrix]
        matrix = sparse.csr_array(sparse.hstack(blocks, format="csr")) if declared.is_sparse else np.hstack(blocks)
        declared = Table(declared.columns + converted.columns, matrix)  # of two with one name, the later is found
    return picked(declared, order)


def picked(table: Table, names: Sequence[str]) -> Table:
    """The named columns: in column-major order if dense, and with sorted indices if sparse."""
    places = [table.index[name] for name in names]
    columns = tuple(table.columns[place] for place in places)
    if columns == table.columns and (table.is_sparse or table.matrix.flags.f_contiguous):
        return table
    if table.is_sparse:
        return Table(columns, table.matrix[:, places].sorted_indices())  # type: ignore[union-attr]
    matrix, step = np.empty((len(table), len(places)), order="F"), max(64, (1 << 16) // (len(places) + 1))
    for start in range(0, len(table), step):  # in blocks that fit the cache
        matrix[start : start + step] = table.matrix[start : start + step, places]
    return Table(columns, matrix)


def read_labels(
    source: Source, reading: Reading, control: Control | None, names: Sequence[str] | None = None
) -> Labels:
    """With `names`, the labels are a model's. For tags, the reading must say how they are listed."""
    if reading.tags is not None:
        codes, texts = distinct(source.cells(reading.tags))
        parser = ListParser(reading.tag_separator or ";", reading.whole_tags or ())
        return from_tags(codes, texts, parser, reading.match_case, names)
    if reading.target is not None:
        converter, cells = Converter(match_case=reading.match_case), source.cells(reading.target)
        if names is not None:
            return from_classes(names, converter.values_for(Column("", "nominal", tuple(names)), cells))
        refuse_far_too_many(len(cells.unique()))
        column, codes = converter.categories(reading.target, cells)
        return from_classes(column.values, codes)._replace(notes=tuple(converter.notes))
    if source.table is not None and reading.labels:
        block = picked(source.table, reading.labels)
        coded_as_bits = all(column.kind == "numeric" or column.values == ("0", "1") for column in block.columns)
        if coded_as_bits and (labels := from_matrix(names or reading.labels, block.matrix)):
            return labels
    answers = []
    for name in reading.labels or ():
        poll(control)
        try:
            answers.append(read_answers(source.cells(name), name))
        except CellError as fault:
            raise source.located(name, fault) from None
        source.release(name)
    return from_answers(names or reading.labels or (), answers, source.rows)
