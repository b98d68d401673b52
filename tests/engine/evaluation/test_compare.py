import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mlrule_gui.engine.evaluation.compare import compare
from mlrule_gui.engine.evaluation.measures import evaluate_baseline, evaluate_model
from mlrule_gui.engine.evaluation.workers import workers_for
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural.settings import NeuralSettings
from mlrule_gui.engine.splits.stratified import k_folds
from mlrule_gui.errors import InputError
from tests.tables import random_examples

DATASETS = {"dense": random_examples(1, rows=40), "sparse": random_examples(2, rows=30, is_sparse=True)}
NET = NeuralSettings(scaling=2.0, epochs=5)
SPECS = {"net": NET, "tree": "tree"}


def finished(control, specs=SPECS, datasets=DATASETS, **plan):
    *_, last = compare(datasets, specs, control, **{"folds": 3, "repeats": 2} | plan)
    return last.comparison


@pytest.fixture(scope="module")
def here():
    return finished(Control())


def test_each_result_is_a_fit_on_the_shared_folds(here):
    examples = DATASETS["dense"]
    splits = k_folds(examples.truth, 3, seed=0, repeats=2)
    expected = [evaluate_model(fit(examples.take(a), NET, Control()), examples.take(b)) for a, b in splits]
    assert [r.measures for r in here.results if (r.dataset, r.learner) == ("dense", "net")] == expected
    assert here.complete and not any(result.error for result in here.results)
    assert finished(Control(), seed=1).results != here.results


def test_the_trivial_learner_is_each_measures_baseline():
    examples = DATASETS["dense"]
    results = finished(Control(), {"baseline": "trivial"}, {"dense": examples}).results
    splits = k_folds(examples.truth, 3, seed=0, repeats=2)
    assert [r.measures for r in results] == [evaluate_baseline(examples.take(a), examples.take(b)) for a, b in splits]
    assert all(result.measures["macro_recall"] > 0.5 for result in results)


def test_processes_give_the_same_results_also_from_a_thread(here):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(finished, Control(2)).result() == here


def test_a_cluster_gives_the_same_results(here):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    quiet = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **local, **quiet) as cluster:
        assert finished(Control(), scheduler=cluster.scheduler_address) == here


def test_a_failing_learner_costs_the_others_nothing():
    one_label = {"one": random_examples(1, labels=1)}
    comparison = finished(Control(), {"bad": NeuralSettings(loss="bpmll"), **SPECS}, one_label)
    bad, *others = comparison.standings()
    assert len(bad.errors) == 6 and "at least two" in bad.errors[0]
    assert [row.folds for row in others] == [6, 6]


def test_a_learner_whose_process_dies_costs_the_others_nothing():
    class Fatal(str):
        def __reduce__(self):  # the worker that receives it ends at once
            return os._exit, (1,)

    comparison = finished(Control(2), {"fatal": Fatal("tree"), "net": NET}, {"dense": DATASETS["dense"]})
    fatal, net = comparison.standings()
    assert len(fatal.errors) == 6 and "died" in fatal.errors[0]
    assert net.folds == 6


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_stop_keeps_the_finished_results(jobs):
    control = Control(jobs)
    for step in compare(DATASETS, {"net": NET}, control, folds=10):
        if len(step.comparison.results) == 3:
            control.stop()
    assert len(step.comparison.results) == 3 and step.fraction == 3 / 20


def test_stopping_one_comparison_spares_another(here):
    stopped = Control(2)
    with ThreadPoolExecutor(1) as pool:
        for _ in compare(DATASETS, {"net": NET}, stopped, folds=10):
            if not stopped.stopped:
                other = pool.submit(finished, Control(2))
                threading.Event().wait(0.05)
                stopped.stop()
        assert other.result() == here


def test_a_stop_ends_workers_that_would_never_finish():
    control = Control(2)
    threading.Timer(0.2, control.stop).start()
    with workers_for(control, None, []) as workers:
        assert list(workers(lambda _: threading.Event().wait(), [(), ()])) == []


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"folds": 31}, "sparse has 30 rows"),
        ({"folds": 1}, "2 folds"),
        ({"repeats": 10**6}, "limit"),
        ({"seed": -1}, "seed"),
    ],
)
def test_impossible_plans_are_refused_before_any_fit(plan, message):
    with pytest.raises(InputError, match=message):
        next(compare(DATASETS, SPECS, Control(), **plan))


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("mlrule_gui.engine.evaluation.workers.CONNECT_SECONDS", 0.2)
    with socket.socket() as own, pytest.raises(InputError, match="Cannot reach a Dask scheduler"):
        own.bind(("127.0.0.1", 0))
        finished(Control(), scheduler=f"tcp://127.0.0.1:{own.getsockname()[1]}")


_WITHOUT_STREAMS = """
import sys
from mlrule_gui.engine.evaluation.compare import compare
from mlrule_gui.engine.learning import Control
from tests.tables import random_examples

assert sys.stderr is None
*_, last = compare({"rows": random_examples(1, rows=40)}, {"tree": "tree"}, Control(2), folds=2)
sys.exit(not last.comparison.complete or any(result.error for result in last.comparison.results))
"""


def test_processes_need_no_standard_streams(request, tmp_path):
    """As under pythonw, where they are None in the workers too."""
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.stdout = sys.stderr = None\n")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONFAULTHANDLER"}
    environment["PYTHONPATH"] = os.pathsep.join([str(tmp_path), str(request.config.rootpath)])
    assert subprocess.run([sys.executable, "-P", "-c", _WITHOUT_STREAMS], env=environment).returncode == 0
