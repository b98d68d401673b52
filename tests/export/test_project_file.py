import json
import random
from pathlib import Path

import pytest
from msgspec.structs import replace

from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.evaluation.results import Comparison, FoldResult
from mlrule_gui.engine.splits.splitter import SplitMethod
from mlrule_gui.errors import InputError
from mlrule_gui.export.project_file import (
    Evaluation,
    SavedFile,
    _encoded_chunks,
    decode_project,
    save_project,
)
from tests.fuzzing import DEPTH, mutants

FIXTURE = Path(__file__).parent / "fixtures" / "version-1.mlrule"


def load_project(path):
    return decode_project(path.read_bytes())


def encode_project(project):
    return b"".join(_encoded_chunks(project))


def with_results():
    """The fixture, with all that later versions have added."""
    project, file = load_project(FIXTURE), SavedFile("/gone/version-1.csv", "version-1.csv", ReadOptions(), "rows", 0)
    results = tuple(FoldResult("data", name, 0, fold, {"micro_f1": 0.5}, 3) for name in "ab" for fold in range(2))
    compared = Evaluation(
        Comparison(("data",), ("a", "b"), 2, 1, 0, results, (SplitMethod(("id",), time="day"),)), ("rows",)
    )
    run = project.runs[0].run
    validated = replace(compared, settings=run.settings, training=run.fingerprint)
    return replace(project, evaluations=(compared, validated), compared=(file,), new_files=(file,))


def test_a_version_1_file_still_opens():
    project = load_project(FIXTURE)
    source, run = project.sources[project.source], project.runs[project.current]
    assert (source.relative_path, source.read_options.labels, source.share) == ("version-1.csv", ("big", "red"), 0.25)
    assert (run.name, run.edits, run.guided) == ("First try", ("Remove rule 2",), True)
    assert [str(rule) for rule in run.run.model.rules] == ["IF size > 10 THEN big"]
    assert len(run.learned.model.rules) == 2
    assert decode_project(encode_project(project)) == project


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 3', "newer mlrule-gui"),
        ("mlrule-project", "mlrule-model", "not a project file"),
        ('"current": 0', '"current": 1', "damaged. It refers to a run"),
        ('"column": "size"', '"column": "weight"', "damaged. Run 'First try'.*unknown column 'weight'"),
    ],
)
def test_a_fault_is_named(old, new, message):
    with pytest.raises(InputError, match=message):
        decode_project(FIXTURE.read_text("utf-8").replace(old, new).encode())


def test_results_are_read_back_and_checked():
    content = encode_project(with_results())
    assert decode_project(content) == with_results() and json.loads(content)["version"] == 2
    with pytest.raises(InputError, match=r"damaged.*'c' on 'data' that was not planned"):
        decode_project(content.replace(b'"learner":"b"', b'"learner":"c"'))


def test_a_file_that_is_cut_short_is_refused():
    content = FIXTURE.read_bytes().rstrip()
    for length in range(0, len(content), 13):
        with pytest.raises(InputError):
            decode_project(content[:length])


def test_a_mutated_file_is_refused_or_sound():
    refused = 0
    for content in mutants(encode_project(with_results()), 1500, random.Random(0)):
        try:
            project = decode_project(content)
        except InputError:
            refused += 1
        else:
            assert decode_project(encode_project(project)) == project
    assert 0 < refused < 1500 * DEPTH


def test_a_project_that_could_not_be_read_back_leaves_the_old_file(tmp_path):
    project, path = load_project(FIXTURE), tmp_path / "study.mlrule"
    save_project(project, path)
    with pytest.raises(InputError):
        save_project(replace(project, current=5), path)
    assert load_project(path) == project
