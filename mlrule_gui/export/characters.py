"""Sets of characters in a form that an exported program can hold."""

from collections.abc import Iterable
from itertools import groupby


def code_ranges(characters: Iterable[str]) -> list[tuple[int, int]]:
    """The first and the last code point of each unbroken run."""
    runs = groupby(enumerate(sorted(map(ord, characters))), lambda pair: pair[1] - pair[0])
    return [(run[0][1], run[-1][1]) for run in (list(pairs) for _, pairs in runs)]
