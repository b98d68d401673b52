"""Learns a net: encode the rows, choose D by inner cross-validation if asked to, and train on all rows."""

import time
from collections.abc import Generator, Iterator

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.evaluation.catalogue import MEASURES
from mlrule_gui.engine.evaluation.measures import evaluate
from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.neural.encoding import choose_inputs, encode_all
from mlrule_gui.engine.neural.net import Layer, Net, Outputs, ScalingSearch
from mlrule_gui.engine.neural.settings import NeuralSettings
from mlrule_gui.engine.neural.training import Trainer, epochs_for, error_divisor, kernel_rows
from mlrule_gui.engine.propositional import Derived
from mlrule_gui.engine.splits.splitter import Splitter
from mlrule_gui.engine.splits.stratified import SplitRows
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.threads import ThreadPool
from mlrule_gui.errors import InputError

GRID = (0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0, 3.5, 4.0, 5.0, 6.0, 8.0, 10.0)
DEFAULT_D = 4.0  # until the search has ended, and where there are too few rows for one
INNER_FOLDS = 3
# See `choose_inputs`. With the small norm of a few columns, weight decay would keep the net all but linear.
INPUT_SCALES = {"deviation": (2.5, 20.0), "range": (None, None)}
MIN_SEARCH_ROWS = 6
SEARCH_STEPS, SEARCH_LABEL_STEPS = 120_000, 12_000_000  # a quick search's rows × epochs, and those × labels
INPUTS_PER_LABEL = 16  # towards that limit, this many inputs of a row count as a label
SEARCH_EPOCHS = 12  # it samples the rows rather than take fewer
SEARCH_SHARE = 0.9  # of the progress bar
MIN_ROWS_FOR_THREADS = 200  # with fewer, handing an epoch to a thread costs more than the epoch
THRESHOLD_CELLS, QUICK_THRESHOLD_CELLS = 4_000_000, 100_000
REPORT_SECONDS = 0.1


def learn(examples: Examples, settings: NeuralSettings, control: Control) -> Iterator[Progress]:
    if settings.loss == "bpmll" and len(examples.labels) == 1 and not examples.exclusive:
        raise InputError("BP-MLL ranks labels against each other, so it needs at least two. Use TCART-M for one.")
    fit = _Fit(examples, settings, control)
    scaling, search = settings.scaling if settings.loss == "tcart" else 1.0, None
    if isinstance(scaling, str):
        if len(examples) >= MIN_SEARCH_ROWS and not control.stopped:
            search = yield from fit.search()
            if search is None:
                return
        scaling = search.best(scaling) if search else DEFAULT_D
    yield from fit.train(float(scaling), search)


