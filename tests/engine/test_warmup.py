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
from numba.core.dispatcher import Dispatcher
from mlrule_gui.engine.learners import LEARNERS, fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.warmup import warm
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
assert compiled() == warmed, compiled() - warmed
"""


@pytest.mark.parametrize("family", FAMILIES)
def test_no_kernel_is_left_to_compile_after_the_warm_up(family, request):
    command = [sys.executable, "-c", _COMPARE, family]
    ended = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr


def test_the_warm_up_reaches_the_forest():
    assert any(rule.synthetic for rule in fit(slanted_examples(), CompactSettings(max_rules=3), Control()).rules)
