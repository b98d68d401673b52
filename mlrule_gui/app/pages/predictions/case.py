"""All that is shown about one row, with or without what-if changes. This runs in a worker."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.app.pages.predictions.listing import Listing
from mlrule_gui.engine.analysis.row import RowWalk, single_row, walk_row
from mlrule_gui.engine.analysis.why_not import WhyNot, why_not
from mlrule_gui.engine.conditions import Threshold
from mlrule_gui.engine.neural.net import Outputs
from mlrule_gui.engine.plurals import name_list
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Column, Table


class Case(NamedTuple):
    listing: Listing
    row: int
    changes: Mapping[str, float]  # by column name, coded as `values` declares
    original: Table  # the row alone, as its file has it
    values: Table  # the row alone, after the changes
    prediction: np.ndarray  # per label
    used: tuple[str, ...]  # the columns that the model reads
    walk: RowWalk | None = None
    rules: tuple[Rule, ...] = ()  # as they are shown; on this row, they act just as the run's do
    outputs: Outputs | None = None

    @classmethod
    def of(cls, listing: Listing, row: int, changes: Mapping[str, float]) -> "Case":
        model, original = listing.run.model, single_row(listing.rows.examples.table, row)
        needed = {column.name: column for column in model.needed_columns()}
        original = Table(tuple(_widened(c, needed.get(c.name, c)) for c in original.columns), original.matrix)
        values = single_row(original, 0, changes)
        used = list(needed)
        if listing.rows.examples.table.is_sparse:  # such as a text's words: those that it has come first
            used.sort(key=lambda name: original.values(name)[0] == 0)
        case = cls(listing, row, changes, original, values, model.predict(values)[0], tuple(used))
        if not isinstance(model, DecisionList):
            return case._replace(outputs=model.outputs(values))
        rules = tuple(
            shown if _act_alike(shown, exact, values) else exact
            for shown, exact in zip(listing.shown_rules, model.rules, strict=True)
        )
        return case._replace(walk=walk_row(replace(model, rules=rules), values), rules=rules)

    def why(self, label: int) -> WhyNot:
        assert self.walk
        table = Table(self.walk.row.columns, np.vstack([self.walk.row.matrix, self.listing.sample]))
        model, name = self.listing.run.decision_list, self.listing.labels[label]
        why = why_not(model, table, 0, name)
        changed = single_row(table, 0, {change.column.name: change.new for change in why.changes})
        if why.changes and not why.predicted and (predictor := walk_row(model, changed).set_by[name]) != why.nearest:
            return why._replace(remedy=f"{why.remedy} That goes through rule {predictor + 1}.")
        return why

    def cells_after(self, why: WhyNot) -> dict[str, float]:
        """Its changes, coded as `changes` are."""
        columns, cells = tuple(change.column for change in why.changes), [[change.new for change in why.changes]]
        recoded = Table(columns, np.array(cells)).conform([self.values.column(column.name) for column in columns])
        return {name: float(recoded.values(name)[0]) for name in recoded.index}

    @property
    def truth(self) -> np.ndarray | None:
        return self.listing.true_labels(self.row)

    def default_label(self) -> int:
        """The label to ask about first: a false negative, else a false positive, else one that it did not get."""
        predicted, true = self.prediction, self.truth
        interest = (1 - predicted) if true is None else 3 * (true > predicted) + 2 * (predicted > true) + predicted
        return int(interest.argmax())

    def effect(self) -> str:
        """What the changes did to the prediction."""
        before, labels = self.listing.prediction[self.row], self.listing.labels
        moves = {"adds": self.prediction > before, "removes": self.prediction < before}
        parts = [f"{verb} {name_list([labels[q] for q in at.nonzero()[0]])}" for verb, at in moves.items() if at.any()]
        return " and ".join(parts) or "leaves the prediction as it was"


def _widened(column: Column, declared: Column) -> Column:
    """With any categories that only the model knows appended. Rows read before a column was tested may lack some."""
    if column.kind != "nominal" or column.values == declared.values:
        return column
    return replace(column, values=tuple(dict.fromkeys(column.values + declared.values)))


def _act_alike(shown: Rule, exact: Rule, row: Table) -> bool:
    """A what-if value may fall between a threshold and its short form."""
    pairs = [(a, b) for a, b in zip(shown.body, exact.body, strict=True) if a != b]
    return all(a.holds(row) == b.holds(row) for a, b in pairs if isinstance(a, Threshold) and isinstance(b, Threshold))
