import csv
import os
import threading

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from mlrule_gui.app.state import recovery
from mlrule_gui.app.state.rows import HoldoutChoice
from mlrule_gui.app.state.versions import read_project
from mlrule_gui.app.widgets.wording import percent_text
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.evaluation import compare as comparing
from mlrule_gui.engine.evaluation.measures import evaluate_model
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural.settings import NeuralSettings
from mlrule_gui.engine.seco.settings import BinaryRelevanceSettings
from mlrule_gui.engine.splits.stratified import k_folds
from tests.engine.test_propositional import tickets
from tests.tables import random_examples
from tests.tickets import HEADER, RULES, cells, click_tab, open_tickets, training_lines


@pytest.fixture
def page(app, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 1)  # folds run in this process
    open_tickets(app, tmp_path)
    return app.go("evaluate")


def test_only_a_perfect_score_reads_as_perfect():
    assert [percent_text(value) for value in (0, 0.0001, 0.5, 0.99996, 1)] == [
        "0%",
        "0.01%",
        "50.0%",
        "99.996%",
        "100%",
    ]


def test_held_out_scores_stand_beside_a_baseline_and_name_their_rows(app, page):
    text = app.text(page)
    assert "On 6 held-out rows, from tickets-test.csv, it gets every label right in 50.0% of the rows" in text
    assert "finds 4 of 6 true labels, with 1 false positive." in text
    assert "Giving every row no label would get 33.3% right" in text and "†" not in text
    assert page.scores.headline.tiles["micro_f1"].value.text() == "72.7%"
    assert "Baseline: 0%" not in text
    app.click("All measures")
    measures = dict(zip(*(cells(page.scores.measures, title) for title in ("Measure", "This run")), strict=True))
    assert page.scores.measures.isVisible() and len(measures) == 16 and measures["Hamming loss"] == "16.7%"
    app.click("Training rows")
    assert "On 48 training rows" in app.text(page) and "flatter" in app.text(page)


def test_counts_lead_to_their_rows_by_mouse_and_by_keyboard(app, page):
    table = page.scores.labels
    assert (cells(table, "False pos."), cells(table, "False neg.")) == (["1", "0", "0"], ["1", "1", "0"])
    app.click_cell(table, 1, 4)
    predictions = app.window.pages["predictions"]
    assert predictions.isVisible() and cells(predictions.browser.table, "ticket id") == ["T-1"]
    assert predictions.detail.why.label.currentText() == "billing"
    app.go("evaluate")
    table.setFocus()
    for key in ("Up", "Left", "Return"):
        app.press(key)
    assert predictions.isVisible() and cells(predictions.browser.table, "ticket id") == ["T-3"]
    app.go("evaluate")
    app.click("Show the wrong rows")
    assert cells(predictions.browser.table, "ticket id") == ["T-1", "T-3", "T-6"]
    app.go("evaluate")
    app.click("Quality against length")
    assert app.window.page_key == "rules"


def test_scores_on_rows_that_guided_an_edit_are_marked_until_it_is_undone(app, page):
    app.document.edit(RULES[:2], "Cut after rule 2")
    app.settle()
    assert "guided a cut or an edit" in app.text(page)
    assert all(tile.value.text().endswith("†") for tile in page.scores.headline.tiles.values())
    runs = click_tab(app, page.tabs, "Runs side by side")
    assert all(text.endswith("†") for text in cells(runs.table, "Given rules")[2:])
    click_tab(app, page.tabs, "Scores")
    app.press("Ctrl+Z")
    assert "†" not in app.text(page)


def test_runs_are_compared_only_on_the_same_rows(app, page):
    short = app.learn(CompactSettings(max_rules=1))
    runs = click_tab(app, page.tabs, "Runs side by side")
    given, learned = cells(runs.table, "Given rules"), cells(runs.table, short.name)
    assert given[:3] == ["6 held-out rows", "4 rules, 6 conditions", "★ 72.7%"]
    assert learned[2] == percent_text(evaluate_model(short.model, short.held_out.examples)["micro_f1"])
    app.document.loading.set_holdout(HoldoutChoice(share=0.5))
    app.settle()
    app.learn()
    assert "scored on other rows" in app.text(runs) and "★" not in "".join(cells(runs.table, "Given rules"))


@pytest.mark.parametrize(("rows", "folds"), [(4999, 10), (5000, 5)])
def test_a_large_table_gets_fewer_folds_unless_the_user_sets_them(app, page, tmp_path, rows, folds):
    def open_table(rows):
        (path := tmp_path / f"{rows}.csv").write_text(
            "size,big\n" + "".join(f"{x % 97},{x % 2}\n" for x in range(rows))
        )
        app.open(path, ReadOptions(labels=("big",)))
        app.learn()
        app.window.go("evaluate")
        app.settle()
        return click_tab(app, page.tabs, "Cross-validation").controls.folds

    box = open_table(rows)
    assert box.value() == folds
    app.type(box, "3")
    box.interpretText()
    assert open_table(9999 - rows).value() == 3


