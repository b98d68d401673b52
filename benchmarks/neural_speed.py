"""Times one net against scikit-learn's MLPClassifier of the same size, and the choice of D against one net.

python -m benchmarks.neural_speed [--sets emotions yeast] [--repeats 3]

All fits use one thread, all rows, 40 hidden units and 100 epochs. Ours include encoding the table, but not compiling.
"""

import argparse
import warnings
from statistics import geometric_mean

from msgspec.structs import replace
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from benchmarks.common import seconds
from benchmarks.neural_paper import PRINTED, load_whole
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural.encoding import choose_inputs, encode_all
from mlrule_gui.engine.neural.settings import PAPER, NeuralSettings
from mlrule_gui.engine.table import Examples

HEADER = ("Set", "MLPClassifier (s)", "One net (s)", "Speed-up", "With D chosen (fits)", "As in the paper (fits)")


def times(examples: Examples, repeats: int) -> list[float]:
    """The cells after the set's name. MLPClassifier is given encoded float32 inputs, on which it is fastest."""
    control, default = Control(), NeuralSettings(epochs=100)
    inputs = encode_all(examples.table, choose_inputs(examples.table, control.flag, deviations=None), control.flag)
    peer = MLPClassifier((40,), activation="tanh", max_iter=100, n_iter_no_change=100, random_state=0)

    def ours(settings: NeuralSettings) -> float:
        return seconds(lambda: fit(examples, settings, control), repeats)

    fit(examples, replace(default, epochs=1), control)
    theirs, one = seconds(lambda: peer.fit(inputs, examples.truth), repeats), ours(replace(default, scaling=4.0))
    return [theirs, one, theirs / one, ours(default) / one, ours(PAPER) / ours(replace(PAPER, scaling=4.0))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sets", nargs="+", default=list(PRINTED))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    def show(name: str, cells: list[float]) -> None:
        print(f"| {name} | {' | '.join(f'{cell:.3g}' for cell in cells)} |", flush=True)

    print(f"| {' | '.join(HEADER)} |\n|:--|" + "--:|" * (len(HEADER) - 1))
    rows = []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for name in options.sets:
            rows.append(times(load_whole(name), options.repeats))
            show(name, rows[-1])
    show("Geometric mean", [geometric_mean(column) for column in zip(*rows, strict=True)])


if __name__ == "__main__":
    main()
