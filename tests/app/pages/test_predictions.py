import csv
import math
import re
import time

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from mlrule_gui.app.pages.predictions.listing import Listing
from mlrule_gui.app.pages.predictions.query import OUTCOMES, RowQuery
from mlrule_gui.app.pages.predictions.values import parse
from mlrule_gui.app.state.navigation import RowFilter
from mlrule_gui.app.state.rows import Example
from mlrule_gui.data.watching import poll
from mlrule_gui.engine.conditions import Threshold
from mlrule_gui.engine.neural.settings import NeuralSettings
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import InputError
from mlrule_gui.export import table_writers
from mlrule_gui.export.model_file import save_run
from tests.lists import awkward_examples, random_list
from tests.tables import random_examples
from tests.tickets import RULES, cells, click_tab, open_tickets

NEXT_MONTH = (
    "note,amount,ticket id,links,hours,topic\nhi,900,N-1,0,1,Invoice\n,200,N-2,0,99,refund\n=x,5,N-3,8,1,login\n"
)


@pytest.fixture
def page(app, tmp_path):
    open_tickets(app, tmp_path)
    return app.go("predictions")


def ids(page):
    return cells(page.browser.table, "ticket id")


def predicted(page):
    return sorted(chip.name for chip in page.detail.predicted.chips)


def stories(page):
    return [text.split("\n")[1] for text in cells(page.detail.walk.table, "Rule")]


def click_header(app, view, place):
    header = view.horizontalHeader()
    app.click(header.viewport(), QPoint(header.sectionViewportPosition(place) + 20, 8))


def predict(app, path, text=NEXT_MONTH):
    path.write_text(text)
    app.files.append(path)
    app.click("Predict a new file…")


def test_held_out_rows_come_first_and_tell_their_errors_apart_in_words(app, page):
    table = page.browser.table
    assert "6 held-out rows" in app.text(page)
    assert cells(table, "True")[0] == "billing (false negative), urgent (true positive)"
    assert cells(table, "Predicted")[2] == "urgent (false positive)"
    assert cells(table, "Errors") == ["1", "0", "1", "0", "0", "1"]
    app.click("Training rows")
    assert len(ids(page)) == 48 and page.detail.name.text() == "A-0"


def test_filters_search_and_sorting(app, page):
    browser = page.browser
    app.choose(browser.outcome, "Wrong rows")
    assert ids(page) == ["T-1", "T-3", "T-6"] and "3 of 6 held-out rows" in app.text(page)
    app.choose(browser.label, "urgent")
    assert ids(page) == ["T-3", "T-6"] and page.detail.name.text() == "T-3"
    app.choose(browser.outcome, "False negatives")
    assert ids(page) == ["T-6"]
    app.press("Ctrl+F")
    app.type(app.window.focusWidget(), "nothing like it", enter=False)
    assert "No row matches" in app.text(page) and "Pick a row" in app.text(page)
    app.click("Clear the filters")
    app.type(browser.search, "t-4")
    assert ids(page) == ["T-4"]
    app.type(browser.search, "BILL")
    assert ids(page) == ["T-1", "T-4"]
    app.type(browser.search, "")
    for _ in range(2):
        click_header(app, browser.table, 0)
    assert ids(page) == [f"T-{n}" for n in range(6, 0, -1)]


def test_the_walk_names_what_each_rule_did_and_follows_the_keys(app, page):
    assert stories(page) == [
        "It needs links > 4, but links is 0.",
        "Predicted urgent.",
        "It needs amount > 100, but amount is 80.",
        "No earlier rule has predicted billing.",
    ]
    page.browser.table.setFocus()
    app.press("Down")
    assert app.document.example == Example(app.document.run.held_out, 1)
    assert stories(page)[:3] == [
        "Predicted spam; stopped the walk.",
        "Not reached, though it would have matched.",
        "Not reached.",
    ]
    app.choose(page.detail.walk.scope, "Relevant")
    assert len(stories(page)) == 1 and "Rule 1 stopped the walk" in app.text(page)
    app.click_cell(page.detail.walk.table, 0)
    page.detail.walk.table.setFocus()
    app.press("Return")
    assert (app.window.page_key, app.document.rule) == ("rules", 0)


