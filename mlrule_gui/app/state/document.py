"""All that is open in the window: the data, the runs and the selection. Every change goes through here."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from mlrule_gui.app.state.changes import Change, Notice
from mlrule_gui.app.state.history import History, Step
from mlrule_gui.app.state.learning import Learning
from mlrule_gui.app.state.loading import Loading
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.worker import Worker

if TYPE_CHECKING:
    from mlrule_gui.app.state.rows import Example, Split
    from mlrule_gui.data.dataset import Dataset
    from mlrule_gui.engine.evaluation.results import Comparison
    from mlrule_gui.engine.rules import Rule


class Document(QObject):
    changed = Signal(Change)
    noticed = Signal(Notice)
    navigated = Signal(str, object)
    action_asked = Signal(str)
    was_reset = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.split: Split | None = None  # what the next run will learn from; earlier runs keep their own
        self.rule: int | None = None
        self.example: Example | None = None
        self.history = History()
        self.revision = 0  # rises with each change that a project file would hold
        self.unexported: dict[tuple[str, object], Comparison] = {}  # by tab and subject; no project file holds them
        self.was_reset.connect(self.unexported.clear)
        self.loading = Loading(self)
        self.learning = Learning(self)
        self._runs: dict[int, NamedRun] = {}
        self._current: int | None = None
        self._counter = Worker(self, self.fail)
        self._stoppable: list[Worker] = []

    @property
    def dataset(self) -> Dataset | None:
        return self.split.dataset if self.split else None

    @property
    def runs(self) -> list[NamedRun]:
        """Oldest first."""
        return [self._runs[key] for key in sorted(self._runs)]

    @property
    def run(self) -> NamedRun | None:
        """The run that the pages show."""
        return self.find(self._current)

    def find(self, key: int | None) -> NamedRun | None:
        return None if key is None else self._runs.get(key)

    def data_files(self) -> set[Path | None]:
        """The files that the rows came from, which no export may overwrite."""
        splits = [split for split in (self.split, *(run.split for run in self.runs)) if split]
        return {path for split in splits for path in (split.dataset.path, split.test_path)}

    # Stop

    @property
    def can_stop(self) -> bool:
        return self.learning.active or self.loading.active or any(worker.busy for worker in self._stoppable)

    def stoppable(self, worker: Worker) -> None:
        """Let the window's Stop end a page's long job too."""
        self._stoppable.append(worker)
        worker.busy_changed.connect(lambda: self.changed.emit(Change.STATUS))

    def stop(self) -> None:
        """End one job: the learning, else the loading, else the pages' own."""
        if self.learning.active:
            self.learning.stop()
        elif self.loading.active:
            self.loading.give_up()
        else:
            for worker in self._stoppable:
                worker.stop()

    # Messages

    def notify(self, text: str) -> None:
        self.noticed.emit(Notice(text))

    def fail(self, error: BaseException) -> None:
        self.noticed.emit(Notice.of(error))

    def go(self, page: str, payload: object = None) -> None:
        """Show a page, and hand the payload to its `receive`."""
        self.navigated.emit(page, payload)

    def ask(self, action: str) -> None:
        """Trigger one of the window's actions, such as "open", "attach", "learn" or "export"."""
        self.action_asked.emit(action)

    # Selection

    def select_run(self, key: int | None) -> None:
        if key != self._current and (key is None or key in self._runs):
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
        self._current, self.rule = key, None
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
            self.commit(Step(what, run, run.edited(rules, what, guided)))

    def revert(self) -> None:
        """Go back to the list as it was learned."""
        if (run := self.run) and run.editable and run.learned:
            learned = replace(run, run=run.learned, learned=None, edits=(), guided=False, counted=True)
            self.commit(Step("Go back to the list as learned", run, learned))

    def rename(self, key: int, name: str) -> None:
        name = " ".join(name.split())
        if (run := self.find(key)) and not run.live and name and name != run.name:
            self.commit(Step("Rename run", run, replace(run, name=self.free_name(name))))

    def remove(self, key: int) -> None:
        if (run := self.find(key)) and not run.live:
            self.commit(Step("Remove run", run, None))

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

    def commit(self, step: Step) -> None:
        self.history.record(step)
        self._apply(step, undoing=False, show=False)

    def _apply(self, step: Step, undoing: bool, show: bool) -> None:
        if run := step.target(undoing):
            self.put(run, show)
        else:
            self.drop(step.before.key)

    # For loading and learning

    _keys = count(1)

    def new_key(self) -> int:
        return next(self._keys)

    def free_name(self, name: str) -> str:
        taken = {run.name for run in self.runs}
        return next(free for n in count(1) if (free := name if n == 1 else f"{name} {n}") not in taken)

    def put(self, run: NamedRun, show: bool = False) -> None:
        """Add a run, or replace the one with its key. This is no undo step."""
        old, self._runs[run.key] = self.find(run.key), run
        self.revision += 1
        change = Change.RUNS
        if (show and self._current != run.key) or (self._current == run.key and old and old.split is not run.split):
            change |= self._switch(run.key)
        elif self._current == run.key:
            change |= Change.MODEL
            if self.rule is not None and self.rule >= len(run.rules):
                self.rule = len(run.rules) - 1 if run.rules else None
                change |= Change.RULE
        self.changed.emit(change)
        self._recount()

    def drop(self, key: int) -> None:
        """Take a run away. This is no undo step."""
        if self._runs.pop(key, None):
            self.revision += 1
            switch = self._switch(max(self._runs, default=None)) if self._current == key else Change(0)
            self.changed.emit(Change.RUNS | switch)

    def set_split(self, split: Split) -> None:
        self.split = split
        self.revision += 1
        self.changed.emit(Change.DATA)

    def reset(self, split: Split | None = None, runs: Iterable[NamedRun] = (), current: int | None = None) -> None:
        """Start afresh with other content."""
        self.learning.cancel()
        self._counter.cancel()
        self.split, self._runs, self.history, self.example = split, {run.key: run for run in runs}, History(), None
        self.revision += 1
        change = self._switch(current) | Change.DATA | Change.RUNS | Change.STATUS
        self.was_reset.emit()
        self.changed.emit(change)
        self._recount()

    def _recount(self) -> None:
        stale = [run for run in self.runs if not run.counted and run.training and not run.live]
        if stale:
            self._counter.compute(lambda _: [run.recounted() for run in stale], self._replace_with(stale))

    def _replace_with(self, stale: list[NamedRun]) -> Callable[[list[NamedRun]], None]:
        def replace_unchanged(fresh: list[NamedRun]) -> None:
            revision = self.revision
            for old, new in zip(stale, fresh, strict=True):
                if self.find(old.key) is old:
                    self.put(new)
            self.revision = revision  # a saved project already holds the counts

        return replace_unchanged
