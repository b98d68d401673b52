"""The words of a row's texts that made a rule fire or kept one from firing, and those that a net leans on."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlrule_gui.engine.conditions import UNSET, TextTest
from mlrule_gui.engine.neural.net import Net
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Table
from mlrule_gui.engine.texts import Texts
from mlrule_gui.engine.tokens import TOKENIZERS

_FIRED, _BLOCKED = 1, 2
_MAX_TRIED, _MAX_MARKED = 300, 3  # of a text's distinct words; per label
_NOTABLE = 0.3  # of the largest effect


class Highlight(NamedTuple):
    """A slice of a text."""

    start: int
    end: int
    label: int | None = None  # the position of the label that the word speaks for or, if it `blocks`, against
    blocks: bool = False
    rule: int | None = None


def head_label(model: DecisionList, index: int) -> int | None:
    """The position of the first label that a rule predicts."""
    return next((model.labels.index(name) for name, value in model.rules[index].head if value), None)


def rule_highlights(model: DecisionList, index: int, column: str, text: str, blocks: bool = False) -> list[Highlight]:
    """The words in a cell that a rule asks for or, with `blocks`, those that fail its "none of"."""
    rule, label = model.rules[index], head_label(model, index)
    tests = [test for test in _text_tests(rule, negated=blocks) if test.columns == (column,)]
    spans = set[tuple[int, int]]()
    for test in tests:
        if len(found := test.found_in(text)) >= test.at_least:
            spans.update(*found.values())
    return [Highlight(*span, label, blocks, index) for span in sorted(spans)]


def _text_tests(rule: Rule, negated: bool) -> list[TextTest]:
    return [test for test in rule.body if isinstance(test, TextTest) and test.negated == negated]


class Highlighter:
    """Notes in one walk which rules' words matter for each row of a table. A row's highlights are then cheap.

    A rule is blocked if it fails only by words that it must not meet. Neither it nor a rule that fired counts if
    earlier rules have left it no say.
    """

    def __init__(self, model: DecisionList, table: Table) -> None:
        self._model, walk = model, model.start(table)
        found: list[tuple[np.ndarray, int, int]] = [(np.empty(0, np.intp), 0, _FIRED)]
        for index, rule in enumerate(model.rules):
            if rule.enabled and any(isinstance(test, TextTest) for test in rule.body):
                vetoes = _text_tests(rule, negated=True)
                rows = walk.reaches(test for test in rule.body if test not in vetoes).nonzero()[0]
                fires = walk.reaches(vetoes)[rows]
                has_say = np.full(len(rows), rule.stops)
                for label, value in rule.head:
                    states = walk.states[walk.label_index[label], rows]
                    has_say |= (states == UNSET) | (fires & (states == value))
                found += [(rows[has_say & fires], index, _FIRED), (rows[has_say & ~fires], index, _BLOCKED)]
            walk.apply(rule)
        rows_of, rules, outcomes = zip(*found, strict=True)
        sizes = list(map(len, rows_of))
        cells = (np.concatenate(rows_of), np.repeat(rules, sizes))
        shape = (len(table), len(model.rules))
        self._outcomes = sparse.csr_array((np.repeat(np.int8(outcomes), sizes), cells), shape=shape)

    def fired(self, row: int) -> list[int]:
        return self._rules(row, _FIRED)

    def blocked(self, row: int) -> list[int]:
        return self._rules(row, _BLOCKED)

    def _rules(self, row: int, outcome: int) -> list[int]:
        own = slice(*self._outcomes.indptr[row : row + 2])
        return sorted(self._outcomes.indices[own][self._outcomes.data[own] == outcome].tolist())

    def highlights(self, row: int, column: str, text: str) -> list[Highlight]:
        """In the row's cell, which is `text`. Those that fired come first, each kind in the order of the rules."""
        kinds: Iterable[tuple[list[int], bool]] = ((self.fired(row), False), (self.blocked(row), True))
        return [
            highlight
            for rules, blocks in kinds
            for index in rules
            for highlight in rule_highlights(self._model, index, column, text, blocks)
        ]


def net_highlights(net: Net, row: Table, column: str) -> list[Highlight]:
    """Per predicted label of a single row, the words without which its score would fall most (occlusion)."""
    text, kind = row.texts[column][0], row.column(column).kind
    tokens = TOKENIZERS[kind].split(text)[: 10 * _MAX_TRIED]
    words = list(dict.fromkeys(tokens))[:_MAX_TRIED]
    # A stand-in keeps a word's neighbours from forming a phrase. Line breaks part both words and items.
    variants = Texts(kind, ["\n".join("ǂ" if token == word else token for token in tokens) for word in ["", *words]])
    copies = row.take(np.zeros(len(variants), np.intp))
    scores = net.outputs(Table(row.columns, copies.matrix, {**copies.texts, column: variants})).scores
    marked = []
    for label in net.predict(row)[0].nonzero()[0].tolist():
        falls = scores[0, label] - scores[1:, label]
        strongest = np.argsort(-falls)[:_MAX_MARKED]
        marked += [(falls[k], words[k], label) for k in strongest if falls[k] > max(_NOTABLE * falls.max(), 1e-6)]
    places = list(zip(tokens, TOKENIZERS[kind].slices(text), strict=False))
    return [
        Highlight(*span, label)
        for _, word, label in sorted(marked, reverse=True)
        for token, span in places
        if token == word
    ]
