"""One table of parcels, laid out as surveys, trackers, reports and databases write it."""

import csv
import random

import pytest
import xlsxwriter
from msgspec.structs import replace

from mlrule_gui import InputError, load_dataset
from mlrule_gui.data.load import preview, read, read_for_model
from mlrule_gui.data.read_options import ReadOptions
from tests.data.files import cells, contents, label_rows

TAGS = ["far", "fragile", "heavy"]
_rng = random.Random(0)
PARCELS = [
    (f"P{n}", _rng.randrange(1, 40), _rng.choice(["glass", "paper"]), _rng.sample(TAGS, _rng.choice([0, 1, 1, 2, 3])))
    for n in range(40)
]
NAMES = ["parcel id", "weight", "material"]
HEADER = [*NAMES, "tags"]
PLAIN = [[*row[:3], ";".join(row[3])] for row in PARCELS]
LONG = [[*row[:3], tag] for row in PARCELS for tag in row[3] or [""]]
SIDE_BY_SIDE = [[*row[:3], *(row[3] + [""] * 3)[:3]] for row in PARCELS]
EXPECTED = {
    "weight": [row[1] for row in PARCELS],
    "material": [row[2] for row in PARCELS],
    "labels": ["".join(str(int(tag in row[3])) for tag in TAGS) for row in PARCELS],
    "parcel id": [row[0] for row in PARCELS],
}
QUESTIONS = ["Parcel ID", "What does it weigh?", "What is it made of?", "What applies?"]
KEYS = [f'{{"key":"Q{n}"}}' for n in range(4)]


def options(yes, no=""):
    return [[*row[:3], *((yes or tag) if tag in row[3] else no for tag in TAGS)] for row in PARCELS]


LAYOUTS = {
    "descriptions": [HEADER, QUESTIONS, KEYS, *PLAIN],
    "a title and descriptions": [["Survey of May"], [], HEADER, QUESTIONS, *PLAIN],
    "units": [HEADER, ["", "kg", "kind", ""], *PLAIN],
    "a rule": [HEADER, ["---"] * 4, *PLAIN],
    "an empty row in the header": [HEADER, QUESTIONS, [], KEYS, [], *PLAIN],
    "notes after an empty row": [HEADER, *PLAIN, [], ["Exported:", "2025-03-03"], ["Confidential"]],
    "a note": [HEADER, *PLAIN, ["Report made on 3 March, by the office"]],
    "summaries and a note": [HEADER, *PLAIN, ["Total", 800, "", ""], ["Average", 20, "", ""], [], ["(40 rows)"]],
    "the header twice": [HEADER, *PLAIN[:20], HEADER, *PLAIN[20:]],
    "columns of one name": [[*NAMES, "tags", "tags", "tags"], *SIDE_BY_SIDE],
    "as pandas renames those": [[*NAMES, "tags", "tags.1", "tags.2"], *SIDE_BY_SIDE],
    "numbered columns": [[*NAMES, "tags_1", "tags_2", "tags_3"], *options(None)],
    "a column per option": [[*NAMES, *(f"tags [{tag}]" for tag in TAGS)], *options("Yes", "No")],
    "options in a second row": [[*NAMES, "tags", "", ""], ["", "Response", "Response", *TAGS], *options(None)],
    "ticks under a repeated question": [[*NAMES, "tags", "tags", "tags"], ["", "kg", "", *TAGS], *options("x")],
    "a row per tag": [HEADER, *LONG],
    "the same, with values only in the first": [
        HEADER,
        *(row if n == 0 or LONG[n - 1][0] != row[0] else [row[0], "", "", row[3]] for n, row in enumerate(LONG)),
    ],
}


def save(path, rows):
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    else:
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


@pytest.fixture
def table(tmp_path):
    return lambda rows, name="t.csv": save(tmp_path / name, rows)


def for_model(data, path, **given):
    return read_for_model(path, data.read_options, data.table.columns, data.labels, given=ReadOptions(**given))


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("rows", LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_gives_the_plain_table(table, rows, name):
    path = table(rows, name)
    data = load_dataset(path, tags="tags")
    assert (list(data.labels), contents(data)) == (TAGS, EXPECTED)
    assert contents(for_model(data, path)) == EXPECTED
    again = read(path, data.read_options.as_saved())
    assert (contents(again), again.read_options) == (EXPECTED, data.read_options)
    shown = preview(path, ReadOptions(tags="tags"))
    assert (shown.problem, len(shown.rows), list(shown.labels)) == (None, 40, TAGS)


@pytest.mark.parametrize("layout", ["descriptions", "a note", "columns of one name", "options in a second row"])
def test_a_model_of_the_plain_table_reads_other_layouts(table, layout):
    data = load_dataset(table([HEADER, *PLAIN]), tags="tags")
    assert contents(for_model(data, table(LAYOUTS[layout], "new.csv"))) == EXPECTED


def test_a_single_new_response_under_the_same_header(table):
    data = load_dataset(table(LAYOUTS["descriptions"]), tags="tags")
    assert cells(for_model(data, table([HEADER, QUESTIONS, KEYS, PLAIN[0]])).table, "weight") == [PARCELS[0][1]]


def test_options_are_one_feature_or_a_label_each(table):
    path = table(LAYOUTS["options in a second row"])
    assert list(load_dataset(path, target="material").table.index) == ["weight", "tags"]
    assert list(load_dataset(path, target="material", list_columns=[]).table.index) == ["weight", *TAGS]
    assert contents(load_dataset(path, labels=TAGS)) == EXPECTED


def test_a_second_row_names_the_columns_under_a_spanning_cell(table):
    rows = [["id", "May", "", "June", "", "y"], ["", "sent", "lost", "sent", "late", ""]]
    path = table([*rows, *([f"P{n}", n, 1, 2, 3, n % 2] for n in range(9))])
    for labels in (["y"], []):
        assert list(load_dataset(path, labels=labels).table.index)[:4] == ["May: sent", "lost", "June: sent", "late"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([HEADER, *PLAIN, ["P40", 7]], "line 42: the row has 2 values and needs 4"),
        ([HEADER, *PLAIN, [], ["P40"]], "line 43: the row has 1 value and needs 4"),
        ([HEADER, *PLAIN[:9], ["A remark in the middle"], *PLAIN[9:]], "line 11: the row has 1 value"),
        ([HEADER, ["P99", "about ten", "glass", ""], *PLAIN], "line 2, column 'weight'"),
        ([[*HEADER, "weight"], *([*row, 5] for row in PLAIN)], "two columns are named 'weight'.*`list_columns`"),
        ([HEADER, *LONG, [*LONG[0][:1], 99, LONG[0][2], "new"]], "column 'weight': '99' differs.*`merge_by`"),
    ],
)
def test_what_is_in_doubt_is_refused(table, rows, message):
    with pytest.raises(InputError, match=message):
        load_dataset(table(rows), tags="tags")


