"""All that is shown about one row, with or without what-if changes. This runs in a worker."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import groupby
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.app.pages.predictions.listing import Listing
from mlrule_gui.app.pages.predictions.walk_text import RuleText
from mlrule_gui.engine.analysis.highlights import Highlight, Highlighter, net_highlights
from mlrule_gui.engine.analysis.row import Cell, RowWalk, computed_values, relevant_rules, single_row, walk_row
from mlrule_gui.engine.analysis.why_not import WhyNot, why_not
from mlrule_gui.engine.conditions import FeatureTest, Term
from mlrule_gui.engine.neural.net import Outputs
from mlrule_gui.engine.phrases import words_at
from mlrule_gui.engine.plurals import name_list
from mlrule_gui.engine.rules import DecisionList, Rule, head_text
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.engine.texts import Texts
from mlrule_gui.engine.tokens import TOKENIZERS


class Case(NamedTuple):
    listing: Listing
    row: int
    changes: Mapping[str, Cell]  # by column name, coded as `values` declares
    original: Table  # the row alone, as its file has it
    values: Table  # the row alone, after the changes
    prediction: np.ndarray  # per label
    truth: np.ndarray | None  # None if it is unknown, as for a text of the user's own
    used: tuple[str, ...]  # the columns that the model reads
    is_own_text: bool  # a text has lost most of its words, so this is another row in all but name
    highlights: Mapping[str, list[Highlight]] = MappingProxyType({})  # by column
    walk: RowWalk | None = None
    rules: tuple[Rule, ...] = ()  # as they are shown; on this row, they act just as the run's do
    rule_texts: tuple[RuleText, ...] = ()
    relevant: tuple[int, ...] = ()  # the rules that matter for this row
    computed: Mapping[Term, str] = MappingProxyType({})  # the tested formulas and date parts
    outputs: Outputs | None = None

    @classmethod
    def of(cls, listing: Listing, row: int, changes: Mapping[str, Cell]) -> "Case":
        model, original = listing.run.model, single_row(listing.rows.examples.table, row)
        needed = {column.name: column for column in model.needed_columns()}
        columns = tuple(_widened(column, needed.get(column.name, column)) for column in original.columns)
        original = Table(columns, original.matrix, original.texts)
        values = single_row(original, 0, changes)
        used = list(needed)
        if listing.rows.examples.table.is_sparse:  # such as a text's words: those that it has come first
            used.sort(key=lambda name: original.values(name)[0] == 0)
        is_own = any(_is_rewritten(original.texts[name], values.texts[name]) for name in listing.text_columns)
        truth = None if is_own else listing.true_labels(row)
        case = cls(listing, row, changes, original, values, model.predict(values)[0], truth, tuple(used), is_own)
        if isinstance(model, DecisionList):
            return case._with_walk(model)
        highlights = {name: net_highlights(model, values, name) for name in used if name in values.texts}
        return case._replace(outputs=model.outputs(values), highlights=highlights)

    def _with_walk(self, model: DecisionList) -> "Case":
        values, pairs = self.values, zip(self.listing.shown_rules, model.rules, strict=True)
        rules = tuple(shown if _act_alike(shown, exact, values) else exact for shown, exact in pairs)
        model = replace(model, rules=rules)
        walk, highlighter = walk_row(model, values), Highlighter(model, values)
        marked = {*highlighter.fired(0), *highlighter.blocked(0)}
        true = [] if self.truth is None else [model.labels[q] for q in self.truth.nonzero()[0]]
        return self._replace(
            highlights={name: highlighter.highlights(0, name, texts[0]) for name, texts in walk.row.texts.items()},
            walk=walk,
            computed=computed_values(model.conditions(), walk.row),
            rules=rules,
            rule_texts=tuple(RuleText.of(model, walk, index, index in marked) for index in range(len(rules))),
            relevant=tuple(relevant_rules(model, walk, true)),
        )

    def why(self, label: int, fixed: Collection[str]) -> WhyNot:
        model, name = self.listing.run.decision_list, self.listing.labels[label]
        why = why_not(model, self.values, 0, name, self.listing.rows.dataset.table, fixed)
        changed = single_row(self.values, 0, self.cells_after(why))
        if why.changes and not why.predicted and (predictor := walk_row(model, changed).set_by[name]) != why.nearest:
            return why._replace(remedy=f"{why.remedy} That goes through rule {predictor + 1}.")
        return why

    def cells_after(self, why: WhyNot) -> dict[str, Cell]:
        """Its changes, coded as `changes` are."""

        def recoded(column: Column, value: float) -> float:
            return float(Table((column,), np.array([[value]])).conform([self.values.column(column.name)]).matrix[0, 0])

        return {c.column.name: c.new if isinstance(c.new, str) else recoded(c.column, c.new) for c in why.changes}

    def explain(self, highlight: Highlight) -> str:
        """What a marked word does, such as "fires rule 3: billing"."""
        if highlight.rule is None:
            return f"raises the score of {self.listing.labels[highlight.label or 0]}"
        head = head_text(self.rules[highlight.rule].head)
        return f"{'blocks' if highlight.blocks else 'fires'} rule {highlight.rule + 1}: {head}"

    def marked_words(self) -> dict[str, list[str]]:
        """The marked words of all texts, by what they do."""
        words = defaultdict[str, list[str]](list)
        for name, highlights in self.highlights.items():
            for effect, own in groupby(highlights, self.explain):
                words[effect] += words_at(self.values.texts[name][0], ((mark.start, mark.end) for mark in own))
        return words

    def default_label(self) -> int:
        """The label to ask about first: a false negative, else a false positive, else one that it did not get."""
        predicted, true = self.prediction, self.truth
        interest = (1 - predicted) if true is None else 3 * (true > predicted) + 2 * (predicted > true) + predicted
        return int(interest.argmax())

    def effect(self) -> str:
        """What the changes did to the prediction."""
        before, labels = self.listing.prediction[self.row], self.listing.labels
        moves = {"adds": self.prediction > before, "removes": self.prediction < before}
        parts = [f"{verb} {name_list([labels[q] for q in at.nonzero()[0]])}" for verb, at in moves.items() if at.any()]
        return " and ".join(parts) or "leaves the prediction as it was"


def _is_rewritten(before: Texts, after: Texts) -> bool:
    old, new = (set(TOKENIZERS[texts.kind].split(texts[0])) for texts in (before, after))
    return before.kind == "words" and 2 * len(old & new) < len(old)


def _widened(column: Column, declared: Column) -> Column:
    """With any categories that only the model knows appended. Rows read before a column was tested may lack some."""
    if column.kind != "nominal" or column.values == declared.values:
        return column
    return replace(column, values=tuple(dict.fromkeys(column.values + declared.values)))


def _act_alike(shown: Rule, exact: Rule, row: Table) -> bool:
    """A what-if value may fall between a threshold and its short form."""
    pairs = [(a, b) for a, b in zip(shown.body, exact.body, strict=True) if a != b]
    tests = ((a, b) for a, b in pairs if isinstance(a, FeatureTest) and isinstance(b, FeatureTest))
    return all(a.holds(row) == b.holds(row) for a, b in tests)
