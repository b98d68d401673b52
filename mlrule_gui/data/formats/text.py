"""Bytes to text."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from mlrule_gui.errors import InputError

_SAMPLE = 1 << 18
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what spreadsheets save, in order of trust


def guess_encoding(path: Path, usual: str | None = None) -> str:
    """A file that is not Unicode has the `usual` encoding, if that is not Unicode either."""
    with path.open("rb") as file:
        sample = file.read(_SAMPLE)
    if len(sample) == _SAMPLE and b"\0" not in sample:  # end on a whole character; UTF-16 does so anyway
        sample = sample.rstrip(bytes(range(128, 256)))
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=10, enable_fallback=False)
    found = min((match.encoding for match in matches), key=_ENCODINGS.index, default=None)
    if found in (None, "cp1252") and usual and not codecs.lookup(usual).name.startswith(("utf", "ascii")):
        return usual
    if found is None:
        raise _unreadable(path, "UTF-8")
    return found.replace("_", "-")


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """The file's lines with their ends as they are, and without a byte order mark."""
    try:
        with path.open(
            encoding="utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding, newline=""
        ) as file:
            yield file
    except UnicodeError:
        raise _unreadable(path, encoding) from None


def _unreadable(path: Path, encoding: str) -> InputError:
    return InputError(f"{path.name} is not {encoding} text. Save it as UTF-8, or set `encoding`, such as to cp1252.")
