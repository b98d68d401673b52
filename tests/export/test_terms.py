"""Times, durations, date parts and formulas in the exported Python and SQL."""

import datetime
import itertools
import sys

import numpy as np
import pandas as pd
import pytest

from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.times import duration, time_of_day
from mlrule_gui.engine.conditions import Category, DatePart, Formula, Missing, Threshold
from mlrule_gui.engine.conditions.terms import MONTHS, WEEKDAYS
from mlrule_gui.engine.phrases import parse_date
from mlrule_gui.engine.table import Column
from tests.export.targets import TARGETS, agree, answers, one_rule_each
from tests.texts import text_table

every_target = pytest.mark.parametrize("target", TARGETS)
TIMES = [
    "6:05",
    "18:05",
    " 18:05:30 ",
    "0:00",
    "23:59:59",
    "6:05 PM",
    "6:05:30pm",
    "6 p.m.",
    "12 AM",
    "12:30 pm",
    "11am",
]
TIMES += ["18:05:30.250", "18:05:59.9999", "18:05:30Z", "18:05:30+01:00", "08:05:30-05", "8:05:30+0530"]
DURATIONS = ["1:30", "30:00:00", "0:00:01.5", "-0:45", "2 days 03:00:00", "1 day, 3:00:00", "-1 days +23:00:00"]
DURATIONS += ["-1 day, 23:00:00", "-2 days -01:00:00", "1h30m", "1 h 30 min", "1.1 hours", "2 days, 4 hours", "0"]
DURATIONS += ["1 Hr and 5 MINS", "-2h 30m", "1w 2d", "250 ms", "1m 1s 1ms", "3 seconds", "PT1H30M", "P2DT3H", "P1W"]
DURATIONS += ["PT0.5S", "-PT5M"]
READ = {"time": time_of_day, "duration": duration}


def revealing(kind, values):
    """A list whose answers give away which of the values a cell has."""
    tests = (Threshold("x", op, float(value), kind) for value in sorted(set(values)) for op in ("<", "<="))
    return one_rule_each(Column("x", kind), *tests, Missing("x"))


def expected(model, values):
    return model.predict(text_table(*model.columns, x=values)).tolist()


@every_target
@pytest.mark.parametrize(("kind", "texts"), [("time", TIMES), ("duration", DURATIONS)])
@pytest.mark.parametrize("decimal", ".,")
def test_texts_are_read_as_in_a_file(target, kind, texts, decimal):
    model = revealing(kind, values := list(map(READ[kind], texts)))
    rows = [(text,) for text in [*texts, "", "n/a", "-", "#DIV/0!", None]]
    found = answers(target, model, {"x": "TEXT"}, rows, read_options=ReadOptions(decimal=decimal))
    assert found == expected(model, values + [np.nan] * 5)


@every_target
@pytest.mark.parametrize(
    ("kind", "text"),
    [("time", text) for text in ("24:00", "13 pm", "1830", "18:61", "09:00-17:00", "2024-01-31 10:00", "6:05 a")]
    + [
        ("duration", text)
        for text in (
            "3M",
            "P1M",
            "P1MT1H",
            "2 months",
            "2 Seasons",
            "1,5 h",
            "1 h 30",
            "1:5",
            "−2 h",
            "1 week 2 days 03:00:00",
            "1.234.567 ms",
            "1.5 days 3:00",
        )
    ],
)
def test_other_spellings_are_refused(target, kind, text):
    with pytest.raises(Exception, match=text[-4:]):
        answers(target, revealing(kind, [0]), {"x": "TEXT"}, [(text,)])


@every_target
@pytest.mark.parametrize(("kind", "texts"), [("time", TIMES), ("duration", DURATIONS)])
def test_a_garbled_text_is_read_as_in_a_file_or_refused(target, kind, texts):
    rng, garbled = np.random.default_rng(0), set()
    while len(garbled) < 40:
        first, second = rng.choice(texts, 2)
        if READ[kind](text := first[: rng.integers(12)] + second[rng.integers(8) :]) is not None:
            garbled.add(text)
    read = 0
    for text in sorted(garbled):
        try:
            found = answers(target, revealing(kind, [READ[kind](text)]), {"x": "TEXT"}, [(text,)])
        except Exception as error:
            assert text.strip() in str(error)
        else:
            assert found == [[0, 1, 0]], text
            read += 1
    assert read > 20


