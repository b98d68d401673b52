import doctest
import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import mlrule_gui
from mlrule_gui import (
    InputError,
    InputWarning,
    NeuralClassifier,
    RuleListClassifier,
    SeCoClassifier,
    load_dataset,
    load_model,
)
from mlrule_gui.data.samples import SAMPLES
from mlrule_gui.engine.learners import LEARNERS
from mlrule_gui.estimators import CLASSIFIERS
from mlrule_gui.export.reproduce import ESTIMATORS


@pytest.fixture(params=CLASSIFIERS.values())
def estimator(request):
    return request.param(scaling=4) if request.param is NeuralClassifier else request.param()


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.normal(size=80), "plan": rng.choice(["free", "pro"], 80), "noise": rng.random(80)})
    return X, pd.DataFrame({"big": X["size"] > 0, "paid": X["plan"] == "pro"}).astype(int)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize("learner", LEARNERS)
def test_parameters_come_from_the_settings(learner):
    classifier, settings = getattr(mlrule_gui, ESTIMATORS[learner]), LEARNERS[learner].settings.describe()
    defaults = {name: item.default for name, item in inspect.signature(classifier).parameters.items()}
    assert defaults == {setting.name: setting.default for setting in settings} | {"n_jobs": None}
    assert all(setting.help in classifier.__doc__ for setting in settings)


@pytest.mark.parametrize("classifier", CLASSIFIERS.values())
def test_the_example_in_the_docstring(classifier):
    (example,) = doctest.DocTestFinder(recurse=False).find(classifier)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed


def test_bad_parameters(rows):
    with pytest.raises(TypeError, match="Did you mean 'max_rules'"):
        SeCoClassifier(maxrules=3)
    for parameters in ({"max_rules": 0}, {"heuristic": "luck"}, {"n_jobs": 0}):
        with pytest.raises(InputError, match=f"{next(iter(parameters))} cannot be"):
            SeCoClassifier(**parameters).fit(*rows)


def test_a_grid_search_over_a_pipeline(estimator, rows):
    X, Y = rows
    pipeline = make_pipeline(StandardScaler(), estimator)
    name = "hidden_units" if isinstance(estimator, NeuralClassifier) else "max_rules"
    search = GridSearchCV(pipeline, {f"{pipeline.steps[1][0]}__{name}": np.array([1, 9])}, scoring="f1_micro", cv=2)
    assert search.fit(X.assign(plan=Y["paid"]), Y).best_score_ > 0.85


@pytest.mark.parametrize("classes", [[10, 2], ["no", "yes"], [False, True], [1.0, 5.0]])
def test_classes_come_back_as_they_were_given(estimator, rows, classes, tmp_path):
    X, Y = rows
    y = np.array(classes)[Y["paid"]]
    estimator.fit(X, y).save(tmp_path / "model.json")
    for model in (estimator, load_model(tmp_path / "model.json")):
        assert type(model) is type(estimator) and model.get_params() == estimator.get_params()
        assert model.predict(X).dtype == y.dtype and (model.predict(X) == y).all()
        assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == y).all()


def test_columns_are_matched_by_name(rows):
    X, Y = rows
    model = SeCoClassifier().fit(X, Y)
    assert (model.predict(X[["plan", "size"]].assign(extra=1)) == Y).all(axis=None)
    assert (model.predict(X.to_numpy()) == Y).all(axis=None)
    assert model.score(X, Y[["paid", "big"]]) == model.evaluate(X, Y.to_numpy())["micro_f1"] == 1
    with pytest.raises(InputError, match="lacks 'size'"):
        model.predict(X[["plan", "noise"]])


def test_frames_arrays_and_sparse_matrices_give_one_model(rows):
    X, Y = rows[0][["size", "noise"]].round(), rows[1]
    forms = [(X, Y), (X.to_numpy(), Y.to_numpy()), (sparse.csr_matrix(X), sparse.csr_matrix(Y))]
    first, *others = (SeCoClassifier().fit(*form).predict_proba(X) for form in forms)
    assert all((first == other).all() for other in others)


