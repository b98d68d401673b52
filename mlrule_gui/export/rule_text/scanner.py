"""A place in a text of rules, from which words, quoted texts and known names are read."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import NamedTuple

from mlrule_gui.engine.conditions.parsing import MAX_COMPARED, folded_name
from mlrule_gui.engine.phrases import quoted
from mlrule_gui.errors import InputError, suggestion
from mlrule_gui.export.escaping import printable

QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "„": "“", "‘": "’"}
ARROW = r"[-=]+>|[→⇒]"
END_OF_VALUE = re.compile(rf"\s(?:and|or|then|else|stop)\b|\s(?:#|--|//|&&|\|\|)|{ARROW}|[,;)}}\]\n]|\Z", re.IGNORECASE)
GAP = re.compile(r"(?:\s+|(?:#|--(?!>)|//).*|/\*(?s:.*?)(?:\*/|\Z))*+")
"""Spaces and comments."""

_SPACES = re.compile(r"[^\S\n]*")
_TOKEN = re.compile(r"\w+|\S")
_ESCAPE = re.compile(r"\\(?:[\\nrt]|x[0-9a-f]{2}|u20[26][0-9a-f])")  # a backslash, and what `printable` writes
_CONTEXT = 60  # the characters of a line that an error shows on either side


class RuleTextError(InputError):
    """A fault at `text[start:end]`. Its message has the line and the column, and shows the place with carets."""

    def __init__(self, cause: str, text: str, start: int, end: int) -> None:
        before, after = text[:start].rpartition("\n")[2], text[start:].partition("\n")[0].rstrip()
        cause = cause if len(cause) <= 6 * _CONTEXT else f"{cause[: 3 * _CONTEXT]}…{cause[-3 * _CONTEXT :]}"
        self.cause, self.start, self.end = cause, start, end
        self.place = f"Line {text.count(chr(10), 0, start) + 1}, column {len(before) + 1}"
        left, right = printable("…" * (len(before) > _CONTEXT) + before[-_CONTEXT:]), after[:_CONTEXT]
        carets = " " * len(left) + "^" * max(len(printable(right[: end - start])), 1)
        super().__init__(f"{self.place}: {cause}\n  {left}{printable(right)}{'…' * (right != after)}\n  {carets}")

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return InputError, (str(self),)


def in_quotes(text: str) -> str:
    """The reverse of `Scanner.quoted`."""
    return '"' + printable(text.replace("\\", "\\\\").replace('"', '""')) + '"'


def readable_name(name: str) -> str:
    """In quotes only if a reader could take it for a part of the rule."""
    is_plain = quoted(name) == printable(name) == name and name[0] not in QUOTES
    return name if is_plain and not set(name) & set("<>=≤≥≠") else in_quotes(name)


class KnownNames:
    """Known names of one kind. Letter case and spacing matter only where names differ in nothing else."""

    def __init__(self, what: str, names: Collection[str]) -> None:
        self.what, self.names = what, names
        self._by_folded: dict[str, list[str]] = {}
        for name in names:
            for spelling in {name, printable(name)}:
                self._by_folded.setdefault(folded_name(spelling), []).append(name)
        self.longest = max(map(len, self._by_folded), default=0)

    def find(self, text: str) -> list[str]:
        """The names that it may stand for."""
        found = list(dict.fromkeys(self._by_folded.get(folded_name(text), ())))
        return [text] if text in found else [name for name in found if printable(name) == text] or found

    def hint(self, text: str) -> str:
        """A sentence that names the nearest name, or else all of a few."""
        near = suggestion(text, self.names) if len(self.names) <= MAX_COMPARED else ""
        return near or (f" Known: {', '.join(self.names)}." if 0 < len(self.names) <= 8 else "")


class Expected(NamedTuple):
    """What the parser would have taken at a place."""

    start: int
    choices: Iterable[str]
    are_names: bool


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """In the pattern, a space stands for any spaces. It never ends within a word."""
    return re.compile("(?:" + pattern.replace(" ", r"\s+") + r")(?!(?<=\w)\w)", re.IGNORECASE)


class Scanner:
    """A method that finds nothing leaves the place as it is."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.expected: list[Expected] = []

    @property
    def next(self) -> int:
        """Where the next word starts."""
        return _end(GAP, self.text, self.at)

    @property
    def at_line_end(self) -> bool:
        return self.next == len(self.text) or "\n" in self.text[self.at : self.next]

    def offer(self, *words: str) -> None:
        self.expected.append(Expected(self.next, words, False))

    def offer_names(self, names: KnownNames) -> None:
        self.expected.append(Expected(self.next, names.names, True))

    def peek(self, pattern: str) -> re.Match[str] | None:
        return _compiled(pattern).match(self.text, self.next)

    def take(self, pattern: str, unless: KnownNames | None = None) -> re.Match[str] | None:
        """`unless` holds names that win if they are longer, as `not paid` wins over `not`."""
        match = self.peek(pattern)
        if match is None or (unless and self.end_of_name(unless) > match.end()):
            return None
        self.at = match.end()
        return match

    def require(self, pattern: str, what: str) -> re.Match[str]:
        if match := self.take(pattern):
            return match
        raise self.lacks(what)

    def quoted(self) -> str | None:
        """A text in quotes, where a quote is doubled and a line break is `\\n`."""
        if not (found := self._quoted_ahead()):
            if self.text[self.next : self.next + 1] in QUOTES:
                raise self.error("This quote is never closed.", self.next, self.next + 1)
            return None
        self.at = found[1]
        return _unescaped(found[0])

    def free_text(self, what: str, until: re.Pattern[str] = END_OF_VALUE) -> str:
        """In quotes, or else up to the end of a value."""
        if (text := self.quoted()) is None:
            start, end = self._phrase(until)
            if start == end or self.peek("and|or|then"):
                raise self.lacks(what)
            text, self.at = self.text[start:end], end
        return text

    def end_of_name(self, names: KnownNames) -> int:
        """Of the name that stands next, or 0."""
        found, _, end = self._name_ahead(names)
        return end if found else 0

    def optional_name(self, names: KnownNames) -> str | None:
        self.offer_names(names)
        found, start, end = self._name_ahead(names)
        if len(found) > 1:
            raise self.error(f"This could be '{found[0]}' or '{found[1]}'. Write it exactly, in quotes.", start, end)
        self.at = end if found else self.at
        return found[0] if found else None

    def name(self, names: KnownNames, until: re.Pattern[str] = END_OF_VALUE) -> str:
        """`until` finds the end of an unknown name, for the error."""
        before, (start, end) = self.at, self._phrase(until)
        found, typed = self.optional_name(names), self.text[start:end]
        is_cut_short = found is not None and self.at < end and self.text[self.at : end].lstrip()[:1].isalpha()
        if found is not None and not (is_cut_short and _is_misspelt(typed, found, names)):
            return found
        self.at = before
        if (inner := self.quoted()) is not None:
            typed, end = inner, self.at
        elif not typed or self.peek("and|or|then"):
            raise self.lacks(f"a {names.what}")
        raise self.error(f"There is no {names.what} '{typed[:_CONTEXT]}'.{names.hint(typed[:_CONTEXT])}", start, end)

    def error(self, cause: str, start: int, end: int | None = None) -> RuleTextError:
        """From `start` to `end`, or to the present place."""
        return RuleTextError(cause, self.text, start, max(self.at if end is None else end, start))

    def lacks(self, what: str) -> RuleTextError:
        word = _TOKEN.match(self.text, self.next)
        if word is None or (self.at and self.at_line_end):
            return self.error(f"This must be followed by {what}.", max(self.at - 1, 0))
        return self.error(f"Expected {what}, not '{word[0][:_CONTEXT]}'.", *word.span())

    @contextmanager
    def placing(self, start: int) -> Iterator[None]:
        """Gives an `InputError` the place from `start` to where the scanner then is."""
        try:
            yield
        except RuleTextError:
            raise
        except InputError as error:
            raise self.error(str(error)[:1].upper() + str(error)[1:], start) from None

    def _phrase(self, until: re.Pattern[str]) -> tuple[int, int]:
        start = self.next
        end = until.search(self.text, start, start + 1_000)
        assert end
        return start, start + len(self.text[start : end.start()].rstrip())

    def _quoted_ahead(self) -> tuple[str, int] | None:
        start = self.next
        if closing := QUOTES.get(self.text[start : start + 1]):
            inner = re.compile(f"((?:[^{closing}\n]|{closing * 2})*+){closing}").match(self.text, start + 1)
            return (inner[1].replace(closing * 2, closing), inner.end()) if inner else None
        return None

    def _name_ahead(self, names: KnownNames) -> tuple[list[str], int, int]:
        """The names that stand next, in quotes or else the longest, with their start and end."""
        if (inner := self._quoted_ahead()) and (found := names.find(_unescaped(inner[0])) or names.find(inner[0])):
            return found, self.next, inner[1]
        for start in dict.fromkeys((_end(_SPACES, self.text, self.at), self.next)):  # a name may begin like a comment
            line = self.text[start : start + 2 * names.longest + 1].partition("\n")[0]
            for token in reversed(list(islice(_TOKEN.finditer(line), 100))):
                if found := names.find(line[: token.end()]):
                    return found, start, start + token.end()
        return [], self.at, self.at


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    assert match
    return match.end()


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: match[0].encode().decode("unicode_escape"), text)


def _is_misspelt(typed: str, found: str, names: KnownNames) -> bool:
    """Whether it is nearer to a longer name than to the one that it begins with."""
    longer = [name for name in names.names if name.startswith(found)]
    return suggestion(typed, longer[:MAX_COMPARED]) not in ("", suggestion(found, [found]))
