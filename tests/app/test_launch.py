import ctypes
import os
import subprocess
import sys

import pytest

from mlrule_gui.app import kernels, launch, system_libraries
from mlrule_gui.engine import warmup_process
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.settings import SeCoSettings
from tests.tables import random_examples

_FIRST_PAINT = """
import os, sys
from PySide6.QtWidgets import QApplication
from mlrule_gui.app import launch
from mlrule_gui.app.window import preloading

def report(self):
    print(*{"scipy", "numba", "pandas", "pyarrow", "sklearn", "matplotlib"} & set(sys.modules), "painted", flush=True)
    QApplication.quit()

preloading.Preloader.start = report
sys.exit(launch.main([]))
"""


def test_the_first_paint_needs_no_heavy_library(tmp_path):
    folders = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "STATE")}
    ended = subprocess.run(
        [sys.executable, "-c", _FIRST_PAINT], env=os.environ | folders, capture_output=True, text=True
    )
    assert (ended.returncode, ended.stdout.split()) == (0, ["painted"]), ended.stderr


def test_lacking_libraries_are_named_with_their_packages(monkeypatch, capsys):
    def load(name):
        if name in ("libEGL.so.1", "libxcb-cursor.so.0"):
            raise OSError(name)

    monkeypatch.setattr(ctypes, "CDLL", load)
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    assert system_libraries.lacking(window=False) == {"libEGL.so.1": "libegl1"}
    assert launch.main([]) == 1 and "apt-get install libegl1 libxcb-cursor0" in capsys.readouterr().err
    monkeypatch.setattr(sys, "platform", "darwin")
    assert system_libraries.obstacle() == ""


@pytest.fixture
def children(tmp_path, monkeypatch):
    """Puts the listed programs in place of the compiling children."""
    programs, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda _, **options: start([sys.executable, "-c", programs.pop()], **options)
    )
    monkeypatch.setattr(warmup_process, "warm_marker", lambda family: tmp_path / family)
    kernels.enable()
    yield programs
    kernels.shut_down()


@pytest.mark.parametrize("status", [0, 1])
def test_only_a_successful_compile_is_skipped_next_time(children, status):
    children += ["", f"raise SystemExit({status})"]
    assert kernels.wait_for("seco", Control())
    kernels.shut_down()
    kernels.enable()
    assert kernels.wait_for("br", Control())
    assert len(children) == 1 - status


def test_a_covering_fit_waits_only_for_its_own_kernels(children):
    children += ["", "import time; time.sleep(600)"]
    stopped = Control()
    stopped.stop()
    assert not kernels.wait_for("seco", stopped)
    assert kernels.wait_to_fit(SeCoSettings(), random_examples(0), Control())
    assert kernels.compiling() == ["Separate and conquer"] and not warmup_process.warm_marker("seco").exists()


def test_learning_waits_for_the_compile_and_can_be_stopped_meanwhile(app, children):
    children.append("import time; time.sleep(600)")
    app.open_sample()
    app.click(app.window.side_bar.learn_button, settle=False)
    app.wait(lambda: "Preparing Compact rule list" in app.text())
    assert app.document.learning.active and app.document.runs == []
    app.press("Ctrl+.")
    assert not app.document.learning.active and app.document.runs == []
    app.window.close()
    assert kernels.compiling() == []
