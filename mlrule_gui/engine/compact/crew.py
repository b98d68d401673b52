"""The threads, the random numbers and the stop flag of one fit."""

import numpy as np

from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.threads import ThreadPool


class SeededCrew(ThreadPool):
    """Jobs get their seeds before they start and their results are read in order, so threads change no result."""

    def __init__(self, control: Control, seed: int) -> None:
        super().__init__(control.threads)
        self.control = control
        self.rng = np.random.default_rng(seed)
