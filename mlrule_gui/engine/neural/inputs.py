"""How a net's inputs are made from a table's columns."""

import msgspec

from mlrule_gui.engine.conditions import DatePart, Formula
from mlrule_gui.engine.propositional import Derived, Keywords

NUMBER = -1  # in place of a category: the input is the column's number


class Inputs(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One entry per input. It is (value − centre) / spread, cut off at ±100. A category's value is 1 or 0."""

    column: tuple[int, ...] = ()  # its place in the net's columns, which the derived ones follow
    category: tuple[int, ...] = ()
    centre: tuple[float, ...] = ()
    spread: tuple[float, ...] = ()
    fill: tuple[float, ...] = ()  # stands for a missing number
    infinity: float | None = None  # the input for an infinite number, if a training row had one
    terms: tuple[DatePart | Formula, ...] = ()  # with `keywords`, the derived columns
    keywords: tuple[Keywords, ...] = ()

    @property
    def derived(self) -> Derived:
        return Derived(self.terms, self.keywords)
