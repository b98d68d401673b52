"""What each part of the default learner is worth: it is left out, and the rest is cross-validated on training rows.

python -m benchmarks.ablation [WORD...]     only the parts whose name has one of the words
"""

import math
import sys
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np

from benchmarks import quality, tables
from benchmarks.common import EIGHT, load, show
from mlrule_gui import RuleListClassifier
from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.evaluation.measures import evaluate
from mlrule_gui.engine.table import Examples

WITHOUT = {
    "Nothing": {},
    "Formulas": {"FORMULA_PASSES": 0},
    "Synthetic rows": {"TAUGHT_ROWS": range(0)},
    "The trial before teaching": {"NOISY": 0.0, "FOREST_TOLERANCE": math.inf, "TOLERATED_ROWS": math.inf},
    "Sharpening the forest's rates": {"SHARPNESS": 1.0},
    "Shrinking rates to the forest's": {"FOREST_PRIOR": 0.0},
    "Lower penalties with synthetic rows": {"TAUGHT_EVIDENCE": 1.0, "TAUGHT_READING": 1.0},
    "The reading cost": {"READING": 1e-9},
    "The cost of a rule and its head": {"RULE": 0.0, "LITERAL": 0.0, "NEGATION": 0.0, "STOP": 0.0, "EMPTY_HEAD": 0.0},
    "Less evidence without noise": {"NOISE_FREE_EVIDENCE": 1.0},
    "Plain rules first": {"FIRST_FACTORS": (1.0, 1.0)},
    "Overgrowth": {"OVERGROWTH_FACTOR": 1.0},
    "The decisions in the objective": {"LIKELIHOOD_WEIGHT": 1.0, "DECISION_WEIGHT": 0.0},
    "A cut below one half": {"HAMMING_WEIGHT": dict.fromkeys(constants.HAMMING_WEIGHT, 1e6)},
}
DIGITS = {"Micro-F1": 1, "Subset": 1, "Rules": 1, "AUC": 1, "Macro-F1": 1, "Stated − true": 1, "Conditions": 1}
DIGITS |= {"Others' accuracy": 1, "Planted: conditions": 1, "Seconds": 1}


def folds(examples: Examples) -> Iterator[tuple[Examples, Examples]]:
    """Five folds, of which a larger table uses three."""
    numbers = np.random.default_rng(1).permutation(len(examples)) % 5
    for fold in range(5 if len(examples) < 1_300 else 3):
        yield examples.take(np.flatnonzero(numbers != fold)), examples.take(np.flatnonzero(numbers == fold))


def multi_label_figures(train: Examples, test: Examples) -> list[float]:
    prediction, rules, _, seconds = quality.compact(train, test)
    found = evaluate(test.truth, prediction)
    return [100 * found["micro_f1"], 100 * found["subset_accuracy"], rules, seconds]


def table_figures(train: Examples, test: Examples) -> list[float]:
    return tables.figures(tables.compact(train, test), test)


def planted_conditions(seed: int) -> int:
    """Of a list for 1,000 made-up rows, whose labels follow from 9 conditions. A tenth of them are flipped."""
    rng = np.random.default_rng(seed)
    x = rng.random((16, 1_000)) > 0.55
    truth = np.column_stack([(x[0] & x[1]) | (x[7] & x[8]), x[2] & x[3] & x[4], x[5] & x[6]])
    values = (x + rng.random(x.shape)).T.round(2)
    model = RuleListClassifier().fit(values, truth ^ (rng.random(truth.shape) < 0.1))
    return sum(len(rule.body) for rule in model.rules_)


def main() -> None:
    def training(name: str) -> Examples:
        return next(tables.splits(tables.load(name)))[0]

    groups = [
        (multi_label_figures, [list(folds(load(name, "train").examples)) for name in EIGHT]),
        *((table_figures, [list(folds(training(name))) for name in names]) for names in (tables.YES_NO, tables.OTHERS)),
    ]
    table_figures(*groups[1][1][0][0])  # loads the kernels before anything is timed
    rows = {}
    for part, values in WITHOUT.items():
        if any(word in part for word in sys.argv[1:] or [""]):
            with patch.dict(vars(constants), values):
                means = [
                    [np.mean([figures(*pair) for pair in own], axis=0) for own in sets] for figures, sets in groups
                ]
                planted = np.mean([planted_conditions(seed) for seed in range(10)])
            mulan, (_, f1, auc, _, stated, conditions, _), others = (np.mean(group, axis=0) for group in means)
            seconds = sum(own[-1] for group in means for own in group)
            rows[part] = np.array([*mulan[:3], auc, f1, stated, conditions, others[0], planted, seconds])
    show("Left out", DIGITS, rows)


if __name__ == "__main__":
    main()
