import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtTest import QTest

from mlrule_gui.app.state.runs import NamedRun, new_key
from mlrule_gui.engine.conditions import Mentions
from mlrule_gui.engine.neural.settings import NeuralSettings
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.table import Examples
from tests.lists import awkward_examples, random_list
from tests.messages import HELD_OUT, OPTIONS, RULES, given_run, write_files, write_messages
from tests.texts import text_table
from tests.tickets import cells, click_tab


def open_messages(app, folder, rules=RULES):
    split = app.open(write_files(folder), OPTIONS)
    app.document.put(NamedRun(new_key(), "Given rules", given_run(split.dataset, rules), split), show=True)
    app.settle()
    return app.go("predictions")


@pytest.fixture
def page(app, tmp_path):
    return open_messages(app, tmp_path)


def predicted(page):
    return sorted(chip.name for chip in page.detail.predicted.chips)


def marks(box):
    return [(box.toPlainText()[mark.start : mark.end], mark.blocks) for mark in box.highlights]


def test_the_table_the_detail_and_the_walk_show_the_words_that_fired_or_blocked(app, page):
    table, (box,) = page.browser.table, page.detail.texts.boxes
    assert cells(table, "message and labels")[0] == "😀 I want <b>Refunds</b> now\nbilling (true positive)"
    assert box.toPlainText() == HELD_OUT[0][1] and marks(box) == [("Refunds", False)]
    body, highlights, _ = page.detail.case.rule_texts[0]
    assert body.startswith("IF message mentions any of {refund*, word0, word1, word2, … 96 more} AND")
    assert [body[mark.start : mark.end] for mark in highlights] == ["refund*"]
    app.click_cell(table, 1)
    assert marks(box) == [("no", True)] and page.browser.listing.highlights(1, "message") == box.highlights
    assert page.detail.case.rule_texts[0].outcome == "It is blocked, as message mentions 'no'."
    app.window.grab()


def test_search_finds_words_and_items(app, page):
    for text, found in (("MONEY back", ["M-2"]), ("japan", ["M-1", "M-2"]), ("<b>", ["M-1"])):
        app.type(page.browser.search, text)
        assert cells(page.browser.table, "id") == found


def test_the_prediction_and_the_marks_follow_each_key(app, page):
    app.click_cell(page.browser.table, 2)
    (box,) = page.detail.texts.boxes
    box.setFocus()
    app.press("End")
    QTest.keyClicks(box, " refund")
    app.settle()
    assert predicted(page) == ["billing"] and marks(box) == [("refund", False)]
    assert "What if message is edited? That adds billing." in app.text(page)
    QTest.keyClicks(box, ", never")
    app.settle()
    assert predicted(page) == [] and marks(box) == [("never", True)]
    app.press("Ctrl+Z")
    assert box.toPlainText() == HELD_OUT[2][1] and not page.detail.what_if.isVisible()


def test_a_text_of_ones_own_has_no_true_labels_and_leaves_the_data_alone(app, page):
    values = click_tab(app, page.detail.tabs, "What if")
    app.click("Write your own")
    assert predicted(page) == [] and "No word is marked" in app.text(values)
    QTest.keyClicks(app.window.focusWidget(), "Money back, please")
    app.settle()
    assert predicted(page) == ["billing"] and page.detail.true.accessibleName() == "unknown"
    assert "Your own text" in app.text(page) and "Money back\nfires rule 1: billing" in app.text(values)
    app.click("Reset")
    assert page.detail.texts.boxes[0].toPlainText() == HELD_OUT[0][1] and page.detail.name.text() == "M-1"


def test_what_if_takes_items_times_and_durations_and_shows_the_terms(app, page):
    values = click_tab(app, page.detail.tabs, "What if")

    def terms():
        return {str(term): label.text() for term, label in values.terms.items()}

    assert terms() == {"weekday of opened": "Wed", "debt / income": "0.5"}
    app.type(values.fields["countries"].editor, "mexico; Japan", enter=False)
    for name, text in {"opened": "2024-05-19", "debt": "30", "called": "7:15 am", "waited": "2 h 1 min"}.items():
        app.type(values.fields[name].editor, text)
    assert terms() == {"weekday of opened": "Sun", "debt / income": "1.5"}
    assert predicted(page) == ["abroad", "billing", "risky", "slow", "weekend"]
    assert marks(values.fields["countries"].editor) == [("mexico", False), ("Japan", False)]
    app.type(values.fields["called"].editor, "soon")
    assert "called takes a time of day" in app.text(values)
    app.click("Restore countries")
    assert values.fields["countries"].editor.toPlainText() == "Japan" and "abroad" not in predicted(page)


