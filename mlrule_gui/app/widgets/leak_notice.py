"""Warns, beside a run's score, of a column or a word that gives a label away."""

from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.roles import with_role
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.basics import no_mnemonic
from mlrule_gui.app.widgets.panels import Banner
from mlrule_gui.app.worker import Worker
from mlrule_gui.data.samples import SAMPLES
from mlrule_gui.engine.evaluation.leaks import Leak, find_leaks, leak_warning
from mlrule_gui.plots.style import short

_SAMPLE_PATHS = {sample.path.resolve() for sample in SAMPLES}  # their labels were made from their columns


class LeakNotice(Banner):
    """Only the columns that the run's model tests count."""

    def __init__(self, document: Document) -> None:
        super().__init__(closable=True)
        self._document = document
        self._worker = Worker(self, document.fail)
        self._shown: tuple[int, list[Leak]] | None = None  # once dismissed, it stays so until this changes

    def follow(self, run: NamedRun) -> None:
        if self._shown and self._shown[0] != run.key:
            self._show(run, [])
        if run.live or not run.training or run.training.dataset.path in _SAMPLE_PATHS:
            self._worker.cancel()
            return
        examples, model = run.training.examples, run.model
        self._worker.compute(lambda control: find_leaks(examples, model, control), lambda leaks: self._show(run, leaks))

    def _show(self, run: NamedRun, leaks: list[Leak]) -> None:
        if self._shown == (run.key, leaks):
            return
        self._shown, actions = (run.key, leaks), {}
        open_split = self._document.split
        has_others = len(run.model.columns) > 1
        if leaks and has_others and run.split and open_split and run.split.dataset.path == open_split.dataset.path:
            column = leaks[0].column
            actions[no_mnemonic(f"Learn without {short(column, 24)}")] = lambda: self._learn_without(run, column)
        self.say(leak_warning(leaks), "warning", actions)

    def _learn_without(self, run: NamedRun, column: str) -> None:
        document = self._document
        if run.split and not (document.learning.active or document.loading.active):
            options = with_role(run.split.dataset.read_options, [column], "ignore")
            settings, name = run.run.settings, f"Without {short(column, 24)}"
            document.loading.set_read_options(options, lambda: document.learning.start(settings, name))
