"""Keywords, list items, times and formulas on the Rules page."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from mlrule_gui.engine.conditions import Formula, Includes, Mentions, Threshold
from mlrule_gui.engine.phrases import DAY, HOUR
from mlrule_gui.engine.table import Column, Examples
from mlrule_gui.export.model_file import save_run
from mlrule_gui.export.validation import check_run
from tests.app.pages.rules_kit import column_of, drag, listed, open_tab, pick_name, plot_texts, point_at, rule
from tests.texts import text_table

LATE = "It arrived late", "Arrival: <b>late</b>", "Not received yet", "still not received"
OTHERS = "it is not working", "I received a fee", "a late fee", "why this late fee"
COUNTRIES = "Japan", "Peru", "United States"
RULES = (
    rule([Mentions("text", ("arriv*", "late"))], "arrival"),
    rule([Threshold(Formula("delivered", "-", "ordered"), ">", 5.0 * DAY, "duration")], "slow"),
    rule([Threshold("opens", ">=", 12.0 * HOUR, "time"), Includes("country", ("Japan",))], "evening"),
)


def orders(rows=160):
    rng = np.random.default_rng(0)
    texts, days, hours = (LATE + OTHERS) * (rows // 8), rng.integers(20, size=rows), rng.integers(24, size=rows)
    ordered, countries = (19_700 + rng.integers(99, size=rows)) * DAY, rng.integers(3, size=rows)
    table = text_table(
        *(Column(name, "date") for name in ("ordered", "delivered")),
        Column("opens", "time"),
        Column("country", "list", COUNTRIES),
        text=texts,
        ordered=ordered,
        delivered=ordered + days * DAY,
        opens=hours * HOUR,
        country=[f"India, {COUNTRIES[k]}" for k in countries],
        debt=rng.integers(1, 900, size=rows),
        income=rng.integers(1, 900, size=rows),
        senior=rng.integers(2, size=rows),
    )
    truth = np.c_[np.isin(texts, LATE), days > 12, (hours >= 18) & (countries < 2)].astype(np.uint8)
    return Examples(table, ("arrival", "slow", "evening"), truth)


@pytest.fixture
def page(app):
    app.use(orders(), RULES)
    page = app.go("rules")
    app.click_cell(page.table, 0, 1)
    app.window.activateWindow()
    app.wait(app.window.isActiveWindow)
    return page


def count(rows, *texts):
    return int(np.isin(rows.examples.table.texts["text"].cells, texts).sum())


def body(page, index=0):
    return listed(page)[index].removeprefix("IF ").partition(" THEN")[0]


def test_each_keyword_shows_its_hits_its_false_alarms_and_what_removing_it_does(app, page):
    members, run = page.panes.editor.conditions[0].keywords.members, app.document.run
    for rows in (run.training, run.held_out):
        app.click(rows.kind.capitalize())
        hits, false_alarms = count(rows, *LATE[:2]), count(rows, *OTHERS[2:])
        assert column_of(members, "Hits") == [str(hits)] * 2
        assert column_of(members, "False\nalarms") == ["0", str(false_alarms)]
        assert column_of(members, "If\nremoved") == ["no change", f"{false_alarms} rows better, 0 worse"]
    app.click_cell(members, 1, 0)
    assert not app.document.can_undo
    app.click_cell(members, 1, 4)
    assert body(page) == "text mentions arriv*" and "Remove late from rule 1" in app.text(page.effect)
    assert page.effect.lines[0].link.text().endswith(f"{false_alarms} rows better, 0 worse")
    app.click_cell(members, 0, 4)
    assert "This is the last one" in app.text() and body(page) == "text mentions arriv*"


def test_a_suggestion_from_the_training_rows_is_added_by_one_click(app, page):
    suggestions, missed = (
        page.panes.editor.conditions[0].keywords.suggestions,
        count(app.document.run.training, *LATE[2:]),
    )
    assert column_of(suggestions, "Suggested by the\ntraining rows") == ['"not received"']
    assert column_of(suggestions, "If\nadded") == [f"{missed} rows better, 0 worse"]
    app.click_cell(suggestions, 0, 0)
    assert body(page) == 'text mentions any of {arriv*, late, "not received"}'
    assert page.effect.lines[1].link.text().endswith(f"{missed} rows better, 0 worse")
    assert not suggestions.isVisible() and "No suggestion" in app.text()


def test_keywords_are_typed_and_removed_by_keyboard(app, page):
    keywords = page.panes.editor.conditions[0].keywords
    app.type(keywords.entry, 'Money back, "<i>fee"')
    assert body(page) == 'text mentions any of {arriv*, late, "Money back", <i>fee}'
    assert keywords.entry.hasFocus() and not keywords.entry.text()
    app.type(keywords.entry, "LATE")
    assert "has that already" in app.text() and keywords.entry.text() == "LATE"
    for keys in ("Shift+Tab", "Up", "Del", "Del"):
        app.press(keys)
    assert body(page) == "text mentions any of {arriv*, late}" and len(listed(page)) == len(RULES)
    app.press("Return")
    assert app.window.pages["predictions"].isVisible() and "With late at rule 1" in app.text()


def test_a_set_is_negated_and_counted(app, page):
    line = page.panes.editor.conditions[0]
    app.choose(line.operator, "mentions none of")
    assert body(page) == "text mentions none of {arriv*, late}"
    assert column_of(line.keywords.members, "Alarms\nsaved")[1] == str(count(app.document.run.held_out, *OTHERS[2:]))
    app.choose(line.operator, "mentions at least")
    assert body(page) == "text mentions at least 2 of {arriv*, late}"
    app.type(line.keywords.entry, "it")
    app.type(line.field, "4")
    assert "from 1 to 3" in app.text()
    app.type(line.field, "3")
    assert body(page) == "text mentions at least 3 of {arriv*, late, it}"
    app.choose(line.operator, "missing")
    assert not line.keywords.isVisible() and "known" in plot_texts(open_tab(app, page.panes.thresholds).plot)
    open_tab(app, page.panes.editor)
    app.choose(line.operator, "mentions none of")
    assert body(page) == "text does not mention fee"
    check_run(app.document.run.run)


def test_a_new_condition_on_a_text_starts_from_a_word_that_helps(app, page):
    pick_name(app, page.panes.editor.add_condition, "text")
    added = app.document.run.rules[0].body[1]
    assert (
        page.effect.lines[1]
        .link.text()
        .endswith(f"{count(app.document.run.training, *OTHERS[2:])} rows better, 0 worse")
    )
    assert added.values != ("keyword",) and app.window.focusWidget() is page.panes.editor.conditions[1].keywords.entry
    app.click("New rule")
    pick_name(app, page.panes.editor.add_condition, "text")
    assert body(page) in ("text mentions arriv*", 'text mentions "not received"') and "Add a label to see" in app.text()


def test_items_are_suggested_and_completed(app, page):
    app.click_cell(page.table, 2, 1)
    app.type(page.panes.editor.conditions[0].field, "18:00")
    keywords = page.panes.editor.conditions[1].keywords
    assert column_of(keywords.suggestions, "Suggested by the\ntraining rows") == ["Peru"]
    app.type(keywords.entry, "stat", enter=False)
    popup = keywords.entry.completer().popup()
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(popup, key)
    app.settle()
    assert body(page, 2) == "opens ≥ 18:00 AND country includes any of {Japan, United States}"
    assert not keywords.entry.text()


def test_keywords_are_edited_without_data(app, make_app, tmp_path):
    save_run(app.use(orders(), RULES).run, tmp_path / "model.json")
    app = make_app()
    app.document.loading.open_model(tmp_path / "model.json")
    app.settle()
    page = app.go("rules")
    app.click_cell(page.table, 0, 1)
    keywords = page.panes.editor.conditions[0].keywords
    app.type(keywords.entry, "parcel")
    app.click_cell(keywords.members, 0, 1)
    assert body(page) == "text mentions any of {late, parcel}" and "Open the model's data to see hits" in app.text()


def test_a_formula_is_typed_with_completion(app, page):
    menu = page.panes.editor.add_condition
    pick_name(app, menu, "debt / incme")
    assert menu.problem.text() == "There is no column 'incme'. Did you mean 'income'?" and not app.document.can_undo
    app.type(menu.search, "deb", enter=False)
    QTest.keyClick(menu.search, Qt.Key.Key_Tab)
    QTest.keyClicks(menu.search, " / in\r")
    app.settle()
    assert len(page.panes.editor.conditions[1].field.text()) <= 4
    app.type(page.panes.editor.conditions[1].field, "1.5")
    assert max(map(len, column_of(open_tab(app, page.panes.rule_rows).table, "debt / income"))) <= 7
    open_tab(app, page.panes.editor)
    pick_name(app, menu, "weekday of ord")
    assert "AND debt / income > 1.5 AND weekday of ordered = " in body(page)
    check_run(app.document.run.run)


def test_a_number_is_tested_for_one_value_or_between_two(app, page):
    pick_name(app, page.panes.editor.add_condition, "senior")
    line = page.panes.editor.conditions[1]
    app.type(line.field, "0")
    assert body(page).endswith("AND senior = 0") and len(page.panes.editor.conditions) == 2
    app.choose(line.operator, "between")
    app.type(page.panes.editor.conditions[2].field, "3")
    assert body(page).endswith("AND 0 ≤ senior ≤ 3")
    app.choose(line.operator, "<")
    app.click(page.panes.editor.conditions[2].remove)
    assert body(page).endswith("AND senior < 0")


def test_durations_and_times_are_dragged_to_round_values(app, page):
    app.click_cell(page.table, 1, 1)
    plot = open_tab(app, page.panes.thresholds).plot
    assert "10 days" in plot_texts(plot)
    drag(app, plot, point_at(plot, 5.5 * DAY), point_at(plot, 12.5 * DAY))
    assert body(page, 1) == "delivered − ordered > 12 days"
    app.click("Training")
    app.click_cell(page.table, 2, 1)
    table = app.document.run.training.examples.table
    assert "12:00" in plot_texts(plot)
    assert sum(bar.get_height() for bars in plot.figure.axes[0].containers for bar in bars) == sum(
        "Japan" in cell for cell in table.texts["country"].cells
    )
    drag(app, plot, point_at(plot, 11.5 * HOUR), point_at(plot, 17.5 * HOUR))
    assert body(page, 2).startswith("opens ≥ 18:00")


def test_the_other_tabs_show_keywords_and_texts(app, page):
    assert {"arriv*", "late", "False alarms"} <= plot_texts(open_tab(app, page.panes.thresholds).plot)
    assert set(column_of(open_tab(app, page.panes.rule_rows).table, "text")) == {*LATE[:2], *OTHERS[2:]}
    app.type(open_tab(app, page.panes.editor).conditions[0].keywords.entry, "not received, parcel")
    steps = open_tab(app, page.panes.steps).steps
    assert column_of(steps, "Condition")[1] == body(page) and steps.rowHeight(1) > steps.rowHeight(0)
    app.click("Whole list")
    assert open_tab(app, page.panes.statistics).values["keywords"].text() == "5"


def test_rules_are_found_by_keyword_column_term_and_label(app, page):
    filters = page.filters
    app.press("Ctrl+F")
    assert filters.search.hasFocus()
    for typed, numbers in (("ARR", "1"), ("It never arrives!", "1"), ("japan", "3"), ("ordered", "2"), ("slow", "2")):
        app.type(filters.search, typed)
        assert "".join(column_of(page.table, "#")) == numbers
    app.type(filters.search, "mentions")
    assert "No rule passes the filters" in app.text()
    app.click("Show all")
    app.choose(filters.column, "delivered − ordered")
    assert column_of(page.table, "#") == ["2"] and not filters.search.text()
