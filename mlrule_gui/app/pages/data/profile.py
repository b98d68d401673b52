"""The statistics of a data set that take a pass over its rows. They are computed in a worker."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from mlrule_gui.app.state.rows import Split
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.read_options import Kind
from mlrule_gui.engine.analysis.summary import Summary, summarise
from mlrule_gui.engine.table import Table

USES = ("training", "held-out", "both", "left out")


class FileColumn(NamedTuple):
    name: str
    role: str  # a key of `ROLES`
    kind: Kind | None = None  # of a feature
    missing: int = 0


class DataProfile(NamedTuple):
    split: Split
    summary: Summary
    columns: list[FileColumn]
    uses: np.ndarray  # per row, its position in `USES`


def profile_data(split: Split) -> DataProfile:
    dataset = split.dataset
    uses = np.full(len(dataset), USES.index("left out"), dtype=np.int8)
    for use, rows in enumerate((split.training, split.held_out)):
        if rows and rows.dataset is dataset:
            uses[rows.index] = np.where(uses[rows.index] == USES.index("training"), USES.index("both"), use)
    groups = {dataset.read_options.group, *(split.holdout.method.groups if split.holdout.method else ())}
    return DataProfile(split, summarise(dataset.examples), _columns(dataset, groups), uses)


def _columns(dataset: Dataset, groups: Collection[str | None]) -> list[FileColumn]:
    """What is predicted comes first, since a wide table would bury it."""
    options, table = dataset.read_options, dataset.table
    ids = options.ids or ()
    single = [FileColumn(name, role) for name, role in ((options.tags, "tags"), (options.target, "target")) if name]
    shown_only = (name for name in dataset.passed if name not in (*ids, options.weight) and name not in table.index)
    features = zip(table.columns, _missing(table), strict=True)
    return [
        *(FileColumn(name, "group" if name in groups else "id") for name in ids),
        *(single or (FileColumn(name, "label") for name in dataset.labels)),
        *([FileColumn(options.weight, "weight")] if options.weight else []),
        *(FileColumn(feature.name, "feature", feature.kind, missing) for feature, missing in features),
        *(FileColumn(name, "feature", "text") for name in shown_only),
        *(FileColumn(name, "ignore") for name in options.ignore),
    ]


def _missing(table: Table) -> list[int]:
    matrix = table.matrix
    if isinstance(matrix, np.ndarray):
        return [int(np.count_nonzero(np.isnan(values))) for values in matrix.T]
    return np.bincount(matrix.indices[np.isnan(matrix.data)], minlength=len(table.columns)).tolist()
