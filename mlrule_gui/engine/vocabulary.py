"""The keywords that a rule could look for in a column: words, pairs of words and prefixes, or a list's items."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from heapq import nsmallest
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlrule_gui.engine.signatures import signature_words
from mlrule_gui.engine.table import Table
from mlrule_gui.engine.texts import Texts
from mlrule_gui.engine.tokens import Keyword

SHORTEST_PREFIX = 4
_SERIAL_NUMBER = re.compile(r"(\d.*){5}")  # such a word names an order or a customer
_SYLLABLE_START = re.compile("[\u1100-\u115f]$")  # in Korean, a consonant that cannot be written alone
_PLAIN_SPELLING = re.compile(r"[^\s,.!?]+( [^\s,.!?]+)?")  # one or two words, without a sentence's punctuation
_SPELLINGS = 5  # texts in which a keyword's spelling is looked up


class Vocabulary(NamedTuple):
    """Single words come first, then prefixes, then pairs. Their order does not depend on that of the rows."""

    texts: Texts
    rows: sparse.csr_array  # keywords × rows, boolean
    keyword: Callable[[int], Keyword]
    pairs: int = 0  # how many of them are pairs
    items: tuple[str, ...] = ()  # a list's keywords as they are written

    @classmethod
    def of(cls, table: Table, name: str, weights: np.ndarray | None = None, min_rows: float = 2) -> "Vocabulary":
        """Those that occur in at least so many rows. The work grows with the rows, so give a sample of a long table."""
        texts, column = table.texts[name], table.column(name)
        text_weights = np.bincount(texts.codes, weights, len(texts.distinct))
        if column.kind == "list":
            keywords = {Keyword.parse(item, "list"): item for item in column.values}
            found = [(keyword, np.unique(texts.index.find(keyword))) for keyword in keywords if keyword.tokens]
            found = [(keyword, own) for keyword, own in found if text_weights[own].sum() >= min_rows]
            numbers = np.repeat(np.arange(len(found)), [len(own) for _, own in found])
            by_text = _incidence(numbers, np.concatenate([numbers[:0], *(own for _, own in found)]), len(found), texts)
            items = tuple(keywords[keyword] for keyword, _ in found)
            return cls(texts, by_text[:, texts.codes], lambda k: found[k][0], items=items)
        by_text, keyword, pairs = _word_keywords(texts, text_weights, min_rows)
        return cls(texts, by_text[:, texts.codes], keyword, pairs)

    def __len__(self) -> int:
        return int(self.rows.shape[0])

    def rows_of(self, number: int) -> np.ndarray:
        return self.rows.indices[self.rows.indptr[number] : self.rows.indptr[number + 1]]

    def spelled(self, number: int) -> str:
        """For a condition's `values`: in lower case, and else as the texts write it, such as `don't` or `straße`."""
        if self.items:
            return self.items[number]
        keyword = self.keyword(number)
        plain, star = unicodedata.normalize("NFC", " ".join(keyword.tokens)), "*" * keyword.is_prefix
        texts = nsmallest(_SPELLINGS, set(self.texts.distinct[self.texts.codes[self.rows_of(number)]]))
        as_it_stands = f" {plain}{'' if star else ' '}"
        if any(as_it_stands in f" {text.lower()} " for text in texts):
            return plain + star
        written = Counter(_written(text, *span) for text in texts for span in keyword.spans(text))
        for spelling, _ in written.most_common():
            for end in range(len(spelling) + 1) if star else [len(spelling)]:
                if Keyword.parse(spelling[:end] + star) == keyword and _PLAIN_SPELLING.fullmatch(spelling[:end]):
                    return spelling[:end] + star
        return plain + star


def _written(text: str, start: int, end: int) -> str:
    """A slice in lower case. An apostrophe that joins it to another word is shown, as in `'t see` and `wasn'`."""
    text = text.replace("’", "'")
    is_ending = re.match(r"\w\w?\b", text[start:end])  # `argent` in `l'argent` is a word by itself
    start -= bool(is_ending and re.search(r"\w'$", text[max(start - 2, 0) : start]))
    end += bool(re.match(r"'\w", text[end : end + 2]))
    return unicodedata.normalize("NFC", text[start:end].lower()).replace("i\u0307", "i")  # from İ


