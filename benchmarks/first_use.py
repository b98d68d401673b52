"""A learner's first use, when its kernels are compiled, as a multiple of the same `mlrule learn` afterwards.

python -m benchmarks.first_use
"""

import os
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.common import seconds, show
from benchmarks.scale import mlrule
from mlrule_gui.data.samples import SAMPLES

LEARNERS = ("compact", "seco", "neural")


def main() -> None:
    rows = {}
    for sample in (sample for sample in SAMPLES if sample.read_options.labels):
        for learner in LEARNERS:
            with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
                options = "--labels", ",".join(sample.read_options.labels), "--learner", learner
                learn = partial(mlrule, "learn", sample.path, *options, "-o", Path(folder) / "model.json")
                first, warm = seconds(learn, repeats=1), seconds(learn)
            rows[f"{sample.path.stem}, {learner}"] = first, warm, first / warm
    show("Sample and learner", {"First use, s": 1, "Warm, s": 2, "Ratio": 1}, rows)


if __name__ == "__main__":
    main()
