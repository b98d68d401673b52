"""Damaged files give an InputError that names the file, or a sound Dataset."""

import io
import random
from contextlib import suppress

import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

from mlrule_gui import InputError, load_dataset
from mlrule_gui.data.formats import delimited
from mlrule_gui.data.load import preview, read_for_model
from tests.data.files import HEADER, LABELS, ROWS, contents, csv_text
from tests.fuzzing import DEPTH, damaged

ROUNDS = 120 * DEPTH
PIECES = [
    *(bytes([byte]) for byte in b",;\t\n\r\"'{}%?\\ .-\0\xff09e"),
    b"inf",
    b"@data",
    b"1,234",
    b"1/2/24",
    b"\xc3\xa9",
    b"9" * 30,
    b"Total",
    b"\xd9\xa3",
]
ARFF = """@relation 't: -C -2'
@attribute id string
@attribute opened date "yyyy-MM-dd"
@attribute region {Europe,'Asia',Zürich}
@attribute amount numeric
@attribute urgent {0,1}
@attribute billing {0,1}
@data
"""


def originals():
    book, columns = io.BytesIO(), pa.BufferOutputStream()
    with xlsxwriter.Workbook(book) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([HEADER, *ROWS]):
            sheet.write_row(number, 0, row)
    parquet.write_table(pa.table(dict(zip(HEADER, zip(*ROWS, strict=True), strict=True))), columns, compression="none")
    entries = ([f"{place} {cell or '?'}" for place, cell in enumerate(row) if cell != "0"] for row in ROWS)
    return {
        "t.csv": csv_text().encode(),
        "dense.arff": (ARFF + csv_text(ROWS)).encode(),
        "sparse.arff": (ARFF + "".join("{" + ",".join(row) + "}\n" for row in entries)).encode(),
        "t.xlsx": book.getvalue(),
        "t.parquet": columns.getvalue().to_pybytes(),
    }


def outcome(read, path):
    try:
        data = read(path)
    except InputError as error:
        assert path.name in str(error)
        return None
    assert len(data.truth) == len(data.known) == len(data) > 0
    assert data.truth.max(initial=0) <= 1
    return contents(data)


@pytest.mark.parametrize("name", ["t.csv", "dense.arff", "sparse.arff", "t.xlsx", "t.parquet"])
def test_damaged_files(write, name):
    original, rng = originals()[name], random.Random(0)
    model = load_dataset(write(original, name), labels=LABELS)
    for _ in range(ROUNDS):
        path = write(damaged(original, PIECES, rng), name)
        outcome(lambda path: load_dataset(path, labels=LABELS), path)
        outcome(lambda path: load_dataset(path, **{rng.choice(["tags", "target"]): "region"}), path)
        outcome(lambda path: read_for_model(path, model.read_options, model.table.columns, model.labels, []), path)
        shown = preview(path)
        assert shown.problem or shown.rows


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_damaged_cells_of_every_kind_and_role(write):
    """A file that was read once reads the same as new rows for its model, and can be split."""
    rng, lines = random.Random(2), ["customer,opened,at,took,message,places,count,late"]
    for k in range(40):
        times = f"2024-03-{k % 28 + 1:02} 10:{k:02},{k % 24}:30,{k % 3} h {k} min"
        lines.append(f"C{k // 3},{times},Please refund order {k} by card,{'Japan; ' * (k % 2)}Peru,{k % 4},{k % 2}")
    pieces = [*PIECES, b":", b" PM", b"Z", b"+02:00", b" days", b"[", b"|", b"1e308", b"\xcc\x88", b"\xf0\x9f\x98\x80"]
    kinds, read = {"at": "time", "took": "duration", "message": "words", "places": "list", "opened": "date"}, 0
    for _ in range(ROUNDS):
        path = write(damaged("\n".join(lines).encode(), pieces, rng))
        choices = {"group": "customer", "time": "opened", "weight": "count", "kinds": kinds, "coerce": ["at", "took"]}
        try:
            data = load_dataset(path, labels=["late"], **dict(rng.sample([*choices.items()], rng.randrange(6))))
        except InputError as error:
            assert path.name in str(error)
            continue
        again = read_for_model(path, data.read_options, data.table.columns, data.labels)
        assert again.examples.fingerprint == data.examples.fingerprint, path.read_bytes()
        with suppress(InputError):
            read += sum(len(part.examples) for part in data.split(0.3)) == len(data.examples)
    assert read > ROUNDS // 10


def test_both_csv_readers_agree_on_damaged_files(write, monkeypatch):
    original, rng = csv_text().encode(), random.Random(1)
    for _ in range(2 * ROUNDS):
        path, results = write(damaged(original, PIECES, rng)), []
        for large in (1 << 60, 0):
            monkeypatch.setattr(delimited, "LARGE", large)
            results.append(outcome(lambda path: load_dataset(path, labels=LABELS), path))
        assert results[0] == results[1], path.read_bytes()
