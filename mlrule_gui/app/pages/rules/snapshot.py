"""What the page shows at one moment. These values are immutable, so workers may hold them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.wording import quoted_measures
from mlrule_gui.engine.analysis.coverage import Coverage, coverage, walk_to
from mlrule_gui.engine.analysis.figures import Figures, rule_figures
from mlrule_gui.engine.analysis.importance import most_important
from mlrule_gui.engine.analysis.no_rule import NoRule, why_no_rule
from mlrule_gui.engine.analysis.rounding import Rounding
from mlrule_gui.engine.analysis.tiers import with_last_tier
from mlrule_gui.engine.evaluation.catalogue import Measure
from mlrule_gui.engine.evaluation.measures import evaluate_prediction
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, Rule

QUICK_CELLS = 20_000_000
ROWS_PER_CALL = 4_000  # a call into numpy costs about as much as this many more rows


def without_counts(rule: Rule) -> tuple[object, ...]:
    """A rule apart from its counts, which arrive a moment after an edit."""
    return rule.body, rule.head, rule.stops, rule.enabled, rule.origin, rule.name, rule.note, rule.pinned


def predict(model: DecisionList, rows: Rows, control: Control) -> np.ndarray:
    """It returns early if the control stops."""
    return walk_to(model, rows.examples.table, len(model.rules), control).prediction()


def scores_of(model: DecisionList, prediction: np.ndarray, rows: Rows) -> dict[str, float]:
    """The measures that are informative on the rows."""
    return evaluate_prediction(rows.examples, prediction, target=Target.of(rows.examples, model))


class ListResult(NamedTuple):
    """A list's counts and scores on one set of rows."""

    coverage: list[Coverage]  # per rule, and last for the rows that no rule decides if those are a tier
    scores: dict[str, float]
    figures: list[Figures]  # in the same order


ListResults = dict[Rows, ListResult]


class Findings(NamedTuple):
    """What a list's training rows tell about it."""

    model: DecisionList  # with its rates up to date
    most_important: int | None = None
    no_rule: tuple[NoRule, ...] = ()


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One state of a run's list."""

    run: NamedRun
    rounding: Rounding

    @classmethod
    def of(cls, run: NamedRun) -> "Snapshot":
        return cls(run, Rounding(list(dict.fromkeys(rows.dataset.table for rows in run.row_sets))))

    @property
    def model(self) -> DecisionList:
        return self.run.decision_list

    @property
    def size(self) -> int:
        return len(self.run.rules)

    def rule(self, index: int) -> Rule:
        """With its thresholds as they are shown."""
        return self.rounding.rule(self.run.rules[index])

    @property
    def measures(self) -> list[Measure]:
        return quoted_measures(self.model)

    @cached_property
    def label_index(self) -> dict[str, int]:
        return {label: q for q, label in enumerate(self.model.labels)}

    @cached_property
    def counted(self) -> NamedRun:
        """The run with up-to-date counts and rates. It is for workers."""
        return self.run.recounted()

    def shows(self, run: NamedRun) -> bool:
        mine = self.run
        same_run = (mine.key, mine.split, mine.live, mine.edits) == (run.key, run.split, run.live, run.edits)
        return same_run and list(map(without_counts, mine.rules)) == list(map(without_counts, run.rules))

    @property
    def is_quick(self) -> bool:
        """Whether counting takes so little that the list may wait for it."""
        passes = sum(1 + len(rule.body) + len(rule.head) for rule in self.run.rules)
        return passes * sum(len(rows) + ROWS_PER_CALL for rows in self.run.row_sets) <= QUICK_CELLS

    def results(self, control: Control) -> Iterator[ListResults]:
        """Yields the results so far after each set of rows. The held-out rows come first."""
        found: ListResults = {}
        model = self.counted.decision_list
        for rows in self.run.row_sets:
            counts = coverage(with_last_tier(model), rows.examples, control)
            scores = scores_of(model, predict(model, rows, control), rows)
            found = found | {rows: ListResult(counts, scores, rule_figures(model, rows.examples, control))}
            yield found

    def findings(self, control: Control) -> Findings:
        run = self.counted
        model, training = run.decision_list, run.training.examples if run.training else None
        if run.live:
            return Findings(model)
        learned_from = training if training and training.fingerprint == run.run.fingerprint else None
        unspaced = run.training.dataset.unspaced if run.training else ()
        no_rule = (
            ()
            if not run.is_as_learned
            else why_no_rule(model, run.run.settings, learned_from, run.run.stopped_early, unspaced)
        )
        return Findings(model, most_important(model, training, control) if training else None, tuple(no_rule))


class Focus(NamedTuple):
    """What a side pane shows."""

    snapshot: Snapshot
    rows: Rows | None
    rule: int | None = None
    before: DecisionList | None = None  # the list that an edited one is compared with

    @property
    def position(self) -> int:
        """The rule's index, for a tab that needs a rule."""
        assert self.rule is not None
        return self.rule

    @property
    def loaded(self) -> Rows:
        """The rows, for a tab that needs them."""
        assert self.rows is not None
        return self.rows
