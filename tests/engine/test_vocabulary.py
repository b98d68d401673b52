import numpy as np
import pytest

from mlrule_gui.engine.conditions import Mentions
from mlrule_gui.engine.table import Column
from mlrule_gui.engine.vocabulary import Vocabulary
from tests.texts import text_table


def spelled(table):
    vocabulary = Vocabulary.of(table, "t")
    return [vocabulary.spelled(number) for number in range(len(vocabulary))]


def test_it_has_words_prefixes_and_pairs_that_occur_twice_as_they_are_written():
    texts = [
        "Don't top-up",
        "DON’T top-up",
        "top don",
        "up t",
        "Straße 1234567",
        "straße 1234567",
        "arrival",
        "arrived",
    ]
    assert spelled(text_table(t=texts)) == ["don", "straße", "top", "up", "arriv*", "don't", "'t top", "top-up"]


def test_a_list_has_its_declared_items():
    table = text_table(
        Column("t", "list", ("Food, drink", "Toys", "Once")), t=["food, drink; toys", "Toys;Food, drink"]
    )
    assert spelled(table) == ["Food, drink", "Toys"]


@pytest.mark.parametrize("cells", [[""], ["", "?"], ["one"], ["a b", "a b"]])
def test_it_may_be_empty(cells):
    assert spelled(text_table(t=cells)) == []


@pytest.mark.parametrize("seed", range(10))
def test_each_keyword_has_the_rows_that_its_condition_selects(seed):
    rng, words = (
        np.random.default_rng(seed),
        ["größe", "Größen", "größer", "card", "cards", "a", "top-up", "é", "l'été"],
    )
    table = text_table(t=[" ".join(rng.choice(words, rng.integers(5))) for _ in range(60)])
    table = table.take(rng.integers(60, size=40))
    vocabulary = Vocabulary.of(table, "t")
    assert len(vocabulary) > 8
    for number, rows in enumerate(vocabulary.rows.toarray()):
        assert Mentions("t", (vocabulary.spelled(number),)).holds(table).tolist() == rows.tolist()