def test_cross_validation_is_that_of_the_runs_settings_and_stays_with_them(app, page):
    run = app.learn(CompactSettings(max_rules=2))
    tab = click_tab(app, page.tabs, "Cross-validation")
    app.type(tab.controls.folds, "3")
    app.click("Cross-validate")
    examples = run.split.dataset.examples
    scores = [
        evaluate_model(fit(examples.take(train), run.run.settings, Control()), examples.take(test))["micro_f1"]
        for train, test in k_folds(examples.truth, 3, 0)
    ]
    assert tab.headline.tiles["micro_f1"].value.text().startswith(f"{percent_text(sum(scores) / 3)} ± ")
    assert "3 stratified folds" in app.text(tab)
    app.document.select_run(app.document.runs[0].key)
    app.settle()
    assert not tab.headline.isVisible()
    app.type(tab.controls.folds, "99")
    app.click("Cross-validate")
    assert "too few for 99 folds" in app.notices[-1].text and tab.controls.start_button.isVisible()


TRIALS = pytest.mark.parametrize("title", ["Cross-validation", "Compare learners"])


def cross_validate(app, title, folds=2):
    """Returns the tab."""
    tab = click_tab(app, app.go("evaluate").tabs, title)
    if title == "Compare learners":
        app.pick_names(tab.learners, "Compact rule list", "No features")
    app.type(tab.controls.folds, str(folds))
    app.click(tab.controls.start_button)
    return tab


def reopened(make_app, path, title):
    app = make_app()
    app.open_file(path)
    return app, click_tab(app, app.go("evaluate").tabs, title)


@TRIALS
def test_results_are_unsaved_work_and_come_back_with_the_project(app, make_app, page, tmp_path, title):
    path = app.save_as(tmp_path / "study.mlrule")
    text = app.text(cross_validate(app, title, folds=3))
    assert "3 stratified folds" in text and app.window.isWindowModified()
    app.wait(lambda: any(read_project(copy)[0].evaluations for copy in recovery.folder().glob("*.mlrule")))
    results = app.document.content.evaluations
    app.answers.append("Save")
    app.press("Ctrl+W")
    again, tab = reopened(make_app, path, title)
    assert again.text(tab) == text and again.document.content.evaluations == results
    assert (
        tab.controls.folds.value() == 3
        and tab.controls.export_button.isEnabled()
        and not again.window.isWindowModified()
    )


@TRIALS
@pytest.mark.parametrize("gone", [False, True])
def test_results_say_that_their_data_has_changed(app, make_app, page, tmp_path, title, gone):
    cross_validate(app, title)
    path, data = app.save_as(tmp_path / "study.mlrule"), tmp_path / "tickets-train.csv"
    data.unlink() if gone else data.write_text("\n".join([HEADER, *training_lines(50)]))
    again, _ = reopened(make_app, path, title)
    again.press("Ctrl+S")
    again, tab = reopened(make_app, path, title)
    assert "for tickets-train.csv as it was earlier" in again.text(tab) and "2 stratified folds" in again.text(tab)


def test_a_further_file_comes_back_and_a_change_in_it_is_told(app, make_app, page, tmp_path):
    tab, more = click_tab(app, page.tabs, "Compare learners"), tmp_path / "more.csv"
    more.write_text("\n".join([HEADER, *training_lines(60)]))
    app.files.append(more)
    app.choose_from(tab.data_menu, "Add a file…")
    app.click(QApplication.activeModalWidget().open_button)
    cross_validate(app, "Compare learners")
    path = app.save_as(tmp_path / "study.mlrule")
    again, tab = reopened(make_app, path, "Compare learners")
    assert tab.data_button.text() == "2 data sets" and not tab.caveat.isVisible()
    more.write_text("\n".join([HEADER, *training_lines(70)]))
    again, tab = reopened(make_app, path, "Compare learners")
    assert "These results are for more.csv as it was earlier" in again.text(tab)
    again.click("Compare")
    assert not tab.caveat.isVisible() and len(again.document.content.evaluations) == 1


