from math import inf

import pytest

from mlrule_gui import InputError, load_dataset
from tests.data.files import cells, contents


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["1.5", " 2 ", "?", "NA", "n/a", "#DIV/0!", "-", "1e-3"], [1.5, 2, None, None, None, None, None, 0.001]),
        (["1,234.5", "1,234", "12,345,678"], [1234.5, 1234, 12345678]),
        (["1.234,5", "1.234", "-0,25"], [1234.5, 1234, -0.25]),
        (["1\u00a0234,5", "1'000", "−3"], [1234.5, 1000, -3]),
        (["1,23,456.5", "7"], [123456.5, 7]),
        (["$1,200.50", "-$3", "($4)"], [1200.5, -3, -4]),
        (["12 kg", "3,5 kg", "4"], [12, 3.5, 4]),
        (["15.1%", "7 %"], [0.151, 0.07]),
        (["１２", "3"], [12, 3]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["", "?"], [None, None]),
        (["1", "inf", "-Infinity"], [1, inf, -inf]),
        (["1,5", "∞", "–2"], [1.5, inf, -2]),
        (["1,925.09-", "3.5", "7 -"], [-1925.09, 3.5, -7]),
        (["12,- €", "3,50- €", "4,25 €-"], [12, -3.5, -4.25]),
        (["CHF 12.-", "CHF 1'200.50", "3 CHF"], [12, 1200.5, 3]),
        (["1.1 million", "900000", "2 Billion", "3.3k"], [1_100_000, 900_000, 2e9, 3300]),
        (["1,2 Mio. €", "950 €"], [1_200_000, 950]),
        (["$5m", "$1.5B", "$20 K", "($2bn)"], [5e6, 1.5e9, 20_000, -2e9]),
        (["1.2K", "3M", "950"], [1200, 3e6, 950]),
        ([" $(1,004.00)", " $-   ", " $   5.00 "], [-1004, 0, 5]),
        (["(4,5) €", "- €"], [-4.5, 0]),
        (["12.5%-", "\u200e-3%"], [-0.125, -0.03]),
        (["5m", "2.5 m", "3"], [5, 2.5, 3]),
        (["300 K", "273.15 K"], [300, 273.15]),
    ],
)
def test_numbers(column, written, read):
    assert cells(column(*written).table, "v") == read


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["2024-01-31", "2024-01-31T10:20:30.9", ""], ["2024-01-31", "2024-01-31 10:20:30", None]),
        (["31/01/2024", "01/02/2024", "n/a"], ["2024-01-31", "2024-02-01", None]),
        (["1/31/24 12:05 AM", "1/2/24 1:05 pm"], ["2024-01-31 00:05:00", "2024-01-02 13:05:00"]),
        (["01.02.2024", "2024/2/3"], ["2024-02-01", "2024-02-03"]),
        (["31 Jan 2024", "September 3rd, 1999", "05-Mar-24"], ["2024-01-31", "1999-09-03", "2024-03-05"]),
        (["2024-01-31T23:30:00-01:00", "2024-01-31 08:00Z"], ["2024-02-01 00:30:00", "2024-01-31 08:00:00"]),
        (["2024-01-31 8:05 p.m.", "2024-01-31 10:20:30,5 GMT+0130"], ["2024-01-31 20:05:00", "2024-01-31 08:50:30"]),
        (["March 5, 2024 at 2:05\u202fPM", "31JAN2024"], ["2024-03-05 14:05:00", "2024-01-31"]),
        (["2024年3月5日", "2024년 3월 6일", "0000-00-00 00:00:00"], ["2024-03-05", "2024-03-06", None]),
        (["01/01/2024", "02/02/2024"], ["2024-01-01", "2024-02-02"]),
    ],
)
def test_dates(column, written, read):
    assert cells(column(*written).table, "v") == read


def test_numbers_are_dates_only_under_such_a_name_or_when_told(column):
    assert cells(column("45322", "45322.5", name="order date").table, "order date") == [
        "2024-01-31",
        "2024-01-31 12:00:00",
    ]
    assert cells(column("20240131", "", kinds={"v": "date"}).table, "v") == ["2024-01-31", None]
    assert cells(column("45322", "45323").table, "v") == [45322, 45323]
    assert cells(column("20240131", "20240230", name="date").table, "date") == [20240131, 20240230]


@pytest.mark.parametrize(
    ("name", "first", "kind"),
    [
        *((name, 45000, "numeric") for name in ("jobs created", "valued at", "sales to date", "sent")),
        *((name, 45000, "date") for name in ("opened", "created_at", "Shipped on", "Lieferdatum")),
        ("opened", 12000, "numeric"),
        ("date of birth", 12000, "date"),
    ],
)
def test_amounts_are_not_taken_for_serial_dates(column, name, first, kind):
    assert column(first, 46000, name=name).table.column(name).kind == kind


def test_numbers_that_could_be_serial_dates_are_pointed_out(column):
    assert column(45322, 45400).notes == (
        "'v' is read as numbers. For dates (45322 would be 2024-01-31), set its kind to date.",
    )
    assert column(45322, 15400).notes == ()


@pytest.mark.parametrize(
    ("written", "separator", "message", "fix", "read"),
    [
        (["7", "1.234"], ";", r"line 3, column 'v': '1\.234' .*`decimal`", {"decimal": ","}, [7, 1234]),
        (["7", "1,234"], ",", "'1,234' .*`decimal`", {"decimal": ","}, [7, 1.234]),
        (["1,234 kg", "2 kg"], ",", "'1,234 kg' .*`decimal`", {"decimal": "."}, [1234, 2]),
        (["01/02/2024"], ",", "line 2, column 'v': '01/02/2024' .*`day_first`", {"day_first": False}, ["2024-01-02"]),
        (["1.5", "2.5", "ca. 3"], ",", "'ca. 3' .*`kinds`", {"kinds": {"v": "nominal"}}, ["1.5", "2.5", "ca. 3"]),
    ],
)
def test_a_doubt_names_the_value_and_the_fix(column, written, separator, message, fix, read):
    with pytest.raises(InputError, match=message):
        column(*written, separator=separator)
    assert cells(column(*written, separator=separator, **fix).table, "v") == read


