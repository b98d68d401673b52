"""Reading a list."""

import threading

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QApplication

from mlrule_gui.app.pages.rules.one_rule.thresholds import without_outliers
from mlrule_gui.app.pages.rules.typesetting import Badge, Typesetter, Words
from mlrule_gui.app.widgets.painting import Chip
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import Category, ColumnTerm, Threshold
from mlrule_gui.engine.learning import Progress
from mlrule_gui.engine.neural.settings import NeuralSettings
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.engine.table import Column, Examples, Table
from mlrule_gui.export.model_file import save_run
from tests.app.pages.rules_kit import RULES, column_of, listed, open_tab, plot_texts, point_at, rule, tickets
from tests.lists import awkward_examples, random_list


@pytest.fixture
def page(app):
    app.use(tickets(), RULES)
    return app.go("rules")


def test_the_list_reads_as_if_then_with_counts_on_both_sets_of_rows(app, page):
    assert listed(page) == [
        "IF links > 4 THEN spam STOP",
        "IF hours > 30 THEN urgent",
        "IF topic = invoice THEN billing",
        "IF billing was predicted AND hours > 50 THEN escalate",
    ]
    assert Badge("STOP", "text") in [piece for _, _, piece in page.table.placed(0)]
    for rows in app.document.run.row_sets:
        app.click(page.row_choice.buttons[rows.kind])
        hours, links = (rows.examples.table.values(name) for name in ("hours", "links"))
        decided = (hours > 30) & (links <= 4)
        right, wrong = (decided & (hours > 50)).sum(), (decided & (hours <= 50)).sum()
        assert column_of(page.table, "Matches")[1] == str((hours > 30).sum()) != str(decided.sum())
        assert column_of(page.table, "Decides")[1] == str(decided.sum())
        assert column_of(page.table, rows.title)[1] == f"{right} right, {wrong} wrong"
        assert page.card.scores.text().endswith(f"on {rows.description}")
    assert not page.panes.isVisible()


def test_filters(app, page):
    filters = page.filters
    assert not filters.label.isVisible()
    app.click(filters.more)
    assert filters.label.isVisible() and filters.kind.findText("Unproven") < 0  # no rule is of that kind
    for combo, text, shown in [
        (filters.label, "billing", ["3", "4"]),
        (filters.column, "hours", ["2", "4"]),
        (filters.kind, "Stopping", ["1"]),
        (filters.kind, "Label-dependent", ["4"]),
    ]:
        app.choose(combo, text)
        assert column_of(page.table, "#") == shown
        app.click("Show all")
    app.choose(filters.kind, "Stopping")
    app.click(filters.more)
    assert len(listed(page)) == 4  # no filter acts unseen
    app.type(filters.search, "unheard of")
    assert "0 of 4 rules" in app.text() and "No rule passes the filters" in app.text()
    app.document.select_rule(2)  # as another page would
    app.settle()
    assert len(listed(page)) == 4 and page.table.selected == 2


def test_the_keyboard_opens_and_closes_a_rule_and_shares_the_selection(app, page):
    app.document.select_rule(0)
    page.table.setFocus()
    for keys in ("Down", "Return"):
        app.press(keys)
    assert app.document.rule == 1 and "Rule 2" in app.text(page.panes.rule_pane)
    app.press("Esc")
    assert not page.panes.rule_pane.isVisible()


def test_a_rule_s_rows_lead_to_the_predictions(app, page):
    app.click_cell(page.table, 1, 1)
    tab, sent = open_tab(app, page.panes.rule_rows), []
    app.click(tab.group.buttons["wrong"])
    assert set(column_of(tab.table, "Result")) == {"wrong"}
    assert all(30 < int(hours) <= 50 for hours in column_of(tab.table, "hours"))
    app.click_cell(tab.table, 0)
    assert app.document.example.row == tab.table.source.rows[0]
    app.document.navigated.connect(lambda *target: sent.append(target))
    app.click(tab.table.link)
    assert sent[0][0] == "predictions" and sent[0][1].picks.tolist() == tab.table.source.rows.tolist()


