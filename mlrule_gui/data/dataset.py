"""A table of features with its labels, its ids and where it came from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mlrule_gui.data.reading import Reading
from mlrule_gui.engine.table import UNSEEN, Examples, Table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every row of a file. Rows with an unknown label stay here, but are no `examples`."""

    table: Table
    labels: tuple[str, ...]
    truth: np.ndarray  # rows × labels, uint8; it means nothing where `known` is false
    known: np.ndarray  # per row: are all its labels known?
    passed: dict[str, np.ndarray] = field(default_factory=dict)  # ids and free text as written; never learned from
    reading: Reading = field(default_factory=Reading)
    path: Path | None = None
    notes: tuple[str, ...] = ()  # what was guessed or left out, in plain words

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def examples(self) -> Examples:
        """The rows to fit and score on."""
        every = Examples(self.table, self.labels, self.truth, exclusive=self.reading.target is not None)
        return every if self.known.all() else every.take(np.flatnonzero(self.known))

    @cached_property
    def unseen(self) -> dict[str, int]:
        """Per column that has any, the number of cells with a category that the model never met."""
        matrix, columns = self.table.matrix, self.table.columns
        nominal = [j for j, column in enumerate(columns) if column.kind == "nominal"]
        if isinstance(matrix, np.ndarray):
            counts = [np.count_nonzero(matrix[:, j] == UNSEEN) for j in nominal]
        else:
            counts = np.bincount(matrix.indices[matrix.data == UNSEEN], minlength=len(columns))[nominal].tolist()
        return {columns[j].name: int(count) for j, count in zip(nominal, counts, strict=True) if count}

    def take(self, rows: np.ndarray) -> "Dataset":
        passed = {name: values[rows] for name, values in self.passed.items()}
        return replace(self, table=self.table.take(rows), truth=self.truth[rows], known=self.known[rows], passed=passed)

    def split_rows(self, holdout: float = 0.25, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the training and the held-out rows: a seeded, stratified split of the rows with labels."""
        from mlrule_gui.engine.evaluation.folds import holdout_split

        rows = np.flatnonzero(self.known)
        train, test = holdout_split(self.truth[rows], holdout, seed)
        return rows[train], rows[test]

    def split(self, holdout: float = 0.25, seed: int = 0) -> tuple["Dataset", "Dataset"]:
        """The training and the held-out rows."""
        train, test = self.split_rows(holdout, seed)
        return self.take(train), self.take(test)

    @cached_property
    def X(self) -> "pd.DataFrame":
        from mlrule_gui.data.frames import features_frame

        return features_frame(self)

    @cached_property
    def Y(self) -> "pd.DataFrame | pd.Series":
        """0/1 per label, and NaN in rows whose labels are unknown. With a `target`, one column of classes."""
        from mlrule_gui.data.frames import labels_frame

        return labels_frame(self)
