import sys
import unicodedata

import numpy as np
import pytest

from mlrule_gui.engine.conditions import Includes, Mentions
from mlrule_gui.engine.table import Column
from mlrule_gui.engine.texts import Texts
from mlrule_gui.engine.tokens import TOKENIZERS, Keyword
from tests.texts import text_table

WORDS = TOKENIZERS["words"]


@pytest.mark.parametrize(
    ("keyword", "text"),
    [
        ("refund", "A (REFUND), now!"),
        ("don't", "I DON’T know"),
        ("top up", "my Top-Up failed"),
        ("arriv*", "never arrived"),
        ("money bac*", "money\n\tback"),
        ("straße", "STRASSE 5"),
        ("café", unicodedata.normalize("NFD", "CAFÉ")),
        ("refund", "ＲＥＦＵＮＤ"),
        ("file", "ﬁle"),
        ("λόγος", "ΛΌΓΟΣ"),
        ("iptal", "İPTAL"),
        ("kapalı", "KAPALI"),
        ("rechnung", "Rech\xadnung"),
        ("वापसी", "पैसे वापसी।"),
        ("환불*", "환불해 주세요"),
        ("great", "great😀"),
    ],
)
def test_case_punctuation_and_unicode_forms_make_no_difference(keyword, text):
    assert Mentions("t", (keyword,)).holds(text_table(t=[text, "other", ""])).tolist() == [True, False, False]


@pytest.mark.parametrize(("keyword", "text"), [("fund", "refund"), ("refund", "refunds"), ("schon", "schön")])
def test_other_words_are_not_found(keyword, text):
    assert not Mentions("t", (keyword,)).holds(text_table(t=[text]))[0]


def test_composed_and_decomposed_characters_give_the_same_words():
    letters = [c for c in map(chr, range(sys.maxunicode + 1)) if c.isalpha() and unicodedata.decomposition(c)]
    assert [c for c in letters if WORDS.split(c) != WORDS.split(unicodedata.normalize("NFD", c))] == []


@pytest.mark.parametrize("cell", ["Japan, C++", "c++;JAPAN", '["Japan", "C++"]', "{Japan,C++}", "['C++', 'Japan']"])
def test_a_list_has_its_items_however_it_is_written(cell):
    table = text_table(Column("t", "list"), t=[cell])
    found = [item for item in ("Japan", "C++", "C", "C#", "Jap*") if Includes("t", (item,)).holds(table)[0]]
    assert found == ["Japan", "C++"]


def test_only_a_final_full_stop_makes_no_difference_to_an_item():
    table = text_table(Column("t", "list"), t=["Peru, France.", "France. ; 15", "1.5; Acme Inc", "."])
    rows = {item: Includes("t", (item,)).holds(table).nonzero()[0].tolist() for item in ("France", "1.5", "Acme Inc.")}
    assert rows == {"France": [0, 1], "1.5": [2], "Acme Inc.": [2]}
    assert np.isnan(table.values("t")).tolist() == [False, False, False, True]
    assert Keyword.parse("France", "list").spans("Peru, France.", "list") == [(6, 12)]


@pytest.mark.parametrize("seed", range(20))
def test_the_index_counts_as_a_plain_search_does(seed):
    rng, pieces = np.random.default_rng(seed), ["a", "ab", "B", "é", " ", " ", ", ", "-"]
    cells = ["".join(rng.choice(pieces, rng.integers(9))) for _ in range(60)]
    keywords = ["a", "ab*", "a b", "b a*", "É", "a a b"]
    rows = rng.integers(60, size=rng.choice([1, 2, 40]))
    patterns = [Keyword.parse(keyword).pattern for keyword in keywords]
    expected = [sum(p in f" {' '.join(WORDS.split(cells[row]))} " for p in patterns) for row in rows]
    texts = Texts("words", cells).take(rows)
    assert texts.count(keywords).tolist() == expected
    assert [len(Mentions("t", tuple(keywords)).found_in(cells[row])) for row in rows] == expected
    assert np.isnan(texts.checksums()).tolist() == [not WORDS.split(cells[row]) for row in rows]


def test_spans_are_slices_of_the_text_as_written():
    text = "Die STRAßE, ﬁnally: Money  back!"
    found = Mentions("t", ("strasse", "fin*", "money back", "other")).found_in(text)
    assert [text[slice(*span)] for spans in found.values() for span in spans] == ["STRAßE", "ﬁnally", "Money  back"]


def test_sets_read_as_a_sentence():
    values = ("arriv*", "not received")
    assert str(Mentions("text", values)) == 'text mentions any of {arriv*, "not received"}'
    assert str(Mentions("text", values, negated=True)) == 'text mentions none of {arriv*, "not received"}'
    assert str(Mentions("text", values, at_least=2)) == 'text mentions at least 2 of {arriv*, "not received"}'
    assert str(Includes("country", ("Japan",))) == "country includes Japan"
