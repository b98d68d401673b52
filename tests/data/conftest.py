import pytest

from mlrule_gui import load_dataset
from mlrule_gui.data.formats import delimited


@pytest.fixture
def write(tmp_path):
    def write(text, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return path

    return write


@pytest.fixture
def column(write):
    """Reads a file with one column of the given cells, beside a label."""

    def column(*values, name="v", separator=",", **options):
        rows = [f'"{value}"{separator}{row % 2}\n' for row, value in enumerate(values)]
        return load_dataset(write(f"{name}{separator}y\n{''.join(rows)}"), labels=["y"], **{"ids": []} | options)

    return column


@pytest.fixture(params=["python", "arrow"])
def either_reader(request, monkeypatch):
    monkeypatch.setattr(delimited, "LARGE", 0 if request.param == "arrow" else 1 << 60)
