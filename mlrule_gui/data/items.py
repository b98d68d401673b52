"""Features whose cells list items, as `Japan, Mexico` and `1,3` do."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from mlrule_gui.data.categories import natural_order
from mlrule_gui.data.cells import BLANKS, MISSING_WORDS, Cells, distinct, evenly, fold, is_text
from mlrule_gui.data.formats.header import is_value
from mlrule_gui.data.lists import guess_parser
from mlrule_gui.data.words import are_addresses, words_per_text
from mlrule_gui.engine.tokens import TOKENIZERS, Keyword

_SAMPLE = 2_000
_ITEM_WORDS = 3  # on average; longer parts between commas are clauses
_OPTION_WORDS = 12  # even the options of a survey are shorter
_MOVING = 0.25  # the share of items that must also be seen at another place in a cell
_UNIQUE = 0.9
_SLIPS = 0.05  # the share of cells in which rules may fail to find an item
_ENOUGH_ROWS = 10
_CODES = re.compile(r"(0|[1-9]\d{0,5})(,[1-9]\d{0,5})*")


def holds_lists(texts: Sequence[str], declared: bool = False) -> bool:
    """Whether these distinct texts list items that rules can find. `declared`: the file says that they are lists.

    In a list, an item turns up at various places. In `Austin, TX` and `plus, yearly`, each part keeps its own.
    """
    texts = evenly(texts, _SAMPLE)
    if not any(re.search(r"[,;|\n]|^\[", text) for text in texts):
        return declared
    if not declared and words_per_text(re.split("[,;|]", ",".join(evenly(texts)))) > _OPTION_WORDS:
        return False
    parser = guess_parser(texts)
    lists = [parser.split(text) for text in texts]
    several = [(text, items) for text, items in zip(texts, lists, strict=True) if len(items) > 1]
    places = defaultdict(set)
    for items in lists:
        for place, item in enumerate(items):
            places[item.casefold()].add(place)
    if 2 * sum(text.startswith("[") and text.endswith("]") for text in texts) > len(texts):
        if not declared and all(len(items) == 2 and is_value(items[0]) for items in lists):  # ranges, as [10, 20]
            return False
        declared = len(places) < _UNIQUE * sum(map(len, lists)) or len(texts) <= _ENOUGH_ROWS  # or they are vectors
    if not declared:
        moves = [len(places[item.casefold()]) > 1 for _, items in several for item in items]
        are_sentences = 4 * sum(text.rstrip().endswith((".", "?", "!")) for text in texts) > len(texts)
        are_options = parser.separator in ";|" and len(places) <= len(texts)
        if not moves or np.mean(moves) < _MOVING or 2 * sum(is_value(text) for text, _ in several) > len(several):
            return False
        if not are_options and (are_sentences or words_per_text(list(places)) > _ITEM_WORDS or are_addresses(texts)):
            return False
    return sum(not _are_found(items, text) for text, items in zip(texts, lists, strict=True)) <= _SLIPS * len(texts)


def _are_found(items: list[str], text: str) -> bool:
    tokens = f" {' '.join(TOKENIZERS['list'].split(text))} "
    return all(Keyword.parse(item, "list").pattern in tokens for item in items)


def lists_codes(cells: Cells) -> Literal["surely", "probably", "perhaps"] | None:
    """Whether cells such as `1,3` list codes, and are no decimals or thousands.

    A list repeats no code, and the codes after a comma also begin cells. Decimals soon have a `2,2` or a `4,0`.
    """
    if not is_text(cells) or not pc.any(pc.match_substring(first := cells.slice(0, _SAMPLE), ",")).as_py():
        return None
    return _judge_codes(first) and _judge_codes(cells)


def _judge_codes(cells: Cells) -> Literal["surely", "probably", "perhaps"] | None:
    codes, texts = distinct(cells)
    firsts, later, rows, is_sure = set(), set[str](), 0, False
    for text, count in zip(texts, np.bincount(codes).tolist(), strict=False):
        if fold(text) in MISSING_WORDS:
            continue
        parts = text.strip().split(",")
        if not _CODES.fullmatch(text.strip()) or len(set(parts)) < len(parts):
            return None
        firsts.add(parts[0])
        later.update(parts[1:])
        rows += count * (len(parts) > 1)
        is_sure |= len(parts) > 2 and len(parts[-1]) != 3
    if is_sure:
        return "surely"
    if len(later) < 2 or len(later - firsts) > len(later) // 4:  # 1,5 and 2,5 are halves
        return None
    return "probably" if rows >= _ENOUGH_ROWS else "perhaps"


def frequent_items(codes: np.ndarray, texts: list[str]) -> tuple[str, ...]:
    """The items of two rows or more, each in its usual spelling."""
    split, counts = guess_parser(evenly(texts, _SAMPLE)).split, defaultdict[str, int](int)
    for text, rows in zip(texts, np.bincount(codes, minlength=len(texts)).tolist(), strict=True):
        for item in set(split(text)):
            counts[item] += rows
    spellings = defaultdict[tuple[str, ...], Counter[str]](Counter)
    for item in sorted(counts.keys() - BLANKS):
        spellings[tuple(TOKENIZERS["list"].split(item))][item] = counts[item]
    usual = (found.most_common(1)[0][0] for tokens, found in spellings.items() if tokens and found.total() > 1)
    return tuple(sorted(usual, key=natural_order))
