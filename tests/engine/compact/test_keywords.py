from dataclasses import replace

import numpy as np
import pytest

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.keywords.bodies import NO_BODY, NONE_OF, best_body, cover, divided, penalty_of
from mlrule_gui.engine.compact.keywords.candidates import KeywordCandidates
from mlrule_gui.engine.compact.keywords.lists import KeywordList, KeywordTask
from mlrule_gui.engine.compact.keywords.sets import KeywordPenalties, SetScratch
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import Includes, Mentions, TextTest, Threshold
from mlrule_gui.engine.learners import fit, learn
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.table import Column, Examples
from tests.texts import text_table

FILLERS = [a + b + c for a in "bdfgklmnprst" for b in "aeiou" for c in "xyzw"]
CUES = ["arrival", "arrived", "arriving", "late", "card", "stolen", "credit", "refund", "money back", "money", "back"]
PENALTIES = KeywordPenalties(0.6, 0.3, 0.5, 1.0, 0.0, 8.0)


def messages(seed=0, rows=1_500):
    """Texts, and per cue whether each has it."""
    rng = np.random.default_rng(seed)
    has = rng.random((rows, len(CUES))) < [0.04, 0.04, 0.04, 0.1, 0.3, 0.3, 0.3, 0.1, 0.1, 0.2, 0.2]
    texts = [" so ".join(rng.permutation([*np.array(CUES)[row], *rng.choice(FILLERS, 5)])) for row in has]
    return texts, dict(zip(CUES, has.T, strict=True))


def tagged(seed=0, rows=1_500, noise=0.0, **columns):
    texts, has = messages(seed, rows)
    labels = {
        "arrival": has["arrival"] | has["arrived"] | has["arriving"] | has["late"],
        "theft": has["card"] & has["stolen"] & ~has["credit"],
        "refund": has["refund"] | has["money back"],
    }
    truth = np.array(list(labels.values())).T ^ (np.random.default_rng(seed + 1).random((rows, 3)) < noise)
    return Examples(text_table(text=texts, **columns), tuple(labels), truth.astype(np.uint8))


def one_label(examples, label):
    return replace(examples, labels=examples.labels[label : label + 1], truth=examples.truth[:, [label]].copy())


def as_classes(examples, count=4):
    """The first label that a row has, or "other"."""
    first = np.c_[examples.truth[:, : count - 1], np.ones(len(examples))].argmax(axis=1)
    labels = (*examples.labels[: count - 1], "other")
    return replace(examples, labels=labels, truth=np.eye(count, dtype=np.uint8)[first], exclusive=True)


TASKS = [lambda e: e, lambda e: one_label(e, 0), as_classes, lambda e: as_classes(e, 2)]


def fitted(examples, threads=1, **settings):
    return fit(examples, CompactSettings(**settings), Control(threads))


def sets(model):
    return [test for test in model.conditions() if isinstance(test, TextTest)]


def test_it_finds_words_prefixes_phrases_and_exceptions():
    rules = {
        rule.head[0].label: {(frozenset(test.values), test.negated) for test in rule.body}
        for rule in fitted(tagged()).rules
    }
    assert rules == {
        "arrival": {(frozenset({"arriv*", "late"}), False)},
        "theft": {(frozenset({"card"}), False), (frozenset({"stolen"}), False), (frozenset({"credit"}), True)},
        "refund": {(frozenset({"refund", "money back"}), False)},
    }


def test_wrong_labels_bring_in_few_other_words():
    lists = [fitted(tagged(seed, noise=0.03)) for seed in range(10)]
    words = [value for model in lists for test in sets(model) for value in test.values]
    assert len(words) >= 70 and sum(any(filler in word.split() for filler in FILLERS) for word in words) <= 15


def test_a_rate_is_shrunk_by_a_row_per_keyword():
    examples = tagged()
    rule = next(rule for rule in fitted(examples).rules if rule.head[0].label == "arrival")
    assert rule.rate_of("arrival") == pytest.approx(
        (rule.rows + 3 * examples.truth[:, 0].mean()) / (rule.rows + 3), 1e-5
    )


def test_a_single_rule_is_one_that_flags():
    examples = one_label(tagged(noise=0.05), 0)
    assert (fitted(examples, max_rules=1).predict(examples.table) == examples.truth).mean() > 0.93


