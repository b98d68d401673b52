"""Terms: what a condition tests. A term is computed from one or more columns, and then acts as a column itself."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import Self, TypeAlias, final

import msgspec
import numpy as np

from mlrule_gui.engine.table import Column, Table


class BaseTerm(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="term"):
    """A subclass's tag and field names are part of the model file."""

    @classmethod
    @abstractmethod
    def offered(cls, columns: Iterable[Column]) -> list[Self]:
        """The terms of this kind that the rule editor lists."""

    @abstractmethod
    def __str__(self) -> str:
        """As it reads in a rule."""

    @property
    @abstractmethod
    def columns(self) -> tuple[str, ...]:
        """The names of the columns that it is computed from."""

    @abstractmethod
    def as_column(self, columns: Mapping[str, Column]) -> Column:
        """Its name, kind and categories. Raises `InputError` if it cannot be computed from such columns."""

    @abstractmethod
    def values(self, table: Table) -> np.ndarray:
        """Per row, its value as `as_column` declares it: NaN where missing, and `UNSEEN` for an unknown category."""

    @abstractmethod
    def solve(self, value: float, column: str, row: Table) -> list[float]:
        """The nearest values of one of its columns at which it equals `value`, with the rest of the row unchanged."""

    def can_read(self, table: Table) -> bool:
        return all(name in table.index for name in self.columns)


@final
class ColumnTerm(BaseTerm, frozen=True, tag="column"):
    """A column as it is."""

    name: str

    @classmethod
    def offered(cls, columns: Iterable[Column]) -> list[Self]:
        return [cls(column.name) for column in columns]

    def __str__(self) -> str:
        return self.name

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.name,)

    def as_column(self, columns: Mapping[str, Column]) -> Column:
        return columns[self.name]

    def values(self, table: Table) -> np.ndarray:
        return table.values(self.name)

    def solve(self, value: float, column: str, row: Table) -> list[float]:
        return [value]


Term: TypeAlias = ColumnTerm
"""The union of all kinds of term."""


def as_term(term: str | Term) -> Term:
    """A name stands for that column."""
    return ColumnTerm(term) if isinstance(term, str) else term
