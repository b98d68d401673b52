"""The example in view as an exercise: the student fills in its tree, and each answer is checked."""

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QStackedWidget

from mlrule_gui.app import kernels
from mlrule_gui.app.page import SPACING
from mlrule_gui.app.pages.lab import exercise_text as words
from mlrule_gui.app.pages.lab.exercise_tree import exercise_tree
from mlrule_gui.app.pages.lab.matrix_editor import MatrixCard, MatrixGrid
from mlrule_gui.app.pages.lab.state import LabState
from mlrule_gui.app.pages.lab.tab import LabTab
from mlrule_gui.app.pages.lab.variants_dialog import VariantsDialog
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import button, column, panel, row, set_look
from mlrule_gui.app.widgets.panels import Card, Empty, EmptyState
from mlrule_gui.app.widgets.tree.canvas import Canvas
from mlrule_gui.app.widgets.tree.diagram import Details
from mlrule_gui.app.widgets.tree.formulas import formula_lines
from mlrule_gui.app.widgets.tree.inspector import Inspector
from mlrule_gui.app.widgets.tree.large_type import Prose, type_size
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.lab.examples import Attempt, LabExample
from mlrule_gui.engine.lab.exercise import Solution, as_exercise
from mlrule_gui.engine.seco.explain.trace import Head
from mlrule_gui.errors import InputError

FIRST_HEAD: Head = ((0, 1),)
HOW = "Click a head, type its value as a fraction or a decimal, and press Enter. Enter again moves on."


