"""Why a row did or did not get a label, and the smallest change to the row that flips the answer.

The search is best-first over sets of demands, each "this test must hold" or "must fail". A set stands for the nearest
row that meets it. If that row still gets the old answer, its walk shows which rules are in the way, and each way of
toggling one of them adds demands. Demands only add cost, so the first row that flips has the fewest changed columns.
"""

import heapq
import math
from collections.abc import Iterator
from decimal import ROUND_FLOOR, Decimal
from itertools import count
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.analysis.row import RowWalk, failure_text, single_row, value_text, walk_row
from mlrule_gui.engine.conditions import Condition, FeatureTest, LabelIs, Missing, Threshold
from mlrule_gui.engine.phrases import DAY
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError, suggestion

RULE_VISITS = 60_000  # the search's budget
SAMPLE = 1_000  # the rows that show a column's range and decimals

Demands = frozenset[tuple[FeatureTest, bool]]


class Change(NamedTuple):
    """A cell's value before and after, coded as `column` declares."""

    column: Column
    old: float
    new: float

    def __str__(self) -> str:
        return f"{self.column.name} from {value_text(self.column, self.old)} to {value_text(self.column, self.new)}"


class WhyNot(NamedTuple):
    label: str
    predicted: bool
    nearest: int | None  # the rule that predicted it, or else the one of those that could which fails fewest tests
    failed: tuple[Condition, ...]  # of the nearest rule
    blocked_by: int | None  # an earlier rule that ruled the label out or ended the walk
    changes: tuple[Change, ...]  # made together, they flip the label; empty if none were found
    exhausted: bool  # the search gave up, so changes may exist though none were found
    reason: str
    remedy: str


def why_not(model: DecisionList, table: Table, row: int, label: str) -> WhyNot:
    """`table` also shows how many decimals a changed value should have. Rules are numbered from 1 in the sentences."""
    if label not in model.labels:
        raise InputError(f"The model has no label '{label}'.{suggestion(label, model.labels)}")
    walk = walk_row(model, table, row)
    predicted = label in walk.predicted
    givers = [index for index, rule in enumerate(model.rules) if rule.enabled and (label, 1) in rule.head]
    nearest: int | None
    if predicted:
        nearest, blocked_by = walk.set_by[label], None
    else:
        nearest = min(
            givers, key=lambda i: len(walk.visits[i].failed) + (_blocker(walk, label, i) is not None), default=None
        )
        blocked_by = None if nearest is None else _blocker(walk, label, nearest)
    failed = () if nearest is None else walk.visits[nearest].failed
    changes, exhausted = _Search(model, table, walk, label).run([None] if predicted else [*givers])
    return WhyNot(
        label,
        predicted,
        nearest,
        failed,
        blocked_by,
        changes,
        exhausted,
        _reason(walk, label, nearest, blocked_by, _seen_values(table, failed, changes)),
        _remedy(label, predicted, changes, exhausted),
    )


def _blocker(walk: RowWalk, label: str, index: int) -> int | None:
    """The first rule before `index` that leaves it no say on the label."""
    return min((i for i in (walk.set_by.get(label), walk.stopped_by) if i is not None and i < index), default=None)


def _seen_values(table: Table, failed: tuple[Condition, ...], changes: tuple[Change, ...]) -> Table:
    """What a rounded threshold must still split rightly: the rows' values, and the proposed ones."""
    names = list(dict.fromkeys(test.column for test in failed if isinstance(test, Threshold)))
    new = {change.column.name: change.new for change in changes}
    values = [np.append(table.values(name), new.get(name, np.nan)) for name in names]
    return Table(tuple(map(table.column, names)), np.array(values).reshape(len(names), len(table) + 1).T)


def _reason(walk: RowWalk, label: str, nearest: int | None, blocked_by: int | None, table: Table) -> str:
    if nearest is None:
        return f"No rule predicts {label}."
    if label in walk.predicted:
        return f"Rule {nearest + 1} predicted {label}."
    causes = [failure_text(condition, walk.row, table) for condition in walk.visits[nearest].failed]
    if blocked_by is not None:
        deed = f"ruled {label} out" if walk.set_by.get(label) == blocked_by else "ended the walk"
        causes.append(f"rule {blocked_by + 1} had already {deed}")
    return f"Rule {nearest + 1} comes nearest to predicting {label}: {'; '.join(causes)}."


