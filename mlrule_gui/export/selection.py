"""The rows of a data set that are to be saved with their predictions."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlrule_gui.data.all_columns import AllColumns
from mlrule_gui.data.cells import objects
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.engine.analysis.ranking import Doubts, doubt_text, doubts, main_label, ranked, row_scores
from mlrule_gui.engine.table import Examples
from mlrule_gui.errors import require, require_known
from mlrule_gui.export.row_filter import rows_where
from mlrule_gui.run import Model


class Selection(NamedTuple):
    where: str | None = None  # conditions, as in a rule
    top: int | None = None  # so many of the highest scores, or of the greatest doubts
    label: str | None = None  # whose score or doubt counts
    doubted: bool = False  # only the rows whose labels the model doubts

    def of(self, model: Model, data: Dataset) -> tuple[Dataset, str]:
        """The rows in their order, and a note if the cut parts rows that tie."""
        is_ranked = self.doubted or self.top is not None
        require(is_ranked or self.label is None, "A label only says how to rank rows, so ask for the top ones too.")
        is_count = self.top is None or (isinstance(self.top, int | np.integer) and self.top > 0)
        require(is_count, f"The number of top rows must be a whole number from 1 on, not {self.top!r}.")
        rows = np.arange(len(data))
        if self.where:
            rows = rows[rows_where(self.where, AllColumns(data, rows))]
        if not is_ranked:
            return numbered(data, rows), ""
        if self.label is not None:
            require_known("label", self.label, model.labels)
        scores, label = model.scores(data.table), None if self.label is None else model.labels.index(self.label)
        if not self.doubted:
            rows, note = ranked(
                rows, row_scores(scores, main_label(model, lambda: scores) if label is None else label), self.top
            )
            return numbered(data, rows), note
        require(bool(data.is_example.any()), "These rows have no known labels to doubt.")
        require(data.labels == model.labels, "These rows have other labels than the model. Read them with its `read`.")
        examples = Examples(data.table, data.labels, data.truth, model.exclusive, weights=data.weights)
        found = doubts(examples, data.known, model.predict(data.table), scores, label)
        rows, note = ranked(rows[found.doubt[rows] > 0], found.doubt, self.top)
        return numbered(data, rows, doubt_columns(examples, found, rows)), note


def numbered(data: Dataset, rows: np.ndarray, more: dict[str, np.ndarray] | None = None) -> Dataset:
    """The rows, with more columns to pass through. Without ids they get their numbers, unless they are all in order."""
    if not more and np.array_equal(rows, np.arange(len(data))):
        return data
    part, has_id = data.take(rows), any(name in data.passed for name in data.read_options.ids or ())
    assert part.file_rows is not None
    own = ({} if has_id else {"row number": part.file_rows + 1}) | part.passed
    return replace(part, passed=own | {name + " (2)" * (name in own): cells for name, cells in (more or {}).items()})


def doubt_columns(examples: Examples, found: Doubts, rows: np.ndarray) -> dict[str, np.ndarray]:
    suggestions = objects([doubt_text(examples, row, found.label[row]) for row in rows])
    return {"doubt": found.doubt[rows].round(4), "suggestion": suggestions}
