"""Compiles learners' kernels by fitting tiny tables. Run as a module, it fills the cache for others.

Its arguments are a family of learners and, for only a part of it, "keywords" or those of `warm_covering` as JSON.
"""

import sys
from typing import Any

import msgspec
import numpy as np
from scipy import sparse

from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.learners import LEARNERS, AnySettings, fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.engine.table import Column, Examples, Table
from mlrule_gui.engine.texts import Texts
from mlrule_gui.engine.warmup_process import start_warmup

HEAD_SEARCHES: list[dict[str, Any]] = [
    {"head_search": "prune"},
    {"head_search": "exhaustive"},
    {"evaluation": "independent"},
    {"averaging": "example"},
    {"heuristic": "subset"},
    {"heuristic": "subset", "evaluation": "independent"},
]
"""Settings that call on each of the other head searches."""


def tiny_examples(is_sparse: bool) -> Examples:
    """Rows with each kind of column and a gap, and labels that rules can find."""
    rng = np.random.default_rng(0)
    columns = (Column("size"), Column("flag"), Column("kind", "nominal", ("a", "b", "c")))
    matrix = np.asfortranarray(np.c_[rng.normal(size=48), rng.integers(2, size=48), rng.integers(3, size=48)])
    truth = np.c_[matrix[:, 0] > 0, (matrix[:, 0] > 0) & (matrix[:, 1] == 1), matrix[:, 2] == 2].astype(np.uint8)
    matrix[0, 0] = np.nan
    return Examples(Table(columns, sparse.csr_array(matrix) if is_sparse else matrix), ("x", "y", "z"), truth)


def slanted_examples() -> Examples:
    """Labels that rest on many columns at once. Only on such rows does the default learner call on its forest."""
    rng = np.random.default_rng(0)
    matrix = np.asfortranarray(rng.normal(size=(240, 1)) + rng.normal(size=(240, 24)))
    truth = (matrix.mean(axis=1, keepdims=True) > [-0.5, 0, 0.5]).astype(np.uint8)
    return Examples(Table(tuple(Column(f"x{j}") for j in range(24)), matrix), ("x", "y", "z"), truth)


def text_examples() -> Examples:
    """Labels that words decide."""
    rng, words = np.random.default_rng(0), np.array(["late", "lost", "card", "fee", "app", "help"])
    has = rng.random((120, len(words))) < 0.4
    texts = Texts("words", [" ".join(words[row]) for row in has])
    truth = np.c_[has[:, 0] | has[:, 1], has[:, 2] & has[:, 3] & ~has[:, 4]].astype(np.uint8)
    return Examples(Table((Column("text", "words"),), texts.checksums()[:, None], {"text": texts}), ("x", "y"), truth)


def warm_covering(settings: AnySettings, labels: int, exclusive: bool) -> None:
    """Only what a separate-and-conquer learner needs with these settings, for such a target."""
    tiny = tiny_examples(is_sparse=False)
    truth = (np.arange(len(tiny))[:, None] % 3 % labels == np.arange(labels)).astype(np.uint8)
    fit(Examples(tiny.table, tuple(map(str, range(labels))), truth, exclusive=exclusive), settings, Control())


def warm_keywords() -> None:
    from mlrule_gui.engine.compact.fit import Fit
    from mlrule_gui.engine.compact.keywords.rules import KeywordSearch

    own = Fit(text_examples(), CompactSettings(), (), Control())
    KeywordSearch(own.examples, own.columns, [], own.settings, (), own.control).rules(own.searched, own.choose_cuts)


def warm(family: str) -> None:
    """Fit each learner of one folder of the engine, with its defaults and with each preset, and use its model.

    numba compiles one kernel at a time, so those for keywords are left to a second process.
    """
    second = start_warmup(family, "keywords") if family == "compact" else None
    for learner in LEARNERS.values():
        if learner.module.startswith(f"{family}."):
            for settings in [learner.settings(), *(preset for preset in learner.presets.values() if preset.changed())]:
                for is_sparse in (False, True):
                    examples = tiny_examples(is_sparse)
                    fit(examples, settings, Control(n_jobs=2)).scores(examples.table)
    if family == "compact":
        fit(slanted_examples(), CompactSettings(max_rules=3), Control())
        if second:
            second.wait()
        fit(text_examples(), CompactSettings(), Control())
    if family == "seco":
        from mlrule_gui.engine.seco.body_search.label_groups import GROUP_SIZE

        for values in HEAD_SEARCHES:
            warm_covering(SeCoSettings(**values), 3, exclusive=False)
        warm_covering(SeCoSettings(), 3 * GROUP_SIZE, exclusive=False)


if __name__ == "__main__":
    if sys.argv[2:] == ["keywords"]:
        warm_keywords()
    elif sys.argv[2:]:
        warm_covering(*msgspec.json.decode(sys.argv[2], type=tuple[AnySettings, int, bool]))
    else:
        warm(sys.argv[1])
