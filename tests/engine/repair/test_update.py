import dataclasses

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import chi2_contingency

from mlrule_gui.engine import learners
from mlrule_gui.engine.conditions import Category, Mentions, Threshold
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.repair.check import Reference, compare, log_likelihood_ratio
from mlrule_gui.engine.repair.edits import EditSearch
from mlrule_gui.engine.repair.update import review, with_edits
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.splits.splitter import SplitMethod, Splitter
from mlrule_gui.engine.table import Examples
from tests.drifting import LABELS, drawn, oblique, true_list
from tests.lists import awkward_examples, random_list
from tests.texts import text_table


def fitted(learner, examples):
    return learners.fit(examples, learners.LEARNERS[learner].settings(), Control())


def reviewed(model, now):
    return review(model, Reference.of_counts(model, 2000, now), now)


def typed(kind="target"):
    return true_list(kind).counted(drawn(true_list(kind), 0))


def test_the_statistic_is_half_of_g():
    g = chi2_contingency([[30, 10], [45, 55]], correction=False, lambda_="log-likelihood").statistic
    assert log_likelihood_ratio((30, 40), (45, 100)) == pytest.approx(g / 2)


@pytest.mark.parametrize("kind", LABELS)
@pytest.mark.parametrize("learner", ["compact", "seco", "br", "powerset"])
def test_rows_from_the_same_source_change_nothing(kind, learner):
    training, held_out, now = (drawn(true_list(kind), seed, noise=0.15) for seed in range(3))
    model = fitted(learner, training)
    stored, by_rows = Reference.of_counts(model, 2000, now), Reference.of_rows
    for reference in (stored, by_rows(model, training, True), by_rows(model, held_out, False)):
        found = review(model, reference, now)
        assert (found.check.changed, found.edits) == (False, [])
        assert not compare(model, reference, now.table).changed


@pytest.mark.parametrize("kind", LABELS)
@pytest.mark.parametrize("age", [45, 75])
@pytest.mark.parametrize("is_typed", [False, True])
def test_a_moved_threshold_changes_one_rule(kind, age, is_typed):
    model = typed(kind) if is_typed else fitted("compact", drawn(true_list(kind), 0))
    found = reviewed(model, drawn(true_list(kind, age), 1))
    (edit,) = found.edits
    assert edit.words.startswith("change age")
    assert abs(next(test.value for test in edit.after.body if test.column == "age") - age) <= 1
    assert found.check.rules[edit.place].changed


def improvable(training):
    """As the default learner might leave it, but with a threshold that is far from the best."""
    rules = [
        Rule((Threshold("age", ">", 60), Threshold("debt", ">", 40)), (LabelValue("p", 1),), origin="selected"),
        Rule((Threshold("size", ">", 85), Category("plan", ("e",))), (LabelValue("q", 1),), origin="selected"),
    ]
    return DecisionList.of(rules, training).rated(training)


@pytest.mark.parametrize("has_rows", [False, True])
@pytest.mark.parametrize(("age", "words"), [(60, []), (56, ["change age > 60 to age > 56"])])
def test_a_rule_that_could_always_be_improved_has_not_changed(has_rows, age, words):
    training, now = oblique(0, 20_000), oblique(1, 20_000, age)
    model = improvable(training)
    assert EditSearch(model, now).of_rule(1, only_refits=True)[0].support > 100
    reference = Reference.of_rows(model, training, True) if has_rows else Reference.of_counts(model, 20_000, now)
    found = review(model, reference, now)
    assert [edit.words for edit in found.edits] == words
    assert [rule.changed for rule in found.check.rules] == [bool(words), False]


def test_a_pinned_rule_that_could_always_be_improved_is_not_marked():
    model, now = improvable(oblique(0, 20_000)), oblique(1, 20_000)
    model = model.with_rule(1, replace(model.rules[1], pinned=True))
    assert not review(model, Reference.of_counts(model, 20_000, now), now).check.changed


@pytest.mark.parametrize(("then", "now", "matters"), [(0.05, 0.052, False), (0.05, 0.06, True), (0.001, 0.003, True)])
def test_a_difference_must_be_large_enough_to_matter(then, now, matters):
    def weighted(noise):
        rows = drawn(true_list("target"), 0, noise=0).take(np.tile(np.arange(2000), 2))
        flips = np.repeat([0, 1], 2000).astype(np.uint8)
        return dataclasses.replace(
            rows, truth=rows.truth ^ flips[:, None], weights=1e4 * np.where(flips, noise, 1 - noise)
        )

    assert compare(typed(), Reference.of_rows(typed(), weighted(then), False), weighted(now)).changed == matters