@pytest.mark.parametrize("target", [target for target in TARGETS if target != "sqlite"])  # it has no such types
def test_typed_times_and_durations(target):
    times = [datetime.time(0), datetime.time(18, 30, 5, 999_999)]
    model = revealing("time", values := [0, 66_605])
    assert answers(target, model, {"x": "TIME"}, [(time,) for time in times]) == expected(model, values)
    model = revealing("duration", values := [0, 0.25, -3600, 108_000, 400 * 86_400, -90_000.5])
    rows = [(datetime.timedelta(seconds=value),) for value in values]
    assert answers(target, model, {"x": "INTERVAL"}, rows) == expected(model, values)


def test_python_takes_the_durations_of_numpy_and_pandas():
    model = revealing("duration", [5400])
    cells = [5400, "5400", np.timedelta64(90, "m"), np.timedelta64(5400 * 10**9, "ns"), pd.Timedelta(hours=1.5)]
    rows = [(cell,) for cell in [*cells, pd.NaT, np.timedelta64("NaT", "s")]]
    assert answers("python", model, {"x": ""}, rows) == expected(model, [5400] * 5 + [np.nan] * 2)


@every_target
def test_date_parts_and_the_time_between_dates(target):
    dates = [parse_date(text) for text in ("0001-01-01", "1969-12-31 23:59:59", "2024-02-29 18:00", "9999-12-31 23:00")]
    dates += [*np.random.default_rng(0).integers(-(2**32), 2**32, 60), np.nan]
    table = text_table(Column("a", "date"), Column("b", "date"), a=dates, b=np.roll(dates, 1))
    tests = [Threshold(DatePart("hour", "a"), ">=", hour) for hour in range(24)]
    tests += [Category(DatePart("weekday", "a"), (name,)) for name in WEEKDAYS]
    tests += [Category(DatePart("month", "a"), (name,), negated=True) for name in MONTHS]
    tests += [Threshold(Formula("a", "-", "b"), "<", dates[k] - float(dates[k - 1]), "duration") for k in range(1, 9)]
    tests += [Threshold("a", op, dates[2] + 0.5, "date") for op in ("<", "<=", ">", ">=")]
    agree(target, one_rule_each(table.columns, *tests, Missing(DatePart("month", "a"))), table)


@every_target
@pytest.mark.parametrize("operator", "-/*")
def test_formulas_overflow_and_divide_as_numpy_does(target, operator):
    sizes = [0.0, 5e-324, 1e-200, 0.1, 1.0, 3.0, 1e200, 1e308, sys.float_info.max, np.inf]
    a, b = zip(*itertools.product([*sizes, *(-size for size in sizes), np.nan], repeat=2), strict=True)
    table, term = text_table(a=a, b=b), Formula("a", operator, "b")
    tests = [Threshold(term, op, cut) for cut in (*sizes[:-1], 0.1 * 3, -1e308) for op in (">", ">=")]
    agree(target, one_rule_each(table.columns, *tests, Missing(term)), table)


@every_target
def test_integers_are_computed_with_as_floats(target):
    tests = Threshold(Formula("a", "/", "b"), ">", 1.25), Threshold(Formula("a", "*", "b"), ">", 1e19)
    model = one_rule_each((Column("a"), Column("b"), Column("a / b")), *tests, Missing("a / b"))
    rows = [(3, 2, None), (2**62, 2**62, 1), (1, 0, 1)]
    assert answers(target, model, dict.fromkeys(["a", "b", "a / b"], "BIGINT"), rows) == [
        [1, 0, 1],
        [0, 1, 0],
        [0, 0, 0],
    ]
