from xml.etree import ElementTree

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from mlrule_gui.app.pages.lab.lesson import LESSON
from mlrule_gui.app.theme import theme
from mlrule_gui.engine.lab.safety import Question
from mlrule_gui.engine.seco.explain.arithmetic import Cell
from tests.app.pages.lab_kit import boxes, click_cell, pick


def test_a_click_on_a_head_shows_its_cells_and_its_sum(app, lab):
    tab = lab.tab("search")
    pick(app, lab, "figure3")
    app.click(tab.panel.canvas, tab.panel.canvas.rect_of(boxes(tab)["y3"]).center().toPoint())
    assert tab.inspector.tiles.counts == (1, 2, 3, 0)
    assert "1 / (1 + 2) = 1/3" in " ".join(app.text().split()) and "short of 2/3" in app.text()
    assert [tab.editor.grid.counted[row, 2] for row in range(6)] == [Cell.FN] * 3 + [Cell.TP, Cell.FP, Cell.FP]
    assert len(tab.editor.grid.counted) == 6


def test_the_tree_follows_the_matrix_and_the_setting(app, lab):
    tab, grid = lab.tab("search"), lab.tab("search").editor.grid
    pick(app, lab, "figure3")
    click_cell(app, grid, 3, 1)
    assert boxes(tab)["y1"].value == "1"
    click_cell(app, grid, 0, 0)
    assert boxes(tab)["y1"].value == "3/4"
    app.press("Right")
    QTest.keyClick(grid, Qt.Key.Key_Space, Qt.KeyboardModifier.ShiftModifier)
    app.settle()
    assert boxes(tab)["y1"].value == "1"  # the one wrong cell is set, and no longer counts
    app.choose(lab.bar.form.widget("heuristic"), "Recall")
    assert boxes(tab)["y1"].value == "3/4"
    app.click("Add a label")
    app.choose(lab.bar.form.widget("targets"), "Present or absent")
    assert "of 242 heads" in tab.panel.counter.text()


def test_the_smallest_and_an_uncovered_matrix_work(app, lab):
    for name, times in (("Remove the last row", 5), ("Remove the last label", 3)):
        for _ in range(times):
            app.click(name, settle=False)
        assert not app.button(name).isEnabled()
    app.settle()
    assert lab.tab("search").panel.counter.text() == "1 of 1 heads scored"


def test_stepping_and_playing(app, lab):
    panel = lab.tab("search").panel
    app.click("Rewind (Home)")
    assert panel.counter.text() == "0 of 15 heads scored"
    panel.canvas.setFocus()
    for _ in range(2):
        app.press("PgDown")
    assert panel.counter.text() == "2 of 15 heads scored" and "7/12, up from 11/24" in panel.caption.text()
    app.press("End")
    app.press("PgUp")
    app.press("Space")
    app.wait(lambda: not panel.player.playing)
    assert panel.counter.text() == "12 of 15 heads scored"


def test_keys_move_through_the_tree_and_zoom_it(app, lab):
    tab = lab.tab("search")
    canvas, fitted = tab.panel.canvas, tab.panel.canvas.zoom
    canvas.setFocus()
    for keys, title in (("Down", "y1, y3"), ("Left", "y1"), ("Down", "y2"), ("Right", "y2, y3")):
        app.press(keys)
        assert tab.inspector.title.text() == title
    app.press("+")
    assert canvas.zoom > fitted
    app.press("0")
    assert canvas.zoom == pytest.approx(fitted)


def test_a_tree_is_saved_in_three_formats_and_always_light(app, lab, tmp_path):
    theme.apply("dark")
    for suffix in ("svg", "pdf", "png"):
        app.files.append(tmp_path / f"tree.{suffix}")
        app.click("Save as SVG, PDF or PNG")
    words = "".join(ElementTree.parse(tmp_path / "tree.svg").getroot().itertext())
    assert "7/12" in words and "12 of 15 heads scored" in words and "fell from" in words
    assert (tmp_path / "tree.pdf").read_bytes().startswith(b"%PDF")
    image = QImage(str(tmp_path / "tree.png"))
    assert image.width() > 1500 and image.pixelColor(2, 2).name() == "#ffffff"


def test_tab_lands_on_the_chosen_search_and_arrows_go_on_from_it(app, lab):
    lab.tab("search").panel.canvas.setFocus()
    app.press("Shift+Tab")
    assert app.window.focusWidget().text() == "Prune"
    app.press("Right")
    assert app.window.focusWidget().text() == "Decompose" and "4 of 15 heads scored" in app.text()


