import json
from pathlib import Path

import pytest

from mlrule_gui import load_dataset, load_model

ROLES = {"labels": ["leaves"], "ids": ["id", "age"], "ignore": ["sex"]}


@pytest.fixture
def people(mlrule):
    """The rule `months ≤ 20` is right for men, and misses women who leave later."""
    lines = [
        f"P{n},{'fm'[n % 2]},{20 + n * 7 % 800 / 20},{n % 61},{int(n % 61 <= 20 or (n % 2 == 0 and n % 7 == 0))}"
        for n in range(800)
    ]
    Path("people.csv").write_text("\n".join(["id,sex,age,months,leaves", *lines]))
    mlrule("learn people.csv --labels leaves --ids id --ids age --ignore sex --holdout 0.25 -o m.json")


def test_the_cli_and_the_api_score_by_an_ignored_column_of_the_held_out_rows(mlrule, people):
    every, women, men = json.loads(mlrule("evaluate m.json people.csv --by SEX --held-out --json").out)
    assert every["rows"] == women["rows"] + men["rows"] < 220
    assert men["recall"] == 1 and women["recall_low"] < women["recall"] < 0.95
    frame = load_model("m.json").evaluate_by(load_dataset("people.csv", **ROLES).split()[1], "sex")
    assert frame.reset_index().to_dict("records") == [every, women, men]


def test_an_id_of_numbers_gives_ranges_and_a_wrong_name_is_explained(mlrule, people):
    printed = mlrule("evaluate m.json people.csv --by age").out
    assert "Scores for 'leaves' by 'age'" in printed and "over 28 to " in printed and "small" not in printed
    assert "* A small group" in mlrule("evaluate m.json people.csv --by id").out
    assert "Did you mean 'months'" in mlrule("evaluate m.json people.csv --by month", 2).err
    assert "holds the labels" in mlrule("evaluate m.json people.csv --by leaves", 2).err


def test_predict_filters_by_an_ignored_column_and_ranks(mlrule, people):
    printed = mlrule("predict m.json people.csv --where sex=m --top 3 --scores")
    header, *lines = (line.split(",") for line in printed.out.splitlines())
    assert header[2:4] == ["leaves", "score leaves"] and [line[0] for line in lines] == ["P1", "P3", "P5"]
    assert "the first 3 in the file are taken" in printed.err
    header, *lines = (line.split(",") for line in mlrule("predict m.json people.csv --doubted").out.splitlines())
    assert lines and {(int(line[0][1:]) % 14, line[header.index("suggestion")]) for line in lines} == {
        (0, "remove leaves")
    }
    assert "There is no column 'sax'" in mlrule("predict m.json people.csv --where sax=m", 2).err
