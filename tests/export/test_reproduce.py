"""The command and the script are run, and must write the bytes that the app's own way of learning gives."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlrule_gui.cli import main
from mlrule_gui.data.load import read
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.learners import LEARNERS, fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.export import reproduce
from mlrule_gui.export.model_file import encode_run
from mlrule_gui.run import Run
from tests.lists import HOSTILE

LABELS = ('it\'s, "late"', "-$HOME")
SETTINGS = {
    "compact": {
        "forbid": ("a=b, c",),
        "max_rules": 4,
        "optimize": "micro-f1",
        "random_state": 7,
        "miss_cost": {LABELS[0]: 3, LABELS[1]: 0.5},
        "max_flagged": 1 / 3,
    },
    "seco": {"beta": 1, "stopping_rules": False, "max_partial": 1e-05, "heads": "single"},
    "br": {"heuristic": "precision"},
    "powerset": {},
    "neural": {"scaling": 4, "epochs": 3, "hidden_units": 2},
}


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    size = rng.normal(size=60).round(2)
    cells = {
        "ref": [f"r{k}" for k in range(60)],
        "size": size,
        "a=b, c": rng.choice(["x", "y"], 60),
        "day": "13.02.2024",
    }
    frame = pd.DataFrame(cells | {LABELS[0]: size > 0, LABELS[1]: size + rng.normal(size=60) < 0})
    frame.to_csv("-my file.txt", sep="\t", decimal=",", index=False)
    return Path("-my file.txt")


def learned(job):
    data = read(job.path, job.read_options)
    training = data.split(job.holdout, job.seed)[0] if job.holdout else data
    return encode_run(Run.of(fit(training.examples, job.settings, Control(2)), job.settings, training))


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("variant", ["as given", "with guesses", "shortened"])
def test_both_reproduce_the_model_file(path, learner, variant):
    job = reproduce.Job(path, ReadOptions(labels=LABELS), LEARNERS[learner].settings.checked(SETTINGS[learner]))
    job = job._replace(holdout=0.3, seed=5) if variant == "as given" else job._replace(test=path)
    expected = learned(job)
    if variant != "as given":
        job = job._replace(read_options=read(path, job.read_options).read_options)
    if variant == "shortened":
        job = reproduce.shortened(job)
        assert job.read_options == ReadOptions(labels=LABELS)
    with pytest.raises(SystemExit, match="0"):
        main(reproduce.arguments(job._replace(output="command.json")))
    exec(reproduce.as_python(job), {})
    assert Path("command.json").read_bytes() == Path("model.json").read_bytes() == expected


@pytest.mark.skipif(os.name == "nt", reason="a POSIX shell")
def test_the_command_survives_a_shell(path):
    job = reproduce.Job(path, ReadOptions(target=LABELS[1], ids=(), ignore=(LABELS[0],)), LEARNERS["seco"].settings())
    command = reproduce.as_command(job).replace("mlrule", f"{shlex.quote(sys.executable)} -m mlrule_gui.cli", 1)
    subprocess.run(command, shell=True, check=True, capture_output=True)
    assert Path("model.json").read_bytes() == learned(job)


def test_any_names_survive_a_list_option():
    job = reproduce.Job("data.csv", ReadOptions(labels=(*HOSTILE, "", "a,b")), LEARNERS["compact"].settings())
    assert reproduce.split_names(reproduce.arguments(job)[3]) == job.read_options.labels


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\data\a.csv", r"C:\data\a.csv"),
        ("R&D", '"R&D"'),
        ("|", '"|"'),
        ('5" pipe & co', '"5"" pipe & co"'),
        ("my folder\\", '"my folder\\\\"'),
    ],
)
def test_words_are_quoted_for_windows(word, quoted):
    assert reproduce._quoted_for_windows(word) == quoted


@pytest.mark.parametrize("merge_by", [None, ""])
def test_the_command_carries_a_files_layout(path, merge_by):
    rows = [f'P{n},{n},a,,"{tag}"' for n in range(30) for tag in ("Glass, china", "Toys")[: 1 + n % 2]]
    path.write_text("\n".join(["id,kg,seen,seen,tag", "ID,Weight,Seen,Seen,Tag", *rows, "", "Made in May"]))
    read_options = read(path, ReadOptions(tags="tag", merge_by=merge_by)).read_options
    assert (read_options.header_rows, read_options.list_columns, read_options.whole_tags) == (
        2,
        ("seen",),
        ("Glass, china",),
    )
    job = reproduce.Job(path, read_options, LEARNERS["br"].settings())
    with pytest.raises(SystemExit, match="0"):
        main(reproduce.arguments(job))
    assert Path(job.output).read_bytes() == learned(job)


def test_columns_of_words_lists_and_times_are_read_alike(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    cells = {
        "note": ["refund me", "late parcel"],
        "codes": ["1,3", "2"],
        "at": ["8:00", "19:30"],
        "wait": ["1:30", "2:00"],
    }
    frame = pd.DataFrame({name: rng.choice(values, 80) for name, values in cells.items()})
    frame.assign(y=(frame["note"] == "refund me") & (frame["codes"] == "2")).to_csv("rows.csv", index=False)
    kinds = {"note": "words", "codes": "list", "at": "time", "wait": "duration"}
    data = read("rows.csv", ReadOptions(labels=("y",), kinds=kinds))
    job = reproduce.Job("rows.csv", data.read_options, LEARNERS["compact"].settings())
    assert all(f'"kind": "{kind}"'.encode() in learned(job) for kind in kinds.values())
    with pytest.raises(SystemExit, match="0"):
        main(reproduce.arguments(job._replace(output="command.json")))
    exec(reproduce.as_python(job), {})
    assert Path("command.json").read_bytes() == Path("model.json").read_bytes() == learned(job)
