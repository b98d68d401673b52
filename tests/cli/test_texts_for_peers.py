from pathlib import Path


def test_on_text_an_svm_joins_and_what_is_left_out_is_said(mlrule):
    wishes = ("a refund", "some news", "my refund", "help")
    lines = [f"order {n} is late and I want {wishes[n % 4]} please,{1 - n % 2}" for n in range(80)]
    Path("texts.csv").write_text("\n".join(["text,money", *lines]))
    printed = mlrule("compare texts.csv --labels money --folds 2 --jobs 1").out
    assert "\nsvm " in printed and "Left out by neural, tree, forest, logistic: sets of keywords" in printed
    printed = mlrule("learn texts.csv --labels money --learner br -o rules.json").out
    assert (
        "IF text mentions refund THEN money" in printed and "Left out by Binary relevance: sets of keywords" in printed
    )
    mlrule("learn texts.csv --labels money --learner neural -o net.json")
    Path("new.csv").write_text("id,text\n1,I want a REFUND now\n2,is there some news?")
    assert [line.split(",")[-1] for line in mlrule("predict net.json new.csv").out.splitlines()] == ["money", "1", "0"]
