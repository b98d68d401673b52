"""Finds the cells that an export is not meant to read, such as `15%`, and those that an engine loads as another value.

It never asks the export, so a fault in an export cannot pass for a column that needs converting.
"""

import math
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlrule_gui.data.categories import category_codes
from mlrule_gui.data.cells import MISSING_WORDS, Cells, distinct, floats, quoted
from mlrule_gui.data.locale import GROUPED
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine import phrases
from mlrule_gui.engine.table import UNSEEN, Column
from mlrule_gui.export.check.engines import RawColumn
from mlrule_gui.export.typed_categories import ValueOutcomes, numbered_categories, typed_categories, typed_value

_NUMBER = r"^[-+]?(([0-9]+[.]?|[0-9]*[.][0-9]+)(e[-+]?[0-9]+)?|inf|infinity)$"
_DAY, _TIME = "[0-9]{4}-[0-9]{2}-[0-9]{2}", "[T ][0-9]{2}:[0-9]{2}(:[0-9]{2})?"
_LARGEST = np.finfo(np.float64).max


def conversion(column: Column, raw: RawColumn, values: np.ndarray, read_options: ReadOptions) -> str | None:
    """An example of what to convert, unless each raw cell plainly is the model's value in that row."""
    if column.kind == "nominal":
        plain = _codes(column, raw, read_options.match_case)
        wrong = (plain != values) & ~(np.isnan(plain) & np.isnan(values))
    else:
        texts = pc.utf8_trim(raw.texts, " ").fill_null("")
        plain = _seconds(texts) if column.kind == "date" else _numbers(texts)
        wrong = np.clip(plain, -_LARGEST, _LARGEST) != np.clip(values, -_LARGEST, _LARGEST)
        missing = np.flatnonzero(np.isnan(values))
        wrong[missing] = ~_is_missing(texts.take(missing))
        if column.kind == "numeric" and read_options.decimal == "," and not raw.is_typed:
            wrong |= _matches(texts, f"^{GROUPED}$").to_numpy()
    if not wrong.any():
        return None
    row = int(wrong.argmax())
    text, (value,) = quoted(raw.texts[row].as_py() or ""), plain_values(column, values[row : row + 1])
    if column.kind == "nominal" and values[row] == UNSEEN:
        value = "an unseen category"
    elif isinstance(value, float):
        value = phrases.number_text(value)
    elif column.kind == "nominal" and value is not None:
        value = quoted(value)
    return f"{'loaded as ' * raw.is_typed}{text}, where the model has {value or 'no value'}"


def plain_values(column: Column, values: np.ndarray) -> list[Any]:
    """A table's cells as a program or a database would hold them: floats, texts, ISO times and None."""
    unseen = f"unseen {'x' * max(map(len, column.values), default=0)}"

    def cell(value: float) -> Any:
        if column.kind == "nominal":
            return unseen if value == UNSEEN else column.values[int(value)]
        return phrases.date_text(value) if column.kind == "date" else value

    return [None if math.isnan(value) else cell(value) for value in values.tolist()]


def _codes(column: Column, raw: RawColumn, match_case: bool) -> np.ndarray:
    rows, texts = distinct(raw.texts)
    codes = category_codes(texts, column.values, match_case=match_case)
    if raw.is_typed:
        typed, numbered = typed_categories(ValueOutcomes.of(column, ())), numbered_categories(column.values)
        index = {category: code for code, category in enumerate(column.values)}
        for position, text in enumerate(texts):
            try:
                category = numbered.get(float(text)) if codes[position] == UNSEEN else None
            except ValueError:
                category = typed.get(typed_value(text))  # type: ignore[arg-type]
            codes[position] = np.nan if text == "nan" else index.get(category, codes[position])  # type: ignore[arg-type]
    return codes[rows]


def _numbers(texts: Cells) -> np.ndarray:
    """NaN where the text is no plain number."""
    with suppress(pa.ArrowInvalid):
        return floats(pc.if_else(pc.equal(texts, ""), None, texts))
    words = pc.replace_substring(pc.replace_substring(pc.ascii_lower(texts), "true", "1"), "false", "0")
    return floats(pc.if_else(_matches(words, _NUMBER), words, None))


def _seconds(texts: Cells) -> np.ndarray:
    """NaN where the text is no ISO date."""
    whole = pc.replace_substring_regex(texts, r"(:[0-9]{2})[.][0-9]+", r"\1")
    seconds = np.full(len(texts), np.nan)
    for form, zone in ((f"^{_DAY}({_TIME})?$", None), (f"^{_DAY}{_TIME}(Z|[-+][0-9]{{2}}(:?[0-9]{{2}})?)$", "UTC")):
        with suppress(pa.ArrowInvalid):  # such as 30 February
            stamps = pc.if_else(_matches(whole, form), whole, None).cast(pa.timestamp("s", zone))
            seconds = np.fmax(seconds, floats(stamps.cast(pa.int64())))
    return seconds


def _is_missing(texts: Cells) -> np.ndarray:
    rows, words = distinct(texts)
    return np.array([word.strip().lower().removesuffix(".") in MISSING_WORDS for word in words], dtype=bool)[rows]


def _matches(texts: Cells, pattern: str) -> Cells:
    return pc.match_substring_regex(texts, pattern)
