import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from scipy import sparse

from mlrule_gui import InputError, InputWarning, RuleListClassifier, import_rules
from mlrule_gui.data import tested_columns
from mlrule_gui.data.formats.memory import KINDS_ATTRIBUTE, InMemory

RULES = """if size > 0.2 then a
if plan is pro and day > 2024-03-01 then b
if grade is 2 or note mentions refund then c"""
CELLS = {
    "size": [0.2, 0.3, 1, True, None, np.nan, np.float32(0.25), "0.25", "1.250", "-007", "n/a", np.inf],
    "plan": ["pro", "free", "pro", " PRO", "gold", "?", "", None, np.nan, pd.NA],
    "day": [
        pd.Timestamp("2024-03-01 00:00:00.5"),
        pd.Timestamp("2024-03-02"),
        "2024-03-02",
        "2024-03-01T00:01",
        None,
        pd.NaT,
    ],
    "grade": [1, 2, 2.0, "2", "2.0", 7, None],
    "note": ["a refund, please", "thanks", "", None],
    "noise": [1.0, 2.0],
}


@pytest.fixture(scope="module")
def model():
    X = pd.DataFrame(
        {
            "noise": np.linspace(0, 1, 60),
            "size": np.linspace(0, 1, 60),
            "plan": pd.Categorical(["free", "pro", "?"] * 20),
            "day": pd.date_range("2024-02-01", periods=60),
            "paid": pd.date_range("2024-02-01", periods=60),
            "grade": pd.Categorical([1, 2] * 30),
            "note": [f"I would like a refund of my order number {number}" for number in range(60)],
        }
    )
    X.attrs[KINDS_ATTRIBUTE] = {"note": "words"}
    return import_rules(RULES, X, pd.DataFrame(np.eye(60, 3), columns=list("abc")))


def outcome(read, X, model):
    """The tested cells and the warnings, or the error."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            table = read(X).conform(model.model_.needed_columns())
        except InputError as error:
            return str(error)
    texts = {name: own.cells.tolist() for name, own in table.texts.items()}
    return repr(table.matrix.tolist()), texts, sorted(str(warning.message) for warning in caught)


@pytest.mark.parametrize("seed", range(60))
def test_it_reads_what_a_reading_of_all_columns_does(model, seed):
    rng = np.random.default_rng(seed)
    reach = rng.choice([2, 4, 12, 12])  # the first cells of each list are the plain ones
    rows = [
        {"paid": None} | {name: cells[rng.integers(min(reach, len(cells)))] for name, cells in CELLS.items()}
        for _ in range(rng.choice([1, 1, 2, 5, 150]))
    ]
    frame = pd.DataFrame(rows)
    ordered = frame[model.feature_names_in_]
    for X in (rows, frame, frame.astype(object), ordered.to_numpy(), ordered.to_numpy().tolist()):
        assert outcome(lambda X: model._tested(X)[1], X, model) == outcome(model._table, X, model)


@pytest.mark.parametrize("rows", [1, 3000])
def test_untested_columns_are_never_read(rows, monkeypatch):
    X = np.random.default_rng(0).random((rows, 50)).round(1)
    model = import_rules("if x7 > 0.2 and x30 <= 0.7 then y0", np.tile(X, (2, 1)), np.eye(2 * rows, 2))
    frame = pd.DataFrame(X).add_prefix("x")
    forms = [X, X.astype(np.float32), X.tolist(), frame, frame.astype(np.float32), frame.astype({"x7": np.float32})]
    forms += [
        frame.to_dict("records"),
        frame.iloc[:, ::-1],
        frame.rename(columns=str.upper).assign(x0=0),
        pd.DataFrame(X),
    ]
    forms += [
        kind(X) for kind in (sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_matrix, sparse.dok_array)
    ]
    widths, read = [], tested_columns.read_table
    monkeypatch.setattr(model, "_table", None)
    monkeypatch.setattr(tested_columns, "read_table", lambda X, *rest: widths.append(X.shape[1]) or read(X, *rest))
    for form in forms:
        assert (model.predict(form)[:, 0] == (X[:, 7] > 0.2) & (X[:, 30] <= 0.7)).all()
    assert set(widths) == {2}


def test_a_header_is_examined_once(model, monkeypatch):
    row = {name: cells[1] for name, cells in CELLS.items()}
    model.predict(pd.DataFrame([row]))
    monkeypatch.setattr(InMemory, "__init__", None)
    assert model.predict(pd.DataFrame([row])).tolist() == [[1, 0, 1]]


def test_the_checks_hold_after_a_good_call(model):
    frame = pd.DataFrame([{name: cells[0] for name, cells in CELLS.items()}])
    model.predict(frame)
    for X, message in (
        (frame.drop(columns="size"), "lacks 'size'"),
        (frame.drop(columns="size").to_dict("records"), "lacks 'size'"),
        (pd.concat([frame, frame.noise], axis=1), "two columns are named 'noise'"),
        (frame.assign(size="big"), "row 0, column 'size': 'big' is not a number"),
        ([[1, 2]], "RuleListClassifier is expecting 7 features"),
        ([[1] * 7, [1]], "differ in length"),
        (np.ones(7), "Reshape your data"),
    ):
        with pytest.raises(InputError, match=message):
            model.predict(X)
    with pytest.warns(InputWarning, match="'gold'"):
        model.predict(frame.assign(plan="gold"))


def test_an_untested_column_still_settles_a_doubtful_date(model):
    row = {"size": 0, "plan": "pro", "day": "04/02/2024", "grade": 1, "note": ""}
    assert [model.predict([row | {"paid": paid}])[0, 1] for paid in ("25/02/2024", "02/25/2024")] == [0, 1]


def test_an_untested_column_still_settles_a_doubtful_number():
    model = import_rules("if x0 > 100 then y0", [[1, 1], [200, 2]], [[0, 0], [1, 0]])
    assert [model.predict([["1.250", other]])[0, 0] for other in ("2.5", "2,5")] == [0, 1]


@pytest.mark.parametrize("widens", [False, True])
def test_a_32_bit_cell_is_its_shortest_decimal_except_for_version_1(widens):
    run = import_rules("if x0 > 0.2 then y0", [[0, 1], [1, 2]], [[0, 0], [1, 0]]).run_
    model = RuleListClassifier.from_run(replace(run, read_options=replace(run.read_options, widen_float32=widens)))
    row = np.float32([0.2, 1])
    for X in (row[None], [row], [list(row)], [{"x0": row[0]}], pd.DataFrame(row[None])):
        assert model.predict(X)[0, 0] == widens


def test_a_new_cost_and_a_new_fit_take_effect_after_a_prediction():
    X, y = np.repeat([[0.0], [1.0]], 200, axis=0), np.r_[np.zeros(340), np.ones(60)].astype(int)
    model = RuleListClassifier(miss_cost={1: 1}).fit(X, y)
    assert model.predict([[1]]) == 0
    model.miss_cost[1] = 10
    assert model.predict([[1]]) == 1 and pickle.loads(pickle.dumps(model)).predict([[1]]) == 1
    assert model.fit(1 - X, y).predict([[1]]) == 0
