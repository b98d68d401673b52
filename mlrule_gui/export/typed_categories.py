"""Matches categories to the values of a typed column: `yes` is true, `8:00` a time of day, and `1.50` is 1.5."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from uuid import UUID

import numpy as np

from mlrule_gui.engine.conditions import Condition, FeatureTest
from mlrule_gui.engine.table import UNSEEN, Column, Table

Typed = bool | timedelta | datetime | UUID
"""A time of day is the time since midnight, and a datetime is in UTC and in whole seconds."""

NUMERAL = "-?[0-9]{1,15}([.][0-9]+)?"
"""Text of this form is matched to a category by its number, as in a file: 10.0 is the category 10."""

_NUMBER = re.compile(r"[-+]?([0-9]{1,15}[.]?|[0-9]{0,15}[.][0-9]+)([eE][-+]?[0-9]{1,2})?")
_TRUE, _FALSE = ("true", "t", "yes", "y", "on", "1"), ("false", "f", "no", "n", "off", "0")
_CLOCK = re.compile(r"([0-9]{1,6}):([0-5][0-9])(?::([0-5][0-9](?:[.][0-9]+)?))? ?(am|pm)?")
_SECONDS = {"second": 1, "minute": 60, "hour": 3_600, "day": 86_400, "week": 604_800}
_SECONDS |= {"month": 30 * 86_400, "year": 360 * 86_400}  # as databases compare intervals
_DURATION = re.compile(rf"([0-9]{{1,4}}) ?({'|'.join(_SECONDS)})s?")


def typed_value(text: str) -> Typed | None:
    """The value that a database would hold for the text, other than a number."""
    word = text.strip().lower()
    if word in _TRUE + _FALSE:
        return word in _TRUE
    if clock := _CLOCK.fullmatch(word):
        hours = int(clock[1]) % 12 + 12 * (clock[4] == "pm") if clock[4] else int(clock[1])
        return timedelta(hours=hours, minutes=int(clock[2]), seconds=float(clock[3] or 0))
    if duration := _DURATION.fullmatch(word):
        return timedelta(seconds=int(duration[1]) * _SECONDS[duration[2]])
    with suppress(ValueError, OverflowError):
        if re.match("[0-9]{4}-[0-9]{2}-[0-9]{2}", word):
            moment = datetime.fromisoformat(word.upper())
            return moment.replace(microsecond=0, tzinfo=moment.tzinfo or UTC).astimezone(UTC).replace(tzinfo=None)
        return UUID(word)
    return None


class ValueOutcomes(NamedTuple):
    """The outcomes of a column's tests on each of its values. Values with equal outcomes need no telling apart."""

    by_category: dict[str, bytes]
    on_unseen: bytes
    on_missing: bytes

    @classmethod
    def of(cls, column: Column, conditions: Iterable[Condition]) -> "ValueOutcomes":
        tests = {test for test in conditions if isinstance(test, FeatureTest)}
        table = Table((column,), np.array([*range(len(column.values)), UNSEEN, np.nan])[:, None])
        every_value_matters = np.arange(len(table))  # for a test that also reads another column
        outcomes = [test.holds(table) if test.term.can_read(table) else every_value_matters for test in tests]
        *known, unseen, missing = (row.tobytes() for row in np.reshape(outcomes, (len(tests), len(table))).T)
        return cls(dict(zip(column.values, known, strict=True)), unseen, missing)


def typed_categories(outcomes: ValueOutcomes) -> dict[Typed, str | None]:
    """The category that each typed value stands for. None if it stands for several, which the tests tell apart."""
    groups = defaultdict(list)
    for category in outcomes.by_category:
        if (value := typed_value(category)) is not None:
            groups[value].append(category)
    same = {value: len({outcomes.by_category[category] for category in group}) == 1 for value, group in groups.items()}
    return {value: group[0] if same[value] else None for value, group in groups.items()}


def numbered_categories(categories: Sequence[str]) -> dict[float, str]:
    """The category that each number stands for. As in a file, it is the last numeral, if there are several."""
    numbers = [category for category in categories if _NUMBER.fullmatch(category)]
    return {float(category): category for category in sorted(numbers, key=is_numeral)}


def is_numeral(text: str) -> bool:
    return bool(re.fullmatch(NUMERAL, text))
