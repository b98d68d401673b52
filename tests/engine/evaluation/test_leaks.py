import numpy as np
import pytest

from mlrule_gui import load_dataset
from mlrule_gui.engine.conditions import Formula, Threshold
from mlrule_gui.engine.evaluation.leaks import Leak, _errors_by_category, _errors_by_threshold, find_leaks, leak_warning
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column, Examples
from tests.dependent_rows import leaky, saved
from tests.texts import text_table


@pytest.mark.parametrize("seed", range(20))
def test_errors_agree_with_plain_counting(seed):
    rng = np.random.default_rng(seed)
    values, truth = rng.choice([np.nan, 0, 1, 2, 3, 4], 30), rng.random(30) < rng.random()
    answers = [
        np.where(np.isnan(values), for_missing, (values <= cut) == low)
        for cut in range(-1, 5)
        for low in (False, True)
        for for_missing in (False, True)
    ]
    assert _errors_by_threshold(values, truth) == min((fit_predict != truth).sum() for fit_predict in answers)
    codes, errors = np.nan_to_num(values, nan=9), 0
    for row in range(30):
        others = truth[(codes == codes[row]) & (np.arange(30) != row)]
        errors += truth[row] != (truth.mean() > 0.5 if 2 * others.sum() == len(others) else others.mean() > 0.5)
    assert _errors_by_category(values, truth) == errors


def test_columns_that_give_the_label_away_are_found_and_no_others(tmp_path):
    frame, rng = leaky(0), np.random.default_rng(0)
    frame["refund"] = frame.flag * rng.integers(5, 90, len(frame))
    frame["days to exit"] = np.where(frame.flag, rng.normal(size=len(frame)), np.nan)
    frame["town"] = [f"t{n}" for n in rng.integers(0, 2000, len(frame))]
    frame.loc[:2, "flag"] ^= 1
    data = load_dataset(saved(frame, tmp_path), ["flag"], kinds={"town": "nominal"})
    assert data.leaks == [Leak(name, ("flag",)) for name in ("reason", "refund", "days to exit")]
    assert leak_warning(data.leaks).startswith("The column 'reason' alone gives away 'flag'. So do 'refund' and 'days")


TAGS = ("mortgage", "fees", "limit", "abroad")
FILLER = ["my", "card", "was", "not", "the", "please", "why", "today", "bank", "again"]


def tagged(edit, rows=300):
    """Honest text, in which only `mortgage` has a word of its own, after an edit of each row's words."""
    rng = np.random.default_rng(0)
    truth, texts = (rng.random((rows, len(TAGS))) < 0.2).astype(np.uint8), []
    for own in truth:
        words = list(rng.permutation([*rng.choice(FILLER, rng.integers(3, 12)), *["mortgage"] * own[0]]))
        texts.append(" ".join(edit(words, [tag for tag, has in zip(TAGS, own, strict=True) if has], rng)))
    return Examples(text_table(note=texts), TAGS, truth)


def anywhere(words, pasted, rng):
    place = rng.integers(len(words))
    return [*words[:place], *pasted, *words[place:]]


@pytest.mark.parametrize(
    ("edit", "warning"),
    [
        (lambda words, tags, rng: words, ""),
        (lambda words, tags, rng: words + ["Refunded"] * ("fees" in tags), "The word 'refunded' in 'note' alone"),
        (lambda words, tags, rng: ["ok"] * ("fees" not in tags) + words, "The word 'ok' in 'note' alone"),
        (
            lambda words, tags, rng: anywhere(words, ["[closed: refunded]"] * ("fees" in tags), rng),
            "The phrase 'closed refunded' in 'note' alone gives away 'fees'.",
        ),
        (anywhere, "The column 'note', with 'mortgage', 'fees' and 2 more, alone gives away 'mortgage', 'fees' and"),
        (lambda words, tags, rng: words * ("fees" in tags), "Whether 'note' is filled in alone gives away 'fees'."),
    ],
)
def test_a_stamp_is_a_leak_and_a_word_that_means_its_label_is_not(edit, warning):
    found = leak_warning(find_leaks(tagged(edit)))
    assert found.startswith(warning) and bool(found) == bool(warning)


def test_a_word_without_one_exception_in_many_rows_is_a_leak():
    examples = tagged(lambda words, tags, rng: words, rows=8_000)
    assert find_leaks(examples) == [Leak("note", ("mortgage",), "The word 'mortgage' in 'note'")]
    examples.truth[:20, 0] ^= 1
    assert not find_leaks(Examples(examples.table, TAGS, examples.truth))


def test_items_and_the_terms_of_a_model_are_examined():
    rng = np.random.default_rng(0)
    debt, income = rng.uniform(1, 9, (2, 200))
    truth = np.column_stack([debt > income, rng.random((200, 3)) < 0.3]).astype(np.uint8)
    flags = ["VIP, Paid back" if own else "VIP" for own in truth[:, 1]]
    table = text_table(Column("flags", "list", ("VIP", "Paid back")), flags=flags, debt=debt, income=income)
    examples = Examples(table, TAGS, truth)
    assert find_leaks(examples) == [Leak("flags", ("fees",), "The item 'Paid back' in 'flags'")]
    rule = Rule((Threshold(Formula("debt", "/", "income"), ">", 1),), (LabelValue("mortgage", 1),))
    model = DecisionList.of([rule], examples)
    assert find_leaks(examples, model) == [leak := Leak("debt", ("mortgage",), term="debt / income")]
    assert leak_warning([leak]).startswith("The term 'debt / income' alone")
    assert "So does 'debt / income'" in leak_warning([*find_leaks(examples), leak])
