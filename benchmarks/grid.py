"""Every scoring setting on the thesis's five sets, with its θ of 0.1 and one thread. Prints the slowest per method.

python -m benchmarks.grid [SET...]
"""

import sys
import time
from collections import defaultdict
from itertools import product

from benchmarks.common import THESIS_SETS, load
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.scoring.heuristic import Method, heuristic_of
from mlrule_gui.engine.seco.settings import AVERAGINGS, HEURISTICS, SeCoSettings


def main(names: list[str]) -> None:
    fits = defaultdict(list)
    for name in names:
        examples = load(name, "train", ids=[]).examples
        fit(examples, SeCoSettings(max_rules=1), Control())
        for choice in product(HEURISTICS, AVERAGINGS, ("dependent", "independent"), ("both", "present")):
            chosen = dict(zip(("heuristic", "averaging", "evaluation", "targets"), choice, strict=True))
            settings = SeCoSettings(**chosen, min_remaining=0.1)
            start = time.perf_counter()
            rules = fit(examples, settings, Control()).rules
            took, what = time.perf_counter() - start, f"{name}: {', '.join(choice)}"
            fits[Method(heuristic_of(settings).method)].append((took, what, sum(not rule.proven for rule in rules)))
            print(f"{took:6.2f} s {len(rules):4} rules  {what}", file=sys.stderr)
    print("| Exact method | Fits | Median | Slowest | Slowest fit | Unproven heads |\n|---|--:|--:|--:|---|--:|")
    for method, results in sorted(fits.items()):
        results.sort()
        median, (slowest, what, _), unproven = results[len(results) // 2][0], results[-1], sum(r[2] for r in results)
        print(f"| {method.name.lower()} | {len(results)} | {median:.2f} s | {slowest:.2f} s | {what} | {unproven} |")


if __name__ == "__main__":
    main(sys.argv[1:] or list(THESIS_SETS))
