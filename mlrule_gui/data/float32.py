"""A 32-bit float counts as its shortest decimal, as in a text file and in the exports: 0.2, and not 0.20000000298."""

import numpy as np
import pyarrow as pa

from mlrule_gui.data.cells import floats, in_parallel

_BLOCK = 1 << 14  # values that fit the cache
_POWERS_OF_TEN = np.array([10**exponent for exponent in range(10)], dtype=np.float64)


def as_float64(values: np.ndarray) -> np.ndarray:
    """Numbers of any type as float64, in column-major order."""
    if values.dtype != np.float32:
        return np.asarray(values, dtype=np.float64, order="F")
    with np.errstate(invalid="ignore"):  # a signalling NaN
        wide = values.astype(np.float64, order="F")
    flat = wide.reshape(-1, order="F")

    def shorten(rows: range) -> None:
        for start in rows[::_BLOCK]:
            _shorten(flat[start : min(start + _BLOCK, rows.stop)])

    in_parallel(shorten, len(flat))
    return wide


def _shorten(values: np.ndarray) -> None:
    """In place. Printing and parsing is right for every value; where rounding is exact, it does the same faster."""
    sizes = np.abs(values)
    extreme = np.flatnonzero((sizes >= 1e6) | ((sizes < 1e-4) & (sizes > 0)))
    places = np.flatnonzero((sizes >= 1e-4) & (sizes < 1e6) & (values != np.rint(values)))
    values[extreme] = floats(pa.array(values[extreme].astype(np.float32)).cast(pa.string()))
    exact = values[places]
    scales = _POWERS_OF_TEN[(5 - np.floor(np.log10(sizes[places]))).astype(np.intp)]
    for _digits in range(6, 10):  # a shorter decimal is also one of 6 digits, and 9 always suffice
        values[places] = rounded = np.rint(exact * scales) / scales
        too_short = np.flatnonzero(rounded.astype(np.float32) != exact)
        places, exact, scales = places[too_short], exact[too_short], 10 * scales[too_short]
