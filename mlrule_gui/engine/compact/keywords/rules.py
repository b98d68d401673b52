"""The steps of the keyword search, from a table's rows to rules. The package's docstring has the algorithm."""

import math
from collections.abc import Sequence

import numpy as np

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.keywords.bodies import SETS
from mlrule_gui.engine.compact.keywords.candidates import KeywordCandidates
from mlrule_gui.engine.compact.keywords.lists import DECIDED, NO_LABEL, KeywordList, KeywordRule, KeywordTask
from mlrule_gui.engine.compact.keywords.sets import KeywordPenalties, SetScratch
from mlrule_gui.engine.compact.sample import independent_weights
from mlrule_gui.engine.compact.search import ChooseCuts
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import UNSET, FeatureTest, TextTest
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.sampling import random_rows
from mlrule_gui.engine.table import Column, Examples
from mlrule_gui.engine.threads import ThreadPool


class KeywordSearch:
    def __init__(
        self,
        examples: Examples,
        columns: Sequence[Column],
        others: Sequence[FeatureTest],
        settings: CompactSettings,
        keep: tuple[Rule, ...],
        control: Control,
    ) -> None:
        """Of the `columns`, it takes those that hold texts. A body may also have the `others`, or their opposites."""
        columns = [column for column in columns if column.holds_text]
        others = list(dict.fromkeys(side for test in others for side in (test, test.negation())))
        examples, weights = _sampled(examples, columns)
        self._examples, self._control = examples, control
        reserved = len(keep) + examples.exclusive + (settings.max_flagged is not None)
        self._room = None if settings.max_rules is None else max(settings.max_rules - reserved, 0)
        walk = DecisionList.of(keep, examples).walk(examples.table)
        self._is_unset = (walk.states == UNSET) & walk.active  # labels × rows
        self._positives = examples.truth_by_label @ weights
        scale = 1 + float(self._positives.sum()) / constants.KEYWORD_POSITIVES
        keyword, spread = scale * constants.KEYWORD, constants.KEYWORD_SPREAD
        least = max(keyword + spread * math.sqrt(keyword), 1.5)  # with fewer rows, a keyword could not pay
        self._candidates = KeywordCandidates(examples.table, columns, others, weights, least)
        self._chance = max(math.log(len(self._candidates) + 1), constants.LEAST_CHANCE)
        first_rule = self._chance + math.log(len(examples.labels)) + constants.SIGNAL
        penalties = KeywordPenalties(
            keyword,
            spread,
            condition=scale * constants.KEYWORD_SET,
            rule=scale * constants.KEYWORD_RULE,
            chance=self._chance - math.log(weights.sum()) / 2,
            label=first_rule,
        )
        most = settings.max_conditions or SETS
        self._task = KeywordTask(self._candidates.index, penalties, most, settings.min_coverage, control)
        self._scratch = [SetScratch.of(self._candidates.index) for _ in range(control.threads)]

    def rules(self, labels: np.ndarray, choose_cuts: ChooseCuts) -> list[Rule]:
        """For these labels, which are all or one. Classes get a default rule.

        Of too many rules the best stay, but for risk tiers, whose values cannot be compared.
        """
        is_exclusive, first = self._examples.exclusive, int(labels[0])
        if len(labels) == 1:
            found = self._for_one_label(first)
        else:
            found = self._for_classes() if is_exclusive else self._for_labels(choose_cuts)
        best = set(map(id, _by_value(found)[: self._room if len(labels) > 1 else None]))
        heads: dict[tuple[FeatureTest, ...], list[int]] = {}
        for rule in (rule for rule in found if id(rule) in best):
            heads.setdefault(self._candidates.conditions(rule.body), []).append(rule.label)
        if is_exclusive:
            heads[()] = [first]  # the cut chooses each rule's class
        return [self._rule(body, own[:1] if is_exclusive else sorted(set(own))) for body, own in heads.items()]

    def penalty_of(self, test: TextTest) -> float:
        """In nats, for one of its sets as a feature of another search."""
        return self._chance * (1 + (len(test.values) - 1) * constants.KEYWORD_FEATURE)

    def _for_one_label(self, label: int) -> list[KeywordRule]:
        """Risk tiers, which do not depend on the cut. Each is found on all rows, and gets those that are left."""
        truth, rules = self._truth([label]), list[KeywordRule]()
        for cost in constants.TIER_COSTS:
            found = KeywordList(self._task, self._scratch[0], [label], truth, cost).improve()
            tiers = KeywordList(self._task, self._scratch[0], [label], truth, cost, rules)
            for rule in found:
                tiers.append_remainder(rule)
            tiers.drop_small_rules()
            rules = tiers.rules
        return rules

    def _for_classes(self) -> list[KeywordRule]:
        classes, rules = np.argsort(-self._positives, kind="stable").tolist(), list[KeywordRule]()
        truth = self._truth(classes)
        for _ in range(constants.CLASS_ROUNDS):
            rules = KeywordList(self._task, self._scratch[0], classes, truth, constants.CLASS_COST, rules).improve()
        return rules

    def _for_labels(self, choose_cuts: ChooseCuts) -> list[KeywordRule]:
        """The rules that gain most come first. The cuts rest on the F1 within reach, so a first round finds that."""
        labels = range(len(self._positives))
        lists: list[list[KeywordRule]] = [[] for _ in labels]
        cuts = choose_cuts(np.ones((2, 1)), np.array([[1.0], [0.0]]) * np.ones(len(labels)))  # as if all were in reach

        def improved(label: int, thread: int) -> list[KeywordRule]:
            truth, cost = self._truth([label]), cuts[label] / (1 - cuts[label])
            return KeywordList(self._task, self._scratch[thread], [label], truth, cost, lists[label]).improve()

        with ThreadPool(self._control.threads) as pool:
            lists = pool.map_with_thread(improved, labels)
            cuts = choose_cuts(*self._tiers(lists))
            lists = pool.map_with_thread(improved, labels)
        return sorted(_by_value([rule for own in lists for rule in own]), key=lambda rule: not len(rule.body))

    def _truth(self, labels: list[int]) -> np.ndarray:
        """Per row, which of the labels it has."""
        truth = self._examples.truth_by_label[labels]
        own = np.where(truth.any(axis=0), np.array(labels, np.int32)[truth.argmax(axis=0)], np.int32(NO_LABEL))
        return np.where(self._is_unset[labels[0]], own, np.int32(DECIDED))

    def _tiers(self, lists: list[list[KeywordRule]]) -> tuple[np.ndarray, np.ndarray]:
        """The weights and rates of the rows that get each label and of those that do not, as 2 × labels."""
        tp, fp = np.array([np.sum([(0, 0), *((rule.tp, rule.fp) for rule in rules)], axis=0) for rules in lists]).T
        weights = np.array([tp + fp, self._task.candidates.weights.sum() - tp - fp])
        return weights, constants.NEW_WORDINGS * np.array([tp, self._positives - tp]) / weights.clip(1e-9)

    def _rule(self, body: tuple[FeatureTest, ...], labels: list[int]) -> Rule:
        head = tuple(LabelValue(self._examples.labels[label], 1) for label in labels)
        return Rule(body, head, self._examples.exclusive, "selected")


def _by_value(rules: list[KeywordRule]) -> list[KeywordRule]:
    return sorted(rules, key=lambda rule: -round(rule.value, 6))


def _sampled(examples: Examples, columns: Sequence[Column]) -> tuple[Examples, np.ndarray]:
    """At most so many tokens, and the rows' weights as evidence."""
    tokens = 0.0
    for texts in (examples.table.texts[column.name] for column in columns):
        tokens += len(texts.index.tokens) * len(texts) / len(texts.distinct)
    weights = independent_weights(examples)
    if tokens <= constants.SAMPLE_TOKENS:
        return examples, weights
    rows = random_rows(len(examples), int(len(examples) * constants.SAMPLE_TOKENS / tokens))
    return examples.take(rows), weights[rows]
