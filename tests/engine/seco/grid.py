"""Every scoring setting, and random head problems to try them on."""

from itertools import product

import numpy as np

from mlrule_gui.engine.seco.explain.trace import HeadProblem
from mlrule_gui.engine.seco.settings import AVERAGINGS, HEURISTICS

GRID = [
    {"heuristic": heuristic, "averaging": averaging, "evaluation": evaluation, "targets": targets}
    for heuristic, averaging, evaluation, targets in product(
        HEURISTICS, AVERAGINGS, ("dependent", "independent"), ("both", "present")
    )
    if heuristic != "subset" or averaging == "example"
]


def name(setting):
    return "-".join(map(str, setting.values()))


def any_best_head_will_do(setting):
    return setting["evaluation"] == "independent" and setting["heuristic"] in ("recall", "subset")


def random_problem(rng, labels=3, rows=7):
    rows = int(rng.integers(1, rows + 1))
    truth = (rng.random((rows, labels)) < rng.uniform(0.15, 0.7)).astype(np.uint8)
    if rng.random() < 0.3:
        truth[:, -1] = truth[:, 0]
    states = np.where(rng.random(truth.shape) < rng.choice([0, 0.15, 0.4]), rng.integers(2, size=truth.shape), -1)
    return HeadProblem(tuple(f"y{q}" for q in range(labels)), truth, rng.random(rows) < 0.7, states)


def plain(problem):
    """The cells as the naive searches take them."""
    states = [[None if state < 0 else state for state in row] for row in problem.states.tolist()]
    return problem.truth.tolist(), states, problem.covered.tolist()
