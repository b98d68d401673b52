import re

import numpy as np
import pandas as pd
import pytest

from mlrule_gui import load_dataset, load_model
from tests.tables import risk_table


@pytest.fixture(autouse=True)
def claims(mlrule):
    risk_table().to_csv("claims.csv", index=False)


@pytest.mark.parametrize(
    ("options", "changed"),
    [
        ("--miss-cost 10 --max-flagged 1.1%", {"miss_cost": 10, "max_flagged": 0.011}),
        ("--miss-cost urgent=10 --miss-cost spam=0.5", {"miss_cost": {"urgent": 10, "spam": 0.5}}),
        ("--max-flagged spam=5% --max-flagged urgent=0.1", {"max_flagged": {"urgent": 0.1, "spam": 0.05}}),
        ("--miss-cost none --min-coverage 20", {"min_coverage": 20}),
    ],
)
def test_values_for_all_labels_or_by_label(mlrule, options, changed):
    mlrule(f"learn tickets.csv --labels urgent,spam -o model.json {options}")
    assert load_model("model.json").run_.settings.changed() == changed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--max-flagged 10", "0.1 or 10%"),
        ("--miss-cost 10%", "--miss-cost cannot be '10%'"),
        ("--miss-cost fraud=", "--miss-cost cannot be {'fraud': ''}"),
        ("--miss-cost 2 --miss-cost fraud=3", "--miss-cost takes one value for all labels"),
        ("--miss-cost Fraud=3", "Did you mean 'fraud'"),
        ("--miss-cost 3 --learner seco", "It belongs to --learner compact"),
    ],
)
def test_a_bad_value_is_named(mlrule, options, message):
    assert message in mlrule(f"learn claims.csv --labels fraud {options}", status=2).err


def test_costs_are_compared(mlrule):
    start = "compare claims.csv --labels fraud --folds 2 -j 1 --measures micro_recall --learners"
    printed = mlrule(f"{start} compact:miss-cost=1000,compact:max-flagged=fraud=0%").out
    assert re.search(r"miss-cost=1000 +(1\.0|100)", printed) and re.search(r"fraud=0% +0\.0", printed)
    assert "It belongs to compact" in mlrule(f"{start} seco:miss-cost=3", status=2).err


@pytest.mark.parametrize("role", ["--labels", "--target"])
def test_a_yes_no_target_is_printed_as_tiers_that_hold_all_rows(mlrule, role):
    printed = mlrule(f"learn claims.csv {role} fraud -o model.json").out
    tiers = re.findall(r"^ *([\d.]+)% +([\d,]+) ", printed, re.M)
    assert printed.startswith("Rate of") and "matters most" in printed
    assert sum(int(rows.replace(",", "")) for _, rows in tiers) == 2000
    chances = load_model("model.json").predict_proba(risk_table())[:, -1]
    assert {rate for rate, _ in tiers} == {f"{100 * chance:.1f}" for chance in chances}
    for row in (chances.argmin(), chances.argmax()):
        assert f"{chances[row]:.1%}" in mlrule(f"explain model.json claims.csv --row {row + 1}").out


def test_an_empty_list_comes_with_its_reason(mlrule):
    printed = mlrule("learn claims.csv --labels fraud --forbid amount,country,age").out
    assert "otherwise not fraud" in printed and "Every feature is forbidden" in printed


def test_the_printout_the_csv_and_the_frame_have_the_same_figures(mlrule):
    printed = mlrule("learn claims.csv --labels fraud -o model.json").out
    model, data = load_model("model.json"), load_dataset("claims.csv", labels=["fraud"])
    frame, columns = model.rules_frame(data), ["precision", "precision_low", "recall", "lift", "cumulative_share"]
    for options in ("", "--data claims.csv"):
        mlrule(f"export model.json -o rules.csv {options}")
        np.testing.assert_allclose(pd.read_csv("rules.csv")[columns], frame[columns])
    np.testing.assert_allclose(model.rules_frame()[columns], frame[columns])
    first = frame.loc[1]
    assert re.search(rf"1 +{first.precision:.0%} +\d+–{first.precision_high:.0%} +{first.recall:.0%} ", printed)
