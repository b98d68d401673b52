import numpy as np
import pytest
from scipy import sparse

from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural import encoding
from mlrule_gui.engine.table import UNSEEN, Column, Table
from tests.tables import random_examples


def encoded(table, new=None, deviations=None, norm=None):
    inputs = encoding.choose_inputs(table, Control().flag, deviations, norm)
    return sparse.csr_array(encoding.encode_all(new or table, inputs, Control().flag)).toarray()


def plainly_encoded(columns, matrix, deviations):
    numbers, categories = [], []
    for column, values in zip(columns, matrix.T, strict=True):
        known = values[~np.isnan(values)]
        if column.kind == "nominal":
            categories += [values == code for code in np.unique(known) if np.mean(known == code) <= 0.5]
        elif len(set(known)) > 1:
            filled = np.nan_to_num(values, nan=known.mean())
            spread = deviations * known.std() if deviations else np.ptp(known) / 2
            numbers.append(
                (filled - known.mean()) / spread if np.mean(known != 0) >= 0.25 else filled / abs(known).max()
            )
    return np.column_stack(numbers + categories)


@pytest.mark.parametrize("seed", range(20))
def test_dense_and_sparse_tables_are_coded_as_the_plain_way_does(seed, monkeypatch):
    monkeypatch.setattr(encoding, "BLOCK_ROWS", 7)
    table, deviations = random_examples(seed, rows=30, features=8, is_sparse=True).table, (None, 2.5)[seed % 2]
    matrix = table.matrix.toarray()
    expected = plainly_encoded(table.columns, matrix, deviations)
    np.testing.assert_allclose(encoded(table, deviations=deviations), expected, atol=1e-6)
    np.testing.assert_allclose(encoded(Table(table.columns, matrix), deviations=deviations), expected, atol=1e-6)


def test_energy_sets_the_mean_squared_length_of_a_row():
    table = random_examples(3, rows=200, features=12).table
    table = Table(table.columns, np.nan_to_num(table.matrix))
    assert (encoded(table, deviations=2.5, norm=20) ** 2).sum(axis=1).mean() == pytest.approx(20, rel=1e-4)


def test_sparse_words_stay_sparse_whether_numbers_or_categories():
    matrix = sparse.csr_array((np.random.default_rng(0).random((100, 30)) < 0.1).astype(float))
    for kind, values in (("numeric", ()), ("nominal", ("0", "1"))):
        table = Table(tuple(Column(f"w{j}", kind, values) for j in range(30)), matrix)
        coded = encoding.encode_all(table, encoding.choose_inputs(table, Control().flag, 2.5), Control().flag)
        assert sparse.issparse(coded) and (coded != matrix).nnz == 0


def test_large_close_values_keep_their_differences():
    table = Table((Column("when", "date"),), 1.7e15 + np.array([[-1.0], [1], [-1], [1]]))
    assert encoded(table, deviations=1).ravel().tolist() == [-1, 1, -1, 1]


def test_strange_new_values_give_finite_inputs():
    columns = Column("x"), Column("c", "nominal", ("a", "b", "never"))
    table = Table(columns, np.array([[1.0, 0], [3, 1], [np.inf, 0], [2, 1]]))
    new = Table(columns, np.array([[np.nan, np.nan], [1e308, UNSEEN], [-np.inf, 2]]))
    assert encoded(table, new).tolist() == [[0, 0, 0], [100, 0, 0], [-2, 0, 0]]
