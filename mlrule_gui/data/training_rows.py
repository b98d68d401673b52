"""Rows to learn from: each column's role and kind is guessed, unless the reading gives it."""

import numpy as np
from msgspec.structs import replace

from mlrule_gui.data.categories import Names
from mlrule_gui.data.cells import as_written, listed
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.feature_table import build_table, converter_for, merged
from mlrule_gui.data.formats.source import Source
from mlrule_gui.data.labels import Labels
from mlrule_gui.data.reading import Kind, Reading
from mlrule_gui.data.roles import find_ids
from mlrule_gui.data.weights import as_row_counts, read_weights
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.limits import check_size
from mlrule_gui.engine.settings import Settings


def dataset_of(source: Source, reading: Reading, labels: Labels, control: Control | None = None) -> Dataset:
    """The reading's names must be resolved, and the source loaded."""
    notes = [*source.notes, *labels.notes]
    ids = find_ids(source, reading, control)
    if guessed := [name for name in ids if name not in (*(reading.ids or ()), reading.group, reading.time)]:
        notes.append(f"Taken as an id, and not learned from: {listed(guessed)}.")
    reading = replace(reading, ignore=tuple(name for name in reading.ignore if name not in ids))
    taken = {*reading.label_columns, *reading.ignore, *ids, reading.weight}
    names = [name for name in source.names if name not in taken]
    check_size(rows=source.rows, labels=len(labels.names), stored=0 if source.is_sparse else source.rows * len(names))
    declared = {n for n in names if (kind := source.declared_kind(n)) and reading.kinds.get(n) in (kind, None)}
    converter = converter_for(source, reading)
    table = converted = build_table(
        source,
        [name for name in names if name not in declared],
        converter.locale,
        lambda name: converter.convert(name, source.cells(name), reading.kinds.get(name)),
        control,
    )
    if source.table is not None:
        features = [n for n in names if n in converted.index or (n in declared and n not in source.strings)]
        table = merged(source.table, converted, features)
    texts = [name for name in names if name not in table.index]
    kinds: dict[str, Kind | None] = {column.name: column.kind for column in converted.columns}
    kinds |= dict.fromkeys(texts, "text")
    notes += [f"Free text, and not learned from: {listed(texts)}."] if texts else []
    if labels.names and (unknown := int(np.count_nonzero(~labels.known))):
        notes.append(f"Rows with an unknown label, left out of learning and scoring: {unknown:,}.")
    weights = source.weights if reading.weight is None else None
    if reading.weight:
        weights = read_weights(source, reading.weight, source.cells(reading.weight), converter.locale)
    weights, weight_notes = as_row_counts(weights, labels.known, reading.weight)
    kept = {*ids, *texts, reading.weight}
    passed = {name: as_written(source.cells(name)) for name in source.names if name in kept}
    source.release_all()
    reading = replace(
        reading,
        **source.dialect,
        ids=ids,
        kinds=kinds,
        units=converter.units,
        decimal=converter.locale.decimal.found,
        day_first=converter.locale.day_first.found,
    )
    notes += weight_notes + converter.notes
    notes += ["Numbers are read with a decimal comma."] if "," in converter.locale.decimal.seen else []
    return Dataset(
        table, labels.names, labels.truth, labels.known, passed, reading, source.path, tuple(notes), weights=weights
    )


def for_features(settings: Settings, data: Dataset) -> Settings:
    """The settings, with forbidden columns spelled as the features are. An id or an ignored column needs no ban."""
    if not (forbidden := getattr(settings, "forbid", ())):
        return settings
    unused = {*data.passed, *data.reading.ignore}
    names = Names({*data.table.index, *unused})
    found = (names.find(name) or name for name in forbidden)
    return replace(settings, forbid=tuple(name for name in found if name not in unused))
