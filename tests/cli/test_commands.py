import json
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from mlrule_gui import load_model
from mlrule_gui.data.samples import SAMPLES
from mlrule_gui.engine import filling, learners
from mlrule_gui.export.formats import FORMATS

LABELS = "--labels urgent,billing,technical,escalate,spam"


@pytest.fixture
def learned(mlrule):
    return mlrule(f"learn tickets.csv {LABELS} --holdout 0.25 -o model.json")


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "mlrule_gui.cli", "learn", "--help"], capture_output=True, text=True
    )
    assert "--no-stopping-rules" in done.stdout and "typer" in done.stderr
    assert not any(f" {name}" in done.stderr for name in ("numpy", "pandas", "sklearn", "pyarrow", "matplotlib"))


def test_info(mlrule):
    facts, frame = (
        json.loads(mlrule(f"info tickets.csv {LABELS} --json --ignore links").out),
        pd.read_csv("tickets.csv"),
    )
    assert (
        facts["rows"] == len(frame)
        and not {"links", "ticket id"} & set(facts["features"])
        and "plan" in facts["features"]
    )
    assert f"{facts['labels']['spam']}" in mlrule(f"info tickets.csv {LABELS}").out.splitlines()[-1]


def test_learn_says_which_rows_it_used(mlrule, learned):
    assert "1. IF " in learned.out and "600 training rows  200 held-out rows" in learned.out
    assert "learned from 800 rows" in mlrule(f"learn tickets.csv {LABELS} --learner seco --max-rules 2").out
    assert "800 rows of tickets.csv" in mlrule(f"learn tickets.csv {LABELS} --test tickets.csv --max-rules NONE").out


def test_evaluate_tells_training_rows_apart(mlrule, learned):
    assert "learned from 600 of them" in mlrule("evaluate model.json tickets.csv").out
    scores = json.loads(mlrule("evaluate model.json tickets.csv --held-out --json").out)
    assert all(0 <= value <= 1 for value in scores.values()) and f"{scores['micro_f1']:.4f}" in learned.out
    pd.read_csv("tickets.csv")[1:].to_csv("fewer.csv", index=False)
    assert "not learned from a part" in mlrule("evaluate model.json fewer.csv --held-out", 2).err
    assert "Scored on 200 held-out rows" in mlrule("export model.json -f html --data tickets.csv").out


def test_next_months_file_in_the_cli_and_in_a_database(mlrule, learned):
    frame = pd.read_csv("tickets.csv").drop(columns=LABELS[9:].split(",")).iloc[:, ::-1].assign(office="north")
    frame.loc[:2, "plan"] = "gold"
    frame.loc[3:99, "topic"] = frame["topic"].str.upper()
    frame.to_csv("next.csv", sep=";", index=False)
    assert "'gold'" in mlrule("predict model.json next.csv -o out.csv --explain").err
    assert "agrees with the model" in mlrule("export model.json -o rules.sql --table next --data next.csv").err
    database, out = sqlite3.connect(":memory:"), pd.read_csv("out.csv")
    frame.to_sql("next", database, index=False)
    answers = pd.read_sql(Path("rules.sql").read_text(encoding="utf-8"), database)
    assert list(out)[:4] == ["message", "ticket id", "office", "urgent"]
    assert out["deciding rules"].str.contains(": rule").any()
    assert (answers.iloc[:, -5:].to_numpy() == out.iloc[:, 3:8].to_numpy()).all()
    assert "no row with known labels" in mlrule("evaluate model.json next.csv", 2).err


def test_every_format_is_printed_as_the_api_gives_it(mlrule, learned):
    for format in FORMATS:
        assert mlrule(f"export model.json --format {format}").out == load_model("model.json").export(format)


def test_explain(mlrule, learned):
    walk = mlrule("explain model.json tickets.csv --row 3 --why-not billing").out
    assert "Row 3, ticket id T-1003" in walk and "it needs" in walk and " billing." in walk.splitlines()[-1]
    assert mlrule("explain model.json tickets.csv --id T-1003 --why-not billing").out == walk


