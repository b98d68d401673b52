from pathlib import Path

import pytest
from msgspec.structs import replace

from mlrule_gui import RuleListClassifier, load_dataset, load_model
from mlrule_gui.errors import InputError
from mlrule_gui.export.model_file import load_run, save_run


def test_the_command_and_the_api_learn_the_same_list_around_a_pinned_rule(mlrule):
    mlrule("learn tickets.csv --labels urgent,billing -o first.json")
    run = load_run("first.json")
    own = replace(run.model.rules[1], name="Ours", pinned=True)
    save_run(replace(run, model=run.model.with_rule(1, own)), "pinned.json")
    mlrule("learn tickets.csv --keep pinned.json -o second.json")
    kept = [rule for rule in load_run("second.json").model.rules if rule.pinned]
    assert [(str(rule), rule.name) for rule in kept] == [(str(own), "Ours")]
    data = load_dataset("tickets.csv", labels=["urgent", "billing"])
    for keep in (load_model("pinned.json"), [own]):
        RuleListClassifier().fit(data, keep=keep).save("api.json")
        assert Path("api.json").read_bytes() == Path("second.json").read_bytes()
    with pytest.raises(InputError, match="keep takes a fitted rule list"):
        RuleListClassifier().fit(data, keep="pinned.json")
    assert "is an input" in mlrule("learn tickets.csv --keep pinned.json -o pinned.json", 2).err
    assert "does not suit" in mlrule("learn tickets.csv --labels spam --keep pinned.json", 2).err


def test_a_new_cost_leaves_kept_rules_as_they_are(mlrule):
    data = load_dataset("tickets.csv", labels=["urgent"])
    model = RuleListClassifier().fit(data, keep=RuleListClassifier().fit(data).rules_[:1])
    assert model.rules_ == model.set_params(miss_cost=0.001).rules_


def test_cells_that_the_model_read_as_missing_stay_so(mlrule):
    rows = [f"{k // 10:02}:{k % 10:02},{int(k >= 120)}" for k in range(240)]
    Path("shifts.csv").write_text("\n".join(["start,late", *rows, "all day,0"]))
    Path("rules.txt").write_text("if start >= 12:00 then late")
    mlrule("import rules.txt --data shifts.csv -o own.json")
    assert "counts as missing" in mlrule("learn shifts.csv --keep own.json").err


def test_the_rows_are_read_as_the_model_s_were(mlrule):
    tags = ["Glass, china", "Toys, Books", "Books"]
    rows = [f'{k // 2},{"aA"[k // 2 % 2]},"{tags[k // 2 % 2 + k % 2]}"' for k in range(80)]
    Path("shop.csv").write_text("\n".join(["order,grade,tags", *rows]))
    Path("other.csv").write_text("\n".join(["Orders", "", "order,grade,tags", *rows]))
    options = {"match_case": True, "whole_tags": ["Glass, china"], "merge_by": "", "tag_separator": ","}
    RuleListClassifier().fit(load_dataset("shop.csv", tags="tags", **options)).save("first.json")
    mlrule("learn other.csv --keep first.json -o second.json")
    assert load_run("second.json").read_options == replace(load_run("first.json").read_options, header_row=3)
