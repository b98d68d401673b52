import numpy as np
import pytest
from scipy import sparse

from mlrule_gui.data.load import read
from mlrule_gui.data.samples import SAMPLES
from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.learner import learn
from mlrule_gui.engine.compact.settings import GOALS, CompactSettings
from mlrule_gui.engine.conditions import Category, FeatureTest, Missing, Threshold
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.table import Column, Examples, Table
from mlrule_gui.engine.warmup import slanted_examples
from mlrule_gui.errors import InputError
from tests.tables import random_examples


def examples_of(matrix, truth, columns=None, exclusive=False):
    matrix = matrix if sparse.issparse(matrix) else np.asarray(matrix, dtype=float).reshape(len(truth), -1)
    truth = np.ascontiguousarray(truth, dtype=np.uint8).reshape(matrix.shape[0], -1)
    columns = columns or [Column(f"x{j}") for j in range(matrix.shape[1])]
    return Examples(Table(tuple(columns), matrix), tuple(f"y{q}" for q in range(truth.shape[1])), truth, exclusive)


def learned(examples, n_jobs=None, **settings):
    return fit(examples, CompactSettings(**settings), Control(n_jobs))


def errors(model, examples):
    return np.count_nonzero(model.predict(examples.table) != examples.truth)


def texts(model):
    return [str(rule) for rule in model.rules]


@pytest.mark.parametrize("seed", range(4))
def test_a_clean_tiny_table_is_learned_exactly(seed):
    size = np.arange(1, 9)
    examples = examples_of(size, np.column_stack([size > 0, size < 0, size > 4]))
    assert texts(learned(examples, random_state=seed)) == ["IF x0 > 4 THEN y2", "IF always THEN y0"]


def test_thresholds_inside_a_bin_are_found():
    x = np.random.default_rng(0).random((2000, 5))
    examples = examples_of(x, np.column_stack([x[:, 0] > 0.4321, (x[:, 1] <= 0.77) & (x[:, 2] > 0.123)]))
    model = learned(examples)
    assert errors(model, examples) == 0
    assert sorted(len(rule.body) for rule in model.rules) == [1, 2]


def test_categories_gaps_and_dates():
    rng = np.random.default_rng(0)
    kind, gap, day = rng.integers(8, size=400), rng.random(400) < 0.3, rng.integers(19_000, 19_020, size=400)
    columns = [Column("kind", "nominal", tuple("abcdefgh")), Column("size"), Column("when", "date")]
    matrix = np.column_stack([kind, np.where(gap, np.nan, rng.random(400)), day * 86_400 + 43_200])
    model = learned(
        examples_of(matrix, np.column_stack([np.isin(kind, [1, 4]), kind != 2, gap, day > 19_009]), columns)
    )
    assert {rule.body for rule in model.rules} == {
        (Category("kind", ("b", "e")),),
        (Category("kind", ("c",), negated=True),),
        (Missing("size"),),
        (Threshold("when", ">", 19_010 * 86_400, "date"),),
    }


def test_a_column_of_many_categories():
    codes = np.arange(1500) % 150
    examples = examples_of(codes, np.isin(codes, [3, 140]), [Column("zip", "nominal", tuple(map(str, range(150))))])
    assert errors(learned(examples), examples) == 0


def test_an_id_column_is_never_used():
    column = Column("id", "nominal", tuple(map(str, range(30))))
    assert not learned(examples_of(np.arange(30), np.arange(30) < 3, [column])).needed_columns()


@pytest.mark.parametrize("labels", [1, 4])
@pytest.mark.parametrize(("size", "width", "rate"), [(40, 5, 0.5), (200, 20, 0.3), (1000, 50, 0.1), (300, 300, 0.45)])
def test_noise_seldom_gives_a_condition(size, width, rate, labels):
    rng = np.random.default_rng(size)
    tables = [examples_of(rng.normal(size=(size, width)), rng.random((size, labels)) < rate) for _ in range(10)]
    assert sum(bool(learned(examples).needed_columns()) for examples in tables) <= 2


def test_one_stop_replaces_a_test_that_many_rules_would_repeat():
    x = np.random.default_rng(0).integers(2, size=(600, 6))
    examples = examples_of(x, np.column_stack([x[:, 0], x[:, 1:] * (1 - x[:, :1])]))
    model = learned(examples)
    assert str(model.rules[0]) == "IF x0 = 1 THEN y0 STOP"
    assert [len(rule.body) for rule in model.rules] == [1] * 6


@pytest.mark.parametrize("seed", range(10))
def test_limits_hold(seed):
    examples = random_examples(seed, rows=(30, 250)[seed % 2], features=6, labels=4, is_sparse=seed % 3 == 0)
    goal, most = list(GOALS)[seed % 5], 1 + seed % 3
    model = learned(examples, max_rules=5, max_conditions=most, forbid=("x1",), optimize=goal, min_coverage=8)
    assert len(model.rules) <= 5
    assert model.rules == model.counted(examples).rules
    for rule in model.rules:
        assert len(rule.body) <= most and rule.origin == "selected" and (rule.rows >= 8 or not rule.body)
        assert all(test.column != "x1" for test in rule.body if isinstance(test, FeatureTest))


