"""How often `check` marks a list whose source has not changed, and how often `update` mends a moved threshold.

python -m benchmarks.drift [SEEDS [PART ...]]
"""

import sys
import tempfile
from collections import Counter
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks import common
from benchmarks.generated import write_csv
from mlrule_gui import load_dataset
from mlrule_gui.engine import learners
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.repair.check import Reference
from mlrule_gui.engine.repair.update import Review, review
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Examples
from tests.drifting import LABELS, drawn, oblique, true_list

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


def outcome(then: str, result: Review, has_moved: bool) -> str:
    edits = ("no rule", "one rule", "more")[min(len(result.edits), 2)]
    same = "marked" if result.check.changed else "unmarked"
    return f"{then}, moved: {edits}" if has_moved else f"{then}, same: {same}, {edits}"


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
            results = reviews(model, training, held_out, now)
            found.update(outcome(then, result, age != 60) for then, result in results.items())
    return found


def public(name: str, seeds: range) -> Counter[str]:
    """Half of the rows train, a sixth is held out, and a third is new."""
    examples, found = load_dataset(common.DATA / name, **PUBLIC[name]).examples, Counter[str]()
    for learner, seed in product(LEARNERS[:2], seeds):
        order = np.random.default_rng(seed).permutation(len(examples))
        training, held_out, now = map(examples.take, np.split(order, [len(order) // 2, 2 * len(order) // 3]))
        model = fit(learner, training)
        unlabelled = review(model, Reference.of_counts(model, len(training), now.table), now.table)
        for then, result in (reviews(model, training, held_out, now) | {"no labels": unlabelled}).items():
            found[f"{learner}, {then}: {'marked' if result.check.changed else 'unmarked'}"] += 1
    return found


def large(learner: str, seeds: range) -> Counter[str]:
    """50,000 rows then and now, which no list fits exactly. It takes a quarter of the seeds."""
    found = Counter[str]()
    for seed in seeds[::4]:
        training, held_out = (oblique([seed, part], 50_000) for part in range(2))
        model = fit(learner, training)
        for age in (60, 55, 65):
            now = oblique([seed, age], 50_000, age)
            results = reviews(model, training, held_out, now)
            results["training rows"] = review(model, Reference.of_rows(model, training, True), now)
            found.update(outcome(then, result, age != 60) for then, result in results.items())
    return found


def wide(learner: str, seeds: range) -> Counter[str]:
    """Random halves of 300,000 rows with 20 labels. It takes a quarter of the seeds."""
    with tempfile.TemporaryDirectory() as folder:
        write_csv(path := Path(folder, "rows.csv"), 300_000)
        examples, found = load_dataset(path, labels=common.LABELS).examples, Counter[str]()
    for seed in seeds[::4]:
        training, now = map(examples.take, np.split(np.random.default_rng(seed).permutation(len(examples)), 2))
        model = fit(learner, training)
        stored, counted = Reference.of_counts(model, len(training), now), Reference.of_rows(model, training, True)
        for then, reference in (("model file", stored), ("training rows", counted)):
            found[outcome(then, review(model, reference, now), False)] += 1
    return found


PARTS = {
    **{name: partial(public, name) for name in PUBLIC},
    **{name: partial(made_up, name) for name in ("typed", *LEARNERS)},
    **{f"large-{name}": partial(large, name) for name in LEARNERS},
    "wide": partial(wide, "compact"),
}

if __name__ == "__main__":
    seeds = range(100, 100 + int(sys.argv[1] if len(sys.argv) > 1 else 20))
    for name in sys.argv[2:] or PARTS:
        print(name, *(f"{count:5} {key}" for key, count in sorted(PARTS[name](seeds).items())), sep="\n", flush=True)
