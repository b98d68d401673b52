"""A file of new rows, read for a run to predict."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mlrule_gui.app.state.rows import Rows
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

    @classmethod
    def read(cls, run: Run, path: Path, options: ReadOptions, control: Control) -> "NewFile":
        """This runs in a worker."""
        from mlrule_gui.export.predictions import read_rows

        data = read_rows(run, path.resolve(), options, control)
        if not len(data):
            raise InputError(f"{path.name} has no rows.")
        examples = Examples(data.table, data.labels, data.truth, run.model.exclusive)
        return cls(run, options, Rows("new", data, np.arange(len(data)), examples))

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
