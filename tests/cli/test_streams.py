import os
import subprocess
import sys
from pathlib import Path

import pytest

from mlrule_gui import SeCoClassifier, load_dataset, load_model

pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full and a POSIX shell")


@pytest.fixture
def mlrule(tmp_path):
    """Runs a shell line in a folder that has rows.csv and saved.json."""
    (tmp_path / "rows.csv").write_text("size,big\n" + "".join(f"{x % 40},{int(x % 40 > 20)}\n" for x in range(4000)))
    SeCoClassifier().fit(load_dataset(tmp_path / "rows.csv", ["big"])).save(tmp_path / "saved.json")

    def run(line, before="", **streams):
        command = ["sh", "-c", f'{before} exec "$0" -m mlrule_gui.cli {line}', sys.executable]
        return subprocess.run(command, cwd=tmp_path, text=True, **{"stderr": subprocess.PIPE} | streams)

    return run


@pytest.mark.parametrize("redirection", ["", ">&- 2>&-", ">/dev/null 2>/dev/full"])
def test_a_closed_stream_costs_no_model(mlrule, tmp_path, redirection):
    reader, writer = os.pipe()
    os.close(reader)
    ended = mlrule(f"learn rows.csv --labels big --learner seco -o m.json {redirection}", stdout=writer, stderr=writer)
    os.close(writer)
    assert ended.returncode == 0 and load_model(tmp_path / "m.json").rules_


@pytest.mark.parametrize(
    "line", ["predict saved.json rows.csv", "export saved.json", "evaluate saved.json rows.csv --json", "--help"]
)
def test_a_full_disk_gets_one_message(mlrule, line):
    ended = mlrule(f"{line} >/dev/full")
    assert ended.returncode == 2 and "Traceback" not in ended.stderr
    assert ended.stderr.endswith("Error: Cannot write the output: No space left on device.\n")


def test_a_comparison_is_saved_though_it_cannot_be_printed(mlrule, tmp_path):
    ended = mlrule("compare rows.csv --labels big --learners seco --folds 2 --jobs 1 --csv summary.csv >/dev/full")
    assert ended.returncode == 2 and "seco" in (tmp_path / "summary.csv").read_text()


@pytest.mark.parametrize(("name", "blocks"), [("rows.csv", 20), ("two.csv", 4)])  # it fails in filling; in closing
def test_a_workbook_that_does_not_fit_leaves_nothing_behind(mlrule, tmp_path, name, blocks):
    (tmp_path / "two.csv").write_text("size\n1\n30\n")
    before = set(tmp_path.iterdir())
    ended = mlrule(f"predict saved.json {name} -o out.xlsx", before=f"ulimit -f {blocks}; TMPDIR=. ")
    assert (ended.returncode, ended.stderr) == (2, "Error: Cannot write out.xlsx: File too large.\n")
    assert set(tmp_path.iterdir()) == before
