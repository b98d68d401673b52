"""What can end a read early: the user's stop, a limit on size, or the system's refusal."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mlrule_gui.data.formats.source import Source, Watch
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.limits import check_size
from mlrule_gui.errors import InputError


class Stopped(Exception):
    """The user stopped the reading."""


def poll(control: Control | None) -> None:
    if control is not None and control.stopped:
        raise Stopped


@contextmanager
def opening(path: str | Path) -> Iterator[Path]:
    """Turn the system's refusal to read a file into a message."""
    try:
        yield Path(path).expanduser()
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror or error}.") from None


def watcher(source: Source, features: int, labels: int, control: Control | None) -> Watch:
    def watch(rows: int) -> None:
        poll(control)
        check_size(rows=rows, features=features, labels=labels, stored=0 if source.is_sparse else rows * features)

    check_size(features=features, labels=labels)
    return watch
