import csv

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from mlrule_gui import load_dataset
from mlrule_gui.engine.conditions import Category, Mentions, Threshold
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import InputError
from mlrule_gui.export import predictions, table_writers
from tests.lists import run_of

RULES = (
    Rule((Threshold("size", ">", 5),), (LabelValue("=big", 1),)),
    Rule((Category("plan", ("pro",)),), (LabelValue("paid", 1),), stops=True),
)
RUN = run_of(DecisionList((Column("size"), Column("plan", "nominal", ("free", "pro"))), ("=big", "paid"), RULES))


@pytest.fixture
def rows(tmp_path):
    path = tmp_path / "next month.csv"
    path.write_text('plan,ref,size,deciding rules\npro,007,9,"two\nlines"\ngold,=1+1,9,<r>&</r>\nfree,-5,1,@x\n')
    return predictions.read_rows(RUN, path)


def test_csv_has_the_ids_then_the_labels_and_no_formula(rows, tmp_path):
    predictions.save_predictions(RUN, rows, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["ref", "deciding rules", "'=big", "paid"],
            ["007", "two\nlines", "1", "1"],
            ["'=1+1", "<r>&</r>", "1", "0"],
            ["-5", "'@x", "0", "0"],
        ]
    assert rows.unseen == {"plan": 1}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_excel_keeps_text_as_text_and_names_the_deciding_rules(rows, tmp_path):
    predictions.save_predictions(RUN, rows, tmp_path / "out.xlsx", explain=True)
    assert CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0).to_python() == [
        ["ref", "deciding rules", "=big", "paid", "predicted labels", "deciding rules (2)", "stopped by rule"],
        ["007", "two\nlines", 1, 1, "=big; paid", "=big: rule 1; paid: rule 2", "2"],
        ["=1+1", "<r>&</r>", 1, 0, "=big", "=big: rule 1", ""],
        ["-5", "@x", 0, 0, "", "", ""],
    ]


def test_texts_are_passed_through_and_the_reasons_name_the_keywords(tmp_path):
    body = Mentions("text", ("refund*", "money back", "repay")), Mentions("text", ("not",), negated=True)
    run = run_of(DecisionList((Column("text", "words"),), ("refund",), (Rule(body, (LabelValue("refund", 1),)),)))
    (path := tmp_path / "new.csv").write_text("text\n=Money back! Refunds?\nnot a refund\nRepay me\n")
    predictions.save_predictions(run, predictions.read_rows(run, path), tmp_path / "out.csv", explain=True)
    with (tmp_path / "out.csv").open(newline="") as file:
        assert [(row["text"], row["deciding rules"]) for row in csv.DictReader(file)] == [
            ("'=Money back! Refunds?", 'refund: rule 1 (refund*, "money back")'),
            ("not a refund", ""),
            ("Repay me", "refund: rule 1 (repay)"),
        ]


def test_no_rows_give_a_header(rows, tmp_path):
    predictions.save_predictions(RUN, rows.take(np.arange(0)), tmp_path / "out.tsv", explain=True)
    assert (tmp_path / "out.tsv").read_text().count("\t") == 6


def test_refusals_write_nothing(rows, tmp_path, monkeypatch):
    monkeypatch.setattr(table_writers, "EXCEL_ROWS", 2)
    for name, message in (("next month.csv", "is an input"), ("out.xls", "Use .csv"), ("out.xlsx", "A sheet holds")):
        with pytest.raises(InputError, match=message):
            predictions.save_predictions(RUN, rows, tmp_path / name)
    assert list(tmp_path.iterdir()) == [rows.path]


@pytest.fixture
def labelled(tmp_path):
    path = tmp_path / "labelled.csv"
    path.write_text("true paid,plan,size,paid,=big\nŁódź,pro,9,,\n東京,pro,1,0,1\n", encoding="utf-8")
    return predictions.read_rows(RUN, path)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_true_labels_come_last_and_are_blank_where_unknown(labelled, tmp_path, monkeypatch):
    monkeypatch.setattr(predictions, "BLOCK_ROWS", 1)
    for name in ("out.csv", "out.xlsx"):
        predictions.save_predictions(RUN, labelled, tmp_path / name)
    assert (tmp_path / "out.csv").read_text(encoding="utf-8").splitlines() == [
        "true paid,'=big,paid,true =big,true paid (2)",
        "Łódź,1,1,,",
        "東京,0,1,1,0",
    ]
    _, *cells = CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0).to_python()
    assert cells == [["Łódź", 1, 1, "", ""], ["東京", 0, 1, 1, 0]]


def test_a_file_for_excel_has_a_byte_order_mark_and_can_be_read_again(labelled, tmp_path):
    predictions.save_predictions(RUN, labelled, tmp_path / "out.csv", byte_order_mark=True)
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbftrue paid,")
    again = load_dataset(tmp_path / "out.csv", labels=["true paid (2)"], ids=["true paid"])
    assert again.passed["true paid"].tolist() == ["Łódź", "東京"] and again.known.tolist() == [False, True]
