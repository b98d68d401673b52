"""Copies of unsaved work. A window locks its copy, so one that is not locked was left by a kill or a crash."""

import secrets
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path
from PySide6.QtCore import QLockFile

from mlrule_gui.errors import InputError


def folder() -> Path:
    return user_state_path("mlrule-gui", appauthor=False) / "recovery"


class Draft:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or folder() / f"{secrets.token_hex(8)}.mlrule"
        self._origin = self.path.with_suffix(".origin")  # names the project that the work belongs to
        self._lock = QLockFile(str(self.path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # only the death of its process frees it

    def claim(self, project: Path | None) -> Path:
        """Get ready to be written, and return where."""
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.lock()
            self._origin.write_text(str(project or ""), "utf-8", "surrogateescape")
        except OSError as error:
            raise InputError(f"Cannot write to {self.path.parent}: {error.strerror or error}.") from None
        return self.path

    def lock(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def project_path(self) -> Path | None:
        with suppress(OSError):
            if text := self._origin.read_text("utf-8", "surrogateescape"):
                return Path(text)
        return None

    def discard(self) -> None:
        for path in (self.path, self._origin):
            with suppress(OSError):
                path.unlink()
        self._lock.unlock()


def orphan() -> Draft | None:
    """The newest copy that no living window holds. It is locked for as long as the caller keeps it."""
    with suppress(OSError):
        for path in sorted(folder().glob("*.mlrule"), key=lambda path: -path.stat().st_mtime):
            if (draft := Draft(path)).lock():
                return draft
    return None
