"""The words or list items to add to a cell and to remove from it, so that some tests give the wanted answers.

The search is depth-first. It takes a broken constraint, removes a keyword that is too many or appends one that is
lacking, and looks again. It starts with the keywords that help most constraints, so it needs few, if not always fewest.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.analysis.why_not.values import Constraints
from mlrule_gui.engine.conditions import Missing, TextTest
from mlrule_gui.engine.phrases import word_list, words_at
from mlrule_gui.engine.table import Column
from mlrule_gui.engine.texts import Texts
from mlrule_gui.engine.tokens import TOKENIZERS, Keyword

MAX_TRIALS = 300
_MAX_NAMED = 12
_GAPS = {"words": r" ", "list": r"\s*[,;|\n]\s*"}  # what goes with a removed word or item


class TextChange(NamedTuple):
    """A cell's text before and after. Words are added at its end, and removed wherever they stand."""

    column: Column
    old: str
    new: str
    added: tuple[str, ...]
    removed: tuple[str, ...]

    @property
    def distance(self) -> float:
        """A removal wins a tie, since it says more about the row at hand."""
        return len(self.added) + 0.99 * len(self.removed)

    def __str__(self) -> str:
        name, added = self.column.name, word_list(self.added, _MAX_NAMED)
        if not self.removed:
            return f"adding {added} to {name}"
        removal = f"removing {word_list(self.removed, _MAX_NAMED)} from" if self.new else "emptying"
        return f"{removal} {name}" + f" and adding {added}" * bool(self.added)


class _Bound(NamedTuple):
    """The cell must have at least so many of the keywords or, if it `is_upper`, fewer."""

    values: dict[Keyword, str]  # each as the rule writes it
    limit: int
    is_upper: bool


class _Edit(NamedTuple):
    kept: str  # what is left of the cell
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()


class WordSearch:
    def __init__(self, column: Column, text: str, constraints: Constraints, usual: Texts) -> None:
        """`usual` shows which words people write."""
        self.column, self.kind, self.text, self.usual = column, column.kind, text, usual
        ordered = sorted(constraints, key=repr)  # a set's order changes from run to run
        self.blank = {wanted != test.negated for test, wanted in ordered if isinstance(test, Missing)}
        self.bounds = [
            _Bound({Keyword.parse(v, self.kind): v for v in test.values}, test.at_least, wanted == test.negated)
            for test, wanted in ordered
            if isinstance(test, TextTest)
        ]
        self.bounds.sort(key=lambda bound: (not bound.is_upper, len(bound.values)))  # fewest choices first
        self.seen: set[tuple[str, frozenset[str]]] = set()

    @property
    def exhausted(self) -> bool:
        return len(self.seen) >= MAX_TRIALS

    def run(self) -> tuple[TextChange, ...] | None:
        """No change if the cell meets the constraints, and None if none is found."""
        start = _Edit(self.text)
        if True in self.blank and not TOKENIZERS[self.kind].is_blank(self.text):
            start = _Edit("", (), tuple(TOKENIZERS[self.kind].split(self.text)))
        if len(self.blank) > 1 or (edit := self._complete(start)) is None:
            return None
        new = self._text(edit)
        return () if new == self.text else (TextChange(self.column, self.text, new, edit.added, edit.removed),)

    def _text(self, edit: _Edit) -> str:
        own = re.search(_GAPS[self.kind], self.text)
        return (own[0] if own else ", " if self.kind == "list" else " ").join(filter(None, (edit.kept, *edit.added)))

    def _complete(self, edit: _Edit) -> _Edit | None:
        if self.exhausted or (key := (edit.kept, frozenset(edit.added))) in self.seen:
            return None
        self.seen.add(key)
        text = self._text(edit)
        found = [[keyword for keyword in bound.values if keyword.is_in(text, self.kind)] for bound in self.bounds]
        broken = [(b, has) for b, has in zip(self.bounds, found, strict=True) if (len(has) >= b.limit) == b.is_upper]
        if broken and broken[0][0].is_upper:
            steps = self._removals(edit, broken[0][1])
        elif broken or (False in self.blank and TOKENIZERS[self.kind].is_blank(text)):
            words = [] if True in self.blank else self._lacking(broken) if broken else self._any_words()
            steps = (edit._replace(added=(*edit.added, word)) for word in words)
        else:
            return edit
        return next(filter(None, map(self._complete, steps)), None)

    def _removals(self, edit: _Edit, keywords: list[Keyword]) -> Iterator[_Edit]:
        """Per keyword, the edit without it. What was added stays, so a phrase may lose only its first part."""
        text, gap = self._text(edit), _GAPS[self.kind]
        for keyword in sorted(keywords, key=lambda keyword: len(keyword.tokens)):  # a word may take a phrase with it
            spans = keyword.spans(text, self.kind)
            if spans[-1][0] < len(edit.kept):
                kept = edit.kept
                for start, end in reversed(_disjoint(spans)):
                    before, after = kept[:start], re.sub(f"^{gap}", "", kept[end:])
                    kept = before + after if after != kept[end:] else re.sub(rf"{gap}\Z", "", before) + after
                yield _Edit(kept, edit.added, (*edit.removed, *words_at(edit.kept, spans)))

    def _lacking(self, broken: list[tuple[_Bound, list[Keyword]]]) -> Iterator[str]:
        """The words that would help the first of the bounds."""
        use = Counter(keyword for bound, _ in broken for keyword in bound.values)
        use.subtract(keyword for bound in self.bounds if bound.is_upper for keyword in bound.values)
        bound, has = broken[0]
        for keyword in sorted(
            (keyword for keyword in bound.values if keyword not in has), key=use.__getitem__, reverse=True
        ):
            if keyword.is_prefix:
                stem, last = bound.values[keyword].rstrip().rstrip("*"), keyword.tokens[-1]
                yield from (stem + unicodedata.normalize("NFC", word[len(last) :]) for word in self._commonest(last))
                yield stem
            else:
                yield bound.values[keyword]

    def _any_words(self) -> list[str]:
        return [*(self.column.values or self._commonest("")), "other"]

    def _commonest(self, prefix: str) -> list[str]:
        """A few of the column's words that begin so."""
        index = self.usual.index
        low, high = index.range_of(prefix, is_prefix=True)
        order = np.argsort(-np.diff(index.first_position[low : high + 1]), kind="stable")[:3]
        return [word for place in order if (word := index.vocabulary[low + place])]


def _disjoint(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Sorted slices, each cut short where the next begins."""
    return [
        (start, min(end, after))
        for (start, end), (after, _) in zip(spans, [*spans[1:], (spans[-1][1], 0)], strict=True)
    ]
