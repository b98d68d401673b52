"""A head's value as people read it."""

from fractions import Fraction

LONGEST = 10_000  # denominator that is still shown


def fraction_text(value: Fraction) -> str:
    """A fraction too long to take in becomes a decimal."""
    return str(value) if value.denominator < LONGEST else f"≈ {float(value):.4f}"


def decimal_text(value: float, beside: float | None = None) -> str:
    """Three decimals, or as many as it takes to tell the value from another. Exactly 0 and 1 get one."""
    if value in (0, 1):
        return f"{value:.1f}"
    other = value if beside is None else beside
    digits = next((d for d in range(3, 12) if f"{value:.{d}f}" != f"{other:.{d}f}"), 3)
    return f"{value:.{digits}f}"
