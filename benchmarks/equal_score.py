"""The time that our learners and mlrl-seco need to reach the same test micro-F1: one thread each, and warm.

python -m benchmarks.equal_score [SET...]

Each setting is fitted with at most 2, 4, 8, ... rules, until its list ends by itself or a fit takes over `BUDGET`
seconds. A tool's time for a score is that of its quickest fit that reaches it. The targets are shares of the lower of
two tools' best scores, so both reach them. The last column asks for the higher one, which only one of them reaches.
"""

import math
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from statistics import geometric_mean
from typing import Any, NamedTuple

from mlrl.seco.learners import SeCoClassifier as MlrlClassifier
from scipy import sparse

from benchmarks.common import ONE_THREAD, seconds
from benchmarks.engine import SETS, arrays, micro_f1
from mlrule_gui import RuleListClassifier, SeCoClassifier

BUDGET = 3
SHARES = (0.8, 0.9, 1.0)
PEER = "mlrl-seco"


def peer(max_rules: int, **settings: str) -> MlrlClassifier:
    """It counts its default rule."""
    return MlrlClassifier(max_rules=max_rules + 1, **ONE_THREAD, **settings)


UNPRUNED, BY_F1 = {"rule_pruning": "none", "instance_sampling": "none"}, {"heuristic": "f-measure{beta=1.0}"}
TOOLS: dict[str, list[Callable]] = {  # each covering learner has its defaults, and three simple settings
    PEER: [
        peer,
        partial(peer, **BY_F1),
        partial(peer, heuristic="f-measure{beta=0.5}", **UNPRUNED),
        partial(peer, **BY_F1, **UNPRUNED),
    ],
    "SeCoClassifier": [
        SeCoClassifier,
        partial(SeCoClassifier, targets="present"),
        partial(SeCoClassifier, heads="single"),
        partial(SeCoClassifier, heads="single", targets="present", beta=1.0),
    ],
    "RuleListClassifier": [RuleListClassifier],
}


class Fit(NamedTuple):
    seconds: float
    score: float
    cut_short: bool  # by the budget: a longer list might score higher


def ladder(make: Callable, train: tuple, test: tuple) -> Iterator[Fit]:
    for limit in (2**step for step in count(1)):
        model = make(max_rules=limit)
        if not isinstance(model, MlrlClassifier):
            model.set_params(n_jobs=1)
        start = time.perf_counter()
        model.fit(*train)
        taken = time.perf_counter() - start
        if taken < 0.1 or limit == 2:  # the first fit may load kernels
            taken = min(taken, seconds(partial(model.fit, *train), repeats=2))
        rules = model.model_.get_num_used_rules() - 1 if isinstance(model, MlrlClassifier) else len(model.rules_)
        yield Fit(taken, micro_f1(model, *test), taken > BUDGET and rules >= limit)
        if taken > BUDGET or rules < limit:
            return


def inputs(name: str) -> tuple[tuple, tuple]:
    """The training and the test arrays, sparse if under a fifth of the training cells are set."""
    (known, truth), (new, new_truth) = arrays(name, "train"), arrays(name, "test")
    known, new = sparse.csr_matrix(known), sparse.csr_matrix(new)
    if 5 * known.count_nonzero() >= math.prod(known.shape):
        known, new = known.toarray(order="F"), new.toarray()
    return (known, truth), (new, new_truth)


def time_to(score: float, fits: list[Fit]) -> float:
    return min((fit.seconds for fit in fits if fit.score >= score), default=math.inf)


def compare(ours: str, fits: dict[str, dict[str, list[Fit]]]) -> None:
    def times(score: float, *tools: Any) -> str:
        return " / ".join("never" if (taken := time_to(score, own)) == math.inf else f"{taken:.3f}" for own in tools)

    print(f"\n{PEER} / {ours}, in seconds. +: the budget cut its best list short, so it might go higher.\n")
    print(f"| Set | Best micro-F1 | {' | '.join(f'{share:.0%} of the lower' for share in SHARES)} | The higher |")
    print(f"|---|{'--:|' * (len(SHARES) + 2)}")
    ratios: dict[float, list[float]] = {share: [] for share in SHARES}
    for name, by_tool in fits.items():
        pair = by_tool[PEER], by_tool[ours]
        bests = [max(own, key=lambda fit: fit.score) for own in pair]
        lower, higher = sorted(best.score for best in bests)
        cells = [" / ".join(f"{best.score:.1f}{'+' * best.cut_short}" for best in bests)]
        for share in SHARES:
            ratios[share].append(time_to(share * lower, pair[0]) / time_to(share * lower, pair[1]))
            cells.append(f"{times(share * lower, *pair)} = {ratios[share][-1]:.1f}×")
        print(f"| {name} | {' | '.join(cells)} | {times(higher, *pair)} |")
    print(f"| Geometric mean | | {' | '.join(f'{geometric_mean(own):.1f}×' for own in ratios.values())} | |")


def main(names: list[str]) -> None:
    fits = {}
    for name in names:
        data = inputs(name)
        fits[name] = {tool: [fit for make in own for fit in ladder(make, *data)] for tool, own in TOOLS.items()}
    for tool in TOOLS:
        if tool != PEER:
            compare(tool, fits)


if __name__ == "__main__":
    main(sys.argv[1:] or list(SETS))
