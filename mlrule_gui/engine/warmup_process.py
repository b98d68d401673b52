"""Runs `warmup` in a child process, which leaves its kernels in the cache."""

import os
import subprocess
import sys
from contextlib import suppress

from mlrule_gui.engine.cache_folders import warm_marker


def start_warmup(family: str, *part: str) -> subprocess.Popen[bytes] | None:
    """None if the cache is full already, or if it cannot be filled. Then whoever needs a kernel compiles it."""
    with suppress(OSError):
        if not (marker := warm_marker(family)).exists():
            marker.parent.mkdir(parents=True, exist_ok=True)
            if os.access(marker.parent, os.W_OK):
                return subprocess.Popen(
                    # -P keeps Python from importing code from the working folder
                    [sys.executable, "-P", "-m", "mlrule_gui.engine.warmup", family, *part],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
    return None


def mark_warm(family: str) -> None:
    with suppress(OSError):
        warm_marker(family).touch()
