import pytest
from msgspec.structs import replace

from mlrule_gui.app.state import learning
from mlrule_gui.app.state.exporting import reproduction
from mlrule_gui.app.state.rows import HoldoutChoice
from mlrule_gui.app.widgets.by_label import ByLabelDialog
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.learners import fit, learn
from mlrule_gui.engine.learning import Control
from mlrule_gui.export.model_file import encode_run, save_run
from tests.tables import risk_table


@pytest.fixture
def path(tmp_path):
    risk_table().to_csv(tmp_path / "claims.csv", index=False)
    return tmp_path / "claims.csv"


@pytest.fixture
def fits(monkeypatch):
    """The settings of each fit that the window starts."""
    seen = []
    monkeypatch.setattr(learning, "learn", lambda *arguments: seen.append(arguments[1]) or learn(*arguments))
    return seen


@pytest.mark.parametrize("roles", [{"labels": ("fraud",)}, {"target": "fraud"}])
def test_a_new_cost_needs_no_fit_and_gives_the_same_file(app, path, fits, roles):
    app.open(path, ReadOptions(**roles))
    app.learn()
    for cost in ("1000", "0.5", ""):
        app.type(app.window.side_bar.learner.widget("miss_cost").box, cost)
        named = app.learn()
        assert named.run.settings == CompactSettings(miss_cost=float(cost) if cost else None)
        fresh = fit(named.training.examples, named.run.settings, Control())
        assert encode_run(named.run) == encode_run(replace(named.run, model=fresh))
    assert len(fits) == 1 and len(app.document.runs) == 4


def test_an_edit_other_rows_or_another_setting_needs_a_fit(app, path, fits):
    app.open(path, ReadOptions(labels=("fraud",)))
    app.document.edit(app.learn().rules[1:], "Remove rule 1")
    app.learn(CompactSettings(miss_cost=2))
    app.document.loading.set_holdout(HoldoutChoice(share=0.5))
    app.settle()
    app.learn(CompactSettings(miss_cost=3))
    app.learn(CompactSettings(miss_cost=4, max_rules=1))
    assert [settings.miss_cost for settings in fits] == [None, 2, 3, 4]


@pytest.mark.parametrize(("typed", "share"), [("10", 0.1), ("10%", 0.1), ("1,1", 0.011), ("0", 0), ("", None)])
def test_the_budget_is_typed_as_a_percentage(app, path, typed, share):
    app.open(path, ReadOptions(labels=("fraud",)))
    learner = app.window.side_bar.learner
    box = learner.widget("max_flagged").box
    for before in (None, 0.5):
        learner.set(CompactSettings(max_flagged=before))
        app.type(box, typed)
        assert learner.settings().max_flagged == share and box.isVisible()
        assert box.text() == ("No limit" if share is None else f"{100 * share:g}%")


def test_values_by_label_are_set_saved_and_shown_again(app, make_app, path, tmp_path):
    app.open_sample()
    app.click(app.window.side_bar.learner.widget("max_flagged").edit)
    dialog = app.window.findChild(ByLabelDialog)
    assert all(box.visibleRegion().boundingRect() == box.rect() for box in dialog.boxes.values())
    app.type(dialog.boxes["urgent"], "5", enter=False)
    app.click(dialog.apply)
    named = app.learn()
    assert named.run.settings == CompactSettings(max_flagged={"urgent": 0.05})
    assert "--max-flagged urgent=0.05" in reproduction(named, "command", Control()).text
    assert "Flag at most: urgent 5%" in app.window.side_bar.runs.item(0).toolTip()
    for page in ("rules", "tree", "predictions", "evaluate"):
        app.go(page)
    save_run(named.run, tmp_path / "model.json")
    for saved in (app.save_as(tmp_path / "tickets.mlrule"), tmp_path / "model.json"):
        other = make_app()
        other.open_file(saved)
        summary = other.window.side_bar.learner.widget("max_flagged").summary
        assert summary.isVisible() and summary.text() == "urgent 5%"
    app.open(path, ReadOptions(labels=("fraud",)))
    assert app.window.side_bar.learner.settings().max_flagged is None


def test_the_fields_keep_their_width_beside_the_scroll_bar(app, qtbot, path):
    app.window.resize(1280, 690)
    app.open(path, ReadOptions(labels=("fraud",)))
    learner = app.window.side_bar.learner
    box = learner.widget("max_flagged").box
    width = box.width()
    learner.more.click()
    qtbot.waitUntil(app.window.side_bar._settings.verticalScrollBar().isVisible)
    qtbot.waitUntil(lambda: box.width() == width)
