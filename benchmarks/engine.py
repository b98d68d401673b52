"""The separate-and-conquer engine beside mlrl-seco: 50 single-label rules, one thread each, warm, on the same arrays.

python -m benchmarks.engine [SET...]
"""

import sys
from functools import partial
from statistics import geometric_mean

import numpy as np
from mlrl.seco.learners import SeCoClassifier as Peer
from scipy import sparse

from benchmarks.common import ONE_THREAD, load, seconds
from mlrule_gui import SeCoClassifier

SETS = ("emotions", "birds", "medical", "scene", "yeast", "enron", "corel5k", "bibtex")
OURS = partial(SeCoClassifier, targets="present", heads="single", stopping_rules=False, min_remaining=0, max_rules=50)
THEIRS = partial(Peer, heuristic="f-measure{beta=0.5}", rule_pruning="none", instance_sampling="none", max_rules=51)


def arrays(name: str, part: str) -> tuple[np.ndarray | sparse.csr_matrix, np.ndarray]:
    examples = load(name, part).examples
    matrix = examples.table.matrix
    return (sparse.csr_matrix(matrix) if examples.table.is_sparse else matrix), examples.truth


def micro_f1(model: SeCoClassifier, X: np.ndarray, Y: np.ndarray) -> float:
    predicted = sparse.csr_matrix(model.predict(X)).toarray()
    return 200 * (predicted & Y).sum() / (predicted.sum() + Y.sum())


def side_by_side(names: list[str]) -> None:
    print("| Set | mlrl-seco | Ours | Ratio | Test micro-F1, theirs / ours |\n|---|--:|--:|--:|--:|")
    ratios, peer_times = [], {}
    for name in names:
        train, test = arrays(name, "train"), arrays(name, "test")
        ours, theirs = OURS(n_jobs=1).fit(*train), THEIRS(**ONE_THREAD).fit(*train)
        own, peer_times[name] = (seconds(partial(model.fit, *train), repeats=5) for model in (ours, theirs))
        ratios.append(peer_times[name] / own)
        scores = " / ".join(f"{micro_f1(model, *test):.1f}" for model in (theirs, ours))
        print(f"| {name} | {peer_times[name] * 1000:,.0f} ms | {own * 1000:.1f} ms | {ratios[-1]:.0f}× | {scores} |")
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}×, least {min(ratios):.1f}×.")
    if "scene" in names:
        train = arrays("scene", "train")
        share = seconds(partial(SeCoClassifier(n_jobs=1).fit, *train)) / peer_times["scene"]
        print(f"The default settings learn scene's whole list in {share:.2f} of that mlrl-seco time.")


def two_threads() -> None:
    print("\n| Fit | One thread | Two threads | Gain |\n|---|--:|--:|--:|")
    for name, model in (
        ("yeast", SeCoClassifier()),
        ("scene", SeCoClassifier(evaluation="independent", targets="present")),
        ("bibtex", SeCoClassifier(max_rules=200)),
        ("bibtex", SeCoClassifier(heads="single", max_rules=1000)),
    ):
        train, what = arrays(name, "train"), repr(model)
        one, two = (seconds(partial(model.set_params(n_jobs=jobs).fit, *train)) for jobs in (1, 2))
        print(f"| {name}, `{what}` | {one:.2f} s | {two:.2f} s | {one / two:.2f}× |")


if __name__ == "__main__":
    side_by_side(sys.argv[1:] or list(SETS))
    if not sys.argv[1:]:
        two_threads()
