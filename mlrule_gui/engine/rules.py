"""Rules and decision lists, which are frozen, and the walk that every prediction and explanation comes from."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.conditions import (
    UNSET,
    Condition,
    FeatureTest,
    LabelTest,
    TextTest,
    body_phrases,
    body_text,
    columns_of,
)
from mlrule_gui.engine.phrases import quoted
from mlrule_gui.engine.rates import Prior, RateEstimator
from mlrule_gui.engine.table import Column, Examples, Table
from mlrule_gui.engine.weights import count_rows
from mlrule_gui.errors import require

NO_RULE = -1


class LabelValue(NamedTuple):
    """A literal of a head."""

    label: str
    value: Literal[0, 1]

    def __str__(self) -> str:
        return self.label if self.value else f"not {self.label}"


class Rate(NamedTuple):
    """The estimated share of the rows that a rule decides which have the label."""

    label: str
    value: float


class ScoredLabel(NamedTuple):
    """A label in a `HeadScores`."""

    label: str
    rate: float  # on the rows of the search, which may be synthetic
    cut: float  # a label with a lower rate stays out of the head
    gain: float | None  # of the whole list's objective; None if it is below the cut, or the rule stops


class HeadScores(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How the default learner chose a head among several labels. Each was scored on its own."""

    labels: tuple[ScoredLabel, ...]  # the head's, and the nearest others
    penalty: float  # what a label must gain, unless the rule stops


def head_text(head: Iterable[LabelValue]) -> str:
    return ", ".join(map(str, head)) or "no label"


