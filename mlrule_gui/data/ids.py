"""Finds the columns that identify a row or its customer. Rules that tested them would only memorise the rows."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlrule_gui.data.cells import BLANKS, MISSING_WORDS, Cells, as_written, blank, floats, fold, is_number, is_text
from mlrule_gui.data.column_names import (
    named_like_date,
    named_like_event,
    named_like_id,
    named_like_period,
    named_like_person,
    named_like_writer,
)
from mlrule_gui.data.formats.header import is_value
from mlrule_gui.data.items import holds_lists
from mlrule_gui.data.kinds import FEW
from mlrule_gui.data.numbers import looks_like_number
from mlrule_gui.data.row_counter import MIN_COUNTED_ROWS, counts_rows
from mlrule_gui.data.words import are_people, holds_words, is_prose, is_unspaced

_SAMPLE_ROWS = 200


def is_row_id(name: str, cells: Cells) -> bool:
    """Unique per row, and either short text or whole numbers under a name like an id's.

    Under such a name, one row in `FEW` may be blank or a repeat: a row pasted twice must not make the id a feature.
    """
    if len(cells) < 2 or pa.types.is_timestamp(cells.type) or pa.types.is_boolean(cells.type):
        return False
    named = named_like_id(name)
    slips = len(cells) // FEW if named else 0
    if cells.null_count > slips or (not named and all(map(looks_like_number, as_written(cells.slice(0, 5))))):
        return False
    first = as_written(cells.slice(0, _SAMPLE_ROWS)).tolist()
    if len(set(first) - BLANKS) + slips < len(first):
        return False
    filled = [text for text in first if fold(text) not in MISSING_WORDS]
    if named:
        fits = _are_codes(filled)
    else:
        typed = sum(map(is_value, filled))
        declared_few = pa.types.is_dictionary(cells.type) and len(cells) <= FEW
        fits = 2 * typed < len(filled) and not declared_few and not _is_text(name, filled)
    return fits and _count_values(cells) + slips >= len(cells)


def is_group_id(name: str, cells: Cells) -> bool:
    """Named like an id or a person, with too many values to be a code such as a branch or a plan. They may repeat."""
    like_id, like_person = named_like_id(name), named_like_person(name)
    is_named = like_id or like_person
    if not (is_named or named_like_writer(name)) or named_like_period(name) or pa.types.is_timestamp(cells.type):
        return False
    values = as_written(pa.chunked_array([cells.unique()[:_SAMPLE_ROWS]]))
    filled = [text for text in values if fold(text) not in MISSING_WORDS]
    are_many = len(filled) > (FEW // 2 if like_id and like_person else FEW)
    return are_many and (_are_codes if is_named else are_people)(filled) and not is_prose(filled)


def is_row_counter(name: str, cells: Cells) -> bool:
    if len(cells) < MIN_COUNTED_ROWS or not (is_text(cells) or is_number(cells)):
        return False
    try:
        if not counts_rows(_numbers(cells.slice(0, MIN_COUNTED_ROWS))):  # spares the others a full pass
            return False
        dated = (named_like_date(name) or named_like_event(name)) and _numbers(cells[:1])[0] > 1
        return counts_rows(_numbers(cells)) and not dated
    except pa.ArrowInvalid:
        return False


def group_numbers(cells: Cells) -> np.ndarray | None:
    """A number per row, equal for equal ids whatever their letter case; None if no id repeats.

    A row without an id is a group of its own.
    """
    texts = cells if is_text(cells) else pa.chunked_array([pa.array(as_written(cells), pa.string())])
    coded = pc.utf8_lower(pc.utf8_trim_whitespace(texts.fill_null(""))).combine_chunks().dictionary_encode()
    numbers = coded.indices.to_numpy().astype(np.int64)
    missing = pc.is_in(coded.dictionary, pa.array(MISSING_WORDS | {""})).to_numpy(zero_copy_only=False)[numbers]
    if np.bincount(numbers[~missing]).max(initial=0) < 2:
        return None
    numbers[missing] = len(coded.dictionary) + np.arange(np.count_nonzero(missing))
    return numbers


def _is_text(name: str, texts: list[str]) -> bool:
    return is_prose(texts) or is_unspaced(texts) or holds_words(name, texts, True) or holds_lists(texts)


def _are_codes(texts: list[str]) -> bool:
    """Text or whole numbers, as opposed to measurements."""
    return not all(map(looks_like_number, texts)) or all(re.fullmatch(r"\s*-?\d+(\.0+)?\s*", text) for text in texts)


def _numbers(cells: Cells) -> np.ndarray:
    return floats(pc.utf8_trim_whitespace(cells) if is_text(cells) else cells)


def _count_values(cells: Cells) -> int:
    """How many distinct values there are, blanks aside."""
    if is_text(cells) and not cells.null_count and cells[0].as_py().isdigit():
        with suppress(pa.ArrowInvalid):  # whole numbers sort far quicker than text hashes
            return 1 + int(np.count_nonzero(np.diff(np.sort(cells.cast(pa.int64()).to_numpy()))))
    return int(np.count_nonzero(~blank(pa.chunked_array([cells.unique()]))))
