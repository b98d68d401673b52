"""Small tables of kinds that have broken other tools, through every learner and every export that runs."""

from itertools import product

import numpy as np
import pytest

import mlrule_gui
from mlrule_gui import InputError, load_dataset
from mlrule_gui.export.predictions import prediction_frame
from mlrule_gui.export.reproduce import ESTIMATORS
from tests.export.test_programs import agree

RULE_LEARNERS = [name for learner, name in ESTIMATORS.items() if learner != "neural"]
every_learner = pytest.mark.parametrize("name", ESTIMATORS.values())
every_rule_learner = pytest.mark.parametrize("name", RULE_LEARNERS)


@pytest.fixture
def file(tmp_path):
    def write(header, rows, suffix=".csv"):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}{suffix}"
        path.write_text(
            "\n".join(
                [header, *(",".join(str(+cell if cell in (True, False) else cell) for cell in row) for row in rows)]
            )
            + "\n"
        )
        return path

    return write


def fit(name, data, **settings):
    return getattr(mlrule_gui, name)(**settings).fit(data)


def exports_agree(model, data):
    for target in ("python", "sqlite", "duckdb"):
        agree(target, model.model_, data.table)


@every_learner
def test_labels_with_one_value(name, file):
    data = load_dataset(
        file("mass,all,none,heavy", [(k, 1, 0, k > 40) for k in range(10, 90, 10)]), ["all", "none", "heavy"]
    )
    model = fit(name, data)
    assert (model.predict(data) == data.truth).all()
    assert np.isfinite([*model.evaluate(data).values(), *model.predict_proba(data).ravel()]).all()


@every_learner
def test_reordered_extra_and_lacking_columns(name, file):
    rows = [(a, b, a > 50, b > 50) for a, b in product([10, 20, 80, 90], repeat=2)]
    model = fit(name, load_dataset(file("length,mass,long,heavy", rows), ["long", "heavy"]))
    new = model.read(file("mass,box,length", [(90, "b1", 10), (10, "b2", 90)]))
    assert prediction_frame(model.run_, new).to_numpy().tolist() == [["b1", 0, 1], ["b2", 1, 0]]
    with pytest.raises(InputError, match="lacks 'length'"):
        model.read(file("mass,box", [(90, "b1")]))


@every_rule_learner
def test_values_that_differ_only_past_float32(name, file):
    rows = [(f"0.0000002{a}", 2_300_000_000 + b, a > 2, b > 2) for a, b in product([1, 2, 3, 4], repeat=2)]
    data = load_dataset(file("dose,tick,high,after", rows), ["high", "after"])
    model = fit(name, data)
    assert (model.predict(data) == data.truth).all()
    exports_agree(model, data)


@every_rule_learner
def test_a_test_of_a_missing_value_is_false(name, file):
    rows = [(a, b, a > 50, b == "fan") for a, b in product([5, 15, 25, 75, 85], ["fan", "oil", "water"])]
    model = fit(name, load_dataset(file("heat,cooling,hot,loud", rows), ["hot", "loud"]))
    new = model.read(file("heat,cooling", [("", "fan"), (85, ""), ("", "")]))
    assert all(
        visit.status != "fired" or not any(hasattr(test, "column") for test in rule.body)
        for rule, visit in zip(model.rules_, model.explain(new, 2).visits, strict=True)
    )
    exports_agree(model, new)


@every_learner
@pytest.mark.parametrize(
    "rows",
    [[(a, b, a != b, a == b) for a, b in product("lr", repeat=2)] * 2, [(3, "one", 1, 0), (3, "one", 0, 1)] * 3],
    ids=["parity", "contradictions"],
)
def test_hopeless_tables_end_with_one_result(name, file, rows):
    data = load_dataset(file("a,b,first,second", rows), ["first", "second"])
    assert fit(name, data).run_ == fit(name, data, n_jobs=2).run_


@every_rule_learner
def test_a_limit_on_conditions(name, file):
    rows = [(*bits, all(bits), bits[0]) for bits in product([0, 1], repeat=3)] * 2
    model = fit(name, load_dataset(file("p,q,r,every,lead", rows), ["every", "lead"]), max_conditions=2)
    assert 0 < max(len(rule.body) for rule in model.rules_) <= 2


@every_learner
def test_categories_that_look_like_numbers_and_rows_without_labels(name, file):
    header = "@relation 'gates: -C -2'\n@attribute gate {%s}\n@attribute a {0,1}\n@attribute b {0,1}\n@data"
    data = load_dataset(file(header % "70,50,60", [(70, 0, 1), (50, 1, 0), (60, 0, 0)] * 3, ".arff"))
    model = fit(name, data)
    new = model.read(path := file(header % "50,70", [(50, "?", "?"), (70, "?", "?")], ".arff"))
    assert (model.predict(data) == data.truth).all()
    assert model.predict(new).tolist() == model.predict(load_dataset(path)).tolist() == [[1, 0], [0, 1]]
    with pytest.raises(InputError, match="no row with known labels"):
        model.evaluate(new)
    if name in RULE_LEARNERS:
        assert "gate = 50" in model.export() or "gate = 70" in model.export()
        exports_agree(model, data)


@every_rule_learner
def test_a_class_column(name, file):
    data = load_dataset(file("mass,size", [(k, "SML"[k // 5]) for k in range(15)]), target="size")
    model = fit(name, data)
    assert "".join(model.predict(data)) == "S" * 5 + "M" * 5 + "L" * 5
    exports_agree(model, data)


@every_learner
@pytest.mark.parametrize(
    "is_risky",
    [lambda x: x > 3, lambda x: x == np.inf, lambda x: x == -np.inf, np.isinf],
    ids=["large", "inf", "-inf", "both"],
)
@pytest.mark.parametrize("finite", [np.arange(1, 121) / 25, np.zeros(120)], ids=["spread", "constant"])
def test_infinity_lies_beyond_every_threshold(name, is_risky, finite, file, tmp_path):
    ratios = [*finite.tolist(), *[np.inf, -np.inf] * 30]
    data = load_dataset(file("ratio,risky", [(x, bool(is_risky(x))) for x in ratios]), labels="risky")
    fit(name, data).save(tmp_path / "model.json")
    model = mlrule_gui.load_model(tmp_path / "model.json")
    errors = np.count_nonzero(model.predict(data) != data.truth)
    assert errors <= (0 if name in RULE_LEARNERS else 9)
    if name in RULE_LEARNERS:
        exports_agree(model, data)
