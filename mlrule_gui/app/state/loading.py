"""Opens files for a document, in the background. A file that fails to open changes nothing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from mlrule_gui.app.state.changes import Change, Notice
from mlrule_gui.app.state.history import History
from mlrule_gui.app.state.rows import Holdout, Split
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.worker import Worker
from mlrule_gui.data.reading import Reading

if TYPE_CHECKING:
    from mlrule_gui.app.state.document import Document
    from mlrule_gui.engine.learning import Control

T = TypeVar("T")
Then = Callable[[], object] | None
Failed = Callable[[Exception], object] | None


class Loading:
    def __init__(self, document: Document) -> None:
        self.message = ""
        self._document = document
        self._worker = Worker(document, document.fail)
        self._worker.busy_changed.connect(lambda: document.changed.emit(Change.STATUS))

    @property
    def active(self) -> bool:
        return self._worker.busy

    def run(
        self, message: str, work: Callable[[Control], T], done: Callable[[T], object], failed: Failed = None
    ) -> None:
        self.message = message
        self._worker.compute(work, done, failed)
        self._document.changed.emit(Change.STATUS)

    def cancel(self) -> None:
        self._worker.cancel()

    def give_up(self) -> None:
        """Cancel at the user's wish."""
        if self.active:
            self.cancel()
            self._document.changed.emit(Change.DATA)

    def open_data(self, path: Path, reading: Reading | None = None, then: Then = None, failed: Failed = None) -> None:
        """Start afresh with a data file."""
        done = self._taking(self._document.reset, then)
        self.run(f"Reading {path.name}…", lambda c: _sources().read_split(path, reading, None, c), done, failed)

    def set_reading(self, reading: Reading, then: Then = None, failed: Failed = None) -> None:
        """Read the file again with other roles or types. Earlier runs keep the data that they were learned from."""
        if (split := self._document.split) and (path := split.dataset.path):
            done, holdout = self._taking(self._document.set_split, then), split.holdout
            message = f"Reading {path.name}…"
            self.run(message, lambda c: _sources().read_split(path, reading, holdout, c), done, failed or self._keep)

    def set_holdout(self, holdout: Holdout) -> None:
        if split := self._document.split:
            done = self._taking(self._document.set_split, None)
            self.run("Dividing the rows…", lambda c: _sources().divide(split.dataset, holdout, c), done, self._keep)

    def open_model(self, path: Path, then: Then = None) -> None:
        """Add a model file's run, on the open data if that suits it."""
        document, split = self._document, self._document.split

        def done(found: tuple[Any, Split | None, str]) -> None:
            run, own_split, remark = found
            document.put(NamedRun(document.new_key(), document.free_name(path.stem), run, own_split), show=True)
            if then:
                then()
            if remark:
                document.noticed.emit(Notice(remark, "warning"))

        self.run(f"Reading {path.name}…", lambda control: _sources().read_model(path, split, control), done)

    def attach(self, path: Path) -> None:
        """Give the current run, which was opened without its rows, a data file."""
        document, named = self._document, self._document.run
        if not named or named.live:
            return

        def done(found: tuple[Split, Split | None]) -> None:
            split, for_learning = found
            if not (split.training or split.held_out):
                document.go("predictions", path)
            elif now := document.find(named.key):
                document.history = History()  # its steps hold the run without rows
                if for_learning and not document.split:
                    document.set_split(for_learning)
                document.put(replace(now, split=split), show=True)

        self.run(f"Reading {path.name}…", lambda control: _sources().attach(named.run, path, control), done)

    def _taking(self, take: Callable[[Split], object], then: Then) -> Callable[[Split], None]:
        def done(split: Split) -> None:
            take(split)
            if then:
                then()
            if split.remark:
                self._document.noticed.emit(Notice(split.remark, "warning"))

        return done

    def _keep(self, error: Exception) -> None:
        self._document.changed.emit(Change.DATA)  # controls go back to what holds
        self._document.fail(error)


def _sources() -> Any:
    """Imported in the worker, since the readers are slow to import."""
    return import_module("mlrule_gui.app.state.sources")
