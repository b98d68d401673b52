import random
from datetime import time, timedelta

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from mlrule_gui import InputError, load_dataset
from mlrule_gui.data.frames import dataset_from, table_for_model
from mlrule_gui.data.load import read, read_for_model
from mlrule_gui.data.times import duration
from mlrule_gui.engine.phrases import DAY, HOUR, duration_text
from mlrule_gui.engine.table import Column
from tests.data.files import cells

MINUTES = [f"{minutes} min" for minutes in range(80, 110)]


def read_as(data, name="v"):
    return data.table.column(name).kind, cells(data.table, name)


@pytest.mark.parametrize(
    ("written", "kind", "hours"),
    [
        (["18:30", "6:15", "NA", "00:00"], "time", [18.5, 6.25, None, 0]),
        (["6:30 PM", "12:00 am", "12\u202fPM", "6 a.m.", "18:00"], "time", [18.5, 0, 12, 6, 18]),
        (["18:00:00.9", "06:00:00Z", "07:00:00+01:00"], "time", [18, 6, 7]),
        (["1:30:00", "30:00:00", "-0:30:00"], "duration", [1.5, 30, -0.5]),
        (["2 days 03:00:00", "1 day, 0:30:00", "-1 days +23:00:00", "1:00:00"], "duration", [51, 24.5, -1, 1]),
        (["1h 30m", "2h", "45m", "0"], "duration", [1.5, 2, 0.75, 0]),
        (["90 min", "2 h", "1,5 Hours", "1 day and 2 hrs", "2 weeks"], "duration", [1.5, 2, 1.5, 26, 336]),
        (["PT1H", "P1DT30M", "-PT1800S", "P1W"], "duration", [1, 24.5, -0.5, 168]),
    ],
)
def test_spellings(column, written, kind, hours):
    assert read_as(column(*written, ids=None)) == (kind, [value and value * HOUR for value in hours])


@pytest.mark.parametrize(
    ("written", "kind"),
    [
        (["90 min", "95 min"], "numeric"),
        (["1 day", "3 days", "4 days"], "numeric"),
        (["2d", "3d"], "nominal"),
        (["1w", "2w", "3w", "3m", "6m"], "nominal"),
        (["P1M", "P1Y", "P2M"], "nominal"),
        (["09:00-17:00", "10:00-18:00"], "nominal"),
        (["08:00", "14:00", "closed"], "nominal"),
        (["16:9", "4:3"], "nominal"),
    ],
)
def test_what_is_no_time(column, written, kind):
    assert read_as(column(*written * 2))[0] == kind


@pytest.mark.parametrize(
    ("name", "kind"),
    [("wait", "duration"), ("Call Duration", "duration"), ("call_time", "time"), ("wait start", "time")],
)
def test_the_name_tells_a_duration_from_a_time_of_day(column, name, kind):
    assert read_as(column("1:30:00", "0:00:10", name=name), name) == (kind, [5400, 10])


def test_one_long_wait_among_many_makes_a_duration(column):
    written = [str(timedelta(seconds=seconds)) for seconds in range(1000)]
    assert read_as(column(written[0], "25:00:00", *written[1:]))[0] == "duration"
    assert read_as(column("1 min", "2 h", *(f"{minutes} min" for minutes in range(1000))))[0] == "duration"


def test_two_parts_are_hours_and_minutes_and_are_not_mixed_with_three(column):
    assert column("3:45", "25:00").notes == ("In 'v', '3:45' is read as hours and minutes.",)
    mixed = column(*["59:30", "1:02:03"] * 2)
    assert read_as(mixed)[0] == "nominal"
    assert "it mixes '59:30' and '1:02:03'" in mixed.notes[0]


