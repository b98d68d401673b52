import shutil
import subprocess

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mlrule_gui.app.widgets.tree.layout import UNSCORED
from mlrule_gui.engine.lab.examples import Attempt
from mlrule_gui.engine.seco.explain.arithmetic import Cell
from mlrule_gui.export.lab_file import load_examples
from tests.app.pages.lab_kit import pick

FIGURE_5 = {"y1": "1/3", "y1, y2": "0.17"} | dict.fromkeys(
    ["y1, y3", "y1, y4", "y2", "y2, y3", "y2, y3, y4", "y2, y4", "y3", "y3, y4", "y4"], "1/6"
)


def box(tab, title):
    return next(box for box in tab.canvas.tree.rects if box.title == title)


def select(app, tab, title):
    app.click(tab.canvas, tab.canvas.rect_of(box(tab, title)).center().toPoint())


@pytest.fixture
def tab(app, lab):
    pick(app, lab, "figure5")
    app.click("Exercise")
    return lab.tab("exercise")


def test_a_student_solves_figure_5(app, lab, tab):
    assert {box.value for box in tab.canvas.tree.rects} == {"", "?"} and not tab.grid.counted
    assert not any(word in app.text() + lab.picker.combo.currentText() for word in ("1/3", "misses", "fails"))
    for title, value in FIGURE_5.items():
        select(app, tab, title)
        app.type(tab.field, value)
    for title in ("y1, y2, y3", "y1, y2, y4", "y1, y3, y4"):
        select(app, tab, title)
        app.click("Pruned")
    assert tab.progress.text() == "15 of 15 heads done. Now pick Found and Best"
    select(app, tab, "y1")
    app.click("Found")
    app.click("Best")
    assert "✓ Prune finds it. ✗ Another head is better" in tab.feedback.text() and box(tab, "y1").is_right is False
    assert box(tab, "y1").tag == "found, not best"
    select(app, tab, "y1, y3, y4")
    app.click("Best")
    assert tab.progress.text() == "✓ Solved" and "misses the best head {y1, y3, y4}, with 1/2 = 0.5" in app.text()


def test_a_wrong_value_shows_the_counted_cells_but_not_the_value(app, tab):
    app.type(tab.field, "a third")
    assert "Type a fraction" in tab.feedback.text() and not tab.grid.counted
    app.type(tab.field, "1/2")
    assert tab.progress.text() == "0 of 15 heads done, 1 wrong" and box(tab, "y1").value == "1/2 ✗"
    assert [tab.grid.counted[3, q] for q in range(4)] == [Cell.TP, Cell.TP, Cell.FP, Cell.FP]
    assert "1/3" not in app.text()
    app.click("Show the working")
    assert "1/3" in app.text()
    app.type(tab.field, "2/6")
    app.press("Return")
    assert tab.head_name.text() == "{y1, y2}" and not tab.grid.counted
    app.click("Pruned")
    assert "✗ Prune does score it" in tab.feedback.text()
    app.click("Start again")
    app.press("Ctrl+Z")
    assert tab.progress.text() == "1 of 15 heads done, 1 wrong"


def test_only_a_right_mark_shades_a_head(app, tab):
    for title in ("y1, y2", "y1, y2, y3"):
        select(app, tab, title)
        app.click("Pruned")
    assert [each.title for each in tab.canvas.tree.rects if each.kind in UNSCORED] == ["y1, y2, y3, y4", "y1, y2, y3"]
    assert [shade.title for shade in tab.canvas.tree.shades] == ["2 pruned"] and box(tab, "y1, y2").tag == "not pruned"


def test_only_a_close_decimal_is_told_to_round(app, tab):
    for typed, is_close in (("0.3", True), ("0.34", True), ("34%", True), ("0.5", False), ("1/2", False), ("0", False)):
        app.type(tab.field, typed)
        assert tab.feedback.text().startswith("✗") and ("Round" in tab.feedback.text()) == is_close


def test_with_long_names_every_box_names_only_what_it_adds(app, lab):
    pick(app, lab, "rain")
    lab.state.replace(replace(lab.state.example, labels=("raincoat", "umbrella", "boots")), "Rename")
    app.click("Exercise")
    titles = {each.title for each in lab.tab("exercise").canvas.tree.rects}
    assert titles == {"Start", "raincoat", "umbrella", "boots", "+ umbrella", "+ boots"}


def test_a_typed_value_is_kept_when_another_head_is_clicked(app, tab):
    for name in ("Covering", "Exercise"):
        app.click(name)
    QTest.keyClicks(app.window.focusWidget(), "1/3")
    select(app, tab, "y2")
    assert box(tab, "y1").is_right and app.window.focusWidget() is tab.field and not tab.field.text()


def test_a_tree_too_large_for_an_exercise_says_so(app, lab):
    app.choose(lab.bar.form.widget("targets"), "Present or absent")
    app.click("Exercise")
    assert "has 80 heads, and an exercise holds up to 31" in app.text()


def make_variants(app):
    app.click("New exercises…")
    dialog = QApplication.activeModalWidget()
    app.choose(dialog.properties, "Pruning fails here")
    app.type(dialog.numbers["seed"], "7")  # Enter presses “Make them”


def test_a_lecturer_hands_out_variants_and_a_student_opens_them(app, lab, tab, make_app, tmp_path):
    make_variants(app)
    app.type(tab.field, "1/2")
    app.click("Export")
    app.click("Lab file")
    app.files.append(path := tmp_path / "week 3.mllab")
    app.click("Save…")
    assert [(each.title, each.attempt) for each in load_examples(path)] == [
        (f"Exercise 7.{number}", Attempt()) for number in (1, 2, 3)
    ]
    student = make_app()
    student.open_file(path)
    assert "0 of 15 heads done" in student.text()
    lab = student.window.pages["lab"].tabs
    student.type(lab.tab("exercise").field, "1/7")
    student.open_file(path)
    assert len(lab.state.work.examples) == 3 and "0 of 15 heads done, 1 wrong" in student.text()
    student.click("Search")
    assert "This is an exercise" in student.text() and "heads scored" not in student.text()
    student.click("Show the solution")
    assert "missed the better head" in student.text()
    for name in ("Exercise", "Side by side"):
        student.click(name)
    assert "This is an exercise" in student.text()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
@pytest.mark.parametrize("with_key", [True, False])
def test_the_sheets_hold_no_answer_and_the_keys_follow_them(app, tab, tmp_path, with_key):
    app.type(tab.field, "1/3")
    make_variants(app)
    app.click("Export")
    dialog = QApplication.activeModalWidget()
    dialog.list.item(3).setCheckState(Qt.CheckState.Unchecked)
    dialog.with_key.setChecked(with_key)
    app.files.append(tmp_path / "sheets.pdf")
    app.click("Save…")
    text = subprocess.check_output(["pdftotext", "-raw", tmp_path / "sheets.pdf", "-"], encoding="utf-8")
    pages = [" ".join(page.split()) for page in text.split("\f")[:-1]]
    assert [page.startswith("Key:") for page in pages] == [False] * 3 + [True] * 3 * with_key
    assert "Figure 5" in pages[0] and "Subset accuracy" in pages[0] and "1/3" not in pages[0] and "1/6" not in pages[0]
    assert not with_key or "It misses the best head {y1, y3, y4}, with 1/2" in pages[3]
    assert not with_key or "y1, y3, y4 (3 × 1) / 6 1/2" in pages[3]
