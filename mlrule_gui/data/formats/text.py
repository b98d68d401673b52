"""Bytes to text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from mlrule_gui.data.formats.compression import open_bytes
from mlrule_gui.errors import InputError


def guess_encoding(path: Path, usual: str | None = None) -> str:
    """UTF-8 or UTF-16; or else the `usual` encoding of such files, which is cp1252 unless another is known."""
    legacy, status = "cp1252", path.stat()
    with suppress(LookupError, ValueError):  # a model may name one that only another system has, such as mbcs
        if usual and not codecs.lookup(usual).name.startswith(("utf", "ascii")):
            legacy = usual
    return _first_that_decodes(path, legacy, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=8)
def _first_that_decodes(path: Path, legacy: str, *version: int) -> str:
    """It takes a pass over the file, so the answer is kept from one preview to the next."""
    with open_bytes(path) as file:  # ASCII reads the same in every candidate
        content = b"".join(block for block in iter(partial(file.read, 1 << 16), b"") if not block.isascii())
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", legacy], threshold=10, enable_fallback=False)
    if not matches:
        raise _unreadable(path, "UTF-8")
    found = {name for match in matches for name in match.could_be_from_charset}
    return "utf-8" if "utf_8" in found else "utf-16" if "utf_16" in found else legacy


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """The file's lines with their ends as they are, and without a byte order mark."""
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    try:
        with open_bytes(path) as file, io.TextIOWrapper(file, codec, newline="") as text:
            yield text
    except UnicodeError:
        raise _unreadable(path, encoding) from None


def _unreadable(path: Path, encoding: str) -> InputError:
    return InputError(f"{path.name} is not {encoding} text. Save it as UTF-8, or set `encoding`, such as to cp1252.")
