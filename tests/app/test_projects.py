"""Nothing is lost: saving, closing, two windows, moved and changed data, and a kill."""

import shutil
import subprocess
import sys
import threading

import pytest
from PySide6.QtGui import QAction

from mlrule_gui.app.state import exporting, recovery, sources
from mlrule_gui.app.state.versions import read_project
from mlrule_gui.data.samples import SAMPLES
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.learning import Control
from mlrule_gui.export import project_file
from tests.export.test_project_file import FIXTURE
from tests.float32_rows import SIZES, write_files


@pytest.fixture
def work(app, tmp_path):
    """A folder with data, and a window with an edited run and a later one on another split."""
    folder = tmp_path / "work"
    folder.mkdir()
    app.open(shutil.copy(SAMPLES[0].path, folder / "tickets.csv"), SAMPLES[0].read_options)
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


def content(document):
    def rows(run):
        return [(rows.kind, rows.index.tolist()) for rows in run.row_sets]

    runs = [(run.name, run.run, run.learned, run.edits, run.guided, rows(run)) for run in document.runs]
    return runs, document.run.name, document.split.holdout, document.dataset.read_options


def test_a_project_keeps_roles_runs_and_edits(app, work):
    before = content(app.document)
    assert app.window.isWindowModified()
    path = save(app, work)
    assert not app.window.isWindowModified() and app.window.windowTitle().startswith("study.mlrule")
    app.press("Ctrl+W")
    assert app.document.runs == []
    app.open_file(path)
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
    app.open_file(work.rename(work.with_name("elsewhere")) / "study.mlrule")
    assert content(app.document) == before and "tickets.csv has moved" in app.text()


def test_lost_data_is_explained_remembered_and_found_again(app, work, tmp_path):
    before = content(app.document)
    path = save(app, work)
    moved = (work / "tickets.csv").rename(tmp_path / "renamed.csv")
    app.open_file(path)
    assert "tickets.csv is no longer at" in app.text() and [run.split for run in app.document.runs] == [None, None]
    app.press("Ctrl+S")
    app.open_file(path)
    app.files.append(moved)
    app.click("Find it…")
    assert content(app.document) == before and app.window.isWindowModified()


def test_undo_outlasts_finding_lost_data(app, work, tmp_path):
    before = content(app.document)
    path = save(app, work)
    moved = (work / "tickets.csv").rename(tmp_path / "renamed.csv")
    app.open_file(path)
    app.menu("Remove run")
    for _ in before[0]:
        app.files.append(moved)
        app.menu("Open its data")
        app.press("Ctrl+Z")
    assert content(app.document) == before


def test_changed_data_is_explained_and_no_row_counts_as_held_out(app, work):
    rules = app.document.run.rules
    path, data = save(app, work), work / "tickets.csv"
    data.write_text("\n".join(data.read_text().splitlines()[:701]))
    app.open_file(path)
    assert "it had 800 rows and now has 700" in app.text()
    assert app.document.run.rules == rules and [str(rows) for rows in app.document.run.row_sets] == ["700 loaded rows"]
    assert len(app.learn().training) == 350


def test_a_recovery_copy_is_kept_only_while_there_is_unsaved_work(app, work):
    app.wait(lambda: list(recovery.folder().glob("*.mlrule")))
    assert recovery.abandoned_copy() is None  # its window lives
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


