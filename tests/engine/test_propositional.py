import pickle

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace
from scipy import sparse

from mlrule_gui.engine import propositional
from mlrule_gui.engine.conditions import Includes, Mentions
from mlrule_gui.engine.evaluation.compare import compare
from mlrule_gui.engine.evaluation.portable import portable
from mlrule_gui.engine.learners import fit, learn
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural.imitation import explain_with_rules
from mlrule_gui.engine.neural.net import Net
from mlrule_gui.engine.neural.settings import NeuralSettings
from mlrule_gui.engine.phrases import DAY, HOUR
from mlrule_gui.engine.propositional import Derived, Keywords
from mlrule_gui.engine.seco.explain.replay import runners_up
from mlrule_gui.engine.seco.settings import BinaryRelevanceSettings, PowersetSettings, SeCoSettings
from mlrule_gui.engine.table import Column, Examples, Table
from mlrule_gui.engine.texts import TokenIndex
from mlrule_gui.errors import InputError
from tests.texts import text_table

FILLER = ["please", "help", "today", "order", "Hello,", "café", "about", "this", "again!", "soon"]
COUNTRIES = ("Japan", "Mexico", "Peru", "New Zealand")
LEARNERS = [
    SeCoSettings(targets="present"),
    SeCoSettings(targets="present", heads="single"),
    BinaryRelevanceSettings(),
    BinaryRelevanceSettings(beam_width=2),
    PowersetSettings(),
]


