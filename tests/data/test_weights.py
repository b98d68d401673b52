import numpy as np
import pytest

from mlrule_gui import InputError, RuleListClassifier, load_dataset
from mlrule_gui.data.load import preview
from mlrule_gui.data.read_options import ReadOptions

ARFF = "@relation 'r: -C -1'\n@attribute km numeric\n@attribute y {0,1}\n@data\n"


@pytest.fixture
def weighted(write):
    def weighted(*weights, **options):
        rows = "".join(f'{"ab"[row % 2]},{row % 2},"{weight}"\n' for row, weight in enumerate(weights))
        return load_dataset(write(f"plan,y,count\n{rows}"), labels=["y"], **{"weight": "Count"} | options)

    return weighted


def test_whole_numbers_count_rows_and_the_column_is_passed_through(weighted):
    data = weighted(3, 0, "1,200", "2.0")
    assert data.examples.weights.tolist() == [3, 1200, 2] and data.known.all()
    assert list(data.table.index) == ["plan"] and data.passed["count"][2] == "1,200"
    assert (data.read_options.weight, data.read_options.ids) == ("count", ())
    assert "taken as counts: 3 rows count as 1,205" in data.notes[0] and "weight 0" in data.notes[1]
    assert sum(len(part) for part in data.split(0.5)) == 3


@pytest.mark.parametrize("scale", [1e-300, 1, 1001])
def test_survey_weights_add_up_to_the_effective_sample_size(weighted, scale):
    given = np.array([0.5, 1.5, 4, 2])
    data = weighted(*given * scale)
    np.testing.assert_allclose(data.weights, given / given.sum() * given.sum() ** 2 / (given**2).sum())
    assert "survey weights" in data.notes[0]
    assert data.take(np.array([2, 3])).examples.weights.tolist() == data.weights[2:].tolist()


@pytest.mark.parametrize("cell", ["-1", "", "?", "inf", "many"])
def test_a_bad_weight_is_refused_by_row(weighted, tmp_path, cell):
    with pytest.raises(InputError, match=r"line 3, column 'count'.*A weight must be"):
        weighted(1, cell, 2)
    assert "line 3" in preview(tmp_path / "data.csv", ReadOptions(labels=("y",), weight="count")).problem


def test_other_refusals(weighted):
    for weights, options, message in (
        ((0, 0), {}, "zero in all rows"),
        ((1e300, 1), {}, "the limit"),
        ((1, 2), {"weight": "y"}, "both `labels` and `weight`"),
        ((1, 2), {"group": "count"}, "both `weight` and `group`"),
        ((1, 2), {"weight": "cuont"}, "Did you mean 'count'"),
    ):
        with pytest.raises(InputError, match=message):
            weighted(*weights, **options)


@pytest.mark.parametrize("rows", ["4,0,{3}\n9,1\n6,1 {0}\n", "{0 4}, {3}\n{0 9, 1 1}\n{0 6, 1 1},{ 0 }\n"])
def test_an_arff_row_may_end_in_its_weight(write, rows):
    path = write(ARFF + rows, "hikes.arff")
    examples = load_dataset(path).examples
    assert (examples.weights.tolist(), examples.table.values("km").tolist()) == ([3, 1], [4, 9])
    assert load_dataset(path, weight="").weights is None


def test_a_file_to_predict_may_have_weights(weighted, write):
    data = weighted(3, 1, 2, 5)
    model = RuleListClassifier().fit(data)
    assert model.read(data.path).examples.fingerprint == data.examples.fingerprint
    assert model.read(data.path, weight="").weights is None
    without = model.read(write("plan,y\na,1\n", "new.csv"))
    assert without.weights is None and "count each row once" in without.notes[0]
    assert not model.read(write("plan,count\na,\n", "new.csv")).notes
    faulty = model.read(write("plan,y,count\na,1,-2\n", "new.csv"))
    assert len(model.predict(faulty)) == 1 and not len(faulty.examples) and "line 2" in faulty.notes[0]
