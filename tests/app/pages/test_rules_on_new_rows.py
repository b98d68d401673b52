import pytest

from mlrule_gui.app.window.export_dialog import ExportDialog
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.conditions import Threshold
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.export.model_file import save_run
from tests.drifting import drawn, true_list, write_rows


@pytest.fixture
def page(app, tmp_path):
    write_rows(tmp_path / "old.csv", 0)
    app.open(tmp_path / "old.csv", ReadOptions(labels=("y",)))
    app.learn()
    return app.go("rules")


@pytest.fixture
def check(app, tmp_path):
    def check(**how):
        write_rows(path := tmp_path / f"new{len(list(tmp_path.iterdir()))}.csv", 1, **how)
        app.files.append(path)
        app.click("Check…")

    return check


def marks(page):
    """By rule, what follows its two shares."""
    texts = {page.table.text(i): page.table.drift.text(i) for i in range(page.snapshot.size)}
    return {rule: " ".join(text.split()[3:]) for rule, text in texts.items() if len(text.split()) > 3}


def rules(app):
    return list(map(str, app.document.run.rules))


def with_two_changes(frame):
    return frame.assign(y=frame.y | (frame.noise < 10))


def test_cancelling_the_file_dialog_keeps_the_rows(app, page):
    app.click("Training")
    app.click("Check…")
    assert (page.row_choice.value, page.rows.kind) == ("training", "training")


def test_rows_from_the_same_source_mark_nothing(app, page, check):
    check()
    assert page.isVisible() and page.rows.kind == "new"
    assert "Then: 500 held-out rows. No rule has changed beyond chance." in app.text()
    assert marks(page) == {}
    app.click("Held-out")
    assert page.table.drift is None and not page.drift.isVisible()


def test_a_moved_threshold_is_marked_updated_and_undone(app, page, check):
    before = rules(app)
    check(age=75)
    ((rule, mark),) = marks(page).items()
    assert ("age > 60" in rule, mark) == (True, "worse")
    app.click("Update: 1 change…")
    assert "change age > 60 to age > 75" in app.text(page.panes.update_pane)
    app.click("Accept")
    assert rules(app) == [rule.replace("age > 60", "age > 75") for rule in before]
    assert marks(page) == {} and not page.panes.update_pane.isVisible()
    run = app.document.run
    assert run.model.counted_rows == 2000
    assert run.was_guided_by(run.new_rows) and not run.was_guided_by(run.held_out)
    app.click("Held-out")
    assert not page.card.caution.isVisible()
    app.click("New")
    assert page.card.caution.isVisible()
    app.press("Ctrl+Z")
    assert rules(app) == before and app.button("Update: 1 change…")


def test_the_update_pane_closes_when_another_table_is_learned(app, page, check, tmp_path):
    check(age=75)
    app.click("Update: 1 change…")
    app.go("data")
    write_rows(tmp_path / "other.csv", 2)
    app.open(tmp_path / "other.csv", ReadOptions(labels=("y",)))
    app.learn()
    assert app.go("rules").isVisible() and not page.panes.update_pane.isVisible()


def test_the_effect_strip_gives_way_to_the_gains_chart_in_a_low_window(app, page, check):
    check(age=75)
    app.click("Update: 1 change…")
    app.click("Accept")
    app.click("Flag more or fewer…")
    assert page.panes.gains.plot.height() > 220 and not page.effect.isVisible()
    app.click("Held-out")
    assert page.effect.isVisible()
    app.click("New")
    app.click("Whole list")
    assert page.effect.isVisible()
    app.click("Whole list")
    assert not page.effect.isVisible()
    app.window.resize(1280, 900)
    app.settle()
    assert page.effect.isVisible()


