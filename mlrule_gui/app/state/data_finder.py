"""Finds and reads a project's data files, which may have moved, changed or gone. This runs in a worker."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from mlrule_gui.app.state import sources
from mlrule_gui.app.state.new_file import NewFile
from mlrule_gui.app.state.rows import HoldoutChoice, Split
from mlrule_gui.app.state.saving import fingerprints, source_of
from mlrule_gui.data import load
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.samples import SAMPLES
from mlrule_gui.engine.learning import Control
from mlrule_gui.errors import InputError
from mlrule_gui.export.project_file import SavedFile, SavedSource
from mlrule_gui.run import Run

T = TypeVar("T")


class DataFinder:
    """Reads each source once, from the first likely place that holds the same rows."""

    def __init__(self, folder: Path | None, control: Control, open_splits: Iterable[Split] = ()) -> None:
        """`open_splits` are at hand, and need not be read again."""
        self._folder, self._control = folder, control
        self._known: list[tuple[SavedSource | None, Split | None]] = [(source_of(s, folder), s) for s in open_splits]
        self.remarks: dict[str, str] = {}  # one per file

    def split(self, source: SavedSource) -> Split | None:
        for known, split in self._known:
            if known == source:
                return split
        self._known.append((source, split := self._read(source)))
        return split

    def for_new_runs(self, source: SavedSource) -> Split | None:
        return (split := self.split(source)) and sources.for_new_runs(split, self._control)

    def rows_for(self, run: Run, source: SavedSource) -> Split | None:
        """Where the file has changed, all its rows count as merely loaded: none is known to be held out any more."""
        split = self.split(source) if source.training else None
        if split and sources.learned_from(run, split):
            return split
        path = split.dataset.path if split else next(self._candidate_paths(source), None)
        if not path:
            self.remarks.setdefault(source.path, _missing_message(source))
            return None
        try:
            found = sources.split_for(run, path, self._control)
        except InputError as error:
            self.remarks[source.path] = f"{path.name} has changed, and no longer suits every run. {error}"
            return None
        if not (found.training or found.held_out):
            self.remarks[source.path] = f"{path.name} has changed, and no longer has the labels of every run."
            return None
        if not source.training and fingerprints(found)[1] != source.held_out:
            self.remarks.setdefault(source.path, f"{path.name} has changed since you saved, so the scores may differ.")
        return found

    def compared(self, file: SavedFile) -> Dataset | None:
        def read(path: Path) -> tuple[Dataset, str]:
            dataset = load.read(path, file.read_options.as_saved(), self._control)
            return dataset, dataset.examples.fingerprint

        return self._read_file(file, read, "added for comparing learners")

    def new_file(self, file: SavedFile, runs: list[Run]) -> NewFile | None:
        """`runs` have the schema that the file was read for. Some may test a column that it lacks."""

        def read(path: Path) -> tuple[NewFile, str]:
            errors = []
            for run in runs:
                try:
                    found = NewFile.read(run, path, file.read_options, self._control)
                    return found, found.fingerprint
                except InputError as error:
                    errors.append(error)
            raise errors[0]

        return self._read_file(file, read, "opened to predict")

    def _read_file(self, file: SavedFile, read: Callable[[Path], tuple[T, str]], purpose: str) -> T | None:
        """`read` gives the file's content and its fingerprint."""
        subject = f"{_name(file)}, which you {purpose},"
        changed, remark = None, f"{subject} is no longer at {file.path}."
        for path in self._candidate_paths(file):
            try:
                found, fingerprint = read(path)
            except InputError as error:
                remark = remark if changed else f"{subject} cannot be read as it was when you saved. {error}"
                continue
            if fingerprint == file.fingerprint:
                return found
            if not changed:
                changed, remark = found, f"{subject} has changed since you saved. It is open as it is now."
        self.remarks[subject + file.path] = remark
        return changed

    def _candidate_paths(self, source: SavedSource | SavedFile) -> Iterator[Path]:
        name, folder = _name(source), self._folder
        nearby = [folder / source.relative_path, folder / name] if folder else []
        samples = [Path(str(sample.path)) for sample in SAMPLES if Path(str(sample.path)).name == name]
        paths = [*nearby[:1], Path(source.path), *nearby[1:], *samples]
        yield from dict.fromkeys(path.resolve() for path in paths if os.path.isfile(path))  # noqa: PTH113 - never raises

    def _read(self, source: SavedSource) -> Split | None:
        other_test = next(self._candidate_paths(source.other_test_file), None) if source.other_test_file else None
        changed, remark = None, _missing_message(source)
        for path in self._candidate_paths(source):
            test_path = load.test_file_beside(path) if source.test_file else other_test
            holdout = HoldoutChoice(test_path, source.share, source.seed, source.method)
            try:
                dataset = load.read(path, source.read_options.as_saved(), self._control)
                split = sources.split_dataset(dataset, holdout, self._control)
            except InputError as error:
                remark = remark if changed else f"{path.name} cannot be read as it was when you saved. {error}"
                continue
            if fingerprints(split) == (source.training, source.held_out):
                if path != Path(source.path):
                    self.remarks[source.path] = f"{path.name} has moved to {path.parent}. Its rows are the same."
                return split
            if not changed:
                changed, remark = split, _change_message(source, split)
        self.remarks[source.path] = remark
        return changed


def _name(source: SavedSource | SavedFile) -> str:
    return PureWindowsPath(source.path).name  # it knows both kinds of slash


def _missing_message(source: SavedSource) -> str:
    return f"{_name(source)} is no longer at {source.path}. The runs are unharmed, but have no rows until it is found."


def _change_message(source: SavedSource, split: Split) -> str:
    name, rows = _name(source), len(split.dataset)
    test_file = _name(source.other_test_file) if source.other_test_file else f"The test file beside {name}"
    if fingerprints(split)[0] == source.training:
        return f"{test_file} has changed since you saved, so the held-out scores may differ."
    if (source.test_file or source.other_test_file) and not split.holdout.test_path and rows == source.rows:
        return f"{test_file} is gone or unreadable, so its runs have no held-out rows."
    how = f"it had {source.rows:,} rows and now has {rows:,}" if rows != source.rows else "some values differ"
    return (
        f"{name} has changed since you saved: {how}. The rules are as you left them. They are scored on all its "
        "rows, some of which they were learned from, so learn again for a fair score."
    )
