import pytest
from msgspec.structs import replace

from mlrule_gui import InputError, load_dataset
from mlrule_gui.data import load
from mlrule_gui.data.load import read_for_model
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.table import Column
from tests.data.files import LABELS, TICKETS, cells, contents, csv_text, label_rows


@pytest.fixture
def next_month(write):
    def next_month(text, name="next.csv", needed=None, given=None, training=None, **roles):
        data = load_dataset(write(training or csv_text()), **(roles or {"labels": LABELS}))
        return read_for_model(
            write(text, name), data.read_options, data.table.columns, data.labels, needed, given=given
        )

    return next_month


def test_the_same_file_gives_the_same_data(next_month):
    assert contents(next_month(csv_text())) == TICKETS


def test_columns_are_found_by_name_in_another_dialect(next_month):
    data = next_month("June\n\nAMOUNT ;agent;Region;ID;opened\n2,5;007; europe;N1;30.06.2024\n;1,50;Mars;N2;\n")
    assert contents(data) == {
        "opened": ["2024-06-30", None],
        "region": ["Europe", "unseen"],
        "amount": [2.5, None],
        "labels": [None, None],
        "agent": ["007", "1,50"],
        "ID": ["N1", "N2"],
    }
    assert (data.unseen, data.read_options.ids, data.labels) == ({"region": 1}, ("ID",), tuple(LABELS))
    assert "is false: 'Mars'" in data.notes[-1]


def test_only_needed_columns_must_be_there_and_sound(next_month):
    with pytest.raises(InputError, match=r"next\.csv lacks 'amount', which the model needs\. Did you mean 'amuont'"):
        next_month("region,amuont\nAsia,1\n", needed=["amount"])
    assert list(next_month("region,amount\nAsia,lots\n", needed=["region"]).table.index) == ["region"]
    with pytest.raises(InputError, match="line 2, column 'amount': 'lots' is not a number"):
        next_month("region,amount\nAsia,lots\n", needed=["amount"])


def test_labels_take_the_models_order_and_may_be_unknown(next_month):
    assert label_rows(next_month("billing,amount,urgent\n1,1,0\n,2,\n", needed=[])) == ["01", None]
    assert label_rows(next_month("billing,amount,urgent\n,1,\n", needed=[])) == [None]
    partly = next_month("billing,amount\n1,1\n", needed=[])
    assert (label_rows(partly), partly.passed) == ([None], {})


def test_tags_and_classes(next_month):
    training = "v,t\n1,a;b\n2,b\n"
    tagged = next_month('t,v\n"B,new",1\n,2\n', training=training, tags="t")
    assert (label_rows(tagged), "'new'" in tagged.notes[0]) == (["01", "00"], True)
    assert label_rows(next_month("t,v\n,1\n,2\n", training=training, tags="t")) == [None, None]
    assert label_rows(next_month("t,v\nb,1\nnew,2\n", training=training, target="t")) == ["01", "00"]
    assert label_rows(next_month("v,found\n1,a\n", training=training, given=ReadOptions(tags="found"), tags="t")) == [
        "10"
    ]


def test_a_row_of_missing_values_is_kept_unless_it_is_filler(next_month):
    assert cells(next_month("amount,region\n,Asia\n\n9,\n,\n", needed=[]).table, "amount") == [None, 9, None]
    assert len(next_month("id,amount\nN1,\n,\n,\n", needed=[])) == 1
    assert cells(next_month('amount\n""\n3\n', needed=[]).table, "amount") == [None, 3]


def test_the_saved_options_settle_doubts(next_month):
    training = "d;v;y\n13/01/2024;1,5;1\n"
    data = next_month("d;v\n01/02/2024;1.234\n", training=training, labels="y")
    assert (cells(data.table, "d"), cells(data.table, "v")) == (["2024-02-01"], [1234])
    data = next_month("d,v\n01/02/2024,1.234\n", training=training, given=ReadOptions(day_first=False), labels="y")
    assert (cells(data.table, "d"), cells(data.table, "v")) == (["2024-01-02"], [1.234])


def test_kinds_are_the_models(next_month):
    data = next_month("v\n10.0\n20\n30\n", training="v,y\n10,1\n20,0\n", labels="y", kinds={"v": "nominal"})
    assert cells(data.table, "v") == ["10", "20", "unseen"]


