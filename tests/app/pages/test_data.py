"""Knowing the data."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from scipy import sparse

from mlrule_gui.app.widgets.cells import text_ranks
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.table import Column, Examples, Table
from tests.app.pages.rules_kit import column_of, plot_texts
from tests.lists import awkward_examples

CSV = """\
ticket id,hours,topic,floor,urgent,billing
T-10,5,invoice,1,1,1
T-2,,login,2,1,0
T-3,70,invoice,1,0,1
T-4,12,login,2,?,0
T-5,9,login,1,0,0
T-6,31,invoice,2,1,1
"""


@pytest.fixture
def page(app, tmp_path):
    (tmp_path / "tickets.csv").write_text(CSV)
    app.open(tmp_path / "tickets.csv", ReadOptions(labels=("urgent", "billing")))
    return app.go("data")


def click_title(app, view, title):
    header, place = view.horizontalHeader(), [field.title for field in view.source.fields].index(title)
    app.click(header.viewport(), QPoint(header.sectionViewportPosition(place) + 20, header.height() // 2))


def pick_column(app, page, name):
    app.click(page.view.buttons["Columns"])
    app.click_cell(page.columns.table, column_of(page.columns.table, "Column").index(name))
    return page.columns


def test_without_data_it_says_what_to_do(app):
    assert "No data yet" in app.text(app.go("data"))


def test_classes_get_no_figures_of_label_sets(app, page, tmp_path):
    app.open(tmp_path / "tickets.csv", ReadOptions(target="topic"))
    assert [title for title, tile in page.tiles.items() if tile.isVisible()] == ["Rows", "Features", "Classes"]
    assert column_of(page.table, "topic")[:2] == ["invoice", "login"] and "2 classes" in app.text()
    app.click("Classes")
    assert page.view.buttons["Label sets"].isHidden() and not page.labels.cooccurrence.isVisible()


def test_the_figures_leave_out_rows_with_unknown_labels(page):
    figures = {title: tile.value.text() for title, tile in page.tiles.items() if tile.isVisible()}
    assert list(figures.values()) == ["6", "3", "2", "1.20", "60.0%", "4"]
    assert page.tiles["Rows"].note.text() == "1 left out"
    assert column_of(page.table, "Labels")[2:5] == ["billing", "unknown", "no label"]
    assert column_of(page.table, "Used for")[3] == "left out"


def test_one_label_gets_no_multi_label_terms(app, page, tmp_path):
    app.click(page.view.buttons["Label sets"])
    app.open(tmp_path / "tickets.csv", ReadOptions(labels=("urgent",)))
    shown = {title: tile.value.text() for title, tile in page.tiles.items() if tile.isVisible()}
    assert shown == {"Rows": "6", "Features": "4", "Positive rows": "3"}
    assert page.tiles["Positive rows"].note.text() == "60.0% have urgent"
    assert [title for title, made in page.view.buttons.items() if made.isVisible()] == ["Table", "Columns", "Notes"]
    assert page.table.isVisible()


def test_a_click_on_a_title_sorts_with_missing_values_last(app, page):
    click_title(app, page.table, "hours")
    assert column_of(page.table, "hours") == ["5", "9", "12", "31", "70", "missing"]
    click_title(app, page.table, "hours")
    assert column_of(page.table, "ticket id")[:2] == ["T-3", "T-6"]


def test_ids_sort_as_numbers_if_they_all_are():
    assert text_ranks(np.array(["10", "9", "10"], dtype=object)).tolist() == [2, 1, 2]
    assert text_ranks(np.array(["b", "A", "10"], dtype=object)).tolist() == [3, 2, 1]


def test_labels_and_their_sets(app, page):
    app.click(page.view.buttons["Labels"])
    assert "3 · 60%" in plot_texts(page.labels.frequencies) and "67" in plot_texts(page.labels.cooccurrence)
    app.click(page.view.buttons["Label sets"])
    assert (column_of(page.sets.table, "Labels")[0], column_of(page.sets.table, "Rows")[0]) == ("urgent, billing", "2")


def test_the_notes_tell_what_was_guessed_or_left_out(app, page):
    app.click(page.view.buttons["Notes"])
    for words in ("Taken as an id", "unknown label", "every test is false: 'hours'", "separated by: commas"):
        assert words in app.text(page)


def test_roles_and_types_are_set(app, page):
    app.choose(pick_column(app, page, "topic").role, "Ignored")
    assert "topic" not in app.document.dataset.table.index and page.columns.name.text() == "topic"
    app.choose(page.columns.role, "Feature")
    assert "topic" in app.document.dataset.table.index
    app.choose(pick_column(app, page, "floor").kind, "Category")
    assert app.document.dataset.table.column("floor").values == ("1", "2")
    app.choose(pick_column(app, page, "topic").role, "Class")
    assert app.document.dataset.labels == ("invoice", "login")
    assert "urgent" not in app.document.dataset.table.index


def test_a_role_that_cannot_work_is_refused_and_loses_nothing(app, page):
    dataset = app.document.dataset
    app.choose(pick_column(app, page, "hours").role, "Label")
    assert "hours" in app.notices[-1].text and page.columns.role.currentText() == "Feature"
    pick_column(app, page, "urgent")
    app.press("Shift+Down")
    app.choose(page.columns.role, "Feature")
    assert "something to predict" in app.notices[-1].text and page.columns.role.currentText() == "Label"
    assert app.document.dataset is dataset


def test_a_wide_sparse_table_is_searched_by_column(app):
    matrix = sparse.csr_array(([1.0, 2.5, 1.0], ([0, 0, 2], [7, 19_999, 19_999])), shape=(8, 20_000))
    table = Table(tuple(Column(f"word{j}") for j in range(20_000)), matrix)
    app.use(Examples(table, tuple(f"y{q}" for q in range(40)), np.eye(8, 40, dtype=np.uint8)))
    page = app.go("data")
    assert column_of(page.table, "Not zero")[:2] == ["word7, word19999 = 2.5", ""]
    app.type(page.search, "19999")
    click_title(app, page.table, "word19999")
    assert column_of(page.table, "word19999")[-3:] == ["0", "1", "2.5"]
    app.click(page.view.buttons["Labels"])
    assert column_of(page.labels.table, "Rows") == ["1"] * 8 + ["0"] * 32


def test_hostile_names_stay_as_they_are(app):
    examples = awkward_examples(1, features=6, labels=8, hostile=True)
    app.use(examples)
    page = app.go("data")
    for made in page.view.buttons.values():
        app.click(made)
    assert column_of(page.columns.table, "Column") == [*examples.labels, *examples.table.index]
    assert page.minimumSizeHint().width() < 900 and page.minimumSizeHint().height() < 520


KINDS_CSV = """\
message,countries,called,wait,urgent
"My card is lost,
please help",Peru; Japan,6:05 PM,1h 30m,1
Where is my new card now?,Japan,07:30,2h,0
,Chad; Peru,23:00,2 days,0
A late parcel and a late card,Japan; Peru,00:10,45m,1
"""


def test_words_lists_and_times_are_shown_as_such(app, tmp_path):
    (tmp_path / "kinds.csv").write_text(KINDS_CSV)
    app.open(tmp_path / "kinds.csv", ReadOptions(labels=("urgent",)))
    page = app.go("data")
    first = [column_of(page.table, name)[0] for name in ("message", "countries", "called", "wait")]
    assert first == ["My card is lost, please help", "Peru; Japan", "18:05", "90 minutes"]
    assert page.tiles["Features"].note.text() == "1 with words"
    assert "include nothing: 'message'" in page.remarks.text()
    click_title(app, page.table, "countries")
    assert column_of(page.table, "countries") == ["Chad; Peru", "Japan", "Japan; Peru", "Peru; Japan"]
    assert {"Japan", "Peru"} <= set(plot_texts(pick_column(app, page, "countries").plot))
    assert "card" in plot_texts(pick_column(app, page, "message").plot)
    assert column_of(page.columns.table, "Type") == ["", "Words", "List", "Time of day", "Duration"]
    app.choose(page.columns.kind, "Free text")
    assert "message" not in app.document.dataset.table.index and "message" in app.document.dataset.passed
    app.choose(page.columns.kind, "Words")
    assert "message" in app.document.dataset.table.texts
