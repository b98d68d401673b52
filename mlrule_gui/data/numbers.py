"""Numbers as people write them: with either decimal mark, grouped thousands, a magnitude, a currency or a unit."""

import re
import unicodedata
from collections import Counter
from decimal import Decimal
from typing import NamedTuple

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
from mlrule_gui.data.read_options import Mark

_MARKS: tuple[Mark, Mark] = (".", ",")
_MAGNITUDES = {
    word: exponent
    for exponent, words in {
        3: "k thousand thousands tsd",
        5: "lakh lakhs",
        6: "m mn mln mio million millions millionen",
        7: "crore crores",
        9: "b bn bln mrd billion billions milliarde milliarden",
        12: "tn trillion trillions",
    }.items()
    for word in words.split()
}
_CURRENCY = r"(?:(?:US|[ACRS]|AU|CA|HK|NZ)?\$|[€£¥₹₩₽₺₪₱₫₦₴฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN)"
_AMOUNT = re.compile(
    rf"(?P<sign>[-+]?)(?P<currency>{_CURRENCY})?(?: +|(?<![A-Z]))(?P<inner_sign>[-+]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,']| (?=\d{3}))*(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?))"
    r"(?:(?<=[.,])--?|(?P<minus> ?-))?"  # 12,- is a round amount, and 12- a negative one
    rf"(?P<magnitude> ?(?i:{'|'.join(_MAGNITUDES)})\b\.?)?"
    rf"(?P<unit> ?(?:%|{_CURRENCY}|°[CF]?|[kcm]?m|[km]?g|m?[ls]|h|min)| [^\W\d_][\w/]{{0,7}})?"
    r"(?P<last_minus>(?<=[$€£%])-)?"
)
_ACCOUNTING_NEGATIVE = re.compile(rf"({_CURRENCY} ?)? *\((.+)\)( ?{_CURRENCY})?")
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")
_FORMS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:(?:[{group}]\d\d)*[{group}]\d{{3}}|(?:[{group}]\d{{3}})+))"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?)"
    )
    for mark, group in zip(_MARKS, (", '", ". '"), strict=True)
}
_TO_PLAIN_DIGITS = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_PLAIN_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'", "∞": "inf", "\u200e": "", "\u200f": ""})
_BOTH_WAYS = r"^\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*$"
_COMMON_MISSING = ["", "?", "NA", "N/A", "n/a", "NULL", "null", "None", "-", "#N/A", "\\N"]


class _Amount(NamedTuple):
    sign: str
    digits: str
    exponent: int  # of ten: 6 for `million`, and -2 for `%`, as a spreadsheet stores it
    unit: str

    def value(self, mark: Mark) -> float:
        number = float(self.sign + self.digits.translate(_TO_PLAIN_DIGITS[mark]))
        return float(Decimal(repr(number)).scaleb(self.exponent)) if self.exponent else number


def looks_like_number(text: str) -> bool:
    return _split(text) is not None


def singular(unit: str) -> str:
    return fold(unit).removesuffix("s") if len(unit) > 2 else fold(unit)


def unit_of(text: str) -> str:
    """Empty for a bare number, and for what is no number."""
    return amount.unit if (amount := _split(text)) else ""


def plain_numbers(cells: Cells, locale: Locale) -> np.ndarray | None:
    """The quick way, for a column of only bare numbers and common words for a missing one. None for any other."""
    if is_number(cells):
        return floats(cells)
    if not is_text(cells):
        return None
    attempts: tuple[tuple[Mark, bool], ...] = ((".", False), (".", True), (",", True))
    for mark, cleaned in attempts:
        values = None if _cast(cells.slice(0, 50), mark, cleaned) is None else _cast(cells, mark, cleaned)
        if values is not None and _is_decimal(mark, cells, locale):
            return values
    return None


