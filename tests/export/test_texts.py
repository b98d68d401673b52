"""Words and lists in the exported Python and SQL."""

import unicodedata

import numpy as np
import pandas as pd
import pytest

from mlrule_gui.engine.conditions import Includes, Mentions, Missing
from mlrule_gui.engine.table import Column
from mlrule_gui.engine.tokens import TOKENIZERS, Keyword
from mlrule_gui.export.python import to_python
from mlrule_gui.export.sql.query import to_sql
from mlrule_gui.export.sql.texts import character_table
from tests.export.targets import TARGETS, agree, answers, one_rule_each
from tests.texts import text_table

WORDS, LIST = Column("t", "words"), Column("t", "list")
LETTERS = [  # each group's characters fold to one another, or nearly
    "aAsSßẞſｓ𝐒ﬅtT",
    "eEéÉèe\u0301\u0323ệｅᵉ",
    "iIİıìﬁfĳj\u0307Ⅱ",
    "σςΣοΌόᾳαιͅ",
    "иИйЙ\u0306ёЕ",
    "환화불부가각ᄀ\u1161\u11a8ㄱㅏ㈎",
    "कक़\u0958ि्षा।१",
    "1１¹①½2⒈㎏kg🄂",
    "لاﻻﷺאַﬡｶﾞガ",
]
BETWEEN = " " * 8 + ",,;|\n\t\r\x01\x02\xa0\u3000\xad\u200d\ufeff'’\"[]{}，［＇_%\\-^*+#.🙂❤\ufe0f´ŀǂ"


def random_texts(rng, count, length):
    groups = [LETTERS[k] for k in rng.permutation(len(LETTERS))[:2]]

    def text(letters):
        pools = (letters if rng.random() < 0.7 else BETWEEN for _ in range(rng.integers(length)))
        return "".join(pool[rng.integers(len(pool))] for pool in pools)

    return [text(groups[rng.integers(2)]) for _ in range(count)]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("seed", range(24))
def test_random_unicode(target, seed):
    rng, (column, test) = np.random.default_rng(seed), (LIST, Includes) if seed % 3 == 0 else (WORDS, Mentions)
    keywords = [text + "*" * (rng.random() < 0.4) for text in random_texts(rng, rng.choice([8, 60]), 5)]
    keywords = [keyword for keyword in keywords if TOKENIZERS[column.kind].split(keyword)]
    texts = random_texts(rng, 150, 14) + [unicodedata.normalize("NFD", word.upper()) for word in keywords]
    sets = [test("t", tuple(keywords), negated, k) for negated in (False, True) for k in (1, 2)]
    model = one_rule_each(column, *(test("t", (word,)) for word in keywords), *sets, Missing("t"), Missing("t", True))
    agree(target, model, text_table(column, t=texts))


@pytest.mark.parametrize("target", TARGETS)
def test_a_full_stop_after_an_item(target):
    tests = [Includes("t", (item,)) for item in ("France", "1", "Acme Inc.", "Food, drink")]
    cells = ["Peru, France.", "France．;15", "France..", "⒈", "1.5; acme inc", ".", "．", "…", "Food., drink."]
    for own in (tests, tests[:1], []):
        agree(target, one_rule_each(LIST, *own, Missing("t")), text_table(LIST, t=cells))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("column", "test"), [(WORDS, Mentions), (LIST, Includes)])
