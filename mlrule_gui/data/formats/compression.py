"""The bytes of a file, unpacked if it is compressed or is an archive of one file."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa

from mlrule_gui.data.cells import listed
from mlrule_gui.errors import InputError

_OPENERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda file: io.BufferedReader(pa.CompressedInputStream(file, "zstd")),
}
"""By the first bytes of the file."""

_UNPACKING_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, RuntimeError)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file, ExitStack() as stack:
        opener = next((opener for start, opener in _OPENERS.items() if re.match(start, file.peek(10))), None)
        is_zip = path.suffix.lower() == ".zip"
        is_tar = bool(re.search(r"(?i)\.(tgz|tar(\.(gz|bz2|xz))?)$", path.name))
        if not (opener or is_zip or is_tar):
            yield file
            return
        try:
            if is_zip:
                archive = stack.enter_context(zipfile.ZipFile(file))
                member = archive.open(
                    _only_file(path, [item.filename for item in archive.infolist() if item.file_size])
                )
            elif is_tar:
                tar = stack.enter_context(tarfile.open(fileobj=file))
                member = tar.extractfile(_only_file(path, [item.name for item in tar if item.size]))  # type: ignore
            elif opener:
                member = opener(file)
            yield stack.enter_context(member)
        except _UNPACKING_ERRORS as error:
            raise InputError(f"{path.name} cannot be unpacked: {error}.") from None


def _only_file(path: Path, names: list[str]) -> str:
    """Hidden files, such as macOS adds to an archive, do not count."""
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    if len(names) != 1:
        content = listed(names) or "no file"
        raise InputError(f"{path.name} holds {content}. Unpack it, and open the one table that you mean.")
    return names[0]
