import json
import random
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlrule_gui import RuleListClassifier, SeCoClassifier, load_model
from mlrule_gui.engine.analysis.importance import most_important
from mlrule_gui.engine.analysis.no_rule import why_no_rule
from mlrule_gui.engine.analysis.why_not import why_not
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.engine.texts import Texts
from mlrule_gui.errors import InputError
from mlrule_gui.export.formats import FORMATS
from mlrule_gui.export.model_file import decode_run, encode_run, load_run
from mlrule_gui.export.report import rules_html
from tests.fuzzing import DEPTH, damaged, mutants
from tests.lists import awkward_examples, random_list, run_of

FIXTURES = Path(__file__).parent / "fixtures"  # files of each version: never change them
RULES = (FIXTURES / "v1_rules.json").read_bytes()
TERMS = (FIXTURES / "v2_terms.json").read_bytes()


@pytest.mark.parametrize("seed", range(10))
def test_a_run_comes_back_as_it_was(seed):
    model = random_list(seed, awkward_examples(seed, hostile=True), rules=20)
    run = run_of(model.without_untested_categories())
    content = encode_run(run)
    assert decode_run(content) == decode_run(b"\xef\xbb\xbf" + content) == run
    assert encode_run(decode_run(json.dumps(json.loads(content), sort_keys=True).encode())) == content


@pytest.mark.filterwarnings("ignore::mlrule_gui.InputWarning")
def test_version_1_rules_open():
    rows = pd.DataFrame(
        {"km": [9, 9, 1, None], "path": ["trail", "new", "road", "road"], "day": pd.to_datetime(["2023-05-01"] * 4)}
    )
    assert load_model(FIXTURES / "v1_rules.json").predict(rows).tolist() == [[1, 1, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize("name", ["compact", "br", "powerset", "net"])
def test_version_1_classes_open(name):
    rows = pd.DataFrame({"km": [1, 9], "path": ["road", "trail"]})
    assert load_model(FIXTURES / f"v1_{name}.json").predict(rows).tolist() == [10, 20]


def test_version_2_rates_open():
    rows = pd.DataFrame({"km": [9, 9, 1], "path": ["trail", "road", "road"]})
    tiers, classes, labels = (load_model(FIXTURES / f"v2_{name}.json") for name in ("tiers", "classes", "labels"))
    assert tiers.predict(rows).ravel().tolist() == classes.predict(rows).tolist() == [1, 0, 0]
    assert tiers.predict_proba(rows).ravel().tolist() == pytest.approx([0.8, 0.3, 0.05])
    assert classes.predict_proba(rows)[:, 1].tolist() == pytest.approx([0.8, 0.3, 0.05])
    assert tiers.set_params(miss_cost=4).predict(rows).ravel().tolist() == [1, 1, 0]
    assert labels.predict(rows).tolist() == [[1, 1], [1, 0], [0, 0]]
    assert labels.predict_proba(rows) == pytest.approx(np.array([[0.9, 0.8], [0.7, 0.1], [0.05, 0.2]]))


def test_version_2_terms_open():
    first = ["Raining, wet", "Poles; Boots", 10, 2, "2024-06-01 08:00", "2024-06-02 09:00", "05:10", "20 min"]
    second = ["rain, then dry", "boots", 10, 0, "2024-06-03", "2024-06-04", "05:10", "2 h"]
    rows = pd.DataFrame([first, second], columns=["note", "gear", "km", "hours", "start", "end", "sunrise", "rest"])
    assert load_model(FIXTURES / "v2_terms.json").predict(rows).tolist() == [[1] * 4, [0] * 4]


@pytest.mark.parametrize("learner", [RuleListClassifier, SeCoClassifier])
def test_of_the_users_texts_a_file_holds_only_keywords_and_tested_lists(tmp_path, learner):
    rng = np.random.default_rng(0)
    topics, filler = rng.choice(["refund", "parcel", "login"], 300), ["secretalpha", "secretbeta", "secretgamma", "the"]
    messages = [" ".join(rng.permutation([topic, *rng.choice(filler, 7)])) for topic in topics]
    tags = [", ".join(rng.choice(filler, rng.integers(1, 4), replace=False)) for _ in topics]
    model = learner().fit(pd.DataFrame({"message": messages, "tags": tags}), topics == "refund")
    model.save(tmp_path / "model.json")
    content = (tmp_path / "model.json").read_text()
    assert [column.kind for column in model.model_.columns] == ["words", "list"]
    assert "refund" in content and "secret" not in content


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a model file"),
        (b"km,steep\n1,0\n", "not a model file"),
        (b"\x80\x04\x95", "not a model file"),
        (b'{"x":' + b"[" * 100_000, "not a model file"),
        (b'{"format": "other", "version": 1}', "not a model file"),
        (RULES[:400], "damaged"),
        (RULES.replace(b'"version": 1', b'"version": 3, "more": 1'), "newer"),
        (RULES.replace(b'"stops"', b'"stop"'), "damaged.*stop"),
        (RULES.replace(b'"column": "km"', b'"column": "miles"'), "Rule 1: it tests the unknown column 'miles'"),
        (RULES.replace(b'["muddy", 1]', b'["wet", 1]'), "Rule 2: it sets the unknown label 'wet'"),
        (RULES.replace(b'["road"]', b'["lane"]'), "has no category 'lane'"),
        (RULES.replace(b"[[3, 0]]", b"[[3, 0], [1, 1]]"), "one pair of counts"),
        (TERMS.replace(b'"rain*"', b'"*"'), r"Rule 1: '\*' has no letter or digit"),
        (TERMS.replace(b'["dry"]', b"[]"), "damaged.*length >= 1"),
        (TERMS.replace(b'"includes"', b'"mentions"'), "Rule 2: its test does not suit the list column 'gear'"),
        (TERMS.replace(b'"at_least": 2', b'"at_least": 0'), "damaged.*at_least"),
        (TERMS.replace(b'"weekday", "name": "start"', b'"weekday", "name": "km"'), "'km' is not a date"),
        (TERMS.replace(b'"Sat"', b'"Jan"'), "'weekday of start' has no category 'Jan'"),
        (TERMS.replace(b'"right": "hours"', b'"right": "note"'), "Rule 3: km / note needs two numbers"),
        (TERMS.replace(b'"operator": "-"', b'"operator": "*"'), "can only be subtracted"),
        (TERMS.replace(b'1800.0, "kind": "duration"', b"1800.0"), "does not suit the duration column 'rest'"),
        (TERMS.replace(b"21600.0", b"90000.0"), "outside the day"),
        (TERMS.replace(b'"words"', b'"words", "values": ["x"]'), "'note' cannot have categories"),
    ],
    ids=count(),
)
def test_bad_files_get_a_clear_message(content, message):
    with pytest.raises(InputError, match=message):
        decode_run(content)


