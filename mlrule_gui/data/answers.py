"""The cells of a yes/no column: 1 and 0, yes and no, ticks and blanks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlrule_gui.data.cells import (
    MISSING_WORDS,
    CellError,
    Cells,
    distinct,
    first_row,
    fold,
    quoted,
    single_bytes,
)

_TICKS = {"x", "×", "✓", "✔", "✔\ufe0f", "✅", "☑"}
_YES = {"yes", "y", "true", "t", "ja", "wahr", "oui", "vrai", "sí", "si", "verdadero"}
_NO = {"no", "n", "false", "f", "nein", "falsch", "non", "faux", "falso"}
EMPTY_WORDS = {"", "-", "–", "—"}
ABSENT, PRESENT, EMPTY, UNKNOWN, _MINUS, _OTHER = range(6)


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


def answer_state(word: str) -> int:
    """What a folded word means in a label column."""
    if word in _TICKS or word in _YES:
        return PRESENT
    if word in _NO:
        return ABSENT
    if word in MISSING_WORDS:
        return EMPTY if word in EMPTY_WORDS else UNKNOWN
    try:
        return {0.0: ABSENT, 1.0: PRESENT, -1.0: _MINUS}.get(float(word.replace(",", ".")), _OTHER)
    except ValueError:
        return _OTHER