class ExerciseTab(LabTab):
    def __init__(self, document: Document, state: LabState) -> None:
        super().__init__()
        self._document, self._state, self._solver = document, state, Worker(self, document.fail)
        self.solution: Solution | None = None
        self.head, self._explained = FIRST_HEAD, False
        self.grid, self.inspector, self.canvas = MatrixGrid(state), Inspector(), Canvas()
        self.grid.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.progress, self.head_name, self.setting = (Prose(bold=True, scale=scale) for scale in (1.1, 1.05, 1.0))
        self.task, self.feedback, self.rules = Prose(), Prose(), Prose(look="muted")
        self.head_name.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.field = QLineEdit(placeholderText="Its value", maxLength=20)
        self.field.setAccessibleName("Value of the head")
        self.field.setFixedWidth(100)
        self.check_button = button("Check", self._submit, look="primary")
        self.check_button.setMinimumWidth(100)  # for either of its texts
        self.pruned = self._toggle(
            "Pruned", "pruned", "content-cut", "The search never scores this head or its branch."
        )
        self.found = self._toggle("Found", "found", "flag-outline", "The search ends on this head.")
        self.best = self._toggle("Best", "best", "star-outline", f"The best of all heads. {words.BEST_HEAD}")
        self._restarter = button("Start again", lambda: self._answer(Attempt(), "Start again"), look="quiet")
        self._explainer = button("Show the working", self._explain, look="link")
        maker = button("New exercises…", self._ask_variants, icon="dice-multiple-outline")
        controls = (self.field, self.check_button, 10, self.pruned, self.found, self.best)
        answers = row(self.head_name, *controls, grow=self.head_name)  # the controls stay put as the name changes
        remarks = row(self.feedback, self._explainer, grow=self.feedback)
        header = row(self.progress, self._restarter, maker, grow=self.progress)
        sheet = Card(
            "", column(header, self.task, self.canvas, answers, remarks, spacing=5, grow=self.canvas), padding=10
        )
        side = MatrixCard(self.grid, self.inspector, self.setting, self.rules)
        self._empty, self._stack = EmptyState(Empty("timer-sand", "Preparing…")), QStackedWidget()
        self._stack.addWidget(self._empty)
        self._stack.addWidget(panel(row(side, sheet, spacing=SPACING, grow=sheet)))
        self.setLayout(column(self._stack))
        self.setFocusProxy(self.field)
        self.canvas.picked.connect(lambda box: self._select(box.key))
        self.field.returnPressed.connect(self._submit)
        self.field.textChanged.connect(self._name_check_button)
        self.canvas.installEventFilter(self)
        self.field.installEventFilter(self)
        state.changed.connect(self.invalidate)
        type_size.changed.connect(self.invalidate)

    @property
    def attempt(self) -> Attempt:
        return self._state.example.attempt or Attempt()

    def refresh(self) -> None:
        exercise = as_exercise(self._state.example)
        if self.solution and _question(self.solution.example) == _question(exercise):
            self._solver.cancel()
            self._show()
            return
        self.solution = None
        self._solver.compute(
            lambda control: Solution(exercise) if kernels.wait_for("seco", control) else None, self._take, self._refuse
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A click on the tree leads to the field. Once a value is checked, the field leaves Undo to the window."""
        if watched is self.canvas and event.type() == QEvent.Type.MouseButtonRelease:
            self.field.setFocus()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            keys = QKeySequence.StandardKey
            return (event.matches(keys.Undo) or event.matches(keys.Redo)) and not self._has_new_value()
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.canvas.hasFocus() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.field.setFocus()
        else:
            event.ignore()

    def _toggle(self, text: str, mark: str, icon: str, tip: str) -> QPushButton:
        made = button(text, lambda: self._mark(mark), icon=icon, tip=tip)
        made.setCheckable(True)
        return made

    def _take(self, solution: Solution | None) -> None:
        self.solution, self.head, self._explained = solution, FIRST_HEAD, False
        self._stack.setCurrentIndex(1)
        self._show()
        if self.isVisible() and not isinstance(self.window().focusWidget(), QComboBox | QPushButton):
            self.field.setFocus()  # but not away from someone who is going through a list with the arrow keys

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            self._document.fail(error)
            return
        actions = {"New exercises…": self._ask_variants}
        self._empty.set(Empty("file-tree-outline", "Too many heads to do by hand", str(error), actions))
        self._stack.setCurrentWidget(self._empty)

    def _ask_variants(self) -> None:
        VariantsDialog(self, self._document, self._state).open()

    # Showing

    def _show(self) -> None:
        if not (solution := self.solution):
            return
        attempt, heads, note = self.attempt, solution.worked, self._state.example.note
        done, wrong = (sum(test(attempt, head) for head in heads) for test in (solution.is_done, solution.is_wrong))
        picks = {"Found": attempt.found or not solution.asks_for_found, "Best": attempt.best}
        unpicked = " and ".join(name for name, picked in picks.items() if not picked) * (done == len(heads))
        progress = f"{done} of {len(heads)} heads done" + f", {wrong} wrong" * bool(wrong)
        solved = solution.is_solved(attempt)
        self.progress.setText("✓ Solved" if solved else progress + f". Now pick {unpicked}" * bool(unpicked))
        self.task.setText(words.conclusion(solution) if solved else words.task(solution))
        self.setting.setText(words.full_setting_text(solution.example))
        self.rules.setText("\n\n".join(filter(None, [note, *words.instructions(solution)])))
        self._restarter.setEnabled(attempt != Attempt())
        for toggle in (self.pruned, self.found):
            toggle.setVisible(solution.asks_for_found)
        self.canvas.show_tree(exercise_tree(solution, attempt, brief=type_size.large), anchor=self.head)
        self._show_head(solution)

    def _show_head(self, solution: Solution) -> None:
        """The counted cells come with any value, and the arithmetic with the right one."""
        attempt, head, example = self.attempt, self.head, solution.example
        worked, is_right = solution.worked[head], solution.value_is_right(attempt, head)
        explained = bool(is_right) or self._explained
        sums = formula_lines(worked, example.settings, example.labels) if explained else ()
        details = Details(words.head_names(example, head), "", worked.counts, sums, worked.labels, worked.cells)
        counted = explained or is_right is not None
        self.grid.mark(details if counted else None)
        self.inspector.set(details)
        self.inspector.setVisible(counted)
        self._explainer.setEnabled(not explained)
        self.canvas.set_moment(selected=head)
        self.canvas.reveal(head)
        self.head_name.setText(words.braced(example, head))
        self.field.setText(dict(attempt.values).get(head, ""))
        self.field.selectAll()
        self.pruned.setChecked(head in attempt.pruned)
        self.found.setChecked(head == attempt.found)
        self.best.setChecked(head == attempt.best)
        self._name_check_button()
        said = words.feedback(solution, attempt, head)
        self._say(said or HOW, "wrong" if solution.is_wrong(attempt, head) else "right" if said else "muted")

    def _say(self, text: str, look: str) -> None:
        """In two lines' room, so that the tree stays in place."""
        set_look(self.feedback, look)
        self.feedback.setText(text)
        self.feedback.setMinimumHeight(2 * self.feedback.fontMetrics().lineSpacing() + 2)

    def _has_new_value(self) -> bool:
        return self.field.text().strip() != dict(self.attempt.values).get(self.head, "")

    def _name_check_button(self) -> None:
        answered = self.field.text().strip() or self.head in self.attempt.pruned
        self.check_button.setText("Next head" if answered and not self._has_new_value() else "Check")

    # Answering

    def _select(self, head: Head) -> None:
        """A value that was typed for the head before is not lost."""
        if self.solution and head and self._check_value():
            self.head, self._explained = head, False
            self._show_head(self.solution)

    def _explain(self) -> None:
        self._check_value()
        self._explained = True
        self._show()

    def _check_value(self) -> bool:
        """Take what was typed, if it is new. False if it is no number."""
        if self.solution and self._has_new_value():
            try:
                self._answer(self.solution.with_value(self.attempt, self.head, self.field.text()), "Give a value")
            except InputError as error:
                self._say(str(error), "warning")
                return False
        return True

    def _submit(self) -> None:
        """Check a new value, or else go on to the next head that is not done."""
        if self._has_new_value():
            self._check_value()
        elif solution := self.solution:
            heads = list(solution.worked)
            after = heads.index(self.head) + 1
            open_heads = (head for head in heads[after:] + heads[:after] if not solution.is_done(self.attempt, head))
            self._select(next(open_heads, self.head))
        self.field.setFocus()

    def _mark(self, mark: str) -> None:
        self._check_value()
        attempt, head = self.attempt, self.head
        if self.solution and mark == "pruned":
            self._answer(self.solution.with_pruned_flipped(attempt, head), "Change what is pruned")
        elif self.solution:
            self._answer(replace(attempt, **{mark: () if getattr(attempt, mark) == head else head}), f"Pick {mark}")

    def _answer(self, attempt: Attempt, what: str) -> None:
        """An example that is no exercise stays as it is, and the answers go into a copy."""
        example = self._state.example
        answered = replace(as_exercise(example), attempt=attempt)
        if example.attempt:
            self._state.replace(answered, what)
        else:
            self._state.add([answered], what, load=False)


def _question(exercise: LabExample) -> object:
    return exercise.labels, exercise.rows, exercise.settings
