"""The separate-and-conquer learners' time per rule on 15,000 rows, as the labels grow tenfold. One thread, warm.

python -m benchmarks.labels [WORD...]     only the rows whose name has all the words

A whole list for 2,000 labels takes too long to wait for. So a late rule is one that follows given rules, which have set
half or nine tenths of the cells: those of the quick learner with single-label heads.
"""

import sys
import time
from functools import cache
from itertools import islice, product

import numpy as np
from scipy import sparse

from benchmarks.common import show
from benchmarks.generated import numeric_table
from mlrule_gui.engine.learners import learn
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import Rule
from mlrule_gui.engine.seco.settings import BinaryRelevanceSettings, PowersetSettings, SeCoSettings
from mlrule_gui.engine.settings import Settings
from mlrule_gui.engine.table import Column, Examples, Table

ROWS, LABELS, RULES = 15_000, (200, 600, 2_000), 60
STAGES = {"early": 0.0, "halfway": 0.5, "late": 0.9}
LEARNERS = {
    "multi": SeCoSettings(),
    "single": SeCoSettings(heads="single"),
    "br": BinaryRelevanceSettings(),
    "powerset": PowersetSettings(),
}


def word_table(rows: int, features: int, labels: int) -> tuple[sparse.csr_array, np.ndarray]:
    """About 20 words and 4 labels per row, most of them rare. A label brings each of its three cues half the time."""
    rng, row_of = np.random.default_rng(0), np.arange(rows)[:, None]
    own, cues = (labels * rng.random((rows, 4)) ** 2).astype(int), rng.integers(features, size=(labels, 3))
    words = np.where(rng.random((rows, 4, 3)) < 0.5, cues[own], 0).reshape(rows, -1)
    X, Y = np.zeros((rows, features), dtype=bool), np.zeros((rows, labels), dtype=np.uint8)
    X[row_of, np.c_[words, (features * rng.random((rows, 15)) ** 2).astype(int)]] = Y[row_of, own] = 1
    return sparse.csr_array(X, dtype=np.float64), Y


@cache
def examples(kind: str, labels: int) -> Examples:
    X, Y = numeric_table(ROWS, 20, labels) if kind == "dense" else word_table(ROWS, 2_000, labels)
    table = Table(tuple(Column(f"x{j}") for j in range(X.shape[1])), np.asfortranarray(X) if kind == "dense" else X)
    return Examples(table, tuple(f"label{q}" for q in range(labels)), Y)


@cache
def first_rules(kind: str, labels: int, fraction: float) -> tuple[Rule, ...]:
    if not fraction:
        return ()
    steps = learn(examples(kind, labels), LEARNERS["single"], Control())
    return next(step for step in steps if step.fraction >= fraction).model.rules


def milliseconds_per_rule(settings: Settings, kind: str, labels: int, fraction: float) -> float:
    """Of the `RULES` rules after the first, which also pays for setting up."""
    data = examples(kind, labels)
    if isinstance(settings, SeCoSettings):
        steps = learn(data, settings, Control(), first_rules(kind, labels, fraction))
        next(steps)
    else:  # the baselines cannot continue a list
        steps = learn(data, settings, Control())
        next(step for step in steps if step.fraction >= fraction)
    start = time.process_time()
    rules = sum(1 for _ in islice(steps, RULES))
    return 1000 * (time.process_time() - start) / rules


def main(words: list[str]) -> None:
    rows = {}
    for (learner, settings), kind, (stage, fraction) in product(LEARNERS.items(), ("dense", "sparse"), STAGES.items()):
        if all(word in (learner, kind, stage) for word in words):
            milliseconds_per_rule(settings, kind, LABELS[0], 0.0)  # loads the kernels
            times = [milliseconds_per_rule(settings, kind, labels, fraction) for labels in LABELS]
            rows[f"{learner}, {kind}, {stage}"] = [*times, *(later / times[0] for later in times[1:])]
    ratios = {f"{labels:,} ÷ {LABELS[0]} (linear: {labels // LABELS[0]})": 1 for labels in LABELS[1:]}
    show("Milliseconds per rule", {f"{labels:,} labels": 2 for labels in LABELS} | ratios, rows)


if __name__ == "__main__":
    main(sys.argv[1:])
