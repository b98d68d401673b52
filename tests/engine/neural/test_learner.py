import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.data.load import load_dataset
from mlrule_gui.engine.evaluation.measures import evaluate_model
from mlrule_gui.engine.learners import fit, learn
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural import encoding, learner, training
from mlrule_gui.engine.neural.settings import PAPER, NeuralSettings
from mlrule_gui.engine.table import Column, Examples, Table
from mlrule_gui.errors import InputError
from tests.tables import random_examples

LOSSES = ["bpmll", "cart", "tcart"]


def examples_of(matrix, truth, exclusive=False):
    matrix, truth = np.array(matrix, dtype=float), np.array(truth, dtype=np.uint8)
    columns = tuple(Column(f"x{j}") for j in range(matrix.shape[1]))
    return Examples(Table(columns, matrix), tuple(f"y{q}" for q in range(truth.shape[1])), truth, exclusive)


@pytest.mark.parametrize("loss", LOSSES)
def test_a_net_separates_classes_and_gives_each_row_one(loss):
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=200)
    matrix = rng.normal(size=(200, 2)) + 5 * np.eye(3, 2)[classes]
    examples = examples_of(matrix * [1e-6, 1e6], np.eye(3)[classes], exclusive=True)
    prediction = fit(examples.take(np.arange(100)), NeuralSettings(loss=loss), Control()).predict(examples.table)
    assert (prediction.sum(axis=1) == 1).all()
    assert np.mean(prediction.argmax(axis=1)[100:] == classes[100:]) > 0.9


def test_the_defaults_learn_what_no_line_separates():
    x = np.random.default_rng(0).normal(size=(800, 3))
    examples = examples_of(x, np.column_stack([x[:, 0] * x[:, 1] > 0, x[:, 0] ** 2 + x[:, 1] ** 2 > 1.4]))
    net = fit(examples.take(np.arange(300)), NeuralSettings(), Control())
    assert evaluate_model(net, examples.take(np.arange(300, 800)))["hamming_loss"] < 0.1


@pytest.mark.parametrize(("off", "learns"), [({}, True), ({"balance": False}, False), ({"unstick": False}, False)])
def test_many_rare_labels_need_balance_and_unsticking(off, learns):
    one_each = np.eye(80)[np.arange(400) % 80]
    examples = examples_of(one_each, one_each)
    found = evaluate_model(fit(examples, NeuralSettings(scaling=4.0, **off), Control()), examples)["micro_f1"]
    assert found > 0.95 if learns else found < 0.5


@pytest.mark.parametrize("loss", LOSSES)
def test_constant_labels_stay_constant(loss):
    examples = examples_of([[size] for size in range(8)], [[1, 0, size >= 4] for size in range(8)])
    assert np.array_equal(fit(examples, NeuralSettings(loss=loss), Control()).predict(examples.table), examples.truth)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    "examples",
    [
        examples_of([[3]], [[1, 0]]),
        examples_of([[np.nan, 2]] * 7, [[0, 1]] * 7),
        examples_of(np.empty((7, 0)), [[1, 0]] * 7),
        examples_of(np.arange(7)[:, None], [[1]] * 7, exclusive=True),
    ],
)
def test_degenerate_tables_give_a_sound_net(loss, examples):
    net = fit(examples, NeuralSettings(loss=loss), Control())
    net.check()
    assert np.array_equal(net.predict(examples.table), examples.truth)


def test_one_label_suits_tcart_but_not_bpmll():
    examples = examples_of(np.arange(12)[:, None], np.arange(12)[:, None] > 5)
    assert np.array_equal(fit(examples, NeuralSettings(), Control()).predict(examples.table), examples.truth)
    with pytest.raises(InputError, match="at least two"):
        fit(examples, NeuralSettings(loss="bpmll"), Control())


def test_the_seed_decides_the_net_and_threads_and_storage_do_not():
    examples, settings = random_examples(1, rows=250, features=6, is_sparse=True), NeuralSettings(epochs=10)
    dense = Examples(Table(examples.table.columns, examples.table.matrix.toarray()), examples.labels, examples.truth)
    net = fit(examples, settings, Control())
    assert net == fit(examples, settings, Control(3)) == fit(dense, settings, Control())
    assert net != fit(examples, replace(settings, random_state=1), Control())


@pytest.mark.parametrize("by", ["g", "recall", "coverage"])
def test_a_chosen_d_gives_the_net_of_that_d(by):
    examples = random_examples(4, rows=80)
    net = fit(examples, NeuralSettings(scaling=by, epochs=10), Control())
    assert net.search.scalings == learner.GRID and net.scaling == net.search.best(by)
    assert replace(net, search=None) == fit(examples, NeuralSettings(scaling=net.scaling, epochs=10), Control())


