"""Ctrl-C in a real process. Each command is made to say "ready" where it is to be interrupted, and then to hang."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from mlrule_gui import import_rules, load_dataset, load_model
from mlrule_gui.data.samples import SAMPLES

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and signals")

SCRIPT = """
import ctypes, os, sys, time
from mlrule_gui.cli import interrupts, main

def hang(*_, holding_the_gil=True):
    os.write(1, b"ready\\n")
    while True:
        ctypes.PyDLL(None).sleep(100) if holding_the_gil else time.sleep(100)

interrupts.supervise()
{}
interrupts.supervise = lambda: None
main()
"""


@pytest.fixture
def ready(tmp_path):
    shutil.copy(SAMPLES[0].path, tmp_path / "rows.csv")
    import_rules("if links > 2 then spam", load_dataset(tmp_path / "rows.csv", ["spam"])).save(tmp_path / "model.json")
    (tmp_path / "out.xlsx").write_text("old")

    @contextmanager
    def start(patch, line):
        command = [sys.executable, "-c", SCRIPT.format(patch), *line.split()]
        pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen(command, cwd=tmp_path, text=True, start_new_session=True, **pipes) as process:
            try:
                assert process.stdout.readline() == "ready\n", process.stderr.read()
                yield process
            finally:
                process.kill()

    return start


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
@pytest.mark.parametrize("send", ["kill", "killpg"])
def test_a_write_ends_inside_a_library_and_leaves_the_old_file(ready, tmp_path, send, number, status):
    before = set(tmp_path.iterdir())
    with ready("os.fsync = hang", "predict model.json rows.csv -o out.xlsx") as process:
        assert len(set(tmp_path.iterdir()) - before) == 1
        getattr(os, send)(process.pid, number)
        assert "Traceback" not in process.communicate(timeout=60)[1] and process.returncode == status
    assert set(tmp_path.iterdir()) == before and (tmp_path / "out.xlsx").read_text() == "old"


def test_the_work_ends_if_the_waiting_process_is_killed(ready):
    with ready("hang(holding_the_gil=False)", "") as process:
        process.kill()
        assert process.communicate(timeout=60) == ("", "")  # both processes have closed the pipes


LEARNER = """
from mlrule_gui.engine import filling
from mlrule_gui.engine.learning import Progress
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.export.model_file import load_run

def learn(examples, *_):
    if {has_rule}:
        yield Progress(DecisionList.of(load_run("model.json").model.rules, examples), 0.5, "")
    hang(holding_the_gil=False)

filling.learn = learn
"""


@pytest.mark.parametrize("has_rule", [True, False])
def test_a_learner_that_does_not_stop_is_left_behind(ready, tmp_path, has_rule):
    with ready(LEARNER.format(has_rule=has_rule), "learn rows.csv --labels spam -o new.json") as process:
        os.killpg(process.pid, signal.SIGINT)
        printed, notes = process.communicate(timeout=60)
    assert process.returncode == 130 and "Stopped" in notes and (tmp_path / "new.json").exists() == has_rule
    if has_rule:
        assert "stopped early" in printed and load_model(tmp_path / "new.json").model_.unset_rates
