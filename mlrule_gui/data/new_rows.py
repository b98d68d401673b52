"""Rows for a model that exists: columns are found by name, and typed as the model's were."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import asdict, replace

from mlrule_gui.data.categories import Names
from mlrule_gui.data.cells import CellError, Cells, as_written, distinct, listed, quoted
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.feature_table import build_table, converter_for, merged, passed_cells, raw_cells
from mlrule_gui.data.formats import open_source
from mlrule_gui.data.formats.source import Source
from mlrule_gui.data.input_warnings import empty_warnings, unseen_warnings
from mlrule_gui.data.kinds import Converter, Feature
from mlrule_gui.data.labels import Labels, read_labels
from mlrule_gui.data.layout import keep_data_rows, merge_rows
from mlrule_gui.data.lists import SEPARATORS, parser_for
from mlrule_gui.data.locale import Locale
from mlrule_gui.data.numbers import singular
from mlrule_gui.data.read_options import FILE_CHOICES, Kind, ReadOptions
from mlrule_gui.data.roles import checked, resolved
from mlrule_gui.data.times import parse_times
from mlrule_gui.data.watching import opening, watcher
from mlrule_gui.data.weights import as_row_counts, read_weights
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.table import UNSEEN, Column, Table
from mlrule_gui.errors import InputError, suggestion


def read_for_model(
    path: str | Path,
    options: ReadOptions,
    columns: Sequence[Column],
    labels: Sequence[str],
    needed: Iterable[Column | str] | None = None,
    control: Control | None = None,
    *,
    given: ReadOptions | None = None,
) -> Dataset:
    """Read new rows for a model with these `columns` and `labels`, which was trained under `options`.

    The table has those of the columns that the file has; the `needed` ones (by default all) must be among them. Every
    other column but the labels and the ignored ones is `passed`. `given` holds the user's choices for this file.
    """
    given = _with_saved_choices(checked(asdict(given or ReadOptions())), options)
    with opening(path) as path:
        expected = [*(column.name for column in columns), *options.label_columns, *(options.ids or ())]
        source = open_source(path, given, expected, options)
        given = resolved(given, source)
        present, required = locate_columns(source, columns, needed)
        roles, label_homes = _label_roles(source, options, given, labels, present)
        source.load(watcher(source, len(present), len(labels), control))
        keep_data_rows(source, given, keep_blank=len(source.names) == len(present))  # a real row has its id or labels
        if roles.tags is not None:
            roles = _with_tag_layout(roles, source, options, given, labels)
            merge_rows(source, roles)
        shown = {name: as_written(source.cells(name)) for name in given.ids or ()}  # converting frees the cells
        if roles.label_columns:
            try:
                found = read_labels(source, roles, control, labels)
            except InputError as error:  # predicting needs no labels
                found = Labels.unknown(labels, source.rows, f"No row is scored, as the labels cannot be read. {error}")
        else:
            partly = ["Only some of the labels have a column, so no row is scored."] if label_homes else []
            found = Labels.unknown(labels, source.rows, *partly)
        weight = options.weight if given.weight is None else given.weight
        weight = weight and match_names([weight], source.names).get(weight)
        weight_cells = source.cells(weight) if weight else None
        ignored = {*given.ignore, *match_names(options.ignore, source.names).values()}
        coded = raw_cells(
            source, {name for name, column in present.items() if column.kind == "nominal" and column.values}
        )
        converter = converter_for_model(source, options, given)
        table, notes, warnings = features_for_model(source, options, converter, present, required, control)
        weights, weight_notes = _weights_for_scores(source, weight, weight_cells, converter.locale, found.known)
        if weights is None and options.weight and weight is None and found.known.any():
            weight_notes = [f"There is no column {quoted(options.weight)}, so the scores count each row once."]
        dropped = {*present, *label_homes, *ignored}
        features = {name: column.name for name, column in present.items()}
        raw = raw_cells(source, ignored - present.keys())
        raw |= {features[name]: cells for name, cells in coded.items() if UNSEEN in table.values(features[name])}
        passed = shown | passed_cells(source, set(source.names) - dropped - shown.keys(), features, table)
        passed = {name: passed[name] for name in source.names if name in passed}
    source.release_all()
    ids = tuple(match_names(options.ids or (), list(passed)).values()) if given.ids is None else given.ids
    dialect = dict.fromkeys(FILE_CHOICES) | source.dialect
    options = replace(options, ids=ids, weight=weight, **dialect)
    all_notes = (*source.notes, *found.notes, *weight_notes, *notes, *warnings)
    rows = table, found.names, found.truth, found.known, passed
    return Dataset(*rows, options, path, all_notes, tuple(warnings), weights=weights, raw=raw)


def _weights_for_scores(
    source: Source, name: str | None, cells: Cells | None, locale: Locale, known: np.ndarray
) -> tuple[np.ndarray | None, list[str]]:
    """Predicting needs no weights, so faulty ones only keep the rows from being scored."""
    if name == "" or not known.any():
        return None, []
    try:
        weights = source.weights if name is None or cells is None else read_weights(source, name, cells, locale)
        return as_row_counts(weights, known, name)
    except InputError as error:
        return np.zeros(source.rows), [f"No row is scored, as the weights cannot be used. {error}"]


def _with_saved_choices(given: ReadOptions, saved: ReadOptions) -> ReadOptions:
    """A new file's header and notes are guessed anew, unless the model was learned with such guesses turned off."""
    is_version_1 = saved.as_saved().header_rows != saved.header_rows
    saved = saved.as_saved()
    return replace(
        given,
        header_rows=given.header_rows or (1 if is_version_1 else None),
        skip_notes=saved.skip_notes if given.skip_notes is None else given.skip_notes,
        list_columns=() if given.list_columns is None and saved.list_columns == () else given.list_columns,
    )


