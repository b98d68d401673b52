from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

from mlrule_gui import InputError, load_dataset
from mlrule_gui.data.load import preview, read_for_model
from tests.data.files import HEADER, LABELS, ROWS, TICKETS, cells, contents

TYPED = [[a, date.fromisoformat(b), c, float(d) if d else None, e == "1", int(f)] for a, b, c, d, e, f in ROWS]


@pytest.fixture
def workbook(tmp_path):
    def workbook(corner=(0, 0), **sheets):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(corner[0] + number, corner[1], row)
        return tmp_path / "book.xlsx"

    return workbook


@pytest.mark.parametrize("corner", [(0, 0), (3, 2)])
@pytest.mark.parametrize("rows", [TYPED, ROWS])
def test_the_table_is_found_in_a_workbook(workbook, corner, rows):
    path = workbook(corner, Empty=[], Cover=[["Report"]], Data=[["Tickets"], [], HEADER, *rows[:2], [], *rows[2:]])
    data = load_dataset(path, labels=LABELS)
    assert contents(data) == TICKETS
    assert (data.read_options.sheet, data.read_options.header_row) == ("Data", corner[0] + 3)
    assert (preview(path).sheets, preview(path).read_options.sheet) == (("Empty", "Cover", "Data"), "Data")


def test_a_sheet_can_be_chosen_and_is_preferred_next_time(workbook):
    path = workbook(May=[HEADER, *TYPED[:3]], June=[HEADER, *TYPED])
    assert len(load_dataset(path, labels=LABELS)) == 3
    data = load_dataset(path, labels=LABELS, sheet="june")
    assert len(read_for_model(path, data.read_options, data.table.columns, data.labels)) == len(data) == 4
    with pytest.raises(InputError, match=r"no sheet 'July'\. It has 'May', 'June'"):
        load_dataset(path, labels=LABELS, sheet="July")


def test_a_stored_number_is_never_in_doubt(workbook):
    path = workbook(Data=[["a", "b", "y"], [1.234, "1,5", 0], [0.1 + 0.7, "2,5", 1]])
    assert contents(load_dataset(path, labels="y")) == {"a": [1.234, 0.1 + 0.7], "b": [1.5, 2.5], "labels": ["0", "1"]}


def test_merged_cells_fill_their_rows_and_errors_are_unknown(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["shop", "t"], [None, "a"], [None, None], ["south", "a"], [None, "a"]]):
            sheet.write_row(number + 1, 1, row)
        sheet.merge_range(2, 1, 3, 1, "north")
        sheet.write_formula(3, 2, "=NA()", None, "#N/A")
    assert contents(load_dataset(tmp_path / "book.xlsx", tags="t")) == {
        "shop": ["north", "north", "south", None],
        "labels": ["1", None, "1", "1"],
    }


def test_a_fault_in_a_sheet_is_located(workbook):
    path = workbook((2, 1), Data=[["a", "y"], [1.5, 0], [], [2.5, 1], ["lots", 1]])
    with pytest.raises(InputError, match=r"book\.xlsx, sheet 'Data', row 7, column 'a': 'lots'"):
        load_dataset(path, labels="y")


def test_parquet_reads_as_the_csv_does(tmp_path):
    table = pa.table(dict(zip(HEADER, zip(*TYPED, strict=True), strict=True)))
    parquet.write_table(table, tmp_path / "t.parquet", row_group_size=3)
    assert contents(load_dataset(tmp_path / "t.parquet", labels=LABELS)) == TICKETS


def test_parquet_types(tmp_path):
    columns = {
        "size": pa.DictionaryArray.from_arrays([1, 0, None], ["small", "large"]),
        "price": [Decimal("1.234"), None, Decimal("0.1")],
        "at": [datetime(1969, 12, 31, 23, 59, 59, 500_000, UTC), None, None],
        "nothing": pa.nulls(3),
        "nested": [{"a": 1}, {"a": 1}, None],
        "tags": [["b", "a"], [], None],
    }
    parquet.write_table(pa.table(columns), tmp_path / "t.parquet")
    data = load_dataset(tmp_path / "t.parquet", tags="tags", ignore=["nested"])
    assert data.table.column("size").values == ("small", "large")
    assert contents(data) == {
        "size": ["large", "small", None],
        "price": [1.234, None, 0.1],
        "at": ["1969-12-31 23:59:59", None, None],
        "nothing": [None] * 3,
        "labels": ["11", "00", None],
    }
    assert (
        cells(load_dataset(tmp_path / "t.parquet", labels=[], kinds={"price": "nominal"}).table, "price")[0] == "1.234"
    )


@pytest.mark.parametrize("name", ["t.xlsx", "t.xls", "t.ods", "t.parquet"])
def test_a_file_of_another_kind_is_refused(write, name):
    with pytest.raises(InputError, match=f"{name} cannot be read as"):
        load_dataset(write("a,y\n1,0\n", name), labels="y")


def test_a_parquet_list_is_shown_as_a_json_array(tmp_path):
    lists = [['a "b", c', "é"], [], None, ["d", None]]
    parquet.write_table(pa.table({"items": lists}), tmp_path / "t.parquet")
    assert preview(tmp_path / "t.parquet").rows == [('["a \\"b\\", c", "é"]',), ("[]",), ("?",), ('["d", null]',)]


def test_int96_times_keep_their_year(tmp_path):
    table = pa.table({"until": [datetime(9999, 12, 31), datetime(1500, 1, 2, 3, 4, 5)], "y": [0, 1]})
    parquet.write_table(table, tmp_path / "t.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    read = cells(load_dataset(tmp_path / "t.parquet", labels="y").table, "until")
    assert read == ["9999-12-31", "1500-01-02 03:04:05"]
