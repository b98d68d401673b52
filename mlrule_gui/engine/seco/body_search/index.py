"""The table, laid out for the search for conditions. It is built once per fit, and stores no zeros.

A category, or a column with only two values, is a *posting list*: the rows that have that value. A condition selects
the rows inside the list, or those outside it. Any other numeric column is *sorted* into a span of bit positions,
`[negative values] [one word for all zeros] [positive values] [missing]`, with each part starting on a new word.

Kernels know a condition by its *key*, one integer that sorts as ties are broken: by column, then by place (a category's
code, a label's value, or the position below a threshold), then `<=` before `>`.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from mlrule_gui.engine.bits import pack
from mlrule_gui.engine.conditions import Category, Condition, LabelIs, Threshold
from mlrule_gui.engine.jit import kernel_inline, kernel_lean, popcount, stopped
from mlrule_gui.engine.seco.training import TrainingState
from mlrule_gui.engine.table import UNSEEN, Table, finite_gap

COLUMN_SHIFT = 33
NO_KEY = -1
NO_ZEROS = -1

POSTING_KEYS = np.dtype([("inside", "i8"), ("outside", "i8")])  # NO_KEY if no condition selects those rows
# A sorted column's words: its first, that of the zeros or NO_ZEROS, the first of the missing values, and its end.
SPAN = np.dtype([("column", "i8"), ("first", "i8"), ("zeros", "i8"), ("missing", "i8"), ("end", "i8")])
RANK_WORD = np.dtype([("is_new", "u8"), ("before", "i8")])  # the positions that start a new value; how many came before


class Lists(NamedTuple):
    """List `i` is `items[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    items: np.ndarray


class Index(NamedTuple):
    features: int  # label `q` counts as column `features + q`
    postings: Lists
    posting_keys: np.ndarray  # of POSTING_KEYS
    posting_values: np.ndarray  # for a two-valued number, the value that is not 0
    row_postings: Lists  # per row, the posting lists that it is in
    spans: np.ndarray  # of SPAN
    sorted_rows: np.ndarray  # per position
    sorted_values: np.ndarray  # per position
    rank_words: np.ndarray  # of RANK_WORD
    row_positions: Lists  # per row, its positions


@kernel_inline
def key_of(column: int, place: int, above: int) -> int:
    return column << COLUMN_SHIFT | place << 1 | above


@register_jitable  # for Python and for kernels
def split_key(key: int) -> tuple[int, int, int]:
    return key >> COLUMN_SHIFT, (key & (1 << COLUMN_SHIFT) - 1) >> 1, key & 1


@kernel_inline
def label_key(features: int, test: int) -> int:
    """The key of the label condition `2 × label + value`."""
    return key_of(features + (test >> 1), test & 1, 0)


@kernel_inline
def value_rank(index: Index, position: int) -> int:
    """The dense rank of the value at a position. Unlike the values, the ranks fit in the processor's cache."""
    word = index.rank_words[position >> 6]
    return word.before + popcount(word.is_new << np.uint64(63 - (position & 63)))


def condition_of(key: int, location: int, index: Index, training: TrainingState) -> Condition:
    """The condition that a key stands for. A threshold lies midway between two covered values.

    `location` is the position just above a sorted column's threshold, or `~p` for posting list `p`.
    """
    j, place, above = split_key(key)
    if j >= index.features:
        return LabelIs(training.examples.labels[j - index.features], 1 if place else 0)
    column, original = training.plain.columns[j], training.examples.table
    if column.kind == "nominal":
        return training.derived.restated(Category(column.name, (column.values[place],)), j, original)
    if location >= 0:
        low, high = float(index.sorted_values[place]), float(index.sorted_values[location])
    else:
        low, high = sorted((0.0, float(index.posting_values[~location])))
    low, high = finite_gap(low, high)
    middle = low / 2 + high / 2
    test = Threshold.on(column.name, column, ">" if above else "<=", middle if low <= middle < high else low)
    return training.derived.restated(test, j, original)


class _Columns(NamedTuple):
    """The values that are not 0, column by column and sorted."""

    starts: np.ndarray
    rows: np.ndarray
    values: np.ndarray
    numbers: np.ndarray  # each column's place in the table
    nominal: np.ndarray
    mixed: np.ndarray  # whether it has several values besides 0, or a missing one
    n_rows: int


def build_index(table: Table, flag: np.ndarray, part: int = 0, parts: int = 1) -> Index:
    """The index of every `parts`-th column. After a stop it is cut short."""
    numbers = np.arange(part, len(table.columns), parts)
    nominal = np.array([column.kind == "nominal" for column in table.columns[part::parts]], dtype=bool)
    starts, rows, values = _nonzeros(table, part, parts)
    if nominal.any():  # no test holds on an unseen category
        values[np.repeat(nominal, np.diff(starts)) & (values == UNSEEN)] = np.nan
    mixed, categories = np.zeros(len(numbers), dtype=bool), 0
    _find_mixed(starts, values, mixed)
    for j in np.flatnonzero(mixed).tolist():
        if flag[0]:
            break
        stored = slice(starts[j], starts[j + 1])
        order = values[stored].argsort()
        rows[stored], values[stored] = rows[stored][order], values[stored][order]
        if nominal[j]:
            categories += np.count_nonzero(np.diff(values[stored]) > 0)
    columns = _Columns(starts, rows, values, numbers, nominal, mixed, len(table))
    postings, keys, posting_values = _postings(columns, 2 * len(numbers) + categories, flag)
    spans, sorted_rows, sorted_values = _spans(columns, flag)
    return Index(
        len(table.columns),
        postings,
        keys,
        posting_values,
        _by_row(postings.starts, postings.items, len(table), flag),
        spans,
        sorted_rows,
        sorted_values,
        _rank_words(sorted_values),
        _by_row(starts[:0], sorted_rows, len(table), flag),
    )


def _nonzeros(table: Table, part: int, parts: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fresh arrays, column by column: where each starts, the rows, and the values."""
    if isinstance(table.matrix, np.ndarray):
        by_column = table.matrix.T[part::parts]
        kept = by_column != 0
        rows = np.broadcast_to(np.arange(len(table), dtype=np.uint32), kept.shape)[kept]
        return np.concatenate([[0], kept.sum(axis=1).cumsum()]), rows, by_column[kept]
    stored = table.by_column[:, part::parts] if parts > 1 else table.by_column.copy()
    stored.eliminate_zeros()
    stored.sort_indices()
    return stored.indptr.astype(np.int64), stored.indices.astype(np.uint32), stored.data


def _rank_words(values: np.ndarray) -> np.ndarray:
    is_new = pack(values != np.roll(values, 1))
    words, counts = np.empty(len(is_new), dtype=RANK_WORD), np.bitwise_count(is_new)
    words["is_new"], words["before"] = is_new, counts.cumsum(dtype=np.int64) - counts
    return words


@kernel_lean
def _find_mixed(starts: np.ndarray, values: np.ndarray, mixed: np.ndarray) -> None:
    for j in range(len(mixed)):
        for entry in range(starts[j], starts[j + 1]):
            if values[entry] != values[starts[j]]:
                mixed[j] = True
                break


def _postings(columns: _Columns, capacity: int, flag: np.ndarray) -> tuple[Lists, np.ndarray, np.ndarray]:
    """The posting lists, with their keys and values. Here and below numpy allocates, which spares compiling that."""
    entries = 2 * np.diff(columns.starts)[columns.nominal | ~columns.mixed].sum()
    offsets, items = np.zeros(capacity + 1, dtype=np.int64), np.empty(entries, dtype=np.uint32)
    keys, values = np.empty(capacity, dtype=POSTING_KEYS), np.zeros(capacity)
    count = _fill_postings(columns, offsets, items, keys, values, np.empty(columns.n_rows, dtype=np.uint32), flag)
    return Lists(offsets[: count + 1], items[: offsets[count]]), keys[:count], values


@kernel_lean
def _fill_postings(
    columns: _Columns,
    offsets: np.ndarray,
    items: np.ndarray,
    keys: np.ndarray,
    posting_values: np.ndarray,
    zero_rows: np.ndarray,
    flag: np.ndarray,
) -> int:
    starts, rows, values, numbers, nominal, mixed, n_rows = columns
    count = 0
    for j in range(len(numbers)):
        first, end, column = starts[j], starts[j + 1], numbers[j]
        if first == end or stopped(flag):
            continue
        if not mixed[j]:  # two values, one of them 0
            value_key, zero_key = key_of(column, 0, values[first] > 0), key_of(column, 0, values[first] < 0)
            posting_values[count] = values[first]
            if nominal[j]:
                value_key, zero_key = key_of(column, int(values[first]), 0), key_of(column, 0, 0)
            if 2 * (end - first) > n_rows and nominal[j]:  # list the rarer value's rows
                entry = first  # a column of one value was not sorted, so its rows still ascend
                for row in range(n_rows):
                    zero_rows[row - (entry - first)] = row
                    entry += entry < end and rows[entry] == row
                count = _append(offsets, items, keys, count, zero_rows[: n_rows - (end - first)], zero_key, value_key)
            else:
                count = _append(offsets, items, keys, count, rows[first:end], value_key, zero_key)
        elif nominal[j]:  # the category with code 0 has the rows outside all others
            count = _append(offsets, items, keys, count, rows[first:end], NO_KEY, key_of(column, 0, 0))
            while first < end and not np.isnan(values[first]):
                last = first
                while last < end and values[last] == values[first]:
                    last += 1
                value_key = key_of(column, int(values[first]), 0)
                count = _append(offsets, items, keys, count, rows[first:last], value_key, NO_KEY)
                first = last
    return count


@kernel_inline
def _append(
    starts: np.ndarray, items: np.ndarray, keys: np.ndarray, p: int, rows: np.ndarray, inside: int, outside: int
) -> int:
    target = items[starts[p] :]
    for i in range(len(rows)):
        target[i] = rows[i]
    starts[p + 1] = starts[p] + len(rows)
    keys[p].inside, keys[p].outside = inside, outside
    return p + 1


def _spans(columns: _Columns, flag: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sorted columns, and the row and the value at each position. An unused position has row `n_rows`."""
    sizes = np.diff(columns.starts)[columns.mixed & ~columns.nominal] + 4 * 64  # each part may add a word
    spans, rows = np.empty(len(sizes), dtype=SPAN), np.full(sizes.sum(), columns.n_rows, dtype=np.uint32)
    values = np.zeros(len(rows))
    count, positions = _fill_spans(columns, spans, rows, values, flag)
    return spans[:count], rows[:positions], values[:positions]


@kernel_lean
def _fill_spans(
    columns: _Columns, spans: np.ndarray, sorted_rows: np.ndarray, sorted_values: np.ndarray, flag: np.ndarray
) -> tuple[int, int]:
    starts, rows, values, numbers, nominal, mixed, n_rows = columns
    word, count = 0, 0
    for j in range(len(numbers)):
        if nominal[j] or not mixed[j] or stopped(flag):
            continue
        entry, end, span = starts[j], starts[j + 1], spans[count]
        span.column, span.first, span.zeros = numbers[j], word, NO_ZEROS
        has_zeros = end - entry < n_rows
        for part in range(3):  # negative values (or all, if none is 0), positive ones, missing ones
            position = word * 64
            limit = 0.0 if part == 0 and has_zeros else np.inf
            while entry < end and (part == 2 or values[entry] <= limit):
                sorted_rows[position], sorted_values[position] = rows[entry], values[entry]
                position, entry = position + 1, entry + 1
            word = (position + 63) // 64
            if part == 2:
                span.end = word
            elif part == 1:
                span.missing = word
            elif has_zeros:
                span.zeros = word
                word += 1
        count += 1
    return count, word * 64


def _by_row(starts: np.ndarray, rows: np.ndarray, n_rows: int, flag: np.ndarray) -> Lists:
    """Per row, the lists that it is in or, if `starts` is empty, its positions."""
    ends, items = np.zeros(n_rows + 3, dtype=np.int64), np.empty(len(rows), dtype=np.uint32)
    _counting_sort(starts, rows, ends, items, flag)
    return Lists(ends[: n_rows + 1], items)


@kernel_lean
def _counting_sort(starts: np.ndarray, rows: np.ndarray, ends: np.ndarray, items: np.ndarray, flag: np.ndarray) -> None:
    for position in range(len(rows)):
        ends[rows[position] + 2] += 1
    for row in range(2, len(ends)):
        ends[row] += ends[row - 1]
    owner = 0
    for position in range(len(rows)):
        if stopped(flag):
            break
        while len(starts) and starts[owner + 1] <= position:
            owner += 1
        items[ends[rows[position] + 1]] = owner if len(starts) else position
        ends[rows[position] + 1] += 1