def match_names(wanted: Sequence[str], have: Sequence[str]) -> dict[str, str]:
    """Each wanted name's spelling among those at hand. One that is wanted as it stands is no other's."""
    exact = set(wanted) & set(have)
    loose, claims = Names(set(have) - exact), Names(set(wanted) - exact)
    homes = {name: name if name in exact else loose.find(name) for name in wanted}
    return {name: home for name, home in homes.items() if home is not None and name in (home, claims.find(home))}


def locate_columns(
    source: Source, columns: Sequence[Column], needed: Iterable[Column | str] | None
) -> tuple[dict[str, Column], set[str]]:
    """The model's columns by their names in the source, and the names of those that it cannot do without."""
    required = {name if isinstance(name, str) else name.name for name in (columns if needed is None else needed)}
    homes = match_names([column.name for column in columns], source.names)
    if lacking := [column.name for column in columns if column.name in required and column.name not in homes]:
        hint = suggestion(lacking[0], set(source.names) - set(homes.values()))
        raise InputError(f"{source.path.name} lacks {listed(lacking)}, which the model needs.{hint}")
    return {homes[column.name]: column for column in columns if column.name in homes}, required


def _label_roles(
    source: Source, options: ReadOptions, given: ReadOptions, labels: Sequence[str], present: dict[str, Column]
) -> tuple[ReadOptions, list[str]]:
    """Where this file has the model's labels, if it has them all; and the columns that hold any."""
    spare = [name for name in source.names if name not in present]
    roles = ReadOptions(match_case=options.match_case)
    choice = given if given.labels is not None or given.label_columns else options
    if choice.tags is not None and (home := match_names([choice.tags], spare).get(choice.tags)):
        return replace(roles, tags=home), [home]
    if choice.target is not None and (home := match_names([choice.target], spare).get(choice.target)):
        return replace(roles, target=home), [home]
    if given.labels == ():
        return roles, []
    homes = list(match_names(labels, given.labels or spare).values())
    if given.labels and len(homes) < len(labels):
        raise InputError(f"`labels` must name the model's labels, which are {listed(labels)}.")
    return replace(roles, labels=tuple(homes) if len(homes) == len(labels) else ()), homes


def _with_tag_layout(
    roles: ReadOptions, source: Source, saved: ReadOptions, given: ReadOptions, labels: Sequence[str]
) -> ReadOptions:
    """The separator is the one that brings out the model's labels. Rows are merged as they were for learning."""
    assert roles.tags is not None
    separators = [given.tag_separator] if given.tag_separator else [saved.tag_separator or ";", *SEPARATORS]
    known = [*labels, *(given.whole_tags or ())]
    parser = parser_for(distinct(source.cells(roles.tags))[1], known, separators)
    merge_by = match_names([saved.merge_by or ""], source.names).get(saved.merge_by or "")
    ignore = (*given.ignore, *match_names(saved.ignore, source.names).values())
    merge_by = merge_by if given.merge_by is None else given.merge_by
    return replace(roles, tag_separator=parser.separator, whole_tags=parser.whole, merge_by=merge_by, ignore=ignore)


