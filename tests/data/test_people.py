import numpy as np
import pandas as pd
import pytest

from mlrule_gui import load_dataset

PEOPLE = [f"{first} {last}ley" for first in ("Anna", "Ben", "Gus", "Otto", "Pia") for last in "ABCDEFGH"]
MAILS = [f"{person.replace(' ', '.')}@mail.example" for person in PEOPLE]
PRODUCTS = [f"{size} {thing}" for size in "ABCDEFGH" for thing in ("lamp", "desk", "sofa", "shelf")]


@pytest.mark.parametrize(
    ("name", "values", "are_groups"),
    [
        ("name", PEOPLE, True),
        ("Contact", MAILS, True),
        ("work_email", MAILS, True),
        ("name", PEOPLE[:10], False),
        ("name", PRODUCTS, False),
        ("agent", PEOPLE, False),
    ],
)
def test_people_who_come_back_are_groups_and_no_feature(tmp_path, name, values, are_groups):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(values, 300), "size": rng.random(300), "left": rng.integers(2, size=300)})
    frame.to_csv(tmp_path / "visits.csv", index=False)
    data = load_dataset(tmp_path / "visits.csv", labels=["left"])
    assert (name not in data.X.columns) == are_groups
    assert data.examples.splitter.method.groups == (name,) * are_groups
