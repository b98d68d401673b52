"""Values and conditions as text."""

import math
import re
from contextlib import suppress
from typing import NamedTuple, assert_never

import numpy as np

from mlrule_gui.engine.table import UNSEEN, Column
from mlrule_gui.errors import InputError

DAY = 86_400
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

    def as_requirement(self) -> str:
        return str(self._replace(verb=self.infinitive or self.verb))

    def __str__(self) -> str:
        predicate = " ".join(self.predicate())
        return predicate if self.subject is None else f"{self.prefix}{self.subject} {predicate}"


def quoted(name: str) -> str:
    """A category or a label, quoted as in CSV if it could be taken for a part of the rule around it."""
    return '"' + name.replace('"', '""') + '"' if _AMBIGUOUS.search(name) else name


def number_text(value: float) -> str:
    """The shortest text that reads back as the same float."""
    return repr(float(value)).removesuffix(".0")


def date_text(seconds: float) -> str:
    """An ISO date, with its time unless that is midnight. Dates are whole seconds, so rounding down changes no test."""
    return str(np.datetime64(math.floor(seconds), "s")).replace("T", " ").removesuffix(" 00:00:00")


def value_text(column: Column, value: float) -> str:
    if math.isnan(value):
        return "missing"
    match column.kind:
        case "nominal":
            return "a value that the model never met" if value == UNSEEN else column.values[int(value)]
        case "date":
            return date_text(value)
        case "numeric":
            return number_text(value)
    assert_never(column.kind)


def parse_number(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(text.replace("−", "-"))):
            return value
    raise InputError(f"'{text.strip()}' is not a number such as 1200 or 0.25.")


def parse_date(text: str) -> float:
    """An ISO date of the years 1 to 9999, in seconds since 1970."""
    with suppress(ValueError):
        if re.match(r"(?!0000)\d{4}-\d\d-\d\d", text := text.strip()):
            return float(np.datetime64(text, "s").astype(np.int64))
    raise InputError(f"'{text}' is not a date such as 2024-03-31.")
