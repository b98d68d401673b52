"""Keyword rules beside TF-IDF and a linear SVM, from file to model on one thread; then a million messages.

python -m benchmarks.text [NAME ...]

A set is text/NAME-train.csv and text/NAME-test.csv, with the columns `text` and either `tags` or `class`.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA, in_fresh_process, seconds, show
from benchmarks.generated import write_messages
from benchmarks.scale import mlrule
from mlrule_gui import RuleListClassifier, load_dataset, load_model
from mlrule_gui.engine.conditions import TextTest

SETS = ("nlupp-banking", "goemotions", "banking77")


def read(path: Path) -> tuple[pd.Series, pd.Series | pd.DataFrame]:
    frame = pd.read_csv(path, keep_default_na=False)
    if "class" in frame:
        return frame["text"], frame["class"]
    return frame["text"], frame["tags"].str.get_dummies(";").drop(columns="", errors="ignore")


def fit_svm(path: Path) -> tuple[Pipeline, pd.Series | pd.DataFrame]:
    """On words and pairs, as the rules are. Tags are rare, so their classes are balanced."""
    texts, y = read(path)
    svm = LinearSVC() if y.ndim == 1 else OneVsRestClassifier(LinearSVC(class_weight="balanced"))
    return make_pipeline(TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True), svm).fit(texts, y), y


def fit_rules(path: Path, has_classes: bool) -> RuleListClassifier:
    return RuleListClassifier().fit(
        load_dataset(path, target="class") if has_classes else load_dataset(path, tags="tags")
    )


def compare(name: str) -> list[float]:
    training, test = (DATA / "text" / f"{name}-{part}.csv" for part in ("train", "test"))
    (svm, known), (texts, y) = fit_svm(training), read(test)
    y = y if y.ndim == 1 else y.reindex(columns=known.columns, fill_value=0)
    rules = fit_rules(training, y.ndim == 1)
    keywords = sum(len(test.values) for test in rules.model_.conditions() if isinstance(test, TextTest))
    scores = rules.evaluate(rules.read(test))["micro_f1"], f1_score(y, svm.predict(texts), average="micro")
    times = seconds(partial(fit_rules, training, y.ndim == 1)), seconds(partial(fit_svm, training))
    return [*100 * np.array(scores), len(rules.rules_), keywords, *times]


def million(folder: Path) -> None:
    in_fresh_process(write_messages, folder / "messages.csv", 1_000_000)
    took, peak = mlrule("learn", folder / "messages.csv", "--tags", "tags", "-o", folder / "model.json")
    print(f"\nA million messages: {took:.0f} s, {peak:,.0f} MB, {len(load_model(folder / 'model.json').rules_)} rules")


if __name__ == "__main__":
    titles = {"Micro-F1": 1, "SVM's": 1, "Rules": 0, "Keywords": 0, "Seconds": 2, "SVM's seconds": 2}
    with threadpool_limits(1):
        show("Set", titles, {name: compare(name) for name in sys.argv[1:] or SETS})
    if not sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            million(Path(scratch))
