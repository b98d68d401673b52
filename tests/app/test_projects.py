"""Nothing is lost: saving, closing, moved and changed data, and a kill."""

import shutil
import subprocess
import sys

import pytest

from mlrule_gui.app.state import recovery
from mlrule_gui.data.samples import SAMPLES
from tests.export.test_project_file import FIXTURE, mutants


@pytest.fixture
def work(app, tmp_path):
    """A folder with data, and a window with an edited run and a later one on another split."""
    folder = tmp_path / "work"
    folder.mkdir()
    app.open(shutil.copy(SAMPLES[0].path, folder / "tickets.csv"), SAMPLES[0].reading)
    first = app.learn()
    app.document.edit(first.rules[:3], "Cut after rule 3")
    app.choose(app.window.side_bar.holdout, "50% of the rows")
    app.learn()
    app.document.select_run(first.key)
    return folder


def save(app, folder):
    app.files.append(folder / "study")
    app.press("Ctrl+S")
    return folder / "study.mlrule"


def reopen(app, path):
    app.files.append(path)
    app.press("Ctrl+O")


def content(document):
    def rows(run):
        return [(rows.kind, rows.index.tolist()) for rows in run.row_sets]

    runs = [(run.name, run.run, run.learned, run.edits, run.guided, rows(run)) for run in document.runs]
    return runs, document.run.name, document.split.holdout, document.dataset.reading


def test_a_project_keeps_roles_runs_and_edits(app, work):
    before = content(app.document)
    assert app.window.isWindowModified()
    path = save(app, work)
    assert not app.window.isWindowModified() and app.window.windowTitle().startswith("study.mlrule")
    app.press("Ctrl+W")
    assert app.document.runs == []
    reopen(app, path)
    assert content(app.document) == before
    assert app.questions == [] and not app.window.banner.isVisible() and not app.window.isWindowModified()


def test_closing_asks_about_unsaved_work(app, work):
    app.answers.append(None)
    assert not app.window.close()
    app.answers.append("Save")
    assert not app.window.close()  # the file dialog is cancelled
    app.answers.append("Save")
    app.files.append(work / "no such folder" / "study")
    app.window.close()
    app.settle()
    assert app.window.isVisible() and "does not exist" in app.text()
    app.answers.append("Save")
    app.files.append(work / "study")
    app.window.close()
    app.wait(lambda: not app.window.isVisible())
    assert (work / "study.mlrule").is_file() and len(app.questions) == 4


def test_data_that_moved_with_the_project_is_found(app, work):
    before = content(app.document)
    save(app, work)
    reopen(app, work.rename(work.with_name("elsewhere")) / "study.mlrule")
    assert content(app.document) == before and "tickets.csv has moved" in app.text()


def test_lost_data_is_explained_remembered_and_found_again(app, work, tmp_path):
    before = content(app.document)
    path = save(app, work)
    moved = (work / "tickets.csv").rename(tmp_path / "renamed.csv")
    reopen(app, path)
    assert "tickets.csv is no longer at" in app.text() and [run.split for run in app.document.runs] == [None, None]
    app.press("Ctrl+S")
    reopen(app, path)
    app.files.append(moved)
    app.click("Find it…")
    assert content(app.document) == before and app.window.isWindowModified()


def test_changed_data_is_explained_and_no_row_counts_as_held_out(app, work):
    rules = app.document.run.rules
    path, data = save(app, work), work / "tickets.csv"
    data.write_text("\n".join(data.read_text().splitlines()[:701]))
    reopen(app, path)
    assert "it had 800 rows and now has 700" in app.text()
    assert app.document.run.rules == rules and [str(rows) for rows in app.document.run.row_sets] == ["700 loaded rows"]
    assert len(app.learn().training) == 350


def test_a_draft_is_kept_only_while_there_is_unsaved_work(app, work):
    app.wait(lambda: list(recovery.folder().glob("*.mlrule")))
    assert recovery.orphan() is None  # its window lives
    save(app, work)
    app.wait(lambda: not list(recovery.folder().iterdir()))


_DOOMED = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from mlrule_gui.app.state import recovery
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.project import ProjectState

recovery.folder = lambda: Path(sys.argv[2])
app, document = QApplication([]), Document()
ProjectState(document).open(Path(sys.argv[1]), lambda: document.edit(document.run.rules[:1], "Cut after rule 1"))
app.exec()
"""


def test_work_comes_back_after_a_kill(app, make_app, work):
    path = save(app, work)
    app.window.close()
    child = subprocess.Popen([sys.executable, "-c", _DOOMED, path, recovery.folder()])
    try:
        app.wait(lambda: child.poll() is not None or list(recovery.folder().glob("*.mlrule")))
    finally:
        child.kill()
        child.wait()
    again = make_app()
    again.window.filing.offer_recovery()
    again.click("Recover it")
    run = again.document.run
    assert run.edits == ("Cut after rule 3", "Cut after rule 1") and len(run.rules) == 1 and len(run.training) == 600
    assert again.window.isWindowModified() and again.window.filing.project.path == path
    again.window.close()
    assert recovery.orphan() is None


def test_a_version_1_project_finds_its_rows_unchanged(app):
    reopen(app, FIXTURE)
    assert [str(rows) for rows in app.document.run.row_sets] == ["5 held-out rows", "15 training rows"]


def test_a_mutated_project_opens_or_gets_a_message(app, tmp_path):
    shutil.copy(FIXTURE.with_suffix(".csv"), tmp_path)
    outcomes = set()
    for mutant in mutants(120, seed=1):
        (tmp_path / "mutant.mlrule").write_bytes(mutant)
        app.notices.clear()
        app.window.filing.open(tmp_path / "mutant.mlrule")
        app.settle()
        assert not any(notice.details for notice in app.notices), mutant
        outcomes.update(notice.level for notice in app.notices)
    assert outcomes == {"error", "warning"}