def test_why_urgent_and_not_billing_and_one_click_tries_the_smallest_change(app, page):
    why = click_tab(app, page.detail.tabs, "Why not?")
    assert why.label.currentText() == "billing"
    assert "Rule 3 comes nearest" in app.text(why) and "amount from 80 to 101" in app.text(why)
    app.click("Try it")
    assert predicted(page) == ["billing", "urgent"] and "What if amount = 101? That adds billing." in app.text(page)
    assert cells(page.browser.table, "Predicted")[0] == "urgent (true positive)"
    app.click("Reset")
    assert predicted(page) == ["urgent"]
    app.choose(why.label, "spam")
    assert "links from 0 to 5" in app.text(why)
    app.click(page.detail.predicted, QPoint(10, 8))
    assert "Rule 2 predicted urgent" in app.text(why) and "hours from 60 to 48" in app.text(why)


def test_what_if_changes_the_answer_but_never_the_data(app, page):
    before = app.document.run.held_out.examples.table.matrix.copy()
    values = click_tab(app, page.detail.tabs, "What if")
    app.type(values.fields["amount"].editor, "150,5")
    assert predicted(page) == ["billing", "urgent"]
    app.choose(values.fields["topic"].editor, "login")
    app.type(values.fields["hours"].editor, "")
    assert predicted(page) == []
    app.type(values.fields["links"].editor, "many")
    assert "links takes a number" in app.text(values) and predicted(page) == []
    app.click("Restore topic")
    assert predicted(page) == ["billing"]
    app.document.edit(RULES[:2], "Cut")
    app.settle()
    assert predicted(page) == [] and values.fields["amount"].editor.text() == "150.5"
    app.click_cell(page.browser.table, 2)
    assert not page.detail.what_if.isVisible() and values.fields["amount"].editor.text() == "10"
    np.testing.assert_array_equal(app.document.run.held_out.examples.table.matrix, before)


def test_typed_values_are_read_as_cells_and_doubtful_ones_are_refused():
    assert parse(Column("x"), " 1.234 ") == 1.234 and math.isnan(parse(Column("x"), ""))
    assert parse(Column("d", "date"), "02/01/1970", day_first=True) == 86_400
    for column, text in ((Column("x"), "1,500"), (Column("d", "date"), "02/01/1970")):
        with pytest.raises(InputError):
            parse(column, text)


def test_rows_sent_by_another_page_last_only_while_their_title_holds(app, page):
    training = app.document.run.training
    app.document.go("predictions", RowFilter(training, np.array([7, 3]), "Decided by rule 3"))
    app.settle()
    assert ids(page) == ["A-7", "A-3"] and "Decided by rule 3" in app.text(page)
    app.document.go("predictions", Example(training, 40))
    app.settle()
    assert len(ids(page)) == 48 and page.detail.name.text() == "A-40"
    app.document.go("predictions", RowFilter(training, np.array([7]), "Decided by rule 3"))
    app.settle()
    app.document.edit(RULES[1:], "Remove rule 1")
    app.settle()
    assert len(ids(page)) == 48 and "Decided by" not in app.text(page)


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_next_months_file_gives_ids_labels_and_deciding_rules(app, page, tmp_path, name):
    predict(app, tmp_path / "june.csv")
    assert ids(page) == ["N-1", "N-2", "N-3"] and cells(page.browser.table, "By rules") == ["3, 4", "2", "1"]
    assert "In 1 row, 'topic' has a value that the model never met" in app.text(page)
    app.click("Show those rows")
    assert ids(page) == ["N-2"] and "never met" in stories(page)[2]
    app.choose(page.browser.outcome, "All rows")
    app.files.append(tmp_path / name)
    app.click("Save predictions…")
    if name.endswith(".csv"):
        header, *lines = csv.reader((tmp_path / name).read_text("utf-8-sig").splitlines())
    else:
        header, *lines = pd.read_excel(tmp_path / name, header=None, engine="calamine").to_numpy().tolist()
    saved = dict(zip(header, zip(*lines, strict=True), strict=True))
    assert saved["ticket id"] == ("N-1", "N-2", "N-3") and [*map(int, saved["urgent"])] == [1, 1, 0]
    assert saved["deciding rules"][0] == "urgent: rule 4; billing: rule 3"


def test_a_new_file_is_unsaved_work_and_comes_back_with_the_project(app, make_app, page, tmp_path):
    path, june = app.save_as(tmp_path / "study.mlrule"), tmp_path / "june.csv"
    predict(app, june)
    assert app.window.isWindowModified()
    app.press("Ctrl+S")

    def reopened():
        again = make_app()
        again.open_file(path)
        return again, again.go("predictions")

    again, page = reopened()
    again.click("june.csv")
    assert ids(page) == ["N-1", "N-2", "N-3"] and not (
        again.window.banner.isVisible() or again.window.isWindowModified()
    )
    june.write_text(NEXT_MONTH.replace("900", "9"))
    assert "june.csv, which you opened to predict, has changed" in reopened()[0].text()
    june.unlink()
    again, page = reopened()
    assert "june.csv, which you opened to predict, is no longer at" in again.text() and ids(page)[0] == "T-1"


