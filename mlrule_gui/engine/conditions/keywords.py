"""The tests of a text's words and of a list's items. An empty cell has none, so "none of" holds for it."""

from collections.abc import Iterable, Mapping
from typing import Annotated, ClassVar, Self, final

import msgspec
import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine import phrases
from mlrule_gui.engine.conditions.base import TextOperand
from mlrule_gui.engine.conditions.features import BaseFeatureTest, require_kind
from mlrule_gui.engine.conditions.terms import Term
from mlrule_gui.engine.phrases import Phrase
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.engine.tokens import Keyword
from mlrule_gui.errors import require

AMOUNTS = ("any of", "none of", "at least", "fewer than")
MOST_COUNTED = 1000


class BaseTextTest(BaseFeatureTest, frozen=True):
    """The cell has `at_least` so many of the values or, if `negated`, fewer."""

    kind: ClassVar[str]  # of the columns that it suits
    verb: ClassVar[str]

    values: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    negated: bool = False
    at_least: Annotated[int, msgspec.Meta(ge=1, le=MOST_COUNTED)] = 1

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
        amount = AMOUNTS[self.negated] if self.at_least == 1 else f"{AMOUNTS[2 + self.negated]} {self.at_least} of"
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
        self._check_values()

    def _check_values(self) -> None:
        for value in self.values:
            require(bool(Keyword.parse(value, self.kind).tokens), f"'{value}' has no letter or digit to look for.")

    def operators(self) -> dict[str, Self]:
        """Counting takes two keywords."""
        counts = [1, max(self.at_least, 2)] if len(self.keywords) > 1 or self.at_least > 1 else [1]
        variants = (replace(self, at_least=count, negated=negated) for count in counts for negated in (False, True))
        return {f"{self.verb}s {amount}": test for amount, test in zip(AMOUNTS, variants, strict=False)}

    def operand(self, columns: Mapping[str, Column]) -> TextOperand[Self] | None:
        """How many keywords it takes. The keywords themselves are changed by `adding` and `removing`."""

        def checked_count(text: str) -> int:
            count, most = phrases.parse_number(text), min(len(self.keywords), MOST_COUNTED)
            require(count == self.at_least or count in range(1, most + 1), f"Give a whole number from 1 to {most}.")
            return int(count)

        if self.at_least == 1:
            return None
        return TextOperand(str(self.at_least), lambda text: replace(self, at_least=checked_count(text)))

    def adding(self, values: Iterable[str]) -> Self:
        """With those of the values that it lacks. Raises `InputError` if there is none, or one cannot be looked for."""
        known, new = set(self.keywords), dict[Keyword, str]()
        for value in values:
            if (keyword := Keyword.parse(value, self.kind)) not in known:
                new.setdefault(keyword, value)
        require(bool(new), "The set has that already.")
        changed = replace(self, values=(*self.values, *new.values()))
        changed._check_values()
        return changed

    def removing(self, value: str) -> Self:
        """Raises `InputError` if too few would be left."""
        changed = replace(self, values=tuple(other for other in self.values if other != value))
        require(bool(changed.values), "This is the last one. Add another first, or remove the whole condition.")
        require(len(changed.keywords) >= self.at_least, f"It counts to {self.at_least}, so it needs as many keywords.")
        return changed


@final
class Mentions(BaseTextTest, frozen=True, tag="mentions"):
    """Its values are words, phrases such as `money back`, and prefixes such as `refund*`."""

    kind, verb = "words", "mention"

    @classmethod
    def initial(cls, term: Term, column: Column, sample: np.ndarray) -> Self | None:
        """A stand-in. Where there are rows, `analysis.keywords.with_first_keyword` finds a word that helps."""
        return cls(term, ("keyword",)) if column.kind == cls.kind else None

    def quoted(self, value: str) -> str:
        return phrases.quoted(value, always=" " in value)

    def adding(self, values: Iterable[str]) -> Self:
        for value in (values := list(values)):
            require(
                "*" not in value.rstrip("* "), f"A * can only end a keyword, as in refund*. '{value}' has it earlier."
            )
        return super().adding(values)


@final
class Includes(BaseTextTest, frozen=True, tag="includes"):
    """Its values are items."""

    kind, verb = "list", "include"

    @classmethod
    def initial(cls, term: Term, column: Column, sample: np.ndarray) -> Self | None:
        return cls(term, column.values[:1]) if column.kind == cls.kind and column.values else None

    def adding(self, values: Iterable[str]) -> Self:
        for value in (values := list(values)):
            require(
                len(Keyword.parse(value, self.kind).tokens) < 2, f"'{value}' is several items. Add them one by one."
            )
        return super().adding(values)


TextTest = Mentions | Includes


def text_test(column: Column, values: tuple[str, ...], negated: bool = False) -> TextTest:
    """Of the kind that suits the column."""
    return (Includes if column.kind == Includes.kind else Mentions)(column.name, values, negated)
