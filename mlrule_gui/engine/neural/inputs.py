"""How a net's inputs are made from a table's columns."""

import msgspec

NUMBER = -1  # in place of a category: the input is the column's number


class Inputs(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One entry per input. It is (value − centre) / spread, cut off at ±100. A category's value is 1 or 0."""

    column: tuple[int, ...] = ()  # its place in the net's columns
    category: tuple[int, ...] = ()
    centre: tuple[float, ...] = ()
    spread: tuple[float, ...] = ()
    fill: tuple[float, ...] = ()  # stands for a missing number
    infinity: float | None = None  # the input for an infinite number, if a training row had one