def test_a_small_move_is_found_at_the_threshold():
    model, now = typed(), drawn(true_list("target", 56), 1)
    reference = Reference.of_rows(model, drawn(true_list("target"), 2), False)
    assert not compare(model, reference, now).changed
    assert [edit.words for edit in review(model, reference, now).edits] == ["change age > 60 to age > 56"]


def test_of_two_nested_tiers_the_wider_one_is_widened():
    model = true_list("target")
    narrow = replace(model.rules[0], body=(Threshold("age", ">", 90), Threshold("debt", ">", 40)))
    model = replace(model, rules=(narrow, *model.rules)).counted(drawn(model, 0))
    found = reviewed(model, drawn(true_list("target", 45), 1))
    assert [edit.words for edit in found.edits] == ["change age > 60 to age > 45"]


def test_several_changes_can_be_made_in_any_selection():
    model, truth = typed("labels"), true_list("labels", 80)
    wider = replace(truth.rules[1], body=(Category("plan", ("b", "d")), truth.rules[1].body[1]))
    segment = Rule((Threshold("noise", "<=", 15),), (LabelValue("p", 1),))
    truth = replace(truth, rules=(truth.rules[0], wider, segment))
    now = drawn(truth, 1)
    edits = reviewed(model, now).edits

    def errors(chosen):
        return np.count_nonzero(replace(model, rules=with_edits(model.rules, chosen)).predict(now.table) != now.truth)

    assert len(edits) == 4
    assert errors(edits) <= np.count_nonzero(truth.predict(now.table) != now.truth) + 5
    for edit in edits:
        assert errors([]) - errors([edit]) == edit.better - edit.worse


def test_a_pinned_rule_is_marked_but_not_changed():
    model = typed()
    model = model.with_rule(0, replace(model.rules[0], pinned=True))
    found = reviewed(model, drawn(true_list("target", 75), 1))
    assert found.check.rules[0].changed
    assert model.rules[0] in with_edits(model.rules, found.edits)


def test_an_old_shortcoming_is_not_repaired():
    model = replace(typed(), rules=typed().rules[:1])
    found = review(
        model, Reference.of_rows(model, drawn(true_list("target"), 2), False), drawn(true_list("target", 45), 1)
    )
    assert [edit.words for edit in found.edits] == ["change age > 60 to age > 45"]


def test_rows_of_one_group_count_for_less():
    few = drawn(true_list("target"), 7, rows=60, noise=0.15)
    copies = np.repeat(np.arange(60), 40)
    rows, reference = few.take(copies), Reference.of_rows(typed(), drawn(true_list("target"), 2, noise=0.15), False)
    grouped = Examples(rows.table, rows.labels, rows.truth, False, lambda: Splitter(SplitMethod(("id",)), copies))
    assert compare(typed(), reference, rows).changed
    assert not compare(typed(), reference, grouped).changed


def messages(seed, telling):
    rng = np.random.default_rng(seed)
    words = [f"w{chr(97 + k // 26)}{chr(97 + k % 26)}" for k in range(300)] + ["refund", "repay", "chargeback"] * 5
    table = text_table(m=[" ".join(rng.choice(words, 6)) for _ in range(2000)])
    return Examples(
        table, ("y",), (Mentions("m", telling).holds(table) ^ (rng.random(2000) < 0.05))[:, None].view("u1")
    )


def test_a_new_keyword_joins_its_set():
    model = fitted("compact", messages(0, ("refund", "repay")))
    assert not reviewed(model, messages(1, ("refund", "repay"))).check.changed
    (edit,) = reviewed(model, messages(1, ("refund", "repay", "chargeback"))).edits
    assert edit.words == "add 'chargeback' in the set for m"


@pytest.mark.parametrize("seed", range(8))
def test_any_list_is_repaired_towards_other_labels(seed):
    rows = awkward_examples(seed, rows=300, is_sparse=seed % 3 == 0)
    model, other = (random_list(seed + k, rows, rules=5) for k in (0, 100))
    then, now = (Examples(rows.table, rows.labels, each.predict(rows.table)) for each in (model, other))
    edits = review(model, Reference.of_rows(model, then, False), now, control=Control()).edits
    repaired = DecisionList.of(with_edits(model.rules, edits), now)
    before, after = (np.count_nonzero(each.predict(now.table) != now.truth) for each in (model, repaired))
    assert after < before