def test_a_stopping_rule_tells_what_it_ends_and_prevents(app, page):
    app.click_cell(page.table, 0, 1)
    tab, table = open_tab(app, page.panes.stop), app.document.run.held_out.examples.table
    ended = table.values("links") > 4
    assert f"It ends {ended.sum()} of the 30 held-out rows." in app.text(tab)
    assert column_of(tab.table, "Would add")[0] == "urgent"
    assert column_of(tab.table, "Wrongly")[0] == str((ended & (table.values("hours") > 30)).sum())
    app.click_cell(page.table, 1, 1)
    assert not tab.isVisible() and page.panes.editor.isVisible()


def test_flow_labels_and_statistics(app, page):
    app.click("Whole list")
    ended = int((app.document.run.held_out.examples.table.values("links") > 4).sum())
    assert page.panes.flow.flow.arrives.tolist() == [30, *[30 - ended] * 3]
    app.click(page.panes.flow.plot, point_at(page.panes.flow.plot, 3))
    assert app.document.rule == page.table.selected == 2 and page.panes.flow.isVisible()
    assert {"billing", "escalate"} <= plot_texts(open_tab(app, page.panes.graph).plot)
    values = open_tab(app, page.panes.statistics).values
    assert [values[key].text() for key in ("rules", "conditions", "partly_label_dependent")] == ["4", "5", "1"]


def test_a_searched_rule_shows_its_steps_and_runners_up(app):
    app.use(tickets())
    run, page = app.learn(SeCoSettings(targets="present")), app.go("rules")
    index, grown = next((k, rule) for k, rule in enumerate(run.rules) if len(rule.steps) > 2)
    app.click_cell(page.table, index, 1)
    tab = open_tab(app, page.panes.steps)
    assert column_of(tab.steps, "Value") == [f"{step.value:.3f}" for step in grown.steps]
    app.click_cell(tab.steps, 2)
    runners_up = tab.runners_up.table
    assert column_of(runners_up, "")[0] == "taken" and len(runners_up.source.rows) > 1
    assert column_of(runners_up, "Value")[0] == f"{grown.steps[2].value:.3f}"
    assert column_of(runners_up, "Condition and its head")[0].startswith(column_of(tab.steps, "Condition")[2])


def test_rules_appear_while_they_are_learned(app):
    app.use(tickets())
    page, split, go_on = app.go("rules"), app.document.split, threading.Event()

    def produce(control):
        for length in (2, 4):
            yield Progress(DecisionList.of(RULES[:length], split.training.examples), length / 4, "")
            go_on.wait(600)

    app.document.learning.add_run("Slow", CompactSettings(), split, produce)
    app.wait(lambda: page.content is not None and page.table.isVisible() and listed(page))
    assert len(listed(page)) == 2 and "so far" in app.text() and not page.new_rule.isEnabled()
    go_on.set()
    app.settle()
    assert len(listed(page)) == 4 and page.new_rule.isEnabled()


def test_a_model_without_data_can_be_read_and_edited(app, make_app, tmp_path):
    save_run(app.use(tickets(), RULES).run, tmp_path / "model.json")
    app = make_app()
    app.document.loading.open_model(tmp_path / "model.json")
    app.settle()
    page = app.go("rules")
    right, wrong = app.document.run.rules[1].counts[0]
    assert column_of(page.table, "When learned")[1] == f"{right} right, {wrong} wrong"
    app.click_cell(page.table, 1, 1)
    app.type(page.panes.editor.conditions[0].field, "50")
    assert listed(page)[1] == "IF hours > 50 THEN urgent (edited)"
    assert "Open the model's data" in app.text(page.effect)
    assert "This needs rows" in app.text(open_tab(app, page.panes.thresholds))


def test_a_model_on_foreign_rows_offers_only_the_columns_that_they_have(app, make_app, tmp_path):
    save_run(app.use(tickets(), RULES[:2]).run, tmp_path / "model.json")
    (tmp_path / "rows.csv").write_text("links,hours,spam,urgent,billing,escalate\n5,1,1,0,0,0\n0,40,0,0,0,0\n")
    app = make_app()
    for action, name in ((app.document.loading.open_model, "model.json"), (app.document.loading.attach, "rows.csv")):
        action(tmp_path / name)
        app.settle()
    page = app.go("rules")
    assert column_of(page.table, "Loaded rows") == ["1 right, 0 wrong", "0 right, 1 wrong"]
    app.click_cell(page.table, 0, 1)
    offered = list(map(str, page.panes.editor.subjects.find("")))
    assert "hours" in offered and "topic" not in offered


