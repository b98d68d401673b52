"""On odd tables, every command works or names a fault in its input, and an exported list predicts as its model does."""

import csv
import random
from pathlib import Path

import pytest

from mlrule_gui.cli import main
from mlrule_gui.export.formats import DIALECT_TITLES
from tests.fuzzing import DEPTH
from tests.lists import HOSTILE, HOSTILE_ITEMS, HOSTILE_WORDS, WORDS

COLUMNS = {
    "numeric": lambda rng: f"{rng.gauss(0, 1):.3f}",
    "extreme": lambda rng: rng.choice(["1e308", "-1e308", "5e-324", "0", "inf", "1", str(2**53 + 1)]),
    "count": lambda rng: str(rng.randrange(4)),
    "constant": lambda rng: "1",
    "empty": lambda rng: "",
    "money": lambda rng: f"${rng.randrange(3000):,}",
    "nominal": lambda rng: rng.choice(HOSTILE[:12]),
    "answer": lambda rng: rng.choice(["yes", "no", "Yes"]),
    "customer id": lambda rng: f"C{rng.randrange(12)}",
    "date": lambda rng: f"2024-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
    "moment": lambda rng: f"{rng.choice([1700, 1969, 2024, 9999])}-12-31 {rng.randrange(24):02}:59:59",
    "time": lambda rng: f"{rng.randrange(24):02}:{rng.choice(['00', '30', '59:59'])}",
    "duration": lambda rng: rng.choice([f"{rng.randrange(200)} min", f"{rng.randrange(9)} h 5 min", "2 days"]),
    "words": lambda rng: " ".join(rng.choices(WORDS + HOSTILE_WORDS, k=rng.randrange(12))),
    "list": lambda rng: "; ".join(rng.sample(HOSTILE_ITEMS, rng.randrange(4))),
}
WEIGHTS = [["1", "2", "30"], ["0", "0", "1"], ["0.001", "0.5", "2.25"], ["1", "1e9"], ["1", "1e-300"], ["1", "", "-1"]]
SETTINGS = [
    "", "", "", "--miss-cost 0.001", "--miss-cost 1000000", "--miss-cost 7", "--max-flagged 0", "--max-flagged 10%",
    "--max-flagged 1", "--miss-cost 5 --max-flagged 0.3", "--max-rules 1", "--max-conditions 1", "--min-coverage 25",
    "--optimize subset", "--optimize macro-f1", "--learner seco", "--learner br", "--learner powerset",
]  # fmt: skip
FOUND_FAULTS = (18, 25, 115, 221, 241)
"""Seeds with huge numbers, tiny weights, or nothing to learn."""


def write_tables(rng):
    """Two files with the same columns, whose labels follow the order of some column's cells. Returns their roles."""
    kinds = rng.choices([*COLUMNS], k=rng.randint(1, 6))
    odd_names = rng.sample(HOSTILE, len(kinds))
    names = [rng.choice([f"{kind} {place}", odd_names[place]]) for place, kind in enumerate(kinds)]
    labels = ["a", "not b", "c, d"][: rng.choice([1, 1, 2, 3])]
    role = rng.choice(["labels", "labels", "tags", "target"])
    weights, empty, noise = rng.choice(WEIGHTS), rng.choice([0, 0, 0.1, 0.7]), rng.choice([0, 0.1, 0.5])
    causes = [(place, COLUMNS[kinds[place]](rng)) for place in rng.choices(range(len(kinds)), k=len(labels))]
    for file in ("old.csv", "new.csv"):
        rows = [[*names, "w", *(labels if role == "labels" else ["y"])]]
        for _ in range(rng.choice([1, 2, 5, 30, 30, 150, 150, 150, 400, 400])):
            cells = [COLUMNS[kind](rng) * (rng.random() >= empty) for kind in kinds]
            truth = [(cells[place] > bound) != (rng.random() < noise) for place, bound in causes]
            tags = ";".join(label for label, holds in zip(labels, truth, strict=True) if holds)
            answers = {"labels": map(int, truth), "tags": [tags], "target": [tags or "none"]}[role]
            rows.append([*cells, rng.choice(weights), *answers])
        with Path(file).open("w", newline="", encoding="utf-8") as opened:
            csv.writer(opened).writerows(rows)
        causes[0] = (causes[0][0], COLUMNS[kinds[causes[0][0]]](rng))
    roles = [f"--{role}", ",".join(f'"{label}"' for label in labels) if role == "labels" else "y"]
    roles += [rng.choice(["--weight", "--ignore"]), "w"]
    for name, kind in zip(names, kinds, strict=True):
        if kind in ("words", "list", "time", "duration") and rng.random() < 0.5:
            roles += [f"--kind={name}={kind}"]
    return roles + rng.choice([[], [], [], [f"--group={rng.choice(names)}"], [f"--time={rng.choice(names)}"]]), names


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", sorted({*range(8 * DEPTH), *FOUND_FAULTS}))
def test_learn_export_import_check_and_update(seed, tmp_path, monkeypatch, capsys):
    def works(line, *more, may_refuse=False):
        with pytest.raises(SystemExit) as ended:
            main([*line.split(), *more])
        error = capsys.readouterr().err
        assert ended.value.code == 0 or (may_refuse and ended.value.code == 2 and "Error: " in error), (line, error)
        return ended.value.code == 0

    monkeypatch.chdir(tmp_path)
    rng = random.Random(seed)
    roles, names = write_tables(rng)
    settings = f"{rng.choice(SETTINGS)} {rng.choice(['', '--holdout 0.3'])}"
    if not works(f"learn old.csv -o model.json {settings}", *roles, may_refuse=True):
        return
    for format in ("python", "sql", "csv"):
        works(f"export model.json -f {format} --data old.csv")
    works(f"export model.json -f sql --dialect {rng.choice([*DIALECT_TITLES])}", may_refuse=True)
    works("export model.json -o rules.txt")
    works("import rules.txt --data old.csv -o imported.json", *roles)
    for model in ("model", "imported"):
        works(f"predict {model}.json old.csv -o {model}.csv")
    assert Path("model.csv").read_bytes() == Path("imported.csv").read_bytes()
    model, by = rng.choice(["model.json", "imported.json"]), f"--by={rng.choice(names)}"
    works(f"explain {model} old.csv --row 1 --why-not a", may_refuse=True)
    works(f"predict {model} new.csv --explain --scores {rng.choice(['', '--doubted', '--top 3'])}", may_refuse=True)
    if seed % 6 == 0:  # its plots are slow
        works(f"export {model} -f html --data new.csv", may_refuse=True)
    works(f"check {model} new.csv {rng.choice(['', '--json'])}", by, may_refuse=True)
    if works(f"update {model} new.csv -o updated.json {rng.choice(['', '--then old.csv'])}", may_refuse=True):
        works("check updated.json new.csv --json")
        works(f"learn new.csv --keep updated.json {settings}", may_refuse=True)
