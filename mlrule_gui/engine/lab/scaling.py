"""How the work of each search grows with the number of labels."""

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.lab.matrices import random_matrix
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.explain.trace import trace_search
from mlrule_gui.engine.seco.settings import SEARCHES, SeCoSettings

MATRICES, COVERED, UNCOVERED = 6, 7, 5


def heads_scored(settings: SeCoSettings, control: Control) -> dict[str, list[float]]:
    """Per search, the mean number of heads that it scores on seeded random matrices of 1, 2, 3, … labels."""
    rng, means = np.random.default_rng(0), {search: list[float]() for search in SEARCHES}
    for labels in range(1, 8 if settings.targets == "both" else 11):
        problems = [random_matrix(rng, labels, COVERED, UNCOVERED) for _ in range(MATRICES)]
        for search, series in means.items():
            if not control.stopped:
                chosen = replace(settings, head_search=search)
                series.append(float(np.mean([trace_search(problem, chosen).scored for problem in problems])))
    return means
