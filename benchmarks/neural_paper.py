"""Reproduces the TCART-M paper's ten-fold results, and sets the defaults beside them.

python -m benchmarks.neural_paper [--sets emotions yeast] [--repeats 1] [--jobs 1]

The exit status is 1 if TCART-Mg, or the defaults, fall short of the paper by more than the tolerance.
"""

import argparse
import sys

import numpy as np
from msgspec.structs import replace
from scipy import sparse

from benchmarks.common import load
from mlrule_gui.engine.evaluation.catalogue import MEASURES
from mlrule_gui.engine.evaluation.measures import evaluate
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural.settings import PAPER, NeuralSettings
from mlrule_gui.engine.splits.stratified import k_folds
from mlrule_gui.engine.table import Examples, Table

SHOWN = ("hamming_loss", "subset_accuracy", "micro_f1", "average_precision")
TOLERANCE = (0.015, 0.05, 0.03, 0.02)  # for one repeat of ten folds
PRINTED = {  # TCART-Mg, as Mańdziuk, Żychowski and Wang print it
    "emotions": (0.187, 0.331, 0.699, 0.818),
    "yeast": (0.198, 0.160, 0.644, 0.766),
    "scene": (0.090, 0.625, 0.750, 0.867),
    "enron": (0.047, 0.134, 0.580, 0.685),
    "medical": (0.020, 0.300, 0.495, 0.609),
}
MEDICAL_TOLERANCE = (*TOLERANCE[:3], 0.035)
NETS = {
    "BP-MLL": replace(PAPER, loss="bpmll"),
    "CART-M": replace(PAPER, loss="cart"),
    "TCART-Mg": PAPER,
    "Defaults": NeuralSettings(),
}


def load_whole(name: str) -> Examples:
    """The training and the test rows together, as in the paper."""
    train, test = (load(name, part).examples for part in ("train", "test"))
    parts = train.table.matrix, test.table.conform(train.table.columns).matrix
    matrix = sparse.vstack(parts, format="csr") if train.table.is_sparse else np.vstack(parts)
    assert train.labels == test.labels
    return Examples(Table(train.table.columns, matrix), train.labels, np.vstack([train.truth, test.truth]))


def one_fold(training: Examples, test: Examples, control: Control) -> dict[str, tuple[dict[str, float], float]]:
    """Per net, its measures and its D. TCART-Mi takes each measure from the net whose D suits that measure best."""

    def measures(net):
        return evaluate(test.truth, net.predict(test.table), net.scores(test.table), paper_macro=True)

    nets = {name: fit(training, settings, control) for name, settings in NETS.items()}
    results = {name: (measures(net), net.scaling or np.nan) for name, net in nets.items()}
    best = {key: nets["TCART-Mg"].search.best(key) for key in MEASURES}
    by_d = {d: measures(fit(training, replace(PAPER, scaling=d), control)) for d in set(best.values())}
    results["TCART-Mi"] = {key: by_d[d][key] for key, d in best.items()}, np.mean(list(best.values()))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sets", nargs="+", choices=PRINTED, default=list(PRINTED))
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()

    print(f"| Set | Net | {' | '.join(MEASURES[key].title for key in SHOWN)} | Mean D | Beats CART-M on |")
    print("|:--|:--|" + "--:|" * (len(SHOWN) + 2))
    misses, wins = [], []
    for name in options.sets:
        examples = load_whole(name)
        splits = k_folds(examples.truth, 10, seed=0, repeats=options.repeats)
        folds = [one_fold(examples.take(train), examples.take(test), Control(options.jobs)) for train, test in splits]
        means = {net: {key: np.mean([fold[net][0][key] for fold in folds]) for key in MEASURES} for net in folds[0]}
        for net in ("BP-MLL", "CART-M", "TCART-Mg", "TCART-Mi", "Defaults"):
            won = [key for key, m in MEASURES.items() if m.sign * means[net][key] > m.sign * means["CART-M"][key]]
            scaling = f"{np.mean([fold[net][1] for fold in folds]):.1f}".replace("nan", "")
            cells = [name, net, *(f"{means[net][key]:.3f}" for key in SHOWN), scaling]
            print(f"| {' | '.join(cells)} | {'' if net == 'CART-M' else f'{len(won)} of 16'} |")
            if net.startswith("TCART"):
                wins.append(f"{name}, {net} beats CART-M on: {', '.join(won) or 'nothing'}")
        print(f"| {name} | *TCART-Mg, printed* | {' | '.join(f'*{v:.3f}*' for v in PRINTED[name])} | | |", flush=True)
        tolerances = MEDICAL_TOLERANCE if name == "medical" else TOLERANCE
        for key, printed, tolerance in zip(SHOWN, PRINTED[name], tolerances, strict=True):
            short = [
                net for net in ("TCART-Mg", "Defaults") if MEASURES[key].sign * (printed - means[net][key]) > tolerance
            ]
            misses += [f"{name}, {net}: {key} is {means[net][key]:.3f}, and the paper has {printed}" for net in short]
    print("", *wins, "", *(misses or ["TCART-Mg and the defaults are within the tolerance, or better."]), sep="\n")
    sys.exit(bool(misses))


if __name__ == "__main__":
    main()
