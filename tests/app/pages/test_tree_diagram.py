"""The picture of a search must account for every head, whatever is folded or opened."""

from itertools import product

import numpy as np
import pytest

from mlrule_gui.app.widgets.tree.diagram import BoxKind
from mlrule_gui.app.widgets.tree.layout import Layout
from mlrule_gui.app.widgets.tree.narration import NarratedSearch
from mlrule_gui.app.widgets.tree.numbers import decimal_text
from mlrule_gui.app.widgets.tree.search_diagram import SearchDiagram
from mlrule_gui.app.widgets.wording import count_text
from mlrule_gui.engine.lab.presets import PRESETS
from mlrule_gui.engine.seco.explain.trace import HeadProblem
from mlrule_gui.engine.seco.scoring.heuristic import Method
from mlrule_gui.engine.seco.settings import AVERAGINGS, HEURISTICS, SEARCHES, SeCoSettings


def random_problem(rng, labels, rows=9):
    truth = (rng.random((rows, labels)) < 0.45).astype(np.uint8)
    states = np.where(rng.random(truth.shape) < rng.choice([0, 0.3]), 0, -1)
    names = tuple(f"y{q + 1}" for q in range(labels))
    return HeadProblem(names, truth, rng.random(rows) < rng.choice([0.2, 0.7]), states, bool(rng.integers(2)))


def check(diagram):
    trace, root = diagram.narrated.trace, diagram.picture()
    boxes = {box.key: box for box in root.walk()}
    assert len(boxes) == len(list(root.walk()))
    if trace.method != Method.BRANCH_AND_BOUND:
        assert sum(box.heads for box in boxes.values()) == trace.total
    if trace.best:
        leader = diagram.leader(diagram.steps)
        assert boxes[leader].kind == BoxKind.SCORED and set(trace.best) <= set(diagram.nodes[leader[1]].head)
    assert sum(box.kind == BoxKind.MISSED for box in boxes.values()) == bool(diagram.narrated.missed)
    for step in {0, min(1, diagram.steps), diagram.steps // 2, diagram.steps}:
        assert diagram.current(step) in boxes and "nan" not in diagram.caption(step)
    assert diagram.counter(diagram.steps).startswith(f"{trace.scored:,} of ")
    for key in list(boxes)[step % 3 :: 3]:
        details = diagram.details(key)
        assert details.title and details.text and "nan" not in details.text and "-1.0" not in details.text
    left, top, right, bottom = np.array([rect.getCoords() for rect in Layout(root).rects.values()]).T[:, :, None]
    assert ((left < right.T) & (right > left.T) & (top < bottom.T) & (bottom > top.T)).sum() == len(boxes)
    return [box for box in boxes.values() if box.opens]


@pytest.mark.parametrize("search", SEARCHES)
def test_every_setting_is_drawn_whole(themed, search):
    rng, methods = np.random.default_rng(1), set()
    for heuristic, averaging, evaluation, targets in product(
        HEURISTICS, AVERAGINGS, ("dependent", "independent"), ("both", "present")
    ):
        extra = [{}, {}, {"head_bias": 1.2}, {"head_tolerance": 0.2}][rng.integers(4)]
        settings = SeCoSettings(
            heuristic, averaging=averaging, evaluation=evaluation, targets=targets, head_search=search, **extra
        )
        diagram = SearchDiagram(
            NarratedSearch(random_problem(rng, rng.integers(1, 7)), settings, bool(rng.integers(2)))
        )
        methods.add(diagram.narrated.trace.method)
        for _ in range(2):
            if not (closed := check(diagram)):
                break
            diagram.open(closed[rng.integers(len(closed))])
    assert search != "auto" or methods == set(Method) - {Method.PRUNE, Method.EXHAUSTIVE}


@pytest.mark.parametrize("search", SEARCHES)
def test_many_labels_fold_into_a_few_boxes(themed, search):
    problem = random_problem(np.random.default_rng(2), 159, rows=40)
    diagram = SearchDiagram(NarratedSearch(problem, SeCoSettings("precision", head_search=search)))
    check(diagram)
    assert len(list(diagram.picture().walk())) < 40 and "3¹⁵⁹ − 1" in diagram.counter(diagram.steps)
    assert (diagram.best_tag == "unproven") == (not diagram.narrated.trace.proven)
    assert search != "exhaustive" or "out of budget" in diagram.caption(diagram.steps)


def test_figure_5_shows_the_optimum_that_pruning_missed():
    diagram = SearchDiagram(NarratedSearch(PRESETS["figure5"].problem, PRESETS["figure5"].settings, exact=True))
    boxes = {box.title: box for box in diagram.picture().walk()}
    assert (boxes["y1, y3, y4"].value, boxes["y1, y3, y4"].tag) == ("1/2", "missed optimum")
    assert (boxes["y1, y3"].trend, boxes["y1, y3"].why) == (-1, "fell from 1/3 to 1/6")
    assert {title for title, box in boxes.items() if box.kind == BoxKind.SKIPPED} == {
        "y1, y2, y3",
        "y1, y2, y4",
        "y1, y2, y3, y4",
    }


def test_numbers_stay_readable():
    texts = [count_text(count).replace("\xa0", " ") for count in (728, 3**159 - 1, 10**9 - 1, 3**5000)]
    assert texts == ["728", "7.3 × 10⁷⁵", "1.0 × 10⁹", "4.0 × 10²³⁸⁵"]
    assert (decimal_text(0.5, 0.5), decimal_text(0.50004, 0.5)) == ("0.500", "0.50004")
