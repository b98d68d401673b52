"""Which rows of which file a run learns from, and which it is scored on."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mlrule_gui.engine.plurals import several

if TYPE_CHECKING:
    from mlrule_gui.data.dataset import Dataset
    from mlrule_gui.engine.table import Examples


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows with known labels, and the way back to their file. Row `i` of `examples` is row `index[i]` of `dataset`."""

    kind: str  # "training", "held-out", or "loaded" where it is not known whether the model saw them
    dataset: Dataset
    index: np.ndarray
    examples: Examples

    @classmethod
    def of(cls, kind: str, dataset: Dataset, index: np.ndarray | None = None) -> Rows:
        """The given rows or, by default, all whose labels are known."""
        if index is None:
            return cls(kind, dataset, np.flatnonzero(dataset.known), dataset.examples)
        return cls(kind, dataset, index, dataset.take(index).examples)

    def __len__(self) -> int:
        return len(self.index)

    def __str__(self) -> str:
        return several(len(self), f"{self.kind} row")

    @property
    def title(self) -> str:
        return f"{self.kind.capitalize()} rows"

    def number(self, row: int) -> int:
        """A row's number among its file's rows, counted from 1."""
        return int(self.index[row]) + 1

    def name(self, row: int) -> str:
        """A row's id or, without one, its number."""
        ids = [name for name in self.dataset.reading.ids or () if name in self.dataset.passed]
        return str(self.dataset.passed[ids[0]][self.index[row]]) if ids else f"Row {self.number(row):,}"


class Example(NamedTuple):
    """One row, as the pages' shared selection."""

    rows: Rows
    row: int  # in `rows.examples`


class RowFilter(NamedTuple):
    """Asks the Predictions page to show only some rows."""

    rows: Rows
    picks: np.ndarray  # indices into `rows.examples`
    title: str  # such as "Decided by rule 3"


SHARES = (0.25, 0.1, 0.5)
"""The shares of the rows that the window offers to hold out."""


class Holdout(NamedTuple):
    """The user's choice of rows to score on: a test file, else a seeded share of the rows, which may be 0."""

    test_file: bool = False
    share: float = SHARES[0]
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Split:
    """A data set divided for learning and scoring."""

    dataset: Dataset
    holdout: Holdout
    training: Rows | None  # None for a model that was learned from other rows
    held_out: Rows | None
    test_path: Path | None = None  # the test file beside the data, in use or not
    remark: str = ""  # why the holdout is not as it was asked for

    @classmethod
    def of(cls, dataset: Dataset, holdout: Holdout, test: Dataset | None = None) -> Split:
        if holdout.test_file and test is not None:
            training, held_out = Rows.of("training", dataset), Rows.of("held-out", test)
        elif holdout.share and np.count_nonzero(dataset.known) > 1:
            train_rows, test_rows = dataset.split_rows(holdout.share, holdout.seed)
            training, held_out = Rows.of("training", dataset, train_rows), Rows.of("held-out", dataset, test_rows)
        else:
            return cls(dataset, holdout, Rows.of("training", dataset), None)
        return cls(dataset, holdout, training, held_out or None)
