"""Kernels on sets of rows, kept as arrays of 64-bit words."""

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, lowest_bit, popcount

ONE = np.uint64(1)
ALL = ~np.uint64(0)


@kernel_inline
def has(bits: np.ndarray, position: int) -> int:
    return np.int64(bits[position >> 6] >> np.uint64(position & 63) & ONE)


@kernel_inline
def toggle(bits: np.ndarray, position: int) -> None:
    bits[position >> 6] ^= ONE << np.uint64(position & 63)


@kernel_inline
def size(bits: np.ndarray) -> int:
    total = 0
    for w in range(len(bits)):
        total += popcount(bits[w])
    return total


@kernel_inline
def intersection_size(one: np.ndarray, other: np.ndarray) -> int:
    total = 0
    for w in range(len(one)):
        total += popcount(one[w] & other[w])
    return total


@kernel_inline
def append_members(word: np.uint64, first: int, listed: np.ndarray, count: int) -> int:
    """Append a word's positions, counted from `first`, to `listed[:count]`. Returns the new count."""
    while word:
        listed[np.uint64(count)] = first + lowest_bit(word)
        count += 1
        word &= word - ONE
    return count


@kernel_inline
def list_members(bits: np.ndarray, listed: np.ndarray) -> int:
    """Put the positions at the start of `listed`. Returns how many there are."""
    count = 0
    for w in range(len(bits)):
        count = append_members(bits[w], w * 64, listed, count)
    return count


@kernel_inline
def copy(target: np.ndarray, source: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@kernel_inline
def fill(target: np.ndarray, value: int) -> None:
    for i in range(len(target)):
        target[i] = value