class GrowthStep(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A stage in growing a body: the condition added (none at the start), and the rule's value after it."""

    condition: Condition | None
    value: float


class Rule(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """IF every condition of the body holds THEN write the head into the labels that are still unset."""

    body: tuple[Condition, ...]
    head: tuple[LabelValue, ...]
    stops: bool = False
    origin: Literal["searched", "selected", "edited"] = "edited"
    steps: tuple[GrowthStep, ...] = ()
    enabled: bool = True
    proven: bool = True  # False if a head search ran out of budget
    synthetic: int = 0  # the number of synthetic rows that took part in choosing it
    counts: tuple[tuple[int, int], ...] = ()  # per literal, the training cells that it set right and wrong
    rates: tuple[Rate, ...] = ()  # of the head's labels and, if it stops, of other labels; if none, see `confidences`
    rows: int = 0  # with `rates`: the training rows in which it sets a label or stops
    head_search: HeadScores | None = None
    name: str = ""  # the user's, as are the note and the pin
    note: str = ""
    pinned: bool = False  # a learner leaves it as it is, and fills in around it

    def __str__(self) -> str:
        return self.text()

    def text(self, table: Table | None = None) -> str:
        """Thresholds are exact or, given a table, have the fewest digits that split its rows alike."""
        head = head_text(literal._replace(label=quoted(literal.label)) for literal in self.head)
        return f"IF {body_text(self.body, table)} THEN {head}{' STOP' if self.stops else ''}"

    def brief(self) -> str:
        """With its long sets cut short."""
        body = " AND ".join(str(phrase.brief()) for phrase in body_phrases(self.body)) or "always"
        return f"IF {body} THEN {head_text(self.head)}{' STOP' if self.stops else ''}"

    @property
    def depends_on_labels(self) -> bool:
        return any(isinstance(condition, LabelTest) for condition in self.body)

    @property
    def keyword_count(self) -> int:
        return sum(len(test.values) for test in self.body if isinstance(test, TextTest))

    @property
    def is_annotated(self) -> bool:
        return bool(self.name or self.note or self.pinned)

    def check(self, columns: Mapping[str, Column], labels: Collection[str]) -> None:
        """Raise an `InputError` if it names what is not there."""
        for condition in (*self.body, *(step.condition for step in self.steps if step.condition is not None)):
            condition.check(columns, labels)
        for label, _ in self.head:
            require(label in labels, f"it sets the unknown label '{label}'.")

    def rate_of(self, label: str) -> float:
        """For a rule with rates. A class that it does not name never occurred in its rows."""
        return next((value for name, value in self.rates if name == label), 0.0)

    def confidences(self) -> list[float]:
        """Per literal, the chance that it is right: by its rate, or else its Laplace-smoothed counts."""
        if self.rates:
            return [self.rate_of(label) if value else 1 - self.rate_of(label) for label, value in self.head]
        return [(right + 1) / (right + wrong + 2) for right, wrong in self.counts or [(0, 0)] * len(self.head)]

    def scores(self) -> dict[str, float]:
        """By label, the confidence that it is 1 in the cells that this rule decides."""
        if self.rates:
            return dict(self.rates if self.stops else ()) | {label: self.rate_of(label) for label, _ in self.head}
        pairs = zip(self.head, self.confidences(), strict=True)
        return {label: confidence if value else 1 - confidence for (label, value), confidence in pairs}


class Firing(NamedTuple):
    """What one rule did in a walk."""

    rows: np.ndarray  # the rows that reached the rule and matched its body
    written: list[np.ndarray]  # per literal, those of them whose label it set

    def decided(self, rule: Rule) -> np.ndarray:
        """Those of the rows in which the rule sets a label or stops."""
        if rule.stops:
            return self.rows
        is_decided = np.zeros(self.rows.max(initial=-1) + 1, dtype=bool)
        for rows in self.written:
            is_decided[rows] = True
        return np.flatnonzero(is_decided)


class Walk:
    """Rows on their way down a list. Between two calls of `apply`, it is what the next rule will see."""

    def __init__(self, table: Table, labels: tuple[str, ...]) -> None:
        self.table = table
        self.label_index = {label: q for q, label in enumerate(labels)}
        self.states = np.full((len(labels), len(table)), UNSET, dtype=np.int8)  # labels × rows
        self.active = np.ones(len(table), dtype=bool)  # not yet ended by a stopping rule

    def holds(self, condition: Condition) -> np.ndarray:
        if isinstance(condition, FeatureTest):
            return condition.holds(self.table)
        return condition.holds(self.states, self.label_index)

    def reaches(self, body: Iterable[Condition]) -> np.ndarray:
        """Which active rows match the body."""
        matched = self.active.copy()
        for condition in body:
            if not np.count_nonzero(matched):
                break
            matched &= self.holds(condition)
        return matched

    def apply(self, rule: Rule) -> Firing:
        rows = self.reaches(rule.body).nonzero()[0] if rule.enabled else np.empty(0, dtype=np.intp)
        if not len(rows):
            return Firing(rows, [rows] * len(rule.head))
        written = []
        for label, value in rule.head:
            states = self.states[self.label_index[label]]
            written.append(rows[states[rows] == UNSET])
            states[written[-1]] = value
        if rule.stops:
            self.active[rows] = False
        return Firing(rows, written)

    def count(self, rule: Rule, firing: Firing, examples: Examples) -> tuple[tuple[int, int], ...]:
        """Per literal, the cells that it set right and wrong."""
        counts = []
        for (label, value), rows in zip(rule.head, firing.written, strict=True):
            is_true = examples.truth_by_label[self.label_index[label]][rows] != 0
            ones, zeros = (count_rows(part, examples.weights) for part in (rows[is_true], rows[~is_true]))
            counts.append((ones, zeros) if value else (zeros, ones))
        return tuple(counts)

    def unset_rates(self, examples: Examples) -> tuple[float, ...]:
        """Per label, the share of 1s among the cells that are still unset."""
        truth = examples.truth_by_label
        if examples.weights is not None:
            unset = self.states == UNSET
            return tuple(((unset * truth) @ examples.weights / np.maximum(unset @ examples.weights, 1e-9)).tolist())
        unset = np.packbits(self.states == UNSET, axis=1)
        ones = np.bitwise_count(unset & np.packbits(truth, axis=1)).sum(axis=1)
        return tuple((ones / np.maximum(np.bitwise_count(unset).sum(axis=1), 1)).tolist())

    def prediction(self) -> np.ndarray:
        """Rows × labels; unset means 0."""
        return np.ascontiguousarray((self.states == 1).T).view(np.uint8)


class Outcome(NamedTuple):
    """A finished walk, with its reasons. Rules are given by their index, or `NO_RULE`."""

    prediction: np.ndarray  # rows × labels
    set_by: np.ndarray  # rows × labels
    stopped_by: np.ndarray  # rows


class DecisionList(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="rules"):
    """Rules that are tried in order. Its methods take any table that has the columns they test."""

    columns: tuple[Column, ...]
    labels: tuple[str, ...]
    rules: tuple[Rule, ...] = ()
    exclusive: bool = False
    unset_rates: tuple[float, ...] = ()  # per label, the share of 1s among the training cells that no rule set
    unset_counts: tuple[int, int] = (0, 0)  # with rates and a single label: the 0s and the 1s among those cells
    counted_rows: int | msgspec.UnsetType = msgspec.UNSET  # behind the counts, if weighted or not from training

    @classmethod
    def of(cls, rules: Iterable[Rule], examples: Examples) -> "DecisionList":
        """A list for the examples' columns and labels, not yet counted."""
        return cls(examples.table.columns, examples.labels, tuple(rules), examples.exclusive)

    def conditions(self) -> Iterator[Condition]:
        """Of all rules, also of those that are switched off."""
        return (condition for rule in self.rules for condition in rule.body)

    @property
    def has_rates(self) -> bool:
        return any(rule.rates for rule in self.rules)

    @property
    def has_keywords(self) -> bool:
        return any(isinstance(test, TextTest) for test in self.conditions())

    @property
    def first_match_decides(self) -> bool:
        """Whether a rule that does anything leaves nothing to later ones: it stops, or it sets every label."""
        return all(rule.stops or len(rule.head) in (0, len(self.labels)) for rule in self.rules if rule.enabled)

    def needed_columns(self) -> tuple[Column, ...]:
        """The columns that the rules read, in the model's order."""
        used = set(columns_of(self.conditions()))
        return tuple(column for column in self.columns if column.name in used)

    def without_untested_categories(self) -> "DecisionList":
        """For a model file: the categories of a column that no rule tests are the user's data, and of no use there."""
        steps = (step.condition for rule in self.rules for step in rule.steps if step.condition is not None)
        tested = set(columns_of([*self.conditions(), *steps]))
        return replace(self, columns=tuple(c if c.name in tested else replace(c, values=()) for c in self.columns))

    def with_categories_of(self, table: Table) -> "DecisionList":
        """Columns that name no categories or items, as untested ones in a model file, take those of the table."""

        def completed(column: Column) -> Column:
            found = table.by_name.get(column.name, column)
            return found if column.kind == found.kind and not column.values else column

        columns = tuple(map(completed, self.columns))
        return self if columns == self.columns else replace(self, columns=columns)

    def with_rule(self, index: int, rule: Rule) -> "DecisionList":
        """With another rule in that place."""
        return replace(self, rules=(*self.rules[:index], rule, *self.rules[index + 1 :]))

    def with_annotations_of(self, others: Iterable[Rule]) -> "DecisionList":
        """Each rule takes the name, note and pin of its like among the others. Equal rules are paired in order."""
        alike = defaultdict(list)
        for rule in others:
            alike[frozenset(rule.body), frozenset(rule.head)].append(rule)

        def annotated(rule: Rule) -> Rule:
            same = (alike[frozenset(rule.body), frozenset(rule.head)] or [rule]).pop(0)
            return replace(rule, name=same.name, note=same.note, pinned=same.pinned)

        return replace(self, rules=tuple(map(annotated, self.rules)))

    def start(self, table: Table) -> Walk:
        same = table.columns is self.columns or table.columns == self.columns
        return Walk(table if same else table.matching(self.needed_columns()), self.labels)

    def walk(self, table: Table, rules: int | None = None) -> Walk:
        """The walk after the first `rules` rules, or after all."""
        walk = self.start(table)
        for rule in self.rules[:rules]:
            walk.apply(rule)
        return walk

    def firings(self, walk: Walk) -> Iterator[tuple[Rule, Firing]]:
        """Take a fresh walk down the list, one rule at a time."""
        return ((rule, walk.apply(rule)) for rule in self.rules)

    def predict(self, table: Table) -> np.ndarray:
        return self.walk(table).prediction()

    def explain(self, table: Table) -> Outcome:
        walk = self.start(table)
        index_type = np.min_scalar_type(-len(self.rules) - 1)
        set_by = np.full(walk.states.shape, NO_RULE, dtype=index_type)
        stopped_by = np.full(len(table), NO_RULE, dtype=index_type)
        for index, (rule, firing) in enumerate(self.firings(walk)):
            for (label, _), rows in zip(rule.head, firing.written, strict=True):
                set_by[walk.label_index[label], rows] = index
            if rule.stops:
                stopped_by[firing.rows] = index
        return Outcome(walk.prediction(), set_by.T, stopped_by)

    def scores(self, table: Table) -> np.ndarray:
        """Rows × labels: the confidence that the label is 1."""
        walk = self.start(table)
        scores = np.zeros(walk.states.shape)
        if self.unset_rates:
            scores += np.array(self.unset_rates)[:, None]
        for rule, firing in self.firings(walk):
            if not len(firing.rows):
                continue
            own = rule.scores()
            for (label, _), rows in zip(rule.head, firing.written, strict=True):
                scores[walk.label_index[label], rows] = own[label]
            if rule.stops and rule.rates:
                labels, rates = zip(*((walk.label_index[label], rate) for label, rate in rule.rates), strict=True)
                cells = np.ix_(labels, firing.rows)
                scores[cells] = np.where(walk.states[cells] == UNSET, np.array(rates)[:, None], scores[cells])
        return scores.T

    def counted(self, examples: Examples) -> "DecisionList":
        """The same list with its counts taken from these training rows. Rates are renewed where counts have changed."""
        if any(self.unset_counts) or self.has_rates:
            fresh = self.rated(examples)
            pairs = zip(self.rules, fresh.rules, strict=True)
            rules = tuple(
                old if old.rates and (old.counts, old.rows) == (new.counts, new.rows) else new for old, new in pairs
            )
            is_current = (rules, fresh.unset_counts) == (self.rules, self.unset_counts) and self.unset_rates
            return self if is_current and len(self.labels) == 1 else replace(fresh, rules=rules)
        walk = self.start(examples.table)
        rules = tuple(replace(rule, counts=walk.count(rule, firing, examples)) for rule, firing in self.firings(walk))
        return replace(self, rules=rules, unset_rates=walk.unset_rates(examples), counted_rows=_total_weight(examples))

    def rated(self, examples: Examples, prior: Prior = Prior()) -> "DecisionList":  # noqa: B008 - it is immutable
        """The same list with counts and rates from these training rows."""
        walk, rules, estimate = self.start(examples.table), [], RateEstimator(examples, prior)
        for rule, firing in self.firings(walk):
            rates = {}
            fitted = rule.keyword_count if rule.origin == "selected" else 0
            if rule.stops:
                values, is_telling = estimate.of_cells(firing.rows, walk.states[:, firing.rows] == UNSET, fitted)
                rates = {self.labels[q]: values[q] for q in np.flatnonzero(is_telling)}
            for (label, _), rows in zip(rule.head, firing.written, strict=True):
                rates[label] = estimate.of_label(walk.label_index[label], rows, fitted)
            own = tuple(Rate(label, round(float(rate), 6)) for label, rate in rates.items())
            counts, count = walk.count(rule, firing, examples), count_rows(firing.decided(rule), examples.weights)
            rules.append(replace(rule, counts=counts, rates=own, rows=count))
        rest = np.flatnonzero(walk.active)
        unset_rates = estimate.of_cells(rest, walk.states[:, rest] == UNSET)[0] * (not self.exclusive)
        truth = examples.truth_by_label[0]
        unset = walk.active & (walk.states[0] == UNSET) & (len(self.labels) == 1)
        unset_counts = tuple(count_rows(unset & (truth == value), examples.weights) for value in (0, 1))
        rest_rates, total = tuple(unset_rates.round(6).tolist()), _total_weight(examples)
        return replace(self, rules=tuple(rules), unset_rates=rest_rates, unset_counts=unset_counts, counted_rows=total)


def _total_weight(examples: Examples) -> int | msgspec.UnsetType:
    return msgspec.UNSET if examples.weights is None else examples.weighted_count


def must_stop(model: DecisionList, rule: Rule) -> bool:
    """Where a row has one class, a rule that gives it one ends its walk, or a later rule could give it another."""
    return model.exclusive and any(literal.value for literal in rule.head)
