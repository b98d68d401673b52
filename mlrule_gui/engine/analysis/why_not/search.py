"""The smallest change to a row that flips a label.

The search is best-first over sets of constraints, each "this test must hold" or "must fail". A set stands for the
nearest row that meets it. If that row still gets the old answer, its walk shows which rules are in the way, and each
way of toggling one of them adds constraints. Constraints only add cost, so the first row that flips has the fewest
changed columns.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count
from typing import NamedTuple, assert_never

import numpy as np

from mlrule_gui.engine.analysis.row import Cell, RowWalk, blocker, single_row, walk_row
from mlrule_gui.engine.analysis.why_not.values import Constraints, ValueChange, nearest_value
from mlrule_gui.engine.analysis.why_not.words import TextChange, WordSearch
from mlrule_gui.engine.conditions import FeatureTest, LabelIs, LabelTest, NothingYet, columns_of
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Table

RULE_VISITS = 60_000  # the search's budget
SAMPLE = 1_000  # the rows that show a column's range and decimals

Change = ValueChange | TextChange
Changes = tuple[Change, ...]


def new_cells(changes: Changes) -> dict[str, Cell]:
    return {change.column.name: change.new for change in changes}


def _cost(changes: Changes) -> tuple[int, float]:
    return len(changes), sum(change.distance for change in changes)


class Found(NamedTuple):
    changes: Changes  # empty if there are none, or if the search is `exhausted`
    tests: list[FeatureTest]  # those whose answers the changes were chosen for
    exhausted: bool = False


class ChangeSearch:
    def __init__(
        self, model: DecisionList, data: Table, start: RowWalk, label: str, fixed: Collection[str] = ()
    ) -> None:
        self.model, self.start, self.label, self.fixed = model, start, label, fixed
        some_rows = np.linspace(0, len(data) - 1, min(len(data), SAMPLE)).astype(np.intp)
        self.sample = data.take(some_rows).conform(start.row.columns)
        self.texts = {**self.sample.texts, **data.texts}  # a sample would lack most words
        self.moves: dict[tuple[str, Constraints, Changes], Changes | None] = {}  # a cache
        self.complete = True  # no set of constraints that may have a solution was dropped

    def run(self, goals: list[int | None]) -> Found:
        """A goal is the rule that is to predict the label, or None if no rule is to."""
        queue: list[tuple[tuple[int, float], int, int | None, Constraints, Changes]] = []
        seen, order = set(), count()
        walks: dict[tuple[tuple[str, str], ...], RowWalk] = {}

        def push(goal: int | None, constraints: Constraints) -> None:
            if (goal, constraints) not in seen:
                seen.add((goal, constraints))
                if (changes := self._meet(constraints)) is not None:
                    heapq.heappush(queue, (_cost(changes), next(order), goal, constraints, changes))

        for goal in goals:
            push(goal, frozenset() if goal is None else self._all_hold(goal))
        for _ in range(max(30, RULE_VISITS // (len(self.model.rules) + 20))):
            if not queue:
                break
            *_, goal, constraints, changes = heapq.heappop(queue)
            key = tuple((change.column.name, repr(change.new)) for change in changes)
            if key not in walks:
                walks[key] = walk_row(self.model, single_row(self.start.row, 0, new_cells(changes)))
            walk = walks[key]
            if (self.label in walk.predicted) != (self.label in self.start.predicted):
                return Found(changes, [test for test, _ in constraints])
            for more in self._toggles(walk, self._in_the_way(walk, goal)):
                push(goal, constraints | more)
        return Found((), [], bool(queue) or not self.complete)

    def _in_the_way(self, walk: RowWalk, goal: int | None) -> list[int]:
        """Rules of which at least one must start or cease to match."""
        if goal is not None:
            earlier_rule = blocker(walk, self.label, goal)
            return [goal if earlier_rule is None else earlier_rule]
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

    def _meet(self, constraints: Constraints) -> Changes | None:
        """The least changes that meet the constraints; None if none are found."""
        names = sorted(columns_of(test for test, _ in constraints), key=self.sample.index.__getitem__)
        coupled = any(len(test.columns) > 1 for test, _ in constraints)  # then either of a test's columns may move
        ways = [self._meet_in_order(constraints, order) for order in ([names, names[::-1]] if coupled else [names])]
        best = min((changes for changes in ways if changes is not None), key=_cost, default=None)
        self.complete &= best is not None or not coupled
        return best

    def _meet_in_order(self, constraints: Constraints, names: list[str]) -> Changes | None:
        """Fix the columns one by one. Each test is met by moving the last of its columns that can move."""
        names = sorted(names, key=lambda name: name not in self.fixed)
        places, by_column = {name: place for place, name in enumerate(names)}, defaultdict(set)
        for test, wanted in constraints:
            by_column[max(test.columns, key=places.__getitem__)].add((test, wanted))
        total: Changes = ()
        for name in filter(by_column.__contains__, names):
            own = frozenset(by_column[name])
            read = columns_of(test for test, _ in own)
            earlier = tuple(change for change in total if change.column.name in read)
            if (key := (name, own, earlier)) not in self.moves:
                self.moves[key] = self._move(name, own, earlier)
            if (move := self.moves[key]) is None:
                return None
            total += move
        return total

    def _move(self, name: str, constraints: Constraints, earlier: Changes) -> Changes | None:
        """The change of one cell that meets the constraints, if they need one."""
        row = self.start.row
        if name in self.fixed:
            return () if all(test.holds(row)[0] == wanted for test, wanted in constraints) else None
        if name not in row.texts:
            return nearest_value(single_row(row, 0, new_cells(earlier)), name, constraints, self.sample.values(name))
        words = WordSearch(row.column(name), row.texts[name][0], constraints, self.texts[name])
        changes = words.run()
        self.complete &= not words.exhausted
        return changes