@pytest.mark.parametrize("saved_meanwhile", [False, True])
def test_work_comes_back_after_a_kill(app, make_app, work, saved_meanwhile):
    path = save(app, work)
    app.wait(lambda: not list(recovery.folder().glob("*")))
    child = subprocess.Popen([sys.executable, "-c", _DOOMED, path, recovery.folder()])
    try:
        app.wait(lambda: child.poll() is not None or any(p.stat().st_size for p in recovery.folder().glob("*.version")))
    finally:
        child.kill()
        child.wait()
    if saved_meanwhile:
        app.learn(CompactSettings(max_rules=4))
        app.press("Ctrl+S")
    app.window.close()
    again = make_app()
    again.window.file_actions.offer_recovery()
    again.click("Recover it")
    run = again.document.run
    assert run.edits == ("Cut after rule 3", "Cut after rule 1") and len(run.rules) == 1 and len(run.training) == 600
    assert again.window.isWindowModified() and again.window.file_actions.project.path == path
    again.answers.append("Keep both")
    again.press("Ctrl+S")
    assert (len(again.questions), len(read_project(path)[0].runs)) == ((1, 3) if saved_meanwhile else (0, 2))
    again.window.close()
    assert recovery.abandoned_copy() is None


def saved_runs(path):
    return [(saved.name, saved.run.settings.max_rules) for saved in read_project(path)[0].runs]


@pytest.fixture
def rivals(app, make_app, tmp_path):
    """Two windows have each learned a run in one project, and the second has saved."""
    app.open_sample()
    app.learn(CompactSettings(max_rules=1))
    path, other = save(app, tmp_path), make_app()
    other.open_file(path)
    other.learn(CompactSettings(max_rules=2))
    other.press("Ctrl+S")
    app.learn(CompactSettings(max_rules=3))
    return other, path


def test_two_windows_keep_the_runs_of_both(app, rivals):
    other, path = rivals
    all_three = {("Compact rule list", 1), ("Compact rule list 2", 2), ("Compact rule list 2 2", 3)}
    for window in (app, other):
        window.answers.append("Keep both")
        window.press("Ctrl+S")
        assert sorted(saved_runs(path)) == sorted(all_three) and not window.window.isWindowModified()
        assert all(run.split is window.document.split for run in window.document.runs)
        window.press("Ctrl+S")
        assert window.questions == ["study.mlrule was changed by another window or program"]


def test_keeping_both_keeps_a_removal_and_both_edits_of_one_run(app, rivals):
    other, path = rivals
    for window, kept in ((other, 0), (app, 1)):
        window.pick_run("Compact rule list")
        window.document.edit(window.document.run.rules * 2 * kept, "Edit")
        window.settle()
    other.press("Ctrl+S")
    app.answers.append("Keep both")
    app.press("Ctrl+S")
    assert sorted(len(saved.run.model.rules) for saved in read_project(path)[0].runs if saved.edits) == [0, 2]
    other.pick_run("Compact rule list 2")
    other.press("Del")
    other.answers.append("Keep both")
    other.press("Ctrl+S")
    assert sorted(limit for _, limit in saved_runs(path)) == [1, 1, 3]


def test_the_other_answers_to_a_conflict(app, rivals, tmp_path):
    _, path = rivals
    theirs = path.read_bytes()
    app.answers += ["Save", None]
    app.window.close()
    app.settle()
    assert app.window.isVisible() and app.window.isWindowModified()
    app.answers.append(None)
    app.save_as(path)
    assert path.read_bytes() == theirs and len(app.questions) == 3
    app.answers.append("Save as…")
    app.files.append(tmp_path / "mine.mlrule")
    app.press("Ctrl+S")
    assert path.read_bytes() == theirs and [limit for _, limit in saved_runs(tmp_path / "mine.mlrule")] == [1, 3]


def test_a_file_that_is_no_project_any_more_is_only_overwritten_on_request(app, work):
    path = save(app, work)
    path.write_text("notes")
    app.answers.append("Keep both")
    app.press("Ctrl+S")
    assert path.read_text() == "notes" and "not a project file" in app.text()
    app.answers.append("Overwrite")
    app.press("Ctrl+S")
    assert len(saved_runs(path)) == 2


@pytest.fixture
def hold(app, monkeypatch):
    """Makes a function wait in its worker, until the returned event is set."""
    gate = threading.Event()

    def hold(module, name):
        function = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *args: gate.wait() and function(*args))
        return gate

    yield hold
    gate.set()


