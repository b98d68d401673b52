"""Which rows of which file a run learns from, and which it is scored on."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.splits.splitter import Holdout, SplitMethod
from mlrule_gui.engine.weights import count_rows

if TYPE_CHECKING:
    from mlrule_gui.data.dataset import Dataset
    from mlrule_gui.engine.splits.counts import Part
    from mlrule_gui.engine.table import Examples


NEW = "new"
"""The kind of the rows of a new file. Unlike other `Rows`, they need not have known labels."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows with known labels, and their place in their file. Row `i` of `examples` is row `index[i]` of `dataset`."""

    kind: str  # "training", "held-out", `NEW`, or "loaded" where it is not known whether the model saw them
    dataset: Dataset
    index: np.ndarray
    examples: Examples
    origin: str = ""  # how held-out rows were chosen, such as "grouped by 'customer id'"

    @classmethod
    def of(cls, kind: str, dataset: Dataset, part: Part | None = None, origin: str = "") -> Rows:
        """The given rows or, by default, all examples."""
        if part is None:
            return cls(kind, dataset, np.flatnonzero(dataset.is_example), dataset.examples, origin)
        return cls(kind, dataset, part.rows, dataset.take(*part).examples, origin)

    def __len__(self) -> int:
        return len(self.index)

    def __str__(self) -> str:
        """As counts and scores see them, such as "120 held-out rows, weighted by 'count'"."""
        return self.in_words(self.examples.weighted_count) + self.weighting

    def in_words(self, count: int) -> str:
        return several(count, f"{self.kind} row")

    @property
    def weighting(self) -> str:
        return "" if self.examples.weights is None else self.dataset.weighting

    @property
    def brief(self) -> str:
        """For a narrow place."""
        return f"{self.examples.weighted_count:,} {self.kind}, weighted" if self.weighting else str(self)

    def count(self, picks: np.ndarray) -> int:
        """How many rows some of them count as."""
        return count_rows(picks, self.examples.weights)

    @property
    def description(self) -> str:
        """How many they are, and how they were chosen."""
        return f"{self}, {self.origin}" if self.origin else str(self)

    @property
    def title(self) -> str:
        return f"{self.kind.capitalize()} rows"

    def number(self, row: int) -> int:
        """A row's number among its file's rows, counted from 1."""
        return int(self.index[row]) + 1

    def name(self, row: int) -> str:
        """A row's id or, without one, its number."""
        ids = [name for name in self.dataset.read_options.ids or () if name in self.dataset.passed]
        return str(self.dataset.passed[ids[0]][self.index[row]]) if ids else f"Row {self.number(row):,}"


class Example(NamedTuple):
    """One row, as the pages' shared selection."""

    rows: Rows
    row: int  # in `rows.examples`


SHARES = (0.25, 0.1, 0.5)
"""The shares of the rows that the window offers to hold out."""


class HoldoutChoice(NamedTuple):
    """The user's choice of rows to score on: a test file, else a seeded share of the rows, which may be 0."""

    test_path: Path | None = None
    share: float = SHARES[0]
    seed: int = 0
    method: SplitMethod | None = None  # None leaves it to the data set; a `Split` has it filled in if it matters


@dataclass(frozen=True, eq=False)
class Split:
    """A data set split for learning and scoring."""

    dataset: Dataset
    holdout: HoldoutChoice
    training: Rows | None  # None for a model that was learned from other rows
    held_out: Rows | None
    test_beside: Path | None = None  # the test file beside the data, in use or not
    remark: str = ""  # why the holdout is not as it was asked for, or not as it should be
    is_outdated: bool = False  # it follows a saved method, and the data set would now be split in another way

    @classmethod
    def of(cls, dataset: Dataset, choice: HoldoutChoice, test: Dataset | None = None) -> Split:
        if test is not None:
            held_out = Rows.of("held-out", test, origin=f"from {test.path.name}" if test.path else "")
            return cls(dataset, choice._replace(method=None), Rows.of("training", dataset), held_out or None)
        if not choice.share or np.count_nonzero(dataset.is_example) < 2:
            return cls(dataset, choice._replace(method=None), Rows.of("training", dataset), None)
        method = choice.method or dataset.examples.splitter.method
        training, test_rows = dataset.split_rows(Holdout(choice.share, choice.seed, method))
        held_out = Rows.of("held-out", dataset, test_rows, str(method))
        return cls(dataset, choice._replace(method=method), Rows.of("training", dataset, training), held_out or None)

    @property
    def record(self) -> Holdout | None:
        """How the rows were held out, for a run to save."""
        _, share, seed, method = self.holdout
        return None if method is None else Holdout(share, seed, method)