def test_the_search_scores_rows_that_its_nets_never_saw():
    rng = np.random.default_rng(0)
    noise = examples_of(rng.normal(size=(90, 60)), rng.random((90, 3)) < 0.5)
    net = fit(noise, NeuralSettings(), Control())
    assert evaluate_model(net, noise)["hamming_loss"] < 0.2
    assert min(net.search.measures["hamming_loss"]) > 0.35


def test_progress_rises_and_carries_the_curves(monkeypatch):
    monkeypatch.setattr(learner, "REPORT_SECONDS", 0)
    steps = list(learn(random_examples(4, rows=80), NeuralSettings(epochs=10), Control()))
    fractions = [step.fraction for step in steps]
    assert fractions == sorted(fractions) and fractions[-1] == 1
    errors = steps[-1].curves["Training error"]
    assert [epoch for epoch, _ in errors] == list(range(1, 11)) and errors[-1][1] < errors[0][1]
    assert [d for d, _ in steps[-1].curves["Micro-F1 by D"]] == list(learner.GRID)


@pytest.mark.parametrize(("loss", "after"), [("tcart", 2), ("tcart", 5), ("tcart", 8), ("bpmll", 3)])
def test_a_stop_keeps_the_net_so_far(loss, after, monkeypatch):
    monkeypatch.setattr(learner, "REPORT_SECONDS", 0)
    control, examples = Control(), random_examples(4, rows=80)
    steps = learn(examples, NeuralSettings(loss=loss, epochs=10), control)
    before = [next(steps) for _ in range(after)][-1]
    control.stop()
    (last,) = steps
    assert last.model == before.model and last.message.startswith("Stopped")
    last.model.check()


@pytest.mark.parametrize("loss", LOSSES)
def test_a_stop_while_encoding_still_gives_a_net(loss, monkeypatch):
    monkeypatch.setattr(encoding, "BLOCK_ROWS", 16)
    control, examples = Control(), random_examples(4, rows=80)
    control.stop()
    (only,) = learn(examples, NeuralSettings(loss=loss), control)
    only.model.check()
    assert only.model.predict(examples.table).shape == (80, 3)


def test_epochs_follow_the_number_of_rows_unless_given():
    epochs = [training.epochs_for(rows, 6, NeuralSettings()) for rows in (8, 100, 2000, 100_000, 10**6)]
    assert epochs == [1000, 200, 100, 20, 5]
    assert training.epochs_for(15_000, 2000, NeuralSettings()) == 33
    assert training.epochs_for(8, 6, PAPER) == training.epochs_for(15_000, 2000, PAPER) == 100


@pytest.mark.parametrize(
    ("rows", "labels", "plan"), [(2000, 6, (2000, 50)), (12_000, 6, (10_000, 12)), (1000, 2000, (500, 12))]
)
def test_a_quick_search_keeps_to_its_steps_and_the_papers_takes_all(rows, labels, plan):
    examples = examples_of(np.arange(rows)[:, None], np.eye(rows, labels))
    for settings, expected in ((NeuralSettings(), plan), (PAPER, (rows, 100))):
        sample, epochs = learner._Fit(examples, settings, Control())._search_plan()
        assert (len(sample), epochs) == expected


def test_many_false_labels_do_not_drown_the_few_true_ones():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(3000, 10))
    odds = matrix @ rng.normal(size=(10, 1000)) - 3 * np.log(np.arange(1000) + 3)
    examples = examples_of(matrix, odds > np.quantile(odds, 1 - 3 / 1000))
    net = fit(examples.take(np.arange(2500)), NeuralSettings(scaling=4.0, epochs=10), Control())
    assert evaluate_model(net, examples.take(np.arange(2500, 3000)))["average_precision"] > 0.75


def test_too_many_weights_are_refused():
    with pytest.raises(InputError, match="fewer hidden units"):
        training.Trainer(100_000, 5, NeuralSettings(hidden_units=512), learner.GRID)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    ("name", "labels"), [("column_order_train.csv", ["wide", "deep"]), ("nominal_names.arff", None)]
)
def test_the_small_cases(shared, name, labels, loss):
    examples = load_dataset(shared / "cases" / name, labels=labels).examples
    right = (fit(examples, NeuralSettings(loss=loss), Control()).predict(examples.table) == examples.truth).all(axis=1)
    assert right[examples.truth.sum(axis=1) == 1].all() if loss == "bpmll" else right.all()
