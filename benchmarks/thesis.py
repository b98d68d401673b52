"""The experiment of Rapp's thesis: its variants on its five sets, with its eight measures and its model statistics.

python -m benchmarks.thesis [SET...] > results.csv

Every variant goes to standard output as CSV. The main rows go to standard error, beside the printed ones.
"""

import csv
import sys
from collections.abc import Iterator
from itertools import product

from joblib import Parallel, delayed

from benchmarks.common import THESIS_SETS, load
from mlrule_gui.engine.analysis.structure import statistics
from mlrule_gui.engine.evaluation.measures import evaluate
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.settings import AVERAGINGS, BinaryRelevanceSettings, GrowthSettings, SeCoSettings
from mlrule_gui.engine.table import Examples

MEASURES = ("subset_accuracy", "precision", "recall", "f1", "micro_precision", "micro_recall", "micro_f1")

PRINTED = {
    "emotions": (
        "72.94 / 18.81 / 56.84",
        "48; 73.27 / 19.31 / 57.14",
        "115; 71.62 / 14.36 / 56.23",
        "61; 72.52 / 21.29 / 56.70",
    ),
    "birds": ("93.91 / 41.49 / –", "81; 94.02 / 39.32 / –", "149; 93.48 / 39.94 / –", "136; 93.87 / 43.03 / –"),
    "genbase": (
        "99.91 / 97.99 / 98.97",
        "54; 99.89 / 96.98 / 98.77",
        "32; 99.85 / 96.98 / 98.35",
        "56; 99.87 / 96.98 / 98.56",
    ),
    "medical": (
        "98.60 / 55.81 / 74.75",
        "116; 98.79 / 62.79 / 77.92",
        "101; 98.45 / 53.80 / 72.25",
        "164; 98.63 / 59.84 / 76.05",
    ),
    "scene": ("83.04 / – / 53.92", "56; 86.55 / – / 58.92", "149; 84.11 / – / 57.62", "55; 85.49 / 40.22 / 56.09"),
}
"""Rapp 2016, Tables 12-16 and 22-26, for `MAIN`: rules; Hamming / subset accuracy / micro-F1. – is not legible."""

MAIN = ("BR", "Single± stop", "Multi+ stop", "Multi± stop")


def variants() -> Iterator[tuple[str, GrowthSettings]]:
    for heuristic in ("f-measure", "hamming", "precision", "subset"):
        if heuristic != "subset":
            yield "BR", BinaryRelevanceSettings(heuristic=heuristic)
        for (sign, targets), stop in product((("+", "present"), ("±", "both")), (True, False)):
            shared = {"heuristic": heuristic, "targets": targets, "stopping_rules": stop, "min_remaining": 0.1}
            suffix = sign + " stop" * stop
            if heuristic != "subset":
                yield f"Single{suffix}", SeCoSettings(**shared, heads="single")
            averagings = ["example"] if heuristic == "subset" else AVERAGINGS
            for averaging, evaluation in product(averagings, ("dependent", "independent")):
                yield f"Multi{suffix}", SeCoSettings(**shared, averaging=averaging, evaluation=evaluation)


def result(name: str, variant: str, settings: GrowthSettings, train: Examples, test: Examples) -> dict:
    model = fit(train, settings, Control())
    scores = evaluate(test.truth, model.predict(test.table))
    scores = {"hamming_accuracy": 1 - scores["hamming_loss"], **{key: scores[key] for key in MEASURES}}
    scoring = {key: getattr(settings, key) if "Multi" in variant else "" for key in ("averaging", "evaluation")}
    return (
        {"set": name, "variant": variant, "heuristic": settings.heuristic, **scoring}
        | {key: f"{100 * value:.2f}" for key, value in scores.items()}
        | {key: round(value, 2) for key, value in statistics(model)._asdict().items() if key != "keywords"}
    )


def main(names: list[str]) -> None:
    sets = {name: [load(name, part, ids=[]).examples for part in ("train", "test")] for name in names}
    jobs = (delayed(result)(name, *variant, *sets[name]) for name in names for variant in variants())
    rows = Parallel(n_jobs=-1, prefer="threads")(jobs)
    writer = csv.DictWriter(sys.stdout, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    print("| Set | Variant | Ours | Printed |\n|---|---|---|---|", file=sys.stderr)
    for name in names:
        for variant, printed in zip(MAIN, PRINTED[name], strict=True):
            row = next(row for row in rows if (row["set"], row["variant"]) == (name, variant))  # F, micro, dependent
            ours = "{rules}; {hamming_accuracy} / {subset_accuracy} / {micro_f1}".format(**row)
            print(f"| {name} | {variant} | {ours} | {printed} |", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:] or list(THESIS_SETS))
