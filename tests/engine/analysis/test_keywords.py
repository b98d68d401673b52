"""The effects of keywords, against a twin that edits the list and walks each row through it."""

import random

import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.engine import sampling
from mlrule_gui.engine.analysis.keywords import keyword_effects, suggested_keywords, with_first_keyword
from mlrule_gui.engine.conditions import LabelIs, Mentions, Threshold
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Examples
from tests.texts import text_table

WORDS = "card", "cards", "late", "lost", "pin", "fee", "now"
KEYWORDS = *WORDS, "card*", "lost card", "unheard"
LABELS = "a", "b", "c"


def has(text, keyword):
    return f" {keyword.replace('*', '')}{'' if '*' in keyword else ' '}" in f" {text} "


def holds(test, text, x, labels):
    if isinstance(test, Mentions):
        return (sum(has(text, value) for value in test.values) >= test.at_least) != test.negated
    return x > test.value if isinstance(test, Threshold) else labels.get(test.label) == test.value


def walk(rules, text, x):
    """The labels that are set, each with its rule."""
    labels, set_by = {}, {}
    for index, rule in enumerate(rules):
        if all(holds(test, text, x, labels) for test in rule.body):
            for label, value in rule.head:
                labels.setdefault(label, value)
                set_by.setdefault(label, index)
            if rule.stops:
                break
    return labels, set_by


def plain_effect(rules, rows, index, position, keyword):
    """Of removing it if the set has it, and else of adding it."""

    def with_tests(*tests):
        body = rules[index].body
        return [
            *rules[:index],
            replace(rules[index], body=(*body[:position], *tests, *body[position + 1 :])),
            *rules[index + 1 :],
        ]

    test, counts = rules[index].body[position], np.zeros(4)
    edited = with_tests(replace(test, values=tuple(set(test.values) ^ {keyword})))
    for text, x, truth, weight in rows:
        labels, set_by = walk(with_tests(), text, x)
        rights = [labels[label] == truth[label] for label in labels if set_by[label] == index]
        is_counted = has(text, keyword) and bool(rights)
        old, new = (sum(walk(r, text, x)[0].get(y, 0) != truth[y] for y in LABELS) for r in (rules, edited))
        counts += weight * np.array([is_counted and all(rights), is_counted and not all(rights), new < old, new > old])
    return keyword, *counts


def random_case(seed):
    rng = random.Random(seed)

    def condition():
        values = tuple(rng.sample(KEYWORDS, rng.randint(1, 4)))
        mentions = Mentions("text", values, rng.random() < 0.4, rng.choice([1, 1, 2]))
        return rng.choice([mentions] * 4 + [Threshold("x", ">", 0.3), LabelIs(rng.choice(LABELS), 1)])

    def rule():
        head = tuple(LabelValue(label, int(rng.random() < 0.8)) for label in rng.sample(LABELS, rng.randint(1, 2)))
        return Rule(tuple(condition() for _ in range(rng.randint(1, 2))), head, stops=rng.random() < 0.3)

    texts = [" ".join(rng.choices(WORDS, k=rng.randint(0, 4))) for _ in range(50)]
    rows = [(t, rng.random(), {y: rng.randint(0, 1) for y in LABELS}, rng.randint(1, 1 + seed % 3)) for t in texts]
    _, xs, truths, weights = zip(*rows, strict=True)
    truth = np.array([list(truth.values()) for truth in truths], np.uint8)
    examples = Examples(
        text_table(text=texts, x=xs), LABELS, truth, weights=np.array(weights, float) if seed % 3 else None
    )
    return [rule() for _ in range(4)], rows, examples


@pytest.mark.parametrize("seed", range(20))
def test_effects_and_suggestions_agree_with_editing_the_list(seed, monkeypatch):
    is_sampled = seed % 4 == 0
    monkeypatch.setattr(sampling, "SAMPLE", 30 if is_sampled else 50)
    rules, rows, examples = random_case(seed)
    model = DecisionList.of(rules, examples)
    for index, rule in enumerate(rules):
        for position, test in enumerate(rule.body):
            if not isinstance(test, Mentions):
                continue
            members, suggested = (
                find(model, examples, index, position) for find in (keyword_effects, suggested_keywords)
            )
            assert tuple(effect.keyword for effect in members) == test.values
            for effect in members + suggested:
                assert effect[:5] == plain_effect(rules, rows, index, position, effect.keyword)
                assert sum(rows[row][3] for row in effect.rows) == effect.hits + effect.false_alarms
            assert all(effect.better > effect.worse and effect.keyword not in test.values for effect in suggested)
            others = [plain_effect(rules, rows, index, position, word) for word in WORDS if word not in test.values]
            if (best := max((statistic(*other[3:]) for other in others), default=0)) > 0 and not is_sampled:
                assert statistic(*suggested[0][3:5]) >= best - 1e-9


def statistic(better, worse):
    return (better - worse) / max(better + worse, 1) ** 0.5


def messages():
    late = ["it arrived late", "arrival was late", "will it arrive", "not received yet", "still not received"] * 2
    others = ["it is not working", "I received a fee", "a late fee", "a late fee again", "late fee why"] * 2
    return Examples(text_table(text=late + others), ("arrival",), np.repeat([[1], [0]], 10, axis=0).astype(np.uint8))


def listed(examples, *body, head=(LabelValue("arrival", 1),)):  # noqa: B008
    return DecisionList.of([Rule(body, head)], examples)


def test_suggestions_do_not_repeat_one_another():
    examples = messages()
    found = suggested_keywords(listed(examples, Mentions("text", ("unheard",))), examples, 0, 0)
    assert [effect[:5] for effect in found] == [("arriv*", 6, 0, 6, 0), ("not received", 4, 0, 4, 0)]


def test_a_keyword_that_is_spelled_twice_is_not_missed():
    examples = messages()
    found = keyword_effects(listed(examples, Mentions("text", ("late", "LATE"))), examples, 0, 0)
    assert [effect[1:5] for effect in found] == [(4, 6, 0, 0)] * 2


def test_a_new_condition_starts_from_the_keyword_that_helps_most():
    examples, new, late = messages(), Mentions("text", ("keyword",)), Mentions("text", ("late",))
    assert with_first_keyword(listed(examples, new), examples, 0, 0, [False]) == Mentions("text", ("arriv*",))
    assert with_first_keyword(listed(examples, new, head=()), examples, 0, 0) == Mentions("text", ("arriv*",))
    assert with_first_keyword(listed(examples, late, new), examples, 0, 1, [True]) == Mentions("text", ("fee",), True)


def test_texts_without_a_shared_word_give_nothing():
    examples = Examples(text_table(text=["one", "two", ""]), ("arrival",), np.ones((3, 1), np.uint8))
    model = listed(examples, new := Mentions("text", ("keyword",)))
    assert with_first_keyword(model, examples, 0, 0) == new and suggested_keywords(model, examples, 0, 0) == []
