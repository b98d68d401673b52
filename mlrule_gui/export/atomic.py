"""Atomic writes: each either finishes or leaves the old file as it was."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from mlrule_gui.errors import InputError

watchers: list[Callable[[Path], object]] = []
"""Told of each temporary file before it is made, so that it can be removed if this process is killed."""


@contextmanager
def writing(path: str | Path) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` when the block ends without an error."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device must not be replaced
            with Path(path).open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))  # a link keeps pointing at the file
        temporary = target.with_name(f".mlrule-{os.urandom(6).hex()}.tmp")
        for watcher in watchers:
            watcher(temporary)
        try:
            with temporary.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, temporary)
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            with suppress(OSError):
                temporary.unlink()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def write_bytes(path: str | Path, content: bytes) -> None:
    with writing(path) as file:
        file.write(content)


def write_text(path: str | Path, text: str) -> None:
    """As UTF-8, with the line ends that the text has."""
    write_bytes(path, text.encode())


def check_target(path: str | Path, inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse, before any long job, a place that cannot take a file or that holds one of the job's inputs."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    if target.exists() and any(other and Path(other).exists() and target.samefile(other) for other in inputs):
        raise InputError(f"{path} is an input of this job, and would be overwritten. Choose another name.")