def test_an_unknown_forbidden_column_is_refused():
    with pytest.raises(InputError, match=r"no column 'x11'.*Did you mean 'x1'"):
        learned(random_examples(0), forbid=("x11",))


def test_no_condition_is_there_for_synthetic_rows_alone():
    examples = slanted_examples()
    model = learned(examples)
    for index, rule in enumerate(model.rules):
        walk = model.walk(examples.table, index)
        for dropped in rule.body if len(rule.body) > 1 else ():
            assert walk.reaches(set(rule.body) - {dropped}).sum() > walk.reaches(rule.body).sum()


def test_threads_storage_seed_and_row_order_change_nothing():
    examples = slanted_examples()
    table, model = examples.table, learned(examples)
    assert any(rule.synthetic for rule in model.rules)
    stored = Examples(Table(table.columns, sparse.csr_array(table.matrix)), examples.labels, examples.truth)
    shuffled = examples.take(np.random.default_rng(0).permutation(len(examples)))
    assert model == learned(examples, n_jobs=3) == learned(examples, random_state=5) == learned(stored)
    assert texts(model) == texts(learned(shuffled))


@pytest.mark.parametrize(
    ("size", "classes", "most"), [(1, 1, None), (5, 1, None), (3, 3, None), (200, 4, 1), (200, 4, None)]
)
def test_each_row_gets_one_class(size, classes, most):
    rng = np.random.default_rng(0)
    y = np.arange(size) % classes
    examples = examples_of(y + rng.normal(size=size) / 4, np.eye(classes)[y], exclusive=True)
    model = learned(examples, max_rules=most)
    assert all(rule.stops and len(rule.head) == 1 for rule in model.rules)
    assert not model.rules[-1].body
    assert len(model.rules) <= (most or 9)
    if size == 200 and not most:
        assert errors(model, examples) < 0.15 * size


def test_kept_rules_stay_and_the_rest_fits_around_them():
    x = np.random.default_rng(0).integers(2, size=(200, 3))
    examples = examples_of(x, np.column_stack([x[:, 0], x[:, 1] & (1 - x[:, 0])]))
    kept = Rule((Threshold("x0", ">", 0.5),), (LabelValue("y0", 1),), stops=True)
    *_, last = learn(examples, CompactSettings(), Control(), (kept,))
    assert texts(last.model) == ["IF x0 > 0.5 THEN y0 STOP", "IF x1 = 1 THEN y1"]
    *_, last = learn(examples, CompactSettings(max_rules=1), Control(), (kept,))
    assert texts(last.model) == ["IF x0 > 0.5 THEN y0 STOP"]


@pytest.mark.parametrize("after", [0, 1, 3, 5])
def test_a_stop_keeps_a_complete_list(after):
    examples, control, seen = random_examples(1, rows=300, features=12, labels=5), Control(), []
    if not after:
        control.stop()
    for progress in learn(examples, CompactSettings(max_rules=8), control):
        seen.append(progress)
        if len(seen) == after:
            control.stop()
    model = seen[-1].model
    assert len(seen) == after + 1
    assert model.rules == model.counted(examples).rules and model.unset_rates
    assert len(model.rules) <= 8 and (bool(model.rules) or after < 5)


def test_a_rare_label_survives_sampling_and_thresholds_are_set_on_all_rows(monkeypatch):
    monkeypatch.setattr(constants, "SAMPLE_ROWS", 1000)
    monkeypatch.setattr(constants, "RARE_ROWS", 200)
    x = np.random.default_rng(0).integers(2000, size=(20_000, 3))
    examples = examples_of(x, np.column_stack([x[:, 0] > 1000, x[:, 1] > 1997]))
    assert sorted(texts(learned(examples))) == ["IF x0 > 1000 THEN y0", "IF x1 > 1997 THEN y1"]


@pytest.mark.parametrize("is_sparse", [False, True])
def test_the_telling_columns_of_a_wide_table_are_kept(monkeypatch, is_sparse):
    monkeypatch.setattr(constants, "MAX_FEATURES", 10)
    x = (np.random.default_rng(0).random((500, 200)) < 0.1).astype(float)
    examples = examples_of(sparse.csr_array(x) if is_sparse else x, x[:, [150, 199]])
    test = "> 0" if is_sparse else "= 1"
    assert sorted(texts(learned(examples))) == [f"IF x150 {test} THEN y0", f"IF x199 {test} THEN y1"]


