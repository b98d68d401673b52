"""A table laid out for the search for conditions. It is built once per fit, and stores no zeros.

A test that stands alone, such as `= v` or the one cut of a two-valued column, is a *slot*: a list of rows, of which the
test selects all or none. Any other numeric column is *ranked*: its rows are sorted into a span of bit positions,
`[negative values] [one word for all zeros] [positive values] [missing]`, with each part starting on a new word.

A condition is known by a *key*, which sorts as ties are broken: by column, then by place, then `<=` before `>`.
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.bits import pack
from mlrule_gui.engine.conditions import Category, Condition, LabelIs, Threshold
from mlrule_gui.engine.jit import kernel, kernel_inline, popcount, stopped
from mlrule_gui.engine.table import UNSEEN, Table, finite_gap

COLUMN_SHIFT = 33
NO_KEY = -1
NO_GAP = -1


class Lists(NamedTuple):
    """List `i` is `items[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    items: np.ndarray


class Index(NamedTuple):
    features: int  # label `q` counts as column `features + q`
    slot_rows: Lists
    slot_keys: np.ndarray  # per slot, the keys of the test that selects its rows and of the one that selects the rest
    slot_values: np.ndarray  # per slot of a two-valued number, the value that is not 0
    row_slots: Lists
    spans: np.ndarray  # per ranked column: its number, and its first word, word of zeros, first missing word and end
    rank_rows: np.ndarray  # per position
    rank_values: np.ndarray
    rank_levels: np.ndarray  # per word: a bit for each position that starts a new value, and how many came before
    row_ranks: Lists


@kernel_inline
def key_of(column: int, place: int, above: int) -> int:
    return column << COLUMN_SHIFT | place << 1 | above


@kernel_inline
def level(index: Index, position: int) -> int:
    """Rises with the value at a position. It is read from an array small enough to stay in the processor's cache."""
    word = index.rank_levels[position >> 6]
    return np.int64(word[1]) + popcount(word[0] << np.uint64(63 - (position & 63)))


def condition_of(key: int, link: int, index: Index, table: Table, labels: tuple[str, ...]) -> Condition:
    """`link` is the position that follows a ranked cut, or `~slot`."""
    j, place, above = key >> COLUMN_SHIFT, (key & (1 << COLUMN_SHIFT) - 1) >> 1, key & 1
    if j >= index.features:
        return LabelIs(labels[j - index.features], 1 if place else 0)
    column = table.columns[j]
    if column.kind == "nominal":
        return Category(column.name, (column.values[place],))
    if link >= 0:
        low, high = float(index.rank_values[place]), float(index.rank_values[link])
    else:
        low, high = sorted((0.0, float(index.slot_values[~link])))
    low, high = finite_gap(low, high)
    middle = low / 2 + high / 2
    return Threshold(
        column.name, ">" if above else "<=", middle if low <= middle < high else low, column.kind == "date"
    )


class _Columns(NamedTuple):
    """The values that are not 0, column by column and sorted."""

    starts: np.ndarray
    rows: np.ndarray
    values: np.ndarray
    numbers: np.ndarray  # each column's place in the table
    nominal: np.ndarray
    size: int  # rows


def build_index(table: Table, flag: np.ndarray, part: int = 0, parts: int = 1) -> Index:
    """The index of every `parts`-th column. After a stop it is cut short."""
    numbers = np.arange(part, len(table.columns), parts)
    nominal = np.array([column.kind == "nominal" for column in table.columns[part::parts]], dtype=bool)
    starts, rows, values = _nonzeros(table, part, parts)
    if nominal.any():  # no test holds on an unseen category
        values[np.repeat(nominal, np.diff(starts)) & (values == UNSEEN)] = np.nan
    for j in np.flatnonzero(_varied(starts, values)).tolist():
        if flag[0]:
            break
        stored = slice(starts[j], starts[j + 1])
        order = values[stored].argsort()
        rows[stored], values[stored] = rows[stored][order], values[stored][order]
    columns = _Columns(starts, rows, values, numbers, nominal, len(table))
    slot_starts, slot_items, slot_keys, slot_values = _lay_slots(columns, flag)
    spans, rank_rows, rank_values = _lay_ranks(columns, flag)
    return Index(
        len(table.columns),
        Lists(slot_starts, slot_items),
        slot_keys,
        slot_values,
        Lists(*_by_row(slot_starts, slot_items, len(table), flag)),
        spans,
        rank_rows,
        rank_values,
        _levels(rank_values),
        Lists(*_by_row(None, rank_rows, len(table), flag)),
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
    return stored.indptr.astype(np.int64), stored.indices.astype(np.uint32), stored.data


def _levels(values: np.ndarray) -> np.ndarray:
    changes = pack(values != np.roll(values, 1))
    counts = np.bitwise_count(changes)
    return np.column_stack([changes, counts.cumsum(dtype=np.uint64) - counts])


@kernel
def _varied(starts: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Which columns have several values besides 0, or a missing one."""
    varied = np.zeros(len(starts) - 1, dtype=np.bool_)
    for j in range(len(varied)):
        for entry in range(starts[j], starts[j + 1]):
            if values[entry] != values[starts[j]]:
                varied[j] = True
                break
    return varied


@kernel
def _lay_slots(columns: _Columns, flag: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    starts, rows, values, numbers, nominal, size = columns
    room, entries = 0, 0
    for j in range(len(numbers)):
        first, end = starts[j], starts[j + 1]
        if first < end and (nominal[j] or values[first] == values[end - 1]):
            room, entries = room + 2, entries + 2 * (end - first)
            for entry in range(first + 1, end):
                room += values[entry] > values[entry - 1]
    slot_starts, items = np.zeros(room + 1, dtype=np.int64), np.empty(entries, dtype=np.uint32)
    keys, inside = np.empty((room, 2), dtype=np.int64), np.zeros(size, dtype=np.bool_)
    slots, slot_values = 0, np.zeros(room)
    for j in range(len(numbers)):
        first, end, column = starts[j], starts[j + 1], numbers[j]
        if first == end or stopped(flag):
            continue
        if values[first] == values[end - 1]:
            own, zero = key_of(column, 0, values[first] > 0), key_of(column, 0, values[first] < 0)
            slot_values[slots] = values[first]
            if nominal[j]:
                own, zero = key_of(column, int(values[first]), 0), key_of(column, 0, 0)
            if 2 * (end - first) > size and nominal[j]:  # list the rarer value's rows
                inside[:] = False
                for row in rows[first:end]:
                    inside[row] = True
                rest = np.flatnonzero(~inside).astype(np.uint32)
                slots = _add_slot(slot_starts, items, keys, slots, rest, zero, own)
            else:
                slots = _add_slot(slot_starts, items, keys, slots, rows[first:end], own, zero)
        elif nominal[j]:
            slots = _add_slot(slot_starts, items, keys, slots, rows[first:end], NO_KEY, key_of(column, 0, 0))
            while first < end and not np.isnan(values[first]):
                last = first
                while last < end and values[last] == values[first]:
                    last += 1
                own = key_of(column, int(values[first]), 0)
                slots = _add_slot(slot_starts, items, keys, slots, rows[first:last], own, NO_KEY)
                first = last
    return slot_starts[: slots + 1], items[: slot_starts[slots]], keys[:slots], slot_values


@kernel_inline
def _add_slot(
    starts: np.ndarray, items: np.ndarray, keys: np.ndarray, slot: int, rows: np.ndarray, own: int, rest: int
) -> int:
    target = items[starts[slot] :]
    for i in range(len(rows)):
        target[i] = rows[i]
    starts[slot + 1] = starts[slot] + len(rows)
    keys[slot, 0], keys[slot, 1] = own, rest
    return slot + 1


@kernel
def _lay_ranks(columns: _Columns, flag: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts, rows, values, numbers, nominal, size = columns
    ranked, room = np.zeros(len(numbers), dtype=np.bool_), 0
    for j in range(len(numbers)):
        ranked[j] = starts[j] < starts[j + 1] and not nominal[j] and values[starts[j]] != values[starts[j + 1] - 1]
        room += ranked[j] * (starts[j + 1] - starts[j] + 4 * 64)
    spans = np.empty((len(numbers), 5), dtype=np.int64)
    rank_rows, rank_values = np.full(room, size, dtype=np.uint32), np.zeros(room)  # `size` marks an unused position
    word, count = 0, 0
    for j in range(len(numbers)):
        if not ranked[j] or stopped(flag):
            continue
        entry, end, span = starts[j], starts[j + 1], spans[count]
        span[0], span[1], span[2] = numbers[j], word, NO_GAP
        has_zeros = end - entry < size
        for part in range(3):
            position = word * 64
            limit = 0.0 if part == 0 and has_zeros else np.inf
            while entry < end and (part == 2 or values[entry] <= limit):
                rank_rows[position], rank_values[position] = rows[entry], values[entry]
                position, entry = position + 1, entry + 1
            word = (position + 63) // 64
            if part > 0:
                span[2 + part] = word
            elif has_zeros:
                span[2] = word
                word += 1
        count += 1
    return spans[:count], rank_rows[: word * 64], rank_values[: word * 64]


@kernel
def _by_row(starts: np.ndarray | None, rows: np.ndarray, size: int, flag: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per row, the lists that it is in or, without `starts`, its positions."""
    ends = np.zeros(size + 3, dtype=np.int64)
    for row in rows:
        ends[row + 2] += 1
    for row in range(size + 1):
        ends[row + 2] += ends[row + 1]
    items, owner = np.empty(len(rows), dtype=np.uint32), 0
    for position in range(len(rows)):
        if stopped(flag):
            break
        if starts is None:
            owner = position
        else:
            while starts[owner + 1] <= position:
                owner += 1
        items[ends[rows[position] + 1]] = owner
        ends[rows[position] + 1] += 1
    return ends[: size + 1], items
