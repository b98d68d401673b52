"""After the first paint, imports the pages and libraries and compiles the kernels, in the background."""

from importlib import import_module

from PySide6.QtCore import QObject, QTimer

from mlrule_gui.app import kernels
from mlrule_gui.app.pages import PAGES
from mlrule_gui.app.widgets.plot import matplotlib_lock
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.learners import DEFAULT_LEARNER
from mlrule_gui.engine.learning import Control

_LARGE_PARTS = (
    *("rules.list_card", "rules.new_rows.notice", "rules.one_rule.editor", "rules.text_card", "rules.panes"),
    *("predictions.browser", "predictions.detail", "evaluate.compare"),
)
"""They are imported before their page, which would else take too long in one go."""


def _compile(control: Control) -> None:
    for learner in dict.fromkeys([DEFAULT_LEARNER, *kernels.FAMILIES.values()]):
        if not kernels.wait_for(learner, control):
            return


def _import_basics(control: Control) -> None:
    import_module("mlrule_gui.app.state.sources")


def _load_the_rest(control: Control) -> None:
    import_module("numba")
    with matplotlib_lock:
        for name in ("matplotlib", "matplotlib.figure", "matplotlib.backends.backend_agg"):
            if not control.stopped:
                import_module(name)


class Preloader(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._compiler, self._importer = Worker(self), Worker(self)
        self._modules = [*_LARGE_PARTS, *(f"{key}.page" for key in PAGES)]

    def start(self) -> None:
        self._compiler.compute(_compile, lambda _: None)
        self._importer.compute(_import_basics, lambda _: self._import_next())

    def _import_next(self) -> None:
        """One at a time, and on the GUI thread, since PySide sets up its classes on first use."""
        if self._modules:
            QTimer.singleShot(20, self, self._import_next)
            import_module(f"mlrule_gui.app.pages.{self._modules.pop(0)}")
        else:
            self._importer.compute(_load_the_rest, lambda _: None)
