"""Reading words and lists in SQL as `engine/tokens.py` does, so that a keyword is a substring.

Databases disagree on Unicode, so the query brings its own table of characters. That holds only those which can take
part in one of the column's keywords. Any other letter may stay as it is, since it matches nothing either way.
"""

import sys
import textwrap
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from itertools import count

from mlrule_gui.engine.tokens import TOKENIZERS, Keyword
from mlrule_gui.export.characters import code_ranges
from mlrule_gui.export.sql.dialects import PIECE, Dialect

_PLAIN = " etaoinsrhldcumfpgwybvkxjqz0123456789"  # by frequency, as SQLite tries them in turn
_SYLLABLES = range(0xAC00, 0xD7A4)  # Korean


def read_text(cell: str, kind: str, keywords: Collection[Keyword], dialect: Dialect) -> str:
    """An expression for the cell's tokens, with spaces between them and at either end. It is never NULL."""
    text = dialect.lowered(f"coalesce({dialect.as_list(cell) if kind == 'list' else f'CAST({cell} AS TEXT)'}, '')")
    if " " in TOKENIZERS[kind].ignored:  # first, as every later space is a separator
        text = f"replace({text}, ' ', '')"
    table = character_table(kind, keywords)
    plain = _PLAIN + "".join(sorted({c for keyword in keywords for c in keyword.pattern if not c.isascii()}))
    tokens = dialect.translated(text, plain, _replacement(table, dialect))
    if any(len(keyword.tokens) > 1 for keyword in keywords):  # of a run of pairs, only the outer brackets stay
        tokens = f"replace(replace(replace({tokens}, ' ', '[]'), '][', ''), '[]', ' ')"
    return f"' ' || {tokens} || ' '"


def character_table(kind: str, keywords: Collection[Keyword]) -> dict[str, str]:
    """The characters to replace, by their replacement. One unused letter stands for all that no keyword can match."""
    patterns, folded = "".join(keyword.pattern for keyword in keywords), _folded(kind)
    endings = {word.tokens[-1][k:] for word in keywords if word.is_prefix for k in range(len(word.tokens[-1]))}
    unused = next(c for c in map(chr, count(ord("ǂ"))) if c not in patterns and c not in folded)

    @cache
    def shortened(part: str) -> str:
        if part in patterns:
            return part
        return next((part[:k] for k in range(len(part), 0, -1) if part[:k] in endings), "") + unused

    table = defaultdict[str, str](str)
    for character, replacement in folded.items():
        table[" ".join(map(shortened, replacement.split(" ")))] += character
    return {replacement: characters for replacement, characters in table.items() if replacement != unused}


@cache
def _folded(kind: str) -> dict[str, str]:
    """Every character that the tokenizer changes."""
    tokenizer = TOKENIZERS[kind]
    listed = tokenizer.separators | tokenizer.ignored
    candidates = (c for c in map(chr, range(sys.maxunicode)) if c.isprintable() or c in listed)
    return {c: folded for c in candidates if (folded := tokenizer.fold(c)) != c}


def _replacement(table: dict[str, str], dialect: Dialect) -> str:
    """What replaces `PIECE`. Letters are looked up in a text of the form `ÉÈ[e]ẞß[ss]`."""
    cases = [f"WHEN {_is_among(table[blank], dialect)} THEN '{blank}'" for blank in ("", " ")]
    listed = {letters: "".join(c for c in own if ord(c) not in _SYLLABLES) for letters, own in table.items()}
    cases = [_syllable_case(dialect)] * (listed != table) + cases
    entries = "".join(f"{own}[{letters}]" for letters, own in listed.items() if own and letters.strip())
    lines = [dialect.text(entries[start : start + 100]) for start in range(0, len(entries), 100)]
    lookup = dialect.looked_up("\n        || ".join(lines or ["''"]))
    return "\n      ".join(["CASE", *cases, f"ELSE coalesce(nullif({lookup}, ''), {PIECE}) END"])


def _syllable_case(dialect: Dialect) -> str:
    """Korean syllables are too many to list. Their letters follow from their numbers (Unicode Standard, 3.12)."""
    code, first = f"{dialect.code_point}({PIECE})", _SYLLABLES[0]
    lead, vowel, tail = (
        f"{dialect.character}({base} + ({code} - {first}) % {cycle} {dialect.integer_division} {size})"
        for base, cycle, size in ((0x1100, 11172, 588), (0x1161, 588, 28), (0x11A7, 28, 1))
    )
    return (
        f"WHEN {code} BETWEEN {first} AND {_SYLLABLES[-1]} THEN {lead}\n        || {vowel}\n"
        f"        || replace({tail}, {dialect.character}({0x11A7}), '')"
    )


def _is_among(characters: str, dialect: Dialect) -> str:
    code = f"{dialect.code_point}({PIECE})"
    tests = [
        f"{code}_=_{low}" if low == high else f"{code}_BETWEEN_{low}_AND_{high}"
        for low, high in code_ranges(characters)
    ]
    return textwrap.fill(" OR_".join(tests), 110, subsequent_indent=" " * 8).replace("_", " ")
