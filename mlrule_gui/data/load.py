"""A file to a Dataset."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from mlrule_gui.data.cells import listed
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.formats import open_source, unpacked_name
from mlrule_gui.data.label_candidates import LabelsNeeded, find_candidates
from mlrule_gui.data.labels import read_labels
from mlrule_gui.data.layout import keep_data_rows, merge_rows, with_tag_layout
from mlrule_gui.data.new_rows import read_for_model
from mlrule_gui.data.preview import Preview, preview, preview_rows
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.roles import checked, has_label_choice, resolved, with_declared_labels
from mlrule_gui.data.training_rows import dataset_of
from mlrule_gui.data.watching import Stopped, opening, poll, watcher
from mlrule_gui.engine.learning import Control
from mlrule_gui.errors import InputError

__all__ = [
    "LabelsNeeded",
    "Preview",
    "Stopped",
    "load_dataset",
    "preview",
    "read",
    "read_for_model",
    "test_file_beside",
]


def load_dataset(
    path: str | Path,
    labels: Sequence[str] | None = None,
    tags: str | None = None,
    target: str | None = None,
    ids: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    *,
    group: str | None = None,
    time: str | None = None,
    weight: str | None = None,
    **options: Any,
) -> Dataset:
    """Read a CSV, TSV, Excel, Parquet or ARFF file.

    Name the labels with one of `labels` (yes/no columns), `tags` (a column that lists them) and `target` (a class
    column); an ARFF file may name its own. `ids` are shown, and `ignore` is not learned from. Splits keep the rows of
    one `group`, such as a customer, on one side, and hold out the latest rows by `time`. A `weight` column says how
    many rows each row counts as. The `options` are the other choices of `ReadOptions`, such as `kinds`, `separator`,
    `decimal`, `header_row`, `header_rows`, `sheet` and `merge_by`.
    """
    options |= {"ids": ids, "ignore": ignore, "group": group, "time": time, "weight": weight}
    return read(path, checked(options | {"labels": labels, "tags": tags, "target": target}))


def read(
    path: str | Path, options: ReadOptions | None = None, control: Control | None = None, *, need_labels: bool = True
) -> Dataset:
    """Raises `Stopped` if the control stops. Without `need_labels`, a file whose labels nobody names has none."""
    with opening(path) as path:
        options = checked(asdict(options or ReadOptions()))
        source = open_source(path, options, options.label_columns)
        options = with_declared_labels(resolved(options, source), source)
        if need_labels and not has_label_choice(options):
            source.load(lambda rows: poll(control), preview_rows(source))
            keep_data_rows(source, options)
            raise LabelsNeeded(path.name, find_candidates(source, options))
        features = len(source.names) - len({*options.label_columns, *options.ignore, *(options.ids or ())})
        source.load(watcher(source, features, len(options.labels or ()), control))
        keep_data_rows(source, options)
        options = with_tag_layout(options, source)
        merge_rows(source, options)
        found = read_labels(source, options, control)
        if (options.tags or options.target) and not found.names:
            raise InputError(f"{path.name}: the column {listed(options.label_columns)} is empty, so it has no labels.")
        return dataset_of(source, options, found, control)


def test_file_beside(path: str | Path) -> Path | None:
    """The NAME-test file that lies beside NAME-train."""
    path = Path(path)
    words = {"train": "test", "Train": "Test", "TRAIN": "TEST"}
    stem = unpacked_name(path).stem
    other_stem = re.sub(r"(?<![^-_. ])(train|Train|TRAIN)$", lambda match: words[match[1]], stem)
    other = path.with_name(other_stem + path.name.removeprefix(stem))
    return other if other_stem != stem and other.is_file() else None


test_file_beside.__test__ = False  # type: ignore[attr-defined] # pytest would collect it wherever it is imported
