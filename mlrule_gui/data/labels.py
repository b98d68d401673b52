"""Labels from yes/no columns, from a column of tags, or from a class column."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlrule_gui.data.categories import category_codes, natural_order, usual_spellings
from mlrule_gui.data.cells import (
    MISSING_WORDS,
    UNKNOWNS,
    CellError,
    Cells,
    distinct,
    first_row,
    fold,
    listed,
    quoted,
    single_bytes,
)
from mlrule_gui.data.lists import ListParser
from mlrule_gui.engine.limits import MAX_LABELS, check_size

_TICKS = {"x", "×", "✓", "✔", "✔\ufe0f", "✅", "☑"}
_YES = {"yes", "y", "true", "t", "ja", "wahr", "oui", "vrai", "sí", "si", "verdadero"}
_NO = {"no", "n", "false", "f", "nein", "falsch", "non", "faux", "falso"}
_EMPTY = {"", "-", "–", "—"}
ABSENT, PRESENT, EMPTY, UNKNOWN, _MINUS, _OTHER = range(6)


class Labels(NamedTuple):
    names: tuple[str, ...]
    truth: np.ndarray  # rows × labels, uint8
    known: np.ndarray  # per row
    notes: tuple[str, ...] = ()

    @classmethod
    def unknown(cls, names: Sequence[str], rows: int, *notes: str) -> "Labels":
        return cls(tuple(names), np.zeros((rows, len(names)), np.uint8), np.zeros(rows, bool), notes)


class Answers(NamedTuple):
    """One label column: ABSENT, PRESENT, EMPTY or UNKNOWN per row."""

    states: np.ndarray
    says_no: bool  # does any cell spell out an absence?
    ticked: bool


def read_answers(cells: Cells, name: str = "") -> Answers:
    """The column's own `name` in a cell is a tick, as surveys write it."""
    if (letters := single_bytes(cells)) is not None and (bits := letters - ord("0")).max() <= 1:
        return Answers(bits, not bits.all(), False)
    codes, texts = distinct(cells)
    words = [fold(text) for text in texts]
    words = ["x" if word == fold(name) and answer_state(word) == _OTHER else word for word in words]
    states = np.array([answer_state(word) for word in words], dtype=np.uint8)
    if ABSENT not in states:  # -1 and 1; beside 0, nobody knows what -1 means
        states[states == _MINUS] = ABSENT
    by_row = states[codes]
    if by_row.max(initial=0) > UNKNOWN:
        row = first_row(by_row, [_MINUS, _OTHER])
        fix = "Use 1/0, yes/no, true/false or x/blank, and ? if unknown; or name the column in `tags` or `target`."
        raise CellError(row, f"{quoted(texts[codes[row]])} is no label value. {fix}")
    return Answers(by_row, bool((by_row == ABSENT).any()), not _TICKS.isdisjoint(words))


def could_be_label(texts: Sequence[str]) -> bool:
    states = {answer_state(fold(text)) for text in texts}
    return not states.isdisjoint({ABSENT, PRESENT}) and _OTHER not in states and not {ABSENT, _MINUS} <= states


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


def from_tags(
    codes: np.ndarray, texts: list[str], parser: ListParser, match_case: bool, names: Sequence[str] | None = None
) -> Labels:
    """An empty cell has no label, and `?` is unknown. With `names`, other tags are left out."""
    unknown = np.array([text.strip() in UNKNOWNS for text in texts], dtype=bool)
    tag_lists = []
    counts: Counter[str] = Counter()
    for text, count in zip(texts, np.bincount(codes, minlength=len(texts)).tolist(), strict=True):
        tag_lists.append([] if text.strip() in UNKNOWNS or text.strip() in _EMPTY else parser.split(text))
        for tag in tag_lists[-1]:
            counts[tag] += count
        if names is None:
            refuse_far_too_many(len(counts))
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


def refuse_far_too_many(spellings: int) -> None:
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


def answer_state(word: str) -> int:
    """What a folded word means in a label column."""
    if word in _TICKS or word in _YES:
        return PRESENT
    if word in _NO:
        return ABSENT
    if word in MISSING_WORDS:
        return EMPTY if word in _EMPTY else UNKNOWN
    try:
        return {0.0: ABSENT, 1.0: PRESENT, -1.0: _MINUS}.get(float(word.replace(",", ".")), _OTHER)
    except ValueError:
        return _OTHER
