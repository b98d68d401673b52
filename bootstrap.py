"""Sets up all that the project needs in `.venv`, and then runs it. It needs only Python 3.11 or later.

python bootstrap.py app [FILE]      open the app
python bootstrap.py test [ARGS]     run the tests; ARGS go to pytest
python bootstrap.py lint            run ruff, mypy and the import contracts
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

from mlrule_gui.app import system_libraries

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
TOOLS = HOME / ("Scripts" if os.name == "nt" else "bin")


def run(*command: str | Path, cwd: Path | None = ROOT) -> None:
    if status := subprocess.call(command, cwd=cwd):
        sys.exit(status)


def install_system_libraries(window: bool) -> None:
    """Qt's wheels lack some Linux libraries. With apt, this offers to install them; elsewhere it names them."""
    if not (lacking := system_libraries.lacking(window)):
        return
    print(system_libraries.advice(lacking), file=sys.stderr)
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if not all(map(shutil.which, [*sudo, "apt-get"])):
        sys.exit(1)
    run(*sudo, "apt-get", "update")
    run(*sudo, "apt-get", "install", "-y", *lacking.values(), "fonts-dejavu-core")


def install_packages(extras: str) -> None:
    """Only when `pyproject.toml` has changed since the last time."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()[:16]
    stamp = HOME / f"installed{extras}-{digest}"
    if not stamp.exists():
        print(f"Installing into {HOME}. This takes a minute or two, once.", file=sys.stderr)
        if not shutil.which("pip", path=TOOLS):
            venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
        run(TOOLS / "python", "-m", "pip", "install", "--quiet", "--editable", f".{extras}")
        stamp.touch()


def main(task: str = "", *arguments: str) -> None:
    if task not in ("app", "test", "lint") or sys.version_info[:2] < (3, 11):
        sys.exit(__doc__)
    if task != "lint":
        install_system_libraries(window=task == "app")
    install_packages("" if task == "app" else "[dev]")
    if task == "app":
        run(TOOLS / "mlrule-gui", *arguments, cwd=None)
    elif task == "test":
        run(TOOLS / "python", "-m", "pytest", *arguments)
    else:
        run(TOOLS / "ruff", "check")
        run(TOOLS / "ruff", "format", "--check")
        run(TOOLS / "mypy")
        run(TOOLS / "lint-imports")


if __name__ == "__main__":
    main(*sys.argv[1:])
