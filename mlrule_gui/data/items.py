"""Features whose cells list items, as `Japan, Mexico` does."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from mlrule_gui.data.categories import natural_order
from mlrule_gui.data.cells import BLANKS
from mlrule_gui.data.lists import guess_parser
from mlrule_gui.engine.tokens import TOKENIZERS

_tokens = TOKENIZERS["list"].split


def holds_lists(texts: Sequence[str]) -> bool:
    """Whether these distinct texts combine short items that recur."""
    parser = guess_parser(texts)
    lists = [parser.split(text) for text in texts]
    items = [item for parts in lists for item in parts]
    recur = len(items) > len(texts) > len(set(items)) and len(set(map(len, lists))) > 1
    return recur and not parser.whole and max(map(len, items)) <= 60


def frequent_items(codes: np.ndarray, texts: list[str]) -> tuple[str, ...]:
    """The items of two rows or more, each in its usual spelling."""
    parser, spellings = guess_parser(texts), defaultdict[str, Counter[str]](Counter)
    for text, rows in zip(texts, np.bincount(codes, minlength=len(texts)).tolist(), strict=True):
        for item in set(parser.split(text)) - BLANKS:
            if len(tokens := _tokens(item)) == 1:
                spellings[tokens[0]][item] += rows
    return tuple(sorted((c.most_common(1)[0][0] for c in spellings.values() if c.total() > 1), key=natural_order))
