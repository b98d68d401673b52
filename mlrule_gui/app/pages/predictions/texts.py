"""Searches and orders a column of ids or free text with Arrow, which lets the window run meanwhile."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_SLICE = 50_000  # converting holds the interpreter's lock


def _arrow(values: np.ndarray) -> pa.ChunkedArray:
    slices = (values[start : start + _SLICE] for start in range(0, len(values), _SLICE))
    return pa.chunked_array([pa.array(part, pa.large_string()) for part in slices], pa.large_string())


def containing(values: np.ndarray, text: str) -> np.ndarray:
    """Per value: does it hold the text, in any letter case?"""
    return np.asarray(pc.match_substring(_arrow(values), text, ignore_case=True))


def sort_keys(values: np.ndarray) -> np.ndarray:
    """Ranks without regard to letter case. A final number counts as one, so T-9 comes before T-10."""
    parts = pc.extract_regex(pc.utf8_lower(_arrow(values)), r"(?s)^(?P<stem>.*?)(?P<digits>[0-9]*)$")
    digits = pc.struct_field(parts, "digits")
    keys = pa.table({"stem": pc.struct_field(parts, "stem"), "length": pc.binary_length(digits), "digits": digits})
    ranks = np.empty(len(values), dtype=np.intp)
    order = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names])
    ranks[np.asarray(order)] = np.arange(len(values))
    return ranks