def test_explain_names_the_rows_that_share_an_id(mlrule):
    lines = [f"C{k // 3},{k % 7},{int(k % 7 > 3)}" for k in range(90)]
    Path("visits.csv").write_text("\n".join(["customer,wait,late", *lines]))
    mlrule("learn visits.csv --labels late --group customer --learner br -o model.json")
    assert "3 rows have the id 'C1': rows 4, 5, 6." in mlrule("explain model.json visits.csv --id C1", 2).err


def test_a_net_predicts_but_has_no_rules(mlrule):
    mlrule("learn tickets.csv --target topic --learner neural --scaling 4 --epochs 2 -o net.json")
    assert len(mlrule("predict net.json tickets.csv").out.splitlines()) == 801
    assert "has no rules" in mlrule("export net.json", 2).err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("info absent.csv", "absent.csv"),
        ("learn tickets.csv", "--labels"),
        ("learn tickets.csv --labels urgnt", "Did you mean 'urgent'"),
        (f"learn tickets.csv {LABELS} --beta 1", "has no --beta. It belongs to --learner seco or br or powerset"),
        (f"learn tickets.csv {LABELS} --learner sec", "Did you mean 'seco'"),
        (f"learn tickets.csv {LABELS} --max-rules many", "--max-rules cannot be 'many'"),
        (f"learn tickets.csv {LABELS} --learner seco --beta nan", "--beta cannot be"),
        (f"learn tickets.csv {LABELS} --holdout 25", "a share below 1"),
        (f"learn tickets.csv {LABELS} --holdout 0.2 --test tickets.csv", "not both"),
        (f"learn tickets.csv {LABELS} --kind plan", "COLUMN=numeric"),
        (f"learn tickets.csv {LABELS} --decimal x", "decimal"),
        (f"learn tickets.csv {LABELS} -o ./tickets.csv", "is an input"),
        (f"learn tickets.csv {LABELS} -o absent/model.json", "does not exist"),
        ("predict tickets.csv model.json", "not a model file"),
        ("predict model.json tickets.csv -o model.json", "is an input"),
        ("explain model.json tickets.csv", "Name one row"),
        ("explain model.json tickets.csv --row 801", "no row 801"),
        ("explain model.json tickets.csv --id T-0", "No rows have the id"),
        ("export model.json -f pdf", "no format 'pdf'"),
        ("export model.json -f sql --dialect oracle", "no dialect 'oracle'"),
    ],
)
def test_bad_input_gets_one_message(mlrule, line, message):
    if "model.json" in line.split():
        mlrule(f"learn tickets.csv {LABELS} --learner br --max-rules 1 -o model.json")
    printed = mlrule(line, status=2)
    assert not printed.out and message in printed.err and printed.err.count("Error: ") == 1
    assert Path("tickets.csv").read_bytes() == SAMPLES[0].path.read_bytes()


def test_names_cannot_send_terminal_codes(mlrule):
    Path("odd.csv").write_text("\x1b[2Jsize,tags\n" + "1,[red]\x1b[31m\n9,\n" * 5)
    for line in ("info odd.csv --tags tags", "learn odd.csv --tags tags"):
        printed = mlrule(line)
        assert "[red]" in printed.out and "\x1b" not in printed.out + printed.err


def test_ctrl_c_keeps_the_rules_so_far(mlrule, monkeypatch):
    learn = learners.learn

    def interrupted(examples, settings, control):
        for progress in learn(examples, settings, control):
            if len(progress.model.rules) == 2 and not control.stopped:
                signal.raise_signal(signal.SIGINT)
                while not control.stopped:
                    time.sleep(0.01)
            yield progress

    monkeypatch.setattr(filling, "learn", interrupted)
    assert "stopped early" in mlrule(f"learn tickets.csv {LABELS} --learner seco -o model.json", status=130).out
    assert len(load_model("model.json").rules_) == 2 and load_model("model.json").run_.stopped_early


def test_ctrl_c_before_the_first_rule_spares_the_old_model(mlrule, learned, monkeypatch):
    learn, before = learners.learn, Path("model.json").read_bytes()

    def interrupted(examples, settings, control):
        control.stop()
        return learn(examples, settings, control)

    monkeypatch.setattr(filling, "learn", interrupted)
    assert "nothing is saved" in mlrule(f"learn tickets.csv {LABELS} --learner seco -o model.json", status=130).err
    assert Path("model.json").read_bytes() == before


