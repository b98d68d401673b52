"""Labels from yes/no columns, from a column of tags, or from a class column."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlrule_gui.data.answers import EMPTY, EMPTY_WORDS, PRESENT, UNKNOWN, Answers, read_answers
from mlrule_gui.data.categories import category_codes, natural_order, usual_spellings
from mlrule_gui.data.cells import (
    UNKNOWNS,
    CellError,
    distinct,
    listed,
    quoted,
)
from mlrule_gui.data.feature_table import picked
from mlrule_gui.data.formats.source import Source
from mlrule_gui.data.kinds import Converter
from mlrule_gui.data.lists import ListParser
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.watching import poll
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.limits import MAX_LABELS, check_size
from mlrule_gui.engine.table import Column


class Labels(NamedTuple):
    names: tuple[str, ...]
    truth: np.ndarray  # rows × labels, uint8
    known: np.ndarray  # per row
    notes: tuple[str, ...] = ()

    @classmethod
    def unknown(cls, names: Sequence[str], rows: int, *notes: str) -> "Labels":
        return cls(tuple(names), np.zeros((rows, len(names)), np.uint8), np.zeros(rows, bool), notes)


def read_labels(
    source: Source, options: ReadOptions, control: Control | None, names: Sequence[str] | None = None
) -> Labels:
    """With `names`, the labels are a model's. For tags, the options must say how they are listed."""
    if options.tags is not None:
        codes, texts = distinct(source.cells(options.tags))
        parser = ListParser(options.tag_separator or ";", options.whole_tags or ())
        return _from_tags(codes, texts, parser, options.match_case, names)
    if options.target is not None:
        converter, cells = Converter(match_case=options.match_case), source.cells(options.target)
        if names is not None:
            return from_classes(names, converter.values_for(Column("", "nominal", tuple(names)), cells))
        _refuse_far_too_many(len(cells.unique()))
        column, codes, _ = converter.categories(options.target, cells)
        return from_classes(column.values, codes)._replace(notes=tuple(converter.notes))
    if source.table is not None and options.labels:
        block = picked(source.table, options.labels)
        coded_as_bits = all(column.kind == "numeric" or column.values == ("0", "1") for column in block.columns)
        if coded_as_bits and (labels := from_matrix(names or options.labels, block.matrix)):
            return labels
    answers = []
    for name in options.labels or ():
        poll(control)
        try:
            answers.append(read_answers(source.cells(name), name))
        except CellError as fault:
            raise source.located(name, fault) from None
        source.release(name)
    return from_answers(names or options.labels or (), answers, source.rows)


def from_matrix(names: Sequence[str], cells: np.ndarray | sparse.sparray) -> Labels | None:
    """The quick way, from rows × labels of 0, 1 and NaN. None if there is any other number."""
    stored = None if isinstance(cells, np.ndarray) else sparse.coo_array(cells)
    values = cells if stored is None else stored.data
    ones, unknown = values == 1, values != values
    if not (ones | unknown | (values == 0)).all():
        return None
    if stored is None:
        return Labels(tuple(names), np.ascontiguousarray(ones).view(np.uint8), ~unknown.any(axis=1))
    truth, known = np.zeros(cells.shape, np.uint8), np.ones(cells.shape[0], bool)
    truth[stored.row[ones], stored.col[ones]], known[stored.row[unknown]] = 1, False
    return Labels(tuple(names), truth, known)


def from_answers(names: Sequence[str], columns: Sequence[Answers], rows: int) -> Labels:
    """A blank means absent among ticks, or where no column ever says no. Elsewhere it means unknown."""
    ticked, says_no = any(column.ticked for column in columns), any(column.says_no for column in columns)
    if not any(column.says_no or PRESENT in column.states for column in columns):
        return Labels.unknown(names, rows)
    states, known = np.empty((len(columns), rows), np.uint8), np.ones(rows, bool)
    blanks_are_noes = not says_no and not ticked and any(EMPTY in column.states for column in columns)
    notes = ("No label column says 0 or no, so a blank counts as absent.",) if blanks_are_noes else ()
    for place, column in enumerate(columns):
        states[place] = column.states == PRESENT
        among_ticks = column.ticked or (ticked and not states[place].any())
        blank_is_absent = not says_no or (among_ticks and not column.says_no)
        known &= column.states < (UNKNOWN if blank_is_absent else EMPTY)
    return Labels(tuple(names), np.ascontiguousarray(states.T), known, notes)


def _from_tags(
    codes: np.ndarray, texts: list[str], parser: ListParser, match_case: bool, names: Sequence[str] | None = None
) -> Labels:
    """An empty cell has no label, and `?` is unknown. With `names`, other tags are left out."""
    unknown = np.array([text.strip() in UNKNOWNS for text in texts], dtype=bool)
    tag_lists = []
    counts: Counter[str] = Counter()
    for text, count in zip(texts, np.bincount(codes, minlength=len(texts)).tolist(), strict=True):
        tag_lists.append([] if text.strip() in UNKNOWNS or text.strip() in EMPTY_WORDS else parser.split(text))
        for tag in tag_lists[-1]:
            counts[tag] += count
        if names is None:
            _refuse_far_too_many(len(counts))
    usual = usual_spellings(counts, match_case) if names is None else {}
    names = sorted(set(usual.values()), key=natural_order) if names is None else names
    check_size(rows=len(codes), labels=len(names))
    if not counts:
        return Labels.unknown(names, len(codes))
    places = dict(zip(counts, category_codes(list(counts), names, None, match_case).tolist(), strict=True))
    places |= {tag: places[other] for tag, other in usual.items()}
    sets = np.zeros((len(texts), len(names)), np.uint8)
    for code, tags in enumerate(tag_lists):
        sets[code, [int(places[tag]) for tag in tags if places[tag] >= 0]] = 1
    notes = [f"The tag {quoted(tag)} is read as {quoted(other)}." for tag, other in usual.items() if tag != other][:5]
    if new := [tag for tag, place in places.items() if place < 0]:
        notes.append(f"Tags that the model does not know are left out: {listed(new)}.")
    return Labels(tuple(names), sets[codes], ~unknown[codes], tuple(notes))


def _refuse_far_too_many(spellings: int) -> None:
    """Refuse before the slow merging of spellings, where that could hardly help."""
    if spellings > 4 * MAX_LABELS:
        check_size(labels=spellings)


def from_classes(names: Sequence[str], codes: np.ndarray) -> Labels:
    """One label per class. A row whose code is NaN is unknown. An UNSEEN class has no label, so a model errs on it."""
    check_size(rows=len(codes), labels=len(names))
    met = codes >= 0
    truth = np.zeros((len(codes), len(names)), np.uint8)
    truth[met, codes[met].astype(np.intp)] = 1
    new = int((codes < 0).sum())
    notes = (f"Rows of a class that the model does not know count as wrong: {new:,}.",) if new else ()
    return Labels(tuple(names), truth, ~np.isnan(codes), notes)
