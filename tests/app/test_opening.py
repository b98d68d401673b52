"""Files into the window: the preview, drops, test files and models."""

import pytest
import xlsxwriter
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mlrule_gui.app.state.roles import with_role
from mlrule_gui.app.widgets.import_dialog import ImportDialog
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.samples import SAMPLES
from mlrule_gui.engine.phrases import date_text
from mlrule_gui.export.model_file import encode_run

LINES = [f"T{n};{n},5;{n % 3};{'yes' if n > 9 else 'no'};{'x' * (n % 2)}" for n in range(20)]
ARFF = "@relation 'r: -C 1'\n@attribute y {0,1}\n@attribute x numeric\n@data\n"

pytestmark = pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # its newer constructor is not in every Qt 6


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text("\n".join(["Orders of May", "", "order;weight;zone;heavy;odd", *LINES]), "utf-8")
    return path


def preview(app, path):
    app.files.append(path)
    app.press("Ctrl+O")
    dialog = QApplication.activeModalWidget()
    assert isinstance(dialog, ImportDialog)
    return dialog


def cells(view, column):
    return [view.source.fields[column].text(row) for row in view.source.rows]


def pick(app, dialog, line, column, text):
    app.click_cell(dialog.columns, line, column)
    menu = QApplication.activePopupWidget()
    app.click(menu, menu.actionGeometry(next(action for action in menu.actions() if action.text() == text)).center())