def converter_for_model(source: Source, options: ReadOptions, given: ReadOptions) -> Converter:
    """What this file leaves open is read as in the training file."""
    match_case = options.match_case or given.match_case
    converter = converter_for(source, replace(given, match_case=match_case, units=options.units))
    converter.coerced |= {*options.coerce, *match_names(list(options.kinds), given.coerce)}
    converter.locale.day_first.fallback = options.day_first
    if source.dialect.get("separator") == options.separator:
        converter.locale.decimal.fallback = options.decimal
    return converter


def features_for_model(
    source: Source,
    options: ReadOptions,
    converter: Converter,
    present: dict[str, Column],
    required: set[str],
    control: Control | None = None,
) -> tuple[Table, list[str], list[str]]:
    """The table, notes on how it was read, and warnings."""
    warnings: list[str] = []
    locale = converter.locale

    def convert(name: str) -> Feature | None:
        column = present[name]
        if _takes_any_categories(column):
            return converter.categories(column.name, source.cells(name))
        try:
            feature = converter.feature_for(column, cells := source.cells(name))
            if column.kind == "nominal":
                _match_typed_times(feature, cells, source.hints.get(name) or source.declared_kind(name))
            if column.kind == "nominal" and column.name in required:
                warnings.extend(unseen_warnings(name, cells, feature.values))
            if column.kind == "numeric":
                _check_unit(feature.values, converter.units.get(column.name, ""), column.name, options)
            return feature
        except CellError as fault:
            if column.name in required or locale.can_wait(fault):
                raise
            converter.notes.append(f"{quoted(name)}, which the model does not test, is left out: {fault}")
            return None

    if source.table is None:
        table = build_table(source, list(present), locale, convert, control)
    else:
        differing = [name for name, column in present.items() if not _coded_alike(source, name, column)]
        converted = build_table(source, differing, locale, convert, control)
        alike = present.keys() - set(differing)
        renamed = tuple(_as_wanted(c, present[c.name]) if c.name in alike else c for c in source.table.columns)
        order = [column.name for name, column in present.items() if name in alike or column.name in converted.index]
        table = merged(Table(renamed, source.table.matrix), converted, order)
    return table, converter.notes, warnings + empty_warnings(table, filter(required.__contains__, table.index))


def _match_typed_times(feature: Feature, cells: Cells, kind: Kind | None) -> None:
    """A typed time or duration, as `Dataset.X` has them, is the category that spells it in any way."""
    if kind in ("time", "duration") and len(rows := np.flatnonzero(feature.values == UNSEEN)):
        categories = list(feature.column.values)
        codes = {
            value: code for code, value in enumerate(parse_times(kind, np.arange(len(categories)), categories).values)
        }
        values = Converter(coerced={""}).values_for(Column("", kind), cells.take(rows))
        feature.values[rows] = [codes.get(value, UNSEEN) for value in values.tolist()]


def _check_unit(values: np.ndarray, unit: str, name: str, options: ReadOptions) -> None:
    """Refuse numbers that may be on another scale than in training. A workbook or a frame holds 15% as 0.15."""
    learned, suspects = options.units.get(name, ""), ~np.isnan(values)
    if learned == "%" and not unit:
        suspects, cause = np.abs(values) > 1, "from percentages. Write 15% as 15% or 0.15, not as 15."
    elif unit == "%" and not learned and options.separator is not None:
        cause = "from numbers without %. Write 15% as its training file would: as 15 or as 0.15."
    elif unit and learned and singular(unit) != singular(learned):
        cause = f"in {quoted(learned)}, not in {quoted(unit)}. Convert the numbers."
    else:
        return
    if suspects.any():
        raise CellError(int(suspects.argmax()), f"the model learned this column {cause}")


def _takes_any_categories(column: Column) -> bool:
    """A model file names no categories of a column that no rule tests."""
    return column.kind == "nominal" and not column.values


def _coded_alike(source: Source, name: str, want: Column) -> bool:
    """Do the declared column's codes mean the same in the model's? A sparse {0,1}, or seconds, and a number do."""
    if source.table is None or name not in source.table.index:
        return False
    have = source.table.column(name)
    same = (have.kind, have.values) == (want.kind, _as_wanted(have, want).values)
    return same or (want.kind == "numeric" and (have.values == ("0", "1") or have.kind == "duration"))


def _as_wanted(have: Column, want: Column) -> Column:
    return replace(want, values=have.values) if _takes_any_categories(want) else want
