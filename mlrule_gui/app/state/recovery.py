"""Copies of unsaved work. A window locks its copy, so one that is not locked was left by a kill or a crash."""

from __future__ import annotations

import secrets
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from platformdirs import user_state_path
from PySide6.QtCore import QLockFile

from mlrule_gui.app.state.versions import ProjectFile, Version
from mlrule_gui.errors import InputError

if TYPE_CHECKING:
    from mlrule_gui.export.project_file import Project


def folder() -> Path:
    return user_state_path("mlrule-gui", appauthor=False) / "recovery"


class RecoveryCopy:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or folder() / f"{secrets.token_hex(8)}.mlrule"
        self._origin = self.path.with_suffix(".origin")  # names the project that the work belongs to
        self._version = self.path.with_suffix(".version")  # of that project, as the window knew it
        self._lock = QLockFile(str(self.path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # only the death of its process frees it

    def write(self, project: Project, origin: Path | None, version: Version | None) -> None:
        """The version comes last: with a version newer than the work, a save would overwrite others' runs unasked."""
        from mlrule_gui.export.project_file import save_project

        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.lock()
            self._origin.write_text(str(origin or ""), "utf-8", "surrogateescape")
            save_project(project, self.path)
            self._version.write_bytes(msgspec.json.encode(version or Version()))
        except OSError as error:
            raise InputError(f"Cannot write to {self.path.parent}: {error.strerror or error}.") from None

    def lock(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def project_file(self) -> ProjectFile | None:
        version = Version()
        with suppress(OSError, msgspec.DecodeError):
            version = msgspec.json.decode(self._version.read_bytes(), type=Version)
        with suppress(OSError):
            if text := self._origin.read_text("utf-8", "surrogateescape"):
                return ProjectFile(Path(text), version)
        return None

    def discard(self) -> None:
        for path in (self.path, self._origin, self._version):
            with suppress(OSError):
                path.unlink()
        self._lock.unlock()


def abandoned_copy() -> RecoveryCopy | None:
    """The newest copy that no living window holds. It is locked for as long as the caller keeps it."""
    with suppress(OSError):
        for path in sorted(folder().glob("*.mlrule"), key=lambda path: -path.stat().st_mtime):
            if (copy := RecoveryCopy(path)).lock():
                return copy
    return None