def test_a_net_gets_advice(app):
    app.use(tickets())
    app.learn(NeuralSettings(epochs=1))
    assert "A net has no rules" in app.text(app.go("rules"))


def test_a_long_list_is_laid_out_only_where_it_is_in_view(app):
    app.use(tickets(), [rule([Threshold("hours", ">", k / 30)], "urgent") for k in range(3000)])
    page = app.go("rules")
    app.click_cell(page.table, 0, 1)
    app.press("Ctrl+End")
    assert app.document.rule == 2999 and page.table.viewport().rect().contains(0, page.table.rowViewportPosition(2999))
    assert len(page.table._layouts) < 60


def test_another_run_starts_afresh(app, page):
    app.choose(page.filters.kind, "Stopping")
    app.click_cell(page.table, 0, 1)
    app.use(tickets(60), RULES[1:])
    assert len(listed(page)) == 3 and not page.panes.rule_pane.isVisible() and page.table.selected is None


def test_every_tab_takes_hostile_names_and_odd_rules(app):
    examples = awkward_examples(3, features=8, labels=12, hostile=True)
    app.use(examples, random_list(5, examples, 3, stops=0.7, conditions=(30, 0, 4)).rules)
    page = app.go("rules")
    for index in range(3):
        app.click_cell(page.table, index, 1)
        for tab in (page.panes.thresholds, page.panes.steps, page.panes.rule_rows, page.panes.stop, page.panes.editor):
            if tab.applies(page.panes.editor.focus._replace(rule=index)):
                open_tab(app, tab)
        assert sum(line.isVisible() for line in page.panes.editor.conditions) == len(app.document.run.rules[index].body)
    page.table.setFocus()
    app.press("Ctrl+C")
    assert "THEN" in QApplication.clipboard().text()
    assert page.minimumSizeHint().width() < 900 and page.minimumSizeHint().height() < 520


@pytest.mark.parametrize("width", [330, 600])
def test_a_huge_rule_stays_within_its_room_and_counts_what_it_leaves_out(themed, width):
    labels = {f"label {q}": q for q in range(150)}
    body = [Category("kind", tuple(f"value {k}" for k in range(6))), Threshold("long name " * 30, ">", 1.25)]
    body += [Threshold(f"x{j}", "<=", j) for j in range(28)]
    head = tuple(LabelValue(label, int(q == 149)) for label, q in labels.items())
    typesetter = Typesetter()
    placed = typesetter.set(replace(Rule(tuple(body), head), stops=True, proven=False), labels, width)
    pieces = [piece for _, _, piece in placed]
    words = [piece.text.strip() for piece in pieces if isinstance(piece, Words)]
    chips = [piece.name for piece in pieces if isinstance(piece, Chip)]
    assert max(x + typesetter._width(piece) for x, _, piece in placed) <= width
    assert max(line for _, line, _ in placed) < 9
    assert {"value 5", "> 1.25", f"and {29 - words.count('AND')} more", f"+{150 - len(chips)}"} <= set(words)
    assert chips[0] == "label 149"
    assert [piece.text for piece in pieces if isinstance(piece, Badge)] == ["STOP", "edited", "unproven"]


def test_far_values_leave_the_threshold_plot_unless_a_threshold_is_near_them():
    values = np.array([*range(20), np.nan, 5000.0])
    examples = Examples(Table((Column("amount", "numeric"),), values[:, None]), ("a",), np.ones((22, 1), np.uint8))
    near = without_outliers(examples, ColumnTerm("amount"), (Threshold("amount", ">", 5),))
    np.testing.assert_array_equal(near.table.values("amount"), values[:-1])
    assert len(without_outliers(examples, ColumnTerm("amount"), (Threshold("amount", ">", 4000),))) == 22


def test_a_pages_key_takes_the_keyboard_from_the_side_bar_to_its_list_or_tree(app):
    app.open_sample()
    app.learn()
    app.window.side_bar.learn_button.setFocus()
    app.press("Ctrl+3")
    assert app.window.focusWidget() is app.window.pages["rules"].table and app.document.rule is None
    app.press("Down")
    assert app.document.rule == 0
    app.press("Ctrl+4")
    assert app.window.focusWidget() is app.window.pages["tree"].explorer.panel.canvas
