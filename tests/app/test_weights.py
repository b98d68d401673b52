from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.export.model_file import save_run
from tests.app.pages.rules_kit import column_of
from tests.dependent_rows import counts, saved

CAPTION = "600 held-out rows, weighted by 'count'"


def test_a_column_becomes_the_weight_and_the_pages_count_by_it(app, make_app, tmp_path):
    path = saved(counts(), tmp_path)
    app.open(path, ReadOptions(labels=("flag",)))
    page = app.go("data")
    app.click(page.view.buttons["Columns"])
    app.click_cell(page.columns.table, column_of(page.columns.table, "Column").index("count"))
    app.choose(page.columns.role, "Weight")
    assert page.tiles["Rows"].note.text() == "count as 2,400"
    assert "both" in column_of(page.table, "Used for") and column_of(page.table, "count")[:2] == ["90", "10"]
    run = app.learn()
    assert CAPTION in app.text(app.go("evaluate"))
    assert "counting as 600" in app.text(app.go("predictions"))
    app.save_as(tmp_path / "counts.mlrule")
    save_run(run.run, tmp_path / "model.json")

    reopened = make_app()
    reopened.open_file(tmp_path / "counts.mlrule")
    assert reopened.document.run.held_out.examples.fingerprint == run.held_out.examples.fingerprint
    reopened.open(path, ReadOptions(labels=("flag",)))
    reopened.open_file(tmp_path / "model.json")
    assert str(reopened.document.run.held_out) == CAPTION


def test_a_learner_without_weights_says_so(app, tmp_path):
    app.open(saved(counts(), tmp_path), ReadOptions(labels=("flag",), weight="count"))
    app.learn(SeCoSettings())
    assert "cannot learn from weighted rows" in app.text() and not app.document.runs
