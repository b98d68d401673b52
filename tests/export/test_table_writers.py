import csv
import io
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from mlrule_gui.data.watching import Stopped
from mlrule_gui.engine.learning import Control
from mlrule_gui.errors import InputError
from mlrule_gui.export import escaping, table_writers
from mlrule_gui.export.table_writers import write_csv, write_workbook

PIECES = [
    *"a7=+-@ ,;\t\r\n\"'<>&_\0\x1b\xa0\u2003é東😀\uffff",
    "",
    "_x0041_",
    "_x0041",
    "<r>",
    "</r>",
    "]]>",
    "-5",
    "&amp;",
]


def random_table(seed):
    """The names, two blocks, and the same rows as plain values."""
    rng = np.random.default_rng(seed)
    texts = np.array(
        ["".join(PIECES[i] for i in rng.integers(len(PIECES), size=n)) for n in rng.integers(4, size=90)], object
    )
    masked = np.ma.masked_array(rng.integers(2, size=(30, 27)), rng.random((30, 27)) < 0.2)
    matrices = [texts.reshape(30, 3)[:, :2], masked, rng.random((30, 2)).round(4), texts[::3, None]]
    rows = [sum((matrix[row].tolist() for matrix in matrices), []) for row in range(30)]  # noqa: RUF017
    names = ["=a", "<r>&</r>", *(f"b,{place}" for place in range(30))]
    return names, [[matrix[part] for matrix in matrices] for part in (slice(7), slice(7, None))], rows


@pytest.fixture(autouse=True)
def small_slices(monkeypatch):
    monkeypatch.setattr(table_writers, "CELLS", 300)


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("seed", range(10))
def test_csv_is_what_the_csv_module_writes(seed, separator):
    names, blocks, rows = random_table(seed)
    write_csv(file := io.BytesIO(), names, blocks, separator)
    assert file.getvalue().decode() == escaping.csv_text([names, *rows], delimiter=separator, quoting=csv.QUOTE_MINIMAL)


@pytest.mark.parametrize("seed", range(10))
def test_a_workbook_reads_back_as_written(seed):
    names, blocks, rows = random_table(seed)
    write_workbook(file := io.BytesIO(), "Rows", dict.fromkeys(names, 10), len(rows), blocks)
    sheet = ElementTree.fromstring(ZipFile(file).read("xl/worksheets/sheet1.xml"))
    assert sheet.find("{*}dimension").get("ref") == sheet.find("{*}autoFilter").get("ref") == "A1:AF31"
    file.seek(0)
    read = CalamineWorkbook.from_object(file).get_sheet_by_name("Rows", load_merged_cells=False).iter_rows()
    for found, written in zip(read, [names, *rows], strict=True):
        found = [cell.replace("_xFFFF_", "\uffff") if isinstance(cell, str) else cell for cell in found]
        assert found == ["" if cell is None else cell for cell in written]


def test_what_a_workbook_cannot_hold_is_refused(monkeypatch):
    texts = np.array([["a"]] * 400 + [["a" * 32_768]], object)
    with pytest.raises(InputError, match="Row 401 has a text that is too long"):
        write_workbook(io.BytesIO(), "Rows", {"text": 10}, 401, [[texts]])
    monkeypatch.setattr(table_writers, "ZIP64_LIMIT", 9000)
    with pytest.raises(InputError, match="too large for a workbook"):
        write_workbook(io.BytesIO(), "Rows", {"text": 10}, 400, [[texts[:400]]])


def test_a_stop_ends_the_writing():
    names, blocks, _ = random_table(0)
    (control := Control()).stop()
    with pytest.raises(Stopped):
        write_csv(io.BytesIO(), names, blocks, control=control)
    with pytest.raises(Stopped):
        write_workbook(io.BytesIO(), "Rows", dict.fromkeys(names, 10), 30, blocks, control)
