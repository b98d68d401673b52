"""Keeps a save from overwriting what another window or program has written. Reading and writing run in a worker."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from PySide6.QtCore import QLockFile

from mlrule_gui.errors import InputError

if TYPE_CHECKING:
    from mlrule_gui.engine.lab.examples import LabExample
    from mlrule_gui.export.project_file import Evaluation, Project, SavedRun

_LOCK_WAIT_MS = 10_000


class Version(msgspec.Struct, frozen=True):
    """A project file as a window last read or wrote it. The default matches no file."""

    checksum: str = ""
    parts: frozenset[str] = frozenset()  # the checksums of its runs, evaluations and lab examples

    @classmethod
    def of(cls, checksum: str, project: Project) -> Version:
        parts = [*map(_run_checksum, project.runs), *map(_value_checksum, project.evaluations + project.lab.examples)]
        return cls(checksum, frozenset(parts))

    def has_run(self, saved: SavedRun) -> bool:
        return _run_checksum(saved) in self.parts

    def has(self, part: Evaluation | LabExample) -> bool:
        return _value_checksum(part) in self.parts


class SaveConflict(Exception):
    """The file is not the version that this window knows."""

    def __init__(self, checksum: str) -> None:
        super().__init__()
        self.checksum = checksum  # of the file as it is now


class ProjectFile:
    """`write` itself records the new version, since a worker drops a save's result once a second save is requested."""

    def __init__(self, path: Path, version: Version | None) -> None:
        self.path = path
        self.version = version  # None where the user has just chosen the path, and agreed to replace what is there

    def is_at(self, path: Path) -> bool:
        return os.path.realpath(path) == os.path.realpath(self.path)

    def write(self, project: Project) -> None:
        from mlrule_gui.export.project_file import save_project

        with _locked(self.path):
            if self.version and (found := _file_checksum(self.path)) and found != self.version.checksum:
                raise SaveConflict(found)
            save_project(project, self.path)
            self.version = Version.of(_file_checksum(self.path), project)


def read_project(path: Path) -> tuple[Project, Version]:
    from mlrule_gui.export.model_file import read_bytes
    from mlrule_gui.export.project_file import decode_project

    content = read_bytes(path)
    project = decode_project(content, path.name)
    return project, Version.of(_checksum(content), project)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Lets one window at a time check and write a file. Where no lock can be made, the write says why."""
    target = Path(os.path.realpath(path))
    lock = QLockFile(str(target.with_name(f".mlrule-{_checksum(os.fsencode(target.name))[:12]}.lock")))
    if not lock.tryLock(_LOCK_WAIT_MS) and lock.error() == QLockFile.LockError.LockFailedError:
        raise InputError(f"Another window is saving {path.name}. Save again in a moment.")
    try:
        yield
    finally:
        lock.unlock()


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _file_checksum(path: Path) -> str:
    """Empty if there is no such file."""
    from mlrule_gui.export.model_file import read_bytes

    return _checksum(read_bytes(path)) if path.is_file() else ""


def _value_checksum(value: object) -> str:
    return _checksum(msgspec.json.encode(value))


def _run_checksum(saved: SavedRun) -> str:
    """It leaves out the references to sources and other runs, which shift from save to save."""
    return _value_checksum((saved.name, saved.run, saved.edits))
