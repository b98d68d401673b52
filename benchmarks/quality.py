"""The default learner beside other small models: fitted on each training file, scored on its test file, one thread.

python -m benchmarks.quality [SET...] [--plot FILE]
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import EIGHT, ONE_THREAD, load, show
from mlrule_gui.engine.compact.settings import GOALS, CompactSettings
from mlrule_gui.engine.evaluation.measures import evaluate
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.table import Examples
from mlrule_gui.plots import style

MANY_LABELS = ("corel5k", "bibtex")
LENGTHS = (2, 4, 8, 16, 30)
TITLES = ("Hamming accuracy", "Subset accuracy", "Micro-F1", "Macro-F1", "Rules", "Conditions", "Seconds")
DIGITS = dict(zip(TITLES, (2, 1, 1, 1, 1, 1, 2), strict=True))
OURS, TREE, MLRL = "Compact list", "Tree, 30 leaves", "mlrl-seco, defaults"


class Fitted(NamedTuple):
    prediction: np.ndarray
    rules: float
    conditions: float
    seconds: float


Model = Callable[[Examples, Examples], Fitted]


def compact(train: Examples, test: Examples, **settings: Any) -> Fitted:
    start = time.perf_counter()
    model = fit(train, CompactSettings(**settings), Control())
    seconds = time.perf_counter() - start
    return Fitted(model.predict(test.table), len(model.rules), sum(len(rule.body) for rule in model.rules), seconds)


def peer(make: Callable[[], Any], rules: Callable[[Any], float], train: Examples, test: Examples) -> Fitted:
    known, new = (sparse.csr_matrix(t.matrix) if t.is_sparse else t.matrix for t in (train.table, test.table))
    start = time.perf_counter()
    model = make().fit(known, train.truth)
    seconds = time.perf_counter() - start
    return Fitted(sparse.csr_array(model.predict(new)).toarray(), rules(model), np.nan, seconds)


def tree(leaves: int) -> Model:
    make = partial(DecisionTreeClassifier, max_leaf_nodes=leaves, random_state=0)
    return partial(peer, make, DecisionTreeClassifier.get_n_leaves)


def mlrl(**settings: Any) -> Model:
    def make() -> Any:
        from mlrl.seco.learners import SeCoClassifier  # it needs Python 3.12, which the ablation does not

        return SeCoClassifier(**ONE_THREAD, **settings)

    return partial(peer, make, lambda model: model.model_.get_num_used_rules())


def extra_trees(train: Examples, test: Examples) -> Fitted:
    """With the cut that gives the best micro-F1 in a cross-validation on the training rows."""
    known, new = (sparse.csr_matrix(t.matrix) if t.is_sparse else t.matrix for t in (train.table, test.table))
    forest = ExtraTreesRegressor(max_features="sqrt", random_state=0)  # its squared error is the Gini impurity
    votes = cross_val_predict(forest, known, train.truth, cv=KFold(3, shuffle=True, random_state=0))
    cut = max(np.arange(0.1, 0.55, 0.05), key=lambda cut: evaluate(train.truth, np.uint8(votes >= cut))["micro_f1"])
    start = time.perf_counter()
    forest.fit(known, train.truth)
    return Fitted(np.uint8(forest.predict(new) >= cut), np.nan, np.nan, time.perf_counter() - start)


MODELS: dict[str, Model] = {
    OURS: compact,
    TREE: tree(30),
    MLRL: mlrl(),
    "mlrl-seco, 30 rules by F1": mlrl(heuristic="f-measure{beta=1.0}", rule_pruning="none", max_rules=30),
    "100 extra-trees": extra_trees,
}


def figures(model: Model, splits: Sequence[tuple[Examples, Examples]]) -> np.ndarray:
    """Sets × `TITLES`."""
    table = []
    for train, test in splits:
        prediction, *rest = model(train, test)
        found = evaluate(test.truth, prediction)
        shares = (1 - found["hamming_loss"], found["subset_accuracy"], found["micro_f1"], found["macro_f1"])
        table.append([*(100 * share for share in shares), *rest])
    return np.array(table)


def plot(splits: Sequence[tuple[Examples, Examples]], path: Path) -> None:
    """Each point is a fit of its own, under that limit."""
    figure = style.new_figure(9.6, 3.2)
    axes = figure.subplots(1, 3)
    families = {OURS: lambda length: partial(compact, max_rules=length), "Decision tree": tree}
    for index, (name, family) in enumerate(families.items()):
        means = np.array([figures(family(length), splits).mean(axis=0) for length in LENGTHS])
        for measure, ax in enumerate(axes):
            look = {"marker": "os"[index], "color": style.label_colour(index), "label": name}
            ax.plot(means[:, TITLES.index("Rules")], means[:, measure], **look)
    for title, ax in zip(TITLES, axes, strict=False):
        ax.set(xlabel="Rules, or leaves", ylabel=f"{title} (%)", xlim=(0, None))
        style.style_axes(ax, grid="y")
    style.legend(axes[0])
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=[*EIGHT, *MANY_LABELS])
    parser.add_argument("--plot", type=Path, help="also draw quality against length, to this file")
    arguments = parser.parse_args()
    splits = {name: (load(name, "train").examples, load(name, "test").examples) for name in arguments.sets}
    compact(*next(iter(splits.values())))  # loads the kernels before anything is timed

    if usual := {name: split for name, split in splits.items() if name not in MANY_LABELS}:
        pairs = list(usual.values())
        results = {name: figures(model, pairs) for name, model in MODELS.items()}
        show(f"Mean of {len(usual)} sets", DIGITS, {name: table.mean(axis=0) for name, table in results.items()})
        for index, name in enumerate(usual):
            show(name, DIGITS, {model: table[index] for model, table in results.items()})
        by_goal = {goal: figures(partial(compact, optimize=goal), pairs).mean(axis=0) for goal in GOALS}
        show("optimize", DIGITS, by_goal)
        if arguments.plot:
            plot(pairs, arguments.plot)
    for name in (name for name in splits if name in MANY_LABELS):  # the other peers take minutes or gigabytes here
        show(name, DIGITS, {model: figures(MODELS[model], [splits[name]])[0] for model in (OURS, TREE)})


if __name__ == "__main__":
    main()
