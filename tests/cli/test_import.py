from pathlib import Path

import pandas as pd
import pytest

from mlrule_gui import InputError, import_rules, load_dataset, load_model
from mlrule_gui.export.model_file import load_run


@pytest.fixture
def rows(mlrule):
    age = pd.Series([*range(10, 70)] * 2)
    labels = {"new": age < 30, "late": age > 50, "never": age < 0}
    kind, tags = (labels["new"].map(names) for names in ({True: "young", False: "old"}, {True: "x;y", False: ""}))
    pd.DataFrame({"age": age, **labels, "kind": kind, "tags": tags}).to_csv("rows.csv", index=False)


@pytest.mark.parametrize(
    "roles",
    ["--labels new,late", "--labels new,late,never", "--target kind", "--tags tags"],
)
def test_an_export_reads_back_with_no_option_for_the_labels(mlrule, rows, roles):
    others = ",".join(name for name in ("new", "late", "kind", "tags", "never") if name not in roles)
    mlrule(f"learn rows.csv {roles} --ignore {others} -o learned.json")
    mlrule("export learned.json -o rules.txt")
    assert "imported and counted on 120 rows" in mlrule("import rules.txt --data rows.csv -o imported.json").out
    learned, imported = load_run("learned.json"), load_run("imported.json")
    assert (imported.model.labels, imported.model.exclusive) == (learned.model.labels, learned.model.exclusive)
    said = [[(rule.body, rule.head, rule.counts) for rule in run.model.rules] for run in (learned, imported)]
    assert said[0] == said[1] != [] and all(rule.rates for rule in imported.model.rules)
    assert (learned.origin, imported.origin) == ("learned", "written")
    assert mlrule("export imported.json").out == Path("rules.txt").read_text("utf-8")
    assert (
        "learned from"
        not in (mlrule("evaluate imported.json rows.csv").out + mlrule("export imported.json -f html").out).lower()
    )


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("if age < 30 then New = yes\r\n", ("new",)),
        ("if age < 30 then kind = young", ("old", "young")),
        ("SELECT CASE WHEN age < 30 THEN 'young' ELSE 'old' END AS kind FROM t", ("old", "young")),
    ],
)
def test_typed_rules_name_their_labels(mlrule, rows, text, labels):
    Path("rules.txt").write_text(text, "utf-16")
    printed = mlrule("import rules.txt --data rows.csv -o model.json")
    assert load_model("model.json").labels_ == labels
    assert ("no class to 80 rows" in printed.err) == ("kind =" in text)


def test_a_fault_is_shown_in_place_and_nothing_is_written(mlrule, rows):
    Path("rules.txt").write_text("# ours\nIF agee > 3 THEN late\n")
    assert mlrule("import rules.txt --data rows.csv --labels late -o model.json", 2).err.splitlines()[-3:] == [
        "Error: rules.txt: Line 2, column 4: There is no column 'agee'. Did you mean 'age'?",
        "  IF agee > 3 THEN late",
        "     ^^^^",
    ]
    assert not Path("model.json").exists()
    assert "Cannot read absent.txt" in mlrule("import absent.txt --data rows.csv", 2).err


def test_from_python(rows):
    data = load_dataset("rows.csv", labels=["late"])
    Path("rules.sql").write_text("CASE WHEN age > 50 THEN 1 ELSE 0 END")
    assert import_rules("rules.sql", data).score(data) == 1
    X = pd.DataFrame({"age": [20, 40, 60]})
    assert import_rules("if age > 50 then 7 else 3", X, [3, 3, 7]).predict(X).tolist() == [3, 3, 7]
    with pytest.raises(InputError, match="Line 1, column 4"):
        import_rules("if size > 1 then late", data)


def test_classes_that_json_cannot_hold_are_saved_by_name(tmp_path):
    X = pd.DataFrame({"age": [20, 40, 60]})
    y = pd.cut(X["age"], [0, 50, 100])
    model = import_rules('if age > 50 then "(50, 100]" else "(0, 50]"', X, y)
    assert model.predict(X).tolist() == y.tolist()
    model.save(tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").predict(X).tolist() == list(map(str, y))


@pytest.mark.parametrize("format", ["csv", "html"])
def test_an_export_on_rows_without_labels_keeps_the_training_figures(mlrule, rows, format):
    Path("rules.txt").write_text("if age > 50 then late")
    Path("bare.csv").write_text("age\n20\n60\n")
    mlrule("import rules.txt --data rows.csv --labels late -o model.json")
    printed = mlrule(f"export model.json -f {format} --data bare.csv")
    assert "no row with known labels" in printed.err
    assert printed.out == mlrule(f"export model.json -f {format}").out
