"""A damaged project or lab file gets a message, or else opens and can be seen on every page."""

import random
import shutil

import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QTabBar

from mlrule_gui.app.pages import PAGES
from mlrule_gui.app.state.navigation import FileToCheck
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.lab.exercise import Solution, as_exercise
from mlrule_gui.engine.lab.presets import PRESETS
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.export.lab_file import save_examples
from tests.app.test_random_walk import GROUPS, KINDS, write_table
from tests.export.test_project_file import FIXTURE, encode_project, with_results
from tests.fuzzing import mutants


def with_comparison(app, folder):
    shutil.copy(FIXTURE.with_suffix(".csv"), folder)
    (path := folder / "project.mlrule").write_bytes(encode_project(with_results()))
    return path


def with_every_kind_of_column(app, folder):
    rng, roles = random.Random(0), {"group": "customer", "time": "day", "ignore": ("colour", *GROUPS[1])}
    app.open(write_table(folder / "old.csv", rng, 120), ReadOptions(labels=GROUPS[0], kinds=KINDS, **roles))
    app.learn(SeCoSettings(max_rules=2))
    rules = app.learn(CompactSettings(miss_cost={GROUPS[0][0]: 3}, max_rules=3)).rules
    app.document.edit([replace(rules[0], name="Ours", note="Ask sales", pinned=True), *rules[1:]], "Pin")
    app.document.go("predictions", FileToCheck(write_table(folder / "new.csv", rng, 60, drifted=True)))
    app.settle()
    return app.save_as(folder / "project.mlrule")


def with_an_exercise(app, folder):
    exercise = as_exercise(PRESETS["rain"])
    save_examples([replace(exercise, attempt=Solution(exercise).key())], path := folder / "sheet.mllab")
    return path


@pytest.mark.parametrize("make_file", [with_comparison, with_every_kind_of_column, with_an_exercise])
def test_a_damaged_file_opens_or_gets_a_message(app, tmp_path, make_file):
    path, rng, outcomes = make_file(app, tmp_path), random.Random(0), set()
    for mutant in mutants(path.read_bytes(), 40, rng):
        path.write_bytes(mutant)
        app.notices.clear()
        app.window.file_actions.open(path)
        app.settle()
        outcomes.add(is_refused := any(notice.level == "error" for notice in app.notices))
        for key in () if is_refused else ["lab"] if path.suffix == ".mllab" else PAGES:
            for tabs in app.go(key).findChildren(QTabBar):
                tabs.setCurrentIndex(rng.randrange(max(tabs.count(), 1)))
            app.settle()
        assert not [notice.details for notice in app.notices if notice.details], mutant
    assert outcomes == {True, False}
