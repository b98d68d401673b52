"""The cells of a column of words or of lists, with an index that finds keywords in them."""

import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlrule_gui.engine.tokens import TOKENIZERS, Keyword

_BLOCK = 2_000  # texts; other threads get their turn between blocks
_SHARED = 1 / 16  # a smaller part of the texts gets its own index


class TokenIndex(NamedTuple):
    """An inverted index with positions."""

    vocabulary: list[str]  # sorted, so that a prefix is a range. It starts with "", the token that ends each text.
    tokens: np.ndarray  # all texts in a row, as places in the vocabulary
    text_of: np.ndarray  # per position in `tokens`
    positions: np.ndarray  # sorted by token
    first_position: np.ndarray  # per token and one past the last, where its `positions` begin

    @classmethod
    def of(cls, texts: Sequence[str] | np.ndarray, kind: str) -> "TokenIndex":
        split, numbers = TOKENIZERS[kind].split, defaultdict[str, int](count(1).__next__, {"": 0})
        blocks = [np.zeros(0, np.int32)]
        for start in range(0, len(texts), _BLOCK):
            block: list[str] = []
            for text in texts[start : start + _BLOCK]:
                block += split(text)
                block.append("")
            blocks.append(np.fromiter(map(numbers.__getitem__, block), np.int32, len(block)))
        vocabulary, places = sorted(numbers), np.empty(len(numbers), np.int32)
        places[list(map(numbers.__getitem__, vocabulary))] = np.arange(len(vocabulary))
        tokens = places[np.concatenate(blocks)]
        ones, ends = np.ones(len(tokens), bool), tokens == 0
        by_position = sparse.csr_array(
            (ones, tokens, np.arange(len(tokens) + 1, dtype=np.int32)), shape=(len(tokens), len(vocabulary))
        )
        by_token = by_position.tocsc()  # a counting sort
        return cls(vocabulary, tokens, ends.cumsum(dtype=np.int32) - ends, by_token.indices, by_token.indptr)

    def range_of(self, token: str, is_prefix: bool) -> tuple[int, int]:
        """The places in the vocabulary that it matches."""
        after = token + ("\U0010ffff" if is_prefix else "\0")
        return bisect_left(self.vocabulary, token), bisect_left(self.vocabulary, after)

    def find(self, keyword: Keyword) -> np.ndarray:
        """Per occurrence, its text."""
        last = len(keyword.tokens) - 1
        for step, token in enumerate(keyword.tokens):
            low, high = self.range_of(token, keyword.is_prefix and step == last)
            if not step:
                found = self.positions[self.first_position[low] : self.first_position[high]]
            else:
                following = self.tokens[found + step]
                found = found[(low <= following) & (following < high)]
        return self.text_of[found]


class Texts:
    """Row `i` holds `distinct[codes[i]]`. The index is built on first use, and shared with large parts."""

    def __init__(
        self,
        kind: str,
        distinct: Sequence[str] | np.ndarray,
        codes: np.ndarray | None = None,
        index: TokenIndex | None = None,
    ) -> None:
        self.kind, self.distinct = kind, np.asarray(distinct, dtype=object)
        self.codes = np.arange(len(distinct)) if codes is None else codes
        self._shared_index = [] if index is None else [index]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return str(self.distinct[self.codes[row]])

    @property
    def cells(self) -> np.ndarray:
        """Per row, as an array of objects."""
        return self.distinct[self.codes]

    @property
    def index(self) -> TokenIndex:
        """Of the distinct texts."""
        if not self._shared_index:
            self._shared_index.append(TokenIndex.of(self.distinct, self.kind))
        return self._shared_index[0]

    def take(self, rows: np.ndarray, share_index: bool = False) -> "Texts":
        if not share_index and len(rows) < _SHARED * len(self.distinct):
            used, codes = np.unique(self.codes[rows], return_inverse=True)
            return Texts(self.kind, self.distinct[used], codes)
        part = Texts(self.kind, self.distinct, self.codes[rows])
        part._shared_index = self._shared_index
        return part

    def checksums(self) -> np.ndarray:
        """What a table's matrix holds: per row a positive number that is equal for equal texts; NaN if it is blank."""
        is_blank = TOKENIZERS[self.kind].is_blank

        def checksum(text: str) -> float:
            data = text.encode(errors="surrogatepass")
            return np.nan if is_blank(text) else 1 + zlib.crc32(data) + ((zlib.adler32(data) & 0xFFFFF) << 32)

        return np.fromiter(map(checksum, self.distinct), np.float64, len(self.distinct))[self.codes]

    def count(self, keywords: Iterable[str]) -> np.ndarray:
        """Per row, how many of the words, phrases, prefixes or items it has."""
        wanted = {Keyword.parse(text, self.kind) for text in keywords}
        if len(self.distinct) == 1:  # as in a row's walk, where an index does not pay
            return np.full(len(self), sum(keyword.is_in(self.distinct[0], self.kind) for keyword in wanted), np.int16)
        counts, index = np.zeros(len(self.distinct), np.int16), self.index
        for keyword in wanted:
            counts[index.find(keyword)] += 1  # once, however often a text repeats it
        return counts[self.codes]
