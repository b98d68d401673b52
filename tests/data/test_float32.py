"""A 32-bit float counts as its shortest decimal, however it arrives."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlrule_gui import RuleListClassifier, load_dataset, load_model
from mlrule_gui.data.float32 import as_float64
from mlrule_gui.data.frames import dataset_from
from tests.data.files import cells
from tests.float32_rows import FRAME, write_files

DECIMALS = [0.2, 0.7, None, 3.0, 1.2345679e8]
X = np.array([DECIMALS], np.float32).T
Y = np.array([0, 1, 0, 1, 1])


@pytest.mark.parametrize("order", "CF")
def test_widening_agrees_with_the_printed_value(order):
    rng = np.random.default_rng(0)
    whole, any_bits = rng.integers(-(2**24), 2**24, 40_000), rng.integers(0, 2**32, 40_000, np.uint32).view(np.float32)
    powers = 2.0 ** np.arange(-149, 127)
    usual = (rng.normal(size=80_000) * 10.0 ** rng.integers(-5, 8, 80_000)).astype(np.float32)
    values = np.concatenate([usual, usual.round(2), whole.astype(np.float32), any_bits, powers.astype(np.float32)])
    values = np.asarray(values.reshape(-1, 2, order="F"), order=order)
    np.testing.assert_array_equal(as_float64(values), values.astype(str).astype(float))


@pytest.mark.parametrize(
    "given",
    [
        X,
        sparse.csr_array(X),
        *(pd.DataFrame(X).astype(dtype) for dtype in ("float32", "Float32", "float32[pyarrow]")),
        pd.DataFrame(X).astype(pd.SparseDtype(np.float32, 0)),
        pd.DataFrame({0: pd.Series(list(X[:, 0]), dtype=object)}),
    ],
)
def test_arrays_and_frames(given):
    assert cells(dataset_from(given, Y).table, "x0") == DECIMALS


def test_parquet_and_csv_give_the_same_answers(tmp_path):
    frame = pd.DataFrame({"x": np.float32([0.1, 0.2, 0.3, 0.4] * 20), "y": [0, 0, 1, 1] * 20})
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_csv(tmp_path / "t.csv", index=False)
    typed, text = (load_dataset(tmp_path / name, labels="y") for name in ("t.parquet", "t.csv"))
    assert cells(typed.table, "x") == cells(text.table, "x")
    assert RuleListClassifier().fit(text).predict(frame[["x"]]).ravel().tolist() == frame["y"].tolist()


def test_a_version_1_model_reads_them_as_it_did_also_once_saved_again(tmp_path):
    data, saved, _ = write_files(tmp_path)
    load_model(saved).save(tmp_path / "again.json")
    for model in map(load_model, (saved, tmp_path / "again.json")):
        assert str(model.rules_[0].body[0]) == "size > 0.2"  # which its rows of 0.2 passed, as 0.20000000298
        for rows in (model.read(data), FRAME[["size"]], FRAME[["size"]].to_numpy()):
            assert model.predict(rows)[:, 0].tolist() == FRAME["large"].tolist()