@TRIALS
def test_two_windows_keep_the_results_of_both(app, make_app, page, tmp_path, title):
    other, _ = reopened(make_app, app.save_as(tmp_path / "study.mlrule"), title)
    cross_validate(other, title, folds=3)
    other.press("Ctrl+S")
    tab = cross_validate(app, title, folds=2)
    app.answers.append("Keep both")
    app.press("Ctrl+S")
    assert "2 stratified folds" in app.text(tab) and len(read_project(tmp_path / "study.mlrule")[0].evaluations) == 2
    app.choose(tab.controls.picker, "Results 2")
    assert "3 stratified folds" in app.text(tab)


@TRIALS
def test_results_that_lack_some_measures_come_back(app, make_app, page, tmp_path, title):
    app.open(tmp_path / "tickets-train.csv", replace(app.document.dataset.read_options, labels=("spam",)))
    app.learn()
    text = app.text(cross_validate(app, title))
    again, tab = reopened(make_app, app.save_as(tmp_path / "study.mlrule"), title)
    assert again.text(tab) == text
    measures = again.document.content.evaluations[0].comparison.results[0].measures
    assert "positive_f1" in measures and "ranking_loss" not in measures


@pytest.mark.parametrize(
    ("roles", "titles"),
    [
        ({"labels": ("spam",)}, ["Precision", "Recall", "F1", "Lift", "Accuracy", "ROC AUC"]),
        ({"target": "spam"}, ["Precision", "Recall", "F1", "Lift", "Accuracy", "ROC AUC"]),
        ({"target": "topic"}, ["Accuracy", "Macro-F1", "Macro precision", "Macro recall", "Mean reciprocal rank"]),
    ],
)
def test_every_tab_shows_only_the_measures_that_suit_the_target(app, page, tmp_path, roles, titles):
    app.open(tmp_path / "tickets-train.csv", ReadOptions(**roles))
    app.learn()
    page = app.go("evaluate")
    app.click("All measures")
    assert cells(page.scores.measures, "Measure") == titles
    assert [tile.title.text() for tile in page.scores.headline.tiles.values()] == titles[:4]
    runs = click_tab(app, page.tabs, "Runs side by side")
    assert [text.partition(":")[0] for text in cells(runs.table, "Run")[2 : 2 + len(titles)]] == titles
    assert cells(cross_validate(app, "Cross-validation").measures, "Measure") == titles
    results = cross_validate(app, "Compare learners").results
    app.click(results.every_measure, QPoint(8, 8))
    assert [field.title for field in results.table.source.fields][2:-1] == titles
    assert results.conclusion.text().startswith("On F1," if "F1" in titles else "On Accuracy,")
    app.click("Plots")
    app.choose(results.measure, titles[3])
    assert results.means.figure.axes[0].get_xlabel().startswith(titles[3])


def test_a_net_draws_its_error_while_it_trains_and_can_be_stopped(app):
    app.use(random_examples(0, rows=20_000))
    page = app.go("evaluate")
    app.window.side_bar.learner.set(NeuralSettings(scaling=4.0, epochs=10_000, hidden_units=256))
    app.click(app.window.side_bar.learn_button, settle=False)

    def drawn():
        figure = page.net.errors.figure if page.net.content else None
        return len(figure.axes[0].lines[0].get_xdata()) if figure and figure.axes[0].lines else 0

    app.wait(drawn)
    first = drawn()
    app.wait(lambda: drawn() > first)
    assert app.document.run.live and not page.net.explain.isEnabled()
    app.press("Ctrl+.")
    assert drawn() == len(app.document.run.model.errors) < 10_000 and "Stopped after" in app.text(page)


def test_a_net_shows_a_measure_against_d_and_is_explained_with_rules(app, page):
    net = app.learn(NeuralSettings())
    tab = click_tab(app, page.tabs, "Net")
    app.choose(tab.measure, "Macro-F1")
    assert tuple(tab.search.figure.axes[0].lines[0].get_ydata()) == net.model.search.measures["macro_f1"]
    app.click("Explain with rules")
    run, table = app.document.run, net.held_out.examples.table
    same = (run.model.predict(table) == net.model.predict(table)).mean()
    assert run.imitates == net.key and run.rules
    assert "On 6 held-out rows, the rules agree" in app.text(page) and f"{same:.1%} of single answers" in app.text(page)


