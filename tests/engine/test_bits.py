import numpy as np
import pytest

from mlrule_gui.engine.bits import pack, unpack


@pytest.mark.parametrize("size", [0, 1, 63, 64, 65, 200])
def test_each_flag_is_one_bit_and_the_padding_is_clear(size):
    flags = np.random.default_rng(size).random((size, 3)).T < 0.5
    words = pack(flags)
    assert words.shape == (3, -(-size // 64))
    for row, bits in zip(flags, words.tolist(), strict=True):
        assert sum(word << 64 * w for w, word in enumerate(bits)) == sum(1 << i for i in row.nonzero()[0].tolist())
    assert np.array_equal(unpack(words), np.pad(flags, ((0, 0), (0, -size % 64))))
