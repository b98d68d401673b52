import errno
import runpy
from pathlib import Path

import pytest
from numba.core.caching import IndexDataCacheFile

from mlrule_gui.engine.cache_folders import ENGINE, cache_folder, warm_marker


@pytest.fixture
def loads_from_cache(tmp_path, monkeypatch):
    """Defines a kernel afresh, as a new process would, checks it, and tells whether it came from the cache."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    source = tmp_path / "package" / "callers" / "doubling.py"
    source.parent.mkdir(parents=True)
    (tmp_path / "package" / "__init__.py").touch()
    source.write_text("from mlrule_gui.engine.jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\n")

    def run(number=21):
        cache_folder.cache_clear()
        double = runpy.run_path(str(source), run_name=__name__)["double"]
        assert double(number) == 2 * number
        return bool(double.stats.cache_hits)

    yield run
    cache_folder.cache_clear()


def garbled(content):
    """In a data file this lies within the machine code, where unpickling notices nothing."""
    start = len(content) // 8
    return content[:start] + bytes(byte ^ 255 for byte in content[start : start + 64]) + content[start + 64 :]


@pytest.mark.parametrize("suffix", ["nbc", "nbi"])
@pytest.mark.parametrize("damage", [lambda _: b"", lambda content: content[:-40], garbled])
def test_a_damaged_file_costs_one_compile(loads_from_cache, tmp_path, suffix, damage):
    assert not loads_from_cache()
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert [loads_from_cache(), loads_from_cache()] == [False, True]


def test_code_for_other_types_is_never_taken(loads_from_cache, tmp_path):
    loads_from_cache(1), loads_from_cache(0.25)
    for_integers, for_floats = sorted(tmp_path.rglob("*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    assert not loads_from_cache(0.25)


def test_a_cache_that_cannot_be_written_is_still_read(loads_from_cache, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    loads_from_cache()
    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", full)
    assert [loads_from_cache(), loads_from_cache(0.25)] == [True, False]
    next(tmp_path.rglob("*.nbi")).write_bytes(b"")
    assert not loads_from_cache()


def test_without_a_cache_folder_it_caches_beside_the_source(loads_from_cache, tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert [loads_from_cache(), loads_from_cache()] == [False, True]


def test_a_change_anywhere_in_the_package_empties_its_cache(loads_from_cache, tmp_path):
    loads_from_cache()
    (tmp_path / "package" / "callees").mkdir()
    (tmp_path / "package" / "callees" / "callee.py").touch()
    assert not loads_from_cache()


def test_the_warm_marker_goes_with_the_kernels():
    from mlrule_gui.engine.seco.body_search import scan

    kernel = next(
        value
        for value in vars(scan).values()
        if getattr(value, "__module__", "") == scan.__name__ and hasattr(value, "stats")
    )
    assert Path(kernel.stats.cache_path) == warm_marker("seco").parent == cache_folder(ENGINE / "seco")
