"""A project as a document's content. This runs in a worker."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from mlrule_gui.app.state.content import Content
from mlrule_gui.app.state.data_finder import DataFinder
from mlrule_gui.app.state.new_file import same_schema
from mlrule_gui.app.state.runs import NamedRun, new_key
from mlrule_gui.app.state.saving import LostSources
from mlrule_gui.app.state.versions import Version
from mlrule_gui.engine.lab.examples import LabWork
from mlrule_gui.engine.learning import Control
from mlrule_gui.export.project_file import Project


class Restored(NamedTuple):
    content: Content
    lost: LostSources
    remarks: list[str]  # what the user should know about the data


def from_project(project: Project, folder: Path | None, control: Control) -> Restored:
    return _restore(project, DataFinder(folder, control), {})


def additions(project: Project, known: Version, own: Content, folder: Path, control: Control) -> Restored:
    """What others have added to or changed in a project since the `known` version, which `own` has grown from."""
    keys = {run.name: run.key for run in own.runs}
    skipped = {index: keys.get(saved.name) for index, saved in enumerate(project.runs) if known.has_run(saved)}
    open_paths = {str(dataset.path) for dataset in own.compared}
    added = structs.replace(
        project,
        source=None,
        evaluations=tuple(found for found in project.evaluations if not known.has(found)),
        lab=LabWork(tuple(example for example in project.lab.examples if not known.has(example))),
        compared=tuple(file for file in project.compared if file.path not in open_paths),
    )
    splits = dict.fromkeys(split for split in (own.split, *(run.split for run in own.runs)) if split)
    return _restore(added, DataFinder(folder, control, splits), skipped)


def relocated(content: Content, lost: LostSources, path: Path, control: Control) -> Restored:
    """The parts of the content whose data was lost, with their rows read from `path`."""
    finder = DataFinder(None, control)
    moved = {key: structs.replace(source, path=str(path.resolve()), relative_path="") for key, source in lost.items()}
    split = finder.for_new_runs(moved[None]) if None in moved else None
    runs = [replace(run, split=finder.rows_for(run.run, moved[run.key])) for run in content.runs if run.key in moved]
    found = {None: split} | {run.key: run.split for run in runs}
    still_lost = {key: source for key, source in lost.items() if not found[key]}
    return Restored(Content(split, tuple(runs)), still_lost, list(finder.remarks.values()))


def _restore(project: Project, finder: DataFinder, skipped: Mapping[int, int | None]) -> Restored:
    """`skipped` has the places of runs to leave out, each with the key of the open run that stands for it."""
    keys = [skipped.get(index) or new_key() for index in range(len(project.runs))]
    lost: LostSources = {}
    split = None
    if project.source is not None and not (split := finder.for_new_runs(project.sources[project.source])):
        lost[None] = project.sources[project.source]
    runs = []
    for index, (key, saved) in enumerate(zip(keys, project.runs, strict=True)):
        if index in skipped:
            continue
        rows = None
        if saved.source is not None and not (rows := finder.rows_for(saved.run, project.sources[saved.source])):
            lost[key] = project.sources[saved.source]
        imitates = None if saved.imitates is None else keys[saved.imitates]
        history = saved.learned, saved.edits, saved.guided, imitates, saved.curves
        run = NamedRun(key, saved.name, saved.run, rows, *history, counted=saved.counted)
        runs.append(replace(run, guided_by=saved.guided_by, before_update=saved.before_update))
    new_files = []
    for file in project.new_files:
        if file.run is not None:
            suited = [saved.run for saved in project.runs if same_schema(saved.run, project.runs[file.run].run)]
            new_files.append(finder.new_file(file, suited))
    content = Content(
        split=split,
        runs=tuple(runs),
        current=keys[project.current] if project.current is not None else max(keys, default=None),
        evaluations=project.evaluations,
        compared=tuple(filter(None, map(finder.compared, project.compared))),
        new_files=tuple(filter(None, new_files)),
        lab=project.lab,
        fixed_columns=project.fixed_columns,
    )
    return Restored(content, lost, list(finder.remarks.values()))