def _remedy(label: str, predicted: bool, changes: tuple[Change, ...], exhausted: bool) -> str:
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
        self.moves: dict[Demands, tuple[Change, float] | None] = {}

    def run(self, goals: list[int | None]) -> tuple[tuple[Change, ...], bool]:
        """A goal is the rule that is to predict the label, or None if no rule is to."""
        queue: list[tuple[int, float, int, int | None, Demands, tuple[Change, ...]]] = []
        seen, order = set(), count()
        walks: dict[tuple[tuple[str, str], ...], RowWalk] = {}

        def push(goal: int | None, demands: Demands) -> None:
            if (goal, demands) not in seen:
                seen.add((goal, demands))
                if (met := self._meet(demands)) is not None:
                    heapq.heappush(queue, (len(met[0]), met[1], next(order), goal, demands, met[0]))

        for goal in goals:
            push(goal, frozenset() if goal is None else self._all_hold(goal))
        for _ in range(max(30, RULE_VISITS // (len(self.model.rules) + 20))):
            if not queue:
                break
            *_, goal, demands, changes = heapq.heappop(queue)
            key = tuple((change.column.name, repr(change.new)) for change in changes)
            if key not in walks:
                cells = {change.column.name: change.new for change in changes}
                walks[key] = walk_row(self.model, single_row(self.start.row, 0, cells))
            walk = walks[key]
            if (self.label in walk.predicted) != (self.label in self.start.predicted):
                return changes, False
            for more in self._levers(walk, self._in_the_way(walk, goal)):
                push(goal, demands | more)
        return (), bool(queue)

    def _in_the_way(self, walk: RowWalk, goal: int | None) -> list[int]:
        """Rules of which at least one must start or cease to match."""
        if goal is not None:
            blocker = _blocker(walk, self.label, goal)
            return [goal if blocker is None else blocker]
        giver = walk.set_by[self.label]
        earlier = enumerate(self.model.rules[:giver])
        return [giver, *(index for index, rule in earlier if rule.stops or (self.label, 0) in rule.head)]

    def _levers(self, walk: RowWalk, rules: list[int]) -> Iterator[Demands]:
        """The demands that could toggle one of the rules, or a rule on whose labels it depends."""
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

    def _writers(self, walk: RowWalk, condition: Condition, index: int) -> list[int]:
        """The rules before `index` that can change a condition on labels."""
        if isinstance(condition, LabelIs):
            label = condition.label
        else:
            label = next((label for label in walk.predicted if walk.set_by[label] < index), None)  # type: ignore
            if label is None:
                return list(range(index))
        end = min(index, walk.set_by.get(label, index) + 1)
        return [i for i, rule in enumerate(self.model.rules[:end]) if any(name == label for name, _ in rule.head)]

    def _all_hold(self, index: int) -> Demands:
        return frozenset((test, True) for test in self.model.rules[index].body if isinstance(test, FeatureTest))

    def _meet(self, demands: Demands) -> tuple[tuple[Change, ...], float] | None:
        """The least changes that meet the demands, and their size; None if they contradict each other."""
        changes, size = [], 0.0
        for name in sorted({test.column for test, _ in demands}, key=self.sample.index.__getitem__):
            own = frozenset(demand for demand in demands if demand[0].column == name)
            if own not in self.moves:
                self.moves[own] = _nearest_value(self.sample, name, float(self.start.row.values(name)[0]), own)
            if (move := self.moves[own]) is None:
                return None
            if move[1]:
                changes.append(move[0])
                size += move[1]
        return tuple(changes), size


def _nearest_value(sample: Table, name: str, old: float, demands: Demands) -> tuple[Change, float] | None:
    """The move to the nearest value that meets the demands, and its size as a share of the column's range."""
    column, values = sample.column(name), sample.values(name)
    values = values[np.isfinite(values)]
    if column.kind == "nominal":
        options = [float(code) for code in range(len(column.values))]
    else:
        cuts = sorted(test.value for test, _ in demands if isinstance(test, Threshold))
        options = _around(cuts, old, _grid(column, values)) or [float(values[0]) if len(values) else 0.0]
    if any(isinstance(test, Missing) for test, _ in demands):  # else, erasing a value is no advice
        options.append(math.nan)
    trial = Table((column,), np.array([old, *options])[:, None])
    fits = np.logical_and.reduce([test.holds(trial) == wanted for test, wanted in demands])
    if not fits.any():
        return None
    place = int(fits.argmax())
    new = float(trial.matrix[place, 0])
    spread = float(np.ptp(values)) if len(values) else 0.0
    jump = column.kind == "nominal" or math.isnan(new - old)
    size = 1.0 if jump else max(abs(new - old) / (spread or abs(old) or 1.0), 1e-300)
    return Change(column, old, new), size if place else 0.0


def _grid(column: Column, values: np.ndarray) -> Decimal:
    """The step in which the column's values are written."""
    if column.kind == "date":
        return Decimal(1 if (values % DAY).any() else DAY)
    with np.errstate(over="ignore", invalid="ignore"):
        decimals = next((d for d in range(10) if np.array_equal(values.round(d), values)), None)
    if decimals is None:
        decimals = 3 - math.floor(math.log10(np.ptp(values) or abs(values[0])))
    return Decimal(10) ** -decimals


def _around(cuts: list[float], old: float, step: Decimal) -> list[float]:
    """Values on both sides of each cut: first those on the grid, nearest first, then finer ones for narrow ranges."""
    options: list[float] = []
    for size in (step, step / 10, step / 1000):
        floors = [(Decimal(repr(cut)) / size).to_integral_value(ROUND_FLOOR) * size for cut in cuts]
        options += sorted((float(floor + up) for floor in floors for up in (0, size)), key=lambda new: abs(new - old))
    return [*options, *cuts, *(math.nextafter(cut, math.inf) for cut in cuts)]
