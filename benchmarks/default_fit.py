"""The default learner's fit beside mlrl-seco's default and beside boosting: warm, one thread each, the best of three.

python -m benchmarks.default_fit
"""

from functools import partial

import numpy as np
from mlrl.seco.learners import SeCoClassifier as MlrlClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from benchmarks import tables
from benchmarks.common import EIGHT, ONE_THREAD, seconds, show
from benchmarks.equal_score import inputs
from mlrule_gui import RuleListClassifier
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control


def beside_mlrl(name: str) -> tuple[float, ...]:
    train, _ = inputs(name)
    models = MlrlClassifier(**ONE_THREAD), RuleListClassifier(n_jobs=1)
    return tuple(seconds(partial(model.fit, *train)) for model in models)


def beside_boosting(name: str, most_rows: int | None) -> tuple[float, ...]:
    """On two thirds of the rows. Boosting has its defaults, and is told which columns are categories."""
    examples = tables.load(name)
    train = examples.take(np.random.default_rng(0).permutation(len(examples))[: 2 * len(examples) // 3][:most_rows])
    nominal = [column.kind == "nominal" for column in train.table.columns]
    boosting = HistGradientBoostingClassifier(categorical_features=nominal, random_state=0)
    fits = (
        partial(boosting.fit, train.table.matrix, train.truth[:, -1]),
        partial(fit, train, CompactSettings(), Control()),
    )
    return tuple(map(seconds, fits))


def report(title: str, peer: str, times: dict[str, tuple[float, ...]]) -> None:
    times["In total"] = tuple(np.sum(list(times.values()), axis=0))
    rows = {name: (1000 * theirs, 1000 * ours, theirs / ours) for name, (theirs, ours) in times.items()}
    show(title, {f"{peer}, ms": 0, "Ours, ms": 0, "Ratio": 1}, rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        report("Set", "mlrl-seco", {name: beside_mlrl(name) for name in EIGHT})
        report("Up to 10,000 rows", "Boosting", {name: beside_boosting(name, 10_000) for name in tables.YES_NO})
        report("No limit", "Boosting", {name: beside_boosting(name, None) for name in ("bank", "adult")})
