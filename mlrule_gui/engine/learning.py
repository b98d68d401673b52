"""What all learners share: a learner is a generator of progress, under a control that can stop it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from mlrule_gui.engine.neural.net import Net
    from mlrule_gui.engine.rules import DecisionList


@dataclass(frozen=True)
class Control:
    """How a job runs, which never changes a finished result. `n_jobs` follows scikit-learn: None is 1, -1 all cores."""

    n_jobs: int | None = None
    flag: np.ndarray = field(default_factory=lambda: np.zeros(1, dtype=np.uint8))  # kernels poll it with `jit.stopped`

    def stop(self) -> None:
        self.flag[0] = 1

    @property
    def stopped(self) -> bool:
        return bool(self.flag[0])

    @property
    def threads(self) -> int:
        jobs = self.n_jobs or 1
        return max(1, (os.cpu_count() or 1) + 1 + jobs) if jobs < 0 else jobs


class Progress(NamedTuple):
    """The best model so far. The last one yielded, also after a stop, is complete: a list has its counts."""

    model: "DecisionList | Net"
    fraction: float
    message: str
    curves: Mapping[str, Sequence[tuple[float, float]]] = {}  # named series of (x, y) to plot live
