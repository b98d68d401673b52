"""Counts and values as people read them."""

import math
from fractions import Fraction

LONGEST = 10_000  # denominator that is still shown
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def power(base: int, exponent: int) -> str:
    return f"{base}{str(exponent).translate(_RAISED)}"


def count_text(count: int) -> str:
    """Exact below ten million, and then as 7.3 × 10⁷⁵."""
    if count < 10_000_000:
        return f"{count:,}"
    exponent = int(math.log10(count))
    mantissa, _, carry = f"{count / 10**exponent:.1e}".partition("e")
    return f"{mantissa}\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}{power(10, exponent + int(carry))}"


def counted(count: int, thing: str) -> str:
    return f"{count_text(count)} {thing}{'s' * (count != 1)}"


def fraction_text(value: Fraction) -> str:
    """A fraction too long to take in becomes a decimal."""
    return str(value) if value.denominator < LONGEST else f"≈ {float(value):.4f}"


def decimal_text(value: float, beside: float | None = None) -> str:
    """Three decimals, or as many as it takes to tell the value from another."""
    other = value if beside is None else beside
    digits = next((d for d in range(3, 12) if f"{value:.{d}f}" != f"{other:.{d}f}"), 3)
    return f"{value:.{digits}f}"
