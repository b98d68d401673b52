"""Opening and saving files, with the questions that go with it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mlrule_gui.app.state import recent, recovery
from mlrule_gui.app.state.changes import Notice
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.loading import Confirm, Then
from mlrule_gui.app.state.navigation import FileToCheck
from mlrule_gui.app.state.project import SUFFIX, ProjectState
from mlrule_gui.app.state.versions import SaveConflict
from mlrule_gui.app.widgets import files, questions
from mlrule_gui.app.widgets.import_dialog import ImportDialog
from mlrule_gui.app.widgets.panels import Banner
from mlrule_gui.app.window.file_kinds import kind_of
from mlrule_gui.app.window.notice_banner import NoticeBanner
from mlrule_gui.app.window.side_bar import SideBar
from mlrule_gui.data.formats import format_of
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.samples import SampleFile
from mlrule_gui.engine.learners import DEFAULT_LEARNER, LEARNERS
from mlrule_gui.errors import InputError

PROJECTS: files.Kinds = {"Projects": (SUFFIX,)}
MODELS: files.Kinds = {"Models": (".json",)}
RULES: files.Kinds = {"Rules as text or SQL": (".txt", ".sql")}
_EACH = {**files.DATA, **MODELS, **RULES, **PROJECTS, **files.LAB_FILES}
ANY: files.Kinds = {"Tables, models, rules, projects and lab files": sum(_EACH.values(), ()), **_EACH}


class FileActions:
    def __init__(
        self, window: QWidget, document: Document, side_bar: SideBar, banner: NoticeBanner, recovery_offer: Banner
    ) -> None:
        self._window, self._document, self._side_bar = window, document, side_bar
        self._banner, self._recovery_offer = banner, recovery_offer
        self.project = ProjectState(document)
        self.project.data_lost.connect(self._offer_to_locate)
        self.project.conflicted.connect(self._resolve_conflict)

    # Opening

    def ask_open(self) -> None:
        if path := files.ask_open(self._window, "Open", ANY):
            self.open(path)

    def open(self, path: Path, dropped: bool = False) -> None:
        document, run = self._document, self._document.run
        self._banner.say("")
        if not Path(path).is_file():
            document.fail(
                InputError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")
            )
        elif (kind := kind_of(path)) == "project":
            self.after_saving(lambda: self.project.open(path, lambda: self._opened(path), self._guard()))
        elif kind == "model":
            document.loading.open_model(path, lambda: self._opened_model(path))
        elif kind == "rules" and document.split and document.split.training:
            document.loading.start_list(lambda: self._opened(path), path)
        elif kind == "rules":
            document.warn(f"{path.name} holds rules. First open the table that they are about, and then this file.")
        elif kind == "lab":
            document.go("lab", path)
        elif run and not run.live and (dropped or not document.split):
            answers = {"Learn from it": self._open_data, "Apply the run to it": self._apply_run}
            detail = f"You can learn new rules from it, or see what '{run.name}' predicts for its rows."
            order = list(answers) if document.split else list(answers)[::-1]
            if answer := questions.ask(self._window, f"What is {path.name} for?", detail, *order):
                answers[answer](path)
        else:
            self._open_data(path)

    def open_sample(self, sample: SampleFile) -> None:
        """Show its rules, with no further click."""
        document = self._document

        def learn() -> None:
            self._side_bar.learner.set(LEARNERS[DEFAULT_LEARNER].settings())
            if (key := self._side_bar.learn()) is not None:
                self.project.mark_disposable(key)
            document.go("rules")

        self.after_saving(
            lambda: document.loading.open_data(sample.path, sample.read_options, learn, confirm=self._guard())
        )

    def ask_attach(self) -> None:
        if self.project.lost_file:
            self.locate()
        elif path := files.ask_open(self._window, "Open the model's data"):
            self._document.loading.attach(path)

    def ask_predict(self) -> None:
        if path := files.ask_open(self._window, "Open rows to predict"):
            self._document.go("predictions", path)

    def ask_check(self) -> None:
        if path := files.ask_open(self._window, "Open new rows to check the rules on"):
            self._document.go("predictions", FileToCheck(path))

    def change_read_options(self) -> None:
        if (dataset := self._document.dataset) and dataset.path:
            load = self._document.loading.set_read_options
            ImportDialog(self._window, self._document, dataset.path, dataset.read_options, load).open()

    def _offer_to_locate(self, text: str) -> None:
        self._banner.tell(Notice(text, "warning", applies=lambda: self.project.lost_file), {"Find it…": self.locate})

    def locate(self) -> None:
        if (lost := self.project.lost_file) and (path := files.ask_open(self._window, f"Find {Path(lost).name}")):
            self.project.locate(path)

    def close(self) -> None:
        def forget() -> None:
            self._document.loading.cancel()
            self._document.reset()
            self._document.go("start")

        self.after_saving(forget)

    def offer_recovery(self) -> None:
        offer = self._recovery_offer
        offer.say("")
        if not (copy := recovery.abandoned_copy()):
            return

        def recovered() -> None:
            offer.say("")
            self._show_content()

        def recover() -> None:
            self.after_saving(lambda: self.project.recover(copy, recovered, self._guard()))

        def discard() -> None:
            copy.discard()
            self.offer_recovery()

        named = f" in {file.path.name}" if (file := copy.project_file()) else ""
        text = f"mlrule-gui was closed without warning, and there is unsaved work{named}."
        offer.say(text, "info", {"Recover it": recover, "Discard it": discard})

    def _apply_run(self, path: Path) -> None:
        if self._document.split:
            self._document.go("predictions", path)
        else:
            self._document.loading.attach(path)

    def _open_data(self, path: Path) -> None:
        document = self._document

        def load(options: ReadOptions, done: Callable[[], object], failed: Callable[[Exception], object]) -> None:
            guard = self._guard()

            def confirm(replace_work: Callable[[], object]) -> None:
                done()  # the preview closes before any question is asked
                guard(replace_work)

            document.loading.open_data(path, options, lambda: self._opened(path, options), failed, confirm)

        known = recent.read_options_of(path) or ReadOptions()

        def preview(error: Exception | None = None) -> None:
            if error and not isinstance(error, InputError):
                document.fail(error)
            else:
                ImportDialog(self._window, document, path, known, load).open()

        # An ARFF file declares its types and mostly its labels, so there is nothing to guess.
        self.after_saving((lambda: load(known, lambda: None, preview)) if format_of(path) == "arff" else preview)

    def _opened_model(self, path: Path) -> None:
        if run := self._document.run:
            self.project.mark_disposable(run.key)
        self._opened(path)

    def _opened(self, path: Path, options: ReadOptions | None = None) -> None:
        recent.add(path, options)
        files.remember(path)
        self._show_content()

    def _show_content(self) -> None:
        document = self._document
        if run := document.run:
            document.go("rules" if run.kind == "rules" else "evaluate")
        else:
            document.go("lab" if document.content.lab.shown and not document.split else "data")

    # Saving

    def after_saving(self, go_on: Callable[[], object]) -> None:
        """Call `go_on` once unsaved work has been saved or discarded, asking the user if there is any."""
        if not self.project.unsaved:
            go_on()
            return
        name = self.project.path.name if self.project.path else "a project"
        detail = "Otherwise the runs, edits, results and lab examples that you have not saved are lost."
        answer = questions.ask(self._window, f"Save your work to {name}?", detail, "Save", "Don't save")
        if answer == "Save":
            guard = self._guard()
            self.save(lambda: guard(go_on))
        elif answer:
            go_on()

    def _guard(self) -> Confirm:
        """For a load or a save that starts now: if the user goes on working before it ends, they are asked again."""
        revision = self._document.user_revision
        return lambda go_on: go_on() if self._document.user_revision == revision else self.after_saving(go_on)

    def _resolve_conflict(self, conflict: SaveConflict, then: Then) -> None:
        assert self.project.path
        answers: dict[str, Callable[[], object]] = {
            "Keep both": lambda: self.project.merge_and_save(then),
            "Save as…": lambda: self.save_as(then, name_ending=" copy"),
            "Overwrite": lambda: self.project.overwrite(conflict, then),
        }
        question = f"{self.project.path.name} was changed by another window or program"
        detail = (
            "Your work is not saved yet. “Keep both” adds the file's new runs, results and lab examples to yours, and "
            "saves them all. “Save as…” leaves the file as it is. “Overwrite” discards the changes in it."
        )
        if answer := questions.ask(self._window, question, detail, *answers):
            answers[answer]()

    def save(self, then: Then = None) -> None:
        if self.project.path:
            self.project.save(self.project.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then = None, name_ending: str = "") -> None:
        dataset = self._document.dataset
        model = self.project.path or (dataset.path if dataset else None) or Path("rules")
        if path := files.ask_save(self._window, "Save project", model.stem + name_ending + SUFFIX, PROJECTS):

            def saved() -> None:
                recent.add(path)
                if then:
                    then()

            self.project.save(path, saved)
