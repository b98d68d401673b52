"""The expert disagrees."""

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from mlrule_gui.app.pages.rules.typesetting import Badge
from mlrule_gui.engine.conditions import Category, Threshold
from mlrule_gui.engine.evaluation.measures import evaluate_model
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.export.model_file import save_run
from mlrule_gui.export.validation import check_run
from tests.app.pages.rules_kit import RULES, column_of, drag, listed, open_tab, pick_name, point_at, tickets


@pytest.fixture
def page(app):
    app.use(tickets(), RULES)
    page = app.go("rules")
    app.click_cell(page.table, 1, 1)
    return page


def test_a_new_threshold_shows_scores_before_and_after_and_the_rows_that_changed(app, page):
    run, learned = app.document.run, listed(page)
    table, before = run.held_out.examples.table, evaluate_model(run.model, run.held_out.examples)["micro_f1"]
    mended = ((table.values("hours") > 30) & (table.values("hours") <= 50) & (table.values("links") <= 4)).nonzero()[0]
    assert not page.effect.isVisible() and "†" not in app.text()
    app.type(page.panes.editor.conditions[0].field, "50")
    assert listed(page)[1] == "IF hours > 50 THEN urgent (edited)"
    assert f"{before:.1%} → 100%" in app.text(page.effect)
    assert "Held-out rows †" in app.text(page.effect) and "Training rows †" not in app.text(page.effect)
    assert page.card.scores.text().endswith("†") and page.card.caution.isVisible()
    app.click(f"{len(mended)} rows better, 0 worse")
    assert page.panes.changes.table.source.rows.tolist() == mended.tolist()
    assert set(column_of(page.panes.changes.table, "Now")) == {"not urgent"}
    app.click(page.effect.undo)
    assert listed(page) == learned and not page.effect.isVisible() and "†" not in app.text()


def open_without_categories(app, make_app, tmp_path):
    """A window with a model that neither tests `topic` nor names its categories."""
    run = app.use(tickets(), RULES[:2]).run
    columns = tuple(replace(column, values=()) for column in run.model.columns)
    save_run(replace(run, model=replace(run.model, columns=columns)), tmp_path / "model.json")
    app = make_app()
    app.document.loading.open_model(tmp_path / "model.json")
    app.settle()
    return app


def test_a_column_without_categories_can_only_be_tested_for_gaps(app, make_app, tmp_path):
    app = open_without_categories(app, make_app, tmp_path)
    page = app.go("rules")
    app.click_cell(page.table, 1, 1)
    pick_name(app, page.panes.editor.add_condition, "topic")
    assert listed(page)[1] == "IF hours > 30 AND topic is missing THEN urgent (edited)"
    assert page.panes.editor.conditions[1].operator.count() == 2
    check_run(app.document.run.run)


def test_attached_rows_supply_the_categories_that_a_model_lacks(app, make_app, tmp_path):
    app = open_without_categories(app, make_app, tmp_path)
    rows = ["0,40,login,0,1,0,0", "0,50,login,0,1,0,0", "0,60,fax,0,0,0,0"]
    (tmp_path / "rows.csv").write_text("\n".join(["links,hours,topic,spam,urgent,billing,escalate", *rows]))
    app.document.loading.attach(tmp_path / "rows.csv")
    app.settle()
    page = app.go("rules")
    app.click_cell(page.table, 1, 1)
    pick_name(app, page.panes.editor.add_condition, "topic")
    assert app.document.run.rules[1].body[1] == Category("topic", ("login",))
    assert column_of(page.table, "Loaded rows †")[1] == "2 right, 0 wrong"
    check_run(app.document.run.run)
    detail = app.go("predictions").detail
    open_tab(app, detail.values)
    app.choose(detail.values.fields["topic"].editor, "fax")
    assert "What if topic = fax? That removes urgent." in app.text(detail)


def test_a_suggested_category_can_be_tried_on_a_file_that_lacks_it(app, make_app, tmp_path):
    app = open_without_categories(app, make_app, tmp_path)
    (tmp_path / "rows.csv").write_text("links,hours,topic,spam,urgent,billing,escalate\n0,40,login,0,1,0,0\n")
    (tmp_path / "new.csv").write_text("links,hours,topic\n0,40,fax\n")
    app.document.loading.attach(tmp_path / "rows.csv")
    app.settle()
    detail = app.go("predictions").detail
    app.files.append(tmp_path / "new.csv")
    app.click("Predict a new file…")
    urgent = app.document.run.rules[1]
    app.document.edit([replace(urgent, body=(Category("topic", ("login",)),))], "Test the topic")
    app.settle()
    app.choose(open_tab(app, detail.why).label, "urgent")
    app.click("Try it")
    assert "What if topic = login? That adds urgent." in app.text(detail)


