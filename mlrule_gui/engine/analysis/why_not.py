"""Why a row did or did not get a label, and the smallest change to the row that flips the answer.

The search is best-first over sets of constraints, each "this test must hold" or "must fail". A set stands for the
nearest row that meets it. If that row still gets the old answer, its walk shows which rules are in the way, and each
way of toggling one of them adds constraints. Constraints only add cost, so the first row that flips has the fewest
changed columns.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from decimal import ROUND_FLOOR, Decimal
from itertools import count
from typing import NamedTuple, assert_never

import numpy as np

from mlrule_gui.engine.analysis.row import RowWalk, single_row, walk_row
from mlrule_gui.engine.conditions import Condition, FeatureTest, LabelIs, LabelTest, NothingYet, columns_of
from mlrule_gui.engine.phrases import DAY, value_text
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError, suggestion

RULE_VISITS = 60_000  # the search's budget
SAMPLE = 1_000  # the rows that show a column's range and decimals

Constraints = frozenset[tuple[FeatureTest, bool]]
"""Tests, each with the answer that it must give."""


class CellChange(NamedTuple):
    """A cell's value before and after, coded as `column` declares."""

    column: Column
    old: float
    new: float

    def __str__(self) -> str:
        return f"{self.column.name} from {value_text(self.column, self.old)} to {value_text(self.column, self.new)}"


class _Move(NamedTuple):
    """A way to meet some constraints."""

    changes: tuple[CellChange, ...]
    distance: float  # the sum of the changes, each as a share of its column's range

    @property
    def cost(self) -> tuple[int, float]:
        return len(self.changes), self.distance


class WhyNot(NamedTuple):
    label: str
    predicted: bool
    nearest: int | None  # the rule that predicted it, or else the one of those that could which fails fewest tests
    failed: tuple[Condition, ...]  # of the nearest rule
    blocked_by: int | None  # an earlier rule that ruled the label out or ended the walk
    changes: tuple[CellChange, ...]  # made together, they flip the label; empty if none were found
    exhausted: bool  # the search gave up, so changes may exist though none were found
    reason: str
    remedy: str


def why_not(model: DecisionList, table: Table, row: int, label: str) -> WhyNot:
    """`table` also shows how many decimals a changed value should have. Rules are numbered from 1 in the sentences."""
    if label not in model.labels:
        raise InputError(f"The model has no label '{label}'.{suggestion(label, model.labels)}")
    walk = walk_row(model, table, row)
    predicted = label in walk.predicted
    predictors = [index for index, rule in enumerate(model.rules) if rule.enabled and (label, 1) in rule.head]
    nearest: int | None
    if predicted:
        nearest, blocked_by = walk.set_by[label], None
    else:
        nearest = min(
            predictors, key=lambda i: len(walk.visits[i].failed) + (_blocker(walk, label, i) is not None), default=None
        )
        blocked_by = None if nearest is None else _blocker(walk, label, nearest)
    failed = () if nearest is None else walk.visits[nearest].failed
    changes, exhausted = _Search(model, table, walk, label).run([None] if predicted else [*predictors])
    return WhyNot(
        label,
        predicted,
        nearest,
        failed,
        blocked_by,
        changes,
        exhausted,
        _reason(walk, label, nearest, blocked_by, _with_changed_row(table, row, columns_of(failed), changes)),
        _remedy(label, predicted, changes, exhausted),
    )


def _blocker(walk: RowWalk, label: str, index: int) -> int | None:
    """The first rule before `index` that sets the label or stops the walk."""
    return min((i for i in (walk.set_by.get(label), walk.stopped_by) if i is not None and i < index), default=None)


def _with_changed_row(table: Table, row: int, names: list[str], changes: tuple[CellChange, ...]) -> Table:
    """The named columns, with the changed row appended. A rounded threshold must split all of these rightly."""
    new = _cells(changes)
    values = [np.append(old := table.values(name), new.get(name, old[row])) for name in names]
    return Table(tuple(map(table.column, names)), np.array(values).reshape(len(names), len(table) + 1).T)


def _cells(changes: tuple[CellChange, ...]) -> dict[str, float]:
    return {change.column.name: change.new for change in changes}


