import numpy as np
import pytest

from mlrule_gui import InputError, load_dataset
from mlrule_gui.data import cells


@pytest.fixture(autouse=True)
def threads_for_short_columns(monkeypatch):
    monkeypatch.setattr(cells, "CORES", 3)
    monkeypatch.setattr(cells, "ROWS_PER_THREAD", 10)


def test_a_column_that_threads_share_is_read_whole(tmp_path):
    numbers = np.random.default_rng(0).normal(size=101)
    (tmp_path / "long.csv").write_text("x,y\n" + "".join(f"{number},1\n" for number in numbers))
    assert (load_dataset(tmp_path / "long.csv", labels=["y"]).table.values("x") == numbers).all()


def test_a_bad_cell_in_the_last_share_is_found(tmp_path):
    (tmp_path / "long.csv").write_text("x,y\n" + "".join(f"{number}.5,1\n" for number in range(100)) + "1.5.x,0\n")
    with pytest.raises(InputError, match="line 102"):
        load_dataset(tmp_path / "long.csv", labels=["y"])
