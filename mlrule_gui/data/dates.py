"""Dates as people write them, to whole seconds since 1970. A time with a zone is moved to UTC."""

import re
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlrule_gui.data.cells import MISSING_WORDS, Cells, distinct, first_row, fold, from_texts, is_text, quoted, seconds
from mlrule_gui.data.locale import Locale, Parsed
from mlrule_gui.engine.phrases import DAY

_EPOCH = date(1970, 1, 1).toordinal()
_SPREADSHEET_EPOCH = date(1899, 12, 30).toordinal() - _EPOCH
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: month for month, name in enumerate(_MONTH_NAMES.split(), 1) for end in (3, 4, None)}
_DAY_AND_TIME = r"(?s)^\s*(?P<day>.*?)(?:(?:T|,?\s+)(?P<time>\d{1,2}:\d\d.*?))?\s*$"
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_NAMED_MONTH = [
    re.compile(_WEEKDAY + pattern + r"[-/ ,.]+(?P<year>\d{4}|\d\d)")
    for pattern in (
        r"(?P<day>\d\d?)(?:st|nd|rd|th)?[-/ .]+(?P<month>[a-z]+)",
        r"(?P<month>[a-z]+)[-/ .]+(?P<day>\d\d?)(?:st|nd|rd|th)?",
    )
]
_TIME = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)? ?(am|pm)? ?(?:z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?)?")


def looks_like_date(text: str) -> bool:
    day = re.split(r"(?:t|,? )(?=\d\d?:\d\d)", fold(text[:60]))[0]
    return any(_day(day, day_first) is not None for day_first in (True, False))


def plain_dates(cells: Cells) -> np.ndarray | None:
    """The quick way, for timestamps and for text that is all in ISO form. None for any other column."""
    if pa.types.is_timestamp(cells.type):
        return seconds(cells)
    if not is_text(cells):
        return None
    try:
        cells.slice(0, 50).cast(pa.timestamp("us"))
        return seconds(cells.cast(pa.timestamp("us")))
    except pa.ArrowInvalid:
        return None


def parse_dates(codes: np.ndarray, texts: list[str], locale: Locale) -> Parsed:
    """Read the days and the times of day apart, since each has few distinct values."""
    parts = pc.extract_regex(from_texts(texts), _DAY_AND_TIME)
    day_codes, days = distinct(pc.struct_field(parts, "day"))
    time_codes, times = distinct(pc.struct_field(parts, "time"))
    days, day_codes = [fold(day) for day in days], day_codes[codes]
    readings = {first: np.array([_day(day, first) for day in days], dtype=float) for first in (True, False)}
    read = {first: int(np.isfinite(values).sum()) for first, values in readings.items()}
    day_first = read[True] > read[False]
    if read[True] != read[False]:
        locale.day_first.seen.add(day_first)
    elif len(doubtful := np.flatnonzero(np.abs(readings[True] - readings[False]) > 0)):
        row = first_row(day_codes, doubtful)
        doubt = f"{quoted(texts[codes[row]])} may have the day or the month first. Set `day_first` to true or false."
        day_first = locale.day_first.resolve(row, doubt, True if "." in days[day_codes[row]] else None)
    clock = np.array([_time(fold(time)) for time in times], dtype=float)
    values = readings[day_first][day_codes] * DAY + clock[time_codes[codes]]
    is_gap = np.array([day in MISSING_WORDS for day in days], dtype=bool)
    return Parsed(values, np.flatnonzero(np.isnan(values) & ~is_gap[day_codes]))


def numbered_dates(numbers: np.ndarray) -> np.ndarray | None:
    """Dates from a spreadsheet's serial numbers (45322) or from run-together digits (20240131), if all are such."""
    known = ~np.isnan(numbers)
    if ((numbers[known] >= 10_000) & (numbers[known] < 80_000)).all():
        return np.round((numbers + _SPREADSHEET_EPOCH) * DAY)
    if not ((numbers[known] > 1e7) & (numbers[known] < 3e7) & (numbers[known] % 1 == 0)).all():
        return None
    stamps, codes = np.unique(numbers[known].astype(int), return_inverse=True)
    days = np.array([_ordinal(stamp // 10_000, stamp // 100 % 100, stamp % 100) for stamp in stamps], dtype=float)
    values = numbers.copy()
    values[known] = days[codes] * DAY
    return None if np.isnan(days).any() else values


def _day(text: str, day_first: bool) -> int | None:
    """Days since 1970."""
    if match := _YEAR_FIRST.fullmatch(text):
        return _ordinal(int(match[1]), int(match[3]), int(match[4]))
    if match := _YEAR_LAST.fullmatch(text):
        if match[2] == "." and len(match[4]) == 2 and len(text) < 8:  # a version, such as 1.2.10
            return None
        day, month = (match[1], match[3]) if day_first else (match[3], match[1])
        return _ordinal(_year(match[4]), int(month), int(day))
    for pattern in _NAMED_MONTH:
        if (match := pattern.fullmatch(text)) and match["month"] in _MONTHS:
            return _ordinal(_year(match["year"]), _MONTHS[match["month"]], int(match["day"]))
    return None


def _year(digits: str) -> int:
    """Two digits stand for 1969 to 2068, as in `strptime`."""
    year = int(digits)
    return year if len(digits) == 4 else year + (1900 if year >= 69 else 2000)


def _ordinal(year: int, month: int, day: int) -> int | None:
    try:
        return date(year, month, day).toordinal() - _EPOCH
    except ValueError:
        return None


def _time(text: str) -> int | None:
    """Seconds since midnight in UTC."""
    if not (match := _TIME.fullmatch(text)):
        return None if text else 0
    hour, minute, second, zone_hours, zone_minutes = (int(part or 0) for part in match.group(1, 2, 3, 6, 7))
    if hour > (12 if match[4] else 23):
        return None
    if match[4]:
        hour = hour % 12 + (12 if match[4] == "pm" else 0)
    offset = (zone_hours * 60 + zone_minutes) * (-1 if match[5] == "-" else 1)
    return (hour * 60 + minute - offset) * 60 + second
