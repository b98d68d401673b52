"""Rows to learn from: each column's role and kind is guessed, unless the options give it."""

from functools import partial

import numpy as np
from msgspec.structs import replace

from mlrule_gui.data.categories import Names
from mlrule_gui.data.cells import listed
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.feature_table import build_table, converter_for, feature_of, merged, passed_cells, raw_cells
from mlrule_gui.data.formats.source import Source
from mlrule_gui.data.labels import Labels
from mlrule_gui.data.read_options import Kind, ReadOptions
from mlrule_gui.data.roles import find_ids
from mlrule_gui.data.weights import as_row_counts, read_weights
from mlrule_gui.data.words import unspaced_notes
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.limits import check_size
from mlrule_gui.engine.settings import Settings


def dataset_of(source: Source, options: ReadOptions, labels: Labels, control: Control | None = None) -> Dataset:
    """The options' names must be resolved, and the source loaded."""
    notes = [*source.notes, *labels.notes]
    ids = find_ids(source, options, control)
    if guessed := [name for name in ids if name not in (*(options.ids or ()), options.group, options.time)]:
        notes.append(f"Taken as an id, and not learned from: {listed(guessed)}.")
    options = replace(options, ignore=tuple(name for name in options.ignore if name not in ids))
    taken = {*options.label_columns, *options.ignore, *ids, options.weight}
    names = [name for name in source.names if name not in taken]
    check_size(rows=source.rows, labels=len(labels.names), stored=0 if source.is_sparse else source.rows * len(names))
    declared = {n for n in names if (kind := source.declared_kind(n)) and options.kinds.get(n) in (kind, None)}
    declared -= source.hints.keys()
    converter = converter_for(source, options)
    table = converted = build_table(
        source,
        [name for name in names if name not in declared],
        converter.locale,
        partial(feature_of, source, options, converter),
        control,
    )
    if source.table is not None:
        features = [n for n in names if n in converted.index or n in declared]
        table = merged(source.table, converted, features)
    texts = [name for name in names if name not in table.index]
    kinds: dict[str, Kind | None] = {column.name: column.kind for column in converted.columns}
    kinds |= dict.fromkeys(texts, "text")
    if labels.names and (unknown := int(np.count_nonzero(~labels.known))):
        notes.append(f"Rows with an unknown label, left out of learning and scoring: {unknown:,}.")
    weights = source.weights if options.weight is None else None
    if options.weight:
        weights = read_weights(source, options.weight, source.cells(options.weight), converter.locale)
    weights, weight_notes = as_row_counts(weights, labels.known, options.weight)
    kept = {*ids, *texts, options.weight}
    passed = passed_cells(source, kept, {name: name for name in table.index}, table)
    raw = raw_cells(source, set(options.ignore))
    source.release_all()
    notes += [f"Shown, and not learned from: {listed(texts)}."] if texts else []
    notes += unspaced_notes({name: cells for name, cells in passed.items() if name in kinds}, kinds)
    options = replace(
        options,
        **source.dialect,
        ids=ids,
        kinds=kinds,
        coerce=tuple(name for name in converted.index if name in converter.coerced),
        units=converter.units,
        widen_float32=source.widens_float32,
        decimal=converter.locale.decimal.found,
        day_first=converter.locale.day_first.found,
    )
    notes += weight_notes + converter.notes
    notes += ["Numbers are read with a decimal comma."] if "," in converter.locale.decimal.seen else []
    rows = table, labels.names, labels.truth, labels.known, passed
    return Dataset(*rows, options, source.path, tuple(notes), weights=weights, raw=raw)


def for_features(settings: Settings, data: Dataset) -> Settings:
    """The settings, with forbidden columns spelled as the features are. An id or an ignored column needs no ban."""
    if not (forbidden := getattr(settings, "forbid", ())):
        return settings
    unused = {*data.passed, *data.read_options.ignore} - data.table.index.keys()
    names = Names({*data.table.index, *unused})
    found = (names.find(name) or name for name in forbidden)
    return replace(settings, forbid=tuple(name for name in found if name not in unused))
