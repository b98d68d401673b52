import csv
import io
import json
import random

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from mlrule_gui import load_dataset
from mlrule_gui.data.lists import guess_parser, list_text
from mlrule_gui.data.load import read_for_model
from tests.data.files import label_rows

TAGS = ["Glass, china and art", "Heavy goods (pallets, crates)", "Baker's café", "Toys"]


def quoted_items(items):
    return ", ".join(json.dumps(item, ensure_ascii=False) for item in items)


def csv_line(items):
    csv.writer(text := io.StringIO(), lineterminator="").writerow(items)
    return text.getvalue()


WRITERS = {
    "semicolons": ";".join,
    "SharePoint": ";#".join,
    "bars": " | ".join,
    "lines": "\n".join,
    "commas and spaces": ", ".join,
    "commas": ",".join,
    "a line of CSV": csv_line,
    "JSON": json.dumps,
    "JSON objects": lambda items: json.dumps([{"id": 7, "name": item} for item in items]),
    "Python list": repr,
    "Python tuple": lambda items: repr(tuple(items)),
    "Python set": lambda items: repr(set(items)),
    "numpy": lambda items: str(np.array(items)),
    "R": lambda items: f"c({quoted_items(items)})" if items else "character(0)",
    "PostgreSQL": lambda items: f"{{{csv_line(items)}}}",
    "our own": list_text,
}


@pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)
def test_a_list_comes_back_however_it_is_written(writer):
    rng = random.Random(0)
    lists = [rng.sample(TAGS, rng.randrange(4)) for _ in range(60)]
    texts = list(map(writer, lists))
    parser = guess_parser(texts)
    assert [set(parser.split(text)) for text in texts] == list(map(set, lists))


@pytest.mark.parametrize(
    ("texts", "items"),
    [
        (["heavy, far", "heavy"], {"heavy", "far"}),
        (["#rush;#gift", "#gift"], {"#rush", "#gift"}),
        (["Bug, urgent", "Task, urgent"], {"Bug", "Task", "urgent"}),
        (["Android, iOS", "Android"], {"Android", "iOS"}),
        (["Yes, often", "Yes, sometimes", "No"], {"Yes, often", "Yes, sometimes", "No"}),
        (["Food, Drink,Toys", "Toys"], {"Food, Drink", "Toys"}),
        (["[old] parts; [new]", "[new]; x"], {"[old] parts", "[new]", "x"}),
        (["a,b", "b,c", "a,c", "a,b,c", "a,d;e"], {"a", "b", "c", "d;e"}),
        (["[1 2]", "[3]", '["4", null]'], {"1", "2", "3", "4"}),
        (['["a;b", "c"]', "c;d"], {"a;b", "c", "d"}),
    ],
)
def test_what_is_one_item(texts, items):
    parser = guess_parser(texts)
    assert {item for text in texts for item in parser.split(text)} == items


def test_whole_tags_can_be_given(write):
    path = write('v,t\n1,"Food, Drink, Toys"\n2,"Glass, china"\n')
    assert load_dataset(path, tags="t", whole_tags=["Food, Drink"]).labels == ("china", "Food, Drink", "Glass", "Toys")


def test_a_new_file_may_list_the_tags_in_another_way(write, tmp_path):
    lists = [["Food, Drink"], ["Toys", "Food, Drink"], []]
    parquet.write_table(pa.table({"v": [1, 2, 3], "t": lists}), tmp_path / "t.parquet")
    data = load_dataset(tmp_path / "t.parquet", tags="t")
    assert (data.labels, label_rows(data)) == (("Food, Drink", "Toys"), ["10", "11", "00"])
    path = write('v,t\n1,"Food, Drink"\n2,"Toys, Food, Drink"\n3,\n')
    assert label_rows(read_for_model(path, data.read_options, data.table.columns, data.labels)) == ["10", "11", "00"]
