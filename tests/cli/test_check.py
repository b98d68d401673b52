import json
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from mlrule_gui import load_model
from mlrule_gui.export.model_file import save_run
from tests.drifting import write_rows


@pytest.fixture
def learned(mlrule):
    write_rows("old.csv", 0)
    write_rows("same.csv", 1)
    write_rows("moved.csv", 2, age=75)
    mlrule("learn old.csv --labels y --holdout 0.25 -o m.json")


def checked(mlrule, rest):
    return json.loads(mlrule(f"check m.json {rest} --json").out)


@pytest.mark.parametrize(("then", "name"), [("", "1,500 training rows"), ("--then old.csv", "500 held-out rows")])
def test_only_the_rule_whose_threshold_moved_is_marked(mlrule, learned, then, name):
    same, moved = (checked(mlrule, f"{file} {then}") for file in ("same.csv", "moved.csv"))
    assert (same["changed"], same["then"]) == (False, name)
    assert [rule["changed"] for rule in same["rules"]] == [False] * len(load_model("m.json").rules_)
    (marked,) = (rule for rule in moved["rules"] if rule["changed"])
    assert "age > 60" in marked["text"]
    assert marked["precision_now"] < 0.8 < 0.9 < marked["precision_then"]


def test_check_prints_a_table_and_the_groups(mlrule, learned):
    out = mlrule("check m.json moved.csv --by plan").out
    assert next(line for line in out.splitlines() if "age > 60" in line).startswith("worse")
    assert "`mlrule update` would make 1 change." in out
    assert "by 'plan'" in out
    assert [group["group"] for group in checked(mlrule, "moved.csv --by plan")["groups"]][1:] != []


def test_without_labels_the_firing_is_compared(mlrule, learned):
    write_rows("bare.csv", 3, keep=lambda frame: frame.drop(columns="y"))
    write_rows("older.csv", 3, keep=lambda frame: frame[frame.age > 40].drop(columns="y"))
    assert not checked(mlrule, "bare.csv")["changed"]
    marked = [rule for rule in checked(mlrule, "older.csv")["rules"] if rule["changed"]]
    assert any("age > 60" in rule["text"] and rule["precision_now"] is None for rule in marked)
    assert "more often" in mlrule("check m.json older.csv").out
    assert "no row with known labels" in mlrule("update m.json bare.csv -o new.json", 2).err
    assert "no row with known labels" in mlrule("check m.json bare.csv --by plan", 2).err


def test_update_changes_one_rule_and_then_holds(mlrule, learned):
    out = mlrule("update m.json moved.csv -o new.json").out
    assert "change age > 60 to age > 75" in out
    old, new = (list(map(str, load_model(name).rules_)) for name in ("m.json", "new.json"))
    assert [rule.replace("age > 60", "age > 75") for rule in old] == new != old
    assert "1 rule written or changed, by hand or by an update." in load_model("new.json").export("html")
    write_rows("later.csv", 4, age=75)
    assert "No rule has changed" in mlrule("check new.json later.csv").out


def test_update_leaves_a_list_that_holds(mlrule, learned, tmp_path):
    assert "The rules stay as they are." in mlrule("update m.json same.csv -o new.json").out
    assert (tmp_path / "new.json").read_bytes() == (tmp_path / "m.json").read_bytes()
    mlrule("update m.json same.csv -o same.csv", 2)


def test_the_api_agrees(mlrule, learned):
    model = load_model("m.json")
    moved = model.read("moved.csv")
    expected = [rule["changed"] for rule in checked(mlrule, "moved.csv")["rules"]]
    for frame in (model.check(moved), model.check(moved.X, moved.Y), model.check(moved, then=model.read("old.csv"))):
        assert frame["changed"].tolist() == [*expected, False]
    assert not model.check(moved.X)["changed"].any()
    updated = model.update(moved)
    assert updated.diff_ in mlrule("update m.json moved.csv").out
    assert updated.score(moved) > model.score(moved) + 0.04


def test_weighted_counts_are_compared_with_their_own_total(mlrule):
    write_rows("old.csv", 0, keep=lambda frame: frame.assign(n=3)[:500])
    write_rows("bare.csv", 1, keep=lambda frame: frame.drop(columns="y")[:300])
    mlrule("learn old.csv --labels y --weight n -o m.json")
    found = checked(mlrule, "bare.csv")
    assert (found["then"], found["changed"]) == ("1,500 counted rows", False)


def test_nothing_has_changed_on_the_training_rows_even_if_a_threshold_could_be_better(mlrule):
    write_rows("old.csv", 0)
    mlrule("learn old.csv --labels y -o m.json")
    Path("m.json").write_text(re.sub(r'("value": ?)60[.0-9]*', r"\g<1>75", Path("m.json").read_text()))
    data, run = load_model("m.json").read("old.csv"), load_model("m.json").run_
    assert any("age > 75" in str(rule) for rule in run.model.rules)
    save_run(replace(run, model=run.model.rated(data.examples)), "m.json")
    assert not checked(mlrule, "old.csv")["changed"]
    assert "stay as they are" in mlrule("update m.json old.csv").out
