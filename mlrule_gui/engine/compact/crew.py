"""The threads, the random numbers and the stop flag of one fit."""

from collections.abc import Callable, Iterable

import numpy as np

from mlrule_gui.engine.crew import Crew, Item, Result
from mlrule_gui.engine.learning import Control


class SeededCrew(Crew):
    """Jobs get their seeds before they start and their results are read in order, so threads change no result."""

    def __init__(self, control: Control, seed: int) -> None:
        super().__init__(control.threads)
        self.control = control
        self.rng = np.random.default_rng(seed)

    def share(self, job: Callable[[Item, int], Result], items: Iterable[Item]) -> list[Result]:
        """Each thread takes the next item until none is left. The job is told the thread's number."""
        waiting = enumerate(list(items))
        done = self.map(lambda thread: [(i, job(item, thread)) for i, item in waiting], range(self.threads))
        results = dict(pair for pairs in done for pair in pairs)
        return [results[i] for i in range(len(results))]

    def each(self, job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return self.share(lambda item, _: job(item), items)
