"""Where compiled kernels are kept. A folder's name changes with whatever makes its content stale."""

import hashlib
import os
import platform
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

ENGINE = Path(__file__).parent


def package_of(source: Path) -> Path:
    """The learner package that a file belongs to: the outermost package around it, short of the engine itself."""
    package = source.parent
    while package.parent != ENGINE and (package.parent / "__init__.py").exists():
        package = package.parent
    return package


@cache
def cache_folder(package: Path) -> Path:
    """The folder for a package's kernels. They call one another, so its name rests on all of the package's source."""
    sources = [ENGINE / "jit.py", ENGINE / "kernel_cache.py", ENGINE / "warmup.py", *sorted(package.rglob("*.py"))]
    facts = [str(package), sys.version, version("numba"), *(path.read_bytes() for path in sources)]
    name = f"{package.name}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:12]}"
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("mlrule-gui", appauthor=False)) / name
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        return folder
    return package / "__pycache__" / name


def warm_marker(package: str) -> Path:
    """A file that says that the warm-up has filled a package's cache. Machines that share it each compile their own."""
    return cache_folder(ENGINE / package) / f"warm-on-{platform.node()}"
