"""Large made-up files. Each label follows a few features, with noise."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.common import LABELS


def write_csv(path: Path, rows: int) -> None:
    """An id, 50 features (floats, whole numbers, categories and a date, some with gaps) and 20 labels."""
    rng = np.random.default_rng(0)
    columns, ranks = {"id": pa.array(np.arange(rows))}, rng.random((49, rows), dtype=np.float32)
    for number, rank in enumerate(ranks):
        if number % 5 == 2:
            values = (rank * 1000).astype(int)
        elif number % 5 == 3:
            values = np.array([f"kind {code}" for code in range(12)])[(rank * 12).astype(int)]
        else:
            values = np.log((rank.astype(float) + 1e-6) / (1 - rank + 1e-6)).round(4 if number % 5 < 2 else 2)
        columns[f"x{number}"] = pa.array(values, mask=rng.random(rows) < 0.03 if number % 3 == 0 else None)
    columns["day"] = pa.array(np.datetime64("2020-01-01") + rng.integers(1500, size=rows))
    for label in LABELS:
        a, b, c, d = ranks[rng.choice(len(ranks), size=4, replace=False)]
        truth = ((a > 0.6) & (b < 0.5)) | (c + d > 1.7)
        columns[label] = pa.array((truth ^ (rng.random(rows) < 0.03)).astype(np.int8))
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))


def numeric_table(rows: int, features: int, labels: int) -> tuple[np.ndarray, np.ndarray]:
    """Normal features. Each label needs two of them to be high, which holds for 1% to 10% of the rows, with noise."""
    rng = np.random.default_rng(0)
    X, cuts = rng.normal(size=(rows, features)).round(3), rng.uniform(0.5, 1.3, labels)
    first, second = rng.integers(features, size=(2, labels))
    truth = (X[:, first] > cuts) & (X[:, second] > cuts)
    return X, (truth ^ (rng.random(truth.shape) < 0.002)).astype(np.uint8)


def write_numeric_csv(path: Path, rows: int, features: int, labels: int) -> list[str]:
    """`numeric_table` as a file. Returns the labels' names."""
    X, Y = numeric_table(rows, features, labels)
    names = [f"label{number}" for number in range(labels)]
    csv.write_csv(pa.table([*X.T, *Y.T], [*(f"x{number}" for number in range(features)), *names]), path)
    return names


def write_rules(path: Path, rules: int, features: int, labels: int) -> None:
    """Random rules as text, for `write_numeric_csv`'s table. Each holds for a few rows in a thousand."""
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        for _ in range(rules):
            body = " AND ".join(f"x{j} > {rng.uniform(0.8, 1.6):.2f}" for j in rng.choice(features, 3, replace=False))
            file.write(f"IF {body} THEN label{rng.integers(labels)}\n")


def write_sparse_arff(path: Path, rows: int, features: int = 20_000, labels: int = 500) -> None:
    """Like word counts: about 60 features and 4 labels per row, some common and most rare. A label has three cues."""
    rng = np.random.default_rng(0)
    cues = rng.integers(features // 10, features, size=(labels, 3))
    with path.open("w", encoding="utf-8") as file:
        file.write(f"@relation 'sparse: -C -{labels}'\n")
        file.writelines(f"@attribute x{number} numeric\n" for number in range(features))
        file.writelines(f"@attribute y{number} {{0,1}}\n" for number in range(labels))
        file.write("@data\n")
        for _ in range(rows):
            own = np.unique((labels * rng.random(4) ** 3).astype(int))
            words = np.union1d((features * rng.random(55) ** 2).astype(int), cues[own][rng.random((len(own), 3)) < 0.5])
            entries = [f"{word} {count}" for word, count in zip(words, rng.geometric(0.6, len(words)), strict=True)]
            file.write("{" + ",".join([*entries, *(f"{features + label} 1" for label in own)]) + "}\n")


def write_messages(path: Path, rows: int) -> None:
    """About 13 of 50,000 made-up words each, by Zipf's law. Each of 30 tags follows 10 words, four times in five."""
    rng, syllables = np.random.default_rng(0), [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
    words = np.array(["".join(parts) for parts in rng.choice(syllables, (50_000, 3))], dtype=object)
    shares, tag_of = 1 / np.arange(2, len(words) + 2), np.full(len(words), -1)
    tag_of[rng.permutation(np.arange(40, 2_000))[:300]] = np.arange(300) % 30
    with path.open("w") as file:
        file.write("text,tags\n")
        for start in range(0, rows, 10_000):
            drawn = rng.choice(len(words), (min(10_000, rows - start), 20), p=shares / shares.sum())
            tags = np.where(rng.random(drawn.shape) < 0.8, tag_of[drawn], -1)
            for own, own_tags, length in zip(words[drawn], tags.tolist(), rng.integers(6, 21, len(drawn)), strict=True):
                names = ";".join(f"tag{tag}" for tag in sorted(set(own_tags[:length]) - {-1}))
                file.write(f"{' '.join(own[:length]).capitalize()}.,{names}\n")