@pytest.mark.parametrize(
    "written",
    [
        ["1.2 kg", "3 kg", "900"],
        ["1.2 millones", "3 millones", "900000"],
        ["120 M", "300 M", "950"],
        ["12.50 CR", "3.00 CR", "4.00"],
        ["1.5", "2.5", "-3.5-"],
        ["1.5", "2.5", "3,5"],
        ["1 kg", "2 kg", "5 g"],
        ["13/2/2024", "14/2/2024", "30/2/2024"],
        ["13/2/2024 9:00", "14/2/2024 9:59", "14/2/2024 9:60"],
        ["13/1/2024", "14/1/2024", "1/15/2024"],
    ],
)
def test_a_value_that_does_not_fit_is_refused(column, written):
    with pytest.raises(InputError, match=f"line {len(written) + 1}, column 'v'"):
        column(*written)


def test_a_doubtful_column_follows_the_others(write):
    data = load_dataset(write("a;b;c;d;y\n1.234;01/02/2024;2,5;25/12/2024;1\n"), labels="y")
    assert (cells(data.table, "a"), cells(data.table, "b")) == ([1234], ["2024-02-01"])
    assert (data.read_options.decimal, data.read_options.day_first) == (",", True)


@pytest.mark.parametrize(
    ("written", "values"),
    [
        (["NA", "EU", "", "?", "#N/A", "None"], ("EU", "NA", "None")),
        (["NA", "NA", ""], ("NA",)),
        (["2", "3", "10", "5more", "5more"], ("2", "3", "5more", "10")),
        (["1", "2", "2-", "3"], ("1", "2", "2-", "3")),
        (["5 m high", "6 m high"], ("5 m high", "6 m high")),
        (["14K", "18K"], ("14K", "18K")),
        (["inf", "inf", "sup", "sup", "med"], ("inf", "med", "sup")),
        (["1.2.10", "1.3.11"], ("1.2.10", "1.3.11")),
        (["Rome", "Rome", " ROME", "rome.", "Ｒome", "Zu\u0308rich", "Zürich"], ("Rome", "Zürich")),
        (["AA", "Aa", "aa"] * 2, ("AA", "Aa", "aa")),
        (["EU", "EU", "eu"], ("EU",)),
        (["3", "3", "3.0", "a", "b", "c", "d"], ("3", "a", "b", "c", "d")),
    ],
)
def test_categories(column, written, values):
    assert column(*written).table.column("v").values == values


def test_merged_spellings_are_reported_and_can_be_kept_apart(column):
    assert column("Rome", "Rome", "rome").notes == ("In 'v', 'rome' is read as 'Rome'.",)
    assert column("Rome", "Rome", "rome", match_case=True).table.column("v").values == ("Rome", "rome")


@pytest.mark.parametrize(
    ("name", "written", "is_id"),
    [
        ("code", ["k1", "k2", "k3"], True),
        ("code", ["k1", "k2", "k1"], False),
        ("code", ["k1", "k2", ""], False),
        ("customerID", ["007", "8", "9"], True),
        ("Order No.", ["7", "8", "9"], True),
        ("", ["0", "1", "2"], True),
        ("id", ["7", "8", "7"], False),
        ("id", ["0.5", "8", "9"], False),
        ("paid", ["7", "8", "9"], False),
        ("heat index", ["7", "8", "9"], False),
        ("when", ["2024-01-01", "2024-01-02"], False),
        ("cost", ["$5", "$6"], False),
    ],
)
def test_ids(column, name, written, is_id):
    data = column(*written, name=name, ids=None)
    assert [list(values) for values in data.passed.values()] == ([written] if is_id else [])
    assert len(data.table.columns) == (not is_id)


def test_free_text_is_kept_for_display_unless_told_otherwise(column):
    notes = [f"note {row % 30}" for row in range(40)]
    data = column(*notes)
    assert (contents(data)["v"], data.table.columns, data.read_options.kinds) == (notes, (), {"v": "text"})
    assert len(column(*notes, kinds={"v": "nominal"}).table.column("v").values) == 30


@pytest.mark.parametrize("slip", ["", "00007"])
def test_a_blank_or_a_row_pasted_twice_leaves_an_id_an_id(column, slip):
    written = [slip, *(f"{k:05}" for k in range(40))]
    data = column(*written, name="order id", ids=None)
    assert (list(data.passed["order id"]), data.table.columns) == (written, ())


def test_an_id_that_often_repeats_is_no_feature(column):
    data = column(*(k // 2 for k in range(60)), name="customer_id", ids=None)
    assert (data.table.columns, data.read_options.ids) == ((), ("customer_id",))


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("postcode", ["20095"] * 30 + ["", "01234"], "nominal"),
        ("postcode", ["20095", "10115"], "numeric"),
        ("month", ["01", "12"], "numeric"),
        ("DepTime", ["0930", "1415"], "numeric"),
        ("count", ["007"] * 30 + ["12"], "numeric"),
        ("share", ["0.5", "0.7"], "numeric"),
    ],
)
def test_codes_with_leading_zeros_are_categories(column, name, values, kind):
    assert column(*values, name=name).table.column(name).kind == kind
    assert column(*values, name=name, kinds={name: "numeric"}).table.column(name).kind == "numeric"