@pytest.mark.parametrize("task", TASKS)
def test_every_task_is_learned(task):
    model, new = fitted(task(tagged())), task(tagged(seed=5))
    assert (model.predict(new.table) == new.truth).all(axis=1).mean() > 0.99


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("seed", range(5))
def test_noise_gives_no_keyword(task, seed):
    examples = tagged(seed)
    assert not sets(fitted(task(replace(examples, truth=np.random.default_rng(seed).permutation(examples.truth)))))


@pytest.mark.parametrize("task", TASKS)
def test_order_threads_and_weights_change_no_rule(task):
    examples, rng = task(tagged(noise=0.05)), np.random.default_rng(0)
    assert fitted(examples.take(rng.permutation(len(examples))), threads=2) == fitted(examples)
    counts = rng.integers(1, 3, len(examples))
    repeated = fitted(examples.take(np.repeat(np.arange(len(examples)), counts)))
    assert list(map(str, fitted(replace(examples, weights=counts * 1.0)).rules)) == list(map(str, repeated.rules))


@pytest.mark.parametrize("task", TASKS)
def test_limits_hold(task):
    examples = task(tagged(noise=0.05))
    assert 1 <= len(fitted(examples, max_rules=2).rules) <= 2
    assert max(len(rule.body) for rule in fitted(examples, max_conditions=1).rules) == 1
    assert min(rule.rows for rule in fitted(examples, min_coverage=200).rules if rule.body) >= 200
    assert not sets(fitted(examples, forbid=("text",)))


def test_a_budget_takes_a_part_of_a_set():
    examples = one_label(tagged(noise=0.02), 0)
    flagged = fitted(examples, max_flagged=0.15).predict(examples.table)[:, 0] == 1
    assert 0.1 < flagged.mean() <= 0.15
    assert examples.truth[flagged].mean() > 0.9


@pytest.mark.parametrize(("share", "more"), [(0.115, ""), (0.08, " AND text does not mention card")])
def test_a_budget_takes_the_rare_word_of_a_set(share, more):
    texts, has = messages()
    truth = (has["card"] | has["late"])[:, None].astype(np.uint8)
    model = fitted(Examples(text_table(text=texts), ("y",), truth), max_flagged=share)
    assert str(model.rules[0]) == f"IF text mentions late{more} THEN y"


def test_a_cost_lets_in_a_weak_word():
    examples, (_, has) = tagged(), messages()
    truth = examples.truth.copy()
    truth[:, 1] = has["credit"] & (np.random.default_rng(3).random(len(truth)) < 0.15)
    plain, costly = (fitted(replace(examples, truth=truth), miss_cost=cost) for cost in (None, {"theft": 20.0}))
    assert plain.predict(examples.table)[:, 1].sum() < 20
    assert (costly.predict(examples.table)[:, 1] == has["credit"]).mean() > 0.97


@pytest.mark.parametrize("task", TASKS)
def test_words_and_other_columns_meet_in_one_rule(task):
    def table(seed):
        amount = np.random.default_rng(seed + 9).integers(1000, size=1_500)
        examples = tagged(seed, amount=amount)
        examples.truth[:, 0] &= amount > 400
        return task(examples)

    model, new = fitted(table(0)), table(1)
    assert any({type(test) for test in rule.body} == {Mentions, Threshold} for rule in model.rules)
    assert (model.predict(new.table) == new.truth).all(axis=1).mean() > 0.98


def test_words_are_found_that_count_only_in_a_small_segment():
    is_pro = np.random.default_rng(9).random(4_000) < 0.15
    examples = tagged(rows=4_000, pro=is_pro)
    examples.truth[:, 0] &= is_pro
    assert (fitted(examples).predict(examples.table) == examples.truth).all()


def test_an_idle_text_leaves_the_list_on_the_other_columns():
    x = np.random.default_rng(1).random((2, 1_500))
    examples = replace(tagged(a=x[0], b=x[1]), labels=("y", "z"), truth=(x.T > 0.7).astype(np.uint8))
    assert list(map(str, fitted(examples).rules)) == list(map(str, fitted(examples, forbid=("text",)).rules))