def test_every_character_that_is_folded(target, column, test):
    changed = [c for c in map(chr, range(1, 0x1F200)) if TOKENIZERS[column.kind].fold(c) != c and not "갂" < c < "힣"]
    keywords = ["xx", "x", "xax", "xe*", "xss*", "x x", "xσx", "x가*", "x1*", "x+x", "x k*"]
    model = one_rule_each(column, *(test("t", (word,)) for word in keywords))
    table = text_table(column, t=[f"x{c}x" for c in changed])
    agree(target, model, table.take(np.arange(0, len(table), 1 if target == "python" else 7)))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("keyword", "found", "not_found"),
    [
        ("straße", ["STRASSE!", "Straße", "STRAẞE"], ["strase", "hauptstraße"]),
        ("iptal", ["İPTAL", "IPTAL", "ıptal", "ｉｐｔａｌ"], ["íptal"]),
        ("café", ["CAFE\u0301", "🙂Café🙂"], ["cafe", "cafés"]),
        ("don't", ["DON’T", "don`t", "don \n t"], ["dont", "don't́"]),
        ("money back", ["Money -- back?", "money\r\nback"], ["money is back", "moneyback"]),
        ("возврат*", ["ВОЗВРАТА", "«Возврат»"], ["невозврат"]),
        ("환불*", ["환불을 원해요", unicodedata.normalize("NFD", "환불")], ["환부", "미환불"]),
        ("वापसी", ["वापसी।", "पैसे वापसी"], ["वापस", "वापसीं"]),
        ("100", ["100%", "_100_"], ["1000", "10%", None]),
    ],
)
def test_case_punctuation_and_unicode_forms_make_no_difference(target, keyword, found, not_found):
    model, rows = one_rule_each(WORDS, Mentions("t", (keyword,))), [(text,) for text in found + not_found]
    assert answers(target, model, {"t": "TEXT"}, rows) == [[1]] * len(found) + [[0]] * len(not_found)


@pytest.mark.parametrize("target", TARGETS)
def test_null_has_no_words(target):
    model = one_rule_each(WORDS, Mentions("t", ("none", "null"), negated=True), Missing("t"))
    assert answers(target, model, {"t": "TEXT"}, [(None,), ("",), ("None",)]) == [[1, 1], [1, 1], [0, 0]]


@pytest.mark.parametrize("target", TARGETS)
def test_a_list_may_be_a_number_or_an_array(target):
    model = one_rule_each(LIST, Includes("t", ("3",)), Includes("t", ("Côte d'Ivoire",)), Missing("t"))
    for kind in ("INTEGER", "DOUBLE PRECISION", "DECIMAL(4, 2)"):
        assert answers(target, model, {"t": kind}, [(3,), (30,), (None,)]) == [[1, 0, 0], [0, 0, 0], [0, 0, 1]]
    if target != "sqlite":
        rows = [(["3", None, "côte d'ivoire"],), (["13"],), ([],)]
        assert answers(target, model, {"t": "TEXT[]"}, rows) == [[1, 1, 0], [0, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize("target", TARGETS)
def test_a_column_may_have_a_name_that_the_query_uses(target):
    cells = {name: ["É, b", "a"] for name in ("c", "cell", "rest", "folded", "tail", "place", "found", "piece")}
    table = text_table(**cells)
    agree(target, one_rule_each(table.columns, *(Mentions(name, ("é b",)) for name in cells)), table, "folding")


def test_python_takes_the_cells_of_pandas():
    model = one_rule_each(LIST, Includes("t", ("a", "b"), at_least=2), Missing("t"))
    rows = [(np.array(["a", "b"]),), ({"A", "B"},), ("a\0b",), (np.nan,), (pd.NA,)]
    assert answers("python", model, {"t": ""}, rows) == [[1, 0]] * 3 + [[0, 1]] * 2


def test_sqlite_refuses_a_text_that_it_would_cut_short():
    with pytest.raises(Exception, match="NUL character"):
        answers("sqlite", one_rule_each(WORDS, Mentions("t", ("b",))), {"t": "TEXT"}, [("a\0b",)])


@pytest.mark.parametrize("target", TARGETS)
def test_a_set_of_a_thousand_keywords(target):
    words = tuple(f"w{k}" for k in range(1100))
    model = one_rule_each(WORDS, Mentions("t", words), Mentions("t", words, at_least=1000))
    agree(target, model, text_table(t=["w1099", "w", " ".join(words)]))


def test_the_query_lists_only_the_characters_of_its_keywords():
    listed = "".join(character_table("words", [Keyword.parse("환불"), Keyword.parse("Öl*")]).values())
    assert set("환불ÖöＬĺ") <= set(listed) and not set("한Éé") & set(listed)
    model = one_rule_each(WORDS, Mentions("t", ("refund*", "money back")))
    assert """INSTR("t", ' refund') > 0""" in to_sql(model) and len(to_sql(model)) < 8_000
    assert "_mentions(x['t'], 'refund*', 'money back')" in to_python(model) and "_number" not in to_python(model)
