"""The rows of a long table on which conditions are proposed. The same table always gives the same rows."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.vocabulary import Vocabulary
from mlrule_gui.engine.weights import weights_or_ones

SAMPLE = 100_000  # rows in which keywords and edits are looked for; their effects are counted on all
MOST_VALUES, FEWEST_ROWS = 5_000_000, 2_000

_vocabularies: WeakKeyDictionary[Examples, dict[str, Vocabulary]] = WeakKeyDictionary()


def thinned(rows: np.ndarray, terms: int) -> np.ndarray:
    """Evenly spaced ones, few enough to try so many terms on."""
    most = max(MOST_VALUES // max(terms, 1), FEWEST_ROWS)
    return rows[:: max(1, math.ceil(len(rows) / most))]


def random_rows(rows: int, most: int) -> np.ndarray:
    """The sorted indices of all rows, or of so many."""
    return np.arange(rows) if rows <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def sample_rows(examples: Examples) -> np.ndarray:
    return random_rows(len(examples), SAMPLE)


def sample_vocabulary(examples: Examples, name: str) -> Vocabulary:
    """Of the `sample_rows`. It is kept for as long as the examples are."""
    known = _vocabularies.setdefault(examples, {})
    if name not in known:
        rows, table = sample_rows(examples), examples.table.select([name])
        known[name] = Vocabulary.of(table.take(rows), name, weights_or_ones(examples.weights, len(examples))[rows])
    return known[name]
