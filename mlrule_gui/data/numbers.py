"""Numbers as people write them: with either decimal mark, grouped thousands, a currency or a unit."""

import re
import unicodedata
from collections import Counter
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlrule_gui.data.cells import (
    MISSING_WORDS,
    CellError,
    Cells,
    distinct_values,
    first_row,
    floats,
    fold,
    in_parallel,
    is_number,
    is_text,
    quoted,
)
from mlrule_gui.data.locale import Locale, Parsed
from mlrule_gui.data.reading import Mark

_MARKS: tuple[Mark, Mark] = (".", ",")
_AMOUNT = re.compile(
    r"(?P<sign>[-+]?)(?P<currency>[$€£¥₹]?) ?(?P<inner_sign>[-+]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,']| (?=\d{3}))*(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?))"
    r"(?P<unit> ?(?:[%$€£¥₹]|°[CF]?|[kcm]?m|[km]?g|m?[ls]|h|min)| [^\W\d_][\w/]{0,7})?"
)
_FORMS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:(?:[{group}]\d\d)*[{group}]\d{{3}}|(?:[{group}]\d{{3}})+))"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?)"
    )
    for mark, group in zip(_MARKS, (", '", ". '"), strict=True)
}
_BOTH_WAYS = r"^\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*$"
_COMMON_MISSING = ["", "?", "NA", "N/A", "n/a", "NULL", "null", "None", "-", "#N/A", "\\N"]


def looks_like_number(text: str) -> bool:
    return _split(text) is not None


def plain_numbers(cells: Cells, locale: Locale) -> np.ndarray | None:
    """The quick way, for a column of nothing but numbers without units, and common gaps. None for any other."""
    if is_number(cells):
        return _finite(floats(cells))
    if not is_text(cells):
        return None
    attempts: tuple[tuple[Mark, bool], ...] = ((".", False), (".", True), (",", True))
    for mark, cleaned in attempts:
        values = None if _cast(cells.slice(0, 50), mark, cleaned) is None else _cast(cells, mark, cleaned)
        if values is not None and _is_decimal(mark, cells, locale):
            return _finite(values)
    return None


def parse_numbers(codes: np.ndarray, texts: list[str], locale: Locale) -> Parsed:
    """Read each distinct text. Those with another unit or decimal mark than most are unreadable."""
    amounts = {code: amount for code, text in enumerate(texts) if (amount := _split(text))}
    units = Counter(unit for _, _, unit in amounts.values() if unit)
    unit = units.most_common(1)[0][0] if 2 * units.total() > len(amounts) else ""
    readings = {
        mark: {
            code: _value(sign + re.sub(f"[{other} ']", "", digits).replace(",", "."), own_unit)
            for code, (sign, digits, own_unit) in amounts.items()
            if own_unit in (unit, "") and _FORMS[mark].fullmatch(digits)
        }
        for mark, other in (_MARKS, _MARKS[::-1])
    }
    mark = max(_MARKS, key=lambda mark: len(readings[mark]))
    if len(readings["."]) != len(readings[","]):
        if len(readings[mark]) > len(texts) / 2:
            locale.decimal.seen.add(mark)
    elif doubtful := [code for code, value in readings["."].items() if readings[","].get(code, value) != value]:
        mark = _resolve_mark(first_row(codes, doubtful[0]), texts[doubtful[0]], locale)
    values = np.full(len(texts), np.nan)
    values[list(readings[mark])] = list(readings[mark].values())
    if unit == "%" and (bare := [code for code in readings[mark] if not amounts[code][2] and abs(values[code]) > 1]):
        raise CellError(first_row(codes, bare[0]), f"{quoted(texts[bare[0]])} lacks the % that the other numbers have.")
    bad = np.array(
        [code not in readings[mark] and fold(text) not in MISSING_WORDS for code, text in enumerate(texts)], bool
    )
    return Parsed(_finite(values[codes]), np.flatnonzero(bad[codes]), unit)