def test_an_absent_file(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        load_run(tmp_path / "absent.json")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ["v1_rules", "v1_net", "v2_tiers", "v2_classes", "v2_labels", "v2_terms"])
def test_a_fuzzed_file_is_refused_or_works(name):
    original, rng, opened = (FIXTURES / f"{name}.json").read_bytes(), random.Random(0), 0
    garbled = (damaged(original, [bytes([rng.randrange(256)])], rng) for _ in range(150))
    for content in chain(mutants(original, 400, rng), garbled):
        try:
            run = decode_run(content)
        except InputError:
            continue
        opened += 1
        model = run.model
        values = [0.0 if c.is_ordered or (c.values and c.kind == "nominal") else np.nan for c in model.columns]
        texts = {c.name: Texts(c.kind, [""]) for c in model.columns if c.holds_text}
        table = Table(model.columns, np.array([values]), texts)
        assert model.predict(table).shape == model.scores(table).shape == (1, len(model.labels))
        assert encode_run(decode_run(encode_run(run))) == encode_run(run)
        if isinstance(model, DecisionList):
            why_not(model, table, 0, model.labels[0])
            assert all(FORMATS[name].render(run) for name in FORMATS.keys() - {"html", "sql"}) and rules_html(model)
            with suppress(InputError):  # SQL cannot have every name
                assert FORMATS["sql"].render(run)
            examples = Examples(table, model.labels, np.eye(1, len(model.labels), dtype=np.uint8), model.exclusive)
            why_no_rule(model, run.settings, examples)
            most_important(model.counted(examples), examples)
        for cost in (None, 0.001, 1000.0) * run.can_recut:
            assert decode_run(encode_run(run.recut(CompactSettings(miss_cost=cost)))).model.scores(table).min() >= 0
    assert 20 < opened / DEPTH < 400