@pytest.mark.parametrize("rows", ["3,asia\n0,Mars\n", "{0 3,1 asia}\n{}\n"])
def test_an_arff_file_is_recoded(next_month, rows):
    head = "@relation r\n@attribute Amount numeric\n@attribute region {Mars,asia}\n@data\n"
    data = next_month(head + rows, "next.arff", needed=[])
    assert contents(data) == {"region": ["Asia", "unseen"], "amount": [3, 0], "labels": [None, None]}
    assert (data.unseen, data.table.is_sparse) == ({"region": 1}, "{" in rows)


def test_ids_may_name_a_feature_a_label_or_an_ignored_column(next_month):
    roles = {"labels": LABELS, "ignore": ["opened"]}
    assert "opened" not in next_month(csv_text(), **roles).passed
    data = next_month(csv_text(), given=ReadOptions(ids=("region", "opened", LABELS[0])), **roles)
    assert {"region", "opened", LABELS[0]} <= data.passed.keys()
    assert "region" in data.table.index and data.known.any()


@pytest.mark.parametrize(("encoding", "separator"), [("cp1251", "~"), ("utf-8", ","), ("utf-16", "\t")])
def test_a_chosen_encoding_and_separator_serve_the_next_file(write, encoding, separator):
    first = write("city~y\nМосква~1\nКазань~0\nКазань~0\n", encoding="cp1251")
    data = load_dataset(first, labels=["y"], encoding="cp1251", separator="~")
    second = write(f"ref{separator}city\n1{separator}Москва\n", "next.csv", encoding)
    rows = read_for_model(second, data.read_options, data.table.columns, data.labels)
    assert contents(rows)["city"] == ["Москва"]


def one_column(values):
    return "v,y\n" + "".join(f"{value},{row % 2}\n" for row, value in enumerate(values.split(";")))


@pytest.mark.parametrize(
    ("learned", "new", "outcome"),
    [
        ("15%;20%", "0.5;15", "line 3, column 'v': the model learned this column from percentages"),
        ("15;20", "15%", "from numbers without %"),
        ("15 kg;20 kg", "15 g", "in 'kg', not in 'g'"),
        ("15%;20%", "15%;20%;30", "line 4, column 'v': '30' lacks the %"),
        ("15%;20%", "0.15;?", [0.15, None]),
        ("15%;20%", "150%;2%;0", [1.5, 0.02, 0]),
        ("2 days;3 days", "1 Day", [1]),
        ("15 kg;20 kg", "15", [15]),
    ],
)
def test_numbers_on_another_scale_are_refused(next_month, learned, new, outcome):
    def read():
        return cells(next_month(one_column(new), training=one_column(learned), labels=["y"]).table, "v")

    if isinstance(outcome, list):
        assert read() == outcome
    else:
        with pytest.raises(InputError, match=outcome):
            read()


def test_a_code_is_known_without_its_leading_zero(next_month):
    data = next_month(one_column("1234;20095"), training=one_column("01234;20095"), labels=["y"])
    assert cells(data.table, "v") == ["01234", "20095"]


@pytest.mark.parametrize(
    ("column", "unit", "written", "read"),
    [
        (Column("jobs created", "date"), None, ["12000", "45322"], ["1932-11-07", "2024-01-31"]),
        (Column("budget"), "million", ["1.2 million", "3 million", "900"], [1.2, 3, 900]),
        (Column("budget"), "$m", ["$5m"], [5]),
        (Column("budget"), None, ["1.2 million"], [1_200_000]),
    ],
)
def test_a_column_is_read_as_the_model_recorded_it(write, column, unit, written, read):
    options = ReadOptions(labels=("y",), kinds={column.name: column.kind}, units={column.name: unit} if unit else {})
    path = write(f"{column.name},y\n" + "".join(f"{text},1\n" for text in written))
    assert cells(read_for_model(path, options, [column], ["y"]).table, column.name) == read
    assert cells(load.read(path, options).table, column.name) == read  # as for a project


def test_a_saved_encoding_that_this_system_lacks(write):
    path = write(csv_text())
    data = load_dataset(path, labels=LABELS)
    options = replace(data.read_options, encoding="of another system")
    assert contents(read_for_model(path, options, data.table.columns, data.labels)) == contents(data)