def test_a_new_file_outlasts_a_look_at_a_run_with_other_labels(app, page, tmp_path):
    predict(app, tmp_path / "june.csv")
    app.document.loading.set_read_options(replace(app.document.dataset.read_options, labels=("spam",)))
    app.settle()
    app.learn()
    assert not page.sources.buttons["new"].isVisible()
    app.pick_run("Given rules")
    app.click("june.csv")
    assert ids(page) == ["N-1", "N-2", "N-3"]


def test_a_bad_file_is_refused_and_loses_nothing(app, page, tmp_path):
    predict(app, tmp_path / "june.csv")
    predict(app, tmp_path / "july.csv", "ticket id,hours\nJ-1,3\n")
    dialog = QApplication.activeModalWidget()
    assert "lacks" in app.text(dialog)
    dialog.reject()
    app.settle()
    assert ids(page) == ["N-1", "N-2", "N-3"] and page.browser.isVisible()
    app.files.append(tmp_path / "june.csv")
    app.click("Save predictions…")
    assert (tmp_path / "june.csv").read_text() == NEXT_MONTH and app.notices[-1].level == "error"


def test_a_new_file_is_read_otherwise_after_a_wrong_guess_or_a_failure(app, page, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "months.xlsx") as book:
        for name, text in (("June", NEXT_MONTH), ("Sums", "a,b\n1,2"), ("July", NEXT_MONTH.replace("N-", "J-"))):
            sheet = book.add_worksheet(name)
            for place, line in enumerate(text.replace("=", "").splitlines()):
                sheet.write_row(place, 0, line.split(","))
    app.document.go("predictions", tmp_path / "months.xlsx")
    app.settle()
    assert ids(page)[0] == "N-1"
    app.click("Read it otherwise…")
    for sheet, problem in (("Sums", False), ("July", True)):
        dialog = QApplication.activeModalWidget()
        assert ("lacks" in app.text(dialog)) == problem
        app.choose(dialog.options.combos["sheet"], sheet)
        app.click(dialog.predict_button)
    assert ids(page) == ["J-1", "J-2", "J-3"] and QApplication.activeModalWidget() is None


def test_an_edit_that_needs_a_column_which_the_new_file_lacks_goes_back_to_the_held_out_rows(app, page, tmp_path):
    app.document.edit(RULES[:2], "Cut")
    app.settle()
    predict(app, tmp_path / "june.csv", "ticket id,hours,links\nJ-1,77,0\n")
    assert predicted(page) == ["urgent"]
    app.press("Ctrl+Z")
    assert "lacks" in app.notices[-1].text and ids(page)[0] == "T-1"


def test_a_model_without_its_data_predicts_a_file_with_some_labels(make_app, tmp_path):
    save_run(open_tickets(make_app(), tmp_path).run, tmp_path / "model.json")
    app = make_app()
    app.window.file_actions.open(tmp_path / "model.json")
    app.settle()
    page = app.go("predictions")
    assert "Nothing to predict yet" in app.text(page)
    text = "ticket id,topic,hours,links,amount,urgent,billing,spam\nM-1,login,99,0,1,0,0,0\nM-2,login,99,0,1,?,?,?\n"
    predict(app, tmp_path / "june.csv", text)
    assert cells(page.browser.table, "Predicted") == ["urgent (false positive)", "urgent"]
    app.choose(page.browser.outcome, "Wrong rows")
    assert ids(page) == ["M-1"]


def test_saved_held_out_rows_without_ids_keep_their_numbers(app, tmp_path):
    examples = random_examples(0)
    run = app.use(examples, random_list(0, examples).rules)
    app.go("predictions")
    app.files.append(tmp_path / "out.csv")
    app.click("Save predictions…")
    lines = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (tmp_path / "out.csv").read_text("utf-8").startswith("\ufeff")  # for Excel
    assert [int(line["row number"]) for line in lines] == (run.held_out.index + 1).tolist()


