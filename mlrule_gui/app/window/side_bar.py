"""The side bar: the data, the learner, Learn and Stop, and the runs."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.rows import SHARES, HoldoutChoice
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import (
    Combo,
    ElidedLabel,
    Label,
    button,
    column,
    divider,
    icon_button,
    panel,
    row,
    scrolled,
    set_look,
)
from mlrule_gui.app.widgets.files import ask_open
from mlrule_gui.app.widgets.form import TITLE_WIDTH
from mlrule_gui.app.window.learner_box import LearnerBox
from mlrule_gui.app.window.pin_choice import PinChoice
from mlrule_gui.app.window.run_list import RunList, score_title
from mlrule_gui.app.window.split_dialog import SplitDialog
from mlrule_gui.engine.plurals import several
from mlrule_gui.errors import InputError

_HELD_OUT = "Rows that learning never sees. Scores on them tell how the rules will do on new rows."


class SideBar(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        set_look(self, "sidebar")
        self.setFixedWidth(self.fontMetrics().height() * 17)
        self._document = document
        self.file_name, self.shape = ElidedLabel(look="heading"), Label(look="small", wrap=True)
        self.holdout = Combo(_HELD_OUT, name="Held-out rows")
        self.holdout.activated.connect(self._choose_holdout)
        self._holdouts: list[HoldoutChoice] = []
        self.split_method = Label(look="small", wrap=True)
        self.split_button = icon_button("pencil-outline", "Change how held-out rows are chosen", self._choose_split)
        self._split_line = panel(row(self.split_method, self.split_button, spacing=2, grow=self.split_method))
        self.read_options_button = icon_button(
            "table-cog", "Change how the file is read", lambda: document.ask("read_options")
        )
        self.learner = LearnerBox()
        self.pins = PinChoice(document)
        self.learn_button = button("Learn", self._press, icon="play", look="primary")
        self.learn_button.setMinimumHeight(34)
        self.progress = QProgressBar(textVisible=False)
        self.message = ElidedLabel(look="small")
        self.runs = RunList(document)
        self._runs_title = Label(
            "RUNS", "section", tip="Each press of Learn adds a run. The pages show the one picked."
        )

        title = Label("Held out", "muted", tip=_HELD_OUT)
        title.setFixedWidth(TITLE_WIDTH // 2 + 4)
        self._fields = column(
            Label("DATA", "section"),
            column(row(self.file_name, self.read_options_button, grow=self.file_name), self.shape, spacing=0),
            column(row(title, self.holdout, spacing=6, grow=self.holdout), self._split_line, spacing=0),
            Label("LEARNER", "section"),
            self.learner,
            None,
            spacing=5,
            margins=(14, 8, 14, 0),
        )
        self._settings = scrolled(self._fields, fitted=True)
        parts = self.learner.caution, self.pins, self.learn_button, self.progress, self.message
        action = column(*parts, spacing=5, margins=(14, 4, 14, 8))
        self._score_title = Label(look="small", tip="On the held-out rows, if the run has any.")
        runs = column(
            row(6, self._runs_title, None, self._score_title, 6),
            self.runs,
            spacing=2,
            margins=(8, 6, 8, 2),
            grow=self.runs,
        )
        self.setLayout(column(self._settings, action, divider(), runs, spacing=0, margins=(0, 0, 1, 0), grow=runs))
        self._settings.verticalScrollBar().rangeChanged.connect(self._make_room_for_scroll_bar)
        self.learner.more.toggled.connect(lambda: QTimer.singleShot(30, self, self._scroll_to_advanced))
        document.changed.connect(self._refresh)
        self._refresh(Change.ALL)

    @property
    def can_learn(self) -> bool:
        document = self._document
        return bool(document.split) and not (document.learning.active or document.loading.active)

    def learn(self) -> int | None:
        """Returns the key of the new run."""
        if not self.can_learn:
            return None
        try:
            settings = self.learner.settings()
        except InputError as error:
            self._document.fail(error)
            return None
        return self._document.learning.start(settings, self.learner.run_name(), self.pins.kept)

    def _make_room_for_scroll_bar(self) -> None:
        """It lies in the margin, so that the fields keep their width."""
        bar = self._settings.verticalScrollBar()
        self._fields.setContentsMargins(14, 8, max(14 - bar.sizeHint().width() * (bar.maximum() > 0), 0), 0)

    def _scroll_to_advanced(self) -> None:
        more = self.learner.more
        self._settings.verticalScrollBar().setValue(self.learner.y() + more.y() - 4 if more.isChecked() else 0)

    def _press(self) -> None:
        self._document.ask("stop" if self._document.learning.active else "learn")

    def _refresh(self, change: Change) -> None:
        self._score_title.setText(score_title(self._document.runs))
        if change & Change.DATA:
            self._show_data()
        if change & (Change.DATA | Change.STATUS):
            self._show_status()

    def _show_data(self) -> None:
        split = self._document.split
        self.holdout.clear()
        for widget in (self.holdout, self.read_options_button):
            widget.setEnabled(split is not None)
        self._split_line.setVisible(bool(split and split.training))
        if not split:
            self.file_name.setText("No data")
            self.shape.setText("Open a table to learn from.")
            return
        dataset = split.dataset
        counts = {"row": len(dataset), "feature": len(dataset.table.columns)}
        counts["class" if dataset.read_options.target else "label"] = len(dataset.labels)
        self.file_name.setText(dataset.path.name if dataset.path else "Table")
        self.shape.setText(" · ".join(several(count, noun) for noun, count in counts.items()))
        self.learner.set_names([feature.name for feature in dataset.table.columns], dataset.labels)
        test_path, share, _, method = split.holdout
        options = {HoldoutChoice(path): path.name for path in (split.test_beside, test_path) if path}
        options |= {HoldoutChoice(share=share): f"{share:.0%} of the rows" for share in sorted(SHARES)}
        options[HoldoutChoice(share=0)] = "None: learn from all"
        current = HoldoutChoice(test_path) if test_path else split.holdout._replace(method=None)
        options.setdefault(current, f"{share:.0%} of the rows")
        self._holdouts = list(options)
        self.holdout.addItems([*options.values(), "Another file…"])
        self.holdout.setCurrentIndex(self._holdouts.index(current))
        how = str(method) if method else "Folds for cross-validation"
        self.split_method.setText(how[0].upper() + how[1:])

    def _choose_holdout(self, index: int) -> None:
        if index < len(self._holdouts):
            self._document.loading.set_holdout(self._holdouts[index])
        elif path := ask_open(self, "Score on the rows of another file"):
            self._document.loading.set_holdout(HoldoutChoice(path.resolve()))
        else:
            self._show_data()

    def _choose_split(self) -> None:
        if split := self._document.split:
            dialog = SplitDialog(self, split)
            dialog.accepted.connect(lambda: self._document.loading.set_read_options(dialog.read_options()))
            dialog.open()

    def _show_status(self) -> None:
        learning = self._document.learning
        active = learning.active
        self.learn_button.setText("Stop" if active else "Learn")
        self.learn_button.setIcon(theme.icon("stop", "wrong") if active else theme.icon("play", "on_accent"))
        self.learn_button.setToolTip("Stop now, and keep what has been learned." if active else "Learn a new run.")
        self.learn_button.setEnabled(active or self.can_learn)
        set_look(self.learn_button, "" if active else "primary")
        self.progress.setVisible(active)
        self.message.setVisible(active)
        self.progress.setMaximum(0 if learning.fraction is None else 100)
        self.progress.setValue(round(100 * (learning.fraction or 0)))
        self.message.setText(learning.message)
