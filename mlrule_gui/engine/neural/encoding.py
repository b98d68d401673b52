"""Plain tables to a net's inputs. What a column holds decides how it is coded, never how the table is stored."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from scipy import sparse

from mlrule_gui.engine.jit import kernel
from mlrule_gui.engine.neural.inputs import NUMBER, Inputs
from mlrule_gui.engine.table import Column, Table

BLOCK_CELLS = 1 << 20
BLOCK_ROWS = 1 << 14
MOSTLY_ZERO = 0.25  # a column with a smaller share of other values is not centred, and so stays sparse
DENSE_FROM = 0.3  # the share of non-zero inputs from which a dense matrix is faster
MIN_NORM = 0.1  # so that a few rare inputs are not blown up
LARGEST_INPUT = 100.0
LARGEST_CELL = 1e150  # its square is still finite

# Of a column's cells. `pivot` is its first value besides 0, and the two sums are of such values' offsets from it.
FIELDS = ("missing", "infinite", "nonzeros", "pivot", "offsets", "squares", "low", "high")
STATISTICS = np.dtype([(name, "f8") for name in FIELDS])

Matrix: TypeAlias = np.ndarray | sparse.csr_array


def choose_inputs(table: Table, stop: np.ndarray, deviations: float | None, norm: float | None = None) -> Inputs:
    """One input per numeric column that varies, and one per category that occurs, but not in most rows.

    A centred input of 1 is this many standard `deviations`, or else half the range. With `norm`, all inputs are then
    scaled alike, so that this is a row's mean squared norm. `stop` is `Control.flag`.
    """
    width, rows = len(table.columns), 0
    n_categories = _category_counts(table.columns)
    first_slots = np.cumsum(n_categories) - n_categories
    statistics, counts = np.zeros(width, dtype=STATISTICS), np.zeros(n_categories.sum(), dtype=np.int64)
    for starts, columns, values in _blocks(table, np.arange(width)):
        _accumulate(columns, values, n_categories, first_slots, statistics, counts)
        rows += len(starts) - 1
        if stop[0]:
            break
    missing, infinite, nonzeros, pivot, offsets, squares, low, high = (statistics[name] for name in FIELDS)
    known = np.maximum(rows - missing, 1)
    zeros = rows - missing - nonzeros

    low, high = np.where(zeros, np.minimum(low, 0), low), np.where(zeros, np.maximum(high, 0), high)
    offset = (offsets - zeros * pivot) / known
    deviation = np.sqrt(np.maximum((squares + zeros * pivot**2) / known - offset**2, 0))
    centred = nonzeros >= MOSTLY_ZERO * known
    spread = np.where(centred, deviations * deviation if deviations else (high - low) / 2, np.maximum(high, -low))
    varies = (high > low) & (spread > 1 / LARGEST_CELL)
    spread[~varies] = np.maximum(np.abs(high[~varies]), 1)
    numeric = np.flatnonzero((n_categories == 0) & (varies | (infinite > 0)))

    counts[first_slots[n_categories > 0]] = zeros[n_categories > 0]
    owners = np.repeat(np.arange(width), n_categories)
    kept = np.flatnonzero((counts > 0) & (2 * counts <= known[owners]))
    mean, for_categories = (pivot + offset)[numeric], np.zeros(len(kept))
    mean_squares = (deviation[numeric] ** 2 + (mean * ~centred[numeric]) ** 2) / spread[numeric] ** 2
    mean_norm = mean_squares.sum() + counts[kept].sum() / max(1, rows)
    shrink = np.sqrt(max(mean_norm, MIN_NORM) / norm) if norm else 1.0
    fields = (
        (numeric, owners[kept]),
        (np.full(len(numeric), NUMBER), kept - first_slots[owners[kept]]),
        (mean * centred[numeric], for_categories),
        (spread[numeric] * shrink, for_categories + shrink),
        (mean, for_categories),
    )
    column, category, centres, spreads, fill = (tuple(np.concatenate(parts).tolist()) for parts in fields)
    # Infinity gets twice the largest finite input of its columns: beyond them, yet too small to swamp the others.
    centre = (pivot + offset) * centred
    largest = np.maximum(np.maximum(high - centre, centre - low) / spread, 1)[infinite > 0] / shrink
    return Inputs(column, category, centres, spreads, fill, float(2 * largest.max()) if len(largest) else None)


def encode(table: Table, columns: tuple[Column, ...], inputs: Inputs) -> Iterator[sparse.csr_array]:
    """The inputs of the rows, block by block. The table declares the columns that they use as `columns` does."""
    column, category = np.array(inputs.column, dtype=np.intp), np.array(inputs.category, dtype=np.intp)
    centre, spread, fill = np.array([inputs.centre, inputs.spread, inputs.fill], dtype=np.float64)
    infinity = float(inputs.infinity or LARGEST_INPUT)
    used, position = np.unique(column, return_inverse=True)
    n_categories = _category_counts(tuple(columns[j] for j in used))
    first_slots = np.cumsum(n_categories + 1) - n_categories  # a slot for `NUMBER` comes before the categories
    slots = np.full(len(used) + n_categories.sum(), -1, dtype=np.int32)
    slots[first_slots[position] + category] = np.arange(len(column))
    nonzero_at_zero = np.unique(position[(category == 0) | (centre != 0)]).astype(np.int32)
    selected = np.array([table.index[columns[j].name] for j in used], dtype=np.intp)
    coding = nonzero_at_zero, n_categories, first_slots, slots, centre, spread, fill, infinity
    for starts, places, values in _blocks(table, selected):
        rows = len(starts) - 1
        most = len(values) + rows * len(nonzero_at_zero) * table.is_sparse
        data, indices, indptr = np.empty(most, np.float32), np.empty(most, np.int32), np.zeros(rows + 1, np.int32)
        _encode(starts, places, values, *coding, data, indices, indptr)
        yield sparse.csr_array((data[: indptr[-1]], indices[: indptr[-1]], indptr), shape=(rows, len(column)))


def is_dense(block: sparse.csr_array) -> bool:
    return bool(block.nnz >= DENSE_FROM * block.shape[0] * block.shape[1])


def encode_all(table: Table, inputs: Inputs, stop: np.ndarray) -> Matrix:
    """The training rows as one matrix, dense where that is faster. After a stop, it has only the first rows."""
    blocks: list[Matrix] = []
    dense = None
    for block in encode(table, table.columns, inputs):
        if not blocks and is_dense(block):
            dense = np.empty((len(table), block.shape[1]), dtype=np.float32)
        start = sum(part.shape[0] for part in blocks)
        blocks.append(block.copy() if dense is None else block.toarray(out=dense[start : start + block.shape[0]]))
        if stop[0]:
            return blocks[0]
    return sparse.vstack(blocks, format="csr") if dense is None else dense


def _category_counts(columns: tuple[Column, ...]) -> np.ndarray:
    return np.array([max(1, len(column.values)) * (column.kind == "nominal") for column in columns], dtype=np.int64)


def _blocks(table: Table, selected: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The selected columns of some rows at a time, as the three arrays of a CSR matrix."""
    matrix = table.matrix
    per_row = len(selected) if isinstance(matrix, np.ndarray) else matrix.nnz // max(1, len(table))
    step = min(BLOCK_ROWS, 1 + BLOCK_CELLS // max(1, per_row))
    every = np.array_equal(selected, np.arange(len(table.columns)))
    for start in range(0, len(table), step):
        block = matrix[start : start + step] if every else matrix[start : start + step][:, selected]
        if isinstance(block, np.ndarray):
            places = np.tile(np.arange(len(selected), dtype=np.int32), len(block))
            yield np.arange(len(block) + 1) * len(selected), places, np.array(block, np.float64, order="C").ravel()
        else:
            block.sum_duplicates()
            yield block.indptr.astype(np.int64), block.indices.astype(np.int32), block.data.astype(np.float64)


@kernel
def _accumulate(
    columns: np.ndarray,
    values: np.ndarray,
    n_categories: np.ndarray,
    first_slots: np.ndarray,
    out: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Add cells to their columns' STATISTICS in `out`, and to their categories' `counts`."""
    for k in range(len(values)):
        j, value, column = columns[k], values[k], out[columns[k]]
        if not abs(value) <= LARGEST_CELL or (n_categories[j] and not 0 <= value < n_categories[j]):
            column.missing += 1
            column.infinite += np.isinf(value)
        elif value != 0:
            if column.nonzeros == 0:
                column.pivot = column.low = column.high = value
            offset = value - column.pivot  # sums of offsets keep their digits where the values are large and close
            column.nonzeros += 1
            column.offsets += offset
            column.squares += offset * offset
            column.low, column.high = min(column.low, value), max(column.high, value)
            if n_categories[j]:
                counts[first_slots[j] + int(value)] += 1


@kernel
def _encode(
    starts: np.ndarray,
    places: np.ndarray,
    values: np.ndarray,
    nonzero_at_zero: np.ndarray,
    n_categories: np.ndarray,
    first_slots: np.ndarray,
    slots: np.ndarray,
    centre: np.ndarray,
    spread: np.ndarray,
    fill: np.ndarray,
    infinity: float,
    out_values: np.ndarray,
    out_places: np.ndarray,
    out_starts: np.ndarray,
) -> None:
    """Merge each row's stored cells with the zeros that it leaves out but that give an input."""
    stored = 0
    for row in range(len(starts) - 1):
        k, end, z = starts[row], starts[row + 1], 0
        # Invariant: the columns before both `places[k]` and `nonzero_at_zero[z]` are encoded.
        while k < end or z < len(nonzero_at_zero):
            if k < end and (z == len(nonzero_at_zero) or places[k] <= nonzero_at_zero[z]):
                j, value = places[k], values[k]
                k += 1
            else:
                j, value = nonzero_at_zero[z], 0.0
            z += z < len(nonzero_at_zero) and j == nonzero_at_zero[z]
            if n_categories[j]:
                slot, value = slots[first_slots[j] + int(value)] if 0 <= value < n_categories[j] else -1, 1.0
            else:
                slot = slots[first_slots[j] + NUMBER]
                value = fill[slot] if np.isnan(value) else value
            if slot >= 0 and value != centre[slot]:
                coded = np.sign(value) * infinity if np.isinf(value) else (value - centre[slot]) / spread[slot]
                out_values[stored], out_places[stored] = max(-LARGEST_INPUT, min(coded, LARGEST_INPUT)), slot
                stored += 1
        out_starts[row + 1] = stored
