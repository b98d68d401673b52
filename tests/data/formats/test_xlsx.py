"""Formulas without stored values, and cells that lie far from the table."""

from datetime import date, datetime

import numpy as np
import pytest
import xlsxwriter

from mlrule_gui import InputError, load_dataset
from mlrule_gui.data.formats import workbook, xlsx
from mlrule_gui.data.load import preview, read_for_model
from tests.data.files import contents

CLEAN = {"price": [5, 6, 7], "total": [50, 60, 70], "labels": ["0", "1", "0"]}


@pytest.fixture
def book(tmp_path, monkeypatch):
    """Writes the CLEAN table and then the given cells. A pair is a formula and its stored value."""

    monkeypatch.setattr(xlsx, "_BLOCK", 50)

    def book(name="book.xlsx", **cells):
        with xlsxwriter.Workbook(tmp_path / name) as file:
            sheet = file.add_worksheet()
            for number, row in enumerate([["price", "total", "y"], [5, 50, 0], [6, 60, 1], [7, 70, 0]]):
                sheet.write_row(number, 0, row)
            for place, value in cells.items():
                sheet.write(place, *([value[0], None, value[1]] if isinstance(value, tuple) else [value]))
        return tmp_path / name

    return book


@pytest.mark.parametrize("place", ["BI1048576", "XFD1048576", "XFD2", "A1048576", "A9"])
def test_a_stray_space_changes_nothing(book, place):
    path = book(**{place: " "})
    data = load_dataset(path, labels="y")
    assert contents(data) == CLEAN
    assert len(read_for_model(path, data.read_options, data.table.columns, data.labels)) == 3


def test_a_cell_beyond_a_gap_keeps_its_row_number(book):
    with pytest.raises(InputError, match="row 900000, column 'total': 'lots'"):
        load_dataset(book(B900000="lots", XFD3="note"), labels="y")


@pytest.mark.parametrize("stored", ["", 0], ids=["nothing", "placeholder"])
@pytest.mark.parametrize(
    ("place", "where"), [("B3", "row 3, column 'total'"), ("C4", "row 4, column 'y'"), ("B1", "row 1")]
)
@pytest.mark.parametrize("role", ["labels", "tags", "target"])
def test_a_formula_without_a_value_is_refused(book, stored, place, where, role):
    with pytest.raises(InputError, match=f"{where}: .*formula.* no stored value"):
        load_dataset(book(**{place: ("=A3*10", stored)}), **{role: "y"})


def test_such_a_formula_does_no_harm_in_a_column_that_is_not_used(book):
    data, path = load_dataset(book("clean.xlsx"), labels="y"), book(B3=("=A3*10", ""))
    assert len(load_dataset(path, labels="y", ignore="total")) == 3
    assert "no stored value" in preview(path, data.read_options).problem
    model = data.read_options, data.table.columns, data.labels
    assert list(read_for_model(path, *model, needed=["price"]).table.index) == ["price"]
    with pytest.raises(InputError, match="row 3, column 'total': the formula has no stored value"):
        read_for_model(path, *model)


def test_stored_values_of_formulas_are_read(book):
    data = load_dataset(book(B3=("=A3*10", 60), C2=("=A2-5", 0)), labels="y")
    assert contents(data) == CLEAN


def test_a_row_of_totals_needs_no_values(book):
    path = book(A5="Total", B5=("=SUM(B2:B4)", ""), C5=("=SUM($C$2:$C$4)", ""))
    assert contents(load_dataset(path, labels="y")) == CLEAN


@pytest.mark.parametrize(
    ("cell", "lacks"),
    [
        (b"<f>A1/2</f><v>5</v>", False),
        (b'<f t="shared" si="0"/><v>5</v>', False),
        (b'<f t="shared" ref="A1:A9" si="0">B1</f><v>0</v>', False),
        (b"<f>A1</f><v></v>", True),
        (b"<f>A1</f><v/>", True),
        (b'<f t="shared" si="0"/>', True),
        (b"<x:f>A1</x:f>", True),
    ],
)
def test_a_glance_finds_the_formulas_that_need_a_closer_look(cell, lacks):
    assert bool(xlsx._MAY_LACK_VALUE.search(b"<c>%b</c><c><f>1</f><v>1</v></c>" % cell)) == lacks


def test_a_column_of_one_type_is_written_as_its_single_values_are():
    rng = np.random.default_rng(0)
    columns = [[date(1900, 3, 1), None, date(9999, 12, 31)], ["a", None], ["", "a"], [1.0, True], [-0.0, 0.0], [None]]
    columns += [[date(2024, 1, 1), datetime(2024, 1, 1, 9)]]
    for size in 10.0 ** np.arange(-9, 22):
        numbers = rng.normal(size=20) * size
        columns += [[None, *part.tolist()] for part in (numbers, numbers.round(3), numbers.round())]
    for values in columns:
        assert workbook._texts(values).to_pylist() == [workbook._text(value) or None for value in values]
