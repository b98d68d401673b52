"""The list as text on the Rules page."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mlrule_gui.app.window.file_kinds import kind_of
from tests.app.pages.rules_kit import RULES, tickets


@pytest.fixture
def page(app):
    app.use(tickets(), RULES)
    page = app.go("rules")
    app.click("As text")
    return page


def texts(app):
    return list(map(str, app.document.run.rules))


def press(app, editor, key):
    """While the choices are shown, they get the keys."""
    app.settle()
    QTest.keyClick(editor.choices.view if editor.choices.is_open else editor, key)


def test_apply_is_one_undo_step_and_keeps_the_other_rules(app, page):
    editor, before = page.text.editor, app.document.run.rules
    assert (
        page.focusWidget() is editor and editor.text.splitlines()[0] == f"1. {RULES[0]}" and not page.table.isVisible()
    )
    editor.setPlainText(editor.text.replace("> 30", "> 50").replace("3. IF", "Bills: IF"))
    app.press("Ctrl+End")
    QTest.keyClicks(editor, "if links = 0 or links = 1 then not spam")
    app.click("Apply")
    after = app.document.run.rules
    assert page.table.isVisible(), page.text.status.label.text()
    assert after[0] == before[0] and after[2].name == "Bills"
    assert [rule.origin for rule in after] == ["selected", "edited", "selected", "selected", "edited", "edited"]
    assert str(after[1]) == "IF hours > 50 THEN urgent" and after[1].counts[0][1] == 0
    app.press("Ctrl+Z")
    assert app.document.run.rules == before


def test_untouched_text_changes_nothing(app, page):
    app.press("Ctrl+Return")
    assert page.table.isVisible() and not app.document.can_undo


def test_tab_completes_what_was_typed_last_also_before_the_choices_arrive(app, page):
    editor = page.text.editor
    QTest.keyClicks(editor, "if ")
    app.settle()
    QTest.keyClicks(editor, "li")
    QTest.keyClick(editor.choices.view, Qt.Key.Key_Tab)
    app.settle()
    assert editor.text.endswith("\nif links") and not editor.choices.is_open


def test_completion(app, page):
    editor = page.text.editor
    QTest.keyClicks(editor, "if to")
    press(app, editor, Qt.Key.Key_Tab)
    press(app, editor, Qt.Key.Key_Tab)  # with nothing to complete, it stays in the field
    assert page.focusWidget() is editor
    QTest.keyClicks(editor, " = ")
    app.settle()
    assert list(editor.choices.offers) == ["invoice", "login", "outage"]
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return):
        press(app, editor, key)
    QTest.keyClicks(editor, " then esc")
    press(app, editor, Qt.Key.Key_Return)
    QTest.keyClicks(editor, " ")
    press(app, editor, Qt.Key.Key_Return)  # nothing is marked, so it starts a line
    assert editor.text.endswith("\nif topic = login then escalate \n")


def test_a_fault_is_underlined_and_nothing_is_applied_or_lost(app, page):
    editor = page.text.editor
    editor.insertPlainText("# 🙂\nIF topic = invoce THEN billing")
    app.click("Apply")
    (mark,) = editor.extraSelections()
    assert mark.cursor.selectedText() == editor.textCursor().selectedText() == "invoce"
    assert "Line 6, column 12: There is no category 'invoce'. Did you mean 'invoice'?" in app.text(page)
    app.answers.append(None)
    app.press("Esc")
    assert editor.isVisible() and not app.document.can_undo
    first = app.document.run.name
    app.document.loading.start_list()
    app.settle()
    assert not editor.isVisible()
    app.pick_run(first)
    assert editor.isVisible() and "invoce" in editor.text


def test_sql_is_pasted_before_anything_is_learned(app):
    app.use(tickets())
    page = app.go("rules")
    app.click("Type or paste rules")
    assert "such as:  IF hours >" in page.text.editor.placeholderText()
    QApplication.clipboard().setText("SELECT CASE WHEN links > 4 THEN 1 ELSE 0 END AS spam FROM t")
    app.press("Ctrl+V")
    app.click("Apply")
    assert texts(app) == ["IF links > 4 THEN spam"] and app.document.run.rules[0].rates
    QApplication.clipboard().setText("hours > 50 -> urgent")
    app.press("Ctrl+V")  # on the list
    app.click("Apply")
    assert texts(app) == ["IF links > 4 THEN spam", "IF hours > 50 THEN urgent"]


def test_a_file_of_rules_is_opened(app, tmp_path):
    (path := tmp_path / "ours.txt").write_text("# March\n1. IF links > 4 THEN spam STOP\n", "utf-8-sig")
    app.open_file(path)
    assert "First open the table" in app.text()
    app.use(tickets())
    app.open_file(path)
    run = app.document.run
    assert (run.name, run.run.origin, texts(app)) == ("ours", "written", ["IF links > 4 THEN spam STOP"])
    path.write_text("IF link > 4 THEN spam\n")
    app.open_file(path)
    assert app.window.pages["rules"].text.editor.text == "IF link > 4 THEN spam\n"
    assert "Did you mean 'links'?" in app.text()


def test_a_table_in_a_txt_file_stays_a_table(tmp_path):
    (path := tmp_path / "rows.txt").write_text("id\tif so, then why\n1\tif it rains then we stay\n")
    assert kind_of(path) == "data"
