import subprocess
import sys

import msgspec
import pytest

from mlrule_gui.app.kernels import FAMILIES
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.settings import BinaryRelevanceSettings, SeCoSettings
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
    others += [{"head_bias": 1.1}, {"heuristic": "subset", "head_bias": 1.1}]
    fit(random_examples(0, rows=90, labels=90), LEARNERS[family].settings(), Control())
    from mlrule_gui.engine.seco.head_search.best_head import SEARCHES
    assert all(kernel.signatures for kernel in SEARCHES.values())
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


_ONE_FIT = """
import sys, msgspec, runpy
from mlrule_gui.engine.learners import AnySettings, fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.body_search import fixed_head, label_groups, scan
from mlrule_gui.engine.seco.head_search.best_head import SEARCHES
from tests.tables import random_examples

def compiled():
    kernels = {fixed_head.grow_rules, scan.scan_conditions, label_groups._scan_tests, *SEARCHES.values()}
    return sorted(kernel.__name__ for kernel in kernels for _ in kernel.signatures)

runpy.run_module("mlrule_gui.engine.warmup", run_name="__main__")
warmed = compiled()
settings, labels, _ = msgspec.json.decode(sys.argv[2], type=tuple[AnySettings, int, bool])
fit(random_examples(0, rows=60, labels=labels), settings, Control())
assert compiled() == warmed
print(*warmed)
"""


@pytest.mark.parametrize(
    ("settings", "labels", "expected"),
    [
        (SeCoSettings(), 90, "_scan_tests decompose scan_conditions"),
        (SeCoSettings(head_search="prune"), 3, "pruned scan_conditions"),
        (BinaryRelevanceSettings(), 1, "grow_rules"),
    ],
)
def test_one_fit_is_prepared_with_just_the_kernels_that_it_calls(settings, labels, expected, request):
    command = [sys.executable, "-c", _ONE_FIT, "seco", msgspec.json.encode((settings, labels, False)).decode()]
    ended = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True)
    assert ended.stdout.strip() == expected, ended.stderr


def test_the_warm_up_reaches_the_forest():
    assert any(rule.synthetic for rule in fit(slanted_examples(), CompactSettings(max_rules=3), Control()).rules)
