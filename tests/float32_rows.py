"""The rows that the fixtures `v1_float32.json` and `v1_float32.mlrule` were learned from, by version 1."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd

SIZES = np.arange(60) % 6 / 10
FRAME = pd.DataFrame({"size": SIZES.astype(np.float32), "large": SIZES > 0.15})


def write_files(folder):
    """The data, the model and the project."""
    FRAME.to_parquet(folder / "float32.parquet")
    fixtures = Path(__file__).parent / "export" / "fixtures"
    saved = [Path(shutil.copy(fixtures / f"v1_float32{suffix}", folder)) for suffix in (".json", ".mlrule")]
    return folder / "float32.parquet", *saved
