"""A document's project file: whether there is unsaved work, saving, opening, and when to write a recovery copy."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import QObject, QTimer, Signal

from mlrule_gui.app.state.changes import Change, Notice
from mlrule_gui.app.state.content import Content
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.loading import Confirm, Then, without_asking
from mlrule_gui.app.state.recovery import RecoveryCopy
from mlrule_gui.app.state.versions import ProjectFile, SaveConflict, Version, read_project
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.plurals import several
from mlrule_gui.export.atomic import check_target

if TYPE_CHECKING:
    from mlrule_gui.app.state.restoring import Restored
    from mlrule_gui.app.state.saving import LostSources

SUFFIX = ".mlrule"
RECOVERY_DELAY_MS = 1000


class ProjectState(QObject):
    changed = Signal()
    data_lost = Signal(str)
    conflicted = Signal(SaveConflict, object)  # nothing was saved; with what was to follow the save

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._disposable: set[int] = set()
        self._document = document
        self._file: ProjectFile | None = None
        self._saved = document.revision
        self._lost: LostSources = {}
        self._copy = RecoveryCopy()
        self._saver, self._copier = Worker(self, document.fail), Worker(self, self._copy_failed)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._write_copy)
        self._warned = False
        document.changed.connect(self._note)
        document.was_reset.connect(self._forget)

    @property
    def path(self) -> Path | None:
        return self._file.path if self._file else None

    @property
    def unsaved(self) -> bool:
        content = self._document.content
        own_runs = any(run.key not in self._disposable or run.edits or run.is_annotated for run in content.runs)
        other_work = content.evaluations or content.compared or content.new_files or content.lab.examples
        return bool(self._file or own_runs or other_work) and self._document.revision != self._saved

    @property
    def lost_file(self) -> str:
        """The path of a data file that the project names and that could not be read."""
        return next((source.path for source in self._still_lost().values()), "")

    def mark_disposable(self, key: int) -> None:
        """The run is a sample's or an opened model, so it needs no saving unless it is edited."""
        self._disposable.add(key)
        self.changed.emit()

    # Saving

    def save(self, path: Path, then: Then = None) -> None:
        """If this is the project's own file and someone else has changed it, `conflicted` is emitted instead."""
        file = self._file if self._file and self._file.is_at(path) else ProjectFile(path, None)
        content, lost, revision = self._snapshot(), self._still_lost(), self._document.revision

        def work(_: Control) -> None:
            from mlrule_gui.app.state.saving import to_project

            check_target(path, [*content.data_files(), *(source.path for source in lost.values())])
            file.write(to_project(content, lost, path.parent))

        def done(_: object) -> None:
            self._file, self._saved = file, revision
            self._note(Change.RUNS)
            self._document.notify(f"Saved {path.name}.")
            if then:
                then()

        def failed(error: Exception) -> None:
            if isinstance(error, SaveConflict):
                self.conflicted.emit(error, then)
            else:
                self._document.fail(error)

        self._saver.compute(work, done, failed)

    def overwrite(self, conflict: SaveConflict, then: Then = None) -> None:
        """Save over the version that caused the conflict, but over no later one."""
        if (file := self._file) and file.version:
            file.version = structs.replace(file.version, checksum=conflict.checksum)
            self.save(file.path, then)

    def merge_and_save(self, then: Then = None) -> None:
        """Merge the runs, results and lab examples that others have saved to the file, and then save."""
        if not ((file := self._file) and (known := file.version)):
            return
        own = self._document.content

        def work(control: Control) -> tuple[Restored, Version]:
            from mlrule_gui.app.state.restoring import additions

            project, version = read_project(file.path)
            return additions(project, known, own, file.path.parent, control), version

        def done(result: tuple[Restored, Version]) -> None:
            theirs, file.version = result
            self._lost |= theirs.lost
            self._document.merge(theirs.content)
            self._report(theirs)
            self.save(file.path, lambda: merged(len(theirs.content.runs)))

        def merged(count: int) -> None:
            self._document.notify(f"Saved {file.path.name}, with {several(count, 'run')} that it had gained.")
            if then:
                then()

        self._saver.compute(work, done)

    # Opening

    def open(self, path: Path, then: Then = None, confirm: Confirm = without_asking) -> None:
        saved_before = self._saved

        def work(control: Control) -> tuple[Restored, Version]:
            from mlrule_gui.app.state.restoring import from_project

            project, version = read_project(path)
            return from_project(project, path.parent, control), version

        def take(restored: Restored, version: Version) -> None:
            if self._file and self._file.is_at(path) and self._saved != saved_before:
                self.open(path, then, confirm)  # this window has saved to it since it was read
            else:
                self._take(restored, ProjectFile(path, version), then, saved=True)

        self._document.loading.run(f"Opening {path.name}…", work, lambda found: confirm(lambda: take(*found)))

    def recover(self, copy: RecoveryCopy, then: Then = None, confirm: Confirm = without_asking) -> None:
        """Take over the work that a killed window left."""
        file = copy.project_file()

        def work(control: Control) -> Restored:
            from mlrule_gui.app.state.restoring import from_project

            return from_project(read_project(copy.path)[0], file.path.parent if file else None, control)

        def take(restored: Restored) -> None:
            self._copy.discard()
            self._copy = copy
            self._take(restored, file, then, saved=False)

        self._document.loading.run("Recovering your work…", work, lambda found: confirm(lambda: take(found)))

    def locate(self, path: Path) -> None:
        """Read the lost data file from where the user has found it."""
        content, name = self._document.content, self.lost_file
        lost = {key: source for key, source in self._still_lost().items() if source.path == name}

        def work(control: Control) -> Restored:
            from mlrule_gui.app.state.restoring import relocated

            return relocated(content, lost, path, control)

        def done(found: Restored) -> None:
            self._lost |= found.lost
            splits = {run.key: run.split for run in found.content.runs if run.split}
            self._document.attach(splits, found.content.split)
            self._report(found)

        self._document.loading.run(f"Reading {path.name}…", work, done)

    def close(self) -> None:
        """Delete the recovery copy. Unsaved work has been saved or discarded, and no job is running."""
        self._timer.stop()
        self._copy.discard()

    def _take(self, restored: Restored, file: ProjectFile | None, then: Then, saved: bool) -> None:
        self._document.reset(restored.content)
        self._file, self._lost, self._saved = file, restored.lost, self._document.revision if saved else -1
        if then:
            then()
        self._note(Change.RUNS)
        self._report(restored)

    def _report(self, restored: Restored) -> None:
        if restored.lost:
            self.data_lost.emit(" ".join(restored.remarks))
        elif restored.remarks:
            self._document.warn(" ".join(restored.remarks))

    def _snapshot(self) -> Content:
        """A list that is being learned counts as stopped here. A net that is being trained is of no use yet."""
        content = self._document.content
        runs = [run.cut_short() if run.live else run for run in content.runs if not (run.live and run.kind == "net")]
        return replace(content, runs=tuple(runs))

    def _still_lost(self) -> LostSources:
        document = self._document
        without = {run.key for run in document.runs if not run.split} | ({None} if not document.split else set())
        return {key: source for key, source in self._lost.items() if key in without}

    def _forget(self) -> None:
        self._saver.cancel()
        self._file, self._lost, self._saved = None, {}, self._document.revision

    # The recovery copy

    def _note(self, change: Change) -> None:
        if change & (Change.DATA | Change.RUNS | Change.RESULTS | Change.LAB):
            self.changed.emit()
            delay = RECOVERY_DELAY_MS * (10 if self._document.learning.active else 1)
            if not 0 <= self._timer.remainingTime() <= delay:
                self._timer.start(delay)

    def _write_copy(self) -> None:
        if self._copier.busy:
            self._timer.start()
        elif not self.unsaved:
            self._copy.discard()
        else:
            content, lost, copy = self._snapshot(), self._still_lost(), self._copy
            path, version = (self._file.path, self._file.version) if self._file else (None, None)

            def work(_: Control) -> None:
                from mlrule_gui.app.state.saving import to_project

                copy.write(to_project(content, lost, None), path, version)

            self._copier.compute(work, lambda _: None)

    def _copy_failed(self, error: Exception) -> None:
        if not self._warned:
            self._warned = True
            notice = Notice.of(error)
            text = f"No recovery copy can be kept, so save your work often. {notice.text}"
            self._document.warn(text, notice.details, applies=lambda: True)
