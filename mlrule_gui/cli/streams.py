"""Standard streams on which a write never fails, so that a command always gets to save its work."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO

from mlrule_gui.errors import InputError

_READER_LEFT = (errno.EPIPE, errno.EINVAL)  # the second is what Windows reports


class _Guard(io.BufferedIOBase):
    """Passes bytes on until a write fails. It keeps that error, and drops the rest."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.error: OSError | None = None

    def write(self, content: Any) -> int:
        try:
            unwritten = memoryview(content)
            while unwritten and not self.error:  # an unbuffered stream may take only a part
                unwritten = unwritten[self._stream.buffer.write(unwritten) :]
                self._stream.buffer.flush()
        except OSError as error:
            self.error = error
            with suppress(OSError), open(os.devnull, "wb") as null:  # noqa: PTH123
                os.dup2(null.fileno(), self.fileno())  # else Python's own flush at exit fails again
        return len(content)

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno()


@contextmanager
def _guarded(stream: TextIO | None) -> Iterator[Any]:
    if not isinstance(stream, io.TextIOWrapper):  # closed from the start, or replaced by a caller
        with open(os.devnull, "w", encoding="utf-8") as null:  # noqa: PTH123
            yield stream or null
        return
    # Exports hold ≤ and users' names, whatever the locale.
    with io.TextIOWrapper(_Guard(stream), "utf-8", "backslashreplace", line_buffering=True) as text:  # type: ignore
        yield text


@contextmanager
def guarded_stderr() -> Iterator[None]:
    """Notes that cannot be written are dropped."""
    with _guarded(sys.stderr) as stream, redirect_stderr(stream):
        yield


@contextmanager
def guarded_stdout() -> Iterator[None]:
    """Results that could not be written raise an `InputError` at the end, unless their reader left, as `head` does."""
    with _guarded(sys.stdout) as stream, redirect_stdout(stream):
        try:
            yield
        finally:
            stream.flush()
            error = getattr(getattr(stream, "buffer", None), "error", None)
            if error and error.errno not in _READER_LEFT:
                raise InputError(f"Cannot write the output: {error.strerror or error}.") from None
