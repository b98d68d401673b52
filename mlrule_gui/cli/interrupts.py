"""Ctrl-C ends a command at once, whatever it is doing.

Python handles a signal only between its own instructions, so a long call into a library would delay it. The command
therefore runs in a child process, which the system ends without asking it. The parent only waits, removes any
half-written file, and gives the exit status. Without `fork`, as on Windows, Ctrl-C raises `KeyboardInterrupt` as usual.
"""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

INTERRUPTED = 130

_signal = signal.SIGINT  # as which Ctrl-C reaches this process
has_abandoned_threads = False


def supervise() -> None:
    """Returns in the child. The parent exits when the child has."""
    global _signal
    if not hasattr(os, "fork") or threading.active_count() > 1 or signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        return
    # A terminal sends SIGINT to both, and `kill` only to the parent. So the child ignores it, and gets SIGUSR1.
    forwarded: dict[int, int] = {number: number for number in (signal.SIGTERM, signal.SIGHUP)}
    forwarded[signal.SIGINT] = signal.SIGUSR1
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, forwarded)  # until both are ready
    try:
        (from_child, to_parent), (from_parent, to_child) = _pipe(), _pipe()
        if child := os.fork():
            os.close(to_parent)
            for number in forwarded:
                signal.signal(number, lambda number, _: os.kill(child, forwarded[number]))
        else:
            os.close(to_child)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            _signal = signal.SIGUSR1
    except OSError:  # no process can be started
        return
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    if child:
        _wait_for(child, from_child)
    threading.Thread(target=_end_with_parent, args=[from_parent], daemon=True).start()
    from mlrule_gui.export import atomic

    atomic.watchers.append(lambda path: os.write(to_parent, os.fsencode(path) + b"\0"))


def _pipe() -> tuple[int, int]:
    """Neither end takes the number of a standard stream that is closed."""
    while (null := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(null)
    return os.pipe()


def _wait_for(child: int, temporary_files: int) -> NoReturn:
    with open(temporary_files, "rb") as pipe:
        paths = pipe.read().split(b"\0")  # until the child ends
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    for path in paths:
        with suppress(OSError):
            os.unlink(path)  # noqa: PTH108
    os._exit(INTERRUPTED if status == -signal.SIGUSR1 else status if status >= 0 else 128 - status)


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)  # nothing is ever written
    os._exit(1)


@contextmanager
def asking(stop: Callable[[], None]) -> Iterator[None]:
    """In this block, a first Ctrl-C only calls `stop`."""

    def handle(*_: object) -> None:
        signal.signal(_signal, signal.SIG_DFL)
        stop()

    usual = signal.signal(_signal, handle)
    try:
        yield
    finally:
        signal.signal(_signal, usual)


def abandon_threads() -> None:
    """Let the process end without waiting for the threads that are still at work."""
    global has_abandoned_threads
    has_abandoned_threads = True
