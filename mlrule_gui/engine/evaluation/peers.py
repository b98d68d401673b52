"""scikit-learn's learners on our tables. Categories, gaps and scales are handled from the training rows alone."""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from mlrule_gui.engine.evaluation.measures import likeliest
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural.encoding import choose_inputs, encode_all
from mlrule_gui.engine.table import Examples, Table

NEIGHBOURS = 5
TREES = 100
MOST_TREE_BYTES = 1e9


class Answer(NamedTuple):
    prediction: np.ndarray
    scores: np.ndarray
    size: int
    unit: str


def answer(peer: str, training: Examples, table: Table, seed: int) -> Answer:
    """Fit the peer, and predict the table's rows. A label with one value in training keeps it."""
    rates = training.truth.mean(axis=0)
    scores, size, unit = np.tile(rates, (len(table), 1)), 0, ""
    varying = (rates > 0) & (rates < 1)
    inputs = choose_inputs(training.table, Control().flag, deviations=1)
    if peer != "trivial" and inputs.column and varying.any():
        known, new = (encode_all(rows, inputs, Control().flag) for rows in (training.table, table))
        new = sparse.csr_array(new) if sparse.issparse(known) else new  # nearest neighbours cannot mix the two
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            scores[:, varying], size, unit = _fitted_scores(peer, known, training.truth[:, varying], new, seed)
    return Answer(likeliest(scores, training.exclusive), scores, size, unit)


def _fitted_scores(peer: str, known: Any, truth: np.ndarray, new: Any, seed: int) -> tuple[np.ndarray, int, str]:
    """On 0/1 labels, the regressors split and vote as the classifiers do, and hold half as many numbers."""
    rows, labels = truth.shape
    if peer in ("logistic", "chain"):
        linear = LogisticRegression(max_iter=1000)
        model = (ClassifierChain if peer == "chain" else MultiOutputClassifier)(linear).fit(known, truth)
        found = model.predict_proba(new)
        scores = found if peer == "chain" else np.column_stack([both[:, 1] for both in found])
        return scores, sum(part.coef_.size + 1 for part in model.estimators_), "weights"
    targets = truth.astype(np.float64).squeeze(axis=1) if labels == 1 else truth.astype(np.float64)
    if peer == "knn":
        model = KNeighborsRegressor(min(NEIGHBOURS, rows)).fit(known, targets)
        return model.predict(new).reshape(-1, labels), int(known.size), "stored values"
    # A tree has at most two nodes per row, and a node holds 64 bytes and a number per label.
    leaf = math.ceil((TREES if peer == "forest" else 1) * 2 * rows * (64 + 8 * labels) / MOST_TREE_BYTES)
    if peer == "forest":
        model = RandomForestRegressor(TREES, max_features="sqrt", min_samples_leaf=leaf, random_state=seed)
    else:
        model = DecisionTreeRegressor(min_samples_leaf=leaf, random_state=seed)
    trees = getattr(model.fit(known, targets), "estimators_", [model])
    return model.predict(new).reshape(-1, labels), int(sum(tree.get_n_leaves() - 1 for tree in trees)), "conditions"
