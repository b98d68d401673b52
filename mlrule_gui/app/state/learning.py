"""Runs one learning job at a time, and signals its progress to the document, as runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from mlrule_gui.app import kernels
from mlrule_gui.app.state.content import Content
from mlrule_gui.app.state.runs import NamedRun, new_key
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.learners import DEFAULT_LEARNER, LEARNERS, learn
from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.plurals import several
from mlrule_gui.errors import InputError

if TYPE_CHECKING:
    from mlrule_gui.app.state.rows import Split
    from mlrule_gui.engine.learners import AnySettings
    from mlrule_gui.engine.rules import Rule
    from mlrule_gui.run import Origin, Run

STOP_TIMEOUT_MS = 100
NO_ROWS_TO_LEARN_FROM = (
    "There are no rows to learn further rules from. Choose Run ▸ Open its data…, and pick a labelled file "
    "that has the roles and columns of the model's own."
)
Produce = Callable[[Control], Iterable[Progress]]


class _Update(NamedTuple):
    run: NamedRun
    progress: Progress


@dataclass(eq=False)
class LearningJob:
    key: int
    name: str
    settings: AnySettings
    split: Split
    produce: Produce
    previous: NamedRun | None  # the current run when the job began
    kept: NamedRun | None = None  # `previous` with only its first rules, if the job learns the rest of that list
    imitates: int | None = None
    origin: Origin = "learned"
    newest: NamedRun | None = None  # as last reported

    def updates(self, control: Control) -> Iterator[_Update]:
        """This runs in a worker."""
        from mlrule_gui.run import Run

        assert self.split.training
        examples = self.split.training.examples
        learned_from = self.split.dataset.read_options, examples.fingerprint, len(examples)
        if kernels.wait_to_fit(self.settings, examples, control):
            for progress in self.produce(control):
                run = Run(
                    self.settings,
                    progress.model,
                    *learned_from,
                    control.stopped,
                    holdout=self.split.record,
                    origin=self.origin,
                )
                curves = {name: tuple(points) for name, points in progress.curves.items()}
                yield _Update(replace(self._named(run), curves=curves), progress)

    def so_far(self) -> NamedRun | None:
        return self.newest.cut_short() if self.newest else None

    def _named(self, run: Run) -> NamedRun:
        if self.kept:
            return replace(self.kept, run=run).with_annotations_of(self.previous)
        previous = self.previous
        guided = bool(self.origin == "filled in" and previous and previous.guided and previous.split is self.split)
        named = NamedRun(self.key, self.name, run, self.split, guided=guided, imitates=self.imitates)
        return named.with_annotations_of(previous)


def _fill_in(
    split: Split, settings: AnySettings, around: tuple[Rule, ...], first: tuple[Rule, ...], control: Control
) -> Iterable[Progress]:
    from mlrule_gui.engine.filling import fill_in

    assert split.training
    return fill_in(split.training.examples, settings, control, around, first)


def _learn_or_recut(
    split: Split, settings: AnySettings, selected: NamedRun | None, control: Control
) -> Iterable[Progress]:
    """If only the cost or the aim is new, the selected run's rates already give the list. This runs in a worker."""
    assert split.training
    examples = split.training.examples
    if (
        selected
        and selected.is_learned_from(split)
        and selected.run.can_recut
        and not selected.run.may_lack_a_tier
        and isinstance(settings, CompactSettings)
    ):
        recut = selected.run.recut(settings)
        if recut.settings == settings != selected.run.settings:
            model = recut.rule_list().with_categories_of(examples.table)
            return [Progress(model, 1.0, several(len(model.rules), "rule"))]
    return learn(examples, settings, control)


