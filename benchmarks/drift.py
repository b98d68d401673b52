"""How often `check` marks a list whose source has not changed, and how often `update` mends a moved threshold.

python -m benchmarks.drift [SEEDS]
"""

import sys
from collections import Counter
from itertools import product

import numpy as np

from benchmarks.common import DATA
from mlrule_gui import load_dataset
from mlrule_gui.engine import learners
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.repair.check import Reference
from mlrule_gui.engine.repair.update import Review, review
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Examples
from tests.drifting import LABELS, drawn, true_list

PUBLIC = {
    "tables/telco.csv": {"labels": ["Churn"]},
    "tables/bank.csv": {"target": "deposit"},
    "text/nlupp-banking-train.csv": {"tags": "tags"},
}
LEARNERS = ("compact", "seco", "br", "powerset")


def fit(learner: str, examples: Examples) -> DecisionList:
    model = learners.fit(examples, learners.LEARNERS[learner].settings(), Control())
    assert isinstance(model, DecisionList)
    return model


def reviews(model: DecisionList, training: Examples, held_out: Examples, now: Examples) -> dict[str, Review]:
    stored, counted = Reference.of_counts(model, len(training), now), Reference.of_rows(model, held_out, False)
    return {"model file": review(model, stored, now), "held-out": review(model, counted, now)}


def made_up(learner: str, seeds: range) -> Counter[str]:
    found = Counter[str]()
    for kind, noise, seed in product(LABELS, (0.05, 0.15), seeds):
        training, held_out = (
            drawn(true_list(kind), [seed, 0], 2000, noise),
            drawn(true_list(kind), [seed, 1], 700, noise),
        )
        model = true_list(kind).counted(training) if learner == "typed" else fit(learner, training)
        for age in (60, 45, 75):
            now = drawn(true_list(kind, age), [seed, age], 2000, noise)
            for then, result in reviews(model, training, held_out, now).items():
                edits = ("no rule", "one rule", "more")[min(len(result.edits), 2)]
                same = "marked" if result.check.changed else "unmarked"
                found[f"{then}, same: {same}, {edits}" if age == 60 else f"{then}, moved: {edits}"] += 1
    return found


def public(name: str, seeds: range) -> Counter[str]:
    """Half of the rows train, a sixth is held out, and a third is new."""
    examples, found = load_dataset(DATA / name, **PUBLIC[name]).examples, Counter[str]()
    for learner, seed in product(LEARNERS[:2], seeds):
        order = np.random.default_rng(seed).permutation(len(examples))
        training, held_out, now = map(examples.take, np.split(order, [len(order) // 2, 2 * len(order) // 3]))
        model = fit(learner, training)
        unlabelled = review(model, Reference.of_counts(model, len(training), now.table), now.table)
        for then, result in (reviews(model, training, held_out, now) | {"no labels": unlabelled}).items():
            found[f"{learner}, {then}: {'marked' if result.check.changed else 'unmarked'}"] += 1
    return found


if __name__ == "__main__":
    seeds = range(100, 100 + int(sys.argv[1] if len(sys.argv) > 1 else 20))
    for name, measure in [*((name, public) for name in PUBLIC), *((name, made_up) for name in ("typed", *LEARNERS))]:
        print(name, *(f"{count:5} {key}" for key, count in sorted(measure(name, seeds).items())), sep="\n", flush=True)
