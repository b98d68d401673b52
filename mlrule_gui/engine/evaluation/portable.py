"""Examples that are cheap to send to a worker process.

joblib writes a large array of numbers to a file once, and maps it into every worker. All else is pickled for each fit.
"""

from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np

from mlrule_gui.engine.splits.splitter import Splitter
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.engine.texts import Texts, TokenIndex


def portable(examples: Examples) -> Examples:
    """A copy without caches. It also turns the memory maps that joblib gives a worker into arrays."""
    matrix, texts = examples.table.matrix, {name: _PortableTexts(own) for name, own in examples.table.texts.items()}
    table = Table(examples.table.columns, np.asarray(matrix) if isinstance(matrix, np.ndarray) else matrix, texts)
    splitter = examples.splitter
    find_splitter = partial(Splitter, splitter.method, splitter.groups, splitter.times)
    weights = None if examples.weights is None else np.asarray(examples.weights)
    return Examples(table, examples.labels, np.asarray(examples.truth), examples.exclusive, find_splitter, weights)


class _PortableTexts(Texts):
    """They travel as arrays of numbers, and with their index, so that they are split into words only once."""

    def __init__(self, texts: Texts) -> None:
        vars(self).update(vars(texts))

    @cached_property
    def _packed(self) -> tuple[np.ndarray, np.ndarray]:
        """All texts as UTF-8, and where each starts."""
        encoded = [text.encode(errors="surrogatepass") for text in self.distinct]
        return np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)])

    def __reduce__(self) -> tuple[Any, ...]:
        return self._unpacked, (self.kind, *self._packed, self.codes, *self.index)

    @staticmethod
    def _unpacked(
        kind: str, packed: np.ndarray, starts: np.ndarray, codes: np.ndarray, vocabulary: list[str], *index: np.ndarray
    ) -> Texts:
        data = packed.tobytes()
        distinct = [data[start:end].decode(errors="surrogatepass") for start, end in pairwise(starts.tolist())]
        return Texts(kind, distinct, np.asarray(codes), TokenIndex(vocabulary, *map(np.asarray, index)))
