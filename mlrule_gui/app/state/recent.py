"""The files that were opened last, each with how it was read."""

from contextlib import suppress
from pathlib import Path

import msgspec
from PySide6.QtCore import QSettings

from mlrule_gui.data.read_options import ReadOptions

MAX_FILES = 8


class Recent(msgspec.Struct, frozen=True):
    path: str
    read_options: ReadOptions | None = msgspec.field(name="reading", default=None)


def files() -> list[Recent]:
    try:
        return msgspec.json.decode(str(QSettings().value("recent", "[]")), type=list[Recent])
    except (msgspec.DecodeError, UnicodeError):
        return []


def add(path: Path, options: ReadOptions | None = None) -> None:
    entry = Recent(str(path.resolve()), options)
    _store([entry, *(other for other in files() if other.path != entry.path)][:MAX_FILES])


def read_options_of(path: Path) -> ReadOptions | None:
    return next((entry.read_options for entry in files() if entry.path == str(path.resolve())), None)


def clear() -> None:
    _store([])


def _store(entries: list[Recent]) -> None:
    with suppress(UnicodeError):  # a name that is no valid text is not remembered
        QSettings().setValue("recent", msgspec.json.encode(entries).decode())
