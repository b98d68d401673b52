import json
import random
from collections import Counter

import pandas as pd
import pytest

from mlrule_gui import load_dataset
from mlrule_gui.data.frames import dataset_from, table_for_model
from mlrule_gui.data.load import preview, read_for_model
from tests.data.files import cells

COUNTRIES = ["Côte d'Ivoire", "Japan", "Mexico", "New Zealand", "Peru"]


def drawn(items, seed=0, rows=60, sizes=(1, 1, 2, 3)):
    rng = random.Random(seed)
    return [rng.sample(items, rng.choice(sizes)) for _ in range(rows)]


def frame_of(cells):
    return dataset_from(pd.DataFrame({"v": cells}), [row % 2 for row in range(len(cells))])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "written",
    [
        ", ".join,
        ";".join,
        " | ".join,
        "\n".join,
        repr,
        lambda items: json.dumps(items, ensure_ascii=False),
        lambda items: ", ".join(sorted(items)),
        list,
        tuple,
        set,
    ],
)
def test_rules_find_the_items_of_each_cell(written, seed):
    lists = [*drawn(COUNTRIES, seed), ["Japan", "Chad"], []]
    table = frame_of(list(map(written, lists))).table
    counts = Counter(item for items in lists for item in items)
    assert (table.column("v").kind, set(table.column("v").values)) == ("list", {k for k in counts if counts[k] > 1})
    for item in counts:
        assert table.texts["v"].count([item]).tolist() == [item in items for items in lists]


def test_items_have_their_usual_spelling(column):
    written = ["Peru; japan", "Japan", "Japan; Peru", "PERU; Chad", "?", "?"]
    assert column(*written).table.column("v").values == ("Japan", "Peru")


def test_unique_lists_are_no_ids(column):
    lists = drawn([f"part{letter}" for letter in "abcdefghijklmnopqrst"], sizes=(4,))
    assert column(*map(";".join, lists), ids=None).table.column("v").kind == "list"


def test_long_options_of_a_survey(column):
    options = [f"I found it too {word} for my needs" for word in ("slow", "dear", "large", "loud")]
    assert set(column(*map("; ".join, drawn(options))).table.column("v").values) == set(options)


def test_a_parquet_list_and_new_rows(tmp_path):
    frame = pd.DataFrame({"v": [["a"], ["a", "Food, drink"], None, ["Food, drink"]], "y": [0, 1, 0, 1]})
    frame.to_parquet(path := tmp_path / "lists.parquet")
    table = load_dataset(path, labels="y").table
    assert table.column("v").values == ("a", "Food, drink")
    new = table_for_model(pd.read_parquet(path), table.columns)
    assert (
        new.texts["v"].count(["Food, drink"]).tolist()
        == table.texts["v"].count(["Food, drink"]).tolist()
        == [0, 1, 0, 1]
    )


@pytest.mark.parametrize(
    "written",
    [
        ["basic", "plus", "plus, yearly", "plus, monthly", "basic, yearly"],
        ["Smith, John", "Smith, Mary", "Jones, John", "Berg, Mary"],
        ["Austin, TX", "Dallas, TX", "Salem, OR", "Salem, MA", "Boston, MA"],
        ["Korea, Republic of", "Japan", "Peru"],
        ["Yes, often", "Yes, sometimes", "No", "No, never"],
        ["[0, 10]", "[10, 20]", "[20, 30]"],
        ["Jan 5, 2024", "Feb 6, 2024", "Feb 6, 2023"],
        ["Hi, help, thanks.", "Help, thanks.", "Thanks, hi.", "Hi, thanks."],
        ["1,234,567", "234,567", "567", "1", "234", "7 million"],
        ["('a', 'b')", "('b', 'a')", "('b',)"],
    ],
)
def test_a_comma_makes_no_list(column, written):
    assert column(*written * 3, decimal=".").table.column("v").kind != "list"


@pytest.mark.parametrize("separator", [",", ", ", ";"])
@pytest.mark.parametrize("sizes", [(1, 2), (1, 2, 3)])
@pytest.mark.parametrize("order", [sorted, list])
def test_lists_of_codes(column, separator, sizes, order):
    data = column(*(separator.join(order(codes)) for codes in drawn(list("12345"), sizes=sizes)))
    assert (data.table.column("v").values, data.read_options.decimal) == (tuple("12345"), None)
    assert any("read as a list of codes" in note for note in data.notes) == ((separator, sizes) == (",", (1, 2)))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize(("low", "high", "step"), [(10, 50, 1), (10, 50, 5), (10, 99, 1), (1, 9, 1)])
def test_decimal_commas_stay_numbers(column, seed, low, high, step):
    numbers = [tenths / 10 for tenths in random.Random(seed).choices(range(low, high + 1, step), k=40)]
    assert cells(column(*(f"{number:g}".replace(".", ",") for number in numbers)).table, "v") == numbers


def test_a_doubt_between_codes_and_decimals_is_noted_and_can_be_settled(column):
    written = ["1", "2", "3", "1,2", "1,3"]
    assert (
        column(*written).notes[0] == "In 'v', '1,2' is read as one number. If it is not, set the column's kind to list."
    )
    assert column(*written, kinds={"v": "list"}).table.column("v").values == ("1", "2", "3")
    assert cells(column(*written * 9, decimal=",").table, "v")[:5] == [1, 2, 3, 1.2, 1.3]


def test_a_parquet_list_as_categories(tmp_path):
    pd.DataFrame({"v": [["a"], ["a", "b"], []], "y": [0, 1, 0]}).to_parquet(path := tmp_path / "lists.parquet")
    data = load_dataset(path, labels="y", kinds={"v": "nominal"})
    new = read_for_model(path, data.read_options, data.table.columns, data.labels)
    assert cells(data.table, "v") == cells(new.table, "v") == ["a", "a;b", None]


def test_a_list_before_the_last_yes_no_column_is_proposed_as_a_feature(write):
    rows = [f"{';'.join(items)},{row % 2}\n" for row, items in enumerate(drawn(COUNTRIES))]
    assert preview(write("countries,left\n" + "".join(rows))).proposal.label_columns == ("left",)