def test_sparse_last_rows_are_data(table):
    texts = [["It came late", "late"], ["Thank you", ""], [], ["Nothing at all to complain about this time", ""]]
    assert len(load_dataset(table([["text", "tags"], *texts]), tags="tags")) == 3
    assert len(load_dataset(table([["text", "tags"], ["It came far too late", "late"], texts[-1]]), tags="tags")) == 2
    for last in (["P40", "", "", ""], ["Average", 5, "glass", ""]):
        assert len(load_dataset(table([HEADER, *PLAIN, last]), tags="tags")) == 41


def test_a_customers_orders_are_not_merged(table):
    rows = [[f"C{n // 3}", n * 7 % 11, "glass", TAGS[n % 3]] for n in range(90)]
    data = load_dataset(table([["customer id", *HEADER[1:]], *rows]), tags="tags")
    assert (len(data), data.read_options.merge_by) == (90, "")


def test_rows_are_merged_in_any_order_and_despite_an_ignored_column(table):
    rows = [[*row, number] for number, row in enumerate(sorted(LONG, key=lambda row: row[3]))]
    data = load_dataset(table([[*HEADER, "tagged by"], *rows]), tags="tags", ignore=["tagged by"])
    assert dict(zip(data.passed["parcel id"], label_rows(data), strict=True)) == dict(
        zip(EXPECTED["parcel id"], EXPECTED["labels"], strict=True)
    )


def test_each_guess_can_be_overruled(table):
    assert len(load_dataset(table([HEADER, *LONG]), tags="tags", merge_by="")) == len(LONG)
    assert len(load_dataset(table([HEADER, *PLAIN]), tags="tags", header_rows=3)) == 38
    noted = table([HEADER, *PLAIN, ["Made on a Monday", "", "", ""]])
    assert [len(load_dataset(noted, tags="tags", skip_notes=skip)) for skip in (None, False)] == [40, 41]


def test_read_options_of_version_1_read_their_file_as_they_did(table):
    rows = [[*row[:3], row[3] and f"{row[3].title()}, too"] for row in LONG]
    path = table([HEADER, ["Parcel ID", "kg", "Material", ""], *rows, ["Made on a Monday", "", "", ""]])
    saved = ReadOptions(tags="tags", ids=("parcel id",), kinds={"weight": "nominal"}, header_row=1, tag_separator=",")
    data = read(path, saved.as_saved())
    assert (len(data), data.labels) == (len(LONG) + 2, ("Far", "Fragile", "Heavy", "too"))
    assert contents(read_for_model(path, saved, data.table.columns, data.labels)) == contents(data)
    long, saved = table([HEADER, *LONG]), replace(saved, kinds={})
    assert (len(read(long, saved.as_saved())), len(read(long, saved))) == (len(LONG), 40)


@pytest.mark.parametrize(
    ("name", "choice", "rows", "labels"),
    [
        ("commas_in_options.csv", {"tags": "services"}, 200, 3),
        ("list_tags.parquet", {"tags": "tags"}, 8, 2),
        ("long_format.csv", {"tags": "tag"}, 200, 3),
        ("jira_labels.csv", {"tags": "Labels"}, 200, 3),
        ("qualtrics.csv", {"tags": "Q3"}, 200, 3),
        ("two_header_rows.csv", {"target": "Do you drive?"}, 60, 2),
        ("footer.csv", {"labels": TAGS}, 200, 3),
        ("parcels.csv.gz", {"labels": TAGS}, 200, 3),
    ],
)
def test_shared_cases(shared, name, choice, rows, labels):
    assert load_dataset(shared / "cases/reading" / name, **choice).truth.shape == (rows, labels)


@pytest.mark.parametrize(("first_column", "rows"), [("ticket", 30), ("price", 60)])
def test_rows_are_merged_by_a_running_number_but_not_by_a_measurement(tmp_path, first_column, rows):
    lines = [f"{100 + 7 * i},{i % 4},{tag}" for i in range(30) for tag in ("rush", "gift")]
    (tmp_path / "long.csv").write_text("\n".join([f"{first_column},size,tag", *lines]))
    assert len(load_dataset(tmp_path / "long.csv", tags="tag")) == rows
