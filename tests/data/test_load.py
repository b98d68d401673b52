import pickle

import pytest

from mlrule_gui import InputError, load_dataset
from mlrule_gui.data.formats import delimited
from mlrule_gui.data.formats.arff import Arff
from mlrule_gui.data.formats.source import Source
from mlrule_gui.data.load import LabelsNeeded, Stopped, preview, read, test_file_beside
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine import limits
from mlrule_gui.engine.learning import Control
from tests.data.files import LABELS, TICKETS, contents, csv_text


def test_without_labels_the_candidates_are_listed(write):
    path = write(csv_text())
    with pytest.raises(LabelsNeeded, match=r"`labels`.*`tags`.*`target`.*'urgent', 'billing'") as caught:
        load_dataset(path)
    assert pickle.loads(pickle.dumps(caught.value)).candidates.labels == ("urgent", "billing")
    assert read(path, need_labels=False).truth.shape == load_dataset(path, labels=[]).truth.shape == (4, 0)


def test_the_filled_options_give_the_same_data(write):
    path = write("Title\n" + csv_text(separator=";").replace(".", ","))
    data = load_dataset(path, labels=LABELS)
    again = read(path, data.read_options)
    assert (data.read_options.separator, data.read_options.decimal, data.read_options.header_row) == (";", ",", 2)
    assert (contents(again), again.read_options) == (TICKETS, data.read_options)


def test_roles(write):
    data = load_dataset(write(csv_text()), labels=LABELS, ids=["amount"], ignore="Opened")
    assert (list(data.table.index), list(data.passed["amount"])) == (["id", "region"], ["1234.5", "12.25", "", "-9.75"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": ["urgnet"]}, "no column 'urgnet', which `labels` names. Did you mean 'urgent'"),
        ({"labels": LABELS, "tags": "region"}, "only one of"),
        ({"labels": LABELS, "ids": ["urgent"]}, "both `labels` and `ids`"),
        ({"labels": LABELS, "kinds": {"region": "numeric"}}, "line 2, column 'region': 'Europe' is not a number"),
        ({"labels": LABELS, "kinds": {"region": "colour"}}, "colour"),
        ({"labels": LABELS, "seperator": ";"}, "seperator"),
        ({"labels": LABELS, "separator": ";;"}, "one character"),
        ({"labels": LABELS, "encoding": "runes"}, "runes"),
        ({"labels": LABELS, "header_row": 0}, "counted from 1"),
        ({"labels": LABELS, "header_row": 99}, "line 99"),
    ],
)
def test_wrong_options(write, options, message):
    with pytest.raises(InputError, match=message):
        load_dataset(write(csv_text()), **options)


def test_no_file(tmp_path):
    for path, message in ((tmp_path / "gone.csv", "no file"), (tmp_path, "is a folder")):
        with pytest.raises(InputError, match=message):
            load_dataset(path)
        assert message in preview(path).problem


def test_reading_can_be_stopped(write):
    control = Control()
    control.stop()
    with pytest.raises(Stopped):
        read(write(csv_text()), ReadOptions(labels=("urgent",)), control)


def test_too_many_rows_are_refused_before_any_is_kept(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 3000)
    monkeypatch.setattr(delimited, "LARGE", 0)
    table, arff = "v,y\n", "@relation r\n@attribute v real\n@attribute y {0,1}\n@data\n"
    for head, name in ((table, "a.csv"), (arff, "a.arff")):
        assert len(load_dataset(write(head + "1,0\n" * 3000, name), labels="y")) == 3000
    monkeypatch.delattr(Source, "store")
    monkeypatch.delattr(Arff, "_row")
    for head, name in ((table, "a.csv"), (arff, "a.arff")):
        with pytest.raises(InputError, match="rows, and the limit is 3,000"):
            load_dataset(write(head + "1,0\n" * 5000, name), labels="y")


@pytest.mark.parametrize(
    ("limit", "what"), [("MAX_FEATURES", "features"), ("MAX_LABELS", "labels"), ("MAX_VALUES", "stored")]
)
def test_the_other_limits(write, monkeypatch, limit, what):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match=what):
        load_dataset(write(csv_text()), tags="region")


def test_the_test_file_is_found(write):
    train, test = write("", "a-train.csv"), write("", "a-test.csv")
    assert test_file_beside(train) == test
    write("", "contest.csv")
    assert test_file_beside(test) is test_file_beside(write("", "contrain.csv")) is None