def test_rows_with_unknown_labels_are_left_out(rows):
    X, Y = rows
    Y = Y.astype(float).mask(X["noise"] < 0.3)
    model, known = SeCoClassifier().fit(X, Y), Y.notna().all(axis=1)
    assert model.run_ == SeCoClassifier().fit(X[known], Y[known]).run_
    assert model.score(X, Y) == 1


def test_a_dataset_keeps_its_roles_and_a_pickle_no_rows():
    data = load_dataset(SAMPLES[1].path, tags="handling")
    model = RuleListClassifier().fit(data)
    assert len(pickle.dumps(model)) < data.table.matrix.nbytes / 2
    assert (model.run_.read_options, model.run_.fingerprint) == (data.read_options, data.examples.fingerprint)
    assert model.evaluate(model.read(data.path)) == model.evaluate(data.X, data.Y)
    assert "Scored on 600" in model.export("html", data=data)


def test_a_model_in_a_notebook(rows):
    X, Y = rows
    assert "SeCoClassifier" in SeCoClassifier()._repr_mimebundle_()["text/html"]
    model = SeCoClassifier().fit(X.rename(columns={"plan": "<plan>"}), Y)
    assert "&lt;plan&gt; = pro" in model._repr_mimebundle_()["text/html"]
    frame = model.rules_frame()
    assert frame["conditions"].tolist() == [len(rule.body) for rule in model.rules_] and frame.index[0] == 1


def test_one_rows_reasons(rows):
    model, row = RuleListClassifier().fit(*rows), pd.DataFrame({"size": [2.0], "plan": ["free"]})
    assert model.explain(row).predicted == ("big",)
    assert model.why_not(row, "paid").remedy == "Changing plan from free to pro would add paid."
    with pytest.raises(InputError, match="no row 1"):
        model.explain(row, 1)


def test_labels_that_were_left_in_x_are_not_learned_from(rows):
    X, Y = rows
    whole = pd.concat([X, Y], axis=1)
    model = SeCoClassifier().fit(whole, Y)
    assert [column.name for column in model.model_.columns] == list(X.columns)
    assert (model.predict(X) == model.predict(whole)).all() and model.score(X, Y) == 1
    assert "big" not in [column.name for column in SeCoClassifier().fit(whole, whole["big"]).model_.columns]
    namesake = SeCoClassifier().fit(X, (X["size"] > 0).rename("size"))
    assert namesake.score(X, X["size"] > 0) == 1


def test_rows_may_be_a_list_of_dicts(rows):
    model = SeCoClassifier().fit(*rows)
    assert model.predict([{"plan": "pro", "size": -3}, {"plan": "free", "size": 3}]).tolist() == [[0, 1], [1, 0]]


def test_lists_of_labels_get_advice(rows):
    with pytest.raises(InputError, match="MultiLabelBinarizer"):
        SeCoClassifier().fit(rows[0], pd.Series([["a"], ["a", "b"]] * 40))


@pytest.mark.parametrize("labels", [1, 2, 3])
def test_scorers_take_any_number_of_label_columns(rows, labels):
    X, Y = rows[0], rows[1].assign(loud=rows[0]["noise"] > 0.5).astype(int).iloc[:, :labels]
    scorers = ["roc_auc", "average_precision", "accuracy", "f1_macro"] + ["f1", "precision"] * (labels == 1)
    scores = cross_validate(SeCoClassifier(), X, Y, scoring=scorers, cv=2, error_score="raise")
    assert min(scores[f"test_{name}"].mean() for name in scorers) > 0.8
    chances = cross_val_predict(SeCoClassifier(), X, Y, method="predict_proba", cv=2)
    assert chances.shape == Y.shape and roc_auc_score(Y, chances) > 0.9


