"""The picture of a search must account for every head, whatever is folded or opened."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.app.widgets.tree.diagram import BoxKind, Room
from mlrule_gui.app.widgets.tree.formulas import mean_text
from mlrule_gui.app.widgets.tree.layout import UNSCORED, Layout
from mlrule_gui.app.widgets.tree.narration import NarratedSearch
from mlrule_gui.app.widgets.tree.numbers import decimal_text, digits_to_tell_apart, fraction_and_decimal
from mlrule_gui.app.widgets.tree.search_diagram import SearchDiagram
from mlrule_gui.app.widgets.wording import count_text
from mlrule_gui.engine.lab.presets import PRESETS
from mlrule_gui.engine.seco.explain.arithmetic import work_out
from mlrule_gui.engine.seco.explain.trace import HeadProblem
from mlrule_gui.engine.seco.scoring.heuristic import Method
from mlrule_gui.engine.seco.settings import AVERAGINGS, HEURISTICS, SEARCHES, SeCoSettings


def random_problem(rng, labels, rows=9):
    truth = (rng.random((rows, labels)) < 0.45).astype(np.uint8)
    states = np.where(rng.random(truth.shape) < rng.choice([0, 0.3]), 0, -1)
    names = tuple(f"y{q + 1}" for q in range(labels))
    return HeadProblem(names, truth, rng.random(rows) < rng.choice([0.2, 0.7]), states, bool(rng.integers(2)))


def allowed_heads(problem, settings):
    """Straight from the definition."""
    cells = problem.is_open & problem.covered[:, None]
    values = (1, 0) if settings.targets == "both" else (1,)
    choices = [
        [None, *((q, v) for v in values if problem.any_literal or (cells[:, q] & (problem.truth[:, q] == v)).any())]
        for q in range(len(problem.labels))
    ]
    return {tuple(filter(None, head)) for head in product(*choices)} - {()}


def check_counts(diagram, boxes, layout):
    """Shaded boxes stand for exactly the heads that were never scored, and the others for those that were."""
    trace, scored = diagram.narrated.trace, {node.head for node in diagram.nodes}
    shaded = [box for box in boxes.values() if box.kind in UNSCORED]
    assert sum(box.heads for box in shaded) == trace.allowed - len(scored)
    assert sum(box.heads for box in boxes.values()) == trace.allowed
    for box in boxes.values():
        if box.kind in (BoxKind.SCORED, BoxKind.SKIPPED, BoxKind.MISSED):
            assert (diagram.head_of(box.key) in scored) == (box.kind == BoxKind.SCORED)
    for shade in layout.shades:
        inside = [box for box, rect in layout.rects.items() if shade.rect.intersects(rect)]
        assert set(inside) <= set(shaded) and shade.title == f"{count_text(sum(box.heads for box in inside))} pruned"
    if len(trace.literals) < 7:
        unscored = allowed_heads(diagram.narrated.problem, diagram.narrated.settings) - scored
        assert len(unscored) + len(scored) == trace.allowed
        for box in shaded:
            start = diagram.head_of(box.key)
            assert 0 < box.heads <= sum(head[: len(start)] == start for head in unscored)


def check(diagram):
    trace = diagram.narrated.trace
    for step in sorted({0, min(1, diagram.steps), diagram.steps // 2, diagram.steps}):
        root = diagram.picture_at(step)
        boxes = {box.key: box for box in root.walk()}
        assert len(boxes) == len(list(root.walk()))
        assert diagram.current(step) in boxes and "nan" not in diagram.caption(step)
        assert sum(box.heads for box in boxes.values() if box.kind not in UNSCORED) == step
    layout = Layout(root)
    if trace.method != Method.BRANCH_AND_BOUND:
        check_counts(diagram, boxes, layout)
    if trace.best:
        leader = diagram.leader(diagram.steps)
        assert boxes[leader].kind == BoxKind.SCORED and set(trace.best) <= set(diagram.head_of(leader))
    missed = sum(box.tag.startswith("missed") for box in boxes.values())
    assert missed == bool(diagram.narrated.missed) and not (missed and diagram.best_tag.startswith("best"))
    assert diagram.counter(diagram.steps).startswith(f"{trace.scored:,} of ")
    for key in list(boxes)[step % 3 :: 3]:
        details = diagram.details(key)
        assert details.title and details.text and "nan" not in details.text and "-1.0" not in details.text
    left, top, right, bottom = np.array([rect.getCoords() for rect in layout.rects.values()]).T[:, :, None]
    assert ((left < right.T) & (right > left.T) & (top < bottom.T) & (bottom > top.T)).sum() == len(boxes)
    return [box for box in boxes.values() if box.opens]


def preset(name, **changes):
    example = PRESETS[name]
    return SearchDiagram(NarratedSearch(example.problem, replace(example.settings, **changes), exact=True))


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
        problem = random_problem(rng, rng.integers(1, 7))
        rules_head = tuple((q, 1) for q in range(len(problem.labels)) if rng.random() < 0.5)
        diagram = SearchDiagram(NarratedSearch(problem, settings, bool(rng.integers(2))), rules_head)
        width = rng.integers(300, 900)
        diagram.fit(Room(rng.integers(3, 16), lambda root, width=width: Layout(root).bounds.width() < width))
        methods.add(diagram.narrated.trace.method)
        for _ in range(3):
            if not (closed := check(diagram)):
                break
            diagram.open(closed[rng.integers(len(closed))])
    assert search != "auto" or methods == set(Method) - {Method.PRUNE, Method.EXHAUSTIVE}


@pytest.mark.parametrize("search", SEARCHES)
def test_many_labels_fold_into_a_few_boxes(themed, search):
    problem = random_problem(np.random.default_rng(2), 159, rows=40)
    diagram = SearchDiagram(NarratedSearch(problem, SeCoSettings("precision", head_search=search)))
    check(diagram)
    assert len(list(diagram.picture().walk())) < 50
    assert (diagram.best_tag == "unproven") == (not diagram.narrated.trace.proven)
    assert search != "exhaustive" or "out of budget" in diagram.caption(diagram.steps)


def test_figure_5_shows_the_optimum_that_pruning_missed():
    diagram = preset("figure5")
    boxes = {box.title: box for box in diagram.picture().walk()}
    assert (boxes["y1, y3, y4"].value, boxes["y1, y3, y4"].tag) == ("1/2", "missed optimum")
    assert (boxes["y1, y3"].trend, boxes["y1, y3"].why) == (-1, "fell from 1/3 to 1/6")
    assert {title for title, box in boxes.items() if box.kind == BoxKind.SKIPPED} == {
        "y1, y2, y3",
        "y1, y2, y4",
        "y1, y2, y3, y4",
    }


def test_fractions_come_with_decimals_that_tell_them_apart():
    boxes = {box.title: box for box in preset("figure1").picture().walk()}
    assert (boxes["y1, y2"].value, boxes["y1, y2"].aside) == ("7/12", "0.58")
    assert digits_to_tell_apart([(59 / 91, 37 / 57), (0.5, 0.5)], fewest=2) == 3


def test_a_head_beside_a_missed_tie_is_not_called_best():
    assert {box.tag for box in preset("figure4").picture().walk()} == {"", "found", "missed tie"}


def test_a_rewound_tree_looks_the_same_whatever_the_search_will_do(themed):
    def look(diagram):
        layout = Layout(diagram.picture_at(0))
        return [(box.title, box.value, box.tag, rect) for box, rect in layout.rects.items()], layout.shades

    looks = [look(preset(name, head_search=search)) for name in ("figure1", "figure5") for search in SEARCHES]
    assert all(each == looks[0] for each in looks)
    assert [box.title for box in preset("figure1", targets="both").picture_at(0).walk()] == ["Start"]


def test_numbers_stay_readable():
    texts = [count_text(count).replace("\xa0", " ") for count in (728, 3**159 - 1, 10**9 - 1, 3**5000)]
    assert texts == ["728", "7.3 × 10⁷⁵", "1.0 × 10⁹", "4.0 × 10²³⁸⁵"]
    assert (decimal_text(0.5, 0.5), decimal_text(0.50004, 0.5)) == ("0.500", "0.50004")


@pytest.mark.parametrize("averaging", ["label", "example", "macro"])
def test_a_mean_in_one_line_gives_the_value(averaging):
    rng = np.random.default_rng(0)
    for heuristic in HEURISTICS:
        settings = SeCoSettings(heuristic, averaging=averaging, evaluation="independent")
        worked = work_out(random_problem(rng, 4), ((0, 1), (2, 1)), settings)
        total, count = mean_text(worked).split(" / ")
        terms = (map(Fraction, term.split(" × ")) for term in total.strip("()").split(" + "))
        assert sum(map(math.prod, terms)) / int(count) == worked.value


def test_a_half_rounds_up_as_by_hand():
    assert [decimal_text(value, digits=2) for value in (5 / 8, 1 / 8, 3 / 40)] == ["0.63", "0.13", "0.08"]
    assert digits_to_tell_apart([(5 / 8, 0.63)], fewest=2) == 3
    texts = [fraction_and_decimal(Fraction(text)) for text in ("1/16", "1/2", "1", "1/30000")]
    assert texts == ["1/16 ≈ 0.063", "1/2 = 0.500", "1", "≈ 0.0000"]
