import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mlrule_gui.app.state.runs import NamedRun, new_key
from mlrule_gui.cli import main
from mlrule_gui.export.model_file import save_run
from tests.app.pages.test_predictions import ids, predict
from tests.lists import awkward_examples, random_list, run_of
from tests.tickets import cells, click_tab, open_tickets


@pytest.fixture
def page(app, tmp_path):
    open_tickets(app, tmp_path)
    return app.go("predictions")


def save(app, path):
    app.files.append(path)
    app.click("Save predictions…")
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_rows_are_saved_as_they_are_filtered_and_ranked(app, page, tmp_path):
    app.type(page.browser.where, "topic != outage AND amount < 500")
    assert ids(page) == ["T-1", "T-2", "T-3"]
    app.type(page.browser.top, "2")
    app.choose(page.browser.label, "spam")
    assert ids(page) == ["T-2", "T-1"] and "2 rows tie" in app.text(page)
    lines = save(app, tmp_path / "out.csv")
    assert [line["ticket id"] for line in lines] == ids(page)
    assert [f"{float(line['score spam']):.1%}" for line in lines] == cells(page.browser.table, "Score")


def test_a_faulty_filter_says_why_and_nothing_is_saved(app, page):
    app.type(page.browser.where, "amuont < 5")
    assert len(ids(page)) == 6 and "Did you mean 'amount'" in app.text(page)
    app.click("Save predictions…")
    assert "Correct or clear the filter" in app.notices[-1].text


def test_a_new_file_is_filtered_by_categories_that_the_model_never_met(app, page, tmp_path):
    predict(app, tmp_path / "june.csv")
    for text, expected in (("topic = refund", ["N-2"]), ("topic != login", ["N-1", "N-2"])):
        app.type(page.browser.where, text)
        assert ids(page) == expected


def test_a_filter_is_put_together_by_clicks(app, page):
    field = page.browser.where
    app.press("Ctrl+F")
    app.click(field)
    for text in ("topic", "=", "login"):
        popup = field.choices.popup()
        index = popup.model().index(field.choices.model().stringList().index(text), 0)
        app.click(popup.viewport(), popup.visualRect(index).center())
    assert field.text() == "topic = login " and ids(page) == ["T-2", "T-3"] and not popup.isVisible()


def test_tab_takes_the_first_choice(app, page):
    field = page.browser.where
    app.press("Ctrl+F")
    app.type(field, "topic = lo", enter=False)
    assert field.choices.popup().isVisible()
    QTest.keyClick(field.choices.popup(), Qt.Key.Key_Tab)
    app.settle()
    assert field.text() == "topic = login " and ids(page) == ["T-2", "T-3"]


def test_doubted_rows_come_with_a_suggestion(app, page, tmp_path):
    app.choose(page.browser.outcome, "Doubted labels")
    suggested = dict(zip(ids(page), cells(page.browser.table, "Suggestion"), strict=True))
    assert suggested == {"T-1": "remove billing", "T-3": "add urgent", "T-6": "remove urgent"}
    assert {line["ticket id"]: line["suggestion"] for line in save(app, tmp_path / "out.csv")} == suggested


def test_fixed_columns_are_kept_and_the_copied_text_is_the_commands(app, make_app, page, tmp_path, capsys):
    why = click_tab(app, page.detail.tabs, "Why not?")
    assert "Changing amount" in app.text(why)
    app.pick_names(why.fixed, "amount")
    app.settle()
    assert "would add billing without a change to amount" in app.text(why)
    app.click(page.detail.copy)
    save_run(app.document.run.run, model := tmp_path / "model.json")
    with pytest.raises(SystemExit):
        main(["explain", str(model), str(tmp_path / "tickets-test.csv"), "--id=T-1", "--why=billing", "--fixed=amount"])
    assert QApplication.clipboard().text() + "\n" == capsys.readouterr().out
    other = make_app()
    other.open_file(app.save_as(tmp_path / "study.mlrule"))
    assert click_tab(other, other.go("predictions").detail.tabs, "Why not?").fixed.chosen == ("amount",)


def test_a_filter_typed_just_before_a_switch_of_run_is_not_tried_on_the_old_rows(app, page):
    other = NamedRun(new_key(), "Other", run_of(random_list(0, awkward_examples(0), rules=0)), None)
    QTest.keyClicks(page.browser.where, "amount < 5")
    app.window.go("data")
    app.document.put(other, show=True)
    app.settle()
    assert not [notice for notice in app.notices if notice.level == "error"]