def test_what_programs_print_reads_back():
    rng = random.Random(0)
    for _ in range(300):
        span = timedelta(milliseconds=rng.randint(-1000, 1000) * rng.choice([1, 1000, 60_000, 3_600_000, 1234567]))
        seconds = span.total_seconds()
        texts = [str(span), str(pd.Timedelta(span)), duration_text(seconds)]
        assert list(map(duration, texts)) == [seconds] * 3, texts
        assert duration(pd.Timedelta(abs(span)).isoformat()) == abs(seconds)


@pytest.mark.parametrize("others", [["1 Season", "2 Seasons"], [f"{count} Seasons" for count in range(2, 20)]])
def test_another_measure_is_missing_also_in_new_rows(column, write, others):
    data = column(*MINUTES, *others, ids=[])
    assert read_as(data) == ("numeric", [*range(80, 110), *[None] * len(others)])
    assert f"In {len(others)} rows, 'v' is not a number in 'min' and counts as missing" in data.notes[-1]
    assert read(data.path, data.read_options).examples.fingerprint == data.examples.fingerprint
    path = write("v\n3 Seasons\n4 Seasons\n7 min\n", "new.csv")
    assert cells(read_for_model(path, data.read_options, data.table.columns, data.labels).table, "v") == [None, None, 7]


def test_words_among_many_times_are_missing(column):
    data = column(*(f"{hour}:00" for hour in range(12)), "all day")
    assert (read_as(data)[1][-2:], data.read_options.coerce) == ([11 * HOUR, None], ("v",))


def test_a_chosen_kind_refuses_other_cells_unless_they_are_coerced(column):
    with pytest.raises(InputError, match="line 3, column 'v': '25:00' is not a time of day"):
        column("8:00", "25:00", kinds={"v": "time"})
    assert read_as(column("8:00", "25:00", kinds={"v": "time"}, coerce="V")) == ("time", [8 * HOUR, None])
    assert read_as(column("90 min", "2 min", kinds={"v": "duration"})) == ("duration", [5400, 120])
    assert "read as seconds" in column("90", kinds={"v": "duration"}).notes[0]


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", "frame", "objects"])
def test_typed_times_and_durations(tmp_path, suffix):
    columns = {
        "a": [time(18, 5), None, time(0, 0, 1)],
        "b": [timedelta(hours=2), timedelta(seconds=1), None],
        "y": [0, 1, 0],
    }
    path, frame = tmp_path / f"t{suffix}", pd.DataFrame(columns, dtype=object if suffix == "objects" else None)
    if suffix == ".xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for place, (name, style) in enumerate({"a": "h:mm:ss", "b": "[h]:mm:ss", "y": "0"}.items()):
                sheet.write_column(0, place, [name, *columns[name]], book.add_format({"num_format": style}))
    elif suffix == ".parquet":
        frame.to_parquet(path)
    data = load_dataset(path, labels="y") if path.exists() else dataset_from(frame[["a", "b"]], frame[["y"]])
    for table in (data.table, dataset_from(data.X, data.Y).table, table_for_model(data.X, data.table.columns)):
        assert table.columns == (Column("a", "time"), Column("b", "duration"))
        assert (cells(table, "a"), cells(table, "b")) == ([18 * HOUR + 300, None, 1], [2 * HOUR, 1, None])


def test_a_model_that_has_them_as_categories_or_seconds():
    frame = pd.DataFrame(
        {"a": [time(8), time(9)], "b": pd.to_timedelta([1, 2], "D"), "c": pd.to_timedelta([2, 1], "D")}
    )
    columns = Column("a", "nominal", ("08:00",)), Column("b"), Column("c", "nominal", ("1 day", "48 h"))
    with pytest.warns(UserWarning, match="09:00"):
        assert np.array_equal(table_for_model(frame, columns).matrix, [[0, DAY, 1], [-1, 2 * DAY, 0]])


def test_neither_is_the_time_to_split_by(write):
    rows = [f"{k // 60}:{k % 60:02},{k}h 1m,{int(k > 300)}\n" for k in range(600)]
    assert load_dataset(write("time,age,y\n" + "".join(rows)), labels="y").examples.splitter.method.time is None
