from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.engine.lab.examples import Attempt, LabExample, LabWork, MatrixRow
from mlrule_gui.engine.lab.exercise import Solution, as_exercise, rounds_to
from mlrule_gui.engine.lab.matrices import random_matrix
from mlrule_gui.engine.lab.presets import PRESETS
from mlrule_gui.engine.lab.safety import Loss
from mlrule_gui.engine.lab.variants import PROPERTIES, VariantRequest, variants
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.settings import AVERAGINGS, EVALUATIONS, HEURISTICS, SeCoSettings
from mlrule_gui.errors import InputError


def by_hand(values, search):
    """The heads that are scored, by the words of the exercise's instructions."""
    singles = [head for head in values if len(head) == 1]

    def goes_on(head):
        (q, value), parent = head[-1], head[:-1]
        other = values.get((*parent, (q, 1 - value)), -1)
        return (values[head], value) > (other, 1 - value) and values[head] >= values.get(parent, 0)

    if search == "decompose":
        top = max(values[head] for head in singles)
        return {*singles, tuple(head[0] for head in singles if values[head] == top and goes_on(head))}
    return {h for h in values if search == "exhaustive" or all(goes_on(h[:n]) for n in range(1, len(h)))}


@pytest.mark.parametrize("search", ["exhaustive", "prune", "decompose"])
def test_following_the_instructions_gives_the_solution(search):
    rng = np.random.default_rng(0)
    for heuristic, averaging, evaluation, targets in product(HEURISTICS, AVERAGINGS, EVALUATIONS, ("both", "present")):
        settings = SeCoSettings(
            heuristic, averaging=averaging, evaluation=evaluation, targets=targets, head_search=search
        )
        example = LabExample.of("T", random_matrix(rng, 3 + (targets == "present"), 4, 2), settings)
        solution = Solution(as_exercise(example.with_state_flipped(3, 0) if rng.random() < 0.3 else example))
        values = {head: worked.value for head, worked in solution.worked.items()}
        scored = by_hand(values, search)
        assert set(solution.scored) == scored, settings
        assert (
            solution.rank(solution.found[0]) == max((values[head], len(head)) for head in scored)
            or search == "decompose"
        )
        assert solution.is_solved(solution.key()) and not solution.is_solved(Attempt())


@pytest.mark.parametrize(
    ("value", "right", "wrong"),
    [
        (
            "5/12",
            ["5/12", " 10 / 24 ", "0.42", ".417", "0,4167", "42%", "41.7 %"],
            ["0.4", "0.41", "0.420", "5/11", "0"],
        ),
        ("1/2", ["0.5", "0.50", "50%", "3/6"], ["0.49", "1"]),
        ("1/8", ["0.12", "0.13", "0.125"], ["0.1"]),
        ("0", ["0", "0/6", "0."], ["0.01"]),
    ],
)
def test_a_value_is_typed_as_a_fraction_or_rightly_rounded(value, right, wrong):
    assert [rounds_to(Fraction(value), typed) for typed in right + wrong] == [True] * len(right) + [False] * len(wrong)


@pytest.mark.parametrize("typed", ["", ".", "%", "1/0", "half", "1e999999999", "-1/2", "1/2/3"])
def test_other_text_is_no_answer(typed):
    with pytest.raises(InputError, match="Type a fraction"):
        rounds_to(Fraction(1, 2), typed)


@pytest.mark.parametrize("wanted", PROPERTIES, ids=lambda wanted: wanted.title)
def test_variants_have_their_property_and_come_again_with_their_seed(wanted):
    request = VariantRequest(wanted, wanted.usual_setting, labels=4, covered=4, uncovered=2, number=4, seed=7)
    made = variants(request, Control())
    assert len({example.rows for example in made}) == 4
    assert variants(request._replace(number=2), Control()) == made[:2]
    assert variants(request._replace(number=1, seed=8), Control())[0].rows != made[0].rows
    for example in made:
        solution = Solution(example)
        found, best = solution.rank(solution.found[0]), solution.rank(solution.best[0])
        assert (Loss.VALUE if found[0] < best[0] else Loss(found < best)) == wanted.loss
        assert solution.pruned and example.settings.head_search == wanted.search and example.attempt == Attempt()


def test_a_property_that_the_setting_rules_out_is_refused(monkeypatch):
    monkeypatch.setattr("mlrule_gui.engine.lab.variants.MAX_DRAWS", 100)
    with pytest.raises(InputError, match="none had this property"):
        variants(VariantRequest(PROPERTIES[1], PRESETS["figure3"].settings, 4, 4, 2, 1, 0), Control())


def test_resizing_keeps_the_cells_and_finds_free_names():
    example = LabExample("T", ("y3", "b"), (MatrixRow("10", False, "first"),), SeCoSettings())
    grown = example.with_state_flipped(0, 1).resized(2, 3)
    assert grown.labels == ("y3", "b", "y4")
    assert grown.rows == (MatrixRow("100", False, "first", (1,)), MatrixRow("000", True))
    assert grown.resized(1, 1).rows == (MatrixRow("1", False, "first"),)


def test_what_is_said_of_an_example_goes_when_it_no_longer_holds():
    figure = PRESETS["figure5"]
    assert figure.with_settings(head_search="exhaustive").source_text == figure.source_text != ""
    other = figure.with_settings(heuristic="hamming")
    assert not other.source_text and other.heading == "Rapp 2016, Figure 5, with another setting"
    assert other.with_settings(heuristic="subset") == figure and not figure.with_cover_flipped(0).source_text
    answered = replace(figure, attempt=Attempt(best=((0, 1),)))
    assert answered.with_truth_flipped(0, 0).attempt == Attempt() and answered.with_settings() == answered


def test_the_labs_work_has_no_title_and_no_example_twice():
    one, other = PRESETS["figure1"], PRESETS["figure1"].with_cover_flipped(0)
    work = LabWork().adding([one, other, one])
    assert [example.title for example in work.examples] == [one.title, f"{one.title} (2)"]
    assert work.replacing(replace(one, title=f"{one.title} (2)")).shown.title == f"{one.title} (2) (2)"
    assert work.without_shown().examples == work.examples[1:]
