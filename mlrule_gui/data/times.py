"""Times of day, to whole seconds since midnight, and durations, to seconds."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

import numpy as np

from mlrule_gui.data.cells import MISSING_WORDS, fold
from mlrule_gui.data.column_names import named_like_duration
from mlrule_gui.data.locale import Parsed
from mlrule_gui.data.numbers import looks_like_number, singular
from mlrule_gui.engine.phrases import DAY, HOUR, MINUTE

TimeKind = Literal["time", "duration"]

UNITS: dict[float, tuple[str, ...]] = {
    7 * DAY: ("w", "wk", "wks", "week", "weeks"),
    DAY: ("d", "day", "days"),
    HOUR: ("h", "hr", "hrs", "hour", "hours"),
    MINUTE: ("m", "min", "mins", "minute", "minutes"),
    1: ("s", "sec", "secs", "second", "seconds"),
    0.001: ("ms",),
}
"""The names of each unit of a duration, by its size in seconds."""

_UNIT_SIZES = {name: Decimal(str(size)) for size, names in UNITS.items() for name in names}
_SECOND = r":(?P<second>[0-5]\d)(?:\.\d+)?(?:z|[-+]\d\d(?::?\d\d)?)?"  # without seconds, 09:00-17:00 is no zone
_TIME = re.compile(rf"(?P<hour>\d\d?)(?::(?P<minute>[0-5]\d)(?:{_SECOND})?|(?= ?[ap]))(?: ?(?P<half>[ap])\.? ?m)?")
_CLOCK = re.compile(r"(?:(-?\d{1,9}) days?,? )?([-+]?)(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_NUMBER = r"\d{1,12}(?:\.\d+|,\d\d?)?"
_AMOUNT = re.compile(rf"({_NUMBER}) ?([a-z]+)")
_AMOUNTS = re.compile(rf"-?{_NUMBER} ?[a-z]++(?:,? ?(?:and )?{_NUMBER} ?[a-z]++)*")
_ISO = re.compile(r"-?p(?:#w)?(?:#d)?(?:t(?:#h)?(?:#m)?(?:#s)?)?(?<![pt])".replace("#", _NUMBER))
_LONGEST = 80
_FEW_AMOUNTS = 10


def time_of_day(text: str) -> float | None:
    if len(text) > _LONGEST or not (match := _TIME.fullmatch(fold(text))):
        return None
    hour, minute, second = (int(part or 0) for part in match.group("hour", "minute", "second"))
    if hour > (12 if match["half"] else 23):
        return None
    hour = hour % 12 + 12 * (match["half"] == "p") if match["half"] else hour
    return hour * HOUR + minute * MINUTE + second


def duration(text: str) -> float | None:
    if len(text) > _LONGEST:
        return None
    folded = fold(text).replace("−", "-")
    if match := _CLOCK.fullmatch(folded):
        days, sign, hours, minutes, seconds = match.groups("")
        clock = int(hours) * HOUR + int(minutes) * MINUTE + Decimal(seconds or 0)
        return float(int(days or 0) * DAY + (-clock if sign == "-" else clock))
    if _ISO.fullmatch(folded):
        folded = folded.replace("t", "")
    elif not _AMOUNTS.fullmatch(folded) or re.search(r"M\b", text):  # that may be months or millions
        return 0.0 if folded == "0" else None
    amounts = _AMOUNT.findall(folded)
    if not all(unit in _UNIT_SIZES for _, unit in amounts):
        return None
    total = sum(Decimal(number.replace(",", ".")) * _UNIT_SIZES[unit] for number, unit in amounts)
    return float(-total if folded.startswith("-") else total)


def looks_like_time(text: str) -> bool:
    """A time of day or a duration."""
    return time_of_day(text) is not None or duration(text) is not None


def parse_times(kind: TimeKind, codes: np.ndarray, texts: list[str]) -> Parsed:
    """Read each distinct text."""
    values = np.array(list(map(time_of_day if kind == "time" else duration, texts)), dtype=float)
    is_bad = np.isnan(values)
    is_bad[is_bad] = [fold(texts[code]) not in MISSING_WORDS for code in np.flatnonzero(is_bad)]
    return Parsed(values[codes], np.flatnonzero(is_bad[codes]))


def time_kind(name: str, texts: Sequence[str], declared: bool = False) -> TimeKind | None:
    """What most of these distinct texts are, if they are either. `declared`: the file says that they are durations."""
    times = [text for text in texts if time_of_day(text) is not None]
    durations = [text for text in texts if duration(text) is not None]
    if 2 * max(len(times), len(durations)) <= len(texts):
        return None
    beyond = {text.strip() for text in set(durations) - set(times)} - {"0"}
    if len(times) > len(durations) or not (beyond or declared or named_like_duration(name)):
        return "time" if times else None
    return "duration" if declared or _are_durations(durations) else None


def _are_durations(texts: Sequence[str]) -> bool:
    """`90 min` and `95 min` are only numbers, and `2d` and `3d` names."""
    amounts = [match for text in texts if (match := _AMOUNT.fullmatch(fold(text).removeprefix("-")))]
    units = {singular(match[2]) for match in amounts}
    if len(amounts) < sum(text.strip() != "0" for text in texts):
        return True
    if len(units) == 1:
        return len(amounts) > _FEW_AMOUNTS and not all(map(looks_like_number, texts))
    return bool(units) and ("m" not in units or not units <= {"m", "d", "w"})  # beside weeks, `3m` may be months


def clock_parts(text: str) -> int:
    """2 for `3:45`, 3 for `1:03:45`, and 0 for anything else."""
    return text.count(":") + 1 if _CLOCK.fullmatch(text.strip()) else 0
