"""A head's value as people read it."""

from collections.abc import Iterable
from fractions import Fraction

LONGEST = 10_000  # denominator that is still shown


def fraction_text(value: Fraction) -> str:
    """A fraction too long to take in becomes a decimal."""
    return str(value) if value.denominator < LONGEST else f"≈ {float(value):.4f}"


def digits_to_tell_apart(pairs: Iterable[tuple[float, float]], fewest: int = 3, most: int = 11) -> int:
    """The decimals with which the two values of each pair read differently, if they do with the most."""
    different = [(one, other) for one, other in pairs if round(one, most) != round(other, most)]
    return next((n for n in range(fewest, most) if all(round(a, n) != round(b, n) for a, b in different)), most)


def decimal_text(value: float, beside: float | None = None, digits: int = 3) -> str:
    """With more digits if it takes them to tell the value from another. Exactly 0 and 1 get one."""
    digits = digits if beside is None else digits_to_tell_apart([(value, beside)], digits)
    return f"{value:.{1 if value in (0, 1) else digits}f}"
