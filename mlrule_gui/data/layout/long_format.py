"""A table with one row per id and tag becomes one with a row per id, which lists its tags."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlrule_gui.data.cells import BLANKS, UNKNOWNS, CellError, Cells, as_written, blank, distinct, quoted, tidy
from mlrule_gui.data.column_names import named_like_id, named_like_running_number
from mlrule_gui.data.formats.header import is_value
from mlrule_gui.data.formats.source import Source
from mlrule_gui.data.lists import ListParser
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.errors import InputError

_FEW = 20
"""A column that is not named like an id must have more values than this to be taken for one."""


class _Groups(NamedTuple):
    """The rows of each id. A row without an id is a group of its own."""

    of_row: np.ndarray  # numbered in the order of their first rows
    first_rows: np.ndarray

    @classmethod
    def by(cls, ids: Cells) -> "_Groups":
        codes, texts = distinct(ids)
        tidied = pa.array([None if (text := tidy(written)) in BLANKS else text for written in texts], pa.string())
        codes = tidied.dictionary_encode().indices.fill_null(-1).to_numpy()[codes]
        codes = np.where(codes < 0, len(texts) + np.arange(len(codes)), codes)
        _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
        first_rows = np.sort(firsts)
        return cls(np.searchsorted(first_rows, firsts[inverse]), first_rows)

    def filled_rows(self, cells: Cells) -> np.ndarray:
        """Per group, its first row with a value, or else its first row."""
        rows, filled = self.first_rows.copy(), np.flatnonzero(~blank(cells))
        groups, firsts = np.unique(self.of_row[filled], return_index=True)
        rows[groups] = filled[firsts]
        return rows

    def conflicts(self, cells: Cells) -> np.ndarray:
        """Per row: does it hold another value than its group? A blank does not."""
        codes = distinct(cells)[0]
        return (codes != codes[self.filled_rows(cells)][self.of_row]) & ~blank(cells)


def guess_merge_column(source: Source, options: ReadOptions, parser: ListParser) -> str:
    """The id whose rows each give it another tag, and are otherwise alike. "" if there is none.

    If a few of those rows differ, it is still returned, so that `merge_rows` points them out.
    """
    assert options.tags is not None
    tag_codes, tags = distinct(source.cells(options.tags))
    has_several = np.array([len(parser.split(text)) > 1 for text in tags])
    if source.table is not None or 3 * has_several[tag_codes].sum() > source.rows:
        return ""
    others = [name for name in source.names if name != options.tags and name not in options.ignore]
    named = [name for name in others if name in (*(options.ids or ()), options.group) or named_like_id(name)]
    for name in dict.fromkeys(named + others[:1]):
        may_measure = not named_like_running_number(name) and any(map(is_value, as_written(source.cells(name)[:_FEW])))
        if name not in named and (has_several.any() or may_measure):
            continue
        if len(source.cells(name).unique()) == source.rows:
            continue
        groups = _Groups.by(source.cells(name))
        ids, repeats = len(groups.first_rows), source.rows - len(groups.first_rows)
        if not repeats or (name not in named and (ids <= _FEW or 10 * repeats < ids)):
            continue
        faulty = np.ones(source.rows, bool)  # at first, the rows that repeat a tag of their id
        faulty[np.unique(groups.of_row * len(tags) + tag_codes, return_index=True)[1]] = False
        for other in others:
            if 10 * faulty.sum() <= repeats and other != name:
                faulty |= groups.conflicts(source.cells(other))
        if 10 * faulty.sum() <= repeats:
            return name
    return ""


def merge_rows(source: Source, options: ReadOptions) -> None:
    """Merge the rows that share a value of `merge_by`. They may differ only in their tags and in ignored columns."""
    if not options.merge_by:
        return
    if options.tags is None or source.table is not None:
        raise InputError("`merge_by` needs `tags`, and a text table, a workbook or a Parquet file.")
    parser = ListParser(options.tag_separator or ";", options.whole_tags or ())
    groups, merged = _Groups.by(source.cells(options.merge_by)), {}
    if len(groups.first_rows) == source.rows:
        return
    for name in source.names:
        cells = source.cells(name)
        if name not in (options.tags, options.merge_by, *options.ignore) and (wrong := groups.conflicts(cells)).any():
            row = int(wrong.argmax())
            here, earlier = as_written(cells.take([row, groups.filled_rows(cells)[groups.of_row[row]]]))
            cause = (
                f"{quoted(here)} differs from {quoted(earlier)} in an earlier row of the same "
                f"{quoted(options.merge_by)}, so the rows cannot be merged into one with all their tags. "
                'Correct it, ignore the column, or set `merge_by` to "" to keep the rows apart.'
            )
            raise source.located(name, CellError(row, cause))
        merged[name] = cells.take(groups.filled_rows(cells))
    merged[options.tags] = _listed_tags(source.cells(options.tags), groups, parser)
    counts = f"{source.rows:,} rows become {len(groups.first_rows):,}"
    source.notes.append(
        f"Rows with the same {quoted(options.merge_by)} are merged into one with all their tags: {counts}."
    )
    source.keep_rows(groups.first_rows, merged)


def _listed_tags(cells: Cells, groups: _Groups, parser: ListParser) -> Cells:
    """Per group, the tags of all its rows in one cell. If those of one row are unknown, so are the group's."""
    codes, texts = distinct(cells)
    tags = pa.array([parser.separator.join(parser.split(text)) for text in texts], pa.string())
    order = np.argsort(groups.of_row, kind="stable")
    offsets = np.concatenate([[0], np.cumsum(np.bincount(groups.of_row))]).astype(np.int32)
    lists = pc.binary_join(pa.ListArray.from_arrays(offsets, tags.take(codes[order])), parser.separator)
    unknown = np.bincount(groups.of_row, np.array([text.strip() in UNKNOWNS for text in texts])[codes]) > 0
    return pa.chunked_array([pc.if_else(unknown, "?", lists)])
