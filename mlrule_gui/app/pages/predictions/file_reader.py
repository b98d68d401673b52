"""Reads a file of new rows for the run, and tells how that went."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from mlrule_gui.app.page import Page
from mlrule_gui.app.pages.predictions.read_options_dialog import ReadOptionsDialog
from mlrule_gui.app.state.new_file import NewFile
from mlrule_gui.app.state.rows import NEW, Rows
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.panels import Banner
from mlrule_gui.data.formats import format_of
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.errors import InputError


class FileReader(QObject):
    started = Signal(str)  # the file's name
    finished = Signal(Rows)
    abandoned = Signal()  # it failed, or was cancelled
    unseen_wanted = Signal(Rows)  # the user asks for the rows with values that the model never met

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self._page, self._document, self._worker = page, page.document, page.worker()
        self.news = Banner(closable=True)

    def read(self, path: Path, given: ReadOptions, then_check: bool = False) -> None:
        document, run = self._document, self._document.run
        assert run

        def done(file: NewFile) -> None:
            document.set_new_file(run, file)
            document.select_example(None)
            self.finished.emit(file.rows)
            if then_check:
                document.go("rules", "new")

        def failed(error: Exception) -> None:
            self.abandoned.emit()
            if isinstance(error, InputError) and _has_choices(path) and self._page.isVisible():
                self._ask_options(path, given, then_check).complain(str(error))
            else:
                document.fail(error)

        self.started.emit(path.name)
        self._worker.compute(lambda control: NewFile.read(run.run, path, given, control), done, failed)

    def cancel(self) -> None:
        self._worker.cancel()
        self.abandoned.emit()

    def tell_of(self, run: NamedRun, rows: Rows) -> None:
        """Say how a new file was read, and how many of its values the model never met."""
        if rows.kind != NEW:
            self.news.say("")
            return
        dataset = rows.dataset
        notes = dataset.notes[-4:]  # the warnings come last
        sentences = [f"Predicted {rows}.", *notes, *([] if dataset.unseen else ["No value is new to the model."])]
        actions: dict[str, Callable[[], object]] = {}
        if dataset.unseen:
            actions["Show those rows"] = lambda: self.unseen_wanted.emit(rows)
        if run.editable:
            actions["Check the rules"] = lambda: self._document.go("rules", "new")
        if run.new_file and (path := dataset.path) and _has_choices(path):
            given = replace(run.new_file.options, sheet=dataset.read_options.sheet)
            actions["Read it otherwise…"] = lambda: self._ask_options(path, given)
        self.news.say(" ".join(sentences), "warning" if dataset.unseen else "info", actions)

    def _ask_options(self, path: Path, given: ReadOptions, then_check: bool = False) -> ReadOptionsDialog:
        dialog = ReadOptionsDialog(
            self._page, self._document, path, given, lambda chosen: self.read(path, chosen, then_check)
        )
        dialog.open()
        return dialog


def _has_choices(path: Path) -> bool:
    """Whether a file can be read in more than one way."""
    return path.is_file() and format_of(path) in ("delimited", "workbook")
