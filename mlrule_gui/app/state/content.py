"""The work in a window, as one immutable value: what a project file holds. It is safe to hand to a worker."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.engine.lab.examples import LabWork

if TYPE_CHECKING:
    from mlrule_gui.app.state.new_file import NewFile
    from mlrule_gui.app.state.rows import Split
    from mlrule_gui.data.dataset import Dataset
    from mlrule_gui.export.project_file import Evaluation


@dataclass(frozen=True, eq=False)
class Content:
    split: Split | None = None  # what the next run will learn from; earlier runs keep their own
    runs: tuple[NamedRun, ...] = ()  # oldest first
    current: int | None = None  # the key of the run that the pages show
    evaluations: tuple[Evaluation, ...] = ()  # the results of cross-validations and comparisons
    compared: tuple[Dataset, ...] = ()  # further data sets to compare learners on
    new_files: tuple[NewFile, ...] = ()  # files that were opened to predict or to check
    lab: LabWork = field(default_factory=LabWork)
    fixed_columns: tuple[str, ...] = ()  # those that "Smallest change" must leave alone

    @property
    def run(self) -> NamedRun | None:
        return self.find(self.current)

    def find(self, key: int | None) -> NamedRun | None:
        return next((run for run in self.runs if run.key == key), None)

    def free_name(self, name: str, reserved: Collection[str] = ()) -> str:
        """The name, with a number added if a run has it already."""
        taken = {*reserved, *(run.name for run in self.runs)}
        return next(free for n in count(1) if (free := name if n == 1 else f"{name} {n}") not in taken)

    def evaluations_of(self, run: NamedRun | None) -> list[Evaluation]:
        """The cross-validations of a run's settings and data or, for None, the comparisons of learners."""
        subject = (run.run.settings, run.run.fingerprint) if run else (None, "")
        return [found for found in self.evaluations if (found.settings, found.training) == subject]

    def new_file_for(self, run: NamedRun) -> NewFile | None:
        return next((file for file in self.new_files if file.suits(run.run)), None)

    def with_its_new_file(self, run: NamedRun) -> NamedRun:
        file = self.new_file_for(run)
        return run if file is run.new_file else replace(run, new_file=file)

    def data_files(self) -> set[Path | None]:
        """The files that the rows came from."""
        splits = [split for split in (self.split, *(run.split for run in self.runs)) if split]
        others = [*self.compared, *(file.rows.dataset for file in self.new_files)]
        paths = {path for split in splits for path in (split.dataset.path, split.holdout.test_path)}
        return paths | {dataset.path for dataset in others}
