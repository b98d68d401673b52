import json
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.lab import matrices, safety
from mlrule_gui.engine.lab.covering import covering_snapshots, days
from mlrule_gui.engine.lab.presets import PRESETS
from mlrule_gui.engine.lab.safety import Loss, Question
from mlrule_gui.engine.lab.scaling import heads_scored
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.explain.arithmetic import work_out
from mlrule_gui.engine.seco.explain.trace import HeadProblem, trace_search
from mlrule_gui.engine.seco.settings import SeCoSettings

HEURISTICS = {"hamming_accuracy": "hamming", "f_measure": "f-measure", "subset_accuracy": "subset"}


def all_values(problem, settings):
    labels = range(len(problem.labels))
    sets = [each for size in labels for each in combinations(labels, size + 1)]
    return {frozenset(each): work_out(problem, tuple((q, 1) for q in each), settings).value for each in sets}


def test_the_presets_give_every_value_of_the_worked_examples(shared):
    cases = json.loads((shared / "expected" / "worked-examples.json").read_text())["cases"]
    assert {case["id"].partition("_")[0] for case in cases} == PRESETS.keys() - {"rain", "by_row", "by_row_dip"}
    for case in cases:
        preset, given = PRESETS[case["id"].partition("_")[0]], case["setting"]
        settings = replace(
            preset.settings,
            heuristic=HEURISTICS.get(given["heuristic"], given["heuristic"]),
            averaging=given["averaging"],
            evaluation=given["strategy"].removeprefix("rule-"),
        )
        assert settings == preset.settings or "_" in case["id"]
        assert preset.problem.truth.tolist() == case["labels"]
        assert np.flatnonzero(preset.problem.covered).tolist() == case["covered_rows"]
        nodes = trace_search(preset.problem, replace(settings, head_search="exhaustive")).nodes
        assert len(nodes) == len(case["values"])
        for node in nodes:
            expected = Fraction(case["values"][",".join(preset.problem.labels[q] for q, _ in node.head)])
            assert work_out(preset.problem, node.head, settings).value == expected
            assert node.value == pytest.approx(expected)


@pytest.fixture(scope="module")
def misses():
    *_, last = safety.survey(Control())
    assert last.tried == safety.MATRICES
    return last.misses


def breaks_the_definition(question, problem):
    """The thesis's Definitions 3.1 and 3.3, checked in exact fractions and without any search."""
    values = all_values(problem, question.settings)
    best = {head for head, value in values.items() if value == max(values.values())}
    if question.search == "decompose":
        return any((head in best) != all(frozenset([q]) in best for q in head) for head in values)
    return any(p < s < a and values[s] < values[p] for a in best for s in values for p in values)


def test_every_miss_breaks_the_thesis_definition(misses):
    assert len(misses) > 20
    assert all(breaks_the_definition(question, miss.problem) for question, miss in misses.items())


def test_where_the_thesis_is_wrong(misses):
    assert {question: miss.loss for question, miss in misses.items() if question.claim.holds} == {
        ("f-measure", "example", "dependent", "prune"): Loss.VALUE,
        ("f-measure", "example", "dependent", "decompose"): Loss.VALUE,
        ("f-measure", "example", "independent", "prune"): Loss.VALUE,
        ("recall", "micro", "dependent", "decompose"): Loss.TIE,
        ("recall", "micro", "independent", "prune"): Loss.TIE,
    }


def test_where_the_thesis_warns_brute_force_agrees(misses):
    unconfirmed = [each for each in safety.QUESTIONS if each.claim.holds is False and each not in misses]
    assert unconfirmed == [("recall", "example", "dependent", "prune")]
    assert unconfirmed[0].claim.monotone


@pytest.mark.parametrize(
    "question",
    [Question("f-measure", "example", "dependent", "decompose"), Question("subset", "example", "independent", "prune")],
)
def test_a_counterexample_is_small_and_real(question):
    loss, problem = safety.counterexample(question, Control())
    assert loss == Loss.VALUE and problem.truth.size <= 12
    found = trace_search(problem, question.settings).best
    assert work_out(problem, found, question.settings).value < max(all_values(problem, question.settings).values())


def test_a_safe_setting_has_no_counterexample():
    assert safety.counterexample(Question("precision", "micro", "dependent", "decompose"), Control()) is None


def test_heads_scored_grow_as_they_should():
    means = heads_scored(PRESETS["figure3"].settings, Control())
    assert means["exhaustive"] == [2**labels - 1 for labels in range(1, 11)]
    assert all(labels <= mean <= labels + 1 for labels, mean in enumerate(means["decompose"], 1))
    assert means["decompose"][-1] < means["prune"][-1] < means["exhaustive"][-1]


def test_a_large_problem_is_cut_down_around_its_head():
    rng = np.random.default_rng(0)
    truth = (rng.random((300, 20)) < 0.4).astype(np.uint8)
    truth[:, 17] = 0
    problem = HeadProblem(tuple(f"l{q}" for q in range(20)), truth, np.arange(300) < 40)
    part, said = matrices.submatrix_for_lab(problem, ((3, 1), (17, 0)))
    assert part.truth.shape == (12, 6) and part.covered.sum() == 8 and {"l3", "l17"} <= set(part.labels)
    covered_vectors = truth[:40, [problem.labels.index(name) for name in part.labels]].tolist()
    assert all(vector in covered_vectors for vector in part.truth[part.covered].tolist())
    assert "8 of its 40 covered rows and 4 of the 260 others" in said and "6 of the 20 labels" in said


def test_a_small_problem_stays_whole():
    problem = PRESETS["figure1"].problem
    part, said = matrices.submatrix_for_lab(problem, ((0, 1),))
    assert not said and np.array_equal(part.truth, problem.truth)


@pytest.mark.parametrize("targets", ["both", "present"])
def test_covering_snapshots_tell_what_each_rule_did(targets):
    settings = SeCoSettings(heuristic="precision", targets=targets)
    first, *stages = covering_snapshots(days(), settings, Control())
    assert (first.states == UNSET).all() and any(stage.step.rule.stops for stage in stages)
    for before, stage in zip([first, *stages], stages, strict=False):
        assert np.flatnonzero(before.remaining & ~stage.remaining).tolist() == stage.step.removed.tolist()
        assert stage.written.sum() == sum(map(sum, stage.step.rule.counts))
        best = trace_search(stage.problem, settings).best
        assert [(days().labels[q], value) for q, value in best] == list(stage.step.rule.head)
