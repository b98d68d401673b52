"""scikit-learn's learners on our tables. Encoding, imputation and scaling are fitted on the training rows alone."""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn import config_context
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from mlrule_gui.engine.evaluation.learner_specs import TF_IDF_LEARNERS
from mlrule_gui.engine.evaluation.measures import most_probable
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural.encoding import choose_inputs, encode_all
from mlrule_gui.engine.propositional import Derived
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.engine.texts import Texts
from mlrule_gui.engine.tokens import TOKENIZERS
from mlrule_gui.errors import InputError

NEIGHBOURS = 5
TREES = 100
MAX_TREE_BYTES = 1e9
DENSE_FROM, MAX_DENSE_CELLS = 0.01, 1e8  # from this share of non-zero inputs, the same trees grow faster on dense rows


class FitResult(NamedTuple):
    prediction: np.ndarray
    scores: np.ndarray
    size: int
    unit: str


def fit_predict(learner: str, training: Examples, table: Table, seed: int) -> FitResult:
    """Fit the learner, and predict the table's rows. A label with one value in training keeps it."""
    weights = training.weights
    if learner == "knn" and weights is not None:
        raise InputError("Nearest neighbours cannot learn from weighted rows. Leave out this learner, or the weights.")
    rates = np.average(training.truth, axis=0, weights=weights)
    scores, size, unit = np.tile(rates, (len(table), 1)), 0, ""
    varying = training.truth.any(axis=0) & ~training.truth.all(axis=0)
    train_x, test_x = _inputs(training, table, tf_idf=learner in TF_IDF_LEARNERS)
    if train_x.shape[1] and varying.any():
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            truth = training.truth[:, varying]
            scores[:, varying], size, unit = _fitted_scores(learner, train_x, truth, weights, test_x, seed)
    return FitResult(most_probable(scores, training.exclusive), scores, size, unit)


def _inputs(training: Examples, table: Table, tf_idf: bool) -> tuple[Any, Any]:
    """For the training rows and for the table: the net's inputs, or those with TF-IDF in place of the keywords."""
    derived, stop = Derived.of(training, keywords=not tf_idf), Control().flag
    plain = derived.plain(training.table)
    inputs = choose_inputs(plain, stop, deviations=1)
    train_x, test_x = (encode_all(rows, inputs, stop) for rows in (plain, derived.plain(table)))
    for name, texts in training.table.texts.items() if tf_idf else ():
        train_words, test_words = _tf_idf(texts, table.texts[name])
        train_x = sparse.hstack([sparse.csr_array(train_x), train_words], format="csr")
        test_x = sparse.hstack([sparse.csr_array(test_x), test_words], format="csr")
    return train_x, sparse.csr_array(test_x) if sparse.issparse(train_x) else test_x  # neighbours cannot mix the two


def _tf_idf(training: Texts, test: Texts) -> tuple[Any, Any]:
    """Of all words and pairs of words, or of all items, in the training rows."""
    if np.isnan(training.checksums()).all():  # scikit-learn refuses an empty vocabulary
        return sparse.csr_array((len(training), 0)), sparse.csr_array((len(test), 0))
    vectorizer = TfidfVectorizer(
        lowercase=False,
        tokenizer=TOKENIZERS[training.kind].split,
        token_pattern=None,
        ngram_range=(1, 2 if training.kind == "words" else 1),
        sublinear_tf=True,
    )
    return vectorizer.fit_transform(training.cells), vectorizer.transform(test.cells)


def _fitted_scores(
    learner: str, train_x: Any, truth: np.ndarray, weights: np.ndarray | None, test_x: Any, seed: int
) -> tuple[np.ndarray, int, str]:
    """On 0/1 labels, the regressors split and vote as the classifiers do, and hold half as many numbers."""
    rows, labels = truth.shape
    if learner in ("logistic", "chain"):
        with config_context(enable_metadata_routing=True):  # a chain passes the weights on in no other way
            linear = LogisticRegression(max_iter=1000).set_fit_request(sample_weight=True)
            model = (ClassifierChain if learner == "chain" else MultiOutputClassifier)(linear)
            model.fit(train_x, truth, sample_weight=weights)
        probabilities = model.predict_proba(test_x)
        scores = probabilities if learner == "chain" else np.column_stack([both[:, 1] for both in probabilities])
        return scores, sum(part.coef_.size + 1 for part in model.estimators_), "weights"
    if learner == "svm":  # one at a time, since each holds a weight per word
        svm = LinearSVC(class_weight="balanced", random_state=seed)
        margins = [svm.fit(train_x, own, sample_weight=weights).decision_function(test_x) for own in truth.T]
        return expit(np.column_stack(margins)), labels * (train_x.shape[1] + 1), "weights"
    targets = truth.astype(np.float64).squeeze(axis=1) if labels == 1 else truth.astype(np.float64)
    if learner == "knn":
        model = KNeighborsRegressor(min(NEIGHBOURS, rows)).fit(train_x, targets)
        return model.predict(test_x).reshape(-1, labels), int(train_x.size), "stored values"
    if sparse.issparse(train_x) and rows * train_x.shape[1] <= min(train_x.nnz / DENSE_FROM, MAX_DENSE_CELLS):
        train_x = train_x.toarray()
    # A tree has at most two nodes per row, and a node holds 64 bytes and a number per label.
    leaf = math.ceil((TREES if learner == "forest" else 1) * 2 * rows * (64 + 8 * labels) / MAX_TREE_BYTES)
    if learner == "forest":
        model = RandomForestRegressor(TREES, max_features="sqrt", min_samples_leaf=leaf, random_state=seed)
    else:
        model = DecisionTreeRegressor(min_samples_leaf=leaf, random_state=seed)
    trees = getattr(model.fit(train_x, targets, sample_weight=weights), "estimators_", [model])
    return model.predict(test_x).reshape(-1, labels), int(sum(tree.get_n_leaves() - 1 for tree in trees)), "conditions"
