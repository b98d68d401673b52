"""A list in one cell: `a; b`, `a|b`, `a, b`, or in brackets as JSON, Python, R and PostgreSQL print it."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from mlrule_gui.data.cells import fold, tidy

SEPARATORS = (";", "|", ",", "\n", ";#")

_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_ITEM = re.compile(rf"({_QUOTED})(?=[\s,;|]|$)|([^\s,][^,]*)")
_NAME_FIELD = re.compile(rf"""['"]name['"]\s*:\s*({_QUOTED})""")
_LITERAL = re.compile(
    rf"""\[(.*)\]|\{{(.*)\}}|c?\(\s*+((?:(?:{_QUOTED})[\s,]*+)*+)\)|(?:set\(\)|character\(0\))()""", re.DOTALL
)
_TWO_BRACKETS = re.compile(r"""[\[{][^\[\]{}'"]*+[\]}].""")  # as in `[old] parts; [new]`
_ENCLOSED = re.compile(r'\([^()]*+\)|\[[^\[\]]*+\]|(?<![^\s,;|])"[^"]*+"')
_NULLS = {"null", "NULL", "None", "nan"}
_SAMPLE = 2000


class ListParser:
    """Splits cells at the separator, but not inside the items that are to stay `whole`."""

    def __init__(self, separator: str, whole: Iterable[str] = ()) -> None:
        self.separator, self.whole = separator, tuple(whole)
        self._by_first_part: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
        for item in sorted(self.whole, key=len, reverse=True):
            if len(parts := [_key(part) for part in item.split(separator) if part.strip()]) > 1:
                self._by_first_part[parts[0]].append((parts, item))

    def split(self, text: str) -> list[str]:
        text = tidy(text)
        items = _literal_items(text)
        if items is not None and self.separator != ",":
            return [tag for item in items for tag in self._rejoined(item.split(self.separator))]
        if items is not None and text[0] in "[{":  # told to split at every comma, so quotes protect none
            return self._rejoined([part.strip().strip("'\"") for part in text[1:-1].split(",")])
        return self._rejoined(text.split(self.separator))

    def _rejoined(self, parts: list[str]) -> list[str]:
        parts = [tag for part in parts if (tag := part.strip())]
        if not self._by_first_part:
            return parts
        keys, items, start = list(map(_key, parts)), [], 0
        while start < len(parts):
            runs = (run for run in self._by_first_part.get(keys[start], ()) if keys[start:][: len(run[0])] == run[0])
            run, item = next(runs, (keys[:1], parts[start]))
            items.append(item)
            start += len(run)
        return items


def guess_parser(texts: Sequence[str], separator: str | None = None, whole: Iterable[str] | None = None) -> ListParser:
    """For a column with these distinct texts. The separator is the one that leaves the fewest distinct items."""
    texts = [tidy(text) for text in texts]
    if not separator:
        plain = [_ENCLOSED.sub("", text) for text in texts if _literal_items(text) is None]
        marks = [mark for mark in SEPARATORS if any(mark in text for text in plain)]
        sample = plain[:: len(plain) // _SAMPLE + 1]
        separator = min(marks, key=lambda mark: len(_distinct_items(ListParser(mark), sample)), default=";")
    return ListParser(separator, sorted(_whole_items(texts, separator)) if whole is None else whole)


def parser_for(texts: Sequence[str], known: Collection[str], separators: Iterable[str]) -> ListParser:
    """For a column of `known` items. The separator is the first that brings out most of them, and little else."""
    sample, keys = texts[:: len(texts) // _SAMPLE + 1], set(map(fold, known))
    parsers = [ListParser(mark, [item for item in known if mark in item]) for mark in separators]

    def fit(parser: ListParser) -> int:
        items = set(map(fold, _distinct_items(parser, sample)))
        return len(items & keys) - len(items - keys)

    return max(parsers, key=fit)


def list_text(items: Sequence[str]) -> str:
    """A cell that lists the items: as `a; b`, or as JSON if that could be misread."""
    is_plain = not any(re.search(r"[;|,\n]|^[\[{(]", item) for item in items)
    return "; ".join(items) if is_plain else json.dumps(items, ensure_ascii=False)


def _distinct_items(parser: ListParser, texts: Iterable[str]) -> set[str]:
    return {item for text in texts for item in parser.split(text)}


def _key(part: str) -> str:
    return fold(part.strip().strip('"'))


def _literal_items(text: str) -> list[str] | None:
    """The items of a printed list such as ['a', 'b'], or the `name` of each of its objects. None for other text."""
    if not (literal := _LITERAL.fullmatch(text)) or _TWO_BRACKETS.match(text):
        return None
    inner = literal[literal.lastindex or 0].strip()
    if inner.startswith("{") and (names := _NAME_FIELD.findall(inner)):
        return [_unquoted(name) for name in names]
    if re.fullmatch(r"[\d\s]+", inner):  # numpy prints no commas
        return inner.split()
    items = _ITEM.findall(inner)
    return [_unquoted(quoted) if quoted else bare.strip() for quoted, bare in items if bare.strip() not in _NULLS]


def _unquoted(token: str) -> str:
    with suppress(ValueError):
        return tidy(json.loads(token).encode().decode())  # encoding fails on half of a surrogate pair
    return tidy(re.sub(r"\\(.)", r"\1", token[1:-1]))


def _whole_items(texts: Sequence[str], separator: str) -> set[str]:
    """The items that hold the separator."""
    lists = [_split_outside_brackets(text, separator) for text in texts]
    if separator == ",":
        lists = list(_with_continuations_joined(lists))
    items = {item.strip() for parts in lists for item in parts if separator in item.strip()}
    return {item[1:-1] if re.fullmatch('"[^"]*"', item) else item for item in items}


def _split_outside_brackets(text: str, separator: str) -> list[str]:
    if (items := _literal_items(text)) is not None:
        return items
    masked = text
    if separator.strip() and re.fullmatch(r'\([^()]*\)|"[^"]*"', text) is None:
        masked = _ENCLOSED.sub(lambda enclosed: enclosed[0].replace(separator, "\0"), text)
    return [part.replace("\0", separator) for part in masked.split(separator) if part.strip()]


def _with_continuations_joined(lists: list[list[str]]) -> Iterator[list[str]]:
    """In `Toys, Glass, china and art`, the last part continues the one before.

    A continuation never begins a cell, always follows the same part, and is written unlike the items: in lower case
    where they have capitals, or after a space where they have none.
    """
    firsts = {parts[0].strip() for parts in lists if parts}
    before = defaultdict(set)
    for parts in lists:
        for previous, part in pairwise(parts):
            before[part].add(previous.strip())
    bound = {part for part, previous in before.items() if len(previous) == 1 and part.strip() not in firsts}
    free = before.keys() - bound
    capitals = any(item[:1].isupper() for item in firsts) and not any(_is_lower(item) for item in firsts | free)
    no_spaces = bool(free) and not any(part.startswith(" ") for part in free)
    continuations = {part for part in bound if part.startswith(" ") and (no_spaces or (capitals and _is_lower(part)))}
    for parts in lists:
        items = parts[:1]
        for part in parts[1:]:
            items += [f"{items.pop()},{part}" if part in continuations else part]
        yield items


def _is_lower(part: str) -> bool:
    """Is the first word in lower case? `iOS` is not."""
    return part.strip().partition(" ")[0].islower()
