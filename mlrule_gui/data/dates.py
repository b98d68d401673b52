"""Dates as people write them, to whole seconds since 1970. A time with a zone is moved to UTC.

Arrow reads a column in ISO form. In any other, patterns find the fields, and `datetime` checks and converts them.
`strptime` would not do: its month names and AM/PM follow the system's language, and Arrow's takes 24 for the year 24.
"""

import re
from contextlib import suppress
from datetime import date, time, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlrule_gui.data.cells import MISSING_WORDS, Cells, distinct, first_row, fold, from_texts, is_text, quoted, seconds
from mlrule_gui.data.locale import Locale, Parsed
from mlrule_gui.engine.phrases import DAY

_EPOCH = date(1970, 1, 1).toordinal()
_SPREADSHEET_EPOCH = date(1899, 12, 30).toordinal() - _EPOCH
_RECENT = np.array(["2000", "2040"], "datetime64[s]").astype(np.int64)
_MYSQL_NO_DATE = "0000-00-00"
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: month for month, name in enumerate(_MONTH_NAMES.split(), 1) for end in (3, 4, None)}
_DAY_AND_TIME = r"(?s)^\s*(?P<day>.*?)(?:(?:T|,?\s+(?:at\s+)?)(?P<time>\d{1,2}:\d\d.*?))?\s*$"
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)")
_EAST_ASIAN = str.maketrans("年月년월", "----", "日일 ")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_NAMED_MONTH = [
    re.compile(_WEEKDAY + pattern + r"(?:[-/ ,.]+|(?<=[a-z]))(?P<year>\d{4}|\d\d)")
    for pattern in (
        r"(?P<day>\d\d?)(?:st|nd|rd|th)?[-/ .]*(?P<month>[a-z]+)",
        r"(?P<month>[a-z]+)[-/ .]+(?P<day>\d\d?)(?:st|nd|rd|th)?",
    )
]
_TIME = re.compile(r"(?P<hour>\d\d?)(?P<rest>:[\d:.,]+) ?(?:(?P<half>[ap])\.? ?m)? ?(?:z|utc|gmt)?(?P<zone>[-+].+)?")


def looks_like_date(text: str) -> bool:
    day = re.split(r"(?:t|,? (?:at )?)(?=\d\d?:\d\d)", fold(text[:60]))[0]
    return any(_day(day, day_first) is not None for day_first in (True, False))


def plain_dates(cells: Cells) -> np.ndarray | None:
    """The quick way, for timestamps and for text that is all in ISO form. None for any other column."""
    if pa.types.is_timestamp(cells.type):
        return seconds(cells)
    if not is_text(cells):
        return None
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):  # all without a zone, or all with one
        with suppress(pa.ArrowInvalid):
            cells.slice(0, 50).cast(kind)  # spares other columns a full pass
            return seconds(cells.cast(kind))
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
    clock = np.array([_time(fold(text)) for text in times], dtype=float)
    values = readings[day_first][day_codes] * DAY + clock[time_codes[codes]]
    is_missing = np.array([day in MISSING_WORDS or day == _MYSQL_NO_DATE for day in days], dtype=bool)
    return Parsed(values, np.flatnonzero(np.isnan(values) & ~is_missing[day_codes]))


def numbered_dates(numbers: np.ndarray) -> np.ndarray | None:
    """Dates from a spreadsheet's serial numbers (45322) or from run-together digits (20240131), if all are such."""
    low, high = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=-np.inf)
    if low >= 10_000 and high < 80_000:
        return np.round((numbers + _SPREADSHEET_EPOCH) * DAY)
    if low <= 1e7 or high >= 3e7:
        return None
    try:
        digits = pa.array(numbers, from_pandas=True).cast(pa.int64()).cast(pa.string())
        return seconds(pc.replace_substring_regex(digits, "^(....)(..)", r"\1-\2-").cast(pa.timestamp("s")))
    except pa.ArrowInvalid:
        return None


def are_recent(dates: np.ndarray) -> bool:
    """Whether all lie in the years 2000 to 2039. Few amounts do, if they are read as `numbered_dates`."""
    return bool(_RECENT[0] <= np.nanmin(dates) and np.nanmax(dates) < _RECENT[1])


def _day(text: str, day_first: bool) -> int | None:
    """Days since 1970."""
    if match := _YEAR_FIRST.fullmatch(text.translate(_EAST_ASIAN)):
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
    hour, rest, half, zone = match.groups("")
    if int(hour) > (12 if half else 23):
        return None
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    try:
        clock = time.fromisoformat(f"{hours:02}{rest}{zone}")
    except ValueError:
        return None
    return (hours * 60 + clock.minute) * 60 + clock.second - int((clock.utcoffset() or timedelta()).total_seconds())
