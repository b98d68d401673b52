import json

import pytest
from msgspec.structs import replace

from mlrule_gui.engine.lab.examples import MatrixRow
from mlrule_gui.engine.lab.presets import PRESETS
from mlrule_gui.errors import InputError
from mlrule_gui.export.lab_file import load_examples, save_examples
from mlrule_gui.export.lab_table import example_from_table, table_text


def pasted(text):
    return example_from_table(text, "T", PRESETS["rain"].settings)


def test_examples_come_back_from_their_file(tmp_path):
    examples = (*PRESETS.values(), replace(PRESETS["rain"].with_state_flipped(3, 1), note="Schön <b>"))
    save_examples(examples, tmp_path / "a.mllab")
    assert load_examples(tmp_path / "a.mllab") == examples


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"labels": ["a", "a", "b"]}, "Two labels are named 'a'"),
        ({"labels": list("abcdefg")}, "1 to 6 labels"),
        ({"rows": []}, "1 to 12 rows"),
        ({"rows": [{"truth": "012", "covered": True}]}, "Row 1 needs a 0 or 1"),
        ({"rows": [{"truth": "011", "covered": True, "already_set": [3]}]}, "does not exist"),
        ({"settings": {"learner": "seco", "head_bias": 1.5}}, "does not use head_bias"),
        ({"title": " "}, "needs a title"),
        ({"colour": 1}, "unknown field"),
    ],
)
def test_a_damaged_file_names_its_fault(tmp_path, change, cause):
    save_examples([PRESETS["rain"]], path := tmp_path / "a.mllab")
    content = json.loads(path.read_text())
    content["examples"][0] |= change
    path.write_text(json.dumps(content))
    with pytest.raises(InputError, match=f"a.mllab is damaged.*{cause}"):
        load_examples(path)


def test_a_copied_matrix_pastes_as_it_was():
    for example in (*PRESETS.values(), PRESETS["rain"].with_state_flipped(3, 1)):
        again = pasted(table_text(example))
        assert (again.labels, again.rows) == (example.labels, example.rows)
    assert "'=SUM(A1)" in table_text(replace(PRESETS["rain"], labels=("=SUM(A1)", "b", "c")))


@pytest.mark.parametrize(
    ("text", "labels", "rows"),
    [
        ("1\t0\r\n0\t1\r\n", ("y1", "y2"), [("10", True, ""), ("01", True, "")]),
        ("1  0 1\n0 1 1", ("y1", "y2", "y3"), [("101", True, ""), ("011", True, "")]),
        ("sun hat;Covered\nTRUE;no\nFALSE;yes", ("sun hat",), [("1", False, ""), ("0", True, "")]),
        ('\t"a, b"\tc\nMon\tx\t\nTue\t\tx\n', ("a, b", "c"), [("10", True, "Mon"), ("01", True, "Tue")]),
        ("a\tb\nx\t\n\t\n\tx\n", ("a", "b"), [("10", True, ""), ("00", True, ""), ("01", True, "")]),
        ("Mon,1,0\nTue,0,0", ("y1", "y2"), [("10", True, "Mon"), ("00", True, "Tue")]),
        ("\ta\n1\t0\n2\t1\n3\t1", ("a",), [("0", True, "1"), ("1", True, "2"), ("1", True, "3")]),
    ],
)
def test_tables_as_people_copy_them(text, labels, rows):
    example = pasted(text)
    assert (example.labels, example.rows) == (labels, tuple(MatrixRow(*row) for row in rows))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no table on the clipboard"),
        ("Dear all, hello", "1 to 12 rows, and this has 0"),
        ("0\t2\t1\n1\t1\t1", "Row 1 has '2'"),
        ("a\tb\n1\t0\n7\t1\n0\t1", "Row 2 has '7'"),
        ("1\t0\n" * 13, "this has 13"),
        ("1 " * 7, "this has 7"),
        ("1\t0\n" * 10_000, "too much text"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_matrix_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        pasted(text)
