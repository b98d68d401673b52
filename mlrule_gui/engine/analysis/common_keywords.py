"""The commonest words or items of a column, which show at a glance what it holds."""

from itertools import islice

import numpy as np

from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.vocabulary import Vocabulary
from mlrule_gui.engine.weights import weights_or_ones

SAMPLE_ROWS = 5_000
SHORTEST_WORD = 4  # leaves out most articles and pronouns, in many languages


def common_keywords(examples: Examples, name: str, most: int) -> dict[str, float]:
    """Each with the weighted share of rows that have it. A long table is judged by a sample."""
    rows = np.random.default_rng(0).permutation(len(examples))[:SAMPLE_ROWS]
    weights = weights_or_ones(examples.weights, len(examples))[rows]
    vocabulary = Vocabulary.of(examples.table.select([name]).take(rows), name)
    counts = vocabulary.rows @ weights

    def is_shown(number: int) -> bool:
        tokens, is_prefix = vocabulary.keyword(number)
        return bool(vocabulary.items) or (len(tokens) == 1 and not is_prefix and len(tokens[0]) >= SHORTEST_WORD)

    shown = islice(filter(is_shown, np.argsort(-counts, kind="stable").tolist()), most)
    return {vocabulary.spelled(number): float(counts[number] / weights.sum()) for number in shown}
