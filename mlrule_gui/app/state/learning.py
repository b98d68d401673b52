"""The one learning job of a document, and how its progress becomes a run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from mlrule_gui.app import kernels
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.history import Step
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.learners import DEFAULT_LEARNER, LEARNERS, learn
from mlrule_gui.engine.plurals import several

if TYPE_CHECKING:
    from mlrule_gui.app.state.document import Document
    from mlrule_gui.app.state.rows import Split
    from mlrule_gui.engine.learners import AnySettings
    from mlrule_gui.engine.learning import Control, Progress
    from mlrule_gui.run import Run

STOP_GRACE_MS = 100
Produce = Callable[["Control"], Iterable["Progress"]]
Update = tuple["Run", "Progress"]


class Learning:
    def __init__(self, document: Document) -> None:
        self.fraction: float | None = None  # None until the learner first reports
        self.message = ""
        self._document = document
        self._worker = Worker(document)
        self._worker.busy_changed.connect(self._note_busy)
        self._let_go: Callable[[], None] | None = None
        self._grace = QTimer(document, singleShot=True, interval=STOP_GRACE_MS)
        self._grace.timeout.connect(lambda: self._let_go and self._let_go())

    @property
    def active(self) -> bool:
        return self._worker.busy

    def start(self, settings: AnySettings, name: str = "") -> int | None:
        """Learn a new run from the document's training rows. Returns the key that it will have."""
        split = self._document.split
        if not (split and (training := split.training)):
            return None
        name = name or LEARNERS[settings.learner].title
        return self.add_run(name, settings, split, lambda control: learn(training.examples, settings, control))

    def add_run(
        self, name: str, settings: AnySettings, split: Split, produce: Produce, imitates: int | None = None
    ) -> int | None:
        """Make a new run of any generator of progress. No other run is shown while it starts."""
        if self.active:
            return None
        document = self._document
        key, name, shown = document.new_key(), document.free_name(name), document.run

        def name_it(run: Run) -> NamedRun:
            return NamedRun(key, name, run, split, imitates=imitates)

        def end(run: NamedRun | None) -> None:
            if run and (run.rules or run.kind == "net" or not run.run.stopped_early):
                document.put(run, show=document.run is None)
                return
            if shown and (document.run is None or document.run.key == key):
                document.select_run(shown.key)
            document.drop(key)

        self._follow(settings, split, produce, name_it, end)
        document.select_run(None)
        return key

    def relearn_after(self, kept: int, *, guided: bool = True) -> None:
        """Keep the current run's first rules and learn the rest anew, as one undo step."""
        document, before = self._document, self._document.run
        if self.active or not (before and before.editable and before.split and (training := before.training)):
            return
        settings = before.run.settings
        if not LEARNERS[settings.learner].continues:
            settings = LEARNERS[DEFAULT_LEARNER].settings()  # type: ignore[assignment]
        keep = before.rules[:kept]
        what = f"Keep {several(kept, 'rule')} and learn the rest"
        start = replace(before.edited(keep, what, guided), counted=True)

        def end(run: NamedRun | None) -> None:
            if run:
                document.commit(Step(what, before, run))
            else:
                document.put(before)

        def produce(control: Control) -> Iterable[Progress]:
            return learn(training.examples, settings, control, keep)

        self._follow(settings, before.split, produce, lambda run: replace(start, run=run), end)
        document.put(replace(start, live=True))

    def stop(self) -> None:
        """End early, and keep what has been learned."""
        if self.active:
            self._worker.stop()
            self._grace.start()
            self.message = "Stopping…"
            self._document.changed.emit(Change.STATUS)

    def cancel(self) -> None:
        self._worker.cancel()

    def _note_busy(self, busy: bool) -> None:
        if not busy:
            self._grace.stop()
            self._let_go = None
        self._document.changed.emit(Change.STATUS)

    def _follow(
        self,
        settings: AnySettings,
        split: Split,
        produce: Produce,
        name_it: Callable[[Run], NamedRun],
        end: Callable[[NamedRun | None], None],
    ) -> None:
        document = self._document
        newest: NamedRun | None = None

        def updates(control: Control) -> Iterator[Update]:
            from mlrule_gui.run import Run

            assert split.training
            examples = split.training.examples
            if kernels.wait_for(settings.learner, control):
                for progress in produce(control):
                    reading, stopped = split.dataset.reading, control.stopped
                    yield Run(settings, progress.model, reading, examples.fingerprint, len(examples), stopped), progress

        def named(update: Update) -> NamedRun:
            run, progress = update
            return replace(name_it(run), curves={name: tuple(points) for name, points in progress.curves.items()})

        def advance(update: Update) -> None:
            nonlocal newest
            self.fraction = update[1].fraction
            self.message = self.message if update[0].stopped_early else update[1].message
            same = newest and newest.kind == "rules" and newest.model is update[0].model
            if not same:
                newest = named(update)
                document.put(replace(newest, live=True), show=document.run is None)
            document.changed.emit(Change.STATUS)

        def fail(error: Exception) -> None:
            end(newest.cut_short() if newest else None)
            document.fail(error)

        def let_go() -> None:
            """A learner that is slow to stop winds down unheard. A net is only usable once it has."""
            self._worker.flush()
            if not (newest and newest.kind == "net"):
                self._worker.cancel()
                end(newest.cut_short() if newest else None)

        self._let_go = let_go
        self.fraction = None
        self.message = "Preparing the learner, this once…" if kernels.pending(settings.learner) else "Starting…"
        self._worker.follow(updates, advance, lambda update: end(named(update) if update else None), fail)
