"""Counts in words. Importing this is cheap."""


def several(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