class Learning(QObject):
    began = Signal(LearningJob)
    advanced = Signal(NamedRun)
    ended = Signal(LearningJob, object)  # with the finished run, or None if it has none
    failed = Signal(object)
    status_changed = Signal()

    def __init__(self, parent: QObject, content: Callable[[], Content]) -> None:
        super().__init__(parent)
        self.fraction: float | None = None  # None until the learner first reports
        self.message = ""
        self._content = content
        self._job: LearningJob | None = None
        self._worker = Worker(self)
        self._worker.busy_changed.connect(self._note_busy)
        self._stop_timeout = QTimer(self, singleShot=True, interval=STOP_TIMEOUT_MS)
        self._stop_timeout.timeout.connect(self._stop_waiting)

    @property
    def active(self) -> bool:
        return self._worker.busy

    def start(self, settings: AnySettings, name: str = "", around: tuple[Rule, ...] = ()) -> int | None:
        """Learn a new run from the document's training rows, around some rules. Returns the key that it will have."""
        split = self._content().split
        if not (split and split.training):
            return None
        name = name or LEARNERS[settings.learner].title
        if around:
            return self.add_run(
                name, settings, split, partial(_fill_in, split, settings, around, ()), origin="filled in"
            )
        selected = self._content().run
        return self.add_run(name, settings, split, partial(_learn_or_recut, split, settings, selected))

    def add_run(
        self,
        name: str,
        settings: AnySettings,
        split: Split,
        produce: Produce,
        imitates: int | None = None,
        origin: Origin = "learned",
    ) -> int | None:
        """Make a new run of any generator of progress."""
        if self.active:
            return None
        content = self._content()
        job = LearningJob(
            new_key(), content.free_name(name), settings, split, produce, content.run, imitates=imitates, origin=origin
        )
        self._begin(job)
        return job.key

    def relearn_after(self, count: int) -> None:
        """Keep the current run's first rules and its pinned ones, and learn the rest anew, as one undo step.

        A run that was learned from other rows than the open ones stays, and the list becomes a new run.
        """
        run = self._content().run
        if self.active or not (run and run.editable):
            return
        split = run.split if run.training else self._content().split
        if not (split and split.training):
            self.failed.emit(InputError(NO_ROWS_TO_LEARN_FROM))
            return
        settings = run.run.settings
        if not LEARNERS[settings.learner].continues:
            settings = LEARNERS[DEFAULT_LEARNER].settings()  # type: ignore[assignment]
        rules, what = run.rules[:count], f"Keep {several(count, 'rule')} and learn the rest"
        pinned = tuple(rule for rule in run.rules[count:] if rule.pinned)
        produce = partial(_fill_in, split, settings, pinned, rules)
        if run.training:
            kept = replace(run.edited(rules + pinned, what, guided=True), counted=True)
            self._begin(LearningJob(run.key, run.name, settings, split, produce, run, kept, origin="filled in"))
        else:
            self.add_run(f"{run.name}, continued", settings, split, produce, origin="filled in")

    def stop(self) -> None:
        """End early, and keep what has been learned."""
        if self.active:
            self._worker.stop()
            self._stop_timeout.start()
            self.message = "Stopping…"
            self.status_changed.emit()

    def cancel(self) -> None:
        self._worker.cancel()

    def _begin(self, job: LearningJob) -> None:
        self._job, self.fraction = job, None
        self.message = "Preparing the learner, this once…" if kernels.pending(job.settings.learner) else "Starting…"
        self._worker.follow(job.updates, *(partial(slot, job) for slot in (self._advance, self._finish, self._fail)))
        self.began.emit(job)

    def _advance(self, job: LearningJob, update: _Update) -> None:
        run, progress = update
        self.fraction = progress.fraction
        self.message = self.message if run.run.stopped_early else progress.message
        if not (job.newest and run.kind == "rules" and job.newest.model is run.model):
            job.newest = run
            self.advanced.emit(replace(run, live=True))
        self.status_changed.emit()

    def _finish(self, job: LearningJob, update: _Update | None) -> None:
        self.ended.emit(job, update.run if update else None)

    def _fail(self, job: LearningJob, error: Exception) -> None:
        self.ended.emit(job, job.so_far())
        self.failed.emit(error)

    def _stop_waiting(self) -> None:
        """Take the rules so far from a learner that is slow to stop. A net is only usable once it has stopped."""
        self._worker.flush()
        if (job := self._job) and not (job.newest and job.newest.kind == "net"):
            self._worker.cancel()
            self.ended.emit(job, job.so_far())

    def _note_busy(self, busy: bool) -> None:
        if not busy:
            self._stop_timeout.stop()
            self._job = None
        self.status_changed.emit()
