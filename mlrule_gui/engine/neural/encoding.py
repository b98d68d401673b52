"""Tables to a net's inputs. What a column holds decides how it is coded, never how the table is stored."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from scipy import sparse

from mlrule_gui.engine.jit import kernel
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural.net import NUMBER, Inputs
from mlrule_gui.engine.table import Column, Table

BLOCK_CELLS = 1 << 20
BLOCK_ROWS = 1 << 14
MOSTLY_ZERO = 0.25  # a column with a smaller share of other values is not centred, and so stays sparse
DENSE_FROM = 0.3  # the share of non-zero inputs from which a dense matrix is faster
LEAST_ENERGY = 0.1  # so that a few rare inputs are not blown up
LARGEST_INPUT = 100.0
LARGEST_CELL = 1e150  # its square is still finite

Matrix: TypeAlias = np.ndarray | sparse.csr_array


def choose_inputs(table: Table, control: Control, deviations: float | None, energy: float | None = None) -> Inputs:
    """One input per numeric column that varies, and one per category that occurs, but not in most rows.

    A centred input of 1 is this many standard `deviations`, or else half the range. With `energy`, all inputs are then
    scaled alike, so that a row's squared inputs add up to that on average.
    """
    width, rows = len(table.columns), 0
    sizes = _category_counts(table.columns)
    firsts = np.cumsum(sizes) - sizes
    tallies, counts = np.zeros((width, 8)), np.zeros(sizes.sum(), dtype=np.int64)
    for starts, columns, values in _blocks(table, np.arange(width)):
        _tally(columns, values, sizes, firsts, tallies, counts)
        rows += len(starts) - 1
        if control.stopped:
            break
    missing, others, pivot, offsets, squares, low, high, infinite = tallies.T
    known = np.maximum(rows - missing, 1)
    zeros = rows - missing - others

    low, high = np.where(zeros, np.minimum(low, 0), low), np.where(zeros, np.maximum(high, 0), high)
    offset = (offsets - zeros * pivot) / known
    deviation = np.sqrt(np.maximum((squares + zeros * pivot**2) / known - offset**2, 0))
    centred = others >= MOSTLY_ZERO * known
    spread = np.where(centred, deviations * deviation if deviations else (high - low) / 2, np.maximum(high, -low))
    varies = (high > low) & (spread > 1 / LARGEST_CELL)
    spread[~varies] = np.maximum(np.abs(high[~varies]), 1)
    numeric = np.flatnonzero((sizes == 0) & (varies | (infinite > 0)))

    counts[firsts[sizes > 0]] = zeros[sizes > 0]
    owners = np.repeat(np.arange(width), sizes)
    kept = np.flatnonzero((counts > 0) & (2 * counts <= known[owners]))
    mean, nothing = (pivot + offset)[numeric], np.zeros(len(kept))
    mean_squares = (deviation[numeric] ** 2 + (mean * ~centred[numeric]) ** 2) / spread[numeric] ** 2
    found = mean_squares.sum() + counts[kept].sum() / max(1, rows)
    shrink = np.sqrt(max(found, LEAST_ENERGY) / energy) if energy else 1.0
    fields = (
        (numeric, owners[kept]),
        (np.full(len(numeric), NUMBER), kept - firsts[owners[kept]]),
        (mean * centred[numeric], nothing),
        (spread[numeric] * shrink, nothing + shrink),
        (mean, nothing),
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
    sizes = _category_counts(tuple(columns[j] for j in used))
    firsts = np.cumsum(sizes + 1) - sizes  # each column has a slot for `NUMBER`, and then one per category
    slots = np.full(len(used) + sizes.sum(), -1, dtype=np.int32)
    slots[firsts[position] + category] = np.arange(len(column))
    nonzero_at_zero = np.unique(position[(category == 0) | (centre != 0)]).astype(np.int32)
    picks = np.array([table.index[columns[j].name] for j in used], dtype=np.intp)
    for starts, places, values in _blocks(table, picks):
        rows = len(starts) - 1
        room = len(values) + rows * len(nonzero_at_zero) * table.is_sparse
        coded = np.empty(room, dtype=np.float32), np.empty(room, dtype=np.int32), np.zeros(rows + 1, dtype=np.int32)
        _encode(starts, places, values, nonzero_at_zero, sizes, firsts, slots, centre, spread, fill, infinity, *coded)
        stored = coded[2][-1]
        yield sparse.csr_array((coded[0][:stored], coded[1][:stored], coded[2]), shape=(rows, len(column)))


def is_dense(block: sparse.csr_array) -> bool:
    return bool(block.nnz >= DENSE_FROM * block.shape[0] * block.shape[1])


def encode_all(table: Table, inputs: Inputs, control: Control) -> Matrix:
    """The training rows as one matrix, dense where that is faster. After a stop, it has only the first rows."""
    blocks: list[Matrix] = []
    dense = None
    for block in encode(table, table.columns, inputs):
        if not blocks and is_dense(block):
            dense = np.empty((len(table), block.shape[1]), dtype=np.float32)
        start = sum(part.shape[0] for part in blocks)
        blocks.append(block.copy() if dense is None else block.toarray(out=dense[start : start + block.shape[0]]))
        if control.stopped:
            return blocks[0]
    return sparse.vstack(blocks, format="csr") if dense is None else dense


def _category_counts(columns: tuple[Column, ...]) -> np.ndarray:
    return np.array([max(1, len(column.values)) * (column.kind == "nominal") for column in columns], dtype=np.int64)


def _blocks(table: Table, picks: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The picked columns of some rows at a time, as the three arrays of a CSR matrix."""
    matrix = table.matrix
    per_row = len(picks) if isinstance(matrix, np.ndarray) else matrix.nnz // max(1, len(table))
    step = min(BLOCK_ROWS, 1 + BLOCK_CELLS // max(1, per_row))
    every = np.array_equal(picks, np.arange(len(table.columns)))
    for start in range(0, len(table), step):
        block = matrix[start : start + step] if every else matrix[start : start + step][:, picks]
        if isinstance(block, np.ndarray):
            places = np.tile(np.arange(len(picks), dtype=np.int32), len(block))
            yield np.arange(len(block) + 1) * len(picks), places, np.array(block, np.float64, order="C").ravel()
        else:
            block.sum_duplicates()
            yield block.indptr.astype(np.int64), block.indices.astype(np.int32), block.data.astype(np.float64)


@kernel
def _tally(
    columns: np.ndarray, values: np.ndarray, sizes: np.ndarray, firsts: np.ndarray, out: np.ndarray, counts: np.ndarray
) -> None:
    """Per column: its unusable cells; of the others but 0, the count, first value, sums and extremes; infinities."""
    for k in range(len(values)):
        j, value = columns[k], values[k]
        if not abs(value) <= LARGEST_CELL or (sizes[j] and not 0 <= value < sizes[j]):
            out[j, 0] += 1
            out[j, 7] += np.isinf(value)
        elif value != 0:
            if out[j, 1] == 0:
                out[j, 2] = out[j, 5] = out[j, 6] = value
            offset = value - out[j, 2]  # sums of offsets keep their digits where the values are large and close
            out[j, 1] += 1
            out[j, 3] += offset
            out[j, 4] += offset * offset
            out[j, 5], out[j, 6] = min(out[j, 5], value), max(out[j, 6], value)
            if sizes[j]:
                counts[firsts[j] + int(value)] += 1


@kernel
def _encode(
    starts: np.ndarray,
    places: np.ndarray,
    values: np.ndarray,
    nonzero_at_zero: np.ndarray,
    sizes: np.ndarray,
    firsts: np.ndarray,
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
        while k < end or z < len(nonzero_at_zero):
            if k < end and (z == len(nonzero_at_zero) or places[k] <= nonzero_at_zero[z]):
                j, value = places[k], values[k]
                k += 1
            else:
                j, value = nonzero_at_zero[z], 0.0
            z += z < len(nonzero_at_zero) and j == nonzero_at_zero[z]
            if sizes[j]:
                slot, value = slots[firsts[j] + int(value)] if 0 <= value < sizes[j] else -1, 1.0
            else:
                slot = slots[firsts[j] + NUMBER]
                value = fill[slot] if np.isnan(value) else value
            if slot >= 0 and value != centre[slot]:
                coded = np.sign(value) * infinity if np.isinf(value) else (value - centre[slot]) / spread[slot]
                out_values[stored], out_places[stored] = max(-LARGEST_INPUT, min(coded, LARGEST_INPUT)), slot
                stored += 1
        out_starts[row + 1] = stored
