"""The tests of a text's words and of a list's items. An empty cell has none, so "none of" holds for it."""

import csv
from collections.abc import Iterable, Mapping
from typing import Annotated, ClassVar, Self, final

import msgspec
import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine import phrases
from mlrule_gui.engine.conditions.base import SetOperand, TextOperand
from mlrule_gui.engine.conditions.features import BaseFeatureTest, require_kind
from mlrule_gui.engine.conditions.terms import Term
from mlrule_gui.engine.phrases import Phrase
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.engine.tokens import Keyword
from mlrule_gui.errors import require


class BaseTextTest(BaseFeatureTest, frozen=True):
    """The cell has `at_least` so many of the values or, if `negated`, fewer."""

    kind: ClassVar[str]  # of the columns that it suits
    verb: ClassVar[str]

    values: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    negated: bool = False
    at_least: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 1

    @property
    def keywords(self) -> list[Keyword]:
        """The values as they are looked for. Spellings of one keyword count once."""
        return list(dict.fromkeys(Keyword.parse(value, self.kind) for value in self.values))

    def holds(self, table: Table) -> np.ndarray:
        return (table.texts[str(self.term)].count(self.values) >= self.at_least) != self.negated

    def found_in(self, text: str) -> dict[str, list[tuple[int, int]]]:
        """The values that a cell has, each with the slices at which it stands."""
        found = {value: Keyword.parse(value, self.kind).spans(text, self.kind) for value in self.values}
        return {value: spans for value, spans in found.items() if spans}

    def quoted(self, value: str) -> str:
        return phrases.quoted(value)

    def phrase(self) -> Phrase:
        values, verb = tuple(map(self.quoted, self.values)), self.verb
        if len(values) == self.at_least == 1:
            does, to = (f"does not {verb}", f"not to {verb}") if self.negated else (f"{verb}s", f"to {verb}")
            return Phrase(str(self.term), does, values, infinitive=to)
        amounts = ("any of", "none of") if self.at_least == 1 else ("at least {} of", "fewer than {} of")
        amount = amounts[self.negated].format(self.at_least)
        return Phrase(str(self.term), f"{verb}s {amount}", values, infinitive=f"to {verb} {amount}", is_set=True)

    def failure(self, row: Table) -> str:
        found = phrases.word_list(self.words_in(row))
        if self.negated:
            return f"it is blocked, as {self.term} {self.verb}s {found}"
        has = f"{self.verb}s only {found}" if found else "does not"
        return f"it needs {self.phrase().brief().as_requirement()}, but it {has}"

    def words_in(self, row: Table) -> list[str]:
        """The words or items of a single row that its values match, as the cell writes them."""
        text = row.texts[str(self.term)][0]
        return phrases.words_at(text, sorted(span for spans in self.found_in(text).values() for span in spans))

    def combined(self, later: BaseFeatureTest) -> Self | None:
        if isinstance(later, BaseTextTest) and all(test.negated and test.at_least == 1 for test in (self, later)):
            return replace(self, values=tuple(dict.fromkeys(self.values + later.values)))
        return None

    def check_against(self, column: Column) -> None:
        require_kind(column, self.kind)
        for value in self.values:
            require(bool(Keyword.parse(value, self.kind).tokens), f"'{value}' has no letter or digit to look for.")

    def operators(self) -> dict[str, Self]:
        return {f"{self.verb}s": replace(self, negated=False), "lacks": replace(self, negated=True)}


@final
class Mentions(BaseTextTest, frozen=True, tag="mentions"):
    """Its values are words, phrases such as `money back`, and prefixes such as `refund*`."""

    kind, verb = "words", "mention"

    @classmethod
    def initial(cls, term: Term, column: Column, sample: np.ndarray) -> Self | None:
        return cls(term, ("word",)) if column.kind == cls.kind else None

    def quoted(self, value: str) -> str:
        return phrases.quoted(value, always=" " in value)

    def operand(self, columns: Mapping[str, Column]) -> TextOperand[Self]:
        def parse(text: str) -> Self:
            return self.with_values(next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), []))

        return TextOperand(", ".join(map(self.quoted, self.values)), parse)

    def with_values(self, typed: Iterable[str]) -> Self:
        """Raises `InputError` unless each has a word in it."""
        changed = replace(self, values=tuple(dict.fromkeys(filter(None, map(str.strip, typed)))))
        require(bool(changed.values), "Give at least one word, or remove the condition.")
        changed.check_against(Column(str(self.term), "words"))
        return changed


@final
class Includes(BaseTextTest, frozen=True, tag="includes"):
    """Its values are items."""

    kind, verb = "list", "include"

    @classmethod
    def initial(cls, term: Term, column: Column, sample: np.ndarray) -> Self | None:
        return cls(term, column.values[:1]) if column.kind == cls.kind and column.values else None

    def operand(self, columns: Mapping[str, Column]) -> SetOperand[Self]:
        choices = tuple(dict.fromkeys(self.term.as_column(columns).values + self.values))
        return SetOperand(self.values, choices, lambda values: replace(self, values=values))


TextTest = Mentions | Includes
