"""The best single edits of a list on some rows: changes of one rule, and new rules for some errors.

Rows go down a list independently. So two walks, with a rule firing on every row and on none, tell what each row gains
if the rule fires on it, and any body is then scored by a sum.
"""

import dataclasses
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.analysis.best_splits import TIE
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.repair.bodies import BodySearch
from mlrule_gui.engine.repair.losses import Losses, evidence, implied_miss_costs
from mlrule_gui.engine.rules import NO_RULE, DecisionList, LabelValue, Rule, head_text
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.weights import count_rows, weights_or_ones

FEW = 4
HEADS = 2  # the commonest errors that a head is tried for


class Edit(NamedTuple):
    """One change of a list, with its effect on the rows that it was found on."""

    place: int  # of the rule in the list
    before: Rule | None  # None if the rule is new
    after: Rule | None  # None if it is dropped
    words: str  # such as "change age > 30 to age > 40"
    better: int = 0  # weighted rows whose errors then cost less
    worse: int = 0
    support: float = 0  # the log-likelihood ratio that it helps, less the log of the number of edits like it
    rows: np.ndarray = np.empty(0, np.intp)  # the better and the worse

    def applied(self, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        new = () if self.after is None else (self.after,)
        return rules[: self.place] + new + rules[self.place + (self.before is not None) :]


def coded_for(model: DecisionList, examples: Examples) -> Examples:
    """With each of the model's columns that they have coded as the model declares it."""
    table = examples.table.matching([column for column in model.columns if column.name in examples.table.index])
    return examples if table is examples.table else dataclasses.replace(examples, table=table)


class EditSearch:
    """Every edit that it finds lowers the cost of the errors. New conditions do not test the `forbidden` columns.

    `miss_costs` are per label, against 1 for a false alarm. By default they are those that the list implies.
    """

    def __init__(
        self,
        model: DecisionList,
        examples: Examples,
        forbidden: Collection[str] = (),
        control: Control | None = None,
        miss_costs: np.ndarray | None = None,
    ) -> None:
        examples = coded_for(model, examples)
        self._model, self._examples, self._forbidden, self._control = model, examples, forbidden, control or Control()
        costs = implied_miss_costs(model, examples.table) if miss_costs is None else miss_costs
        self._losses = Losses(examples, costs, self._control)
        self._wrong = self._losses.wrong_cells(model.rules)
        self._loss = self._losses.of_cells(self._wrong)

    def of_rule(self, index: int, count: int = FEW, *, only_refits: bool = False) -> list[Edit]:
        """The best edits of a rule, the best supported first. There are none if it is switched off.

        A refit gives one condition another threshold or set.
        """
        rules, rule = self._model.rules, self._model.rules[index]
        if not rule.enabled:
            return []
        above, below = rules[:index], rules[index + 1 :]
        tests_labels = not only_refits or any(other.depends_on_labels for other in rules[: index + 1])
        walk = self._losses.walk(above if tests_labels else [other for other in above if other.stops])
        gains, fires = self._losses.gains(above, rule, below), walk.reaches(rule.body)
        edited = replace(rule, origin="edited", steps=(), proven=True, synthetic=0, head_search=None)
        search, edits = BodySearch(self._model, self._examples, walk, self._forbidden, self._control), []
        changes = [*search.refits(rule.body, gains), *([] if only_refits else search.resizings(rule.body, gains))]
        for body, words, penalty in changes:
            gained = gains * walk.reaches(body) - gains * fires
            edits.append(self._edit(index, rule, replace(edited, body=body), words, gained, penalty))
        if only_refits:
            return _best(edits, count)
        edits.append(self._edit(index, rule, None, "drop the rule", -gains * fires, 0))
        for literal in self.commonest_errors(np.flatnonzero(fires)):
            after = self._with_literal(edited, literal)
            gained, words = self._loss - self._losses.of([*above, after, *below]), f"predict {head_text(after.head)}"
            edits.append(self._edit(index, rule, after, words, gained, math.log(len(self._model.labels))))
        return _best(edits, count)

    def new_rules(
        self, rows: np.ndarray | None = None, count: int = FEW, heads: Iterable[LabelValue] = ()
    ) -> list[Edit]:
        """The best new rules for the errors in the rows at these indices, or in all. The best supported come first.

        Each has one of the `heads`, which by default are the `commonest_errors`.
        """
        rules, rows = self._model.rules, np.arange(len(self._examples)) if rows is None else rows
        is_given, edits = np.isin(np.arange(len(self._examples)), rows), []
        for literal in heads or self.commonest_errors(rows):
            rule, misclassified = self._with_literal(Rule((), ()), literal), self._newly_misclassified(literal)
            for place in self._places(literal, rows):
                gains = self._losses.gains(rules[:place], rule, rules[place:])
                walk = self._losses.walk(rules[:place])
                search = BodySearch(self._model, self._examples, walk, self._forbidden, self._control)
                wanted = np.where(is_given, gains, gains.clip(max=0))  # mending other rows earns nothing
                wanted -= misclassified
                for body, words, penalty in search.grown(wanted, count):
                    fires = walk.reaches(body)
                    support = evidence(wanted[fires]) - penalty - math.log(2 * len(self._model.labels))
                    if edit := self._edit(place, None, replace(rule, body=body), words, gains * fires, 0):
                        edits.append(edit._replace(support=support))
        return _best(edits, count)

    def measured(self, place: int, before: Rule | None, after: Rule | None, words: str) -> Edit:
        """Any edit with its effect, even if that is bad."""
        edit = Edit(place, before, after, words)
        return self._with_effect(edit, self._loss - self._losses.of(edit.applied(self._model.rules)), 0)

    def commonest_errors(self, rows: np.ndarray, labels: Collection[str] = ()) -> list[LabelValue]:
        """The literals that would mend the most cells of these rows, among the `labels` or among all."""
        is_allowed = np.array([label in labels or not labels for label in self._model.labels])
        wrong, truth = self._wrong[:, rows] & is_allowed[:, None], self._examples.truth_by_label[:, rows]
        counts = np.stack([(wrong & (truth == value)).sum(axis=1) for value in (0, 1)], axis=1).ravel()
        best = (divmod(k, 2) for k in np.argsort(-counts, kind="stable")[:HEADS].tolist() if counts[k])
        return [LabelValue(self._model.labels[q], 1 if value else 0) for q, value in best]

    def _newly_misclassified(self, literal: LabelValue) -> np.ndarray | float:
        """The weights of the rows that get no class and have another. They are wrong anyway, yet no rule's to take."""
        if not self._model.exclusive:
            return 0.0
        has_none = ~(self._losses.walk(self._model.rules).states == 1).any(axis=0)
        has_other = self._examples.truth_by_label[self._model.labels.index(literal.label)] == 0
        return weights_or_ones(self._examples.weights, len(self._examples)) * (has_none & has_other)

    def _with_literal(self, rule: Rule, literal: LabelValue) -> Rule:
        if self._model.exclusive:
            return replace(rule, head=(literal,), stops=True)
        others = tuple(other for other in rule.head if other.label != literal.label)
        is_one_too_many = others and others != rule.head and not literal.value
        return replace(rule, head=others if is_one_too_many else (*others, literal))

    def _places(self, literal: LabelValue, rows: np.ndarray) -> Iterator[int]:
        """Above the rule that makes the most of these errors, and above the first that makes any."""
        q = self._model.labels.index(literal.label)
        rows = rows[self._wrong[q, rows] & (self._examples.truth_by_label[q, rows] == literal.value)]
        outcome = self._model.explain(self._examples.table.take(rows))
        culprits = np.where(outcome.set_by[:, q] == NO_RULE, outcome.stopped_by, outcome.set_by[:, q]).tolist()
        counts = Counter(len(self._model.rules) if index == NO_RULE else index for index in culprits)
        for commonest, _ in counts.most_common(1):
            yield from dict.fromkeys([commonest, min(counts)])

    def _edit(
        self, place: int, before: Rule | None, after: Rule | None, words: str, gains: np.ndarray, penalty: float
    ) -> Edit | None:
        return self._with_effect(Edit(place, before, after, words), gains, penalty) if gains.sum() > TIE else None

    def _with_effect(self, edit: Edit, gains: np.ndarray, penalty: float) -> Edit:
        better, worse = (count_rows(rows, self._examples.weights) for rows in (gains > TIE, gains < -TIE))
        rows = np.flatnonzero(abs(gains) > TIE)
        return edit._replace(better=better, worse=worse, support=evidence(gains[rows]) - penalty, rows=rows)


def _best(edits: Iterable[Edit | None], count: int) -> list[Edit]:
    """Of edits that change the same rows, only the best supported is kept."""
    distinct: dict[bytes, Edit] = {}
    for edit in sorted(filter(None, edits), key=lambda edit: -edit.support):
        distinct.setdefault(edit.rows.tobytes(), edit)
    return list(distinct.values())[:count]
