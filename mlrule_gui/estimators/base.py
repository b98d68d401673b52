"""What every estimator shares: it checks the input, maps columns by name, and leaves the rest to the engine."""

import copy
import dataclasses
import warnings
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from msgspec.structs import asdict, replace
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from mlrule_gui.data import frames
from mlrule_gui.data.all_columns import AllColumns
from mlrule_gui.data.answers import could_be_label
from mlrule_gui.data.cells import cell_text
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.formats.memory import as_array, as_features, names_of
from mlrule_gui.data.input_warnings import empty_warnings, warn_of
from mlrule_gui.data.roles import checked
from mlrule_gui.data.training_rows import for_features
from mlrule_gui.engine import learners
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.evaluation.catalogue import MEASURES
from mlrule_gui.engine.evaluation.group_scores import scores_by_group
from mlrule_gui.engine.evaluation.measures import evaluate_model
from mlrule_gui.engine.filling import fill_in, rules_to_keep
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import Rule
from mlrule_gui.engine.settings import Settings
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.errors import InputError, require
from mlrule_gui.estimators.parameters import constructor, docstring, no_such_parameter
from mlrule_gui.estimators.prepared_run import PreparedRun
from mlrule_gui.export import model_file, predictions
from mlrule_gui.export.selection import Selection
from mlrule_gui.run import Model, Run

TINY = 1e-12
RECUT = ("optimize", "miss_cost")  # the settings that may take effect without a new fit


def _sorting_order(classes: np.ndarray) -> np.ndarray:
    try:
        return classes.argsort()
    except TypeError:  # numbers and texts mixed
        return classes.astype(str).argsort()


def _with_label_names(value: Any, classes: Sequence[Any]) -> Any:
    """A dict or a Series by class, such as {1: 10}, with the names that the classes have as labels."""
    if not hasattr(value, "items"):
        return value
    own = {one: one for one in classes}  # the key 1 may stand for the class True
    return {cell_text(own.get(key, key)): item for key, item in value.items()}


def _kept_rules(keep: Any) -> tuple[Rule, ...]:
    rules = () if keep is None else keep.run_.rule_list().rules if isinstance(keep, Classifier) else keep
    if not (isinstance(rules, list | tuple) and all(isinstance(rule, Rule) for rule in rules)):
        raise InputError("keep takes a fitted rule list, such as load_model(path), or a list of its rules_.")
    return rules_to_keep(rules)


def savable_classes(classes: np.ndarray | None) -> tuple[bool | int | float | str, ...]:
    """None of them unless JSON can hold all. A loaded model then predicts their names."""
    values = () if classes is None else tuple(classes.tolist())
    return values if all(isinstance(value, bool | int | float | str) for value in values) else ()


def _label_name(label: Any) -> str | None:
    return None if label is None else cell_text(label)


