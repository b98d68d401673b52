"""Values and conditions as text."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.plurals import name_list
from mlrule_gui.engine.table import UNSEEN, Column, OrderedKind, Table
from mlrule_gui.errors import InputError

MINUTE, HOUR, DAY = 60, 3_600, 86_400
UNITS = {"day": DAY, "hour": HOUR, "minute": MINUTE, "second": 1}
_AMBIGUOUS = re.compile(r'[,{}]|\b(AND|THEN|STOP)\b|^["\s]|\s$|^$')


class Phrase(NamedTuple):
    """The parts of a condition as it is read: `plan`, `is one of`, `basic` and `pro`."""

    subject: str | None  # a term or a label
    verb: str
    values: tuple[str, ...] = ()
    is_set: bool = False  # the values stand in braces
    is_label: bool = False  # the subject is a label
    prefix: str = ""  # what precedes the subject: the "2 < " of a range
    infinitive: str = ""  # the verb after "it needs x", unless it is a symbol: "to be one of"

    def predicate(self) -> list[str]:
        """What follows the subject, in pieces between which a line may break."""
        if not self.is_set:
            return [" ".join([self.verb, *self.values])]
        pieces = [*(f"{value}," for value in self.values[:-1]), f"{self.values[-1]}}}"]
        return [f"{self.verb} {{{pieces[0]}", *pieces[1:]]

    def brief(self, most: int = 4, first: Collection[str] = ()) -> "Phrase":
        """A long set shows only so many of its values, or else as many as are to come `first`."""
        values = sorted(self.values, key=lambda value: value not in first)
        most = max(most, len(first))
        if len(values) <= most + 1:
            return self
        return self._replace(values=(*values[:most], f"… {len(values) - most:,} more"))

    def as_requirement(self) -> str:
        return str(self._replace(verb=self.infinitive or self.verb))

    def __str__(self) -> str:
        predicate = " ".join(self.predicate())
        return predicate if self.subject is None else f"{self.prefix}{self.subject} {predicate}"


def quoted(name: str, always: bool = False) -> str:
    """A category or a label, quoted as in CSV if it could be taken for a part of the rule around it."""
    return '"' + name.replace('"', '""') + '"' if always or _AMBIGUOUS.search(name) else name


def words_at(text: str, spans: Iterable[tuple[int, int]]) -> list[str]:
    """Slices of a text, each on one line. Those that differ only in letter case are given once."""
    words: dict[str, str] = {}
    for start, end in spans:
        word = " ".join(text[start:end].split())
        words.setdefault(word.casefold(), word)
    return list(words.values())


def word_list(words: Sequence[str], most: int = 4) -> str:
    """Such as `'refund', 'money back' and 2 more`."""
    named = [f"'{word}'" for word in words]
    return f"{', '.join(named[:-1])} and {named[-1]}" if 1 < len(named) <= most else name_list(named, most)


def number_text(value: float) -> str:
    """The shortest text that reads back as the same float."""
    return repr(float(value)).removesuffix(".0")


def date_text(seconds: float) -> str:
    """An ISO date, with its time unless that is midnight. Dates are whole seconds, so rounding down changes no test."""
    return str(np.datetime64(math.floor(seconds), "s")).replace("T", " ").removesuffix(" 00:00:00")


def time_text(seconds: float) -> str:
    """A time of day, such as 18:30."""
    whole = math.floor(seconds)
    return f"{whole // HOUR:02}:{whole // MINUTE % 60:02}" + (f":{whole % MINUTE:02}" if whole % MINUTE else "")


def duration_text(seconds: float) -> str:
    """Such as `2 days`, `30 hours` or `5 hours 20 minutes`. It reads back as the same float."""
    if seconds % 1 or not 0 < abs(seconds) < 2**53:
        return f"{number_text(seconds + 0.0)} seconds"
    parts, rest = list[str](), abs(int(seconds))
    for name, unit in UNITS.items():
        if rest >= unit and (parts or rest >= 3 * unit or not rest % unit):
            count, rest = divmod(rest, unit)
            parts.append(f"{count} {name}{'s' * (count != 1)}")
    return ("-" if seconds < 0 else "") + " ".join(parts)


def ordered_text(kind: OrderedKind, value: float) -> str:
    return {"numeric": number_text, "date": date_text, "time": time_text, "duration": duration_text}[kind](value)


def value_text(column: Column, value: float) -> str:
    """A value of a table's matrix. For words and lists, see `cell_text`."""
    if math.isnan(value):
        return "missing"
    match column.kind:
        case "nominal":
            return "a value that the model never met" if value == UNSEEN else column.values[int(value)]
        case "words" | "list":
            return "known"
    return ordered_text(column.kind, value)


def cell_text(table: Table, name: str, row: int) -> str:
    return table.texts[name][row] if name in table.texts else value_text(table.column(name), table.values(name)[row])


def parse_ordered(kind: OrderedKind, text: str) -> float:
    """The reverse of `ordered_text`."""
    return {"numeric": parse_number, "date": parse_date, "time": parse_time, "duration": parse_duration}[kind](text)


def parse_number(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(text.replace("−", "-"))):
            return value
    raise InputError(f"'{text.strip()}' is not a number such as 1200 or 0.25.")


def parse_date(text: str) -> float:
    """An ISO date of the years 1 to 9999, in seconds since 1970. It has no time zone."""
    with suppress(ValueError):
        if re.fullmatch(r"(?!0000)\d{4}-\d\d-\d\d(?:[ T][\d:.]+)?", text := text.strip()):
            return float(np.datetime64(text, "s").astype(np.int64))
    raise InputError(f"'{text}' is not a date such as 2024-03-31 or 2024-03-31 18:30.")


def parse_time(text: str) -> float:
    if match := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?", text := text.strip()):
        return float(sum(int(part) * unit for part, unit in zip(match.groups("0"), (HOUR, MINUTE, 1), strict=True)))
    raise InputError(f"'{text}' is not a time of day such as 18:30.")


def parse_duration(text: str) -> float:
    """Numbers with units, which may be cut short: `1.5 days`, `2 h 30 min`."""
    typed = text.strip().lower().replace("−", "-")
    parts = re.findall(r"\s*([\d.]+(?:e[-+]?\d+)?)\s*([a-z]+)|(.+)", typed.removeprefix("-"), re.DOTALL)
    units = [[size for name, size in UNITS.items() if f"{name}s".startswith(unit)] for _, unit, _ in parts]
    with suppress(ValueError):
        seconds = sum(float(number) * unit for (number, _, _), (unit,) in zip(parts, units, strict=True))
        if parts and math.isfinite(seconds):
            return -seconds if typed.startswith("-") else seconds
    raise InputError(f"'{text.strip()}' is not a duration such as 20 days or 2 h 30 min.")
