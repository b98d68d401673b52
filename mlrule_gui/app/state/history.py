"""The undoable steps that change the runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from mlrule_gui.app.state.runs import NamedRun


class Step(NamedTuple):
    """One run turned into another. `after` is None for a removal."""

    what: str
    before: NamedRun
    after: NamedRun | None

    def target(self, undoing: bool) -> NamedRun | None:
        return self.before if undoing else self.after


class History:
    def __init__(self) -> None:
        self._done: list[Step] = []
        self._undone: list[Step] = []

    @property
    def next_undo(self) -> str:
        """Its name; empty if there is nothing to undo."""
        return self._done[-1].what if self._done else ""

    @property
    def next_redo(self) -> str:
        return self._undone[-1].what if self._undone else ""

    @property
    def last(self) -> Step | None:
        """The step that an undo would take back."""
        return self._done[-1] if self._done else None

    def record(self, step: Step) -> None:
        self._done.append(step)
        self._undone.clear()

    def rewrite(self, change: Callable[[NamedRun], NamedRun]) -> None:
        """Change every run in every step, so that no undo or redo takes the change back."""
        for steps in (self._done, self._undone):
            steps[:] = [Step(what, change(before), after and change(after)) for what, before, after in steps]

    def move(self, undoing: bool) -> Step:
        source, sink = (self._done, self._undone) if undoing else (self._undone, self._done)
        sink.append(source.pop())
        return sink[-1]
