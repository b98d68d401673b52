"""Rules out of the window."""

import shlex
import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.samples import SAMPLES
from mlrule_gui.export import python
from mlrule_gui.export.formats import FORMATS, Options


@pytest.fixture
def learned(app, tmp_path):
    app.open(shutil.copy(SAMPLES[0].path, tmp_path / "my tickets.csv"), SAMPLES[0].read_options)
    app.learn()
    return app


def export_dialog(app, format):
    app.press("Ctrl+E")
    dialog = QApplication.activeModalWidget()
    app.click_cell(dialog.formats, list(FORMATS).index(format))
    return dialog


def test_each_format_is_previewed_and_saved(learned, tmp_path):
    dialog = export_dialog(learned, "text")
    for line, known in enumerate(FORMATS.values()):
        learned.click_cell(dialog.formats, line)
        assert "urgent" in dialog.preview.toPlainText()
        assert ("all 800 rows, and agrees" in learned.text(dialog)) == known.runs
        learned.files.append(tmp_path / "rules")
        learned.click("Save…")
        assert "urgent" in (tmp_path / f"rules{known.suffix}").read_text("utf-8")


def test_sql_is_copied_in_the_chosen_dialect(learned):
    dialog = export_dialog(learned, "sql")
    learned.choose(dialog.dialect, "PostgreSQL")
    learned.type(dialog.table, "inbox", enter=False)
    learned.click(dialog.clean, QPoint(8, dialog.clean.height() // 2))
    learned.click("Copy")
    expected = FORMATS["sql"].render(learned.document.run.run, Options("postgresql", "inbox", clean=True))
    assert QGuiApplication.clipboard().text() == expected


def test_only_the_engine_that_ran_is_a_success(learned):
    dialog = export_dialog(learned, "sql")
    learned.choose(dialog.dialect, "DuckDB")
    assert "run in DuckDB on all 800 rows, and agrees" in learned.text(dialog)
    assert dialog.check.property("look") == "success"
    learned.choose(dialog.dialect, "PostgreSQL")
    assert "Not run in PostgreSQL" in learned.text(dialog) and dialog.check.property("look") == "warning"


def test_the_csv_is_for_excel_and_says_where_its_counts_are_from(learned, tmp_path):
    assert "counted on the training rows" in learned.text(export_dialog(learned, "csv"))
    learned.files.append(tmp_path / "rules")
    learned.click("Save…")
    header, first, *_ = (tmp_path / "rules.csv").read_text("utf-8").splitlines()
    assert header.startswith("\ufeffrule,") and ",counted_on," in header and ",training rows," in first
    assert header.endswith(",figures_on") and "held-out rows" in first


def test_an_export_that_differs_from_the_model_says_so(learned, monkeypatch):
    monkeypatch.setattr(python, "to_python", lambda *_: "def predict(row): return set()")
    assert "DIFFERS" in learned.text(export_dialog(learned, "python"))


def test_an_export_never_overwrites_the_data(learned):
    path = learned.document.dataset.path
    dialog = export_dialog(learned, "csv")
    learned.files.append(path)
    learned.click("Save…")
    assert path.read_bytes() == SAMPLES[0].path.read_bytes() and "overwritten" in learned.text(dialog)


@pytest.mark.parametrize("action", ["Copy as command", "Copy as Python"])
def test_what_is_copied_writes_the_same_model_file(learned, tmp_path, action):
    learned.type(learned.window.side_bar.learner.widget("max_rules"), "4")
    learned.learn()
    learned.files.append(tmp_path / "from the app.json")
    learned.menu("Save model")
    learned.menu(action)
    text = QGuiApplication.clipboard().text()
    if action == "Copy as command":
        words = [word.strip('"') for word in shlex.split(text, posix=sys.platform != "win32")]
        arguments = ["from mlrule_gui.cli import main; main()", *words[1:]]
    else:
        arguments = [text]
    subprocess.run([sys.executable, "-c", *arguments], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "model.json").read_bytes() == (tmp_path / "from the app.json").read_bytes()


def test_a_command_for_an_edited_run_comes_with_a_warning(learned):
    learned.document.edit(learned.document.run.rules[1:], "Remove rule 1")
    learned.menu("Copy as command")
    assert "before your edits" in learned.window.banner.label.text()


def test_keyword_rules_are_checked_on_their_file_and_come_back_from_a_project(app, make_app, tmp_path):
    messages = ["I’d like a REFUND for order", "Please refund me for my order", "Where is the parcel with order"]
    lines = [f"{text} {number},{int('refund' in text.lower())}" for number in range(60) for text in messages]
    (path := tmp_path / "inbox.csv").write_text("\n".join(["message,repay", *lines]), encoding="utf-8")
    app.open(path, ReadOptions(labels=("repay",)))
    app.learn()
    for format in ("python", "sql"):
        dialog = export_dialog(app, format)
        assert "all 180 rows, and agrees" in app.text(dialog) and "'message'" in dialog.preview.toPlainText().replace(
            '"', "'"
        )
        dialog.reject()
    app.save_as(tmp_path / "inbox.mlrule")
    (again := make_app()).open_file(tmp_path / "inbox.mlrule")
    assert again.document.run.run == app.document.run.run and "mention" in str(again.document.run.run.model.rules[0])
