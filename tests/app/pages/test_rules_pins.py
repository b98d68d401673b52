"""Names, notes and pins, and lists that start empty."""

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from mlrule_gui.engine.seco.settings import BinaryRelevanceSettings, SeCoSettings
from mlrule_gui.export.model_file import save_run
from tests.app.pages.rules_kit import RULES, listed, pick_name, tickets

NAME, NOTE = "<b>R&D</b>", "Asked for by <i>support</i>"


@pytest.fixture
def page(app):
    app.use(tickets(400), RULES)
    page = app.go("rules")
    app.click_cell(page.table, 1, 1)
    return page


def annotate(app, page):
    app.type(page.panes.editor.annotation.name, NAME)
    app.type(page.panes.editor.annotation.note, NOTE)


def pin(app, page):
    page.table.setFocus()
    app.press("P")


def test_a_name_a_note_and_a_pin_are_undone_one_by_one_and_are_no_edit(app, page):
    before = app.document.run.rules[1]
    annotate(app, page)
    pin(app, page)
    run = app.document.run
    assert run.rules[1] == replace(before, name=NAME, note=NOTE, pinned=True)
    assert not (run.edits or run.guided or page.effect.isVisible())
    assert listed(page)[1].replace(" (matters most)", "") == f"{NAME}\nIF hours > 30 THEN urgent (pinned)\n{NOTE}"
    assert [part.piece.text for part in page.table.placed(1)[:2]] == [NAME, NOTE]
    for _ in range(3):
        app.press("Ctrl+Z")
    assert app.document.run.rules[1] == before and not page.panes.editor.annotation.name.text()


def test_a_key_leads_to_the_name(app, page):
    page.table.setFocus()
    app.press("Esc")
    app.press("N")
    assert (
        page.panes.editor.annotation.name.hasFocus() and not page.panes.editor.annotation.note.visibleRegion().isEmpty()
    )


def test_they_survive_an_edit_and_show_in_the_walk(app, page):
    annotate(app, page)
    app.type(page.panes.editor.conditions[0].field, "-1")
    assert (app.document.run.rules[1].name, app.document.run.rules[1].note) == (NAME, NOTE)
    predictions = app.go("predictions")
    app.click_cell(predictions.browser.table, int((app.document.run.held_out.examples.truth[:, 0] == 0).argmax()))
    text = predictions.detail.walk.case.rule_texts[1]
    assert text.body.startswith(f"{NAME}: IF hours") and text.outcome.endswith(NOTE)


def test_a_note_being_typed_goes_to_its_own_rule_when_another_is_clicked(app, page):
    app.press("End")
    app.type(page.panes.editor.annotation.note, NOTE, enter=False)
    QTest.keyClick(page.panes.editor.annotation.note, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClicks(page.panes.editor.annotation.note, "More")
    app.click_cell(page.table, 3, 1)
    assert [rule.note for rule in app.document.run.rules] == ["", f"{NOTE}\nMore", "", ""]
    assert app.document.rule == 3 and not page.panes.editor.annotation.note.toPlainText()


def test_a_name_being_typed_is_taken_before_a_shortcut(app, page):
    run = app.document.run
    app.type(page.panes.editor.annotation.name, NAME, enter=False)
    app.press("Ctrl+L")
    assert app.document.run.key != run.key and app.document.find(run.key).rules[1].name == NAME


def test_names_survive_learning_again_going_back_and_saving(app, make_app, tmp_path):
    app.open_sample()
    app.learn()
    page = app.go("rules")
    app.click_cell(page.table, 0, 1)
    annotate(app, page)
    assert app.learn().rules[0].name == NAME
    app.click_cell(page.table, 1, 1)
    app.press("Del")
    pin(app, page)
    app.menu("Go back to the list as learned")
    other = make_app()
    other.open_file(app.save_as(tmp_path / "work.mlrule"))
    rules = other.document.run.rules
    assert (rules[0].name, rules[0].note, rules[2].pinned) == (NAME, NOTE, True)


@pytest.mark.parametrize("settings", [None, SeCoSettings()])
def test_learn_fills_in_around_a_pinned_rule_unless_told_not_to(app, page, settings):
    choice = app.window.side_bar.pins
    assert not choice.isVisible()
    app.type(page.panes.editor.conditions[0].field, "31")
    pin(app, page)
    assert choice.isVisible() and choice.text() == "Keep 1 pinned rule"
    run = app.learn(settings)
    (place,) = [index for index, rule in enumerate(run.rules) if rule.pinned]
    assert run.guided and str(run.rules[place]) == "IF hours > 31 THEN urgent" and 0 < place < len(run.rules) - 1
    assert (run.model.predict(run.held_out.examples.table) == run.held_out.examples.truth).mean() > 0.97
    app.click(choice, choice.rect().topLeft() + (choice.rect().center() - choice.rect().topLeft()) / 2)
    assert not any(rule.pinned for rule in app.learn().rules) and not choice.isVisible()


def test_a_learner_that_cannot_keep_rules_says_so(app, page):
    pin(app, page)
    app.learn(BinaryRelevanceSettings())
    assert "cannot keep rules" in app.notices[-1].text and app.document.run.name == "Given rules"


def test_learning_the_rest_keeps_pinned_rules_further_down(app, page):
    pin(app, page)
    app.click_cell(page.table, 0, 1)
    app.choose_from(page.commands.menu, "Keep up to here and learn the rest")
    rules = app.document.run.rules
    assert rules[0].body == RULES[0].body and [rule.body for rule in rules if rule.pinned] == [RULES[1].body]


def test_a_list_starts_empty_and_takes_rules_by_hand(app):
    app.use(tickets())
    page = app.go("rules")
    app.click("Start an empty list")
    assert "The list has no rules" in app.text() and "chance" not in app.text()
    app.click("New rule")
    pick_name(app, page.panes.editor.add_condition, "links")
    pick_name(app, page.panes.editor.add_label, "spam")
    (rule,) = app.document.run.rules
    assert rule.body[0].columns == ("links",) and sum(rule.counts[0]) > 0


def test_a_model_on_other_rows_learns_further_rules_or_says_why_not(app, make_app, tmp_path):
    dataset = app.open_sample().dataset
    save_run(app.learn().run, tmp_path / "model.json")
    (tmp_path / "other.csv").write_text("".join(dataset.path.read_text().splitlines(keepends=True)[:-1]))
    app = make_app()
    app.open_file(tmp_path / "model.json")
    page = app.go("rules")
    app.click_cell(page.table, 0, 1)
    app.choose_from(page.commands.menu, "Keep up to here and learn the rest")
    assert "no rows to learn further rules from" in app.notices[-1].text
    app.files.append(tmp_path / "other.csv")
    app.click(page.attach)
    opened = app.document.run
    app.click_cell(page.table, 0, 1)
    app.choose_from(page.commands.menu, "Keep up to here and learn the rest")
    run = app.document.run
    assert not opened.training and run.name == "model, continued" and run.training
    assert run.rules[0].body == opened.rules[0].body and len(run.rules) > 1
