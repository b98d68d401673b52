import pytest

from mlrule_gui.data.load import preview, read
from mlrule_gui.data.read_options import ReadOptions
from tests.data.files import ROWS, TICKETS, contents, csv_text


def test_the_guesses_are_shown_and_the_proposal_loads(write):
    path = write("Tickets\n" + csv_text(separator=";"))
    shown = preview(path)
    assert (shown.read_options.separator, shown.read_options.header_row, shown.read_options.decimal) == (";", 2, ".")
    assert (shown.problem, shown.read_options.label_columns, shown.rows) == (None, (), list(map(tuple, ROWS)))
    assert [(kind, role) for _, kind, role in preview(path, shown.proposal).columns] == [
        ("nominal", "id"),
        ("date", "feature"),
        ("nominal", "feature"),
        ("numeric", "feature"),
        ("numeric", "label"),
        ("numeric", "label"),
    ]
    assert contents(read(path, shown.proposal)) == TICKETS


def test_the_proposal_takes_tags_then_a_run_of_yes_no_columns_then_a_class(write):
    assert preview(write("m,v,kinds\n1,2,a;b\n0,3,a\n1,4,b\n")).proposal.tags == "kinds"
    assert preview(write("m,v,a,b\n1,2,x,\n0,3,,x\n")).proposal.labels == ("a", "b")
    assert preview(write("v,c\n1.5,red\n2.5,blue\n3.5,red\n")).proposal.target == "c"


def test_a_problem_is_told_beside_what_could_be_read(write):
    path = write("v,d,y\n1,01/02/2024,1\n")
    shown = preview(path, ReadOptions(labels=("y",)))
    assert "day_first" in shown.problem
    assert (shown.columns[1], shown.rows) == (("d", "date", "feature"), [("1", "01/02/2024", "1")])
    assert preview(path, ReadOptions(labels=("y",), day_first=True)).problem is None
    assert preview(path, ReadOptions(labels=("y",), ignore=("d",))).problem is None
    wrong = preview(path, ReadOptions(labels=("z",), day_first=True))
    assert "no column 'z'" in wrong.problem
    assert len(wrong.rows) == 1


def test_only_the_top_of_the_file_is_read(write):
    shown = preview(write("v,y\n" + "1,0\n" * 5000 + "cut off"))
    assert (shown.problem, len(shown.rows)) == (None, 50)


def test_a_last_yes_no_column_or_a_telling_name_beats_a_short_run(write):
    assert preview(write("a,b,c,v,left\n1,0,1,2.5,No\n0,1,0,3.5,Yes\n")).proposal.labels == ("left",)
    assert preview(write("a,b,class,v\n1,0,red,2.5\n0,1,blue,3.5\n1,1,red,4.5\n")).proposal.target == "class"


@pytest.mark.parametrize("customer", [lambda row: row % 2000, lambda row: row // 100], ids=["spread", "sorted"])
def test_a_group_that_shows_only_past_the_first_rows(write, customer):
    path = write("customer id,v,y\n" + "".join(f"{7 * customer(row)},{row % 7},{row % 2}\n" for row in range(6000)))
    assert read(path, ReadOptions(labels=("y",))).examples.splitter.method.groups == ("customer id",)
    assert preview(path, ReadOptions(labels=("y",))).columns[0].role == "group"
