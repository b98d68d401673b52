"""All that is open in the window: the data, the runs and the selection. Every change goes through here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from mlrule_gui.app.state.changes import Change, Notice
from mlrule_gui.app.state.content import Content
from mlrule_gui.app.state.history import History, Step
from mlrule_gui.app.state.learning import Learning, LearningJob
from mlrule_gui.app.state.loading import Loading
from mlrule_gui.app.state.navigation import (
    ActionName,
    LabPayload,
    PageName,
    PredictionsPayload,
    RulesPayload,
    TypedRules,
)
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.lab.examples import LabExample, LabWork

if TYPE_CHECKING:
    from mlrule_gui.app.state.new_file import NewFile
    from mlrule_gui.app.state.rows import Example, Split
    from mlrule_gui.data.dataset import Dataset
    from mlrule_gui.engine.rules import Rule
    from mlrule_gui.export.project_file import Evaluation


class Document(QObject):
    """It alone changes its state and emits its signals. `loading` and `learning` read its content and report to it."""

    changed = Signal(Change)
    noticed = Signal(Notice)
    navigated = Signal(str, object)
    action_asked = Signal(str)
    was_reset = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.content = Content()
        self.rule: int | None = None
        self.example: Example | None = None
        self.history, self.lab_history = History[NamedRun](), History[LabWork]()
        self.revision = 0  # rises with each change that a project file would hold
        self.user_revision = 0  # rises when the user makes such a change or starts a job, but not as a job goes on
        self._counter = Worker(self, self.fail)
        self._stoppable: list[Worker] = []

        self.loading = loading = Loading(self, lambda: self.content)
        loading.data_opened.connect(lambda split: self.reset(Content(split)))
        loading.split_changed.connect(lambda split: self._change(Change.DATA, split=split))
        loading.model_opened.connect(lambda run: self.put(run, show=True))
        loading.data_attached.connect(lambda key, split, for_learning: self.attach({key: split}, for_learning))
        loading.found_unlabelled.connect(lambda path: self.go("predictions", path))
        loading.found_faulty_rules.connect(lambda text: self.go("rules", TypedRules(text)))
        loading.abandoned.connect(lambda: self.changed.emit(Change.DATA))  # controls show the old data again
        loading.noticed.connect(self.noticed)

        self.learning = learning = Learning(self, lambda: self.content)
        learning.began.connect(self._begin_learning)
        learning.advanced.connect(lambda run: self._put(run, show=self.run is None))
        learning.ended.connect(self._end_learning)

        for jobs in (loading, learning):
            jobs.status_changed.connect(lambda: self.changed.emit(Change.STATUS))
            jobs.failed.connect(self.fail)

    @property
    def split(self) -> Split | None:
        return self.content.split

    @property
    def dataset(self) -> Dataset | None:
        return self.split.dataset if self.split else None

    @property
    def runs(self) -> list[NamedRun]:
        """Oldest first."""
        return list(self.content.runs)

    @property
    def run(self) -> NamedRun | None:
        """The run that the pages show."""
        return self.content.run

    def find(self, key: int | None) -> NamedRun | None:
        return self.content.find(key)

    def data_files(self) -> set[Path | None]:
        """The files that no export may overwrite."""
        return self.content.data_files()

    # Stop

    @property
    def can_stop(self) -> bool:
        return self.learning.active or self.loading.active or any(worker.busy for worker in self._stoppable)

    def stoppable(self, worker: Worker) -> None:
        """Let the window's Stop end a page's long job too."""
        self._stoppable.append(worker)
        worker.busy_changed.connect(self._note_page_job)

    def _note_page_job(self, busy: bool) -> None:
        if busy:
            self.user_revision += 1
        self.changed.emit(Change.STATUS)

    def stop(self) -> None:
        """End one job: the learning, else the loading, else the pages' own."""
        if self.learning.active:
            self.learning.stop()
        elif self.loading.active:
            self.loading.abort()
        else:
            for worker in self._stoppable:
                worker.stop()

    # Messages

    def notify(self, text: str) -> None:
        self.noticed.emit(Notice(text))

    def warn(self, text: str, details: str = "", applies: Callable[[], object] | None = None) -> None:
        self.noticed.emit(Notice(text, "warning", details, applies))

    def fail(self, error: BaseException) -> None:
        self.noticed.emit(Notice.of(error))

    @overload
    def go(self, page: PageName) -> None: ...
    @overload
    def go(self, page: Literal["predictions"], payload: PredictionsPayload) -> None: ...
    @overload
    def go(self, page: Literal["rules"], payload: RulesPayload) -> None: ...
    @overload
    def go(self, page: Literal["lab"], payload: LabPayload) -> None: ...
    def go(self, page: PageName, payload: object = None) -> None:
        """Show a page, and hand the payload to its `receive`."""
        self.navigated.emit(page, payload)

    def ask(self, action: ActionName) -> None:
        """Trigger one of the window's actions, if it is enabled."""
        self.action_asked.emit(action)

    # Selection

    def select_run(self, key: int | None) -> None:
        if key != self.content.current and (key is None or self.find(key)):
            self.changed.emit(self._switch(key))

    def select_rule(self, index: int | None) -> None:
        if index != self.rule and (index is None or (self.run and 0 <= index < len(self.run.rules))):
            self.rule = index
            self.changed.emit(Change.RULE)

    def select_example(self, example: Example | None) -> None:
        if example != self.example:
            self.example = example
            self.changed.emit(Change.EXAMPLE)

    def _switch(self, key: int | None) -> Change:
        self.content, self.rule = replace(self.content, current=key), None
        if self.example and not (self.run and self.example.rows in self.run.row_sets):
            self.example = None
        return Change.RUN | Change.MODEL | Change.RULE | Change.EXAMPLE

    # Undoable changes

    def edit(self, rules: Iterable[Rule], what: str, *, guided: bool = True, select: int | None = None) -> None:
        """Give the current run other rules at once; their counts follow. `what` names the step, as "Move rule 3".

        `guided` says whether scores on held-out rows may have led to it, and `select` is the rule to select after it.
        """
        run, rules = self.run, tuple(rules)
        if run and run.editable and rules != run.rules:
            self.rule = self.rule if select is None else select
            self._commit(Step(what, run, run.edited(rules, what, guided)))

    def change_run(self, changed: NamedRun, what: str) -> None:
        """Put a changed run in the place of the one with its key."""
        if (run := self.find(changed.key)) and not run.live:
            self._commit(Step(what, run, changed))

    def update(self, rules: Iterable[Rule], what: str) -> None:
        """An edit that repairs the current list on its new file. The counts and rates then come from that file."""
        if (run := self.run) and run.editable and run.new_file:
            edited = run.edited(rules, what, guided=False)
            edited = replace(edited, guided_by=run.new_file.fingerprint, before_update=edited.before_update or run.run)
            self._commit(Step(what, run, edited))

    def revert(self) -> None:
        """Go back to the list as it was learned."""
        if (run := self.run) and run.editable and run.learned:
            learned = replace(run, run=run.learned, learned=None, edits=(), guided=False, counted=True)
            learned = replace(learned, guided_by="", before_update=None)
            self._commit(Step("Go back to the list as learned", run, learned.with_annotations_of(run)))

    def annotate(self, index: int, verb: str, **fields: str | bool) -> None:
        """Change a rule's name, note or pin. It can be undone, but is no edit: the origin and the rates stay."""
        if (run := self.run) and run.editable and index < len(run.rules):
            rule = structs.replace(run.rules[index], **fields)
            if rule != run.rules[index]:
                self._commit(
                    Step(f"{verb} rule {index + 1}", run, run.with_model(run.decision_list.with_rule(index, rule)))
                )

    def rename(self, key: int, name: str) -> None:
        name = " ".join(name.split())
        if (run := self.find(key)) and not run.live and name and name != run.name:
            self._commit(Step("Rename run", run, replace(run, name=self.content.free_name(name))))

    def remove(self, key: int) -> None:
        if (run := self.find(key)) and not run.live:
            self._commit(Step("Remove run", run, None))

    @property
    def can_undo(self) -> bool:
        return bool(self.history.next_undo) and not self.learning.active

    @property
    def can_redo(self) -> bool:
        return bool(self.history.next_redo) and not self.learning.active

    def undo(self) -> None:
        if self.can_undo:
            self._apply(self.history.move(undoing=True), undoing=True, show=True)

    def redo(self) -> None:
        if self.can_redo:
            self._apply(self.history.move(undoing=False), undoing=False, show=True)

    def _commit(self, step: Step[NamedRun]) -> None:
        self.history.record(step)
        self._apply(step, undoing=False, show=False)

    def _apply(self, step: Step[NamedRun], undoing: bool, show: bool) -> None:
        self.user_revision += 1
        if run := step.target(undoing):
            self._put(run, show)
        else:
            self._drop(step.before.key)

    # The lab, which has an undo history of its own

    def select_lab_example(self, example: LabExample) -> None:
        self.content = replace(self.content, lab=LabWork(self.content.lab.examples, example))
        self.changed.emit(Change.LAB)

    def edit_lab(self, lab: LabWork, what: str) -> None:
        if lab != self.content.lab:
            self.lab_history.record(Step(what, self.content.lab, lab))
            self._change(Change.LAB, lab=lab)

    def undo_lab(self, undoing: bool = True) -> None:
        if self.lab_history.next_undo if undoing else self.lab_history.next_redo:
            self._change(Change.LAB, lab=self.lab_history.move(undoing).target(undoing))

    # Changes that are no undo steps

    def put(self, run: NamedRun, show: bool = False) -> None:
        """Add a run, or replace the one with its key."""
        self.user_revision += 1
        self._put(run, show)

    def attach(self, splits: Mapping[int, Split], for_learning: Split | None) -> None:
        """Give runs their rows, by key and in the undo history too. `for_learning` is used if no data is open."""

        def with_rows(run: NamedRun) -> NamedRun:
            return replace(run, split=splits[run.key]) if run.key in splits else run

        self.history.rewrite(with_rows)
        if for_learning and not self.split:
            self._change(Change.DATA, split=for_learning)
        for run in self.runs:
            if run.key in splits:
                self.put(with_rows(run))

    def put_evaluation(self, evaluation: Evaluation, replacing: Evaluation | None) -> None:
        """Keep the results that a cross-validation or a comparison has so far."""
        old = self.content.evaluations
        position = next((position for position, other in enumerate(old) if other is replacing), len(old))
        self._store(evaluations=(*old[:position], evaluation, *old[position + 1 :]))
        self.changed.emit(Change.RESULTS)

    def set_fixed_columns(self, names: Iterable[str]) -> None:
        self._change(Change.RESULTS, fixed_columns=tuple(names))

    def set_compared(self, datasets: Iterable[Dataset]) -> None:
        self._change(Change.RESULTS, compared=tuple(datasets))

    def set_new_file(self, run: NamedRun, file: NewFile | None) -> None:
        """Replace or close the file that this run, and any other with its schema, predicts."""
        others = [other for other in self.content.new_files if not other.suits(run.run)]
        self._change(Change.RESULTS, new_files=(*others, file) if file else tuple(others))
        self._share_new_files()

    def _share_new_files(self) -> None:
        for run in self.runs:
            if self.content.new_file_for(run) is not run.new_file:
                self._put(run)

    def merge(self, theirs: Content) -> None:
        """Add another window's work. Its runs keep their names, so that it knows them again in the saved file."""
        own, names = self.content, {run.name for run in theirs.runs}
        for run in own.runs:
            if run.name in names:
                self._put(replace(run, name=self.content.free_name(run.name, names)))
        for run in theirs.runs:
            self._put(run, show=self.run is None and not self.learning.active)
        files = [file for file in theirs.new_files if not any(other.suits(file.run) for other in own.new_files)]

        def with_their_examples(lab: LabWork) -> LabWork:
            return LabWork(lab.adding(theirs.lab.examples).examples, lab.shown)

        self.lab_history.rewrite(with_their_examples)
        self._change(
            Change.RESULTS | Change.LAB,
            lab=with_their_examples(own.lab),
            evaluations=own.evaluations + theirs.evaluations,
            compared=own.compared + theirs.compared,
            fixed_columns=own.fixed_columns or theirs.fixed_columns,
            new_files=(*own.new_files, *files),
        )
        self._share_new_files()

    def reset(self, content: Content | None = None) -> None:
        """Start afresh with other content."""
        self.learning.cancel()
        self._counter.cancel()
        self.content, self.example = content or Content(), None
        self.content = replace(self.content, runs=tuple(map(self.content.with_its_new_file, self.runs)))
        self.history, self.lab_history = History(), History()
        self.revision += 1
        change = self._switch(self.content.current) | Change.DATA | Change.RUNS | Change.STATUS | Change.RESULTS
        self.was_reset.emit()
        self.changed.emit(change | Change.LAB)
        self._recount()

    def _begin_learning(self, job: LearningJob) -> None:
        self.user_revision += 1
        if job.kept:
            self._put(replace(job.kept, live=True))
        else:
            self.select_run(None)  # no other run is shown while a new one starts

    def _end_learning(self, job: LearningJob, run: NamedRun | None) -> None:
        if job.kept and job.previous:
            if run:
                self.history.record(Step(job.kept.edits[-1], job.previous, run))
            self._put(run or job.previous)
        elif run and (run.rules or run.kind == "net" or not run.run.stopped_early):
            self._put(run, show=self.run is None)
        else:
            if job.previous and self.content.current in (None, job.key):
                self.select_run(job.previous.key)
            self._drop(job.key)

    def _store(self, **parts: Any) -> None:
        self.content = replace(self.content, **parts)
        self.revision += 1

    def _change(self, change: Change, **parts: Any) -> None:
        self.user_revision += 1
        self._store(**parts)
        self.changed.emit(change)

    def _put(self, run: NamedRun, show: bool = False, *, only_counts: bool = False) -> None:
        run = self.content.with_its_new_file(run)
        old, is_current = self.find(run.key), self.content.current == run.key
        runs = sorted([*(other for other in self.runs if other is not old), run], key=lambda other: other.key)
        self.content = replace(self.content, runs=tuple(runs))
        if not only_counts:  # they are worked out again when a project is opened
            self.revision += 1
        change = Change.RUNS
        if (show and not is_current) or (is_current and old and (old.split, old.new_file) != (run.split, run.new_file)):
            change |= self._switch(run.key)
        elif is_current:
            change |= Change.MODEL
            if self.rule is not None and self.rule >= len(run.rules):
                self.rule = len(run.rules) - 1 if run.rules else None
                change |= Change.RULE
        self.changed.emit(change)
        self._recount()

    def _drop(self, key: int) -> None:
        if self.find(key):
            self._store(runs=tuple(run for run in self.runs if run.key != key))
            newest = self.runs[-1].key if self.runs else None
            self.changed.emit(Change.RUNS | (self._switch(newest) if self.content.current == key else Change(0)))

    def _recount(self) -> None:
        stale = [run for run in self.runs if not run.counted and (run.training or run.updated_on) and not run.live]
        if stale:
            self._counter.compute(lambda _: [run.recounted() for run in stale], partial(self._take_counts, stale))

    def _take_counts(self, stale: list[NamedRun], fresh: list[NamedRun]) -> None:
        for old, new in zip(stale, fresh, strict=True):
            if self.find(old.key) is old:
                self._put(new, only_counts=True)
