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


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["İade", "İade"], ["iade"]),
        (["l'argent", "d'argent"], ["argent"]),
        (["배송이", "배송은"], ["배송*"]),
    ],
)
def test_a_keyword_is_spelled_in_whole_letters(texts, expected):
    assert spelled(text_table(t=texts)) == expected


NAMES = [
    f"{first}{last}" for first in ("ash", "birk", "cole", "dun", "elm") for last in ("ley", "son", "by", "ton", "man")
]


@pytest.mark.parametrize("ending", ["Kind regards, Max {}, {}@mail.example", "THANKS MAX {}", "С уважением,\n{}"])
def test_names_under_messages_are_no_keywords(ending):
    texts = [f"{start} {ending.format(name, name)}" for name in NAMES for start in ("Max refund!", "It is late.")]
    found = spelled(text_table(t=texts))
    assert {"max", "refund", "late"} <= set(found) and not any(name[:4] in word for name in NAMES for word in found)


@pytest.mark.parametrize(
    "texts",
    [["Thanks, refund please", "Thanks, cancel it"] * 30, [f"Thanks, {name} is down again" for name in NAMES] * 2],
)
def test_other_words_after_thanks_are(texts):
    assert texts[0].split()[1] in spelled(text_table(t=texts))
