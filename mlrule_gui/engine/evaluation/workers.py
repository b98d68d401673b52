"""Runs calls in parallel with joblib, and yields their results as they finish. It can be stopped at any time."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from joblib import Parallel, delayed, parallel_config

from mlrule_gui.engine.learning import Control
from mlrule_gui.errors import InputError

CONNECT_SECONDS = 10

_pool_in_use = threading.Lock()  # joblib has one pool of processes, and a stop ends it for all who use it

Workers = Callable[[Callable[..., Any], Iterable[tuple]], Iterator[Any]]
"""Calls a function with each tuple of arguments, and a one-thread `Control` as the last."""


class WorkerCrash(Exception):
    """A worker process died, and took the running calls with it."""


@contextmanager
def workers_for(control: Control, scheduler: str | None, shared: list[Any]) -> Iterator[Workers]:
    """A cluster is sent the `shared` arguments once."""
    if scheduler is None:
        if control.threads == 1 or not _wait_for_pool(control):
            yield partial(_run_in_process, control)
            return
        _open_missing_streams()
        start: dict[str, Any] = {"initializer": _init_worker, "initargs": (os.getpid(),)}
        try:
            yield partial(_run_with_joblib, control, backend="loky", n_jobs=control.threads, **start)
        finally:
            _pool_in_use.release()
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. In a clone of the project, run: pip install ".[cluster]"') from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        if not client.nthreads():
            raise InputError(f"The Dask scheduler at {scheduler} has no workers.")
        yield partial(_run_with_joblib, control, backend="dask", n_jobs=-1, client=client, scatter=shared)


def _init_worker(parent: int) -> None:
    """Sets up a worker process: it leaves a terminal's Ctrl-C to its parent, and ends if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    _open_missing_streams()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # elsewhere an orphan keeps its parent's id
        threading.Thread(target=watch, daemon=True).start()


def _open_missing_streams() -> None:
    """Under pythonw they are None, but joblib flushes them, and has its workers report crashes to stderr."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115


def _wait_for_pool(control: Control) -> bool:
    """False if the job was stopped before its turn came."""
    while not control.stopped:
        if _pool_in_use.acquire(timeout=0.05):
            return True
    return False


def _run_in_process(control: Control, function: Callable[..., Any], calls: Iterable[tuple]) -> Iterator[Any]:
    for arguments in calls:
        if not control.stopped:
            value = function(*arguments, Control(flag=control.flag))
        if control.stopped:  # a call that was cut short has no value
            return
        yield value


def _run_with_joblib(
    control: Control, function: Callable[..., Any], calls: Iterable[tuple], **config: Any
) -> Iterator[Any]:
    if control.stopped:
        return
    with parallel_config(**config):
        parallel = _StoppableParallel(control)
    values = parallel(delayed(function)(*arguments, Control()) for arguments in calls)
    try:
        for value in values:
            yield value
            if control.stopped:
                return
    except (multiprocessing.TimeoutError, TimeoutError):
        if not control.stopped:
            raise
    except BrokenExecutor:
        if not control.stopped:
            raise WorkerCrash("Its process died, perhaps for lack of memory.") from None
    finally:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # that calls were cancelled
            values.close()


class _StoppableParallel(Parallel):
    """joblib has no way to cancel a wait, but it reads `timeout` each time it polls, and then ends its workers."""

    def __init__(self, control: Control) -> None:
        super().__init__(return_as="generator_unordered", batch_size=1)
        self.control = control

    @property
    def timeout(self) -> float | None:
        return 0.0 if self.control.stopped else None

    @timeout.setter
    def timeout(self, _: float | None) -> None:
        pass