def test_why_not_names_the_blocking_word_and_try_it_removes_it(app, page):
    app.click_cell(page.browser.table, 1)
    why = click_tab(app, page.detail.tabs, "Why not?")
    assert "Removing 'no' from message would add billing." in app.text(why) and "word50" not in app.text(why)
    app.click("Try it")
    assert page.detail.texts.boxes[0].toPlainText() == "There is money back yet" and "billing" in predicted(page)


def test_a_long_list_opens_on_the_rules_that_matter(app, tmp_path):
    idle = [Rule((Mentions("message", (f"rare{n}",)),), (LabelValue("slow", 1),)) for n in range(215)]
    page = open_messages(app, tmp_path, [*idle, *RULES])
    for line, relevant in enumerate([[215], [215, 216, 217, 218, 219], [215]]):  # fired; blocked; nearest to a miss
        app.click_cell(page.browser.table, line)
        assert page.detail.walk.table.source.rows.tolist() == relevant


def test_two_tested_texts_stand_together_and_precede_the_tabs(app):
    table = text_table(title=["Lost card"] * 8, body=["I want a refund"] * 8)
    rule = Rule((Mentions("title", ("card",)), Mentions("body", ("refund",))), (LabelValue("y", 1),))
    app.use(Examples(table, ("y",), np.ones((8, 1), np.uint8)), [rule])
    page = app.go("predictions")
    title, body = page.detail.texts.boxes
    assert (marks(title), marks(body)) == ([("card", False)], [("refund", False)])
    title.setFocus()
    app.press("Tab")
    app.type(app.window.focusWidget(), "I want a card", enter=False)
    assert predicted(page) == [] and "What if body is edited? That removes y." in app.text(page)
    app.window.grab()


def test_a_new_file_shows_its_texts(app, page, tmp_path):
    app.files.append(write_messages(tmp_path / "june.csv", [["N-1", "Refund it", *HELD_OUT[0][2:8], *[""] * 5]]))
    app.click("Predict a new file…")
    assert cells(page.browser.table, "message and labels") == ["Refund it\nbilling"]
    assert marks(page.detail.texts.boxes[0]) == [("Refund", False)]


def test_a_net_marks_the_words_that_raise_its_score(app, page):
    app.learn(NeuralSettings(scaling=4.0))
    app.click("Training rows")
    assert "billing" in predicted(page)
    mark = next(mark for mark in page.detail.texts.boxes[0].highlights if mark.label == 0)
    assert "please refund my order"[mark.start : mark.end] in ("please", "refund")
    assert "raises the score of billing" in app.text(click_tab(app, page.detail.tabs, "What if"))


@pytest.mark.parametrize("seed", [0, 1, 5])
def test_on_random_lists_the_page_agrees_with_predict_and_each_change_flips_its_label(app, seed):
    examples = awkward_examples(seed, features=7, labels=3, hostile=seed % 2, is_sparse=seed > 1, all_kinds=True)
    rules = random_list(seed, examples, rules=10, stops=0.1, conditions=(1, 1, 2)).rules
    run = app.use(examples, [replace(rule, enabled=True) for rule in rules])
    page, tried, answers = app.go("predictions"), 0, run.model.predict(run.held_out.examples.table)
    for tab in ("Walk", "What if", "Why not?"):
        why = click_tab(app, page.detail.tabs, tab)
        app.window.grab()
    for line, q in np.ndindex(2, 3):
        app.click_cell(page.browser.table, line)
        why.ask_about(q)
        app.settle()
        assert page.detail.case.prediction[q] == answers[line, q]
        if any(f"\n{verb}" in app.text(why) for verb in ("Changing", "Adding", "Removing", "Emptying")):
            tried += 1
            app.click("Try it")
            assert page.detail.case.prediction[q] != answers[line, q]
            app.click("Reset")
    assert tried
