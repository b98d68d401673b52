import csv
import os
import signal
import subprocess
import sys

import pytest

from mlrule_gui.cli import main


@pytest.fixture
def mlrule(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, step in (("one.csv", 1), ("two.csv", 3)):
        rows = (f"{x},{'ab'[x % 2]},{int(x > 20)},{1 - x % 2}\n" for x in range(0, 40 * step, step))
        (tmp_path / name).write_text("size,kind,big,even\n" + "".join(rows))

    def run(line, labels="big,even"):
        with pytest.raises(SystemExit) as ended:
            main(["compare", "--labels", labels, "--folds", "4", "--jobs", "1", *line.split()])
        return ended.value.code, *capsys.readouterr()

    return run


def test_it_prints_and_saves_tables_for_each_data_set(mlrule, tmp_path):
    net = "neural:scaling=2:cooling=false"
    status, out, _ = mlrule(
        f"one.csv two.csv --learners Trivial,tree,{net} --csv s.csv --folds-csv f.csv --latex t.tex"
    )
    assert status == 0
    assert "▲" in out.splitlines()[3] and "Rank sum over all data sets" in out
    summary = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    assert [row["learner"] for row in summary] == ["Trivial", "tree", net] * 2
    assert float(summary[1]["micro_f1"]) > 0.9
    assert len((tmp_path / "f.csv").read_text().splitlines()) == 1 + 2 * 3 * 4
    assert r"\toprule" in (tmp_path / "t.tex").read_text(encoding="utf-8")


def test_all_measures_go_down_the_page(mlrule):
    _, out, _ = mlrule("one.csv --learners tree --measures all")
    assert sum("±" in line for line in out.splitlines()) == 16 + 1


def test_a_failure_is_named_and_the_rest_is_kept(mlrule):
    status, out, err = mlrule("one.csv --learners tree,neural:loss=bpmll", labels="big")
    assert status == 1 and "failed" in out and "±" in out
    assert "neural:loss=bpmll failed on 4 folds of one: BP-MLL" in err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--learners forrest", "Did you mean 'forest'?"),
        ("--learners neural:epoch=3", "Did you mean 'epochs'?"),
        ("--learners neural:epochs=0", "a whole number from 1"),
        ("--learners tree:depth=3", "takes no settings"),
        ("--measures micro", "no measure 'micro'"),
        ("--folds 41", "too few for 41 folds"),
        ("--csv one.csv", "would be overwritten"),
        ("--csv x --latex x", "a file of their own"),
    ],
)
def test_bad_input_gets_one_message(mlrule, options, message):
    status, out, err = mlrule(f"one.csv {options}")
    assert (status, out) == (2, "") and message in err


def test_one_label_is_scored_without_multi_label_terms(mlrule, tmp_path):
    _, out, _ = mlrule("one.csv --learners tree --measures all --csv s.csv --latex t.tex", labels="big")
    titles = [line.split("  ")[0] for line in out.splitlines() if "±" in line][:-1]
    assert titles == ["Precision", "Recall", "F1", "Lift", "Accuracy", "ROC AUC"]
    assert ["Rank", "sum", "6"] in [line.split() for line in out.splitlines()]
    assert "Precision & Recall & F1 & Lift" in (tmp_path / "t.tex").read_text(encoding="utf-8")
    (summary,) = csv.DictReader((tmp_path / "s.csv").read_text().splitlines())
    assert summary["micro_f1"] == summary["positive_f1"] and float(summary["lift"]) > 1.5


@pytest.mark.skipif(not hasattr(os, "killpg"), reason="needs signals")
def test_ctrl_c_ends_the_workers_quietly(mlrule):
    line = "compare one.csv --labels big --learners forest --repeats 10000 --jobs 2"
    pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
    command = [sys.executable, "-m", "mlrule_gui.cli", *line.split()]
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        try:
            next(note for note in process.stderr if " fits" in note and " 0 of" not in note)
            os.killpg(process.pid, signal.SIGINT)
            printed, notes = process.communicate(timeout=60)  # the workers hold the pipes too
        finally:
            process.kill()
    assert process.returncode == 130 and "fits have finished" in printed
    assert notes == "Stopped; the finished folds are kept.\n"


@pytest.mark.parametrize(("rows", "folds"), [(4999, 10), (5000, 5)])
def test_a_large_table_gets_fewer_folds_by_default(tmp_path, capsys, rows, folds):
    (tmp_path / "rows.csv").write_text("size,big\n" + "".join(f"{x / 7},{x % 2}\n" for x in range(rows)))
    with pytest.raises(SystemExit):
        main(["compare", str(tmp_path / "rows.csv"), "--labels", "big", "--learners", "trivial", "--jobs", "1"])
    assert f"of {folds} stratified folds" in capsys.readouterr().out
