"""Learning around given rules."""

import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import LabelIs, Mentions, Threshold
from mlrule_gui.engine.filling import fill_in, rules_to_keep
from mlrule_gui.engine.learners import finished
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.seco.settings import BinaryRelevanceSettings, SeCoSettings
from mlrule_gui.engine.table import Examples
from mlrule_gui.errors import InputError
from mlrule_gui.export.validation import check_model
from tests.lists import awkward_examples, random_list
from tests.texts import text_table

both_learners = pytest.mark.parametrize("settings", [CompactSettings(), SeCoSettings()], ids=["compact", "seco"])
HIGH_A = (Threshold("a", ">", 50),)


def rows(kind="label", seed=0, noise=0.0):
    """yes if a > 50 unless b > 80, or if c > 85. Among three classes, the others are split by b."""
    rng = np.random.default_rng(seed)
    a, b, c = rng.integers(100, size=(3, 1200))
    yes = (((a > 50) & (b <= 80)) | ((a <= 50) & (c > 85))) ^ (rng.random(len(a)) < noise)
    truth = {
        "label": {"yes": yes},
        "labels": {"yes": yes, "other": c < 30},
        "two classes": {"no": ~yes, "yes": yes},
        "classes": {"no": ~yes & (b > 40), "other": ~yes & (b <= 40), "yes": yes},
    }[kind]
    matrix = np.array(list(truth.values()), dtype=np.uint8).T.copy()
    return Examples(text_table(a=a, b=b, c=c), tuple(truth), matrix, "classes" in kind)


def pinned(body, label, value=1, stops=False):
    return Rule(tuple(body), (LabelValue(label, value),), stops, name="Ours", note="Asked for", pinned=True)


def filled(examples, settings, *around, first=()):
    model = finished(fill_in(examples, settings, Control(), around, first))
    check_model(model)
    assert [replace(rule, counts=(), rates=(), rows=0) for rule in model.rules if rule.pinned] == list(around)
    assert [rule.counts for rule in model.rules] == [rule.counts for rule in model.counted(examples).rules]
    return model


def accuracy(model, examples):
    return (model.predict(examples.table) == examples.truth).all(axis=1).mean()


def place(model):
    return next(index for index, rule in enumerate(model.rules) if rule.pinned)


@both_learners
@pytest.mark.parametrize("kind", ["label", "labels", "two classes", "classes"])
def test_an_exception_goes_above_a_pinned_rule_and_the_rest_below(settings, kind):
    model = filled(rows(kind), settings, pinned(HIGH_A, "yes", stops="classes" in kind))
    assert place(model) == 1 and set(model.rules[0].body) == {*HIGH_A, model.rules[0].body[1]}
    assert model.rules[0].body[1].columns == ("b",) and accuracy(model, rows(kind, seed=1)) > 0.97


@both_learners
@pytest.mark.parametrize(
    ("kind", "label", "value"),
    [
        ("label", "yes", 0),
        ("label", "yes", 1),
        ("labels", "yes", 1),
        ("two classes", "no", 1),
        ("two classes", "yes", 1),
        ("classes", "no", 1),
        ("classes", "other", 1),
        ("classes", "yes", 1),
    ],
)
def test_a_catch_all_stays_last_and_the_other_answers_get_rules(settings, kind, label, value):
    model = filled(rows(kind), settings, pinned((), label, value, stops="classes" in kind))
    assert model.rules[-1].pinned and accuracy(model, rows(kind, seed=1)) > 0.95
    assert sum(not rule.body and rule.head[0].label == label for rule in model.rules) == 1


@both_learners
@pytest.mark.parametrize("seed", range(24))
def test_any_pinned_rules_stay_as_they_are(settings, seed):
    examples = awkward_examples(seed, rows=150, labels=1 + seed % 3)
    filled(examples, settings, *(replace(r, counts=(), pinned=True) for r in random_list(seed, examples, 3).rules))


