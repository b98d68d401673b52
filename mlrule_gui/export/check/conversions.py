"""Finds the cells that an export is not meant to read, such as `15%`, and those that an engine loads as another value.

It never asks the export, so a fault in an export cannot pass for a column that needs converting.
"""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlrule_gui.data.categories import category_codes
from mlrule_gui.data.cells import MISSING_WORDS, Cells, as_written, distinct, floats, quoted
from mlrule_gui.data.locale import GROUPED
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.times import duration, time_of_day
from mlrule_gui.engine import phrases
from mlrule_gui.engine.table import UNSEEN, Column, Table
from mlrule_gui.engine.texts import Texts
from mlrule_gui.engine.tokens import TOKENIZERS
from mlrule_gui.export.check.engines import RawColumn
from mlrule_gui.export.time_spellings import CLOCK, TIME, WITH_UNITS
from mlrule_gui.export.typed_categories import ValueOutcomes, numbered_categories, typed_categories, typed_value

_NUMBER = r"^[-+]?(([0-9]+[.]?|[0-9]*[.][0-9]+)(e[-+]?[0-9]+)?|inf|infinity)$"
_DAY, _TIME = "[0-9]{4}-[0-9]{2}-[0-9]{2}", "[T ][0-9]{2}:[0-9]{2}(:[0-9]{2})?"
_LARGEST = np.finfo(np.float64).max


def conversion(column: Column, raw: RawColumn, table: Table, read_options: ReadOptions) -> str | None:
    """An example of what to convert, unless each raw cell plainly is the model's value in that row."""
    values = table.values(column.name)
    if column.holds_text:
        wrong = _has_other_tokens(raw, table.texts[column.name])
    elif column.kind == "nominal":
        plain = _codes(column, raw, read_options.match_case)
        wrong = (plain != values) & ~(np.isnan(plain) & np.isnan(values))
    else:
        texts = pc.utf8_trim(raw.texts, " ").fill_null("")
        plain = {"numeric": _numbers, "date": _seconds, "time": _times, "duration": _durations}[column.kind](texts)
        wrong = np.clip(plain, -_LARGEST, _LARGEST) != np.clip(values, -_LARGEST, _LARGEST)
        missing = np.flatnonzero(np.isnan(values))
        wrong[missing] = ~_is_missing(texts.take(missing))
        if column.kind in ("numeric", "duration") and read_options.decimal == "," and not raw.is_typed:
            wrong |= _matches(texts, f"^{GROUPED}$").to_numpy()
    if not wrong.any():
        return None
    row = int(wrong.argmax())
    value = "no value" if np.isnan(values[row]) else phrases.cell_text(table, column.name, row)
    if not column.is_ordered and not np.isnan(values[row]):
        value = "an unseen category" if values[row] == UNSEEN else quoted(value)
    return f"{'loaded as ' * raw.is_typed}{quoted(raw.texts[row].as_py() or '')}, where the model has {value}"


def plain_values(column: Column, table: Table) -> list[Any]:
    """A table's cells as a program or a database would hold them: floats, texts, ISO dates and times, and None."""
    if column.holds_text:
        return [text.replace("\0", ",") for text in table.texts[column.name].cells]
    unseen = f"unseen {'x' * max(map(len, column.values), default=0)}"

    def cell(value: float) -> Any:
        if column.kind in ("numeric", "duration"):
            return value
        return unseen if (column.kind, value) == ("nominal", UNSEEN) else phrases.value_text(column, value)

    return [None if math.isnan(value) else cell(value) for value in table.values(column.name).tolist()]


def _has_other_tokens(raw: RawColumn, texts: Texts) -> np.ndarray:
    """No database holds a NUL character in a text."""
    split = TOKENIZERS[texts.kind].split
    loaded = (text.removesuffix(".0" * raw.is_typed) for text in as_written(raw.texts))
    pairs = zip(loaded, texts.cells, strict=True)
    return np.array(["\0" in text or (text != own and split(text) != split(own)) for text, own in pairs], dtype=bool)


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


def _times(texts: Cells) -> np.ndarray:
    return _spelled(texts, TIME, time_of_day)


def _durations(texts: Cells) -> np.ndarray:
    return np.fmax(_numbers(texts), _spelled(texts, f"{CLOCK}|{WITH_UNITS}", duration))


def _spelled(texts: Cells, pattern: str, parse: Callable[[str], float | None]) -> np.ndarray:
    """NaN where the text has another form."""
    rows, words = distinct(texts)
    return np.array([parse(word) if re.fullmatch(pattern, word.lower()) else None for word in words], dtype=float)[rows]


def _is_missing(texts: Cells) -> np.ndarray:
    rows, words = distinct(texts)
    return np.array([word.strip().lower().removesuffix(".") in MISSING_WORDS for word in words], dtype=bool)[rows]


def _matches(texts: Cells, pattern: str) -> Cells:
    return pc.match_substring_regex(texts, pattern)