def drop(app, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    state = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for event in (QDragEnterEvent(QPoint(400, 300), *state), QDropEvent(QPoint(400, 300), *state)):
        QApplication.sendEvent(app.window, event)
    app.settle()


def test_the_preview_shows_each_guess_and_takes_corrections(app, table):
    dialog = preview(app, table)
    shown = [dialog.options.combos[name].currentText() for name in ("separator", "header_row", "decimal")]
    assert shown == ["Semicolon (auto)", "Row 3 (auto)", "Comma (auto)"]
    assert [name for name, combo in dialog.options.combos.items() if combo.isVisible()] == [
        "separator",
        "header_row",
        "decimal",
    ]
    app.click("Reading options")
    assert dialog.options.combos["encoding"].isVisible()
    assert cells(dialog.columns, 1) == ["Id", "Feature", "Feature", "Label", "Label"]
    pick(app, dialog, 2, 2, "Category")
    pick(app, dialog, 4, 1, "Ignored")
    app.click("Open")
    dataset = app.document.dataset
    assert dataset.labels == ("heavy",) and [column.kind for column in dataset.table.columns] == ["numeric", "nominal"]
    assert dataset.table.values("weight")[1] == 1.5 and app.window.page_key == "data"
    rows = app.document.split.held_out
    assert rows.name(0) == f"T{rows.number(0) - 1}"

    app.go("start")
    app.click("orders.csv")
    assert cells(QApplication.activeModalWidget().columns, 1)[4] == "Ignored"
    app.press("Esc")
    assert app.document.dataset is dataset


def test_the_guesses_about_tags_can_be_taken_back(app, tmp_path):
    rows = [f'P{n},{n},"{tag}"' for n in range(9) for tag in ("Glass, china", "Toys")]
    (tmp_path / "long.csv").write_text(
        "\n".join(["parcel id,kg,tag", "Parcel ID,Weight,Tag", *rows, "", "Made in May"])
    )
    dialog = preview(app, tmp_path / "long.csv")
    combos = dialog.options.combos
    shown = [combos[name].currentText() for name in ("header_rows", "skip_notes", "whole_tags", "merge_by")]
    assert shown == ["2 rows (auto)", "Left out (auto)", "1 whole (auto)", "parcel id (auto)"]
    app.choose(combos["skip_notes"], "Read as data")
    assert "line 22" in dialog.problem.label.text()
    app.choose(combos["skip_notes"], "Left out")
    app.choose(combos["merge_by"], "Nothing")
    app.choose(combos["whole_tags"], "Split")
    app.click("Open")
    assert (len(app.document.dataset), app.document.dataset.labels) == (18, ("china", "Glass", "Toys"))


def test_columns_of_one_name_are_joined_on_request(app, tmp_path):
    (tmp_path / "twice.csv").write_text("tags,kg,tags\na,1,b\nc,2,d\n")
    dialog = preview(app, tmp_path / "twice.csv")
    assert "two columns are named 'tags'" in dialog.problem.label.text()
    app.choose(dialog.options.combos["list_columns"], "1 list")
    app.click("Open")
    assert app.document.dataset.labels == ("a", "b", "c", "d")


def test_numbered_columns_become_one_column_of_tags(app, tmp_path):
    (tmp_path / "survey.csv").write_text("age,Q3_1,Q3_2\n30.5,Bus,\n40.5,,Train\n50.5,Bus,Train\n")
    dialog = preview(app, tmp_path / "survey.csv")
    app.click_cell(dialog.columns, 1)
    app.press("Shift+Down")
    dialog.role_menu.popup(QPoint())
    app.click(dialog.role_menu, dialog.role_menu.actionGeometry(dialog.role_menu.actions()[2]).center())
    assert cells(dialog.columns, 0) == ["age", "Q3"]
    app.click("Open")
    assert app.document.dataset.truth.tolist() == [[1, 0], [0, 1], [1, 1]]


def test_a_wrong_choice_is_explained_and_can_be_taken_back(app, table):
    dialog = preview(app, table)
    pick(app, dialog, 1, 1, "Label")
    assert "weight" in dialog.problem.label.text() and not dialog.open_button.isEnabled()
    pick(app, dialog, 1, 1, "Feature")
    app.choose(dialog.options.combos["separator"], "Tab")
    assert not dialog.open_button.isEnabled()
    app.choose(dialog.options.combos["separator"], "Semicolon")
    assert dialog.open_button.isEnabled()


def test_several_columns_get_a_role_from_the_keyboard(app, table):
    dialog = preview(app, table)
    app.click_cell(dialog.columns, 3)
    app.press("Shift+Down")
    dialog.role_menu.popup(QPoint())
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(dialog.role_menu, key)
    app.settle()
    assert cells(dialog.columns, 1)[3:] == ["Feature", "Feature"] and "Pick what to predict" in app.text(dialog)


def test_a_fault_past_the_preview_keeps_the_dialog_open(app, tmp_path):
    path = tmp_path / "late.csv"
    path.write_text("x,y\n" + "1.5,1\n2.5,0\n" * 1000 + "3.5,perhaps\n")
    dialog = preview(app, path)
    app.click("Open")
    assert "perhaps" in dialog.problem.label.text() and app.document.dataset is None


def test_a_doubt_about_dates_is_settled_with_one_click(app, tmp_path):
    (tmp_path / "days.csv").write_text("day,late\n03/04/2024,1\n04/05/2024,0\n")
    assert "`" not in app.text(preview(app, tmp_path / "days.csv"))
    app.click("Day first")
    app.click("Open")
    assert date_text(app.document.dataset.table.values("day")[0]) == "2024-04-03"


def test_remembered_roles_give_way_when_the_file_has_other_columns(app, table):
    preview(app, table)
    app.click("Open")
    table.write_text("size,late\n1.5,1\n2.5,0\n")
    preview(app, table)
    app.click("Open")
    assert app.document.dataset.labels == ("late",)


def test_another_sheet_is_chosen(app, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name in ("May", "June"):
            sheet = book.add_worksheet(name)
            for line, values in enumerate([("size", f"late in {name}"), *((n + 0.5, n % 2) for n in range(8))]):
                sheet.write_row(line, 0, values)
    dialog = preview(app, tmp_path / "book.xlsx")
    app.choose(dialog.options.combos["sheet"], "June")
    app.click("Open")
    assert app.document.dataset.labels == ("late in June",)


def test_changing_roles_later_keeps_the_runs(app):
    app.open_sample()
    run = app.learn()
    app.click("Change how the file is read")
    dialog = QApplication.activeModalWidget()
    pick(app, dialog, cells(dialog.columns, 0).index("spam"), 1, "Ignored")
    app.click("Open")
    assert "spam" not in app.document.dataset.labels and app.document.run is run
    assert "spam" in run.training.examples.labels


def test_former_labels_never_turn_into_features():
    options = with_role(ReadOptions(labels=("a", "b"), ids=("c",)), ["c"], "target")
    assert options == ReadOptions(target="c", ignore=("a", "b"))
    assert with_role(options, ["a"], "label") == ReadOptions(labels=("a",), ignore=("b", "c"))


def test_a_dropped_arff_opens_at_once_with_its_test_file(app, tmp_path):
    (tmp_path / "a-train.arff").write_text(ARFF + "1,1\n0,2\n" * 6)
    (tmp_path / "a-test.arff").write_text(ARFF + "1,1\n?,1\n0,2\n")
    drop(app, tmp_path / "a-train.arff")
    split, holdout = app.document.split, app.window.side_bar.holdout
    assert holdout.currentText() == "a-test.arff" and len(split.training) == 12
    assert [split.held_out.name(row) for row in range(2)] == ["Row 1", "Row 3"]
    app.choose(holdout, "50% of the rows")
    assert len(app.document.split.training) == 6
    (tmp_path / "a-test.arff").write_text("nonsense")
    app.choose(holdout, "a-test.arff")
    assert "a-test.arff cannot serve" in app.text() and holdout.currentText() == "25% of the rows"
    app.document.loading.start_list()
    app.settle()
    assert app.window.banner.isVisible()
    app.choose(holdout, "10% of the rows")
    assert not app.window.banner.isVisible()


@pytest.mark.parametrize("name", ["absent.csv", "broken.json", "broken.mlrule", ""])
def test_a_bad_file_gets_a_message_and_changes_nothing(app, tmp_path, name):
    split = app.open_sample()
    if name.startswith("broken"):
        (tmp_path / name).write_text("{")
    drop(app, tmp_path / name)
    assert (tmp_path / name).name in app.window.banner.label.text() and app.document.split is split
    assert app.window.banner.isVisible()
    app.press("Ctrl+N")
    assert not app.window.banner.isVisible()


def test_a_model_opens_without_data_and_finds_its_rows_again(app, tmp_path):
    app.open_sample()
    learned = app.learn()
    app.files.append(tmp_path / "model")
    app.menu("Save model")
    app.press("Ctrl+W")
    drop(app, tmp_path / "model.json")
    assert encode_run(app.document.run.run) == encode_run(learned.run) and app.document.run.split is None
    app.files.append(SAMPLES[1].path)
    app.menu("Open its data")
    assert "which the model needs" in app.text() and app.document.split is None
    app.files.append(SAMPLES[0].path)
    app.menu("Open its data")
    assert list(app.document.run.held_out.index) == list(learned.held_out.index)


def test_rows_that_a_model_may_have_seen_are_not_called_held_out(app, tmp_path):
    app.open_sample()
    app.learn()
    app.files.append(tmp_path / "model.json")
    app.menu("Save model")
    other = tmp_path / "other.csv"
    other.write_text("\n".join(SAMPLES[0].path.read_text().splitlines()[:101]))
    app.open(other, SAMPLES[0].read_options)
    drop(app, tmp_path / "model.json")
    assert [str(rows) for rows in app.document.run.row_sets] == ["100 loaded rows"]

    app.press("Ctrl+W")
    drop(app, tmp_path / "model.json")
    app.answers.append("Apply the run to it")
    drop(app, other)
    assert [str(rows) for rows in app.document.run.row_sets] == ["100 loaded rows"]
    assert len(app.learn().training) == 75
