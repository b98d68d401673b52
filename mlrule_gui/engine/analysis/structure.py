"""What can be read off a list without any rows. Rules that are switched off do not count."""

from collections import defaultdict
from typing import NamedTuple

from mlrule_gui.engine.conditions import LabelIs, LabelTest
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rules import DecisionList


class Statistics(NamedTuple):
    """The model statistics of Rapp's thesis, and the numbers of conditions and keywords."""

    rules: int
    conditions: int
    stopping_rules: int
    label_conditions: int
    fully_label_dependent: int
    partly_label_dependent: int
    multi_label_heads: int
    labels_per_head: float
    labels_per_multi_label_head: float
    keywords: int

    def conditions_text(self, separator: str = ", ") -> str:
        """A set of keywords is one condition, so their number stands beside it."""
        keywords = separator + several(self.keywords, "keyword")
        return several(self.conditions, "condition") + keywords * bool(self.keywords)


STATISTIC_WORDS = {
    "rules": ("Rules", "The rules that are switched on."),
    "conditions": ("Conditions", "All conditions of all rules. A range counts as two, and a set of keywords as one."),
    "keywords": ("Keywords", "The words, phrases, prefixes and list items in all conditions."),
    "stopping_rules": ("Stopping rules", "Rules that end the walk for the rows that they match."),
    "label_conditions": ("Label conditions", "Conditions on what earlier rules have predicted."),
    "fully_label_dependent": ("Fully label-dependent rules", "Rules that test only labels."),
    "partly_label_dependent": ("Partly label-dependent rules", "Rules that test both labels and columns."),
    "multi_label_heads": ("Multi-label heads", "Rules that set two or more labels at once."),
    "labels_per_head": ("Labels per head", "The mean number of labels that a rule sets."),
    "labels_per_multi_label_head": ("Labels per multi-label head", "The same mean over the multi-label heads only."),
}
"""Per field of `Statistics`: its title and its help."""


class Dependency(NamedTuple):
    """Rules that test `source = source_value` and set `target = target_value`."""

    source: str
    source_value: int
    target: str
    target_value: int
    rules: tuple[int, ...]


class SharedHead(NamedTuple):
    """Rules that predict both labels at once."""

    first: str
    second: str
    rules: tuple[int, ...]


def statistics(model: DecisionList) -> Statistics:
    rules = [rule for rule in model.rules if rule.enabled]
    on_labels = [sum(isinstance(condition, LabelTest) for condition in rule.body) for rule in rules]
    fully = sum(0 < count == len(rule.body) for rule, count in zip(rules, on_labels, strict=True))
    multi = [len(rule.head) for rule in rules if len(rule.head) > 1]
    return Statistics(
        rules=len(rules),
        conditions=sum(len(rule.body) for rule in rules),
        stopping_rules=sum(rule.stops for rule in rules),
        label_conditions=sum(on_labels),
        fully_label_dependent=fully,
        partly_label_dependent=sum(map(bool, on_labels)) - fully,
        multi_label_heads=len(multi),
        labels_per_head=sum(len(rule.head) for rule in rules) / max(len(rules), 1),
        labels_per_multi_label_head=sum(multi) / max(len(multi), 1),
        keywords=sum(rule.keyword_count for rule in rules),
    )


def dependencies(model: DecisionList) -> list[Dependency]:
    """The edges of the label graph. "No label predicted yet" names no label, and so gives no edge."""
    edges = defaultdict(list)
    for index, rule in enumerate(model.rules):
        for condition in dict.fromkeys(rule.body):
            if rule.enabled and isinstance(condition, LabelIs):
                for label, value in rule.head:
                    if label != condition.label:
                        edges[condition.label, condition.value, label, value].append(index)
    return [Dependency(*edge, tuple(rules)) for edge, rules in edges.items()]


def shared_heads(model: DecisionList) -> list[SharedHead]:
    order = {label: q for q, label in enumerate(model.labels)}
    pairs = defaultdict(list)
    for index, rule in enumerate(model.rules):
        present = sorted((label for label, value in rule.head if value and rule.enabled), key=order.__getitem__)
        for place, first in enumerate(present):
            for second in present[place + 1 :]:
                pairs[first, second].append(index)
    return [SharedHead(*pair, tuple(rules)) for pair, rules in pairs.items()]
