"""Made-up tables whose rows depend on one another. No label can be predicted for a new row, unless it says so."""

from itertools import product

import numpy as np
import pandas as pd


def noise(rng, rows, columns=4):
    return pd.DataFrame({f"x{j}": rng.normal(size=rows).round(3) for j in range(columns)})


def copies(seed, rows=150, times=5):
    rng = np.random.default_rng(seed)
    frame = noise(rng, rows).assign(flag=rng.integers(0, 2, rows))
    return frame.loc[rng.permutation(np.repeat(frame.index, times))].reset_index(drop=True)


def customers(seed, count=120, name="customer id"):
    """Each has an age, an income and a label of their own, and several purchases."""
    rng = np.random.default_rng(seed)
    own = {"age": rng.integers(18, 80, count), "income": rng.integers(900, 9000, count)}
    frame = pd.DataFrame({name: [f"C{n}" for n in range(count)], **own, "flag": rng.integers(0, 2, count)})
    frame = frame.loc[rng.permutation(np.repeat(frame.index, rng.integers(4, 14, count)))].reset_index(drop=True)
    return frame.assign(amount=rng.integers(1, 500, len(frame)))


def spells(seed, rows=1200, length=40):
    """The label keeps its value for some days in a row."""
    rng = np.random.default_rng(seed)
    flag = np.repeat(rng.integers(0, 2, rows // length), length)
    return noise(rng, rows).assign(day=pd.date_range("2020-01-01", periods=rows).date, flag=flag)


def leaky(seed, rows=400):
    """`reason` is filled in once a customer has left. `tenure` is a true, weaker cause."""
    rng = np.random.default_rng(seed)
    tenure = rng.integers(0, 72, rows)
    flag = rng.random(rows) < np.where(tenure < 20, 0.8, 0.1)
    reason = np.where(flag, rng.choice(["price", "moved", "service"], rows), "")
    return noise(rng, rows, 2).assign(tenure=tenure, reason=reason, flag=flag.astype(int))


def saved(frame, folder, name="data.csv"):
    frame.to_csv(folder / name, index=False)
    return folder / name


def counts():
    """A table of counts. The flag is set in 90 of each 100 rows of the basic plan, and in 10 of the others."""
    cells = product(["north", "south", "east", "west"], ["basic", "plus"], ["web", "shop", "phone"], [1, 0])
    frame = pd.DataFrame(cells, columns=["region", "plan", "channel", "flag"])
    return frame.assign(count=np.where((frame["plan"] == "basic") == frame["flag"], 90, 10))
