"""Sets of rows as arrays of 64-bit words."""

import numpy as np


def pack(flags: np.ndarray) -> np.ndarray:
    """The last axis of a 0/1 array as a bitset, padded with zeros."""
    packed = np.packbits(flags, axis=-1, bitorder="little")
    words = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // 64)), dtype="<u8")
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def unpack(words: np.ndarray) -> np.ndarray:
    """The booleans of a bitset, with its padding."""
    return np.unpackbits(words.view(np.uint8), axis=-1, bitorder="little").view(bool)
