"""The changes of a body that gain most. `gains` says per row what the list gains if the rule fires on it."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy import sparse

from mlrule_gui.engine.analysis.best_splits import TIE, Gain, best_splits, keyword_gains, squared_error_gain
from mlrule_gui.engine.compact.round_numbers import threshold_between
from mlrule_gui.engine.conditions import (
    Category,
    ColumnTerm,
    Condition,
    DatePart,
    Missing,
    Term,
    TextTest,
    Threshold,
    merge,
    terms_of,
    text_test,
)
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.phrases import word_list
from mlrule_gui.engine.repair.losses import evidence
from mlrule_gui.engine.rules import DecisionList, Walk
from mlrule_gui.engine.sampling import sample_rows, sample_vocabulary, thinned
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.weights import weights_or_ones

CUTS = 20  # about so many thresholds of a term are independent tries
MOST_CONDITIONS, MOST_KEYWORDS = 4, 12  # of a new rule, and added or removed in one edit
SHORTLIST, ADDITIONS = 8, 3  # of the best further conditions, so many are kept, and so many tried on a given rule

Body = tuple[Condition, ...]


class BodyChange(NamedTuple):
    body: Body
    words: str
    penalty: float  # the log of the number of such changes that it was chosen from


def net_gain(rows: np.ndarray, gain: np.ndarray) -> np.ndarray:
    return gain


class BodySearch:
    """`walk` is what the rule sees."""

    def __init__(
        self, model: DecisionList, examples: Examples, walk: Walk, forbidden: Collection[str], control: Control
    ) -> None:
        self._examples, self._table, self._walk, self._control = examples, examples.table, walk, control
        self._weights = weights_or_ones(examples.weights, len(examples))
        columns = [column for column in model.columns if column.name in self._table.index]
        terms: list[Term] = [*ColumnTerm.offered(columns), *DatePart.offered(columns), *terms_of(model.conditions())]
        self._terms = [term for term in dict.fromkeys(terms) if set(forbidden).isdisjoint(term.columns)]

    def refits(self, body: Body, gains: np.ndarray) -> Iterator[BodyChange]:
        """Each condition with a better threshold or set."""
        for position, test in enumerate(body):
            before, after = body[:position], body[position + 1 :]
            if refitted := self._refitted(test, gains * self._walk.reaches(before + after)):
                yield refitted._replace(body=before + refitted.body + after)

    def resizings(self, body: Body, gains: np.ndarray) -> Iterator[BodyChange]:
        """Each condition dropped, and the best few added."""
        for position, test in enumerate(body):
            others = body[:position] + body[position + 1 :]
            yield BodyChange(others, f"drop {test.phrase().brief()}", math.log(len(body)))
        for test, penalty in self._further(body, gains, net_gain)[:ADDITIONS]:
            if len(merge([*body, test])) > len(merge(body)):  # or else it moves a threshold
                yield BodyChange((*body, test), f"add {test.phrase().brief()}", penalty)

    def grown(self, gains: np.ndarray, count: int) -> Iterator[BodyChange]:
        """New bodies from each of the best few first conditions, at every length."""
        for test, penalty in self._purest((), gains)[:count]:
            body: Body = (test,)
            while True:
                yield self._polished(body, penalty, gains)
                if len(body) >= MOST_CONDITIONS or not (further := self._purest(body, gains)):
                    break
                if (longer := merge([*body, further[0][0]])) == body:
                    break
                body, penalty = longer, penalty + further[0][1] * (len(longer) - len(body))

    def _polished(self, grown: Body, penalty: float, gains: np.ndarray) -> BodyChange:
        """With each condition refitted against the others."""
        body = list(grown)
        for position, test in enumerate(body):
            if refitted := self._refitted(test, gains * self._walk.reaches(body[:position] + body[position + 1 :])):
                body[position] = refitted.body[0]
                penalty += refitted.penalty * isinstance(test, TextTest)
        return BodyChange(tuple(body), "add the rule", penalty)

    def _purest(self, body: Body, gains: np.ndarray) -> list[tuple[Condition, float]]:
        """The conditions that best part the rows that gain from the others, even if those still outweigh them."""
        weights = self._weights * (self._walk.reaches(body) & (gains != 0))
        if not (gains[weights > 0] < 0).any():
            return []
        mean = gains[weights > 0].sum() / weights.sum()
        return self._further(body, (gains - mean * weights) * (weights > 0), squared_error_gain)

    def _further(self, body: Body, gains: np.ndarray, gain: Gain) -> list[tuple[Condition, float]]:
        """The best further condition on each term, the best first, with its penalty."""
        gains = gains * self._walk.reaches(body)
        rows = thinned(np.flatnonzero(gains), len(self._terms))
        table, weights, part = self._table.take(rows), self._weights[rows], gains[rows]
        found: list[tuple[float, Condition, int]] = []
        for term in self._terms:
            if self._control.stopped or not len(rows):
                break
            if term.as_column(table.by_name).holds_text:
                found += self._best_keywords(str(term), gains, gain)
                continue
            splits = list(best_splits(term, table, weights, part, gain))
            if (is_missing := np.isnan(term.values(table))).any():
                sides = (Missing(term), is_missing), (Missing(term, negated=True), ~is_missing)
                splits += [(float(gain(weights[side].sum(), part[side].sum())), test) for test, side in sides]
            found += [(*best, CUTS) for best in sorted(splits, key=lambda split: -split[0])[:1]]
        best = sorted((each for each in found if each[0] > TIE), key=lambda each: -each[0])[:SHORTLIST]
        return [(self._round(test, gains), math.log(tries * len(self._terms))) for _, test, tries in best]

    def _best_keywords(self, name: str, gains: np.ndarray, gain: Gain) -> Iterator[tuple[float, Condition, int]]:
        """The best keyword to require, and the best to exclude."""
        vocabulary, sample = sample_vocabulary(self._examples, name), sample_rows(self._examples)
        if not len(vocabulary):
            return
        weights = self._weights * (gains != 0)
        for negated, scores in enumerate(keyword_gains(vocabulary, weights[sample], gains[sample], gain)):
            number = int(scores.argmax())
            test = text_test(self._table.column(name), (vocabulary.spelled(number),), bool(negated))
            yield float(scores[number]), test, len(vocabulary)

    def _round(self, test: Condition, gains: np.ndarray) -> Condition:
        """The roundest threshold that parts the rows that matter alike."""
        if not isinstance(test, Threshold):
            return test
        values, column = test.term.values(self._table)[gains != 0], test.term.as_column(self._table.by_name)
        low, high = values[values <= test.cut].max(), values[values > test.cut].min()
        return threshold_between(test.term, column, float(low), float(high), test.is_upper_bound)

    def _refitted(self, test: Condition, gains: np.ndarray) -> BodyChange | None:
        """The same test with a better threshold or set. `gains` is 0 where the other conditions fail."""
        if isinstance(test, Threshold):
            return self._moved(test, gains)
        if isinstance(test, Category):
            return self._with_other_categories(test, gains)
        return self._with_other_keywords(test, gains) if isinstance(test, TextTest) else None

    def _moved(self, test: Threshold, gains: np.ndarray) -> BodyChange | None:
        rows, present = np.flatnonzero(gains), gains[self._walk.holds(test)].sum()
        table = self._table.select(test.columns).take(rows)
        for _, split in best_splits(test.term, table, self._weights[rows], gains[rows], _above_worst):
            assert isinstance(split, Threshold)
            if split.is_upper_bound == test.is_upper_bound and gains[split.holds(self._table)].sum() > present + TIE:
                moved = self._round(split, gains)
                return BodyChange((moved,), f"change {test} to {moved}", math.log(CUTS))
        return None

    def _with_other_categories(self, test: Category, gains: np.ndarray) -> BodyChange | None:
        """A category goes in or out if its own rows speak for that."""
        declared, codes = test.term.as_column(self._table.by_name).values, test.term.values(self._table)
        rows = np.flatnonzero((gains != 0) & (codes >= 0))
        toggled = np.where(self._walk.holds(test), -gains, gains)[rows]
        members = sparse.csr_array((toggled, (codes[rows].astype(np.intp), rows)), (len(declared), len(gains)))
        penalty, helpful = math.log(len(declared) + 1), np.flatnonzero(members.sum(axis=1) > TIE).tolist()
        support = {declared[code]: evidence(members[[code]].data) for code in helpful}
        chosen = [value for value, own in support.items() if own > penalty or own == max(support.values())]
        values = tuple(value for value in declared if (value in test.values) != (value in chosen))
        return _set_change(test, values, penalty * len(chosen)) if chosen and 0 < len(values) < len(declared) else None

    def _with_other_keywords(self, test: TextTest, gains: np.ndarray) -> BodyChange | None:
        """Keywords go in or out one at a time. After the first, each must be more than chance would offer."""
        name, sample = str(test.term), sample_rows(self._examples)
        vocabulary, texts = sample_vocabulary(self._examples, name), self._table.texts[name]
        gains, values, penalty = -gains if test.negated else gains, test.values, 0.0
        for _ in range(MOST_KEYWORDS):
            found, options = texts.count(values), []
            if len(values) > test.at_least:
                if_removed = -gains * (found == test.at_least)
                options += [(value, if_removed[texts.count([value]) > 0], len(values)) for value in values]
            if len(vocabulary):
                if_added = (gains * (found == test.at_least - 1))[sample]
                number = int((vocabulary.rows @ if_added).argmax())
                if vocabulary.keyword(number) not in replace(test, values=values).keywords:
                    options.append((vocabulary.spelled(number), if_added[vocabulary.rows_of(number)], len(vocabulary)))
            helpful = [
                (evidence(own) - math.log(tries), value, tries) for value, own, tries in options if own.sum() > 0
            ]
            if not helpful or (values != test.values and max(helpful)[0] <= 0):
                break
            _, value, tries = max(helpful)
            values = tuple(other for other in values if other != value) if value in values else (*values, value)
            penalty += math.log(tries)
        return _set_change(test, values, penalty) if values != test.values else None


def _above_worst(rows: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """Ranks as `net_gain` does, and is positive even if every threshold loses."""
    return np.asarray(gain - gain.min() + 1)


def _set_change(test: Category | TextTest, values: Sequence[str], penalty: float) -> BodyChange:
    changed = replace(test, values=tuple(values))
    added = [value for value in values if value not in test.values]
    removed = [value for value in test.values if value not in values]
    parts = [f"{verb} {word_list(which)}" for verb, which in [("add", added), ("remove", removed)] if which]
    return BodyChange((changed,), f"{'; '.join(parts)} in the set for {test.term}", penalty)
