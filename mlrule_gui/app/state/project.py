"""A document's project file: whether there is unsaved work, saving, opening, and the copy that survives a kill."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from mlrule_gui.app.state.changes import Change, Notice
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.recovery import Draft
from mlrule_gui.app.state.rows import Split
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.learning import Control

if TYPE_CHECKING:
    from mlrule_gui.export.project_file import Project, Source

SUFFIX = ".mlrule"
DRAFT_DELAY_MS = 1000


class Content(NamedTuple):
    """What a project holds, as the document has it."""

    split: Split | None
    runs: list[NamedRun]
    current: int | None
    lost: dict[int | None, Source]  # data that could not be read, by the run's key; None is the document's own


class ProjectState(QObject):
    changed = Signal()
    data_lost = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.path: Path | None = None
        self.disposable: set[int] = set()  # keys of runs that one click brings back, unless they are edited
        self._document = document
        self._saved = document.revision
        self._lost: dict[int | None, Source] = {}
        self._draft = Draft()
        self._saver, self._drafter = Worker(self, document.fail), Worker(self, self._draft_failed)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._write_draft)
        self._warned = False
        document.changed.connect(self._note)
        document.was_reset.connect(self._forget)

    @property
    def unsaved(self) -> bool:
        document = self._document
        worth_keeping = self.path or any(run.key not in self.disposable or run.edits for run in document.runs)
        return bool(worth_keeping) and document.revision != self._saved

    @property
    def saving(self) -> bool:
        return self._saver.busy

    @property
    def lost_file(self) -> str:
        """The path of a data file that the project names and that could not be read."""
        return next((source.path for source in self._content().lost.values()), "")

    def save(self, path: Path, then: Callable[[], object] | None = None) -> None:
        content, revision = self._content(), self._document.revision

        def done(_: object) -> None:
            self.path, self._saved = path, revision
            self._note(Change.RUNS)
            self._document.notify(f"Saved {path.name}.")
            if then:
                then()

        self._saver.compute(lambda _: _write(content, path), done)

    def open(self, path: Path, then: Callable[[], object] | None = None) -> None:
        def read() -> Project:
            from mlrule_gui.export.project_file import load_project

            return load_project(path)

        self._restore(f"Opening {path.name}…", read, path, saved=True, then=then)

    def recover(self, draft: Draft, then: Callable[[], object] | None = None) -> None:
        """Take over the work that a killed window left."""

        def read() -> Project:
            from mlrule_gui.export.project_file import load_project

            return load_project(draft.path)

        def adopt() -> None:
            self._draft.discard()
            self._draft = draft
            if then:
                then()

        self._restore("Recovering your work…", read, draft.project_path(), saved=False, then=adopt)

    def locate(self, found: Path) -> None:
        """Read the lost data file from where the user has found it."""
        content, lost, folder = self._content(), self.lost_file, self.path.parent if self.path else None

        def read() -> Project:
            from mlrule_gui.app.state.saving import relocated, to_project

            return relocated(to_project(content, folder), lost, found)

        self._restore(f"Reading {found.name}…", read, self.path, saved=False)

    def close(self) -> None:
        """The user has had their say on unsaved work, and no job is running."""
        self._timer.stop()
        self._draft.discard()

    def _restore(
        self,
        message: str,
        read: Callable[[], Project],
        path: Path | None,
        saved: bool,
        then: Callable[[], object] | None = None,
    ) -> None:
        document = self._document

        def work(control: Control) -> tuple[Content, list[str]]:
            from mlrule_gui.app.state.saving import from_project

            return from_project(read(), path.parent if path else None, document.new_key, control)

        def done(result: tuple[Content, list[str]]) -> None:
            content, remarks = result
            document.reset(content.split, content.runs, content.current)
            self.path, self._lost, self._saved = path, content.lost, document.revision if saved else -1
            if then:
                then()
            self._note(Change.RUNS)
            if content.lost:
                self.data_lost.emit(" ".join(remarks))
            elif remarks:
                document.noticed.emit(Notice(" ".join(remarks), "warning"))

        document.loading.run(message, work, done)

    def _content(self) -> Content:
        document = self._document
        runs = [_as_stopped(run) for run in document.runs if not (run.live and run.kind == "net")]
        without = {run.key for run in runs if not run.split} | ({None} if not document.split else set())
        lost = {key: source for key, source in self._lost.items() if key in without}
        return Content(document.split, runs, document.run.key if document.run else None, lost)

    def _forget(self) -> None:
        self._saver.cancel()
        self.path, self._lost, self._saved = None, {}, self._document.revision

    def _note(self, change: Change) -> None:
        if change & (Change.DATA | Change.RUNS):
            self.changed.emit()
            delay = DRAFT_DELAY_MS * (10 if self._document.learning.active else 1)
            if not 0 <= self._timer.remainingTime() <= delay:
                self._timer.start(delay)

    def _write_draft(self) -> None:
        if self._drafter.busy:
            self._timer.start()
        elif not self.unsaved:
            self._draft.discard()
        else:
            content, draft, path = self._content(), self._draft, self.path
            self._drafter.compute(lambda _: _write(content, draft.claim(path)), lambda _: None)

    def _draft_failed(self, error: Exception) -> None:
        if not self._warned:
            self._warned = True
            notice = Notice.of(error)
            text = f"No recovery copy can be kept, so save your work often. {notice.text}"
            self._document.noticed.emit(Notice(text, "warning", notice.details))


def _as_stopped(run: NamedRun) -> NamedRun:
    return run.cut_short() if run.live else run


def _write(content: Content, path: Path) -> None:
    from mlrule_gui.app.state.saving import to_project
    from mlrule_gui.export.atomic import check_target
    from mlrule_gui.export.project_file import save_project

    project = to_project(content, path.parent)
    check_target(path, [source.path for source in project.sources])
    save_project(project, path)
