"""Random tables, with the ties, gaps and mixed kinds that make learners go wrong."""

import numpy as np
import pandas as pd
from scipy import sparse

from mlrule_gui.engine.table import Column, Examples, Table


def random_examples(seed, rows=20, features=4, labels=3, is_sparse=False):
    rng = np.random.default_rng(seed)
    columns, matrix = [], np.empty((rows, features), order="F")
    for j in range(features):
        style = rng.integers(5)
        if style == 0:
            size = int(rng.integers(2, 5))
            columns.append(Column(f"x{j}", "nominal", tuple("dcba"[:size])))
            matrix[:, j] = rng.integers(size, size=rows)
        else:
            columns.append(Column(f"x{j}"))
            pools = [rng.integers(2, size=rows), rng.integers(-2, 3, size=rows), rng.normal(size=rows).round(2)]
            matrix[:, j] = pools[min(style - 1, 2)]
        if is_sparse:
            matrix[rng.random(rows) < 0.4, j] = 0
        if rng.random() < 0.25:
            matrix[rng.random(rows) < 0.2, j] = np.nan
    signal = np.nan_to_num(matrix) @ rng.normal(size=(features, labels)) + rng.normal(size=(rows, labels))
    truth = (signal > np.quantile(signal, rng.uniform(0.3, 0.8), axis=0)).astype(np.uint8)
    table = Table(tuple(columns), sparse.csr_array(matrix) if is_sparse else matrix)
    return Examples(table, tuple(f"y{q}" for q in range(labels)), truth)


def risk_table(rows=2000):
    """Overlapping segments in which 80%, 30% and 2% of the rows are fraud."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "amount": rng.integers(10, size=rows),
            "country": rng.choice(list("abc"), rows),
            "age": rng.integers(18, 80, rows),
        }
    )
    rates = np.select([(table["amount"] > 7) & (table["country"] == "a"), table["age"] < 28], [0.8, 0.3], 0.02)
    return table.assign(fraud=(rng.random(rows) < rates).astype(int))
