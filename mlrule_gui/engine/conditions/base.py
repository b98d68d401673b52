"""What every kind of condition provides. mypy names a `@final` subclass that lacks an abstract method."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import Generic, NamedTuple, Self, TypeVar

import msgspec

from mlrule_gui.engine.phrases import Phrase
from mlrule_gui.engine.table import Column, Table

T = TypeVar("T", covariant=True)


class TextOperand(NamedTuple, Generic[T]):
    """A value that is edited by typing."""

    text: str
    parse: Callable[[str], T]  # gives the changed condition, or raises `InputError`


class SetOperand(NamedTuple, Generic[T]):
    """A set that is edited by ticking its members."""

    values: tuple[str, ...]
    choices: tuple[str, ...]
    choose: Callable[[tuple[str, ...]], T]  # gives the changed condition


class BaseCondition(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="test"):
    """A subclass's tag and field names are part of the model file."""

    @abstractmethod
    def phrase(self) -> Phrase:
        """Its parts, for printing and painting."""

    @abstractmethod
    def failure(self, row: Table) -> str:
        """Why it fails on this single row, as a clause."""

    @abstractmethod
    def check(self, columns: Mapping[str, Column], labels: Collection[str]) -> None:
        """Raise `InputError` unless it suits a model with these columns and labels."""

    @abstractmethod
    def operators(self) -> dict[str, Self]:
        """The same condition under each of its operators. The keys are shown in the editor's menu, such as "is not"."""

    def operand(self, columns: Mapping[str, Column]) -> TextOperand[Self] | SetOperand[Self] | None:
        """What follows the operator in the editor."""
        return None

    def rounded(self, table: Table | None) -> Self:
        """With the fewest digits that select the same rows of the table."""
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns that it reads."""
        return ()

    def __str__(self) -> str:
        return str(self.phrase())