def test_items_of_a_list_are_tested_whole():
    rng, items = np.random.default_rng(0), ("C", "C++", "Go", "Japan", "Korea, South")
    has = rng.random((600, 5)) < 0.3
    table = text_table(Column("l", "list", items), l=["; ".join(np.array(items)[row]) for row in has])
    (rule,) = fitted(Examples(table, ("y",), (has[:, [1]] | has[:, [4]]).astype(np.uint8))).rules
    assert [(type(test), set(test.values)) for test in rule.body] == [(Includes, {"C++", "Korea, South"})]


def test_it_continues_after_kept_rules():
    examples, kept = tagged(), Rule((Mentions("text", ("late",)),), (LabelValue("arrival", 1),))
    *_, last = learn(examples, CompactSettings(), Control(), (kept,))
    assert last.model.rules[0].body == kept.body
    assert [rule.body[0].values for rule in last.model.rules[1:] if rule.head == kept.head] == [("arriv*",)]


@pytest.mark.parametrize("task", TASKS)
def test_a_stop_leaves_a_counted_list(task):
    examples, control, fractions = task(tagged()), Control(), []
    for progress in learn(examples, CompactSettings(), control):
        fractions.append(progress.fraction)
        control.stop()
    assert fractions == sorted(fractions)
    assert progress.model.unset_rates and not sets(progress.model)


def test_a_long_table_is_searched_on_a_sample(monkeypatch):
    monkeypatch.setattr(constants, "SAMPLE_TOKENS", 15_000)
    examples = tagged(rows=4_000)
    model = fitted(examples)
    assert (model.predict(examples.table) == examples.truth).all()
    assert sum(rule.rows for rule in model.rules) == examples.truth.sum()


def candidates_of(examples):
    table = examples.table
    return KeywordCandidates(table, table.columns[:1], [Threshold("x", ">", 0.5)], np.ones(len(table)), 2)


def plain_cover(candidates, body, table):
    return np.flatnonzero(
        np.all([np.ones(len(table), bool), *(t.holds(table) for t in candidates.conditions(body))], 0)
    )


@pytest.mark.parametrize("seed", range(12))
def test_a_body_is_worth_what_its_conditions_gain(seed):
    rng = np.random.default_rng(seed)
    examples = tagged(seed, rows=500, noise=0.05, x=(x := rng.random(500)))
    candidates, wanted = candidates_of(examples), (examples.truth[:, seed % 3] > seed // 9) ^ (x > 0.5) * (seed > 5)
    gains, scratch = np.where(wanted, 1, -rng.random()) * (rng.random(500) < 0.9), SetScratch.of(candidates.index)
    rows = divided(gains, np.arange(500, dtype=np.uint32), candidates.index.weights)
    body, value = best_body(candidates.index, rows, PENALTIES._replace(label=0.0), scratch, 4, NO_BODY, True)
    covered = plain_cover(candidates, body, examples.table)
    assert sorted(cover(candidates.index, body, scratch.matches)) == covered.tolist()
    assert value == pytest.approx(gains[covered].sum() - penalty_of(body, PENALTIES)) and value > 0
    assert (body[:, 0] == NONE_OF).any() == any(getattr(t, "negated", 0) for t in candidates.conditions(body))
    assert not any(part.any() for part in (scratch.sums, scratch.is_chosen, scratch.matches, scratch.gains))


@pytest.mark.parametrize("seed", range(4))
def test_each_row_belongs_to_its_first_rule(seed):
    examples = as_classes(tagged(seed, rows=600, noise=0.1, x=np.random.default_rng(seed).random(600)))
    candidates, truth = candidates_of(examples), examples.truth.argmax(axis=1).astype(np.int32)
    task = KeywordTask(candidates.index, PENALTIES, 4, 1, Control())
    found = KeywordList(task, SetScratch.of(candidates.index), [0, 1, 2, 3], truth, 0.5)
    covers = [set(plain_cover(candidates, rule.body, examples.table)) for rule in found.improve()]
    assert len(covers) >= 2
    assert found._owners.tolist() == [
        next((k for k, rows in enumerate(covers) if row in rows), len(covers)) for row in range(600)
    ]


@pytest.mark.parametrize("task", TASKS)
def test_a_limit_holds_after_a_late_stop(task):
    x = np.random.default_rng(9).random(1_500)
    examples, control = tagged(x=x), Control()
    examples.truth[:, 0] |= x > 0.9
    for progress in learn(task(examples), CompactSettings(max_rules=1), control):
        if progress.fraction >= 0.7:
            control.stop()
    assert len(progress.model.rules) <= 1
