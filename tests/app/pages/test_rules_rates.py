import numpy as np
from PySide6.QtCore import QPoint

from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import Threshold
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.table import Column, Examples, Table
from tests.app.pages.rules_kit import RULES, column_of, drag, listed, open_tab, tickets

X = np.arange(800.0)
TIERS = (
    Rule((Threshold("x", ">", 779),), (LabelValue("churn", 1),), origin="selected"),
    Rule((Threshold("x", ">", 599),), (LabelValue("churn", 1),), origin="selected"),
    Rule((Threshold("x", ">", 399),), (LabelValue("churn", 0),), origin="selected"),
)


def examples_of(**labels):
    return Examples(Table((Column("x"),), X[:, None]), tuple(labels), np.column_stack([*labels.values()]).astype("u1"))


def show_rated(app, examples, rules):
    run = app.use(examples, rules)
    app.document.put(run.with_model(run.model.rated(run.training.examples)), show=True)
    page = app.go("rules")
    return app.document.run, page


def show_tiers(app):
    chance = np.select([X > 779, X > 599, X > 399], [1, 0.7, 0.2], 0.04)
    return show_rated(app, examples_of(churn=np.random.default_rng(0).random(800) < chance), TIERS)


def test_one_label_reads_as_tiers_down_to_the_rows_that_no_rule_decides(app):
    run, page = show_tiers(app)
    rates = [*(rule.rate_of("churn") for rule in run.rules), *run.model.unset_rates]
    expected = [f"churn {rate:.1%}" + ", flagged" * (k < 2) for k, rate in enumerate(rates)]
    assert column_of(page.table, "Rate of churn") == expected
    assert listed(page)[-1] == "IF no rule above applies THEN not churn"
    assert sum(map(int, column_of(page.table, "Decides"))) == len(run.held_out)
    assert ["matters most" in text for text in column_of(page.table, "Rule")] == [False, True, False, False]


def test_the_last_tier_is_no_rule_to_select_or_move(app):
    run, page = show_tiers(app)
    table = page.table
    app.click_cell(table, 3, 1)
    assert app.document.rule is None and not page.panes.isVisible()
    app.click_cell(table, 2, 1)
    app.press("Down")
    assert app.document.rule == table.selected == 2
    first, last = (QPoint(100, table.rowViewportPosition(line) + table.rowHeight(line) - 3) for line in (0, 3))
    drag(app, table.viewport(), first, last)
    assert [rule.body for rule in app.document.run.rules] == [run.rules[k].body for k in (1, 2, 0)]


def test_the_rates_follow_an_edit(app):
    _, page = show_tiers(app)
    before = column_of(page.table, "Rate of churn")
    app.click_cell(page.table, 1, 1)
    app.press("Space")
    after = column_of(page.table, "Rate of churn")
    assert after[1] == "" and after[2] == f"churn {app.document.run.rules[2].rate_of('churn'):.1%}" != before[2]


def test_several_labels_show_the_rates_of_their_heads_and_the_labels_without_a_rule(app):
    run, page = show_rated(app, tickets(), RULES[:3])
    assert column_of(page.table, "Rate")[1] == f"urgent {run.rules[1].rate_of('urgent'):.1%}"
    assert len(listed(page)) == 3 and "No rule finds 'escalate'." in app.text()


def test_an_empty_list_gives_its_reason_and_a_next_step(app):
    app.use(examples_of(churn=X > 600))
    assert not app.learn(CompactSettings(forbid=("x",))).rules
    assert "Every feature is forbidden" in app.text() and "allow other columns" in app.text()


def test_why_gives_the_rate_of_the_deciding_rule(app):
    run, _ = show_tiers(app)
    page = app.go("predictions")
    xs = run.held_out.examples.table.values("x")
    for row, rate, where in (
        (xs.argmax(), run.rules[0].rate_of("churn"), "that rule 1 decides"),
        (np.flatnonzero((xs > 399) & (xs < 599))[0], run.rules[2].rate_of("churn"), "that rule 3 decides"),
        (xs.argmin(), run.model.unset_rates[0], "where no rule decides it"),
    ):
        app.click_cell(page.browser.table, page.browser.table.source.line_of(row))
        open_tab(app, page.detail.why)
        assert f"Among the rows {where}, the rate of churn is {rate:.1%}." in app.text()
