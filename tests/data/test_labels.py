import pytest

from mlrule_gui import InputError, load_dataset
from tests.data.files import contents, label_rows


@pytest.mark.parametrize(
    ("rows", "read"),
    [
        ("1,0 0,1.0", ["10", "01"]),
        ("YES,no n,Y", ["10", "01"]),
        ("True,FALSE false,true", ["10", "01"]),
        ("1,-1 -1,1", ["10", "01"]),
        ("x, ,X ,", ["10", "01", "00"]),
        ("x, -, ?,", ["10", "00", None]),
        ("1, ,1 ,", ["10", "01", "00"]),
        ("x,0 ,1 x,", ["10", "01", None]),
        ("1,0 ,1 0,? NA,0 ,", ["10", None, None, None, None]),
        ("1,0 ,1", ["10", None]),
        (", ,", [None, None]),
    ],
)
def test_label_columns(write, rows, read):
    path = write("v,a,b\n" + "".join(f"5,{row}\n" for row in rows.split()))
    data = load_dataset(path, labels=["b", "A"])
    assert (data.labels, label_rows(data)) == (("a", "b"), read)
    assert len(data.examples) == sum(row is not None for row in read)


def test_minus_one_beside_zero_is_refused(write):
    with pytest.raises(InputError, match="line 4, column 'a': '-1'"):
        load_dataset(write("v,a\n5,1\n5,0\n5,-1\n"), labels="a")


@pytest.mark.parametrize("both", ["b;a", "a; b;a", "a|b", "a, b", "['a', 'b']", "A;b;"])
def test_tags(write, both):
    data = load_dataset(write(f'v,t\n1,a\n1,a\n2,"{both}"\n3,\n4,?\n'), tags="t")
    assert (data.labels, label_rows(data)) == (("a", "b"), ["10", "10", "11", "00", None])


def test_the_separator_of_tags_can_be_given(write):
    assert load_dataset(write('v,t\n1,"a,b c"\n'), tags="t", tag_separator=" ").labels == ("a,b", "c")


def test_a_class_column(write):
    data = load_dataset(write("v,t\n1,red\n2,NA\n3,\n4,red\n5,Red\n"), target="t")
    assert (data.labels, label_rows(data)) == (("NA", "red"), ["01", "10", None, "01", "01"])
    assert data.examples.exclusive


def test_shared_case(shared):
    assert contents(load_dataset(shared / "cases/na_is_a_value.csv", tags="tags")) == {
        "region": ["NA", "EU", "NA", None, "EU", "NA"],
        "orders": [3, 5, None, 4, 6, 2],
        "labels": ["101", "001", "100", "000", "011", "100"],
    }
