import csv
import io
import random

import numpy as np
import pytest

from mlrule_gui import InputError, load_dataset
from mlrule_gui.data.formats import delimited
from tests.data.files import HEADER, LABELS, ROWS, TICKETS, cells, contents, csv_text

pytestmark = pytest.mark.usefixtures("either_reader")
CLEAN = csv_text()

SAME = {
    "clean": CLEAN,
    "semicolons": csv_text(separator=";"),
    "decimal comma": csv_text(separator=";").replace(".", ","),
    "tabs": csv_text(separator="\t"),
    "pipes": csv_text(separator="|"),
    "spaces after commas": csv_text(separator=", "),
    "quoted after spaces": csv_text([[f'"{cell}"' for cell in row] for row in (HEADER, *ROWS)], ", "),
    "crlf and a mark": "\ufeff" + csv_text(end="\r\n"),
    "cr": csv_text(end="\r"),
    "no last line end": CLEAN.rstrip(),
    "trailing separators": csv_text(end=",\n"),
    "trailing separators below the header": CLEAN.replace("\n", ",\n").replace("billing,", "billing"),
    "filler": CLEAN.replace("T2", "\n  \n,,,,,\nT2") + ",,,,,\n,,\n\n",
    "title": "Tickets, first quarter\n\n" + CLEAN,
    "padded title": "Tickets,,,,,\nExported,2024-04-01,,,,\n,,,,,\n" + CLEAN,
    "group names": "Ticket,Ticket,Ticket,Ticket,Labels,Labels\n" + CLEAN,
    "sep line": "sep=;\n" + csv_text(separator=";"),
    "fence": f"```csv\n{CLEAN}```\n",
    "totals": CLEAN + "Total,,,1237,2,2\n",
    "totals without gaps": CLEAN + "Total,-,-,1237,2,2\n",
    "padded names": CLEAN.replace("region", " region "),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_table_reads_the_same_however_it_is_saved(write, text):
    path = write(text)
    data = load_dataset(path, labels=LABELS)
    assert contents(data) == TICKETS
    assert list(load_dataset(path, labels=[]).table.index) == ["opened", "region", "amount", *LABELS]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(write, encoding):
    assert contents(load_dataset(write(CLEAN, encoding=encoding), labels=LABELS)) == TICKETS


def test_another_encoding_can_be_named(write):
    path = write("город,y\nТверь,1\nТверь,0\n", encoding="cp1251")
    assert cells(load_dataset(path, labels="y", encoding="cp1251").table, "город") == ["Тверь", "Тверь"]
    with pytest.raises(InputError, match="encoding"):
        load_dataset(path, labels="y", encoding="utf-8")


def test_the_guesses_can_be_overridden(write):
    path = write("a;b c\nx,1;x y\n1;5 0\n2;5 1\n")
    data = load_dataset(path, labels="y", separator=" ", header_row=2, ids=[])
    assert contents(data) == {"x,1;x": ["1;5", "2;5"], "labels": ["0", "1"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "T5,2024-03-02,Asia", "data.csv, line 6: the row has 3 values and needs 6"),
        (CLEAN.replace("Asia", "Asia, East"), "line 3: the row has 7 values and needs 6"),
        (CLEAN.replace("12.25,0,1", '12.25,0,"1'), "line 3: a quote"),
        ("Title\n\n" + CLEAN.replace("Asia", '"A\nB"').replace("-9.75", "ca. 9"), "line 8, column 'amount': 'ca. 9'"),
        (CLEAN.replace("T2", ",,,,,\nT2").replace("12.25,0", "12.25,2"), "line 4, column 'urgent': '2' is no label"),
        (CLEAN.replace("region", "amount"), "line 1: two columns are named 'amount'"),
        (csv_text([HEADER]), "no rows"),
        ("", "is empty"),
        ("\n\n", "no column names"),
        (b"PK\x03\x04abc", "not a text table"),
    ],
)
def test_a_bad_file_is_refused_with_line_and_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        load_dataset(write(text), labels=LABELS)


def test_a_last_row_that_only_begins_like_totals_is_data(write):
    assert len(load_dataset(write("loss,cost,y\npart,5,0\npart,7,0\ntotal,90,1\n"), labels="y")) == 3


def test_floats_round_trip(write):
    rng = np.random.default_rng(0)
    numbers = (rng.normal(size=2000) * 10.0 ** rng.integers(-300, 300, size=2000)).tolist()
    for gap in ("", "n.a."):  # the quick and the careful way
        text = "v,y\n" + "".join(f"{number!r},1\n" for number in numbers) + f"{gap},0\n"
        assert cells(load_dataset(write(text), labels="y").table, "v") == [*numbers, None]


@pytest.mark.parametrize("seed", range(15))
def test_any_text_comes_back_as_written(write, monkeypatch, seed):
    """The odd cells begin after the part that is sniffed, and cross Arrow's blocks."""
    monkeypatch.setattr(delimited, "BLOCK", 512)
    rng = random.Random(seed)
    pieces = ["a", "é", ",", ";", '"', "\n", "\r\n", "1,b,", "'", "\\"]
    plain = [["1", "p" * 90, "q" * 90]] * (400 if seed % 2 else 5)
    odd = [["0", *("x" + "".join(rng.choices(pieces, k=rng.randrange(5))) for _ in "ab")] for _ in range(60)]
    text = io.StringIO()
    csv.writer(text, delimiter=rng.choice(",;\t")).writerows([["y", "a", "b"], *plain, *odd])
    data = load_dataset(write(text.getvalue()), labels="y", ids=["a", "b"])
    assert list(zip(data.passed["a"], data.passed["b"], strict=True)) == [(a, b) for _, a, b in plain + odd]


def test_the_first_accent_may_come_late(write):
    path = write("city,y\n" + "Bonn,1\n" * 50_000 + "Köln,0\n", encoding="cp1252")
    assert cells(load_dataset(path, labels="y").table, "city")[-1] == "Köln"


@pytest.mark.parametrize("before", [0, 20_000])
@pytest.mark.parametrize("piece", ["x", "x,"])
def test_an_endless_line_is_refused_as_such(write, monkeypatch, piece, before):
    monkeypatch.setattr(delimited, "MAX_LINE", 5000)
    monkeypatch.setattr(delimited, "BLOCK", 512)
    with pytest.raises(InputError, match=f"line {before + 2}: the line has more than 5,000 characters"):
        load_dataset(write("v,y\n" + "5,1\n" * before + piece * 9000), labels="y")


def test_two_stray_quotes_swallow_no_rows(write):
    with pytest.raises(InputError, match="line 20002: a quote"):
        load_dataset(write("v,y\n" + "pipe,1\n" * 20_000 + '"5 inch,0\n"7 inch,1\n'), labels="y")
