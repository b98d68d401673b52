"""The undoable steps that change the runs, or the lab's examples."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Step(NamedTuple, Generic[T]):
    """One value turned into another. `after` is None for a removal."""

    what: str
    before: T
    after: T | None

    def target(self, undoing: bool) -> T | None:
        return self.before if undoing else self.after


class History(Generic[T]):
    def __init__(self) -> None:
        self._done: list[Step[T]] = []
        self._undone: list[Step[T]] = []

    @property
    def next_undo(self) -> str:
        """Its name; empty if there is nothing to undo."""
        return self._done[-1].what if self._done else ""

    @property
    def next_redo(self) -> str:
        return self._undone[-1].what if self._undone else ""

    @property
    def last(self) -> Step[T] | None:
        """The step that an undo would take back."""
        return self._done[-1] if self._done else None

    def record(self, step: Step[T]) -> None:
        self._done.append(step)
        self._undone.clear()

    def rewrite(self, change: Callable[[T], T]) -> None:
        """Change every value in every step, so that no undo or redo takes the change back."""
        for steps in (self._done, self._undone):
            steps[:] = [Step(what, change(before), after and change(after)) for what, before, after in steps]

    def move(self, undoing: bool) -> Step[T]:
        source, sink = (self._done, self._undone) if undoing else (self._undone, self._done)
        sink.append(source.pop())
        return sink[-1]
