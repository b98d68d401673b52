import runpy

import pytest

from mlrule_gui import RuleListClassifier, SeCoClassifier
from mlrule_gui.data.load import preview, read
from mlrule_gui.data.samples import SAMPLES
from mlrule_gui.engine.conditions import LabelIs, Mentions, Threshold

each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.title)


def test_the_files_are_what_the_script_writes(tmp_path):
    runpy.run_path(str(SAMPLES[0].path.with_name("make.py")))["write_all"](tmp_path)
    for sample in SAMPLES:
        assert (tmp_path / sample.path.name).read_text("utf-8") == sample.path.read_text("utf-8")


@each_sample
def test_a_sample_is_as_described(sample):
    data = read(sample.path, sample.read_options)
    assert f"{len(data.examples):,} made-up rows" in sample.description
    assert len(data.read_options.ids) == len(data.passed.keys() - data.table.texts.keys()) == 1
    assert preview(sample.path).proposal.label_columns == sample.read_options.label_columns


@pytest.mark.parametrize("sample", SAMPLES[:3], ids=lambda sample: sample.title)
def test_a_sample_shows_heads_label_conditions_and_stops(sample):
    data = read(sample.path, sample.read_options).split()[0]
    rules = SeCoClassifier(heuristic="precision").fit(data.X, data.Y).rules_
    assert any(len(rule.head) > 1 for rule in rules)
    assert any(isinstance(test, LabelIs) for rule in rules for test in rule.body)
    assert any(rule.stops for rule in rules)
    assert any(len(rule.head) > 1 for rule in RuleListClassifier().fit(data.X, data.Y).rules_)


def test_the_tickets_show_keyword_rules_beside_rules_on_columns():
    rules = RuleListClassifier().fit(read(SAMPLES[0].path, SAMPLES[0].read_options).split()[0]).rules_
    by_words = {label for rule in rules for label, _ in rule.head if any(isinstance(t, Mentions) for t in rule.body)}
    assert {"billing", "technical"} <= by_words
    assert any(isinstance(test, Threshold) for rule in rules for test in rule.body)
