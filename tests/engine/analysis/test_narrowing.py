import pytest

from mlrule_gui.engine.analysis.narrowing import narrowing
from tests.lists import awkward_examples, plain_holds, plain_walk, random_list


@pytest.mark.parametrize("seed", range(10))
def test_it_agrees_with_a_plain_walk(seed):
    examples = awkward_examples(seed)
    model, table = random_list(seed, examples), examples.table
    walks = [plain_walk(model, table, row) for row in range(len(examples))]
    for index, rule in enumerate(model.rules):
        expected = [[0, 0] for _ in range(len(rule.body) + 1)]
        for row, walk in enumerate(walks):
            states = dict(literal for _, _, written in walk[:index] for literal in written)
            truth = dict(zip(examples.labels, examples.truth[row].tolist(), strict=True))
            agrees = set(rule.head) <= set(truth.items()) if rule.head else not any(truth.values())
            for length, counts in enumerate(expected):
                if walk[index][0] and all(plain_holds(test, table, row, states) for test in rule.body[:length]):
                    counts[0] += 1
                    counts[1] += agrees
        assert [list(stage) for stage in narrowing(model, examples, index, rule.body)] == expected