def test_noise_makes_no_exception():
    right = pinned([*HIGH_A, Threshold("b", "<=", 80)], "yes")
    assert [place(filled(rows(seed=seed, noise=0.2), CompactSettings(), right)) for seed in range(5)] == [0] * 5


@pytest.mark.parametrize("noise", [0.0, 0.1])
def test_a_rule_against_the_data_is_not_undone(noise):
    policy = pinned([*HIGH_A, Threshold("b", "<=", 80)], "yes", 0)
    assert place(filled(rows(noise=noise), CompactSettings(), policy)) == 0


@both_learners
def test_keywords_make_exceptions(settings):
    rng = np.random.default_rng(0)
    words = ["card", "gift", "lost", "stolen", "my", "the", "new", "fee", "pin", "help"]
    texts = [" ".join(rng.choice(words, 3)) for _ in range(600)]
    truth = np.array([["card" in text and "gift" not in text, "fee" in text] for text in texts], dtype=np.uint8)
    examples = Examples(text_table(text=texts), ("card", "fee"), truth)
    model = filled(examples, settings, pinned([Mentions("text", ("card",))], "card"))
    assert "gift" in str(model.rules[0]) and accuracy(model, examples) == 1


def test_a_rule_that_tests_a_label_waits_for_the_rules_that_set_it():
    model = filled(rows("labels"), CompactSettings(), pinned([LabelIs("yes", 1)], "other", 0))
    assert model.rules[-1].pinned and model.rules[-1].counts[0][0] > 100


@pytest.mark.parametrize("limit", [1, 2, 3, 4])
def test_pinned_rules_keep_their_order_under_any_limit(limit):
    around = (
        pinned(HIGH_A, "yes"),
        replace(pinned([Threshold("c", ">", 9)], "yes"), enabled=False),
        pinned((), "yes", 0),
    )
    assert len(filled(rows(), CompactSettings(max_rules=limit), *around).rules) == max(limit, 3)


@pytest.mark.parametrize(
    "limit", [{"forbid": ("b",)}, {"max_conditions": 1}, {"min_coverage": 400}, {"max_flagged": 0.6}, {"miss_cost": 9}]
)
def test_exceptions_follow_the_settings(limit):
    examples, rule = rows(noise=0.2), pinned(HIGH_A, "yes")
    assert (
        place(filled(examples, CompactSettings(), rule)) > 0 == place(filled(examples, CompactSettings(**limit), rule))
    )


def test_weights_decide_whether_an_exception_pays():
    plain = rows(noise=0.2)
    weighted = plain.take(np.arange(len(plain)), np.where(plain.truth[:, 0], 9.0, 1.0))
    assert place(filled(weighted, CompactSettings(), pinned(HIGH_A, "yes"))) == 0


def test_nothing_goes_above_the_first_rules():
    first = Rule(HIGH_A, (LabelValue("yes", 1),))
    model = filled(rows(), CompactSettings(), pinned((), "yes", 0), first=(first,))
    assert model.rules[0].body == HIGH_A and len(model.rules) > 2


def test_a_stop_keeps_the_given_rules():
    (control := Control()).stop()
    model = finished(fill_in(rows(), CompactSettings(), control, (pinned(HIGH_A, "yes"), pinned((), "yes", 0))))
    assert sum(rule.pinned for rule in model.rules) == 2


def test_the_pinned_rules_are_kept_or_else_all():
    plain, own = Rule(HIGH_A, ()), pinned((), "yes")
    assert rules_to_keep([plain, own]) == (own,) and rules_to_keep([plain, plain]) == (plain, plain)


def test_what_cannot_be_kept_is_named():
    with pytest.raises(InputError, match=r"'Ours' does not suit these rows.*'z'"):
        fill_in(rows(), CompactSettings(), Control(), (pinned([Threshold("z", ">", 1)], "yes"),))
    with pytest.raises(InputError, match="Binary relevance cannot keep rules"):
        fill_in(rows(), BinaryRelevanceSettings(), Control(), (pinned(HIGH_A, "yes"),))