def read_numbers(cells: Cells, locale: Locale) -> Parsed:
    """A column that has to be numbers. True and false count as 1 and 0."""
    if (values := plain_numbers(cells, locale)) is not None:
        return Parsed(values)
    codes, texts = distinct_values(cells)
    return parse_numbers(codes, [{"true": "1", "false": "0"}.get(text.lower(), text) for text in texts], locale)


def _split(text: str) -> tuple[str, str, str] | None:
    """The sign, digits and unit of an amount."""
    if len(text) > 400:
        return None
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    text = text.strip(" \t\r\n\0")
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = "-" + text[1:-1]
    match = _AMOUNT.fullmatch(text)
    if not match or (match["sign"] and match["inner_sign"]):
        return None
    return match["sign"] + match["inner_sign"], match["digits"], match["currency"] + (match["unit"] or "").strip()


def _value(text: str, unit: str) -> float:
    """15% is 0.15, as a spreadsheet stores it."""
    number = float(text)
    return float(Decimal(repr(number)).scaleb(-2)) if unit == "%" else number


def _cast(cells: Cells, mark: Mark, cleaned: bool) -> np.ndarray | None:
    values = np.empty(len(cells))

    def cast(rows: range) -> bool:
        start = rows.start
        for chunk in cells[rows.start : rows.stop].chunks:
            if (numbers := _cast_chunk(chunk, mark, cleaned)) is None:
                return False
            values[start : start + len(chunk)] = numbers
            start += len(chunk)
        return True

    return values if all(in_parallel(cast, len(cells))) else None


def _cast_chunk(chunk: pa.Array, mark: Mark, cleaned: bool) -> np.ndarray | None:
    if cleaned:
        group = "," if mark == "." else "."
        grouped = rf"^[-+]?(\d+|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{mark}]\d+)?$"
        chunk = pc.ascii_trim_whitespace(chunk)
        chunk = pc.if_else(pc.is_in(chunk, pa.array(_COMMON_MISSING)), None, chunk)
        if pc.any(pc.match_substring(chunk, group)).as_py():
            if not pc.all(pc.match_substring_regex(chunk, grouped)).as_py():
                return None
            chunk = pc.replace_substring(chunk, group, "")
    try:
        return floats(pc.replace_substring(chunk, ",", ".") if mark == "," else chunk)
    except pa.ArrowInvalid:
        return None


def _is_decimal(mark: Mark, cells: Cells, locale: Locale) -> bool:
    """The numbers fit this decimal mark. Is it the one that is meant?"""
    doubt, start = None, 0
    for chunk in cells.chunks:
        if _may_hold_marks(chunk) and pc.any(marked := pc.match_substring_regex(chunk, "[.,]")).as_py():
            if not pc.all(pc.match_substring_regex(chunk.filter(marked), _BOTH_WAYS)).as_py():
                locale.decimal.seen.add(mark)
                return True
            doubt = start + pc.index(marked, True).as_py() if doubt is None else doubt
        start += len(chunk)
    return doubt is None or _resolve_mark(doubt, cells[doubt].as_py(), locale) == mark


def _may_hold_marks(chunk: pa.Array) -> bool:
    """A glance at the bytes, which is far quicker than a search of each cell."""
    data = chunk.buffers()[2]
    return data is not None and (b"." in (text := data.to_pybytes()) or b"," in text)


def _resolve_mark(row: int, text: str, locale: Locale) -> Mark:
    doubt = f"{quoted(text)} may have a decimal mark or a mark between thousands. Set `decimal` to '.' or ','."
    return locale.decimal.resolve(row, doubt, "." if locale.point_is_decimal and "." in text else None)


def _finite(values: np.ndarray) -> np.ndarray:
    if (infinite := np.isinf(values)).any():
        raise CellError(int(infinite.argmax()), "the number is infinite. Give a finite one, or leave the cell empty.")
    return values
