import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlrule_gui import InputError, InputWarning, load_dataset
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.frames import classes_of, dataset_from, labels_from, table_for_model
from mlrule_gui.engine.table import Column, Table
from tests.data.files import LABELS, TICKETS, cells, contents, csv_text, label_rows
from tests.tables import random_examples


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_frames_give_back_the_same_examples(seed, is_sparse):
    examples = random_examples(seed, features=6, is_sparse=is_sparse)
    data = Dataset(examples.table, examples.labels, examples.truth, np.arange(20) % 7 > seed % 2 - 1)
    back = dataset_from(data.X, data.Y)
    assert back.examples.fingerprint == data.examples.fingerprint
    assert back.table.is_sparse == is_sparse
    assert table_for_model(data.X.iloc[:, ::-1], data.table.columns).columns == data.table.columns


@pytest.mark.parametrize("roles", [{"labels": LABELS}, {"labels": LABELS, "ids": []}, {"target": "region"}])
def test_a_file_gives_the_same_examples_through_its_frames(write, roles):
    data = load_dataset(write(csv_text() + "T5,,,1,?,0\n"), **roles)
    back = dataset_from(data.X, data.Y).examples
    assert (back.fingerprint, back.exclusive) == (data.examples.fingerprint, data.examples.exclusive)
    assert data.Y.ndim == (1 if "target" in roles else 2)


def test_sparse_bits_come_back_as_numbers_that_conform():
    table = Table((Column("word", "nominal", ("0", "1")),), sparse.csr_array([[1.0], [0.0], [np.nan]]))
    data = Dataset(table, ("y",), np.ones((3, 1), np.uint8), np.ones(3, bool))
    back = dataset_from(data.X, data.Y).table
    assert (back.is_sparse, cells(back, "word")) == (True, [1, 0, None])
    assert cells(table_for_model(data.X, table.columns), "word") == ["1", "0", None]


def test_a_frame_that_pandas_read_gives_what_the_file_does(write):
    frame = pd.read_csv(write(csv_text()))
    assert contents(dataset_from(frame.drop(columns=LABELS), frame[LABELS])) == TICKETS


def test_the_kinds_of_a_frame():
    frame = pd.DataFrame(
        {
            "row_id": [7, 8, 9],
            "count": pd.array([1, None, 3], "Int64"),
            "flag": pd.array([True, None, False], "boolean"),
            "dock": ["10", "20", "10"],
            "mixed": [1.5, None, 2],
            "size": pd.Categorical([2, 1, None], [2, 1]),
            "at": pd.to_datetime(["2024-01-01 01:00+01:00", None, None]),
        }
    ).astype({"mixed": object})
    assert contents(dataset_from(frame, [0, 1, 0])) == {
        "count": [1, None, 3],
        "flag": [1, None, 0],
        "dock": ["10", "20", "10"],
        "mixed": [1.5, None, 2],
        "size": ["2", "1", None],
        "at": ["2024-01-01", None, None],
        "labels": ["10", "01", "10"],
        "row_id": ["7", "8", "9"],
    }
    assert "row_id" in dataset_from(frame, [0, 1, 0], ids=[]).table.index


def test_arrays_are_matched_by_position_and_frames_by_name():
    columns = dataset_from([[1.5, "a"], [2, "b"]], [0, 1]).table.columns
    assert columns == (Column("x0"), Column("x1", "nominal", ("a", "b")))
    with pytest.warns(InputWarning, match="'c'"):
        assert cells(table_for_model(np.array([[1, "b"], [2, "c"]], object), columns), "x1") == ["b", "unseen"]
    assert cells(table_for_model(pd.DataFrame({"more": [0], "X1": ["A"]}), columns, ["x1"]), "x1") == ["a"]
    with pytest.raises(InputError, match="X lacks 'x0'"):
        table_for_model(pd.DataFrame({"x1": ["a"]}), columns)
    with pytest.raises(InputError, match="X has 1 features, but the model is expecting 2"):
        table_for_model([[1.0]], columns)


def test_a_sparse_matrix_stays_sparse_and_unchanged():
    X = sparse.csr_matrix(([1.0, 2.0, 0.0], [1, 1, 0], [0, 2, 3]), shape=(2, 2))
    table = dataset_from(X, [0, 1]).table
    assert (table.matrix.nnz, cells(table, "x1"), X.nnz) == (1, [3, 0], 3)


@pytest.mark.parametrize(
    "y",
    [
        [[1, 0], [None, 1]],
        np.array([[1, 0], [np.nan, 1]]),
        sparse.csc_matrix([[1, 0], [np.nan, 1]]),
        pd.DataFrame({"a": pd.array([True, None], "boolean"), "b": [False, True]}),
        pd.DataFrame({"a": ["yes", "?"], "b": ["no", "yes"]}),
    ],
)
def test_rows_that_lack_a_label_are_no_examples(y):
    assert label_rows(labels_from(y)) == ["10", None]


def test_none_is_unknown_even_where_no_cell_says_no():
    assert label_rows(labels_from([[1, 1], [None, 1]])) == ["11", None]
    assert label_rows(labels_from(pd.DataFrame({"a": ["x", None], "b": [None, "x"]}))) == ["10", "01"]


def test_classes_keep_their_type_and_order():
    assert (classes_of([10, 9, 10]).tolist(), labels_from([10, 9, 10]).names) == ([9, 10], ("9", "10"))
    assert classes_of(pd.Series(pd.Categorical(["a"], ["b", "a"]))).tolist() == ["b", "a"]
    assert classes_of(pd.Categorical(["a"], ["b", "a"])).tolist() == ["b", "a"]
    assert label_rows(labels_from(["b", None, "a"])) == ["01", None, "10"]
    assert classes_of([[1]]) is None


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), [0], "two columns are named 'a'"),
        ([1, 2], [0, 1], "Reshape"),
        ([[1], [1, 2]], [0, 1], "differ in length"),
        ([[1j]], [0], "Complex"),
        ([[1]], [0, 1], "X has 1 rows, but y has 2"),
        ([[1]], [0.5], "continuous"),
        ([[1]], [[2, 0]], "only 0 and 1"),
    ],
)
def test_bad_input(X, y, message):
    with pytest.raises(InputError, match=message):
        dataset_from(X, y)


def test_features_and_labels_count_to_one_limit():
    ones = np.broadcast_to(np.int8(1), (3_000_000, 100))
    with pytest.raises(InputError, match="600,000,000 stored values"):
        dataset_from(ones, ones)
