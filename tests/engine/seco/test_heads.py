import json
import os
from fractions import Fraction

import numpy as np
import pytest

from mlrule_gui.engine.seco.explain.arithmetic import work_out
from mlrule_gui.engine.seco.explain.trace import ROOT, HeadProblem, best_head, trace_search
from mlrule_gui.engine.seco.head_search.state import NodeStatus
from mlrule_gui.engine.seco.scoring.heuristic import Method
from mlrule_gui.engine.seco.settings import SeCoSettings
from tests import naive
from tests.engine.seco.grid import GRID, any_best_head_will_do, name, plain, random_problem

DEPTH = int(os.environ.get("MLRULE_TEST_DEPTH", 1))
every_setting = pytest.mark.parametrize("setting", GRID, ids=name)


@every_setting
def test_auto_reaches_the_exhaustive_optimum(setting):
    rng = np.random.default_rng(0)
    for _ in range(150 * DEPTH):
        problem = random_problem(rng, labels=int(rng.integers(1, 7)), rows=12)
        bias = {"head_bias": float(rng.choice([1, 1, 1.05, 1.5])), "head_bias_cap": int(rng.integers(1, 5))}
        chosen = {**setting, **bias, "beta": float(rng.choice([0, 0.5, 0.5, 1, 2]))}
        head, value = best_head(problem, SeCoSettings(**chosen))
        optimum, highest = best_head(problem, SeCoSettings(**chosen, head_search="exhaustive"))
        assert value == pytest.approx(highest, abs=1e-12)
        assert len(head) == len(optimum) or any_best_head_will_do(setting)
        if head:
            assert float(work_out(problem, head, SeCoSettings(**chosen)).value) == pytest.approx(value, abs=1e-12)


@every_setting
@pytest.mark.parametrize("search", ["exhaustive", "decompose", "prune"])
def test_each_search_equals_its_naive_twin(setting, search):
    rng = np.random.default_rng(1)
    for _ in range(5 * DEPTH):
        extras = {"head_bias": float(rng.choice([1, 1, 1.25])), "head_tolerance": float(rng.choice([0, 0, 0.25]))}
        problem, settings = random_problem(rng), SeCoSettings(**setting, **extras, head_search=search)
        head, value = best_head(problem, settings)
        assert dict(head) == naive.SEARCHES[search](settings, *plain(problem))
        if head:
            exact = naive.head_value(settings, *plain(problem), dict(head))
            assert work_out(problem, head, settings).value == exact
            assert value == pytest.approx(float(exact), abs=1e-12)


@every_setting
@pytest.mark.parametrize("search", ["auto", "exhaustive", "decompose", "prune"])
def test_a_trace_shows_what_the_search_did(setting, search):
    rng, settings = np.random.default_rng(2), SeCoSettings(**setting, head_search=search)
    for _ in range(2 * DEPTH):
        problem = random_problem(rng, labels=3)
        trace = trace_search(problem, settings)
        assert (trace.best, trace.value) == best_head(problem, settings)
        assert trace.scored == trace.allowed or search != "exhaustive"
        for index, node in enumerate(trace.nodes):
            if node.parent != ROOT:
                parent = trace.nodes[node.parent]
                assert node.parent < index and set(parent.head) <= set(node.head)
                assert parent.status in (NodeStatus.KEPT, NodeStatus.PROMISING)
                assert parent.scored or parent.value >= node.value - 1e-12
            if node.scored and node.head:
                assert node.value == pytest.approx(float(work_out(problem, node.head, settings).value), abs=1e-12)


def test_example_based_f_is_not_decomposable():
    problem = HeadProblem(("a", "b"), np.array([[0, 0], [1, 1]]), np.array([True, True]))
    assert best_head(problem, SeCoSettings(averaging="example"))[1] == pytest.approx(5 / 9)
    assert best_head(problem, SeCoSettings(averaging="example", head_search="decompose"))[1] == 0.5


def test_a_spent_budget_leaves_the_head_unproven():
    problem = HeadProblem(tuple(map(str, range(30))), np.ones((2, 30), dtype=np.uint8), np.array([True, True]))
    for search, proven in (("auto", True), ("prune", False), ("exhaustive", False)):
        trace = trace_search(problem, SeCoSettings(head_search=search))
        assert (trace.proven, trace.value, trace.total) == (proven, 1, 3**30 - 1)
    assert trace_search(problem, SeCoSettings()).method == Method.DECOMPOSE


def test_the_worked_examples_of_the_thesis(shared):
    for case in json.loads((shared / "expected" / "worked-examples.json").read_text())["cases"]:
        setting, truth = case["setting"], np.array(case["labels"], dtype=np.uint8)
        settings = SeCoSettings(
            heuristic=setting["heuristic"].removesuffix("_accuracy").replace("_", "-"),
            averaging=setting["averaging"],
            evaluation=setting["strategy"].removeprefix("rule-"),
            targets="present",
            head_search="exhaustive",
        )
        covered = np.isin(np.arange(len(truth)), case["covered_rows"])
        trace = trace_search(HeadProblem(("y1", "y2", "y3", "y4"), truth, covered, any_literal=True), settings)
        values = {",".join(f"y{q + 1}" for q, _ in node.head): node.value for node in trace.nodes}
        assert values == pytest.approx({head: float(Fraction(value)) for head, value in case["values"].items()})
