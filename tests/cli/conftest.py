import shutil

import pytest

from mlrule_gui.cli import main
from mlrule_gui.data.samples import SAMPLES


@pytest.fixture
def mlrule(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder that has tickets.csv, and returns its stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES[0].path, "tickets.csv")

    def run(line, status=0):
        with pytest.raises(SystemExit) as ended:
            main(line.split())
        printed = capsys.readouterr()
        assert ended.value.code == status, printed.err
        return printed

    return run
