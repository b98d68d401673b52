import json
from pathlib import Path

import pandas as pd

from mlrule_gui import load_dataset
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.export.reproduce import Job, as_command, shortened
from tests.dependent_rows import counts, saved


def test_counts_score_as_their_rows_written_out(mlrule):
    table = counts()
    table.to_csv("counts.csv", index=False)
    table.loc[table.index.repeat(table["count"])].drop(columns="count").to_csv("rows.csv", index=False)
    mlrule("learn rows.csv --labels flag -o model.json")
    weighted, repeated = (
        mlrule(f"evaluate model.json {data}").out for data in ("counts.csv --weight count", "rows.csv")
    )
    assert weighted.startswith("Scores on 2,400 rows of counts.csv, weighted by 'count'.")
    assert weighted.splitlines()[1:] == repeated.splitlines()[1:]
    assert json.loads(mlrule("info counts.csv --labels flag --weight count --json").out)["labels"] == {"flag": 1200}


def test_a_model_keeps_its_weights_and_its_held_out_counts(mlrule):
    counts().to_csv("counts.csv", index=False)
    learned = mlrule("learn counts.csv --labels flag --weight count --holdout 0.25 -o model.json")
    assert "learned from 1,800 rows, weighted by 'count'" in learned.out and "48 rows count as 2,400" in learned.err
    caption = "600 held-out rows of counts.csv, weighted by 'count', drawn at random from the counts"
    assert caption in mlrule("evaluate model.json counts.csv --held-out").out
    assert "learned from 1,800 of them" in mlrule("evaluate model.json counts.csv").out
    mlrule("export model.json --data counts.csv -o report.html")
    assert caption in Path("report.html").read_text(encoding="utf-8").replace("&#39;", "'")
    mlrule("predict model.json counts.csv -o out.csv")
    assert pd.read_csv("out.csv")["count"].sum() == 2400


def test_learners_without_weights_say_so(mlrule):
    counts().to_csv("counts.csv", index=False)
    data = "counts.csv --labels flag --weight count"
    assert "cannot learn from weighted rows" in mlrule(f"learn {data} --learner seco", status=2).err
    compared = mlrule(f"compare {data} --learners tree,seco --folds 2 -j 1", status=1)
    assert "The rows are weighted." in compared.out and "cannot learn from weighted rows" in compared.err


def test_a_copied_command_keeps_the_weights(tmp_path):
    data = load_dataset(saved(counts(), tmp_path), labels=["flag"], weight="count")
    job = shortened(Job(data.path, data.read_options, CompactSettings()))
    assert "--labels flag --weight count --output" in as_command(job)