@pytest.mark.parametrize("name", ["scores", "groups"])
def test_evaluate_drops_new_rows_while_they_lack_a_tested_column(app, check, name):
    app.use(drawn(true_list("target"), 0), true_list("target").rules)
    app.go("rules")
    check(keep=lambda frame: frame.drop(columns="noise"))
    tab = getattr(page := app.go("evaluate"), name)
    page.tabs.setCurrentWidget(tab)
    app.settle()
    app.click(tab.sources.buttons["new"])
    assert "2,000 new rows" in app.text(tab)
    app.document.edit([Rule((Threshold("noise", ">", 50),), (LabelValue("y", 1),))], "Test the noise")
    app.settle()
    assert "500 held-out rows" in app.text(tab) and not tab.sources.buttons["new"].isVisible()
    app.press("Ctrl+Z")
    assert tab.sources.buttons["new"].isVisible()


def test_changes_are_accepted_one_by_one_or_all_at_once(app, page, check):
    before = rules(app)
    check(age=80, keep=with_two_changes)
    app.click("Update: 2 changes…")
    app.click("Accept")
    assert app.button("Update: 1 change…")
    app.click("Accept")
    singly = rules(app)
    app.menu("Go back to the list as learned")
    assert rules(app) == before
    app.click("Update: 2 changes…")
    app.click("Accept all")
    assert sorted(rules(app)) == sorted(singly) and len(singly) == len(before) + 1


def test_without_labels_the_firing_is_compared(app, page, check):
    check(keep=lambda frame: frame[frame.age > 50].drop(columns="y"))
    assert [mark for rule, mark in marks(page).items() if "age > 60" in rule] == ["more often"]
    assert "The file has no labels." in app.text()
    app.click("Close file")
    assert app.document.run.new_file is None and app.button("Check…")


def test_the_new_rows_are_on_every_page_and_in_the_project(app, page, check, make_app, tmp_path):
    check(age=75, keep=lambda frame: frame.assign(y=frame.y.where(frame.index >= 100).astype("Int64")))
    name = app.document.run.new_file.rows.dataset.path.name
    app.click("Update: 1 change…")
    edit = page.drift.report.review.edits[0]
    app.click(f"{edit.better} rows better, {edit.worse} worse")
    predictions = app.window.pages["predictions"]
    assert len(predictions.browser.table.source.rows) == edit.better + edit.worse
    app.click("Check the rules")
    app.click("Accept")
    app.go("evaluate")
    app.click(name)
    assert "1,900 new rows" in app.text() and "†" in app.text()
    app.press("Ctrl+E")
    dialog = app.window.findChild(ExportDialog)
    dialog.formats.setCurrentRow(dialog._keys.index("html"))
    app.settle()
    app.click(name)
    assert f"new rows of {name}, which guided edits" in dialog._text
    dialog.reject()
    other = make_app()
    other.open_file(app.save_as(tmp_path / "work.mlrule"))
    run = other.document.run
    assert (len(run.updated_on), run.model) == (1900, app.document.run.model)


def test_a_model_without_its_data_is_held_to_its_counts(app, page, make_app, tmp_path):
    save_run(app.document.run.run, tmp_path / "model.json")
    write_rows(tmp_path / "new.csv", 1, 80, with_two_changes)
    other = make_app()
    other.open_file(tmp_path / "model.json")
    other.files.append(tmp_path / "new.csv")
    other.click("Check on new rows…")
    assert "Then: 1,500 training rows." in other.text()
    other.click("Update: 2 changes…")
    other.click("Accept")
    other.click("Accept")
    assert all(rule.rates for rule in other.document.run.rules)
    assert "No rule has changed" in other.text()


def test_a_rule_that_no_longer_fires_is_marked_also_with_labels(app, page, check):
    check(keep=lambda frame: frame[frame.age < 55])
    assert [mark for rule, mark in marks(page).items() if "age > 60" in rule] == ["never fires"]


def test_a_pin_does_not_hide_a_moved_threshold(app, page, check):
    index = next(index for index, rule in enumerate(rules(app)) if "age > 60" in rule)
    app.document.annotate(index, "Pin", pinned=True)
    check(age=56)
    assert list(marks(page).values()) == ["outdated"] and "Pinned rules are not updated." in app.text()
    app.press("Ctrl+Z")
    assert app.button("Update: 1 change…")
