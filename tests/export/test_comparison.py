import csv
import io
import shutil
import subprocess

import pytest

from mlrule_gui.engine.evaluation.catalogue import MEASURES
from mlrule_gui.export.comparison import folds_to_csv, summary_cells, to_csv, to_latex
from tests.comparisons import comparison_of

MERITS = {"=a_b & 5%": [0.5, 0.6, 0.7], "[x] $y^": [0.7, 0.81, 0.9], "broken": [None] * 3, "late": [0.1]}
COMPARISON = comparison_of("#1 {σ}", **MERITS)


def test_the_summary_has_exact_numbers_and_no_formulas():
    first, better, broken, late = csv.DictReader(io.StringIO(to_csv(COMPARISON)))
    assert first["learner"] == better["tested_against"] == "'=a_b & 5%"
    assert float(better["f1"]) == COMPARISON.standings()[1].means["f1"]
    assert float(better["f1_p"]) < 0.05 and first["f1_p"] == late["f1_sd"] == ""
    assert (broken["f1"], broken["failed_folds"], broken["error"]) == ("", "3", "It broke.")


def test_each_fit_has_a_line():
    lines = list(csv.DictReader(io.StringIO(folds_to_csv(COMPARISON))))
    assert len(lines) == 10
    assert [(line["fold"], line["f1"]) for line in lines[:2]] == [("1", "0.5"), ("2", "0.6")]


def test_cells_mark_a_significant_difference():
    assert summary_cells(COMPARISON.standings()[1], [MEASURES["f1"]]) == [
        "[x] $y^",
        "0.803 ± 0.100 ▲",
        "16",
        "100 conditions",
    ]
    assert summary_cells(COMPARISON.standings("[x] $y^")[0], [MEASURES["f1"]])[1].endswith("▼")


def test_latex_keeps_names_as_text_and_bolds_the_best():
    text = to_latex(COMPARISON, measures=["hamming_loss"])
    assert r"=a\_b \& 5\% & 0.400 $\pm$ 0.100 &" in text
    assert r"\textbf{0.197 $\pm$ 0.100}$^{+}$" in text and "late (1 of 3 folds)" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is absent")
def test_latex_compiles(tmp_path):
    (tmp_path / "t.tex").write_text(to_latex(COMPARISON, measures=list(MEASURES)), encoding="utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout[-800:]
