import pytest

from mlrule_gui.engine.analysis.highlights import Highlighter
from mlrule_gui.engine.conditions import Mentions, TextTest
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from tests.lists import awkward_examples, plain_holds, plain_walk, random_list
from tests.texts import text_table


def test_words_are_marked_only_where_their_rule_fired_or_failed_by_them_alone():
    table = text_table(text=["Refunds, please", "no refund", "no card"])
    rules = (
        Rule((Mentions("text", ("refund*",)), Mentions("text", ("no",), negated=True)), (LabelValue("billing", 1),)),
        Rule((Mentions("text", ("card", "lost"), at_least=2),), (LabelValue("cards", 1),)),
    )
    highlighter = Highlighter(DecisionList(table.columns, ("cards", "billing"), rules), table)
    found = [highlighter.highlights(row, "text", table.texts["text"][row]) for row in range(3)]
    assert found == [[(0, 7, 1, False, 0)], [(0, 2, 1, True, 0)], []]


@pytest.mark.parametrize("seed", range(20))
def test_the_rules_are_those_of_a_plain_walk(seed):
    examples = awkward_examples(seed, hostile=seed % 2, all_kinds=True)
    model, table = random_list(seed, examples, rules=20, stops=0.1), examples.table
    highlighter = Highlighter(model, table)
    for row in range(len(table)):
        states, fired, blocked = {}, [], []
        for index, (rule, step) in enumerate(zip(model.rules, plain_walk(model, table, row), strict=True)):
            failed = [test for test in rule.body if not plain_holds(test, table, row, states)]
            if step[0] and rule.enabled and any(isinstance(test, TextTest) for test in rule.body):
                if not failed:
                    fired += [index] * (rule.stops or any(states.get(y, value) == value for y, value in rule.head))
                elif all(isinstance(test, TextTest) and test.negated for test in failed):
                    blocked += [index] * (rule.stops or any(y not in states for y, _ in rule.head))
            states.update(step[2])
        assert (highlighter.fired(row), highlighter.blocked(row)) == (fired, blocked)
