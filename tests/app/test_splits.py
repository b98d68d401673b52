import sqlite3

import pandas as pd
from PySide6.QtWidgets import QApplication

from mlrule_gui.app.state import exporting
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.export.formats import Options
from mlrule_gui.export.model_file import save_run
from tests.dependent_rows import customers, leaky, saved, spells

FLAG = ReadOptions(labels=("flag",))


def choose_split(app, group="Nothing: each row on its own", time="Nothing: at random"):
    app.click(app.window.side_bar.split_button)
    dialog = QApplication.activeModalWidget()
    if dialog.automatic.isChecked():
        app.click(dialog.automatic, dialog.automatic.rect().topLeft() + dialog.automatic.rect().bottomLeft() / 2)
    app.choose(dialog.group, group)
    app.choose(dialog.time, time)
    app.click(dialog.apply)


def test_repeated_customers_are_scored_honestly_and_exported(app, tmp_path):
    path = saved(customers(0), tmp_path)
    app.open(path, FLAG)
    run = app.learn()
    assert "held-out rows, grouped by 'customer id'" in app.text(app.go("evaluate"))
    assert app.window.side_bar.split_method.text() == "Grouped by 'customer id'"
    ids = run.split.dataset.passed["customer id"]
    assert not set(ids[run.training.index]) & set(ids[run.held_out.index])
    database = sqlite3.connect(":memory:")
    pd.read_csv(path).to_sql("data", database, index=False)
    answers = pd.read_sql(exporting.export(run, "sql", Options()).text, database)
    assert answers.iloc[:, -1].tolist() == run.model.predict(run.split.dataset.table)[:, 0].tolist()


def test_the_user_chooses_the_split_and_a_project_keeps_it(app, make_app, tmp_path):
    app.open(saved(spells(0).assign(shop=[f"s{n % 15}" for n in range(1200)]), tmp_path), FLAG)
    origins = [app.learn().held_out.origin]
    choose_split(app)
    origins.append(app.learn().held_out.origin)
    choose_split(app, group="shop")
    origins.append(app.learn().held_out.origin)
    app.files.append(saved(spells(1), tmp_path, "later.csv"))
    app.choose(app.window.side_bar.holdout, "Another file…")
    origins.append(app.learn().held_out.origin)
    assert origins == ["the latest by 'day'", "chosen at random", "grouped by 'shop'", "from later.csv"]

    other = make_app()
    other.open_file(app.save_as(tmp_path / "work.mlrule"))
    assert not other.notices
    for before, after in zip(app.document.runs, other.document.runs, strict=True):
        assert after.held_out.description == before.held_out.description
        assert after.held_out.examples.fingerprint == before.held_out.examples.fingerprint


def test_a_model_finds_its_split_again(app, make_app, tmp_path):
    app.open(path := saved(customers(0).assign(country="Chile"), tmp_path), FLAG)
    run = app.learn()
    save_run(run.run, tmp_path / "model.json")
    other = make_app()
    other.open_file(tmp_path / "model.json")
    other.files.append(path)
    other.click("Open its data…")
    assert other.document.run.held_out.index.tolist() == run.held_out.index.tolist()
    assert "Chile" not in (tmp_path / "model.json").read_text()
    other.click("New rule")
    other.save_as(tmp_path / "edited.mlrule")
    assert {notice.level for notice in other.notices} == {"info"}


def test_one_click_learns_without_a_leak(app, tmp_path):
    app.open(saved(leaky(0), tmp_path), FLAG)
    app.learn()
    for page in ("evaluate", "rules"):
        assert "The column 'reason' alone gives away 'flag'" in app.text(app.go(page))
    app.click("Learn without reason")
    tested = [column.name for column in app.document.run.model.needed_columns()]
    assert "tenure" in tested and "reason" not in tested and "gives away" not in app.text()