def parse_numbers(
    codes: np.ndarray, texts: list[str], locale: Locale, known_unit: str = "", insist: bool = False
) -> Parsed:
    """Read each distinct text. Those with another unit or decimal mark than most are unreadable.

    `known_unit` is the one that a model recorded for the column. With `insist`, it wins however rare it is.
    """
    amounts = {code: amount for code, text in enumerate(texts) if (amount := _split(text, known_unit))}
    unit = known_unit if insist and known_unit else _usual_unit(amounts, np.bincount(codes, minlength=len(texts)))
    units = {"", unit, *({unit + "s", unit.removesuffix("s")} if len(unit) > 2 else ())}  # `1 day` is among `3 days`
    readings = {
        mark: {
            code: amount.value(mark)
            for code, amount in amounts.items()
            if amount.unit in units and _FORMS[mark].fullmatch(amount.digits)
        }
        for mark in _MARKS
    }
    mark = max(_MARKS, key=lambda mark: len(readings[mark]))
    if len(readings["."]) != len(readings[","]):
        if len(readings[mark]) > len(texts) / 2:
            locale.decimal.seen.add(mark)
    elif doubtful := [code for code, value in readings["."].items() if readings[","].get(code, value) != value]:
        mark = _resolve_mark(first_row(codes, doubtful[0]), texts[doubtful[0]], locale)
    values = np.full(len(texts), np.nan)
    values[list(readings[mark])] = list(readings[mark].values())
    if unit == "%" or unit not in ("", known_unit):
        sizes = {code: abs(value) for code, value in readings[mark].items()}
        limit = _largest_bare(unit, [size for code, size in sizes.items() if amounts[code].unit])
        if bare := [code for code, size in sizes.items() if size > limit and not amounts[code].unit]:
            cause = f"{quoted(texts[bare[0]])} lacks the {unit} that the other numbers have."
            raise CellError(first_row(codes, bare[0]), cause)
    bad = np.array(
        [code not in readings[mark] and fold(text) not in MISSING_WORDS for code, text in enumerate(texts)], bool
    )
    return Parsed(values[codes], np.flatnonzero(bad[codes]), unit)


def _usual_unit(amounts: dict[int, _Amount], rows: np.ndarray) -> str:
    """That of most rows, if most amounts have one."""
    with_unit = {code: amount.unit for code, amount in amounts.items() if amount.unit}
    counts = Counter[str]()
    for code, unit in with_unit.items():
        counts[unit] += int(rows[code])
    return counts.most_common(1)[0][0] if 2 * len(with_unit) > len(amounts) else ""


def read_numbers(cells: Cells, locale: Locale, known_unit: str = "", insist: bool = False) -> Parsed:
    """A column that has to be numbers. True and false count as 1 and 0."""
    if (values := plain_numbers(cells, locale)) is not None:
        return Parsed(values)
    codes, texts = distinct_values(cells)
    texts = [{"true": "1", "false": "0"}.get(text.lower(), text) for text in texts]
    return parse_numbers(codes, texts, locale, known_unit, insist)


def _split(text: str, known_unit: str = "") -> _Amount | None:
    if len(text) > 400:
        return None
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS)
    text = text.strip(" \t\r\n\0")
    if ")" in text and (match := _ACCOUNTING_NEGATIVE.fullmatch(text)):
        text = "-" + "".join(match.groups(""))
    elif "-" in text and (match := _ACCOUNTING_ZERO.fullmatch(text)):
        text = f"0 {match[1] or match[2]}"
    if not (match := _AMOUNT.fullmatch(text)):
        return None
    sign, currency, inner_sign, digits, minus, magnitude, unit, last_minus = match.groups("")
    sign, unit = sign + inner_sign + minus.strip() + last_minus, currency + unit.strip()
    if len(sign) > 1:
        return None
    exponent = -2 if unit == "%" else 0
    if magnitude and _is_unit(magnitude, unit, known_unit):
        if unit and not _is_money(unit):  # such as `5 m high`
            return None
        unit += magnitude.strip()
    elif magnitude:
        exponent += _MAGNITUDES[fold(magnitude)]
    return _Amount(sign, digits, exponent, unit)


def _is_unit(magnitude: str, unit: str, known_unit: str) -> bool:
    """Without a currency, `5m`, `300 K` and `12B` are no magnitudes. Nor is what a model learned as the unit."""
    if (unit + fold(magnitude)).removesuffix("s") == fold(known_unit).removesuffix("s"):
        return True
    return not _is_money(unit) and len(fold(magnitude)) == 1 and magnitude not in ("k", " k", "K", "M")


def _largest_bare(unit: str, others: list[float]) -> float:
    """The largest number that can stand without the unit of the others. One far above them is in another unit."""
    if unit.upper() in ("CR", "DR") or unit in ("K", "M", "B"):  # credit and debit are signs, the others may multiply
        return 0
    if unit == "%":
        return 1
    return np.inf if _is_money(unit) else 10 * max(others, default=np.inf)


def _is_money(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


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
    first = cells.slice(0, 20).to_pylist()  # they mostly settle it, which spares compiling a pattern for each column
    if any(text and mark in text and not re.fullmatch(_BOTH_WAYS, text) for text in first):
        locale.decimal.seen.add(mark)
        return True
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
