"""The project file: versioned JSON with the runs, their results, the lab's examples and where the data lies."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec.structs import replace

from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.evaluation.results import Comparison
from mlrule_gui.engine.lab.examples import LabWork
from mlrule_gui.engine.learners import AnySettings
from mlrule_gui.engine.splits.splitter import SplitMethod
from mlrule_gui.errors import InputError, error_prefix
from mlrule_gui.export import atomic
from mlrule_gui.export.model_file import Header, decode_versioned, from_version_1
from mlrule_gui.export.validation import check_run
from mlrule_gui.run import Run

FORMAT = "mlrule-project"
VERSION = 2

_Index = Annotated[int, msgspec.Meta(ge=0)]
_Path = Annotated[str, msgspec.Meta(max_length=32_767, pattern=r"^[^\x00]*$")]


class SavedFile(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A data file that is used whole: to score or compare learners on, or to be predicted."""

    path: _Path
    relative_path: _Path
    read_options: ReadOptions = msgspec.field(name="reading")
    fingerprint: str  # of its rows
    run: _Index | None = None  # a run that predicts it


class SavedSource(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A data file, how it was read and divided, and enough to tell whether it has changed."""

    path: _Path
    relative_path: _Path  # from the project's folder, with forward slashes; empty if there is no relative path
    read_options: ReadOptions = msgspec.field(name="reading")
    test_file: bool  # the held-out rows are those of the test file beside it
    share: Annotated[float, msgspec.Meta(ge=0, lt=1)]
    seed: Annotated[int, msgspec.Meta(ge=0, le=2**32 - 1)]
    rows: _Index
    training: str  # the fingerprint of the training rows; empty where a model was only tried on the file
    held_out: str
    method: SplitMethod = SplitMethod()  # by which the share was chosen
    other_test_file: SavedFile | None = None


class SavedRun(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    run: Run
    source: _Index | None = None
    learned: Run | None = None  # the run before its first edit
    edits: tuple[str, ...] = ()
    guided: bool = False  # held-out rows guided an edit
    guided_by: str = ""  # the fingerprint of a new file that guided one
    before_update: Run | None = None  # the run before it was updated on that file
    counted: bool = True  # the rules' counts are up to date
    imitates: _Index | None = None
    curves: dict[str, tuple[tuple[float, float], ...]] = {}


class Evaluation(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The results of cross-validating a run's settings or, without `settings`, of comparing learners."""

    comparison: Comparison
    fingerprints: tuple[str, ...]  # per data set, of the rows that were cross-validated
    settings: AnySettings | None = None
    training: str = ""  # the fingerprint of the run's training rows


class Project(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Sources and runs refer to each other by position."""

    sources: tuple[SavedSource, ...] = ()
    source: _Index | None = None  # what the next run learns from
    runs: tuple[SavedRun, ...] = ()
    current: _Index | None = None
    evaluations: tuple[Evaluation, ...] = ()
    compared: tuple[SavedFile, ...] = ()  # further data sets to compare learners on
    new_files: tuple[SavedFile, ...] = ()
    lab: LabWork = LabWork()
    fixed_columns: tuple[str, ...] = ()  # those that "Smallest change" must leave alone


class _ProjectFile(Header, forbid_unknown_fields=True):
    project: Project


def save_project(project: Project, path: str | Path) -> None:
    chunks = _encoded_chunks(project)
    with atomic.writing(path) as file:
        file.writelines(chunks)


def _encoded_chunks(project: Project) -> list[bytes]:
    """The file, run by run: encoding or joining all at once would hold the GIL long enough to stall the window.

    It refuses what could not be read back.
    """
    _check(project)
    gap = b"\0"  # JSON never holds this byte
    frame = _ProjectFile(FORMAT, VERSION, replace(project, runs=[msgspec.Raw(gap)]))
    try:
        start, end = msgspec.json.encode(frame).split(gap)
        runs = [piece for saved in project.runs for piece in (b",", msgspec.json.encode(saved))]
        return [start, *runs[1:], end, b"\n"]
    except UnicodeError as error:
        raise InputError(f"A project cannot hold this name, which is no valid text: {error.args[1]!a}.") from None


def decode_project(content: bytes, name: str = "The file") -> Project:
    file = decode_versioned(content, _ProjectFile, name, format=FORMAT, version=VERSION, what="project")
    project = _from_version_1(file.project) if file.version == 1 else file.project
    with error_prefix(f"{name} is damaged."):
        _check(project)
    return project


def _from_version_1(project: Project) -> Project:
    runs = tuple(
        replace(saved, run=from_version_1(saved.run), learned=saved.learned and from_version_1(saved.learned))
        for saved in project.runs
    )
    return replace(project, sources=tuple(map(from_version_1, project.sources)), runs=runs)


def _check(project: Project) -> None:
    for index, among, what in _references(project):
        if index is not None and index >= among:
            raise InputError(f"It refers to {what} that it does not hold.")
    for saved in project.runs:
        with error_prefix(f"Run '{saved.name}':"):
            _check_saved(saved)
    for evaluation in project.evaluations:
        _check_evaluation(evaluation)
    project.lab.check()


def _references(project: Project) -> Iterator[tuple[int | None, int, str]]:
    yield project.source, len(project.sources), "a data file"
    yield project.current, len(project.runs), "a run"
    for saved in project.runs:
        yield saved.source, len(project.sources), "a data file"
        yield saved.imitates, len(project.runs), "a run"
    for file in project.new_files:
        yield file.run, len(project.runs), "a run"


def _check_saved(saved: SavedRun) -> None:
    check_run(saved.run)
    for earlier in filter(None, (saved.learned, saved.before_update)):
        check_run(earlier)
        now, then = (
            (type(model), [(column.name, column.kind) for column in model.columns], model.labels)
            for model in (saved.run.model, earlier.model)
        )
        if now != then:
            raise InputError("Its edited list and the list as learned are for different data.")
    if not all(math.isfinite(value) for points in saved.curves.values() for point in points for value in point):
        raise InputError("A curve has a point that is not a finite number.")


def _check_evaluation(evaluation: Evaluation) -> None:
    plan = evaluation.comparison
    requirements = (
        all(names and len(set(names)) == len(names) for names in (plan.datasets, plan.learners)),
        2 <= plan.folds < 2**31 and 1 <= plan.repeats < 2**31 and 0 <= plan.seed < 2**32,
        len(evaluation.fingerprints) == len(plan.datasets) == len(plan.methods),
        evaluation.settings is None or (len(plan.datasets), len(plan.learners)) == (1, 2),  # the run and a baseline
    )
    if not all(requirements):
        raise InputError("It has results of a cross-validation or comparison that cannot have been run.")
    for result in plan.results:
        if result.dataset not in plan.datasets or result.learner not in plan.learners:
            raise InputError(f"It has a result of '{result.learner}' on '{result.dataset}' that was not planned.")
        if not all(abs(value) < 2**63 for value in (result.size, *result.measures.values())):
            raise InputError(f"A result of '{result.learner}' on '{result.dataset}' is out of range.")
