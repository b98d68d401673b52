"""How a file writes its numbers and dates. A column that could be read both ways follows the others."""

from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from mlrule_gui.data.cells import CellError
from mlrule_gui.data.read_options import Kind, Mark

Choice = TypeVar("Choice")

GROUPED = "[-+]?[1-9][0-9]{0,2}[.][0-9]{3}"
"""A pattern for 1.600, which is a whole number where the decimal mark is a comma."""


class Ambiguous(CellError):
    """A column can be read in two ways, and so far nothing says which is meant."""


@dataclass
class Convention(Generic[Choice]):
    """One part of a locale, such as the decimal mark: given by the user, or else seen in the unambiguous columns."""

    kind: Kind
    given: Choice | None = None
    fallback: Choice | None = None  # such as the choice in a model's training file
    seen: set[Choice] = field(default_factory=set)
    complete: bool = False  # every column has been looked at
    was_needed: bool = False  # a column fitted both choices

    @property
    def found(self) -> Choice | None:
        if self.given is not None:
            return self.given
        return next(iter(self.seen)) if len(self.seen) == 1 else None

    def resolve(self, row: int, message: str, default: Choice | None = None) -> Choice:
        """The choice for a column that fits both. `default` is what to take if there is no evidence at all."""
        self.was_needed = True
        for choice in (self.found, self.fallback, default) if self.complete else (self.given,):
            if choice is not None:
                return choice
        raise Ambiguous(row, message, self.kind)


@dataclass
class Locale:
    decimal: Convention[Mark] = field(default_factory=lambda: Convention("numeric"))
    day_first: Convention[bool] = field(default_factory=lambda: Convention("date"))
    point_is_decimal: bool = True  # is 1.234 a fraction in this format, unless the file shows otherwise?

    def can_wait(self, fault: CellError) -> bool:
        """May another column yet clear up the fault?"""
        return isinstance(fault, Ambiguous) and not self.decimal.complete


class Parsed(NamedTuple):
    """A column read as numbers or as dates."""

    values: np.ndarray  # NaN where missing or unreadable
    unreadable: np.ndarray = np.zeros(0, dtype=np.intp)  # those rows
    unit: str = ""