class _Fit:
    def __init__(self, examples: Examples, settings: NeuralSettings, control: Control) -> None:
        self.examples, self.settings, self.control = examples, settings, control
        derived = Derived.of(examples)
        table = derived.plain(examples.table)
        inputs = choose_inputs(table, control.flag, *INPUT_SCALES[settings.input_scale])
        self.inputs = replace(inputs, terms=derived.terms, keywords=derived.keywords)
        self.matrix = encode_all(table, self.inputs, control.flag)
        self.truth = examples.truth[: self.matrix.shape[0]]
        self.rows = kernel_rows(self.matrix, self.truth)
        self.divisor = error_divisor(self.truth, settings)
        self.next_report = 0.0

    def train(self, scaling: float, search: ScalingSearch | None) -> Iterator[Progress]:
        trainer = self._trainer((scaling,))
        epochs = epochs_for(len(self.truth), len(self.examples.labels), self.settings)
        start = SEARCH_SHARE if search else 0.0
        errors: list[float] = []

        def progress(message: str, quick: bool) -> Progress:
            net = replace(self._net(trainer), errors=tuple(errors), search=search)
            net = self._with_threshold(net, quick) if self.settings.loss == "bpmll" else replace(net, scaling=scaling)
            return self._report(net, 1 - (1 - start) * (1 - len(errors) / epochs), message)

        for error in trainer.run(self.rows, np.arange(len(self.truth)), epochs, self.divisor, self.control):
            errors.append(float(error[0]))
            if self._report_is_due():
                yield progress(f"Epoch {len(errors)} of {epochs}", quick=True)
        outcome = "Stopped after" if self.control.stopped else "Trained for"
        with_d = f" with D = {scaling:g}" if self.settings.loss == "tcart" else ""
        yield progress(f"{outcome} {len(errors)} of {epochs} epochs{with_d}", quick=self.control.stopped)

    def search(self) -> Generator[Progress, None, ScalingSearch | None]:
        """Train a net per D on each inner fold. After a stop, one of these nets is the last progress report."""
        sample, epochs = self._search_plan()
        splits = self._inner_folds(sample)
        trainers = [self._trainer(GRID)]
        trainers += [self._trainer(GRID) for _ in splits[1:] if not self.control.stopped]
        runs = [
            trainer.run(self.rows, sample[train], epochs, self.divisor, self.control)
            for trainer, (train, _) in zip(trainers, splits, strict=False)
        ]
        default = GRID.index(DEFAULT_D)
        errors: list[float] = []

        def progress(message: str) -> Progress:
            net = replace(self._net(trainers[0], default), scaling=DEFAULT_D, errors=tuple(errors))
            return self._report(net, SEARCH_SHARE * len(errors) / epochs, message)

        with ThreadPool(self.control.threads if len(sample) >= MIN_ROWS_FOR_THREADS else 1) as pool:
            while not self.control.stopped and len(errors) < epochs:
                first, *_ = pool.map(lambda run: next(run, None), runs)
                errors += [] if first is None else [float(first[default])]
                if self._report_is_due():
                    yield progress(f"Choosing D: epoch {len(errors)} of {epochs}")
        search = self._scored(trainers, [sample[test] for _, test in splits])
        if search is None:
            yield progress(f"Stopped while choosing D: this net has D = {DEFAULT_D:g}, and saw part of the rows")
        return search

    def _search_plan(self) -> tuple[np.ndarray, int]:
        """The rows to choose D on, and the epochs."""
        labels, is_quick = self.truth.shape[1], self.settings.quick_search
        inputs = self.matrix.size // len(self.truth)  # of a sparse matrix, the stored ones
        steps = min(SEARCH_STEPS, SEARCH_LABEL_STEPS // (labels + inputs // INPUTS_PER_LABEL))
        sample = self._sample(steps // SEARCH_EPOCHS if is_quick else 0)
        epochs = epochs_for(len(sample), labels, self.settings)
        return sample, min((epochs + 1) // 2, steps // len(sample)) if is_quick else epochs

    def _inner_folds(self, sample: np.ndarray) -> list[SplitRows]:
        """Folds that keep groups together and heed time, as the outer ones do, if there are enough of either."""
        truth, seed = self.truth[sample], self.settings.random_state
        try:
            fold = self.examples.splitter.take(sample).folds(truth, INNER_FOLDS, seed)
        except InputError:
            fold = Splitter().folds(truth, INNER_FOLDS, seed)
        return [fold(number) for number in range(INNER_FOLDS)]

    def _scored(self, trainers: list[Trainer], tests: list[np.ndarray]) -> ScalingSearch | None:
        """Each D's measures on the inner folds' held-out rows, taken together. None after a stop."""
        truth, matrices = self.truth[np.concatenate(tests)], [self.matrix[test] for test in tests]
        values = []
        for lane in range(len(GRID)):
            if self.control.stopped:
                return None
            nets = [self._net(trainer, lane) for trainer in trainers]
            parts = [part for net, matrix in zip(nets, matrices, strict=True) for part in net.forward(matrix)]
            outputs = Outputs(*map(np.concatenate, zip(*parts, strict=True)))
            values.append(evaluate(truth, outputs.prediction(self.examples.exclusive), outputs.scores))
        if self.control.stopped:
            return None
        return ScalingSearch(GRID, {key: tuple(value[key] for value in values) for key in MEASURES})

    def _with_threshold(self, net: Net, quick: bool) -> Net:
        """Fit BP-MLL's threshold by least squares to the middle of the gap between each row's true and false scores."""
        labels = len(net.labels)
        sample = self._sample((QUICK_THRESHOLD_CELLS if quick else THRESHOLD_CELLS) // max(labels, net.hidden.units))
        net = replace(net, threshold=Layer.of(np.zeros((labels, 1)), np.zeros(1)))
        scores, true = np.vstack([part.scores for part in net.forward(self.matrix[sample])]), self.truth[sample] != 0
        lowest, highest = scores.min(axis=1, where=true, initial=2), scores.max(axis=1, where=~true, initial=-2)
        targets = np.select([lowest > 1, highest < -1], [highest + 0.1, lowest - 0.1], (lowest + highest) / 2)
        line = np.linalg.lstsq(np.column_stack([scores, np.ones(len(scores))]), targets, rcond=1e-5)[0]
        return replace(net, threshold=Layer.of(line[:-1, None], line[-1:]))

    def _sample(self, most: int) -> np.ndarray:
        """This many seeded rows, or all of them for 0."""
        if not 0 < most < len(self.truth):
            return np.arange(len(self.truth))
        return np.sort(np.random.default_rng(self.settings.random_state).choice(len(self.truth), most, replace=False))

    def _trainer(self, scalings: tuple[float, ...]) -> Trainer:
        return Trainer(self.matrix.shape[1], len(self.examples.labels), self.settings, scalings)

    def _net(self, trainer: Trainer, lane: int = 0) -> Net:
        hidden, output = trainer.layers(lane)
        examples = self.examples
        return Net(examples.table.columns, examples.labels, self.inputs, hidden, output, exclusive=examples.exclusive)

    def _report_is_due(self) -> bool:
        return time.monotonic() >= self.next_report and not self.control.stopped

    def _report(self, net: Net, fraction: float, message: str) -> Progress:
        self.next_report = time.monotonic() + REPORT_SECONDS
        return Progress(net, fraction, message, net.curves())
