import json
from pathlib import Path

import pytest

from tests.dependent_rows import customers, leaky, saved, spells
from tests.float32_rows import write_files


@pytest.mark.parametrize(
    ("make", "options", "wording"),
    [
        (customers, "", "grouped by 'customer id'"),
        (customers, "--split random", "chosen at random"),
        (customers, "--group age", "grouped by 'age'"),
        (spells, "", "the latest by 'day'"),
        (spells, "--time x1", "the latest by 'x1'"),
    ],
)
def test_every_score_says_how_its_rows_were_chosen(mlrule, make, options, wording):
    saved(make(0), Path())
    learned = mlrule(f"learn data.csv --labels flag --holdout 0.3 --split-seed 7 -o m.json {options}").out
    scored = mlrule("evaluate m.json data.csv --held-out").out
    assert wording in learned and wording in scored
    assert f"{scored.split()[2]} held-out rows" in learned
    assert wording.replace("'", "&#39;") in mlrule("export m.json --format html --data data.csv").out
    assert wording in mlrule(f"compare data.csv --labels flag --learners trivial --folds 3 --jobs 1 {options}").out


def test_a_version_1_model_keeps_its_random_split(mlrule):
    saved(customers(0), Path())
    mlrule("learn data.csv --labels flag --holdout 0.25 --split random --split-seed 3 -o m.json")
    expected, file = mlrule("evaluate m.json data.csv --held-out").out, json.loads(Path("m.json").read_text())
    del file["run"]["holdout"], file["run"]["reading"]["split"]
    Path("m.json").write_text(json.dumps(file | {"version": 1}))
    assert mlrule("evaluate m.json data.csv --held-out --split-seed 3").out == expected
    assert "--split-seed" in mlrule("evaluate m.json data.csv --held-out", 2).err


def test_a_leak_is_pointed_out(mlrule):
    saved(leaky(0), Path())
    assert "'reason' alone gives away 'flag'" in mlrule("learn data.csv --labels flag").err
    assert json.loads(mlrule("info data.csv --labels flag --json").out)["leaks"] == {"reason": ["flag"]}
    assert "gives away" not in mlrule("learn data.csv --labels flag --ignore reason").err


@pytest.mark.parametrize("suffix", ["csv", "arff"])
def test_a_model_file_names_no_untested_categories_and_still_finds_its_rows(mlrule, suffix):
    frame = leaky(0)[["tenure", "flag"]].assign(doctor=["Abara", "Brandt", "Chen", "Duval"] * 100)
    attributes = ["tenure real", "flag {0,1}", "doctor {Duval,Chen,Brandt,Abara}"]
    head = "\n@attribute ".join(["@relation r", *attributes]) + "\n@data\n"
    Path(f"data.{suffix}").write_text(head * (suffix == "arff") + frame.to_csv(index=False, header=suffix == "csv"))
    mlrule(f"learn data.{suffix} --labels flag --holdout 0.25 --max-rules 1 --max-conditions 1 -o m.json")
    assert "doctor" in Path("m.json").read_text() and "Brandt" not in Path("m.json").read_text()
    scored = mlrule(f"evaluate m.json data.{suffix} --held-out")
    assert "100 held-out rows" in scored.out and "never met" not in scored.err


def test_a_version_1_model_of_32_bit_floats_finds_its_held_out_rows(mlrule, tmp_path):
    write_files(tmp_path)
    printed = mlrule("evaluate v1_float32.json float32.parquet --held-out --json")
    assert "15 held-out rows" in printed.err and json.loads(printed.out)["subset_accuracy"] == 1