def _reason(walk: RowWalk, label: str, nearest: int | None, blocked_by: int | None, table: Table) -> str:
    if nearest is None:
        return f"No rule predicts {label}."
    if label in walk.predicted:
        return f"Rule {nearest + 1} predicted {label}."
    causes = [condition.rounded(table).failure(walk.row) for condition in walk.visits[nearest].failed]
    if blocked_by is not None:
        action = f"ruled {label} out" if walk.set_by.get(label) == blocked_by else "ended the walk"
        causes.append(f"rule {blocked_by + 1} had already {action}")
    return f"Rule {nearest + 1} comes nearest to predicting {label}: {'; '.join(causes)}."


def _remedy(label: str, predicted: bool, changes: tuple[CellChange, ...], exhausted: bool) -> str:
    effect = f"{'remove' if predicted else 'add'} {label}"
    if changes:
        return f"Changing {' and '.join(map(str, changes))} would {effect}."
    if exhausted:
        return f"A limited search found no change that would {effect}."
    return f"No other values in this row would {effect}."


class _Search:
    def __init__(self, model: DecisionList, table: Table, start: RowWalk, label: str) -> None:
        self.model, self.start, self.label = model, start, label
        some_rows = np.linspace(0, len(table) - 1, min(len(table), SAMPLE)).astype(np.intp)
        self.sample = table.take(some_rows).conform(start.row.columns)
        self.moves: dict[tuple[str, Constraints, tuple[CellChange, ...]], _Move | None] = {}  # a cache
        self.complete = True  # no set of constraints that may have a solution was dropped

    def run(self, goals: list[int | None]) -> tuple[tuple[CellChange, ...], bool]:
        """A goal is the rule that is to predict the label, or None if no rule is to."""
        queue: list[tuple[tuple[int, float], int, int | None, Constraints, tuple[CellChange, ...]]] = []
        seen, order = set(), count()
        walks: dict[tuple[tuple[str, str], ...], RowWalk] = {}

        def push(goal: int | None, constraints: Constraints) -> None:
            if (goal, constraints) not in seen:
                seen.add((goal, constraints))
                if (move := self._meet(constraints)) is not None:
                    heapq.heappush(queue, (move.cost, next(order), goal, constraints, move.changes))

        for goal in goals:
            push(goal, frozenset() if goal is None else self._all_hold(goal))
        for _ in range(max(30, RULE_VISITS // (len(self.model.rules) + 20))):
            if not queue:
                break
            *_, goal, constraints, changes = heapq.heappop(queue)
            key = tuple((change.column.name, repr(change.new)) for change in changes)
            if key not in walks:
                walks[key] = walk_row(self.model, single_row(self.start.row, 0, _cells(changes)))
            walk = walks[key]
            if (self.label in walk.predicted) != (self.label in self.start.predicted):
                return changes, False
            for more in self._toggles(walk, self._in_the_way(walk, goal)):
                push(goal, constraints | more)
        return (), bool(queue) or not self.complete

    def _in_the_way(self, walk: RowWalk, goal: int | None) -> list[int]:
        """Rules of which at least one must start or cease to match."""
        if goal is not None:
            blocker = _blocker(walk, self.label, goal)
            return [goal if blocker is None else blocker]
        predictor = walk.set_by[self.label]
        earlier = enumerate(self.model.rules[:predictor])
        return [predictor, *(index for index, rule in earlier if rule.stops or (self.label, 0) in rule.head)]

    def _toggles(self, walk: RowWalk, rules: list[int]) -> Iterator[Constraints]:
        """The constraints that could toggle one of the rules, or a rule on whose labels it depends."""
        done = set()
        while rules:
            index = rules.pop()
            rule, failed = self.model.rules[index], walk.visits[index].failed
            if index in done or not rule.enabled:
                continue
            done.add(index)
            if any(isinstance(condition, FeatureTest) for condition in failed):
                yield self._all_hold(index)
                continue
            for condition in failed[:1] or rule.body:
                if isinstance(condition, FeatureTest):
                    yield frozenset({(condition, False)})
                else:
                    rules += self._writers(walk, condition, index)

    def _writers(self, walk: RowWalk, condition: LabelTest, index: int) -> list[int]:
        """The rules before `index` that can change a condition on labels."""
        match condition:
            case LabelIs():
                label: str | None = condition.label
            case NothingYet():
                label = next((label for label in walk.predicted if walk.set_by[label] < index), None)
            case _:
                assert_never(condition)
        if label is None:
            return list(range(index))
        end = min(index, walk.set_by.get(label, index) + 1)
        return [i for i, rule in enumerate(self.model.rules[:end]) if any(name == label for name, _ in rule.head)]

    def _all_hold(self, index: int) -> Constraints:
        return frozenset((test, True) for test in self.model.rules[index].body if isinstance(test, FeatureTest))

    def _meet(self, constraints: Constraints) -> _Move | None:
        """The least changes that meet the constraints; None if none are found."""
        names = sorted(columns_of(test for test, _ in constraints), key=self.sample.index.__getitem__)
        coupled = any(len(test.columns) > 1 for test, _ in constraints)  # then either of a test's columns may move
        moves = [self._meet_in_order(constraints, order) for order in ([names, names[::-1]] if coupled else [names])]
        best = min(filter(None, moves), key=lambda move: move.cost, default=None)
        self.complete &= best is not None or not coupled
        return best

    def _meet_in_order(self, constraints: Constraints, names: list[str]) -> _Move | None:
        """Fix the columns one by one. Each test is met by moving the last of its columns."""
        places, by_column = {name: place for place, name in enumerate(names)}, defaultdict(set)
        for test, wanted in constraints:
            by_column[max(test.columns, key=places.__getitem__)].add((test, wanted))
        total = _Move((), 0.0)
        for name in filter(by_column.__contains__, names):
            own = frozenset(by_column[name])
            read = columns_of(test for test, _ in own)
            earlier = tuple(change for change in total.changes if change.column.name in read)
            if (key := (name, own, earlier)) not in self.moves:
                row = single_row(self.start.row, 0, _cells(earlier))
                self.moves[key] = _nearest_value(row, name, own, self.sample.values(name))
            if (move := self.moves[key]) is None:
                return None
            total = _Move(total.changes + move.changes, total.distance + move.distance)
        return total


def _nearest_value(row: Table, name: str, constraints: Constraints, sample: np.ndarray) -> _Move | None:
    """The move of one cell to the nearest value that meets the constraints. `sample` holds values of its column."""
    column, old, sample = row.column(name), float(row.values(name)[0]), sample[np.isfinite(sample)]
    boundaries = [(test.term, x) for test, _ in constraints for x in test.boundaries(test.term.as_column(row.by_name))]
    if column.kind == "nominal":
        options = [float(code) for code in range(len(column.values))]
    else:
        cuts = [float(cut) for term, x in boundaries if not math.isnan(x) for cut in term.solve(x, name, row)]
        options = _around(sorted(filter(math.isfinite, cuts)), old, _resolution(column, sample))
        options = options or [float(sample[0]) if len(sample) else 0.0]
    if any(math.isnan(x) for _, x in boundaries):  # erase a value only if a rule tests for that
        options.append(math.nan)
    read = row.conform([row.column(other) for other in columns_of(test for test, _ in constraints)])
    trial = read.take(np.zeros(1 + len(options), dtype=np.intp))
    trial.matrix[1:, trial.index[name]] = options
    fits = np.ones(len(trial), dtype=bool)
    for test, wanted in constraints:
        fits &= test.holds(trial) == wanted
    if fits[0] or not fits.any():
        return _Move((), 0.0) if fits[0] else None
    new = options[int(fits.argmax()) - 1]
    spread = float(np.ptp(sample)) if len(sample) else 0.0
    jump = column.kind == "nominal" or not math.isfinite(new - old)
    distance = 1.0 if jump else max(abs(new - old) / (spread or abs(old) or 1.0), 1e-300)
    return _Move((CellChange(column, old, new),), distance)


def _resolution(column: Column, values: np.ndarray) -> Decimal:
    """The step in which the column's values are written."""
    if column.kind == "date":
        return Decimal(1 if (values % DAY).any() else DAY)
    with np.errstate(over="ignore", invalid="ignore"):
        decimals = next((d for d in range(10) if np.array_equal(values.round(d), values)), None)
    if decimals is None:
        decimals = 3 - math.floor(math.log10(np.ptp(values) or abs(values[0])))
    return Decimal(10) ** -decimals


def _around(cuts: list[float], old: float, step: Decimal) -> list[float]:
    """Values on both sides of each cut: multiples of the step, nearest first, then finer ones for narrow ranges."""
    options: list[float] = []
    if math.isinf(old) and cuts:
        old = cuts[-1] if old > 0 else cuts[0]
    for size in (step, step / 10, step / 1000):
        floors = [(Decimal(repr(cut)) / size).to_integral_value(ROUND_FLOOR) * size for cut in cuts]
        near = [floor + up for floor in floors for up in (0, size)] + [floor - size for floor in floors]
        options += sorted(map(float, near), key=lambda new: abs(new - old))
    return [*options, *cuts, *(math.nextafter(cut, side) for side in (math.inf, -math.inf) for cut in cuts)]
