"""A document's content as a project. This runs in a worker."""

import math
import os
from contextlib import suppress
from pathlib import Path

from mlrule_gui.app.state.content import Content
from mlrule_gui.app.state.rows import Split
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.splits.splitter import SplitMethod
from mlrule_gui.engine.table import Examples
from mlrule_gui.export.project_file import Project, SavedFile, SavedRun, SavedSource

LostSources = dict[int | None, SavedSource]
"""The data that could not be read, by the run's key. None stands for the document's own data."""


def to_project(content: Content, lost: LostSources, folder: Path | None) -> Project:
    """`folder` is where the project will lie. What belongs to removed runs alone is left out."""
    listed: list[SavedSource] = []
    indices = {run.key: index for index, run in enumerate(content.runs)}

    def position_of(split: Split | None, key: int | None) -> int | None:
        source = source_of(split, folder) if split else lost.get(key)
        if source and source not in listed:
            listed.append(source)
        return listed.index(source) if source else None

    def saved(run: NamedRun) -> SavedRun:
        return SavedRun(
            name=run.name,
            run=run.run,
            source=position_of(run.split, run.key),
            learned=run.learned,
            edits=run.edits,
            guided=run.guided,
            guided_by=run.guided_by,
            before_update=run.before_update,
            counted=run.counted,
            imitates=indices.get(run.imitates or 0),
            curves={
                name: tuple((float(x), float(y)) for x, y in points if math.isfinite(x + y))
                for name, points in run.curves.items()
            },
        )

    def saved_file(path: Path, options: ReadOptions, examples: Examples, run: int | None = None) -> SavedFile:
        return SavedFile(str(path), _relative(path, folder), options, examples.fingerprint, run)

    source, runs = position_of(content.split, None), tuple(map(saved, content.runs))
    in_use = {id(evaluation) for run in (None, *content.runs) for evaluation in content.evaluations_of(run)}
    new_files = []
    for file in content.new_files:
        suited = [index for index, run in enumerate(content.runs) if file.suits(run.run)]
        if suited and (path := file.rows.dataset.path):
            new_files.append(saved_file(path, file.options, file.rows.examples, suited[0]))
    return Project(
        sources=tuple(listed),
        source=source,
        runs=runs,
        current=indices.get(content.current or 0),
        evaluations=tuple(evaluation for evaluation in content.evaluations if id(evaluation) in in_use),
        compared=tuple(
            saved_file(data.path, data.read_options, data.examples) for data in content.compared if data.path
        ),
        new_files=tuple(new_files),
        lab=content.lab,
        fixed_columns=content.fixed_columns,
    )


def source_of(split: Split, folder: Path | None) -> SavedSource | None:
    if not (path := split.dataset.path):
        return None
    (test_path, share, seed, method), dataset = split.holdout, split.dataset
    beside = test_path is not None and test_path == split.test_beside
    test = None
    if test_path and split.held_out and not beside:
        test = SavedFile(
            str(test_path), _relative(test_path, folder), ReadOptions(), split.held_out.examples.fingerprint
        )
    training, held_out = fingerprints(split)
    file = str(path), _relative(path, folder), dataset.read_options
    return SavedSource(*file, beside, share, seed, len(dataset), training, held_out, method or SplitMethod(), test)


def fingerprints(split: Split) -> tuple[str, str]:
    training, held_out = (rows.examples.fingerprint if rows else "" for rows in (split.training, split.held_out))
    return training, held_out


def _relative(path: Path, folder: Path | None) -> str:
    with suppress(ValueError):  # it lies on another drive
        if folder:
            return Path(os.path.relpath(path, folder.resolve())).as_posix()
    return ""
