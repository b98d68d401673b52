"""Reads files in the background, and signals the result to the document. A failure changes nothing."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal, SignalInstance

from mlrule_gui.app.state.changes import Notice
from mlrule_gui.app.state.content import Content
from mlrule_gui.app.state.rows import HoldoutChoice, Split
from mlrule_gui.app.state.runs import NamedRun, new_key
from mlrule_gui.app.worker import Worker
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.learning import Control

T = TypeVar("T")
Then = Callable[[], object] | None
Failed = Callable[[Exception], object] | None
Confirm = Callable[[Callable[[], object]], object]
"""Gets the call that replaces the open work with a file that has been read. It may ask the user before making it."""


def without_asking(step: Callable[[], object]) -> None:
    step()


class Loading(QObject):
    data_opened = Signal(Split)
    split_changed = Signal(Split)
    model_opened = Signal(NamedRun)
    data_attached = Signal(int, Split, object)  # a run's key, its rows, and the split for later runs if there is one
    found_unlabelled = Signal(object)  # the path of a file that was to be attached, and can only be predicted
    found_faulty_rules = Signal(str)  # the text of a file, for the user to mend
    abandoned = Signal()  # the data stays as it was
    noticed = Signal(Notice)
    failed = Signal(object)
    status_changed = Signal()

    def __init__(self, parent: QObject, content: Callable[[], Content]) -> None:
        super().__init__(parent)
        self.message = ""
        self._content = content
        self._worker = Worker(self, self.failed.emit)
        self._worker.busy_changed.connect(self.status_changed)

    @property
    def active(self) -> bool:
        return self._worker.busy

    def run(
        self, message: str, work: Callable[[Control], T], done: Callable[[T], object], failed: Failed = None
    ) -> None:
        self.message = message
        self._worker.compute(work, done, failed)
        self.status_changed.emit()

    def cancel(self) -> None:
        self._worker.cancel()

    def abort(self) -> None:
        """Cancel because the user asked to, and tell the controls to show the old data again."""
        if self.active:
            self.cancel()
            self.abandoned.emit()

    def open_data(
        self,
        path: Path,
        options: ReadOptions | None = None,
        then: Then = None,
        failed: Failed = None,
        confirm: Confirm = without_asking,
    ) -> None:
        """Start afresh with a data file."""
        self.run(
            f"Reading {path.name}…",
            lambda control: _sources().read_split(path, options, None, control),
            lambda split: confirm(lambda: self._report(self.data_opened, split, then)),
            failed,
        )

    def set_read_options(self, options: ReadOptions, then: Then = None, failed: Failed = None) -> None:
        """Read the file again with other roles or types. Earlier runs keep the data that they were learned from."""
        if (old := self._content().split) and (path := old.dataset.path):
            self.run(
                f"Reading {path.name}…",
                lambda control: _sources().read_split(path, options, old.holdout._replace(method=None), control),
                lambda split: self._report(self.split_changed, split, then),
                failed or self._abandon,
            )

    def set_holdout(self, holdout: HoldoutChoice) -> None:
        if old := self._content().split:
            self.run(
                "Splitting the rows…",
                lambda control: _sources().split_dataset(old.dataset, holdout, control),
                lambda split: self._report(self.split_changed, split, None),
                self._abandon,
            )

    def open_model(self, path: Path, then: Then = None) -> None:
        """Add a model file's run, on the open data if that suits it."""
        split = self._content().split

        def done(found: tuple[Any, Split | None, str]) -> None:
            run, own_split, remark = found
            self.model_opened.emit(NamedRun(new_key(), self._content().free_name(path.stem), run, own_split))
            self._conclude(then, remark)

        self.run(f"Reading {path.name}…", lambda control: _sources().read_model(path, split, control), done)

    def start_list(self, then: Then = None, path: Path | None = None) -> None:
        """Add a run on the open data, with the rules of a file or with none yet."""

        def done(found: tuple[Any, str]) -> None:
            (run, faulty_text), name = found, path.stem if path else "Written by hand"
            self.model_opened.emit(NamedRun(new_key(), self._content().free_name(name), run, split))
            self._conclude(then, "")
            if faulty_text:
                self.found_faulty_rules.emit(faulty_text)

        if (split := self._content().split) and split.training:
            self.run("Starting a list…", lambda _: _sources().written_run(split, path), done)

    def attach(self, path: Path) -> None:
        """Give the current run, which was opened without its rows, a data file."""
        named = self._content().run
        if not named or named.live:
            return

        def done(found: tuple[Split, Split | None]) -> None:
            split, for_learning = found
            if split.training or split.held_out:
                self.data_attached.emit(named.key, split, for_learning)
            else:
                self.found_unlabelled.emit(path)

        self.run(f"Reading {path.name}…", lambda control: _sources().attach(named.run, path, control), done)

    def _report(self, signal: SignalInstance, split: Split, then: Then) -> None:
        signal.emit(split)
        self._conclude(then, split.remark, lambda: self._content().split is split)

    def _conclude(self, then: Then, remark: str, applies: Callable[[], object] | None = None) -> None:
        if then:
            then()
        if remark:
            self.noticed.emit(Notice(remark, "warning", applies=applies))

    def _abandon(self, error: Exception) -> None:
        self.abandoned.emit()
        self.failed.emit(error)


def _sources() -> Any:
    """Imported in the worker, since the readers are slow to import."""
    return import_module("mlrule_gui.app.state.sources")
