"""What each keyword of a condition does, and which further ones would help.

A condition is given by `index`, its rule's place in the list, and `position`, its own place in the body. A rule that is
switched off counts as if it were on.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy import sparse

from mlrule_gui.engine.analysis.coverage import rule_rows, walk_to
from mlrule_gui.engine.conditions import TextTest
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.sampling import sample_rows, sample_vocabulary
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.tokens import Keyword
from mlrule_gui.engine.weights import count_rows, weights_or_ones

SUGGESTIONS = 6


class KeywordEffect(NamedTuple):
    """Weighted counts of rows. The first two are of the rows that have the keyword, and that the rule would decide if
    the condition held. The last two tell what removing the keyword from the set, or adding it, does to the whole list.
    """

    keyword: str
    hits: int  # all that the rule sets is true
    false_alarms: int
    better: int  # the list then gets fewer of the row's labels wrong
    worse: int
    rows: np.ndarray  # the hits and the false alarms


class _Outcomes(NamedTuple):
    """Per row, what comes of it if a condition holds."""

    test: TextTest
    examples: Examples
    is_hit: np.ndarray
    is_false_alarm: np.ndarray
    gain: np.ndarray  # 1 if the list gets fewer labels wrong than if the condition fails, -1 if more, and else 0
    found: np.ndarray  # how many of the condition's keywords it has

    @classmethod
    def of(
        cls, model: DecisionList, examples: Examples, index: int, position: int, control: Control | None
    ) -> "_Outcomes":
        rule = model.rules[index]
        test = rule.body[position]
        assert isinstance(test, TextTest)

        def errors(variant: DecisionList) -> np.ndarray:
            prediction = walk_to(variant, examples.table, len(variant.rules), control).prediction()
            return np.count_nonzero(prediction != examples.truth, axis=1)

        others = rule.body[:position] + rule.body[position + 1 :]
        holding = model.with_rule(index, replace(rule, body=others, enabled=True))
        gain = np.sign(errors(model.with_rule(index, replace(rule, enabled=False))) - errors(holding))
        decided = rule_rows(holding, examples, index, control)
        is_hit, is_false_alarm = np.zeros((2, len(examples)), bool)
        is_hit[decided.right] = is_false_alarm[decided.wrong] = True
        found = examples.table.texts[str(test.term)].count(test.values)
        return cls(test, examples, is_hit, is_false_alarm, gain, found)

    def change(self, step: int) -> np.ndarray:
        """Per row, whether it gets better (1) or worse (-1) if it has so many keywords more."""
        before, after = (self.found + more >= self.test.at_least for more in (0, step))
        return (after.astype(np.int8) - before) * (-self.gain if self.test.negated else self.gain)

    def effect(self, keyword: str, change: np.ndarray) -> KeywordEffect:
        rows = np.flatnonzero(self.examples.table.texts[str(self.test.term)].count([keyword]))
        is_hit, is_false_alarm = self.is_hit[rows], self.is_false_alarm[rows]
        groups = is_hit, is_false_alarm, change[rows] > 0, change[rows] < 0
        hits, false_alarms, better, worse = (count_rows(rows[group], self.examples.weights) for group in groups)
        return KeywordEffect(keyword, hits, false_alarms, better, worse, rows[is_hit | is_false_alarm])


def keyword_effects(
    model: DecisionList, examples: Examples, index: int, position: int, control: Control | None = None
) -> list[KeywordEffect]:
    """Per value of the condition, with the effect of removing it."""
    outcomes = _Outcomes.of(model, examples, index, position, control)
    test, if_removed = outcomes.test, outcomes.change(-1)
    keywords = [Keyword.parse(value, test.kind) for value in test.values]
    return [  # a keyword that is spelled in two ways outlasts the removal of one
        outcomes.effect(value, if_removed * (keywords.count(keyword) == 1))
        for value, keyword in zip(test.values, keywords, strict=True)
    ]


def suggested_keywords(
    model: DecisionList, training: Examples, index: int, position: int, control: Control | None = None
) -> list[KeywordEffect]:
    """Further keywords that make more rows better than worse, the surest first, with the effect of adding each.

    They are ranked by McNemar's statistic, and then by their hits less their false alarms. Each is judged on the rows
    that those before it leave, so `arrived` does not follow `arriv*`. A pair of words must mend two rows:
    there are so many pairs that some fit any single row.
    """
    outcomes = _Outcomes.of(model, training, index, position, control)
    vocabulary, if_added = sample_vocabulary(training, str(outcomes.test.term)), outcomes.change(1)
    sample, weights = sample_rows(training), weights_or_ones(training.weights, len(training))
    left, own = (if_added * weights)[sample], set(outcomes.test.keywords)
    net_hits = vocabulary.rows @ ((outcomes.is_hit * weights - outcomes.is_false_alarm * weights)[sample])
    net_hits *= -1 if outcomes.test.negated else 1
    effects: list[KeywordEffect] = []
    while len(effects) < SUGGESTIONS and not (control and control.stopped):
        better, worse = vocabulary.rows @ left.clip(min=0), vocabulary.rows @ -left.clip(max=0)
        helpful = np.flatnonzero(better > worse)
        statistics = (better - worse)[helpful] / np.sqrt((better + worse)[helpful])
        ranked = helpful[np.lexsort((-net_hits[helpful], -statistics))].tolist()
        found = ((number, vocabulary.keyword(number)) for number in ranked)
        fitting = (k for k, keyword in found if keyword not in own and better[k] >= len(keyword.tokens))
        if (best := next(fitting, None)) is None:
            break
        left[vocabulary.rows_of(best)] = 0
        if (effect := outcomes.effect(vocabulary.spelled(best), if_added)).better > effect.worse:
            effects.append(effect)
    return effects


def with_first_keyword(
    model: DecisionList,
    training: Examples,
    index: int,
    position: int,
    negations: Sequence[bool] = (False, True),
    control: Control | None = None,
) -> TextTest:
    """A new condition, with the one keyword that the rule does best to require or, if negated, to exclude.

    If the rule changes no prediction yet, as when it has no label, it gets the keyword that best tells some label.
    """
    outcomes = _Outcomes.of(model, training, index, position, control)
    test, sample = outcomes.test, sample_rows(training)
    vocabulary = sample_vocabulary(training, str(test.term))
    if not len(vocabulary):
        return test
    weights = weights_or_ones(training.weights, len(training))[sample]
    if (gains := outcomes.gain[sample] * weights).any():
        if_required = vocabulary.rows @ gains
        scores = np.concatenate([gains.sum() - if_required if negated else if_required for negated in negations])
    else:
        hits = vocabulary.rows @ sparse.csr_array(training.truth[sample]).multiply(weights[:, None])
        scores = 2 * hits.max(axis=1).toarray().ravel() - vocabulary.rows @ weights  # hits less false alarms
    others = [other for k, other in enumerate(model.rules[index].body) if k != position and isinstance(other, TextTest)]
    used = {keyword for other in others if other.term == test.term for keyword in other.keywords}
    for best in np.argsort(-scores, kind="stable").tolist():
        way, number = divmod(best, len(vocabulary))
        if vocabulary.keyword(number) not in used:
            return replace(test, values=(vocabulary.spelled(number),), negated=negations[way])
    return test