def test_classes_are_sorted_however_the_file_declares_them(tmp_path):
    header = "@relation r\n@attribute x numeric\n@attribute play {yes,no}\n@data\n"
    (tmp_path / "play.arff").write_text(header + "1,yes\n0,no\n0,no\n" * 8)
    data = load_dataset(tmp_path / "play.arff", target="play")
    for model in (SeCoClassifier().fit(data), SeCoClassifier().fit(data.X, data.Y)):
        model.save(tmp_path / "model.json")
        for own in (model, load_model(tmp_path / "model.json")):
            assert tuple(own.classes_) == own.labels_ == ("no", "yes")
            assert (own.predict(data.X) == data.Y).all() and own.score(data) == 1
            assert get_scorer("roc_auc")(own, data.X, data.Y) == 1
    with_unused = data.Y.cat.add_categories("maybe")
    assert cross_val_score(SeCoClassifier(), data.X, with_unused, scoring="roc_auc", cv=2).tolist() == [1, 1]


def test_one_label_keeps_the_keys_of_the_ranking_measures(rows):
    X, Y = rows[0], rows[1][["big"]]
    scores = SeCoClassifier().fit(X, Y).evaluate(X, Y)
    assert len(scores) == 16 and np.isnan(scores["average_precision"]) and scores["micro_f1"] == 1


def test_unseen_values_and_empty_columns_are_warned_of(tmp_path, recwarn):
    X = pd.DataFrame({"plan": ["basic", "plus"] * 20, "spend": range(0, 80, 2), "idle": ["a", "a", "b", "b"] * 10})
    model = RuleListClassifier().fit(X, pd.DataFrame({"basic": X.plan == "basic", "big": X.spend > 40}))
    model.predict(X.assign(idle="new"))
    model.predict(X[:1].assign(spend=np.nan))
    assert not recwarn
    new = X[:4].assign(plan=["gold", "plus", "trial", "gold"], spend=np.nan)
    new.to_csv(tmp_path / "new.csv", index=False)
    for rows in (new, model.read(tmp_path / "new.csv")):
        with pytest.warns(InputWarning) as caught:
            model.predict(rows)
        unseen, empty = (str(warning.message) for warning in caught)
        assert unseen.startswith("In 3 rows, 'plan' has") and "'gold'" in unseen and "'trial'" in unseen
        assert "empty in every row" in empty and "'spend'" in empty


def test_sample_weight_reaches_the_learner_also_through_a_pipeline(rows):
    X, Y = rows[0][["size", "noise"]], rows[1]
    weights = np.arange(80) % 4
    pipeline = make_pipeline(StandardScaler(), RuleListClassifier())
    params = {"rulelistclassifier__sample_weight": weights}
    fitted = cross_validate(pipeline, X, Y, cv=2, params=params, return_estimator=True)["estimator"]
    assert [one[-1].run_.training_rows for one in fitted] == [30, 30]
    model = RuleListClassifier().fit(X, Y, sample_weight=weights)
    repeated = np.repeat(np.arange(80), weights)
    assert model.score(X, Y, weights) == pytest.approx(model.score(X.iloc[repeated], Y.iloc[repeated]))
    assert model.run_.fingerprint != RuleListClassifier().fit(X[weights > 0], Y[weights > 0]).run_.fingerprint


@pytest.mark.parametrize("bad", [-1, None, np.inf, "many"])
def test_a_bad_sample_weight_is_refused_by_row(rows, bad):
    with pytest.raises(InputError, match="sample_weight, row 79"):
        RuleListClassifier().fit(*rows, sample_weight=[1] * 79 + [bad])


def test_other_learners_say_that_they_take_no_weights(rows, tmp_path):
    with pytest.raises(InputError, match=r"cannot take sample_weight\. Use RuleListClassifier"):
        SeCoClassifier().fit(*rows, sample_weight=np.ones(80))
    rows[0].assign(y=rows[1]["big"], count=2).to_csv(tmp_path / "counts.csv", index=False)
    with pytest.raises(InputError, match="cannot learn from weighted rows"):
        NeuralClassifier().fit(load_dataset(tmp_path / "counts.csv", labels=["y"], weight="count"))