@pytest.mark.parametrize("seed", range(5))
def test_a_noise_free_table_needs_no_patch_rules(seed):
    x = np.random.default_rng(seed).integers(3000, size=(1000, 6))
    high, low = x > 1500, x <= 700
    examples = examples_of(x, np.column_stack([high[:, 0], (high[:, 1] & low[:, 2]) | (high[:, 3] & low[:, 4])]))
    model = learned(examples)
    assert errors(model, examples) == 0
    assert sorted(len(rule.body) for rule in model.rules) == [1, 2, 2]


def test_a_label_stands_for_its_reasons():
    x = np.random.default_rng(0).random((800, 4)) < (0.2, 0.2, 0.2, 0.4)
    urgent = x[:, :3].any(axis=1)
    examples = examples_of(x, np.column_stack([urgent, urgent & x[:, 3]]))
    model = learned(examples)
    assert errors(model, examples) == 0
    assert texts(model)[3:] == ["IF y0 was predicted AND x3 = 1 THEN y1"]


@pytest.mark.parametrize("seed", range(6))
def test_flipped_labels_get_no_rules_of_their_own(seed):
    rng = np.random.default_rng(seed)
    x = (rng.random((500, 40)) < 0.1).astype(float)
    x[:, :2] = rng.random((500, 2)) < 0.4
    model = learned(examples_of(x, (x[:, :2] > 0) ^ (rng.random((500, 2)) < 0.03)))
    assert sorted(texts(model)) == ["IF x0 = 1 THEN y0", "IF x1 = 1 THEN y1"]


@pytest.mark.parametrize("classes", [2, 3])
def test_the_default_rule_of_classes_has_the_minimum_coverage(classes):
    x = np.arange(300)
    examples = examples_of(x, np.eye(classes)[np.digitize(x, [20, 160][: classes - 1])], exclusive=True)
    assert min(rule.rows for rule in learned(examples, min_coverage=50).rules) >= 50


def test_a_tier_that_a_budget_splits_keeps_the_minimum_coverage():
    x = np.arange(1000)
    model = learned(examples_of(x, x >= 700), max_flagged=0.29, min_coverage=50)
    assert [rule.rows for rule in model.rules] == [250, 50]


def test_a_budget_splits_no_tier_by_the_date():
    days = np.arange(1000)
    matrix = np.asfortranarray(np.c_[days % 2, 1.7e9 + 86_400 * days, days * 37 % 100])
    table = Table((Column("x"), Column("day", "date"), Column("size")), matrix)
    model = learned(Examples(table, ("y",), (days % 2).astype(np.uint8)[:, None]), max_flagged=0.123)
    assert 100 < model.predict(table).sum() <= 123 and not any(
        "day ≤" in text or "day >" in text for text in texts(model)
    )


def test_a_budget_flags_no_part_that_is_worse_than_the_rest_of_its_tier():
    data = read(SAMPLES[3].path, SAMPLES[3].read_options)
    rules = learned(data.examples, max_flagged=0.1).rules
    precisions = [(rule.counts[0][1 - rule.head[0].value] / rule.rows, rule.head[0].value) for rule in rules]
    flagged, others = ([rate for rate, value in precisions if value == wanted] for wanted in (1, 0))
    assert min(flagged) > max(others) - 0.01


@pytest.mark.parametrize("shared", [1, 100])
def test_each_of_very_many_labels_gets_its_rule(shared):
    rng = np.random.default_rng(0)
    x = rng.integers(40, size=2000)
    truth = rng.random((2000, 400)) < 0.02
    truth[:, :shared] |= (x < 8)[:, None]
    truth[:, -1] |= x > 35
    model = learned(examples_of(x, truth))
    assert sorted(len(rule.head) for rule in model.rules) == [1, shared]


def test_a_budget_tightens_a_condition_instead_of_adding_its_like():
    x = np.arange(1000)
    model = learned(examples_of(x, (x >= 700) & (x != 750)), max_flagged=0.1, max_conditions=1)
    assert (len(model.rules[0].body), model.rules[0].head, model.rules[0].rows) == (1, (("y0", 1),), 100)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("weight", [1.0, 1e8])
def test_a_single_class_is_learned_without_warnings(weight):
    plain = examples_of(np.random.default_rng(0).random((300, 3)), np.ones(300), exclusive=True)
    examples = Examples(plain.table, plain.labels, plain.truth, True, weights=np.full(300, weight))
    assert texts(learned(examples)) == ["IF always THEN y0 STOP"]


def test_a_limit_of_one_rule_leaves_a_rule():
    age = np.arange(120) % 60 + 10.0
    table = Table((Column("age"), Column("plan", "nominal", ("a", "b"))), np.c_[age, np.arange(120) % 2])
    examples = Examples(table, ("new", "late"), np.c_[age < 30, age > 50].astype(np.uint8))
    *_, last = learn(examples, CompactSettings(max_rules=1), Control())
    assert [len(rule.body) for rule in last.model.rules] == [1]
