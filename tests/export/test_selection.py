import csv
import io

import numpy as np
import pytest

from mlrule_gui import InputError, InputWarning, RuleListClassifier, load_dataset
from mlrule_gui.data.all_columns import AllColumns
from mlrule_gui.export.row_filter import filter_completions, rows_where

PEOPLE = [
    {
        "id": f"P{n}",
        "plan": ("basic", "plus, yearly")[n % 2],
        "months": n % 60,
        "joined": f"2024-{1 + n % 12:02}-15",
        "sex": "fmx"[n % 3],
        "fee": n / 4,
        "note": f"{('please refund my', 'thanks for the')[n % 5 > 0]} order number {n} today",
        "leaves": int((n % 60 < 15) != (n in (3, 50, 100))),
    }
    for n in range(600)
]


@pytest.fixture
def data(tmp_path):
    with (tmp_path / "people.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, PEOPLE[0])
        writer.writeheader()
        writer.writerows(PEOPLE)
    return load_dataset(tmp_path / "people.csv", ["leaves"], ids=["id", "fee"], ignore=["sex"], kinds={"note": "text"})


def saved(model, data, path, **options):
    model.save_predictions(data, path, **options)
    return list(csv.DictReader(io.StringIO(path.read_text())))


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ('plan = "plus, yearly" and 3 < months <= 9', lambda p: p["plan"] != "basic" and 3 < p["months"] <= 9),
        ("joined >= 2024-11-01 OR id = P74", lambda p: p["joined"] > "2024-11" or p["id"] == "P74"),
        ("NOT (SEX is one of {f, m} or fee > 100)", lambda p: p["sex"] == "x" and p["fee"] <= 100),
        ("note mentions refund* AND month of joined = Jan", lambda p: "refund" in p["note"] and "-01-" in p["joined"]),
    ],
)
def test_conditions_test_every_kind_of_column_also_in_a_part_of_a_part(data, text, holds):
    part = data.take(np.arange(600)[::-1]).take(np.arange(0, 600, 7))
    columns = AllColumns(part, np.arange(1, len(part)))
    assert rows_where(text, columns).tolist() == list(map(holds, PEOPLE[::-7][1:]))


def test_faults_are_placed_and_completions_know_ignored_columns(data):
    columns = AllColumns(data, np.arange(600))
    for text, cause in {
        "month < 3": "month",
        "months < 3 THEN": "AND or OR",
        "always and no label predicted": "not predictions",
    }.items():
        with pytest.raises(InputError, match=cause):
            rows_where(text, columns)
    assert {"f", "m", "x"} <= {completion.text for completion in filter_completions("sex = ", columns)}
    assert [completion.text for completion in filter_completions("months < 3 ", columns)] == ["AND", "OR"]


def test_the_top_rows_are_saved_with_their_scores_and_the_default_has_none(data, tmp_path):
    model, path = RuleListClassifier().fit(data), tmp_path / "out.csv"
    assert list(saved(model, data, path)[0]) == ["id", "fee", "note", "leaves", "true leaves"]
    with pytest.warns(InputWarning, match="rows tie at"):
        lines = saved(model, data, path, scores=True, where="sex = f", top=60)
    scores = model.predict_proba(data)[:, 0]
    best = sorted(range(0, 600, 3), key=lambda n: -scores[n])[:60]
    assert [(line["id"], float(line["score leaves"])) for line in lines] == [
        (f"P{n}", scores[n].round(4)) for n in best
    ]
    assert saved(model, data, path, scores=True, explain=True, where="months > 99") == []
    with pytest.raises(InputError, match="whole number"):
        model.save_predictions(data, path, top=-1)


def test_the_labels_that_were_flipped_are_doubted(data):
    frame = RuleListClassifier().fit(data).doubted_rows(data)
    assert dict(zip(frame["id"], frame["suggestion"], strict=True)) == {
        "P3": "add leaves",
        "P50": "remove leaves",
        "P100": "remove leaves",
    }
    assert frame["doubt"].is_monotonic_decreasing


def test_rows_of_a_part_without_ids_are_numbered_as_in_their_file(data):
    bare = load_dataset(data.path, ["leaves"], ids=[], ignore=["id", "note"])
    frame = RuleListClassifier().fit(bare).doubted_rows(bare.take(np.arange(40, 600)))
    assert sorted(frame["row number"]) == [51, 101]
