"""A look at the top of a file, for a dialog in which the user corrects the guesses."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import asdict, replace

from mlrule_gui.data.cells import CellError, as_written
from mlrule_gui.data.column_names import named_like_id
from mlrule_gui.data.feature_table import converter_for, feature_of, in_two_passes
from mlrule_gui.data.formats import format_of, open_source
from mlrule_gui.data.formats.source import Source
from mlrule_gui.data.formats.spreadsheet import RepeatedName, Spreadsheet
from mlrule_gui.data.ids import group_numbers
from mlrule_gui.data.label_candidates import find_candidates, with_likeliest_labels
from mlrule_gui.data.labels import read_labels
from mlrule_gui.data.layout import keep_data_rows, merge_rows, with_tag_layout
from mlrule_gui.data.read_options import Kind, ReadOptions
from mlrule_gui.data.roles import checked, find_ids, has_label_choice, resolved, with_declared_labels
from mlrule_gui.data.watching import opening
from mlrule_gui.data.weights import read_weights
from mlrule_gui.data.words import unspaced_notes
from mlrule_gui.errors import InputError

PREVIEW_ROWS = 1000
"""The guesses rest on this many rows; on fewer if the file is very wide."""

ID_CELLS = 1_000_000
"""Whether an id repeats shows only over many rows, so for that this many cells are read."""

Role = Literal["feature", "label", "tags", "target", "id", "group", "weight", "ignore"]


class ColumnPreview(NamedTuple):
    name: str
    kind: Kind  # a feature of kind "text" is kept for display only
    role: Role


@dataclass
class Preview:
    """`options` shows the guesses, which rest on the first rows. To load, pass on only what the user chose."""

    format: str  # a key of `formats.SUFFIXES`
    read_options: ReadOptions
    proposal: ReadOptions | None = None  # the options with the likeliest labels, if they name none yet
    sheets: tuple[str, ...] = ()
    candidate_lists: tuple[str, ...] = ()  # the names that several columns share
    columns: tuple[ColumnPreview, ...] = ()
    rows: list[tuple[str, ...]] = field(default_factory=list)  # as written
    labels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    problem: str | None = None  # the first reason why the file cannot be read in this way


def preview(path: str | Path, options: ReadOptions | None = None, rows: int = 50) -> Preview:
    """Fills in as much as can be read, and never raises for a bad file or a bad choice."""
    shown = Preview(format_of(Path(path)), options or ReadOptions())
    with _noting(shown), opening(path) as path:
        if shown.format == "workbook":
            from mlrule_gui.data.formats.workbook import sheet_names

            with suppress(OSError):
                shown.sheets = sheet_names(path)
        options = checked(asdict(shown.read_options))
        source = open_source(path, options, options.label_columns)
        shown.read_options = replace(options, **source.dialect)
        shown.columns = tuple(ColumnPreview(name, "text", "feature") for name in source.names)
        shown.candidate_lists = source.candidate_lists if isinstance(source, Spreadsheet) else ()
        has_ids = shown.format != "arff" and any(map(named_like_id, source.names))
        source.load(lambda rows: None, max(preview_rows(source), has_ids * ID_CELLS // len(source.names)))
        keep_data_rows(source, options)
        shown.read_options = replace(options, **source.dialect)
        options = replace(shown.read_options.without_roles(), kinds={})
        with _noting(shown):
            options = with_declared_labels(resolved(shown.read_options, source), source)
            options = with_tag_layout(options, source)
            merge_rows(source, options)
        ids = find_ids(source, options)
        groups = [options.group] if options.group else [name for name in ids if _repeats(source, name, options)]
        if source.rows > preview_rows(source):
            source.keep_rows(np.arange(preview_rows(source)))
        shown.rows = list(zip(*(as_written(source.cells(name).slice(0, rows)) for name in source.names), strict=True))
        _describe(source, options, ids, groups, shown)
    return shown


def preview_rows(source: Source) -> int:
    return max(50, min(PREVIEW_ROWS, 500_000 // len(source.names)))


@contextmanager
def _noting(shown: Preview) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        shown.problem = shown.problem or str(error)
        if isinstance(error, RepeatedName):
            shown.candidate_lists = error.candidate_lists


def _repeats(source: Source, name: str, options: ReadOptions) -> bool:
    """Would a split keep the rows of this id together?"""
    numbers = group_numbers(source.cells(name))
    return name != options.time and numbers is not None and bool(numbers.any())


def _describe(source: Source, options: ReadOptions, ids: tuple[str, ...], groups: list[str], shown: Preview) -> None:
    candidates = find_candidates(source, options)
    ids = tuple(name for name in ids if name not in candidates.tags)
    groups = [name for name in groups if name in ids]
    roles: dict[str | None, Role] = {options.tags: "tags", options.target: "target", options.weight: "weight"}
    for role, names in (("label", options.labels or ()), ("ignore", options.ignore), ("id", ids), ("group", groups)):
        roles |= dict.fromkeys(names, role)  # type: ignore[arg-type]
    converter = converter_for(source, options)
    kinds: dict[str, Kind] = {
        name: options.kinds.get(name) or source.declared_kind(name) or "text" for name in source.names
    }

    def guess(name: str) -> None:
        try:
            feature = feature_of(source, options, converter, name)
            kinds[name] = feature.column.kind if feature else "text"
        except CellError as fault:
            if converter.locale.can_wait(fault):
                raise
            kinds[name] = options.kinds.get(name) or fault.kind
            if name not in roles:
                shown.problem = shown.problem or str(source.located(name, fault))

    guessed = [name for name in source.names if source.declared_kind(name) in (None, "text") or options.kinds.get(name)]
    in_two_passes(guessed, converter.locale, guess)
    shown.columns = tuple(ColumnPreview(name, kinds[name], roles.get(name, "feature")) for name in source.names)
    texts = [name for name in source.names if name not in roles and kinds[name] in ("text", "words")]
    cells = {name: as_written(source.cells(name)) for name in texts}
    shown.notes = (*source.notes, *unspaced_notes(cells, kinds), *converter.notes)
    decimal, day_first = converter.locale.decimal.found, converter.locale.day_first.found
    shown.read_options = replace(options, ids=ids, decimal=decimal, day_first=day_first)
    if not has_label_choice(options) and any(candidates):
        shown.proposal = with_likeliest_labels(shown.read_options, source, candidates)
    labels = read_labels(source, options, None)
    shown.labels, shown.notes = labels.names, shown.notes + labels.notes
    if options.weight:
        read_weights(source, options.weight, source.cells(options.weight), converter.locale)  # to report a fault