def test_compare_over_two_files_shows_tests_and_plots_and_exports(app, page, tmp_path):
    tab = click_tab(app, page.tabs, "Compare learners")
    app.pick_names(tab.learners, "Compact rule list", "Decision tree", "No features")
    (tmp_path / "more.csv").write_text("\n".join([HEADER, *training_lines(60)]))
    app.files.append(tmp_path / "more.csv")
    app.choose_from(tab.data_menu, "Add a file…")
    app.click(QApplication.activeModalWidget().open_button)
    app.type(tab.controls.folds, "3")
    app.type(tab.controls.repeats, "2")
    app.click("Compare")
    results = tab.results
    assert cells(results.table, "Data set") == ["tickets-train.csv"] * 3 + ["more.csv"] * 3
    assert cells(results.table, "Micro-F1")[2] == "38.2% ± 2.8% ▼"
    assert "Rank sums over all data sets" in app.text(tab) and "chosen at random, repeated 2 times" in app.text(tab)
    app.click("Paired test")
    app.choose(results.reference, "No features")
    assert cells(results.test, "Verdict")[3:] == ["Better than No features"] * 2 + ["The reference"]
    app.click("Plots")
    assert "Decision tree" in [text.get_text() for text in results.sizes.figure.axes[0].get_legend().get_texts()]
    for entry, name in (("Means as CSV…", "a.csv"), ("Every fold as CSV…", "b.csv"), ("LaTeX tables…", "c.tex")):
        app.files.append(tmp_path / name)
        app.choose_from(tab.controls.export_menu, entry)
    means, folds = (list(csv.DictReader((tmp_path / name).read_text().splitlines())) for name in ("a.csv", "b.csv"))
    assert (len(means), len(folds), means[0]["tested_against"]) == (6, 36, "No features")
    assert "Decision tree" in (tmp_path / "c.tex").read_text()


def test_compare_says_in_words_what_the_reference_gains_or_costs(app, page):
    tab = click_tab(app, page.tabs, "Compare learners")
    app.pick_names(tab.learners, "Compact rule list", "No features")
    app.type(tab.controls.folds, "3")
    app.click("Compare")
    rules, trivial = tab.results.analysis.summaries
    gap = f"{100 * (rules.means['micro_f1'] - trivial.means['micro_f1']):.1f} points"
    assert f"{gap} ahead of the best of the others, No features" in app.text(tab)
    app.choose(tab.results.reference, "No features")
    assert f"{gap} behind the best of the others, Compact rule list" in app.text(tab)


@pytest.mark.parametrize("by_key", [False, True])
def test_a_stop_and_a_failing_learner_keep_the_finished_results(app, page, monkeypatch, by_key):
    fits, waiting = [], threading.Event()

    def troubled_fit(examples, settings, control):
        fits.append(settings)
        if settings.learner == "neural":
            raise RuntimeError("out of order")
        while len(fits) > 4 and not control.stopped:
            waiting.set()
            threading.Event().wait(0.005)
        return fit(examples, settings, control)

    monkeypatch.setattr(comparing, "fit", troubled_fit)
    tab = click_tab(app, page.tabs, "Compare learners")
    app.pick_names(tab.learners, "Compact rule list", "Neural net")
    app.click("Compare", settle=False)
    app.wait(lambda: waiting.is_set() and "4 of 20 fits" in app.text(tab.controls))
    app.press("Ctrl+.") if by_key else app.click(tab.controls.stop_button)
    assert "±" in cells(tab.results.table, "Micro-F1")[0] and cells(tab.results.table, "Micro-F1")[1] == "failed"
    assert "Only 4 of 20 fits" in app.text(tab) and "out of order" in app.text(tab)
    assert tab.controls.export_button.isEnabled()
    app.open_sample()
    app.go("evaluate")
    assert not tab.results.isVisible() and not tab.controls.export_button.isEnabled()


def test_on_text_an_svm_joins_and_each_result_says_what_was_left_out(app):
    app.use(tickets(rows=120))
    app.learn(BinaryRelevanceSettings())
    assert "Left out by Binary relevance: sets of keywords" in app.text(app.go("rules"))
    page = app.go("evaluate")
    assert "Left out by Binary relevance: sets of keywords" in app.text(page)
    tab = click_tab(app, page.tabs, "Compare learners")
    assert "Linear SVM" in tab.learners.chosen
    app.pick_names(tab.learners, "Decision tree", "Linear SVM")
    app.type(tab.controls.folds, "2")
    app.click("Compare")
    assert "Left out by Decision tree: sets of keywords" in app.text(tab)


def test_scores_by_group_follow_the_column_and_the_label_and_lead_to_their_rows(app, page):
    tab = click_tab(app, page.tabs, "By group")
    assert cells(tab.table, "Group") == ["(all rows) *", "invoice *", "login *", "outage *"]
    assert cells(tab.table, "Recall")[1:] == ["75% (20–97)", "100% (21–100)", "0% (0–79)"]
    app.choose(tab.label, "spam")
    assert cells(tab.table, "Recall")[1:3] == ["–", "100% (21–100)"] and "small group" in app.text(tab)
    app.choose(tab.by, "links")
    app.click_cell(tab.table, 3)
    app.press("Return")
    assert cells(app.window.pages["predictions"].browser.table, "ticket id") == ["T-2"]