def test_the_searches_side_by_side(app, lab):
    pick(app, lab, "figure5")
    app.click("Side by side")
    cards = lab.tab("comparison").cards
    assert [card.count.text().split()[1] for card in cards.values()] == ["15", "11", "4", "2"]
    assert [card.loss.text() for card in cards.values()] == ["", "Missed 1/2 (0.50)", "Missed 1/2 (0.50)", ""]
    right = lab.tab("comparison").panes[1]
    assert right.plot.figure.axes[0].lines[0].get_ydata()[3] == 15
    app.click(app.button("Decompose", right))
    assert right.canvas.isVisible() and (half := right.canvas.zoom) > 0.6
    app.click("Large type")
    zoom = right.canvas.zoom
    app.click("Large type")
    assert zoom > half
    app.click(app.button("Show this search large", right))
    assert lab.tab("search").panel.counter.text() == "4 of 15 heads scored"


def test_counterexamples_are_found_and_loaded(app, lab):
    for line, place in ((2, 3), (16, 4)):
        app.click("Is pruning safe here?")
        grid = lab.tab("safety").grid
        click_cell(app, grid, 4, 3)
        assert not app.button("Find a counterexample").isEnabled()
        click_cell(app, grid, line, place)
        app.click("Find a counterexample")
        assert "missed the better head" in lab.tab("search").panel.caption.text()
    assert lab.state.example.settings == Question("subset", "example", "independent", "prune").settings


def test_covering_step_by_step(app, lab):
    tab = lab.tab("covering")
    assert not tab.player.isEnabled()  # until there is a list to step through
    app.click("Covering")
    assert "IF" not in app.text()
    app.click("Next rule")
    assert tab.rules.text().count("THEN") == 1
    assert "does not stop" in tab.story.text() and "are re-inserted" in tab.story.text()
    app.click("Re-insert rows")
    assert "fully covered rows are removed" in tab.story.text()
    app.click("Step forward (Page Down)")
    assert "THEN umbrella, boots STOP" in tab.title.text() and "becomes a stopping rule" in tab.story.text()
    app.click("See its head search")
    assert "found {umbrella, boots}" in lab.tab("search").panel.caption.text()


def test_the_lesson_fits_a_projector_in_large_type(app, lab):
    app.window.resize(1280, 680)
    usual = lab.lesson.text.font().pointSizeF()
    app.click("Large type")
    theme.apply("dark")
    assert lab.lesson.text.font().pointSizeF() > 1.25 * usual
    app.document.go("lab", "lesson")
    app.settle()
    for part in LESSON:
        assert f"{part.text} {part.to_see}".strip() in app.text() and lab.tab_bar.value == part.tab
        assert app.window.size().toTuple() == (1280, 680)
        app.click("Finish" if part is LESSON[-1] else "Next")
    assert not lab.lesson.isVisible()


def test_the_lesson_says_what_there_is_to_see_only_while_it_is_there(app, lab):
    tab = lab.tab("search")
    app.click("Lesson")
    app.click("Next")
    assert "5 TP, and 1 FP" in app.text() and tab.inspector.tiles.counts[:2] == (5, 1)
    click_cell(app, tab.editor.grid, 5, 2)
    assert "5 TP" not in app.text() and LESSON[1].text in app.text()
    app.click("Restore")
    assert "5 TP" in app.text()
    for _ in range(3):
        app.click("Next")
    assert tab.editor.grid.counted[3, 0] == Cell.TP and "A 0 that is marked TP" in app.text()
    for _ in range(3):
        app.click("Next")
    assert "that recall can fall" in app.text() and -1 not in [box.trend for box in boxes(tab).values()]
    app.choose(lab.bar.form.widget("evaluation"), "Rule-independent")
    assert -1 in [box.trend for box in boxes(tab).values()]


def test_the_glossary_finds_a_term(app):
    app.menu("Glossary")
    dialog = QApplication.activeModalWidget()
    assert {"Body", "Head", "Cover", "Setting"} <= set(app.text(dialog).splitlines())
    app.type(dialog.findChild(QLineEdit), "definition 3.3", enter=False)
    assert "Decomposable" in app.text(dialog) and "Body" not in app.text(dialog)
