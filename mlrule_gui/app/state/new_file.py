"""A file of new rows, read for a run to predict or to be checked on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mlrule_gui.app.state.rows import NEW, Rows
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.table import Column, Examples
from mlrule_gui.errors import InputError
from mlrule_gui.run import Run


@dataclass(frozen=True, eq=False)
class NewFile:
    run: Run  # that it was read for
    options: ReadOptions  # the user's choices for this file, such as its sheet
    rows: Rows  # all of them, also those without known labels
    labelled: Rows | None  # those that can be scored
    fingerprint: str

    @classmethod
    def read(cls, run: Run, path: Path, options: ReadOptions, control: Control) -> "NewFile":
        """This runs in a worker."""
        from mlrule_gui.export.predictions import read_rows

        data = read_rows(run, path.resolve(), options, control)
        if not len(data):
            raise InputError(f"{path.name} has no rows.")
        labelled = Rows.of(NEW, data, origin=f"from {path.name}") or None
        if labelled and len(labelled) == len(data) and data.weights is None:
            rows = labelled
        else:
            examples = Examples(data.table, data.labels, data.truth, run.model.exclusive)
            rows = Rows(NEW, data, np.arange(len(data)), examples)
        return cls(run, options, rows, labelled, rows.examples.fingerprint)

    def suits(self, run: Run) -> bool:
        return same_schema(run, self.run)


def same_schema(one: Run, other: Run) -> bool:
    """Whether a file that was read for one run suits the other too."""
    schemas = [
        (len(run.model.columns), run.model.labels, run.model.exclusive, run.read_options) for run in (one, other)
    ]
    return schemas[0] == schemas[1] and all(map(_read_alike, one.model.columns, other.model.columns))


def _read_alike(one: Column, other: Column) -> bool:
    """A column that names no categories is read with the file's own."""
    return one == other or ((one.name, one.kind) == (other.name, other.kind) and not (one.values and other.values))
