import subprocess
import sys

import pytest

from mlrule_gui.app.kernels import FAMILIES
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.warmup import slanted_examples

# In a fresh process, so that no other test has loaded a kernel.
_COMPARE = """
import sys
from dataclasses import replace
import numpy as np
from numba.core.dispatcher import Dispatcher
from mlrule_gui.engine.learners import LEARNERS, fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.warmup import slanted_examples, warm
from tests.tables import random_examples

def compiled():
    modules = [module for name, module in sys.modules.items() if name.startswith("mlrule_gui.engine")]
    kernels = [value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)]
    return {(kernel.__name__, str(signature)) for kernel in kernels for signature in kernel.signatures}

family = sys.argv[1]
warm(family)
warmed = compiled()
assert warmed
others = [{}, {"max_rules": 3}]
if family == "seco":
    others += [{"beam_width": 2}, {"averaging": "example", "heuristic": "jaccard"}, {"head_search": "prune"}]
for learner in LEARNERS.values():
    for seed, values in enumerate(others * 2):
        if learner.module.startswith(family) and values.keys() <= set(learner.settings.__struct_fields__):
            examples = random_examples(seed, rows=90, features=6, is_sparse=seed >= len(others))
            fit(examples, learner.settings(**values), Control()).predict(examples.table)
if family == "compact":
    sizes = [(90, 6, False), (90, 1, False), (300, 40, True), (33_000, 3, False), (33_000, 3, True)]
    tables = [random_examples(1, rows, features, is_sparse=is_sparse) for rows, features, is_sparse in sizes]
    for labelled in [*tables, slanted_examples()]:
        truth = labelled.truth
        one = replace(labelled, labels=("y",), truth=truth[:, :1].copy())
        weighted = replace(labelled, weights=np.arange(len(truth)) % 3 + 1.0)
        two, four = (
            replace(labelled, labels=tuple("abcd"[:n]), truth=np.eye(n, dtype=np.uint8)[codes], exclusive=True)
            for n, codes in ((2, truth[:, 0]), (4, truth.sum(axis=1)))
        )
        for examples in (labelled, one, weighted, two, four):
            values = {"max_flagged": None if examples is four else 0.1, "miss_cost": 5.0, "min_coverage": 5}
            fit(examples, LEARNERS[family].settings(max_rules=4, **values), Control())
assert compiled() == warmed, compiled() - warmed
"""


@pytest.mark.parametrize("family", FAMILIES)
def test_no_kernel_is_left_to_compile_after_the_warm_up(family, request):
    command = [sys.executable, "-c", _COMPARE, family]
    ended = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr


def test_the_warm_up_reaches_the_forest():
    assert any(rule.synthetic for rule in fit(slanted_examples(), CompactSettings(max_rules=3), Control()).rules)
