"""What a word of a text is, and an item of a list.

Each character is replaced on its own, whatever stands around it, and the result is split at spaces. That needs no
regular expression and no table of letters, so every export can do the same.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

IGNORED = "\xad\u0307\u200c\u200d\u2060\ufeff"
"""Soft hyphens and joiners, which cannot be seen, and the dot that is left of İ in lower case."""

PUNCTUATION = (
    "\x00-/:-@[-`{-\xb4\xb6-\xbf\xd7\xf7\u02bc\u037e\u0387\u055a-\u055f\u0589\u058a\u05be\u05c0\u05c3\u05f3\u05f4\u060c"
    "\u061b\u061f\u066a-\u066d\u06d4\u0964\u0965\u0f0b-\u0f14\u104a\u104b\u1360-\u1368\u1680\u17d4-\u17da\u2000-\u2125"
    "\u2127-\u2129\u212c-\u2bff\u2e00-\u2e7f\u3000-\u3004\u3008-\u3020\u30fb\ufe00-\ufe6f\uff00-\uff0f\uff1a-\uff20"
    "\uff3b-\uff40\uff5b-\uff65\uffe0-\uffff\U0001f000-\U0001faff\U000e0000-\U000e01ef"
)
"""Spaces, punctuation and symbols. They are listed, since Unicode's own classes change from version to version."""


def _characters(ranges: str) -> frozenset[str]:
    """Those of `a-z` and of single characters."""
    bounds = re.findall("(.)(?:-(.))?", ranges, re.DOTALL)
    return frozenset(chr(code) for first, last in bounds for code in range(ord(first), ord(last or first) + 1))


class Tokenizer(dict[int, str]):
    """A table for `str.translate`, which fills itself."""

    def __init__(self, separators: frozenset[str], ignored: str) -> None:
        self.separators, self.ignored = separators.difference(ignored), frozenset(ignored)

    def fold(self, character: str) -> str:
        """Nothing, a space, or the character in lower case and decomposed: `É` gives `e` and an accent."""
        if character not in self.ignored and character not in self.separators:
            lower = unicodedata.normalize("NFKD", character).casefold().replace("ı", "i")
            character = unicodedata.normalize("NFKD", lower)
        return "".join(" " if part in self.separators else part for part in character if part not in self.ignored)

    def __missing__(self, code: int) -> str:
        folded = self[code] = self.fold(chr(code))
        return folded

    def _spaced(self, text: str) -> str:
        """Folded, and with a space for a full stop that ends a token."""
        return f"{text.translate(self)} ".replace(". ", "  ")

    def split(self, text: str) -> list[str]:
        return self._spaced(text).split()

    def is_blank(self, text: str) -> bool:
        """Whether `split` gives nothing."""
        return not (self[ord(text[0])].strip(" .") or self.split(text)) if text else True

    def slices(self, text: str) -> list[tuple[int, int]]:
        """Per token, the part of the text that it comes from."""
        ends = list(accumulate(map(len, map(self.__getitem__, map(ord, text)))))  # of each character, once folded
        tokens = re.finditer("[^ ]+", self._spaced(text))
        return [(bisect_right(ends, token.start()), bisect_left(ends, token.end()) + 1) for token in tokens]


_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))

TOKENIZERS = {
    "words": Tokenizer(_characters(PUNCTUATION), IGNORED),
    "list": Tokenizer(frozenset(',;|\n"[]{}\0'), IGNORED + "'‘’?" + _SPACES.replace("\n", "")),
}
"""By column kind. An item keeps its punctuation but for a final full stop, so `C++` is not `C#`. `?` is no item."""


class Keyword(NamedTuple):
    """Tokens that must follow one another."""

    tokens: tuple[str, ...]
    is_prefix: bool = False  # the last token may go on

    @staticmethod
    @lru_cache(maxsize=1 << 14)
    def parse(text: str, kind: str = "words") -> "Keyword":
        """From a word, a phrase or an item. Among words, a final `*` makes a prefix."""
        return Keyword(tuple(TOKENIZERS[kind].split(text)), kind == "words" and text.rstrip().endswith("*"))

    @property
    def pattern(self) -> str:
        """What to look for among a text's tokens, once they are joined by spaces and have one at either end."""
        return f" {' '.join(self.tokens)}{'' if self.is_prefix else ' '}"

    def spans(self, text: str, kind: str = "words") -> list[tuple[int, int]]:
        """Where it stands in the text, as slices of whole tokens."""
        if not self.tokens or not self.is_in(text, kind):
            return []
        before = re.split(f"(?={re.escape(self.pattern)})", _joined(text, kind))[:-1]  # cut at each occurrence
        firsts, slices = accumulate(part.count(" ") for part in before), _slices(text, kind)
        return [(slices[first][0], slices[first + len(self.tokens) - 1][1]) for first in firsts]

    def is_in(self, text: str, kind: str = "words") -> bool:
        return self.pattern in _joined(text, kind)


@lru_cache(maxsize=8)  # many keywords are looked for in one text
def _joined(text: str, kind: str) -> str:
    return f" {' '.join(TOKENIZERS[kind].split(text))} "


@lru_cache(maxsize=8)
def _slices(text: str, kind: str) -> list[tuple[int, int]]:
    return TOKENIZERS[kind].slices(text)