def test_an_option_that_takes_names_may_be_repeated(mlrule):
    line = "info tickets.csv --json --labels urgent,spam --labels billing --ignore technical --ignore escalate"
    found = json.loads(mlrule(line).out)
    assert list(found["labels"]) == ["urgent", "billing", "spam"]
    assert not {"technical", "escalate"} & set(found["features"])


def test_forbidding_an_unused_column_is_no_error(mlrule):
    mlrule(f"learn tickets.csv {LABELS} --ignore plan --forbid plan --forbid Topic --forbid links -o model.json")
    assert load_model("model.json").forbid == ("topic", "links")


def test_testing_on_the_training_rows_is_pointed_out(mlrule):
    assert "are the training rows" in mlrule(f"learn tickets.csv {LABELS} --learner br --test tickets.csv").err


def test_rules_are_not_written_as_a_false_workbook(mlrule, learned):
    assert "cannot be written as .xlsx" in mlrule("export model.json -o rules.xlsx", 2).err
    assert not Path("rules.xlsx").exists()


def test_a_doubtful_date_names_both_flags(mlrule):
    Path("dates.csv").write_text("day,y\n01/02/2024,1\n03/04/2024,0\n")
    assert "Give --day-first or --no-day-first." in mlrule("info dates.csv --labels y", 2).err


def test_learners_may_be_separated_by_spaces(mlrule):
    lines = mlrule(f"compare tickets.csv {LABELS} --learners trivial br:max-rules=3 --folds 2 -j 1").out.splitlines()
    assert {"trivial", "br:max-rules=3"} <= {line.split(" ")[0] for line in lines}


def test_json_keeps_the_keys_of_measures_that_say_nothing(mlrule):
    mlrule("learn tickets.csv --labels urgent -o model.json")
    scores = json.loads(mlrule("evaluate model.json tickets.csv --json").out)
    assert scores["average_precision"] is None and scores["micro_f1"] > 0


def test_a_class_that_the_model_never_met_counts_as_wrong(mlrule):
    Path("old.csv").write_text("x,kind\n" + "1,a\n2,b\n" * 5)
    Path("new.csv").write_text("x,kind\n1,a\n2,b\n2,c\n2,c\n2,?\n")
    mlrule("learn old.csv --target kind --learner powerset -o model.json")
    assert json.loads(mlrule("evaluate model.json new.csv --json").out)["subset_accuracy"] == 0.5
    model = load_model("model.json")
    assert model.score(model.read("new.csv")) == 0.5


def test_unreadable_labels_do_not_stand_in_the_way_of_predicting(mlrule, learned):
    pd.read_csv("tickets.csv").assign(urgent="maybe").to_csv("new.csv", index=False)
    plain, labelled = (mlrule(f"predict model.json {name}.csv").out.splitlines() for name in ("new", "tickets"))
    assert plain == [line.rsplit(",", 5)[0] for line in labelled]  # all but the true labels
    assert "line 2, column 'urgent': 'maybe'" in mlrule("evaluate model.json new.csv", 2).err


def test_midpoints_are_printed_short_and_saved_whole(mlrule):
    Path("cut.csv").write_text("x,y\n" + "0.1,0\n0.2,1\n" * 5)
    assert "0.15000" not in mlrule("learn cut.csv --labels y --learner br -o model.json").out
    assert "0.15000000000000002" in mlrule("export model.json").out


def test_a_saved_model_remembers_its_percentages(mlrule):
    Path("rates.csv").write_text("rate,high\n" + "".join(f"{rate}%,{int(rate > 30)}\n" for rate in range(60)))
    Path("next.csv").write_text("rate\n15\n")
    mlrule("learn rates.csv --labels high -o model.json")
    assert "from percentages" in mlrule("predict model.json next.csv", 2).err
    for language in ("python", "sql"):
        assert "0.15 for 15%" in mlrule(f"export model.json --format {language}").out


def test_predicting_imports_no_library_that_it_does_not_need(learned):
    command = [sys.executable, "-X", "importtime", "-m", "mlrule_gui.cli", "predict", "model.json", "tickets.csv"]
    imported = subprocess.run([*command, "--explain", "-o", "out.xlsx"], capture_output=True, text=True, check=True)
    assert "pyarrow" in imported.stderr
    assert not [name for name in ("pandas.core", "numba", "sklearn", "matplotlib") if f" {name}" in imported.stderr]