def test_saving_twice_in_a_hurry_is_no_conflict(app, work, hold):
    path = save(app, work)
    app.menu("Remove run")
    gate = hold(project_file, "save_project")
    for _ in range(2):
        app.press("Ctrl+S", settle=False)
    gate.set()
    app.settle()
    assert app.questions == [] and len(saved_runs(path)) == 1 and not app.window.isWindowModified()


def pick_first_rule(app):
    app.click_cell(app.go("rules").table, 0, 1)


def delete_rule(app):
    """Without waiting for any job."""
    app.press("Del", settle=False)
    assert app.document.run.edits[-1] == "Delete rule 1"


@pytest.mark.parametrize("answer", [None, "Save", "Don't save"])
@pytest.mark.parametrize("what", ["project", "data", "sample"])
def test_an_edit_during_a_load_is_not_dropped_unasked(app, work, hold, what, answer):
    path = save(app, work)
    (work / "a.arff").write_text("@relation 'r: -C 1'\n@attribute y {0,1}\n@attribute x numeric\n@data\n1,1\n0,2\n")
    pick_first_rule(app)
    gate = hold(sources, "read_split")
    if what == "sample":
        next(a for a in app.window.findChildren(QAction) if a.text() == SAMPLES[1].title).trigger()
    else:
        app.open_file(path if what == "project" else work / "a.arff", settle=False)
    delete_rule(app)
    app.answers.append(answer)
    gate.set()
    app.settle()
    assert app.questions == ["Save your work to study.mlrule?"]
    assert ("Delete rule 1" in read_project(path)[0].runs[0].edits) == (answer == "Save")
    still_open = any("Delete rule 1" in run.edits for run in app.document.runs)
    assert still_open == (answer is None or (what, answer) == ("project", "Save"))


def test_learning_during_a_load_is_not_dropped_unasked(app, work, hold):
    path, gate = save(app, work), hold(sources, "read_split")
    app.open_file(path, settle=False)
    app.document.learning.relearn_after(1)
    app.answers.append(None)
    gate.set()
    app.settle()
    assert len(app.questions) == 1 and app.document.run.edits[-1] == "Keep 1 rule and learn the rest"


def test_an_edit_during_the_save_before_closing_is_not_dropped_unasked(app, work, hold):
    pick_first_rule(app)
    gate = hold(project_file, "save_project")
    app.answers += ["Save", None]
    app.files.append(work / "study")
    app.press("Ctrl+W", settle=False)
    delete_rule(app)
    gate.set()
    app.settle()
    assert len(app.questions) == 2 and app.document.run.edits[-1] == "Delete rule 1"


def test_a_version_1_project_finds_its_rows_unchanged(app):
    app.open_file(FIXTURE)
    assert [str(rows) for rows in app.document.run.row_sets] == ["5 held-out rows", "15 training rows"]


@pytest.mark.parametrize("saved_as", ["project", "project, saved again", "model"])
def test_version_1_runs_keep_their_32_bit_floats_and_new_runs_get_decimals(app, tmp_path, saved_as):
    data, model, project = write_files(tmp_path)
    app.open_file(model if saved_as == "model" else project)
    if saved_as == "model":
        app.files.append(data)
        app.menu("Open its data")
    elif saved_as == "project, saved again":
        app.open_file(app.save_as(tmp_path / "again.mlrule"))
    old = app.document.run
    assert [str(rows) for rows in old.row_sets] == ["15 held-out rows", "45 training rows"]
    assert all((old.model.predict(rows.examples.table) == rows.examples.truth).all() for rows in old.row_sets)
    assert not [notice for notice in app.notices if notice.level != "info" and "has moved" not in notice.text]
    assert "widen" not in exporting.reproduction(old, "command", Control()).text
    new = app.learn()
    assert new.split.dataset.table.values("size").tolist() == SIZES.tolist()
    assert new.held_out.index.tolist() == old.held_out.index.tolist() and not new.run.read_options.widen_float32
