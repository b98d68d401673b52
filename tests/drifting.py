"""Made-up sources of rows in which one threshold can move."""

import numpy as np

from mlrule_gui.data.to_frames import features_frame
from mlrule_gui.engine.conditions import Category, Threshold
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column, Examples, Table

COLUMNS = (*(Column(name) for name in ("age", "debt", "size", "noise")), Column("plan", "nominal", tuple("abcde")))
LABELS = {"target": ("y",), "classes": ("p", "q", "r"), "labels": ("p", "q", "r")}


def true_list(kind, age=60):
    first, second, third = (LabelValue(label, 1) for label in (LABELS[kind] * 3)[:3])
    stops = kind == "classes"
    rules = [
        Rule((Threshold("age", ">", age), Threshold("debt", ">", 40)), (first,), stops),
        Rule((Category("plan", ("b",)), Threshold("size", "<=", 50)), (second,), stops),
        Rule((), (third,), stops) if stops else Rule((Threshold("size", ">", 90),), (third,)),
    ]
    return DecisionList(COLUMNS, LABELS[kind], tuple(rules), stops)


def drawn(truth, seed, rows=2000, noise=0.05):
    """Rows that the list labels. With the chance `noise`, a cell is flipped or a class is drawn anew."""
    rng = np.random.default_rng(seed)
    table = Table(COLUMNS, rng.integers(0, [100, 100, 100, 100, 5], (rows, 5)).astype(float))
    labels = truth.predict(table)
    if truth.exclusive:
        redrawn = rng.random(rows) < noise
        labels[redrawn] = np.eye(3, dtype=np.uint8)[rng.integers(3, size=redrawn.sum())]
    else:
        labels ^= rng.random(labels.shape) < noise
    return Examples(table, truth.labels, labels, truth.exclusive)


def oblique(seed, rows, age=60):
    """Label p follows two thresholds. Labels q and r follow slanted boundaries, which no rule fits exactly."""
    rng = np.random.default_rng(seed)
    values = rng.integers(0, [100, 100, 100, 100, 5], (rows, 5)).astype(float)
    ages, debt, size, _, plan = values.T
    truth = np.c_[(ages > age) & (debt > 40), size + 20 * plan > 140, debt + 15 * plan < 40]
    return Examples(Table(COLUMNS, values), LABELS["labels"], (truth ^ (rng.random(truth.shape) < 0.05)).view("u1"))


def write_rows(path, seed, age=60, keep=lambda frame: frame):
    """A CSV file with the label y."""
    rows = drawn(true_list("target", age), seed)
    keep(features_frame(rows.table).assign(y=rows.truth[:, 0])).to_csv(path, index=False)
