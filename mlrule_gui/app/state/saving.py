"""A document's content to a project and back, finding data that has moved or changed. This runs in a worker."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from msgspec.structs import replace

from mlrule_gui.app.state import sources
from mlrule_gui.app.state.project import Content
from mlrule_gui.app.state.rows import Holdout, Split
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.data.samples import SAMPLES
from mlrule_gui.engine.learning import Control
from mlrule_gui.errors import InputError
from mlrule_gui.export.project_file import Project, SavedRun, Source


def to_project(content: Content, folder: Path | None) -> Project:
    """`folder` is where the project will lie."""
    listed: list[Source] = []
    places = {run.key: place for place, run in enumerate(content.runs)}

    def place_of(split: Split | None, key: int | None) -> int | None:
        source = _source_of(split, folder) if split else content.lost.get(key)
        if source and source not in listed:
            listed.append(source)
        return listed.index(source) if source else None

    def saved(run: NamedRun) -> SavedRun:
        return SavedRun(
            name=run.name,
            run=run.run,
            source=place_of(run.split, run.key),
            learned=run.learned,
            edits=run.edits,
            guided=run.guided,
            counted=run.counted,
            imitates=places.get(run.imitates or 0),
            curves={
                name: tuple((float(x), float(y)) for x, y in points if math.isfinite(x + y))
                for name, points in run.curves.items()
            },
        )

    source, runs = place_of(content.split, None), tuple(map(saved, content.runs))
    return Project(tuple(listed), source, runs, places.get(content.current or 0))


def relocated(project: Project, old: str, new: Path) -> Project:
    moved = (replace(s, path=str(new.resolve()), relative_path="") if s.path == old else s for s in project.sources)
    return replace(project, sources=tuple(moved))


def from_project(
    project: Project, folder: Path | None, new_key: Callable[[], int], control: Control
) -> tuple[Content, list[str]]:
    """The content, and what the user should know about its data."""
    finder = _Finder(folder, control)
    keys = [new_key() for _ in project.runs]
    lost: dict[int | None, Source] = {}
    split = None
    if project.source is not None and not (split := finder.split(project.sources[project.source])):
        lost[None] = project.sources[project.source]
    runs = []
    for key, saved in zip(keys, project.runs, strict=True):
        rows = None
        if saved.source is not None and not (rows := finder.rows_for(saved, project.sources[saved.source])):
            lost[key] = project.sources[saved.source]
        imitates = None if saved.imitates is None else keys[saved.imitates]
        history = saved.learned, saved.edits, saved.guided, imitates, saved.curves
        runs.append(NamedRun(key, saved.name, saved.run, rows, *history, counted=saved.counted))
    current = keys[project.current] if project.current is not None else max(keys, default=None)
    return Content(split, runs, current, lost), list(finder.remarks.values())


def _source_of(split: Split, folder: Path | None) -> Source | None:
    if not (path := split.dataset.path):
        return None
    relative = ""
    with suppress(ValueError):  # it lies on another drive
        relative = Path(os.path.relpath(path, folder.resolve())).as_posix() if folder else ""
    test_file, share, seed = split.holdout
    return Source(
        str(path), relative, split.dataset.reading, test_file, share, seed, len(split.dataset), *_prints(split)
    )


def _prints(split: Split) -> tuple[str, str]:
    training, held_out = (rows.examples.fingerprint if rows else "" for rows in (split.training, split.held_out))
    return training, held_out


class _Finder:
    """Reads each source once, from the first likely place that holds the same rows."""

    def __init__(self, folder: Path | None, control: Control) -> None:
        self._folder, self._control = folder, control
        self._splits: dict[int, Split | None] = {}
        self.remarks: dict[str, str] = {}  # by path

    def split(self, source: Source) -> Split | None:
        if id(source) not in self._splits:
            self._splits[id(source)] = self._read(source)
        return self._splits[id(source)]

    def rows_for(self, saved: SavedRun, source: Source) -> Split | None:
        """Where the file has changed, all its rows count as merely loaded: none is known to be held out any more."""
        split = self.split(source) if source.training else None
        if split and sources.learned_from(saved.run, split):
            return split
        path = split.dataset.path if split else next(self._places(source), None)
        if not path:
            self.remarks.setdefault(source.path, _gone(source))
            return None
        try:
            found = sources.split_for(saved.run, path, self._control)
        except InputError as error:
            self.remarks[source.path] = f"{path.name} has changed, and no longer suits every run. {error}"
            return None
        if not (found.training or found.held_out):
            self.remarks[source.path] = f"{path.name} has changed, and no longer has the labels of every run."
            return None
        if not source.training and _prints(found)[1] != source.held_out:
            self.remarks.setdefault(source.path, f"{path.name} has changed since you saved, so the scores may differ.")
        return found

    def _places(self, source: Source) -> Iterator[Path]:
        name, folder = _name(source), self._folder
        nearby = [folder / source.relative_path, folder / name] if folder else []
        samples = [Path(str(sample.path)) for sample in SAMPLES if Path(str(sample.path)).name == name]
        places = [*nearby[:1], Path(source.path), *nearby[1:], *samples]
        yield from dict.fromkeys(path.resolve() for path in places if os.path.isfile(path))  # noqa: PTH113 - never raises

    def _read(self, source: Source) -> Split | None:
        holdout = Holdout(source.test_file, source.share, source.seed)
        changed, remark = None, _gone(source)
        for path in self._places(source):
            try:
                split = sources.read_split(path, source.reading, holdout, self._control)
            except InputError as error:
                remark = remark if changed else f"{path.name} cannot be read as it was when you saved. {error}"
                continue
            if _prints(split) == (source.training, source.held_out):
                if path != Path(source.path):
                    self.remarks[source.path] = f"{path.name} has moved to {path.parent}. Its rows are the same."
                return split
            if not changed:
                changed, remark = split, _difference(source, split)
        self.remarks[source.path] = remark
        return changed


def _name(source: Source) -> str:
    return PureWindowsPath(source.path).name  # it knows both kinds of slash


def _gone(source: Source) -> str:
    return f"{_name(source)} is no longer at {source.path}. The runs are unharmed, but have no rows until it is found."


def _difference(source: Source, split: Split) -> str:
    name, rows = _name(source), len(split.dataset)
    if _prints(split)[0] == source.training:
        return f"The test file beside {name} has changed since you saved, so the held-out scores may differ."
    if source.test_file and not split.holdout.test_file and rows == source.rows:
        return f"The test file beside {name} is gone or unreadable, so its runs have no held-out rows."
    how = f"it had {source.rows:,} rows and now has {rows:,}" if rows != source.rows else "some values differ"
    return (
        f"{name} has changed since you saved: {how}. The rules are as you left them. They are scored on all its "
        "rows, some of which they were learned from, so learn again for a fair score."
    )
