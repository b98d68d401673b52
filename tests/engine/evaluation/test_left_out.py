from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.evaluation.left_out import left_out
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.engine.table import Column

SPECS = {"Ours": CompactSettings(), "SeCo": SeCoSettings(), "Tree": "tree", "SVM": "svm", "None": "trivial"}
TEXT, A, B = Column("text", "words"), Column("a"), Column("b")


def test_only_what_the_columns_offer_is_named():
    assert left_out(SPECS, [A, Column("opened", "date")], [B]) == ""
    assert left_out(SPECS, [A, B]) == "Left out by SeCo, Tree, SVM: formulas such as a ratio of two columns."
    keywords = "sets of keywords, and all but the 2,000 most telling keywords."
    assert left_out(SPECS, [TEXT, A]) == f"Left out by SeCo, Tree: {keywords}"
    assert left_out(SPECS, [TEXT], [A, B]).endswith(
        f"{keywords} Left out by SVM: formulas such as a ratio of two columns."
    )