class Classifier(ClassifierMixin, BaseEstimator):
    settings_type: ClassVar[type[Settings]]
    n_jobs: int | None
    _run: Run  # as it was fitted or loaded
    _label_order: np.ndarray  # per column of `predict_proba`, the index of its label in the model
    _training: Examples | None  # kept until its fingerprint is needed
    _prepared_runs: dict[str, PreparedRun]  # only the latest, by the cost and the aim that it is for

    def __init_subclass__(cls, settings: type[Settings] | None = None, **options: Any) -> None:
        if settings is not None:
            cls.settings_type = settings
            cls.__init__ = constructor(settings)  # type: ignore[method-assign]
            cls.__doc__ = docstring(cls.__doc__, settings)
        super().__init_subclass__(**options)

    @classmethod
    def from_run(cls, run: Run, classes: np.ndarray | None = None) -> Self:
        parameters = copy.deepcopy(asdict(run.settings))  # the caller may change a dict among them
        return cls(**parameters)._adopt(run, [column.name for column in run.model.columns], classes=classes)

    def set_params(self, **parameters: Any) -> Self:
        known = self.get_params()
        for name in parameters.keys() - known.keys():
            raise InputError(no_such_parameter(self, name, known))
        return super().set_params(**parameters)

    def fit(self, X: Any, y: Any = None, *, keep: Any = None, **unsupported: Any) -> Self:
        """Learn from a DataFrame, an array or a sparse matrix and its labels, or from a `Dataset` alone.

        `y` is rows × labels of 0/1, or one class per row. Rows with an unknown label (NaN) are left out.
        `keep` is a fitted model or some rules: the list is learned around the pinned ones, or all if none is pinned.
        """
        if unsupported.pop("sample_weight", None) is not None:  # scikit-learn takes a named parameter for support
            raise InputError(
                f"{type(self).__name__} cannot take sample_weight. Use RuleListClassifier, or leave it out."
            )
        for name in unsupported:
            raise TypeError(f"fit() got an unexpected keyword argument '{name}'")
        return self._fit(X, y, None, keep)

    def _fit(self, X: Any, y: Any, sample_weight: Any, keep: Any) -> Self:
        classes, names, kept = None, None, _kept_rules(keep)
        if isinstance(X, Dataset):
            if y is not None:
                raise InputError("A Dataset has its own labels: call fit(data), or fit(data.X, y).")
            data, names = X, list(X.table.index)
        else:
            X, y = as_features(X), self._target(y)
            y = y.cat.remove_unused_categories() if y.ndim == 1 and hasattr(y, "cat") else y
            data, classes, names = frames.dataset_from(X, y), frames.classes_of(y), names_of(X)
            if not X.shape[1]:
                raise InputError(f"X has 0 feature(s) (shape={X.shape}) while a minimum of 1 is required.")
        if not data.labels and len(data):
            raise InputError("There are no labels to learn.")
        if sample_weight is not None:
            data = dataclasses.replace(data, weights=frames.weights_from(sample_weight, data.known, data.weights))
        settings = for_features(self._settings(() if classes is None else classes.tolist()), data)
        model = learners.finished(fill_in(data.examples, settings, Control(self.n_jobs), kept))
        own = savable_classes(classes)
        run = Run(settings, model, data.read_options, "", len(data.examples), False, own, data.holdout)  # type: ignore
        run = replace(run, origin="filled in") if kept else run
        self._adopt(run, names, data.examples, classes)
        if not isinstance(X, Dataset):
            self.n_features_in_ = X.shape[1]  # with its ids and free text
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Rows × labels of 0/1; or one class per row, if that is what it learned from."""
        model, table = self._tested(X)
        prediction = model.predict(table)
        if not model.exclusive:
            return prediction.astype(int)
        if (prediction.sum(axis=1) != 1).any():  # an edited list may give no class, or several
            prediction = 2.0 * prediction + model.scores(table)
        return self.classes_[self._label_order.argsort()[prediction.argmax(axis=1)]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows × labels: the confidence that each applies.

        Classes come in the order of `classes_`, and add up to 1. The predicted one is on top, unless the rules carry
        rates: then a cost, a budget or the aim may choose a rarer class, and the rates are given as they are.
        """
        model, table = self._tested(X)
        scores = model.scores(table).clip(TINY, 1 - TINY)
        if not model.exclusive:
            return scores
        if not getattr(model, "has_rates", False):
            rows, winners = np.arange(len(table)), (2.0 * model.predict(table) + scores).argmax(axis=1)
            scores[rows, winners] = scores.max(axis=1) * (1 + 1e-9)
        return (scores / scores.sum(axis=1, keepdims=True))[:, self._label_order]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The share of rows that get every label right, among those whose labels are known."""
        examples, scored = self._examples(X, y, sample_weight)
        if self.model_.exclusive and not isinstance(X, Dataset):  # a class that the model never met counts as wrong
            right = self.predict(X)[scored] == np.asarray(y).ravel()[scored]
        else:
            right = (self.model_.predict(examples.table) == examples.truth).all(axis=1)
        return float(np.average(right, weights=examples.weights))

    def evaluate(self, X: Any, y: Any = None, sample_weight: Any = None) -> dict[str, float]:
        """All measures by key, on a `Dataset` or on X and y. One that is the same for every model there is NaN."""
        examples, _ = self._examples(X, y, sample_weight)
        return dict.fromkeys(MEASURES, np.nan) | evaluate_model(self.model_, examples)

    def evaluate_by(self, data: Dataset, column: str, label: Any = None) -> pd.DataFrame:
        """Scores with 95% intervals for all rows, and for each group of any of the file's columns."""
        require(isinstance(data, Dataset), "evaluate_by takes a Dataset, as `load_dataset` and `read` give.")
        examples, scored = self._examples(data, None)
        examples = dataclasses.replace(
            examples, find_splitter=data.examples.find_splitter, has_ids=data.examples.has_ids
        )
        by = AllColumns(data, scored.nonzero()[0]).table([column])
        scores = scores_by_group(self.model_, examples, by, _label_name(label))
        return pd.DataFrame(scores.records()).set_index("group").apply(pd.to_numeric)

    def read(self, path: str | Path, **options: Any) -> Dataset:
        """A file of new rows, read as the training file was. It needs no labels. `options` are `load_dataset`'s."""
        return predictions.read_rows(self.run_, path, checked(options))

    def save(self, path: str | Path) -> None:
        """Write the model file, which `load_model`, the app and the CLI open."""
        model_file.save_run(self.run_, path)

    def save_predictions(
        self,
        data: Dataset,
        path: str | Path,
        explain: bool = False,
        *,
        scores: bool = False,
        where: str | None = None,
        top: int | None = None,
        label: Any = None,
    ) -> None:
        """Write the ids, predictions and any true labels as .csv, .tsv or .xlsx; if asked, also reasons and scores.

        `where` keeps the rows that meet conditions, written as in a rule, and `top` the highest scores for the `label`.
        """
        rows, ties = Selection(where, top, _label_name(label)).of(self.model_, data)
        warn_of([ties] * bool(ties))
        predictions.save_predictions(self.run_, rows, path, explain, scores=scores)

    def doubted_rows(self, data: Dataset, label: Any = None) -> pd.DataFrame:
        """The rows whose labels the model doubts, most doubted first, with a `doubt` and a `suggestion` each."""
        rows, _ = Selection(label=_label_name(label), doubted=True).of(self.model_, data)
        return predictions.prediction_frame(self.run_, rows)

    @property
    def model_(self) -> Model:
        return self._prepared().run.model

    @property
    def labels_(self) -> tuple[str, ...]:
        """The names of the prediction's columns."""
        labels = self.model_.labels
        return tuple(labels[q] for q in self._label_order)

    @property
    def run_(self) -> Run:
        """What a model file holds. The training rows are hashed on first use, and then let go."""
        check_is_fitted(self)
        self._hash_training_rows()
        return self._prepared().run

    def __getstate__(self) -> dict[str, Any]:
        """A pickle never holds the training rows."""
        if self.__sklearn_is_fitted__():
            self._hash_training_rows()
            return super().__getstate__() | {"_prepared_runs": {}}
        return dict(super().__getstate__())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_run")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        tags.classifier_tags.multi_label = True
        return tags

    def _adopt(
        self, run: Run, names: list[str] | None, training: Examples | None = None, classes: np.ndarray | None = None
    ) -> Self:
        """scikit-learn's scorers take `classes_` to be sorted, and tell labels from classes by its shape."""
        self._run, self._training, self._prepared_runs = run, training, {}
        labels = run.model.labels
        if run.model.exclusive:
            classes = np.array(run.classes or labels) if classes is None else classes
            self._label_order = _sorting_order(classes)
            self.classes_ = classes[self._label_order]
        else:
            self._label_order, self.classes_ = np.arange(len(labels)), np.tile([0, 1], (len(labels), 1))
        self.n_features_in_ = len(run.model.columns)
        self.__dict__.pop("feature_names_in_", None)
        if names is not None:
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def _hash_training_rows(self) -> None:
        if self._training is not None:
            self._run, self._training = replace(self._run, fingerprint=self._training.fingerprint), None
            self._prepared_runs.clear()

    def _prepared(self) -> PreparedRun:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        key = repr(self._values(RECUT, ())) if self.settings_type is CompactSettings else ""
        if (prepared := self._prepared_runs.get(key)) is None:
            prepared = PreparedRun(self._current_run(), getattr(self, "feature_names_in_", None), self.n_features_in_)
            self._prepared_runs.clear()  # in place, as scikit-learn lets `predict` set no attribute
            self._prepared_runs[key] = prepared
        return prepared

    def _current_run(self) -> Run:
        """With the cost and the aim that are set now, where those need no new fit."""
        if not self._run.can_recut:
            return self._run
        return self._run.recut(CompactSettings.checked(self._values(RECUT, self._run.classes)))

    def _values(self, names: Sequence[str], classes: Sequence[Any]) -> dict[str, Any]:
        return {name: _with_label_names(getattr(self, name), classes) for name in names}

    def _settings(self, classes: Sequence[Any]) -> Settings:
        values = self._values(self.settings_type.__struct_fields__, classes)
        seed = values.get("random_state", 0)
        if seed is None or isinstance(seed, np.random.RandomState):
            values["random_state"] = check_random_state(seed).randint(2**31 - 1)
        if isinstance(values.get("forbid"), str):
            values["forbid"] = (values["forbid"],)
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or self.n_jobs == 0):
            raise InputError(f"n_jobs cannot be {self.n_jobs!r}. It takes a number of threads, -1 for all, or None.")
        return self.settings_type.checked(values)

    def _target(self, y: Any) -> Any:
        """A single column is one label if it holds yes and no, and else a vector of classes."""
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        y = as_array(y, "y")
        if y.ndim == 2 and y.shape[1] == 1 and not hasattr(y, "nnz"):
            column = np.asarray(y).ravel()
            if not could_be_label([str(value) for value in set(column.tolist())]):
                message = "A column-vector y was passed when a 1d array was expected. It is taken as classes."
                warnings.warn(message, DataConversionWarning, stacklevel=3)
                return column
        return y

    def _tested(self, X: Any) -> tuple[Model, Table]:
        """The model and the rows, both without the columns that play no part in predicting."""
        prepared = self._prepared()
        table = None if isinstance(X, Dataset) else prepared.columns.table(X)
        return prepared.model, self._table(X) if table is None else table

    def _table(self, X: Any) -> Table:
        columns, needed = self.model_.columns, self._prepared().needed
        if isinstance(X, Dataset):
            if all(X.table.by_name.get(column.name) == column for column in needed):
                warn_of(X.warnings or empty_warnings(X.table, (column.name for column in needed)))
                return X.table
            X = X.X.assign(**X.passed)
        X = as_features(X, columns[0].name) if len(columns) == 1 else as_array(X, "X")
        names, is_frame = None, isinstance(X, pd.DataFrame)
        if X.ndim == 2:
            header, trained = X.columns if is_frame else pd.RangeIndex(X.shape[1]), vars(self).get("feature_names_in_")
            try:
                names = frames.header_for_model(header, columns, trained, self.n_features_in_)
            except InputError as error:  # scikit-learn's wording names the class
                raise InputError(str(error).replace("the model", type(self).__name__)) from None
        X = X.set_axis(range(X.shape[1]), axis=1) if is_frame else X
        return frames.table_for_model(X, columns, needed, names, self._run.read_options)

    def _examples(self, X: Any, y: Any, sample_weight: Any = None) -> tuple[Examples, np.ndarray]:
        """The rows to score on, and which those are. Labels are matched by name where they have names."""
        table, model = self._table(X), self.model_
        if isinstance(X, Dataset) and y is None:
            names, truth, known, listed = X.labels, X.truth, X.known, X.read_options.labels is None
        else:
            y = self._target(y)
            names, truth, known, _ = frames.labels_from(y)
            listed = y.ndim == 1
            if not listed and len(names) == len(model.labels) and not set(names) & set(model.labels):
                names = model.labels
        if len(truth) != len(table):
            raise InputError(f"X has {len(table):,} rows, but y has {len(truth):,}.")
        weights = frames.weights_from(sample_weight, known, X.weights if isinstance(X, Dataset) else None)
        scored = known if weights is None else known & (weights > 0)
        if not scored.any():
            raise InputError("There is no row with known labels to score on.")
        if names != model.labels:
            if not listed and (lacking := [label for label in model.labels if label not in names]):
                raise InputError(f"The labels lack '{lacking[0]}', which the model predicts.")
            padded = np.pad(truth, ((0, 0), (0, 1)))  # a tag or a class that these rows lack is absent
            truth = padded[:, [names.index(label) if label in names else -1 for label in model.labels]]
        every = Examples(table, model.labels, np.ascontiguousarray(truth), model.exclusive, weights=weights)
        return (every if scored.all() else every.take(scored.nonzero()[0])), scored