def tickets(seed=0, rows=400, is_sparse=False):
    rng = np.random.default_rng(seed)
    refund, has_note = rng.random((2, rows)) < 0.3
    texts = [" ".join(rng.permutation([*rng.choice(FILLER, 4), *["REFUND"] * int(own)])) for own in refund]
    countries = [", ".join(rng.choice(COUNTRIES, rng.integers(3), replace=False)) for _ in range(rows)]
    opened, wait = 1.7e9 + rng.integers(400 * DAY, size=rows), rng.choice([1, 3, 5, 9, 10], rows) * DAY
    wait -= rng.integers(20, size=rows) * HOUR
    table = text_table(
        Column("country", "list", COUNTRIES),
        Column("closed", "date"),
        Column("opened", "date"),
        text=texts,
        amount=np.where(rng.random(rows) < 0.1, np.nan, rng.integers(3, size=rows)),
        country=countries,
        closed=opened + wait,
        opened=opened,
        note=[f"n{row}" * int(own) for row, own in enumerate(has_note)],
    )
    truth = [refund, ["Japan" in own for own in countries], opened // HOUR % 24 > 17, wait > 7 * DAY, has_note]
    table = Table(table.columns, sparse.csr_array(table.matrix), table.texts) if is_sparse else table
    return Examples(table, ("refund", "asia", "late", "slow", "noted"), np.array(truth, np.uint8).T.copy())


def only(examples, label):
    return Examples(examples.table, (label,), examples.truth[:, [examples.labels.index(label)]])


@pytest.mark.parametrize("is_sparse", [False, True])
def test_each_plain_column_agrees_with_what_it_stands_for(is_sparse):
    derived, table = Derived.of(tickets(0, is_sparse=is_sparse)), tickets(1, 50, is_sparse).table
    expected = [np.isnan(table.values(c.name)) if c.holds_text else table.values(c.name) for c in table.columns]
    expected += [term.values(table) for term in derived.terms]
    for own in derived.keywords:
        test = Includes if own.column == "country" else Mentions
        expected += [test(own.column, (value,)).holds(table) for value in own.values]
    plain = derived.plain(table)
    assert plain.is_sparse and len(plain.index) == len(expected)
    np.testing.assert_array_equal(plain.matrix.toarray().T, expected)


def test_a_table_of_numbers_is_left_as_it_is():
    examples = Examples(text_table(a=[1, 2, 3]), ("y",), np.array([[0], [1], [1]], np.uint8))
    assert Derived.of(examples).plain(examples.table) is examples.table
    assert b"keywords" not in msgspec.json.encode(fit(examples, NeuralSettings(), Control()))


def test_few_keywords_go_to_every_label_and_come_from_the_training_rows_alone(monkeypatch):
    monkeypatch.setattr(propositional, "MAX_KEYWORDS", 3)
    texts = ["common also", "common too"] * 20 + ["rare"] * 2 + ["else", "other else"] * 10 + ["unseen"] * 9
    truth = np.array([["common" in text, text in ("rare", "unseen")] for text in texts], np.uint8)
    training = Examples(text_table(text=texts), ("a", "b"), truth).take(np.arange(62))
    assert Derived.of(training).keywords == (Keywords("text", ("common", "else", "rare")),)


@pytest.mark.parametrize("settings", LEARNERS)
@pytest.mark.parametrize(
    ("label", "condition"),
    [
        ("refund", "text mentions refund"),
        ("asia", "country includes Japan"),
        ("late", "hour of opened > 17"),
        ("slow", "closed − opened > "),
        ("noted", "note is known"),
    ],
)
def test_covering_learners_state_their_rules_on_the_original_table(settings, label, condition):
    training, test = only(tickets(0), label), only(tickets(1), label)
    model = fit(training, settings, Control(2))
    first = model.rules[0]
    assert first.text(training.table).startswith(f"IF {condition}")
    assert first.steps[1].condition == first.body[0] and model.columns == training.table.columns
    assert np.array_equal(model.predict(test.table), test.truth)
    assert runners_up(model, training, settings, 0, Control())[0][0].condition == first.body[0]


def test_a_kept_list_is_continued():
    examples, settings = tickets(), SeCoSettings(targets="present")
    whole = fit(examples, settings, Control())
    *_, last = learn(examples, settings, Control(), whole.rules[:2])
    assert last.model == whole and len(whole.rules) > 2


def test_a_saved_net_reads_words_and_dates_in_new_rows():
    net = fit(tickets(0, 1500), NeuralSettings(scaling=4.0), Control())
    net, test = msgspec.json.decode(msgspec.json.encode(net), type=Net), tickets(1)
    net.check()
    prediction = net.predict(test.table.conform(test.table.columns[::-1]))
    assert (prediction == test.truth).mean(axis=0).min() > 0.9
    assert np.array_equal(net.predict(test.table.take(np.array([7]))), prediction[[7]])
    assert net.predict(test.table.take(np.arange(0))).shape == (0, 5)
    for keywords in (Keywords("gone", ("a",)), Keywords("amount", ("a",)), Keywords("text", ("?",))):
        with pytest.raises(InputError):
            replace(net, inputs=replace(net.inputs, keywords=(*net.inputs.keywords, keywords))).check()


def test_rules_imitate_a_net_that_reads_words():
    examples = only(tickets(), "refund")
    net = fit(examples, NeuralSettings(scaling=4.0), Control())
    *_, last = explain_with_rules(net, examples.table, Control(), BinaryRelevanceSettings())
    assert last.progress.model.rules[0].body == (Mentions("text", ("refund",)),) and last.agreement.cells > 0.97


def test_peers_learn_from_words_and_workers_agree():
    examples = only(tickets(), "refund")
    examples = Examples(examples.table.conform(examples.table.columns[:1]), examples.labels, examples.truth)
    specs = {key: key for key in ("tree", "logistic", "svm")} | {"br": BinaryRelevanceSettings()}
    alone, together = (list(compare({"t": examples}, specs, Control(n), folds=2))[-1].comparison for n in (1, 2))
    assert alone == together
    assert all(row.means["micro_f1"] > 0.97 for row in alone.standings())


def test_a_worker_gets_the_texts_with_their_index(monkeypatch):
    cells = ["Ünï \ud800 one", "", "two\0one"]
    sent = pickle.dumps(portable(Examples(text_table(text=cells), ("y",), np.ones((3, 1), np.uint8))))
    monkeypatch.delattr(TokenIndex, "of")
    texts = pickle.loads(sent).table.texts["text"]
    assert texts.cells.tolist() == cells and texts.count(["one"]).tolist() == [1, 0, 1]
