"""Work off the GUI thread. The latest request wins, and a stale result is never delivered."""

import gc
import sys
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QThread, QTimer, Signal
from shiboken6 import isValid

from mlrule_gui.engine.learning import Control

T = TypeVar("T")
PROGRESS_INTERVAL_MS = 100
HEARTBEAT_MS = 10
MAX_PAUSE = 0.25  # seconds; a GUI thread that is silent for longer may be waiting for the job

_threads: set["_Job"] = set()  # Qt aborts if a running thread is destroyed, so jobs outlive their workers here


class _Heartbeat(QTimer):
    """Beats on the GUI thread while jobs run. When it is late, that thread is busy, and the jobs pause.

    Python shares its interpreter lock evenly, so five busy jobs would make each repaint take six times as long.
    """

    def __init__(self) -> None:
        super().__init__(interval=HEARTBEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._due = 0.0
        self.timeout.connect(self._beat)

    def pause_jobs(self) -> None:
        """Until the GUI thread has handled the events that wait for it now."""
        self._due = time.monotonic()
        self.start(0)

    def give_way(self) -> None:
        while 0 <= time.monotonic() - self._due < MAX_PAUSE and threading.current_thread() is not _GUI_THREAD:
            time.sleep(0.002)

    def _beat(self) -> None:
        self._due = time.monotonic() + 1.5 * HEARTBEAT_MS / 1000
        self.start(HEARTBEAT_MS) if _threads else self.stop()


_GUI_THREAD, _heartbeat = threading.main_thread(), _Heartbeat()


class _YieldingControl(Control):
    """A job gives way to the GUI thread wherever it asks whether to stop."""

    @property
    def stopped(self) -> bool:
        if not super().stopped:
            _heartbeat.give_way()
        return super().stopped


class _Job(QThread):
    """Runs a generator to its end, and keeps only the newest item."""

    def __init__(
        self,
        produce: Callable[[Control], Iterable[Any]],
        progress: Callable[[Any], object] | None,
        done: Callable[[Any], object],
        failed: Callable[[Exception], object],
    ) -> None:
        super().__init__()
        self.produce, self.progress, self.done, self.failed = produce, progress, done, failed
        self.control = _YieldingControl(n_jobs=-1)
        self.newest: tuple[Any] | None = None
        self.shown: tuple[Any] | None = None
        self.error: Exception | None = None
        self.wanted = True
        self.setStackSize(16 << 20)  # numba's compiler recurses deeply, and macOS gives a thread 512 KB

    def run(self) -> None:
        _heartbeat.give_way()
        try:
            for item in self.produce(self.control):
                self.newest = (item,)
                if not self.wanted:
                    break
        except Exception as error:
            self.error = error


def _unhandled(error: Exception) -> None:
    sys.excepthook(type(error), error, error.__traceback__)


class Worker(QObject):
    """Runs one background job at a time. Callbacks run on the GUI thread; the work itself must touch no Qt widget."""

    busy_changed = Signal(bool)

    def __init__(self, parent: QObject, failed: Callable[[Exception], object] = _unhandled) -> None:
        super().__init__(parent)
        self._failed = failed
        self._running: _Job | None = None
        self._wanted: _Job | None = None  # the running job, or the one that waits for it
        self._timer = QTimer(self, interval=PROGRESS_INTERVAL_MS)
        self._timer.timeout.connect(self.flush)

    @property
    def busy(self) -> bool:
        return self._wanted is not None

    def compute(
        self,
        work: Callable[[Control], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Call `work(control)` in the background, and then `done(result)`."""
        self._request(_Job(lambda control: [work(control)], None, done, failed or self._failed))

    def follow(
        self,
        produce: Callable[[Control], Iterable[T]],
        progress: Callable[[T], object],
        done: Callable[[T | None], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Run a generator. `progress` gets its newest item now and then, and `done` its last, also after a stop."""
        self._request(_Job(produce, progress, done, failed or self._failed))

    def stop(self) -> None:
        """Ask the job to end early. What it has by then is still delivered."""
        if self._wanted:
            self._wanted.control.stop()

    def cancel(self) -> None:
        """Stop the job, and deliver nothing more of it."""
        self._request(None)

    def _request(self, job: _Job | None) -> None:
        old, self._wanted = self._wanted, job
        if old:
            old.wanted = False
            old.control.stop()
        self._start_wanted()
        if (old is None) != (job is None):
            self.busy_changed.emit(self.busy)

    def _start_wanted(self) -> None:
        job = self._wanted
        if job and not self._running:
            self._running = job
            _threads.add(job)
            _monitor.watch(job, self)
            _heartbeat.pause_jobs()
            job.start()
            if job.progress:
                self._timer.start()

    def flush(self) -> None:
        """Deliver the newest progress now."""
        job = self._running
        if job and job.wanted and job.progress and (newest := job.newest) and newest is not job.shown:
            job.shown = newest
            job.progress(newest[0])

    def _finish(self, job: _Job) -> None:
        if job.error:
            self.flush()
        self._timer.stop()
        self._running = None
        if job is not self._wanted:
            self._start_wanted()
            return
        self._wanted = None
        self.busy_changed.emit(False)
        if job.wanted and job.error:
            job.failed(job.error)
        elif job.wanted:
            job.done(job.newest[0] if job.newest else None)


class _JobMonitor(QObject):
    """Handles each job's end on the GUI thread, even if its worker has been deleted meanwhile."""

    def __init__(self) -> None:
        super().__init__()
        self._workers: dict[_Job, Worker] = {}

    def watch(self, job: _Job, worker: Worker) -> None:
        self._workers[job] = worker
        job.finished.connect(self._collect, Qt.ConnectionType.QueuedConnection)

    def _collect(self) -> None:
        job = self.sender()
        assert isinstance(job, _Job)
        job.wait()
        _threads.discard(job)
        worker = self._workers.pop(job)
        if isValid(worker):
            worker._finish(job)


_monitor = _JobMonitor()


def idle() -> bool:
    """Whether every job has ended and been delivered."""
    return not _threads


def shut_down() -> None:
    """Stop every job, deliver nothing more, and wait until the threads have ended."""
    for worker in _monitor._workers.values():
        if isValid(worker):
            worker.cancel()
    for job in _threads:
        job.wanted = False
        job.control.stop()
    for job in _threads:
        job.wait()


class Collector(QTimer):
    """Collects garbage on the GUI thread alone: a collection in a worker would destroy Qt objects there, and crash."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=500)
        gc.disable()
        self._full_due, self._modules = time.monotonic() + 30, 0
        self.timeout.connect(self._collect)
        self.start()

    def _collect(self) -> None:
        if len(sys.modules) > self._modules + 50:  # a library's objects live on, and walking them all would stall
            self._modules = len(sys.modules)
            gc.freeze()
        elif time.monotonic() > self._full_due + (0 if idle() else 60):  # not on top of the repaints that jobs cause
            self._full_due = time.monotonic() + 30
            gc.collect()
        else:
            gc.collect(0)
