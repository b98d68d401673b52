import csv

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from mlrule_gui.engine.conditions import Category, Threshold
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import InputError
from mlrule_gui.export import predictions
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


def test_no_rows_give_a_header(rows, tmp_path):
    predictions.save_predictions(RUN, rows.take(np.arange(0)), tmp_path / "out.tsv", explain=True)
    assert (tmp_path / "out.tsv").read_text().count("\t") == 6


def test_refusals_write_nothing(rows, tmp_path, monkeypatch):
    monkeypatch.setattr(predictions, "EXCEL_ROWS", 2)
    for name, message in (("next month.csv", "is an input"), ("out.xls", "Use .csv"), ("out.xlsx", "A sheet holds")):
        with pytest.raises(InputError, match=message):
            predictions.save_predictions(RUN, rows, tmp_path / name)
    assert list(tmp_path.iterdir()) == [rows.path]
