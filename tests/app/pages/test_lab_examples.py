"""The lab keeps work, and says only what holds for the example in view."""

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from mlrule_gui.app.widgets.tree.diagram import BoxKind
from mlrule_gui.engine.lab.presets import PRESETS
from mlrule_gui.engine.lab.safety import Question
from tests.app.pages.lab_kit import boxes, click_cell, pick, saved_tree_text
from tests.tables import random_examples


def titles(app):
    return [example.title for example in app.document.content.lab.examples]


def flip(app, row=3, column=1):
    click_cell(app, app.window.pages["lab"].tabs.tab("search").editor.grid, row, column)


def test_an_edited_matrix_is_saved_with_the_project(app, lab, make_app, tmp_path):
    flip(app)
    edited = lab.state.example
    assert edited.rows[3].truth == "1110" and app.window.isWindowModified()
    app.files.append(tmp_path / "course.mlrule")
    app.press("Ctrl+S")
    assert not app.window.isWindowModified()
    other = make_app()
    other.open_file(tmp_path / "course.mlrule")
    assert other.window.page_key == "lab" and other.window.pages["lab"].tabs.state.example == edited


def test_picking_another_example_keeps_the_edited_one(app, lab):
    flip(app)
    edited = lab.state.example
    pick(app, lab, "figure3")
    app.choose(lab.picker.combo, "Rapp 2016, Figure 1, edited")
    assert lab.state.example == edited
    app.answers.append(None)
    app.press("Ctrl+W")
    assert app.questions == ["Save your work to a project?"] and lab.state.example == edited


def test_trying_settings_is_no_unsaved_work(app, lab):
    app.choose(lab.bar.form.widget("heuristic"), "Recall")
    assert not app.window.isWindowModified() and not titles(app)
    app.press("Ctrl+Z")
    assert lab.bar.form.widget("heuristic").currentText() == "Hamming accuracy"


def test_undo_acts_on_the_page_in_view(app):
    run = app.use(random_examples(0), [])
    app.document.rename(run.key, "Mine")
    lab = app.go("lab").tabs
    assert not app.window.commands.actions["undo"].isEnabled()
    flip(app)
    edited = lab.state.example
    app.choose_from(lab.picker.menu, "Remove this example")
    app.press("Ctrl+Z")
    assert lab.state.example == edited
    for _ in range(2):
        app.press("Ctrl+Z")
    assert lab.state.example == PRESETS["figure1"] and not titles(app) and app.document.run.name == "Mine"
    app.press("Ctrl+Y")
    app.go("rules")
    app.press("Ctrl+Z")
    assert lab.state.example == edited and app.document.run.name == "Given rules"


def test_two_windows_keep_both_their_examples(app, lab, make_app, tmp_path):
    flip(app)
    path, other = app.save_as(tmp_path / "course.mlrule"), make_app()
    other.open_file(path)
    other.choose_from(other.window.pages["lab"].tabs.picker.menu, "New example")
    other.press("Ctrl+S")
    flip(app, 4)
    app.answers.append("Keep both")
    app.press("Ctrl+S")
    assert titles(app) == ["Rapp 2016, Figure 1, edited", "New example"]
    app.press("Ctrl+Z")
    assert titles(app) == ["Rapp 2016, Figure 1, edited", "New example"]


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("teaching", [False, True])
def test_the_matrix_stays_under_the_pointer(app, lab, large, teaching):
    for name in ["Large type"] * large + ["Lesson"] * teaching:
        app.click(name)
    grid = lab.tab("search").editor.grid
    before = grid.mapTo(lab, grid.cell(5, 3).center())
    flip(app)
    assert titles(app) and grid.mapTo(lab, grid.cell(5, 3).center()) == before


def test_names_reach_the_tree_and_its_picture(app, lab, tmp_path):
    app.click("Change the title and the names")
    dialog = QApplication.activeModalWidget()
    app.type(dialog.title, "Week <b>3", enter=False)
    app.type(dialog.rows[0], "Monday", enter=False)
    app.type(dialog.labels[0], "y2")
    assert "Two labels are named 'y2'" in app.text(dialog)
    app.type(dialog.labels[0], "tea")
    assert "tea, y2" in boxes(lab.tab("search")) and titles(app) == ["Week <b>3"]
    text = saved_tree_text(app, tmp_path / "tree.svg")
    assert "Week <b>3 Hamming accuracy, micro-averaged, rule-independent" in text and "Search: Prune" in text
    assert "row covered tea y2 y3 y4 Monday no 0 1 1 1 2 no 1 1 1 1" in text


def test_pasting_from_a_spreadsheet(app, lab):
    lab.tab("search").editor.grid.setFocus()
    QGuiApplication.clipboard().setText("tea\tmilk\tcovered\n1\t1\t1\n1\t0\t1\n0\t1\t0\n")
    app.press("Ctrl+V")
    assert set(boxes(lab.tab("search"))) == {"Start", "tea", "milk", "tea, milk"}
    QGuiApplication.clipboard().setText("1\t1\n1\t5")
    app.press("Ctrl+V")
    assert "Nothing was pasted. Row 2 has '5'" in app.text() and titles(app) == ["Pasted matrix"]
    app.press("Ctrl+C")
    assert QGuiApplication.clipboard().text().startswith("covered\ttea\tmilk\n1\t1\t1\n")


def test_export_in_the_lab_exports_the_lab(app, tmp_path):
    app.use(random_examples(0), [])
    app.go("lab")
    app.click("Export")
    preview = QApplication.activeModalWidget().preview
    drawn = preview.grab().toImage()
    assert preview.isVisible() and len({drawn.pixel(x, drawn.height() // 2) for x in range(drawn.width())}) > 5
    app.files.append(tmp_path / "tree.svg")
    app.click("Save…")
    assert "Rapp 2016, Figure 1" in (tmp_path / "tree.svg").read_text()


@pytest.mark.parametrize(("key", "heuristic"), [("figure5", "Hamming accuracy"), ("by_row", "Precision")])
def test_no_caption_outlives_its_setting(app, lab, tmp_path, key, heuristic):
    pick(app, lab, key)
    assert PRESETS[key].source_text in app.text() and "fails" in lab.picker.combo.currentText()
    app.choose(lab.bar.form.widget("heuristic"), heuristic)
    said = " ".join([app.text(), lab.picker.combo.currentText(), saved_tree_text(app, tmp_path / "tree.svg")])
    assert "with another setting" in said and not any(word in said for word in ("fails", "miss", "decomposable"))


def test_the_counterexample_for_micro_averaged_recall_shows_its_failure(app, lab):
    app.click("Is pruning safe here?")
    lab.tab("safety").grid.point_at(Question("recall", "micro", "dependent", "decompose"))
    assert "rests on counting 0/0 as 0" in app.text()
    app.click("Find a counterexample")
    assert "missed tie" in [box.tag for box in boxes(lab.tab("search")).values()]
    assert "the value is 0/0, which counts as 0" in app.text()


def test_a_head_that_was_found_is_neither_shaded_nor_called_best(app, lab):
    for key in ("by_row", "figure4"):
        pick(app, lab, key)
        canvas = lab.tab("search").panel.canvas
        found = canvas.tree.by_key[canvas.moment.leader]
        assert canvas.moment.leader_tag == "found" and found.kind == BoxKind.SCORED
        assert not any(shade.rect.intersects(canvas.tree.rects[found]) for shade in canvas.tree.shades)
