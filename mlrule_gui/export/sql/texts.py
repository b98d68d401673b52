"""Reading words and lists in SQL as `engine/tokens.py` does, so that a keyword is a substring.

Databases disagree on Unicode, so the query brings its own table of characters. That holds only those which can take
part in one of the column's keywords. Any other letter may stay as it is, since it matches nothing either way.
"""

import sys
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from itertools import count

from mlrule_gui.engine.tokens import TOKENIZERS, Keyword
from mlrule_gui.export.sql.dialects import Dialect

_PLAIN = " etaoinsrhldcumfpgwybvkxjqz0123456789"  # by frequency, as SQLite tries them in turn


def read_text(cell: str, kind: str, keywords: Collection[Keyword], dialect: Dialect) -> str:
    """An expression for the cell's tokens, with spaces between them and at either end. It is never NULL."""
    text = dialect.lowered(f"coalesce({dialect.as_list(cell) if kind == 'list' else dialect.as_text(cell)}, '')")
    if " " in TOKENIZERS[kind].ignored:  # first, as every later space is a separator
        text = f"replace({text}, ' ', '')"
    table = character_table(kind, keywords)
    plain = _PLAIN + "".join(sorted({c for keyword in keywords for c in keyword.pattern if not c.isascii()}))
    tokens = dialect.translated(text, plain, table)
    if "." not in TOKENIZERS[kind].separators:  # a full stop that ends an item is dropped
        ended = dialect.concatenated(tokens, "' '")
        tokens = f"replace({ended}, '. ', ' ')"
    if any(len(keyword.tokens) > 1 for keyword in keywords):  # of a run of pairs, only the outer brackets stay
        tokens = f"replace(replace(replace({tokens}, ' ', '[]'), '][', ''), '[]', ' ')"
    return dialect.concatenated("' '", tokens, "' '")


def character_table(kind: str, keywords: Collection[Keyword]) -> dict[str, str]:
    """The characters to replace, by their replacement. One unused letter stands for all that no keyword can match."""
    patterns, folded = "".join(keyword.pattern for keyword in keywords), _folded(kind)
    endings = {word.tokens[-1][k:] for word in keywords if word.is_prefix for k in range(len(word.tokens[-1]))}
    unused = next(c for c in map(chr, count(ord("ǂ"))) if c not in patterns and c not in folded)

    @cache
    def shortened(part: str) -> str:
        if part.removesuffix(".") in patterns:
            return part
        return next((part[:k] for k in range(len(part), 0, -1) if part[:k] in endings), "") + unused

    table = defaultdict[str, str](str)
    for character, replacement in folded.items():
        table[" ".join(map(shortened, replacement.split(" ")))] += character
    return {replacement: characters for replacement, characters in table.items() if replacement != unused}


@cache
def _folded(kind: str) -> dict[str, str]:
    """Every character that the tokenizer changes, but for the space, which `read_text` sees to."""
    tokenizer = TOKENIZERS[kind]
    listed = tokenizer.separators | tokenizer.ignored
    candidates = (c for c in map(chr, range(sys.maxunicode)) if c.isprintable() or c in listed)
    return {c: folded for c in candidates if c != " " and (folded := tokenizer.fold(c)) != c}