def test_a_net_shows_its_scores_against_their_thresholds(app, page):
    run = app.learn(NeuralSettings(scaling=4.0))
    table, outputs = page.detail.scores.table, run.model.outputs(run.held_out.examples.table)
    order = np.argsort(outputs.thresholds[0] - outputs.scores[0])
    assert table.isVisible() and cells(table, "Score") == [f"{value:z.2f}" for value in outputs.scores[0, order]]
    assert cells(table, "Threshold") == [f"{value:.2f}" for value in outputs.thresholds[0, order]]
    before = cells(table, "Score")
    app.type(click_tab(app, page.detail.tabs, "What if").fields["links"].editor, "6")
    assert cells(table, "Score") != before


@pytest.mark.parametrize("seed", [0, 3])
def test_on_random_lists_every_proposed_change_flips_its_label(app, seed):
    examples = awkward_examples(seed, hostile=seed % 2, is_sparse=seed > 1)
    rules = random_list(seed, examples, conditions=(1, 1, 2)).rules
    app.use(examples, [replace(rule, enabled=True) for rule in rules])
    page, tried = app.go("predictions"), 0
    app.window.grab()  # paints the walk
    why = click_tab(app, page.detail.tabs, "Why not?")
    for line, q in np.ndindex(3, len(examples.labels)):
        app.click_cell(page.browser.table, line)
        why.ask_about(q)
        app.settle()
        if re.search("\n(Changing|Adding|Removing|Emptying)", app.text(why)):
            before, tried = page.detail.case.prediction[q], tried + 1
            app.click("Try it")
            assert page.detail.case.prediction[q] != before
            app.click("Reset")
    assert tried


@pytest.mark.parametrize("seed", range(3))
def test_filters_agree_with_plain_ones(app, seed):
    examples = random_examples(seed, rows=900, is_sparse=seed == 2)
    run = app.use(examples, random_list(seed, examples, rules=20).rules)
    listing = Listing.of(run, run.held_out)
    plain = {
        "errors": lambda true, predicted: true != predicted,
        "right": lambda true, predicted: true == predicted,
        "fp": lambda true, predicted: predicted - true,
        "fn": lambda true, predicted: true - predicted,
        "tp": lambda true, predicted: true & predicted,
        "support": lambda true, predicted: true,
        "predicted": lambda true, predicted: predicted,
        "not_predicted": lambda true, predicted: not predicted,
    }
    for outcome in OUTCOMES:
        for label, scope in ((None, {0, 1, 2}), (1, {1})):
            sets = [[set(row.nonzero()[0]) & scope for row in rows] for rows in (listing.truth, listing.prediction)]
            wanted = [row for row, pair in enumerate(zip(*sets, strict=True)) if plain[outcome](*pair)]
            assert RowQuery(outcome, label).matches(listing).tolist() == wanted


def test_a_midpoint_is_shown_short_unless_a_tried_value_would_tell_the_difference(app, tmp_path):
    open_tickets(app, tmp_path, [replace(RULES[0], body=(Threshold("links", ">", 4.4375),), origin="searched")])
    page = app.go("predictions")
    assert stories(page) == ["It needs links > 4, but links is 0."]
    app.type(click_tab(app, page.detail.tabs, "What if").fields["links"].editor, "4.2")
    assert stories(page) == ["It needs links > 4.4375, but links is 4.2."]


def test_why_not_names_the_rule_that_stood_in_the_way(app, page):
    app.click_cell(page.browser.table, 1)
    why = click_tab(app, page.detail.tabs, "Why not?")
    app.choose(why.label, "urgent")
    assert "rule 1 had already stopped the walk" in app.text(why) and "links from 9 to 4" in app.text(why)
    app.click("Open it")
    assert (app.window.page_key, app.document.rule) == ("rules", 1)


def test_an_empty_list_is_shown_as_such(app, tmp_path):
    open_tickets(app, tmp_path, [])
    page = app.go("predictions")
    assert "No rule matched" in app.text(page)
    assert "No rule predicts urgent" in app.text(click_tab(app, page.detail.tabs, "Why not?"))
    predict(app, tmp_path / "june.csv")
    assert cells(page.browser.table, "Predicted") == ["no label"] * 3


def test_saving_can_be_stopped(app, page, tmp_path, monkeypatch, qtbot):
    def poll_until_stopped(control):
        while not control.stopped:
            time.sleep(0.01)
        poll(control)

    monkeypatch.setattr(table_writers, "poll", poll_until_stopped)
    (folder := tmp_path / "saved").mkdir()
    app.files.append(folder / "out.xlsx")
    qtbot.mouseClick(page.save_button, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: page.save_button.text() == "Stop saving" and any(folder.iterdir()))
    qtbot.mouseClick(page.save_button, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: not any(folder.iterdir()))
    assert page.save_button.text() == "Save predictions…" and "Stopped saving" in app.text()
