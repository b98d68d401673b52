import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def test_a_build_holds_every_module_and_resource(tmp_path):
    """A wheel is the zipped output of this step."""
    source, built = tmp_path / "source", tmp_path / "built"
    for name in ("mlrule_gui", "resources"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", "resources"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    setup = [sys.executable, "-c", "from setuptools import setup; setup()"]
    subprocess.run([*setup, "--quiet", "build_py", "--build-lib", built], cwd=source, check=True)
    resources = {"resources" / path for path in files_in(source / "resources")}
    assert files_in(built / "mlrule_gui") == files_in(source / "mlrule_gui") | resources
