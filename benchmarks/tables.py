"""The default learner on business tables, beside a small tree and boosting, on one thread.

python -m benchmarks.tables [TABLE...]
"""

import argparse
import csv
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA, show
from mlrule_gui import load_dataset
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.table import Examples

YES_NO = ("telco", "bank", "german", "adult", "attrition", "mammography", "ai4i")
OTHERS = ("mushroom", "tictactoe", "car", "wine_red", "ai4i_modes", "drugs")
DIGITS = {"Accuracy": 1, "Macro-F1": 1, "AUC": 1, "Brier": 3, "Stated − true": 1, "Conditions": 1, "Seconds": 2}


class Answers(NamedTuple):
    prediction: np.ndarray
    scores: np.ndarray
    conditions: float
    seconds: float


Model = Callable[[Examples, Examples], Answers]


def load(name: str) -> Examples:
    """tables/index.csv says what each table predicts."""
    with (DATA / "tables" / "index.csv").open(encoding="utf-8") as file:
        entry = next(entry for entry in csv.DictReader(file) if entry["name"] == name)
    roles = {"labels": entry["predict"].split(";")} if entry["kind"] == "multilabel" else {"target": entry["predict"]}
    ignored = list(filter(None, entry["ignore"].split(";")))
    return load_dataset(DATA / "tables" / f"{name}.csv", ignore=ignored, **roles).examples


def splits(examples: Examples, seeds: int = 4) -> Iterator[tuple[Examples, Examples]]:
    """Two thirds of the rows, but at most 10,000, and the last third."""
    for seed in range(seeds):
        train, test = np.split(np.random.default_rng(seed).permutation(len(examples)), [2 * len(examples) // 3])
        yield examples.take(train[:10_000]), examples.take(test)


def compact(train: Examples, test: Examples, **settings: Any) -> Answers:
    start = time.perf_counter()
    model = fit(train, CompactSettings(**settings), Control())
    seconds, conditions = time.perf_counter() - start, sum(len(rule.body) for rule in model.rules)
    return Answers(model.predict(test.table), model.scores(test.table), conditions, seconds)


def tree(train: Examples, test: Examples) -> Answers:
    """Of at most 32 leaves, sized by cross-validation, on one-hot categories."""

    def encoded(examples: Examples) -> np.ndarray:
        columns = ((column, examples.table.values(column.name)[:, None]) for column in examples.table.columns)
        return np.hstack([cells == np.arange(len(c.values)) if c.values else cells for c, cells in columns])

    def make() -> GridSearchCV:
        sizes = {"max_leaf_nodes": [4, 8, 12, 16, 24, 32]}
        return GridSearchCV(DecisionTreeClassifier(random_state=0), sizes, scoring=_negative_brier, cv=3)

    return _peer(make, encoded, train, test, lambda search: search.best_estimator_.get_n_leaves() - 1)


def boosting(train: Examples, test: Examples) -> Answers:
    nominal = [column.kind == "nominal" for column in train.table.columns]

    def make() -> HistGradientBoostingClassifier:
        return HistGradientBoostingClassifier(categorical_features=nominal, early_stopping=False, random_state=0)

    return _peer(make, lambda examples: examples.table.matrix, train, test, lambda _: np.nan)


def _negative_brier(model: Any, X: np.ndarray, y: np.ndarray) -> float:
    return -float(((model.predict_proba(X) - (y[:, None] == model.classes_)) ** 2).mean())


def _peer(make: Callable, encoded: Callable, train: Examples, test: Examples, size: Callable) -> Answers:
    """One model for the classes, or one per label."""
    known, new, start = encoded(train), encoded(test), time.perf_counter()
    models = [make().fit(known, y) for y in ([train.truth.argmax(axis=1)] if train.exclusive else train.truth.T)]
    seconds, scores = time.perf_counter() - start, np.zeros(test.truth.shape)
    if train.exclusive:
        scores[:, models[0].classes_] = models[0].predict_proba(new)
        prediction = np.eye(scores.shape[1])[scores.argmax(axis=1)]
    else:
        scores = np.column_stack([model.predict_proba(new) @ model.classes_ for model in models])
        prediction = scores > 0.5
    return Answers(prediction, scores, sum(map(size, models)), seconds)


MODELS: dict[str, Model] = {"Compact list": compact, "Small tree": tree, "Boosting": boosting}


def figures(answers: Answers, test: Examples) -> list[float]:
    """In the order of `DIGITS`. Of two classes, only the rarer counts as flagged."""
    truth, predicted, scores = test.truth == 1, answers.prediction == 1, answers.scores
    varying = truth.any(axis=0) & ~truth.all(axis=0)
    sizes = truth.sum(axis=0) + predicted.sum(axis=0)
    flagged = predicted & (truth.mean(axis=0) < 0.5) if test.exclusive and truth.shape[1] == 2 else predicted
    return [
        100 * (truth == predicted).all(axis=1).mean(),
        100 * np.mean(2 * (truth & predicted).sum(axis=0)[sizes > 0] / sizes[sizes > 0]),
        100 * np.mean([roc_auc_score(truth[:, q], scores[:, q]) for q in np.flatnonzero(varying)]),
        ((scores - truth) ** 2).mean(),
        100 * (scores - truth)[flagged].mean() if flagged.any() else 0.0,
        answers.conditions,
        answers.seconds,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=[*YES_NO, *OTHERS])
    pairs = {name: list(splits(load(name))) for name in parser.parse_args().tables}
    compact(*next(iter(pairs.values()))[0])  # loads the kernels before anything is timed
    with threadpool_limits(1):
        results = {
            title: {
                name: np.mean([figures(model(*pair), pair[1]) for pair in own], axis=0) for name, own in pairs.items()
            }
            for title, model in MODELS.items()
        }
    for group, names in (("Yes/no tables", YES_NO), ("Other tables", OTHERS)):
        if names := [name for name in names if name in pairs]:
            show(
                group, DIGITS, {title: np.mean([own[name] for name in names], axis=0) for title, own in results.items()}
            )
    show("Compact list", DIGITS, results["Compact list"])


if __name__ == "__main__":
    main()
