"""The threads, the random numbers and the stop flag of one fit."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from mlrule_gui.engine.learning import Control


class Crew(NamedTuple):
    """Jobs get their seeds before they start and their results are read in order, so threads change no result."""

    control: Control
    rng: np.random.Generator
    map: Callable[..., Iterable[Any]]


@contextmanager
def hired(control: Control, seed: int) -> Iterator[Crew]:
    with ThreadPoolExecutor(control.threads) as pool:
        yield Crew(control, np.random.default_rng(seed), pool.map if control.threads > 1 else map)