def test_the_last_edit_or_all_edits_are_compared(app, page):
    for text in ("50", "30"):
        app.type(page.panes.editor.conditions[0].field, text)
    assert "0 rows better" in page.effect.lines[0].link.text()
    app.click("All edits")
    assert page.effect.lines[0].link.text() == "No row changed"


def test_a_threshold_that_is_no_number_changes_nothing(app, page):
    app.type(page.panes.editor.conditions[0].field, "fifty")
    assert "'fifty' is not a number" in app.text() and not app.document.can_undo
    assert page.panes.editor.conditions[0].field.text() == "30"


def test_a_threshold_is_dragged_on_its_distribution(app, page):
    plot = open_tab(app, page.panes.thresholds).plot
    app.click(plot, point_at(plot, 70))
    assert not app.document.can_undo
    drag(app, plot, point_at(plot, 30), point_at(plot, 50.5))
    assert app.document.run.rules[1].body == (Threshold("hours", ">", 50),)
    assert len(app.document.run.edits) == 1


def test_conditions_and_labels_are_added_changed_and_removed(app, page):
    editor, states = page.panes.editor, [listed(page)[1]]

    def reads(text):
        states.append(f"{text} (edited)")
        assert listed(page)[1] == states[-1]

    pick_name(app, editor.add_condition, "spam was")
    reads("IF hours > 30 AND spam was predicted THEN urgent")
    app.choose(editor.conditions[1].operator, "ruled out")
    reads("IF hours > 30 AND spam was ruled out THEN urgent")
    app.choose(editor.conditions[0].operator, "missing")
    reads("IF hours is missing AND spam was ruled out THEN urgent")
    app.click(editor.conditions[0].remove)
    reads("IF spam was ruled out THEN urgent")
    pick_name(app, editor.add_label, "BILL")
    reads("IF spam was ruled out THEN urgent, billing")
    app.choose(editor.head.lines[1].value, "rule out")
    reads("IF spam was ruled out THEN urgent, not billing")
    app.click(editor.head.lines[0].remove)
    reads("IF spam was ruled out THEN not billing")
    app.click(editor.stops, QPoint(8, editor.stops.height() // 2))
    reads("IF spam was ruled out THEN not billing STOP")
    check_run(app.document.run.run)
    page.table.setFocus()
    for state in reversed(states[:-1]):
        app.press("Ctrl+Z")
        assert listed(page)[1] == state


def test_a_category_s_values_are_ticked(app, page):
    app.click_cell(page.table, 2, 1)
    picker = page.panes.editor.conditions[0].picker
    picker.menu().popup(QPoint())
    for name in ("outage", "invoice", "outage"):
        picker.list.setCurrentItem(picker.list.findItems(name, Qt.MatchFlag.MatchExactly)[0])
        QTest.keyClick(picker.list, Qt.Key.Key_Space)
        app.settle()
    picker.menu().close()
    app.settle()
    assert listed(page)[2] == "IF topic = outage THEN billing (edited)"
    assert "at least one value" in app.text() and picker.chosen == ("outage",)


def test_a_rule_is_written_above_the_selected_one(app, page):
    app.click("New rule")
    pick_name(app, page.panes.editor.add_condition, "links")
    app.choose(page.panes.editor.conditions[0].operator, "≤")
    app.type(page.panes.editor.conditions[0].field, "0.25")
    pick_name(app, page.panes.editor.add_label, "escalate")
    assert listed(page)[1:3] == ["IF links ≤ 0.25 THEN escalate (edited)", "IF hours > 30 THEN urgent"]
    assert app.document.run.rules[1].counts


def test_a_condition_is_added_by_keyboard_alone(app, page):
    editor = page.panes.editor
    page.panes.rule_pane.tabs.tabBar().setFocus()
    for _ in range(4):  # its operator, its value and its cross come first
        app.press("Tab")
    assert editor.add_condition.hasFocus()
    QTest.keyClick(editor.add_condition, Qt.Key.Key_Space)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(editor.add_condition.search, key)
    app.settle()
    for keys in ("2", "Return"):
        app.press(keys)
    assert listed(page)[1] == "IF hours > 30 AND links > 2 THEN urgent (edited)"


def test_a_rule_for_classes_gives_one_and_stops(app):
    examples = tickets()
    truth = examples.truth[:, :2].copy()
    truth[:, 1] = 1 - truth[:, 0]
    run = app.use(type(examples)(examples.table, ("spam", "ham"), truth), [Rule((), (LabelValue("spam", 1),))])
    app.document.put(run.with_model(replace(run.model, exclusive=True)))
    page = app.go("rules")
    app.click_cell(page.table, 0, 1)
    pick_name(app, page.panes.editor.add_label, "ham")
    assert listed(page) == ["IF always THEN ham STOP (edited)"]
    page.table.setFocus()
    app.press("S")
    assert app.document.run.rules[0].stops and page.panes.editor.stops.isHidden()
    assert Badge("STOP", "text") not in [placed.piece for placed in page.table.placed(0)]
    app.choose(page.panes.editor.head.lines[0].value, "rule out")
    app.click(page.panes.editor.stops)
    assert not app.document.run.rules[0].stops
    app.choose(page.panes.editor.head.lines[0].value, "predict")
    assert listed(page) == ["IF always THEN ham STOP (edited)"]


def test_keys_reorder_switch_off_toggle_stop_and_delete(app, page):
    learned = listed(page)
    app.press("Alt+Up")
    assert listed(page)[:2] == [learned[1], learned[0]] and app.document.rule == page.table.selected == 0
    app.press("Space")
    assert listed(page)[0].endswith("(off)") and column_of(page.table, "Decides")[0] == "0"
    app.press("S")
    assert app.document.run.rules[0].stops
    app.press("Del")
    assert listed(page) == [learned[0], *learned[2:]]
    for _ in range(3):
        app.click(app.button("Delete", page.panes.rule_pane))
    assert "The list has no rules" in app.text()
    page.commands.revert.trigger()
    app.settle()
    assert listed(page) == learned


def test_a_rule_is_dragged_to_another_place(app, page):
    table, learned = page.table, listed(page)
    start, end = (table.visualRect(table.source.index(line, 1)) for line in (0, 2))
    drag(app, table.viewport(), start.center(), end.bottomLeft() + QPoint(20, -4))
    assert listed(page) == [learned[1], learned[2], learned[0], learned[3]] and app.document.rule == 2


def test_the_handle_cuts_the_list_and_the_score_is_marked(app, page):
    app.document.go("rules", "length")
    app.settle()
    tab, run = page.panes.length, app.document.run
    assert not tab.cut.isEnabled()
    drag(app, tab.plot, point_at(tab.plot, 4), point_at(tab.plot, 3))
    tab.handle.setFocus()
    app.press("Left")
    short = evaluate_model(replace(run.model, rules=run.rules[:2]), run.held_out.examples)["micro_f1"]
    assert "Keep 2 of 4 rules" in app.text(tab) and f"Micro-F1 {short:.1%}" in app.text(tab)
    app.click("Cut here")
    assert len(listed(page)) == 2 and f"→ {short:.1%}" in app.text(page.effect)
    assert tab.scores.text().endswith("†")
    app.press("Ctrl+Z")
    assert len(listed(page)) == 4


def test_the_first_rules_are_kept_and_the_rest_is_learned(app):
    app.use(tickets())
    app.learn(SeCoSettings(targets="present", max_rules=8))
    page = app.go("rules")
    app.click_cell(page.table, 0, 1)
    app.press("Del")
    kept = listed(page)
    app.click("More")
    menu = page.commands.menu
    app.click(menu, menu.actionGeometry(page.commands.relearn).center())
    assert listed(page)[0] == kept[0] and listed(page) != kept and len(listed(page)) > 1
    assert "Keep 1 rule and learn the rest" in app.text(page.effect)
    app.click(page.effect.undo)
    assert listed(page) == kept


def test_an_edited_rule_runs_as_it_reads(app):
    searched = Rule((Threshold("hours", ">", 50.4999999),), (LabelValue("urgent", 1),), origin="searched")
    app.use(tickets(), [searched])
    page = app.go("rules")
    app.click_cell(page.table, 0, 1)
    shown = float(page.panes.editor.conditions[0].field.text())
    app.press("S")
    assert app.document.run.rules[0].body[0].value == shown != searched.body[0].value
    assert [line.link.text() for line in page.effect.lines] == ["No row changed"] * 2
