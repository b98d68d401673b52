import threading
import time

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from mlrule_gui.app import worker
from mlrule_gui.app.worker import Worker


def test_only_the_latest_request_is_delivered(app):
    line, gate, results, ran = Worker(app.window), threading.Event(), [], []
    line.compute(lambda _: gate.wait() and "first", results.append)
    line.compute(lambda _: ran.append("second"), results.append)
    line.compute(lambda _: "third", results.append)
    gate.set()
    app.settle()
    assert (results, ran, line.busy) == (["third"], [], False)


def test_work_runs_off_the_gui_thread_and_its_result_on_it(app):
    threads = []
    Worker(app.window).compute(
        lambda _: threading.get_ident(), lambda own: threads.extend([own, threading.get_ident()])
    )
    app.settle()
    assert threads[0] != threads[1] == threading.get_ident()


def test_progress_is_throttled_and_a_stop_delivers_the_last_item(app):
    def count(control):
        number = 0
        while not control.stopped:
            yield (number := number + 1)
        yield -number

    line, seen, last = Worker(app.window), [], []
    line.follow(count, seen.append, last.append)
    app.wait(lambda: len(seen) >= 2)
    line.stop()
    app.settle()
    assert -last[0] >= max(seen) > len(seen)


def test_a_job_pauses_while_the_gui_thread_is_busy(app, monkeypatch):
    monkeypatch.setattr(worker, "MAX_PAUSE", 600)
    rounds = []

    def count(control):
        while not control.stopped:
            rounds.append(None)

    line = Worker(app.window)
    line.compute(count, rounds.append)
    app.wait(lambda: rounds)
    time.sleep(3 * worker.HEARTBEAT_MS / 1000)
    before = len(rounds)
    time.sleep(0.05)
    assert len(rounds) <= before + 1
    app.wait(lambda: len(rounds) > before + 1)
    line.cancel()


def test_a_failure_is_reported_unless_the_job_was_cancelled(app):
    errors = []
    line = Worker(app.window, errors.append)
    line.compute(lambda _: 1 / 0, errors.append)
    app.settle()
    line.compute(lambda _: 1 / 0, errors.append)
    line.cancel()
    app.settle()
    assert [type(error) for error in errors] == [ZeroDivisionError]


def test_a_job_outlives_its_deleted_owner_and_delivers_nothing(app):
    owner, gate, results = QObject(app.window), threading.Event(), []
    Worker(owner).compute(lambda _: gate.wait(), results.append)
    owner.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not worker.idle()
    gate.set()
    app.settle()
    assert results == []