def _incidence(keywords: np.ndarray, found_in: np.ndarray, count: int, texts: Texts) -> sparse.csr_array:
    """Keywords × distinct texts, from the pairs that occur."""
    pairs = keywords.astype(np.int32), found_in.astype(np.int32)
    return sparse.csr_array((np.ones(len(keywords), bool), pairs), shape=(count, len(texts.distinct)))


def _word_keywords(
    texts: Texts, text_weights: np.ndarray, min_rows: float
) -> tuple[sparse.csr_array, Callable[[int], Keyword], int]:
    """A prefix or a pair is left out if it selects the same rows as one of its words."""
    index = texts.index
    vocabulary, is_used = index.vocabulary, text_weights[index.text_of] > 0
    tokens, text_of = index.tokens[is_used], index.text_of[is_used]
    by_word = _incidence(tokens, text_of, len(vocabulary), texts)
    counts = by_word @ text_weights
    usable = np.flatnonzero((counts > 0) & ~signature_words(index, is_used))[1:].tolist()
    seen = [place for place in usable if not _SERIAL_NUMBER.search(vocabulary[place])]
    is_common = np.zeros(len(vocabulary), bool)
    is_common[seen] = counts[seen] >= min_rows
    words = [place for place in np.flatnonzero(is_common).tolist() if len(vocabulary[place]) > 1]

    prefixes = _prefixes([vocabulary[place] for place in seen])
    ranges = np.array([index.range_of(prefix, True) for prefix in prefixes], np.int64).reshape(-1, 2)
    sizes = ranges[:, 1] - ranges[:, 0]
    starts = np.append(0, sizes.cumsum())
    members = np.arange(starts[-1]) + np.repeat(ranges[:, 0] - starts[:-1], sizes)
    by_prefix = sparse.csr_array((np.ones(len(members), bool), members, starts), (len(prefixes), len(vocabulary)))
    by_prefix = by_prefix @ by_word
    commonest = np.maximum.reduceat(counts[members], starts[:-1])
    stems = np.flatnonzero(_is_new(by_prefix @ text_weights, commonest, min_rows))

    firsts = np.flatnonzero(is_common[tokens[:-1]] & is_common[tokens[1:]])
    pairs, numbers = np.unique(tokens[firsts].astype(np.int64) << 32 | tokens[firsts + 1], return_inverse=True)
    by_pair, left, right = _incidence(numbers, text_of[firsts], len(pairs), texts), pairs >> 32, pairs & 0xFFFFFFFF
    phrases = np.flatnonzero(_is_new(by_pair @ text_weights, np.minimum(counts[left], counts[right]), min_rows))

    def keyword(number: int) -> Keyword:
        if number < len(words):
            return Keyword((vocabulary[words[number]],))
        if (number := number - len(words)) < len(stems):
            return Keyword((prefixes[stems[number]],), is_prefix=True)
        pair = phrases[number - len(stems)]
        return Keyword((vocabulary[left[pair]], vocabulary[right[pair]]))

    return sparse.vstack([by_word[words], by_prefix[stems], by_pair[phrases]], format="csr"), keyword, len(phrases)


def _is_new(counts: np.ndarray, of_word: np.ndarray, min_rows: float) -> np.ndarray:
    return (counts >= min_rows) & ~np.isclose(counts, of_word, rtol=1e-9)


def _prefixes(words: list[str]) -> list[str]:
    """The longest prefix of each group of sorted words that begin alike: `arriv` for arrival and arrived."""
    alike = ((one, other) for one, other in pairwise(words) if one[:SHORTEST_PREFIX] == other[:SHORTEST_PREFIX])
    shared = {next(one[:end] for end in range(len(one), 0, -1) if other.startswith(one[:end])) for one, other in alike}
    return sorted({_SYLLABLE_START.sub("", prefix) for prefix in shared if not prefix[0].isdigit()} - {""})
