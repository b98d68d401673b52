"""The text export reads back exactly."""

import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.engine import learners
from mlrule_gui.engine.conditions import Category, DatePart, Formula, LabelIs, Mentions, Missing, Threshold
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column, Examples
from mlrule_gui.export.documents import to_text
from mlrule_gui.export.rule_text.importing import parse_rules
from mlrule_gui.export.rule_text.schema import Schema
from tests import lists

SYNTAX = [
    "a", "b", "a - b", "a − b", "hour of a", "AND", "and", "OR", "THEN", "not", "not a", "STOP", "stop", "a STOP", "IF",
    "always", "true", "no label", "no label predicted yet", "a is missing", "a is", "a was predicted", "a, b", "(a)",
    "1", "5 < a", "2024-01-01", "# of calls", "a (pinned)", '"a"', "'", "a\\nb", "a\nb", "", " ", "missing", "yes",
    "in", "one of", "->", "a: IF", "predict a", "a = b", "case when", "select", "{", "any of", "1.", "else",
]  # fmt: skip


def said(rules):
    return [(r.body, r.head, r.stops, r.enabled, r.proven, r.name, r.note, r.pinned) for r in rules]


def read_back(model):
    text = to_text(model)
    assert len(text.splitlines()) == max(len(model.rules), 1)
    rules = parse_rules(text, Schema(model))
    assert said(rules) == said(model.rules), text
    return replace(model, rules=tuple(rules))


@pytest.mark.parametrize("names", [None, lists.HOSTILE, SYNTAX], ids=["plain", "hostile", "syntax"])
def test_random_lists(names, monkeypatch):
    monkeypatch.setattr(lists, "HOSTILE", names)
    for seed in range(120):
        rng, examples = np.random.default_rng(seed), lists.awkward_examples(seed, features=7, hostile=bool(names))
        model, texts = lists.random_list(seed, examples), ["", "", *(names or ["New customers"])]
        notes = ({"name": lists.pick(rng, texts), "note": lists.pick(rng, texts)} for _ in model.rules)
        rules = (replace(rule, **own, pinned=rng.random() < 0.3) for rule, own in zip(model.rules, notes, strict=True))
        model = replace(model, rules=tuple(rules), exclusive=seed % 3 == 0)
        assert (read_back(model).predict(examples.table) == model.predict(examples.table)).all()


def test_each_name_that_looks_like_syntax_beside_all_the_others():
    for kind in ("numeric", "nominal", "date", "words"):
        columns = tuple(Column(name, kind, tuple(SYNTAX) * (kind == "nominal")) for name in SYNTAX)
        rules = []
        for name, other in zip(SYNTAX, SYNTAX[1:] + SYNTAX[:1], strict=True):
            tests = {
                "numeric": [Threshold(name, ">", 1.0), Threshold(Formula(name, "-", other), "<", 5.0)],
                "nominal": [Category(name, (other,)), Category(other, (name, other), True)],
                "date": [Threshold(DatePart("hour", name), ">", 5.0), Threshold(name, "<", 0.5, "date")],
                "words": [Mentions(name, (f"{other} x", f"x{other.replace('*', '')}"))],
            }[kind]
            bodies = [(test,) for test in (*tests, Missing(name), LabelIs(name, 1))]
            bodies += [(), (Threshold(name, ">", 1.0), Threshold(name, "<=", 5.0))] * (kind == "numeric")
            heads = [(), (LabelValue(name, 1),), (LabelValue(other, 0), LabelValue(name, 1))]
            rules += [Rule(body, heads[k % 3], stops=k % 2 == 0) for k, body in enumerate(bodies, len(rules))]
        read_back(DecisionList(columns, tuple(SYNTAX), tuple(rules)))


@pytest.mark.parametrize("learner", ["compact", "seco", "br", "powerset"])
@pytest.mark.parametrize("exclusive", [False, True])
def test_learned_lists(learner, exclusive):
    examples = lists.awkward_examples(3, rows=400, features=10, hostile=True)
    truth = lists.random_list(5, examples, rules=12, conditions=(1, 2)).predict(examples.table)
    truth = np.eye(4, dtype=np.uint8)[truth.argmax(axis=1)] if exclusive else truth
    examples = Examples(examples.table, examples.labels, truth, exclusive)
    model = learners.fit(examples, learners.LEARNERS[learner].settings(), Control(1))
    assert len(model.rules) > 1 and "no stop" not in to_text(model)
    assert (read_back(model).predict(examples.table) == model.predict(examples.table)).all()


def test_plain_rules_read_as_they_print():
    columns = (Column("Torque [Nm]"), Column("plan", "nominal", ("basic", "plus, yearly")), Column("text", "words"))
    bounds = Threshold("Torque [Nm]", ">", 2.0), Threshold("Torque [Nm]", "<=", 0.1 + 5)
    body = (*bounds, Category("plan", columns[1].values), Mentions("text", ("refund*", "money back")))
    first = Rule(body, (LabelValue("churn", 1),), stops=True)
    second = Rule((), (LabelValue("churn", 0),), enabled=False, name="The rest", note="Ask\nsales", pinned=True)
    assert to_text(DecisionList(columns, ("churn",), (first, second))).splitlines() == [
        f"1. {first}",
        r'2. "The rest": IF always THEN not churn (pinned; switched off; note: "Ask\nsales")',
    ]
    read_back(DecisionList(columns, ("churn",)))


def test_an_export_of_version_1_which_quoted_nothing():
    sizes = Column("# of calls"), Column("size\n(in)", "nominal", ('12" wide', "R AND D", "a, b", "c"))
    text = r"""
     9. IF 2 < # of calls ≤ 5.5 AND size\n(in) = R AND D THEN late, not paid, in full STOP (head not proven best)
    10. IF size\n(in) is none of {12" wide, a, b, c} AND late was ruled out THEN no label (switched off)
    """
    first, second = parse_rules(text, Schema(DecisionList(sizes, ("late", "paid, in full"))))
    bounds = Threshold("# of calls", ">", 2), Threshold("# of calls", "<=", 5.5)
    assert first.body == (*bounds, Category(sizes[1].name, ("R AND D",)))
    assert (first.head, first.stops, first.proven) == ((("late", 1), ("paid, in full", 0)), True, False)
    assert second.body == (Category(sizes[1].name, ('12" wide', "a, b", "c"), True), LabelIs("late", 0))
    assert (second.head, second.enabled) == ((), False)
