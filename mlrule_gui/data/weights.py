"""Row weights: reading them, checking them, and scaling them so that they count rows."""

import numpy as np

from mlrule_gui.data.cells import CellError, Cells, as_written, quoted
from mlrule_gui.data.formats.source import Source
from mlrule_gui.data.locale import Locale
from mlrule_gui.data.numbers import read_numbers
from mlrule_gui.engine.limits import MAX_TOTAL_WEIGHT
from mlrule_gui.engine.weights import are_whole
from mlrule_gui.errors import InputError

VALID_WEIGHT = "A weight must be a finite number, 0 or more."


def read_weights(source: Source, name: str, cells: Cells, locale: Locale) -> np.ndarray:
    """The numbers in a column of weights. The locale must have seen the file's other columns."""
    try:
        weights = read_numbers(cells, locale).values
        if (row := first_invalid(weights)) is not None:
            text = as_written(cells.slice(row, 1))[0].strip()
            cause = f"{quoted(text)} is no weight." if text else "the weight is missing."
            raise CellError(row, f"{cause} {VALID_WEIGHT}")
    except CellError as fault:
        raise source.located(name, fault) from None
    return weights


def first_invalid(weights: np.ndarray) -> int | None:
    invalid = ~np.isfinite(weights) | (weights < 0)
    return int(invalid.argmax()) if invalid.any() else None


def as_row_counts(
    weights: np.ndarray | None, known: np.ndarray, name: str | None
) -> tuple[np.ndarray | None, list[str]]:
    """How many rows each row counts as, and notes that say so. `known` marks the rows with known labels.

    Whole numbers stay as they are. Others are survey weights, and are scaled to add up to the effective sample size
    (Kish 1965), so that they claim no more evidence than the sample holds.
    """
    if weights is None or not known.any():
        return None, []
    subject = f"The weights in {quoted(name)}" if name else "The row weights"
    used = weights[known & (weights > 0)]
    if not len(used):
        raise InputError(f"{subject} are zero in all rows with known labels.")
    if are_whole(used):
        if used.max() > MAX_TOTAL_WEIGHT or used.sum() > MAX_TOTAL_WEIGHT:
            raise InputError(f"{subject} add up to more than {MAX_TOTAL_WEIGHT:,} rows, which is the limit.")
        how, total = "are whole numbers, and are taken as counts", used.sum()
    else:
        relative = used / used.max()  # its squares cannot overflow
        weights = weights / used.max() * (relative.sum() / np.square(relative).sum())
        weights[(weights > 0) & (weights < 1e-15)] = 1e-15  # or their squares would vanish
        how, total = "are taken as survey weights, and scaled to the effective sample size", weights[known].sum()
    notes = [f"{subject} {how}: {len(used):,} rows count as {total:,.0f}."]
    if zeros := np.count_nonzero(known) - len(used):
        notes.append(f"Rows of weight 0, left out of learning and scoring: {zeros:,}.")
    return weights, notes
