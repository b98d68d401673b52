"""A table of features with its labels, its ids and where it came from."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.splitting import find_splitter, splitter_for
from mlrule_gui.data.words import is_unspaced
from mlrule_gui.engine.evaluation.leaks import Leak, find_leaks
from mlrule_gui.engine.splits.counts import Part, divided_holdout
from mlrule_gui.engine.splits.splitter import Holdout
from mlrule_gui.engine.table import UNSEEN, Examples, Table
from mlrule_gui.engine.weights import weights_of

if TYPE_CHECKING:
    import pandas as pd

    from mlrule_gui.data.cells import Cells


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every row of a file. Rows with an unknown label or a weight of 0 stay here, but are no `examples`."""

    table: Table
    labels: tuple[str, ...]
    truth: np.ndarray  # rows × labels, uint8; it means nothing where `known` is false
    known: np.ndarray  # per row: are all its labels known?
    passed: dict[str, np.ndarray] = field(default_factory=dict)  # ids and texts, as written
    read_options: ReadOptions = field(default_factory=ReadOptions)
    path: Path | None = None
    notes: tuple[str, ...] = ()  # what was guessed or left out, in plain words
    warnings: tuple[str, ...] = ()  # those of the notes that bear on a model's answers
    holdout: Holdout | None = None  # on the two parts that `split` gives: how the rows were divided
    weights: np.ndarray | None = None  # how many rows each row counts as; None means all 1
    raw: "dict[str, Cells]" = field(default_factory=dict)  # ignored columns and those with unseen values, as read
    file_rows: np.ndarray | None = None  # in a part, each row's place among all rows; `raw` is never copied

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def is_example(self) -> np.ndarray:
        return self.known if self.weights is None else self.known & (self.weights > 0)

    @property
    def weighting(self) -> str:
        """For a caption, to follow "120 rows". It is empty without weights."""
        if self.weights is None:
            return ""
        return f", weighted by '{self.read_options.weight}'" if self.read_options.weight else ", weighted"

    @cached_property
    def examples(self) -> Examples:
        """The rows to fit and score on."""
        every = Examples(
            self.table, self.labels, self.truth, self.read_options.target is not None, weights=self.weights
        )
        known = every if self.is_example.all() else every.take(np.flatnonzero(self.is_example))
        ids = self._example_ids
        return replace(known, find_splitter=partial(find_splitter, known, ids, self.read_options), has_ids=bool(ids))

    @cached_property
    def _example_ids(self) -> dict[str, np.ndarray]:
        rows = slice(None) if self.is_example.all() else self.is_example
        return {name: self.passed[name][rows] for name in self.read_options.ids or () if name in self.passed}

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

    @cached_property
    def unspaced(self) -> list[str]:
        """The texts that are mostly in a script that does not separate its words."""
        ids = self.read_options.ids or ()
        return [name for name, cells in self.passed.items() if name not in ids and is_unspaced(cells)]

    @cached_property
    def leaks(self) -> list[Leak]:
        """The features that alone give a label away."""
        return find_leaks(self.examples)

    def take(self, rows: np.ndarray, weights: np.ndarray | None = None) -> "Dataset":
        """The rows at the given indices, with their own weights or with these."""
        passed = {name: values[rows] for name, values in self.passed.items()}
        table, truth, known = self.table.take(rows), self.truth[rows], self.known[rows]
        part = replace(self, table=table, truth=truth, known=known, passed=passed, warnings=(), holdout=None)
        places = rows if self.file_rows is None else self.file_rows[rows]
        return replace(part, weights=weights_of(rows, self.weights) if weights is None else weights, file_rows=places)

    def split(self, holdout: float = 0.25, seed: int = 0) -> tuple["Dataset", "Dataset"]:
        """The training and the held-out rows. Groups stay together, and where time matters the latest are held out."""
        return self.parts(Holdout(float(holdout), int(seed), self.examples.splitter.method))

    def parts(self, holdout: Holdout) -> tuple["Dataset", "Dataset"]:
        """The training and the held-out rows of a recorded split."""
        record = holdout if holdout.share else None
        training, held_out = (replace(self.take(*part), holdout=record) for part in self.split_rows(holdout))
        return training, held_out

    def split_rows(self, holdout: Holdout) -> tuple[Part, Part]:
        """Rows that are no examples are on neither side."""
        examples, rows = self.examples, np.flatnonzero(self.is_example)
        if holdout.method.counts and holdout.share:
            parts = divided_holdout(examples.weights, holdout.share, holdout.seed)
            return Part(rows[parts[0].rows], parts[0].weights), Part(rows[parts[1].rows], parts[1].weights)
        if (splitter := examples.splitter).method != holdout.method:
            splitter = splitter_for(examples.table, self._example_ids, self.read_options, holdout.method)
        training, held_out = splitter.holdout(examples.truth, holdout.share, holdout.seed)
        return Part(rows[training]), Part(rows[held_out])

    @cached_property
    def X(self) -> "pd.DataFrame":
        from mlrule_gui.data.to_frames import features_frame  # pandas is slow to import

        return features_frame(self.table)

    @cached_property
    def Y(self) -> "pd.DataFrame | pd.Series":
        """0/1 per label, and NaN in rows whose labels are unknown. With a `target`, one column of classes."""
        from mlrule_gui.data.to_frames import labels_frame

        return labels_frame(self.labels, self.truth, self.known, self.read_options.target)
