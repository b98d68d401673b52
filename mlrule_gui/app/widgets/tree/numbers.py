"""A head's value as people read it."""

from collections.abc import Iterable
from fractions import Fraction

LONGEST = 10_000  # denominator that is still shown
HALF_UP = 1e-13  # added before rounding, so that 5/8 reads 0.63 as by hand, and not 0.62


def fraction_text(value: Fraction) -> str:
    """A fraction too long to take in becomes a decimal."""
    return str(value) if value.denominator < LONGEST else f"≈ {decimal_text(float(value), digits=4)}"


def fraction_and_decimal(value: Fraction) -> str:
    """Such as "2/3 ≈ 0.667" or "1/2 = 0.500"."""
    if not 1 < value.denominator < LONGEST:
        return fraction_text(value)
    return f"{value} {'≈' if 1000 % value.denominator else '='} {decimal_text(float(value))}"


def digits_to_tell_apart(pairs: Iterable[tuple[float, float]], fewest: int = 3, most: int = 11) -> int:
    """The decimals with which the two values of each pair read differently, if they do with the most."""
    different = [(a + HALF_UP, b + HALF_UP) for a, b in pairs if round(a, most) != round(b, most)]
    return next((n for n in range(fewest, most) if all(round(a, n) != round(b, n) for a, b in different)), most)


def decimal_text(value: float, beside: float | None = None, digits: int = 3) -> str:
    """With more digits if it takes them to tell the value from another. Exactly 0 and 1 get one."""
    digits = digits if beside is None else digits_to_tell_apart([(value, beside)], digits)
    return f"{value + HALF_UP:.{1 if value in (0, 1) else digits}f}"
