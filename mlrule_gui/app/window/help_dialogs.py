"""The dialogs that only inform: the glossary, keys, the version, and the details of a failure."""

from collections.abc import Iterable
from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPlainTextEdit, QWidget

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Item, Label, button, column, panel, row, scrolled
from mlrule_gui.app.widgets.dialog import Dialog
from mlrule_gui.app.widgets.tree.large_type import Prose
from mlrule_gui.app.window.glossary import GLOSSARY


def _show(parent: QWidget, title: str, content: Item, *buttons: Item, size: tuple[int, int] = (440, 0)) -> None:
    dialog = Dialog(parent, title, *size)
    closer = button("Close", dialog.accept, look="primary")
    closer.setDefault(True)
    foot = row(None, *buttons, closer)
    dialog.setLayout(column(Label(title, "title"), content, foot, spacing=14, margins=20, grow=content))
    dialog.open()


def show_glossary(parent: QWidget) -> None:
    entries = {
        f"{term} {meaning}".casefold(): panel(column(Prose(term, bold=True), Prose(meaning), spacing=1))
        for term, meaning in GLOSSARY.items()
    }
    field, nothing = QLineEdit(placeholderText="Find a word", clearButtonEnabled=True), Prose(look="muted")
    field.setAccessibleName("Find a word")

    def narrow(typed: str) -> None:
        matches = [typed.strip().casefold() in text for text in entries]
        for entry, is_match in zip(entries.values(), matches, strict=True):
            entry.setVisible(is_match)
        nothing.setText("" if any(matches) else "No entry has that word.")

    field.textChanged.connect(narrow)
    listed = scrolled(column(*entries.values(), nothing, None, spacing=12, margins=(0, 0, 10, 0)))
    listed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    source = Label(
        "Sections and definitions are those of Michael Rapp, “A Separate-and-Conquer Algorithm for Learning "
        "Multi-Label Head Rules”, master's thesis, TU Darmstadt, 2016.",
        "small",
        wrap=True,
    )
    _show(parent, "Glossary", column(field, listed, source, grow=listed), size=(720, 640))
    field.setFocus()


def show_keys(parent: QWidget, actions: Iterable[QAction]) -> None:
    grid = QGridLayout()
    grid.setHorizontalSpacing(20)
    keyed = [action for action in actions if not action.shortcut().isEmpty()]
    for index, action in enumerate(keyed):
        side, line = divmod(index, (len(keyed) + 1) // 2)
        grid.addWidget(
            Label(action.shortcut().toString(QKeySequence.SequenceFormat.NativeText), "strong"), line, 2 * side
        )
        grid.addWidget(Label(action.iconText().partition(":")[0], "muted"), line, 2 * side + 1)
    _show(parent, "Keyboard shortcuts", grid)


def show_about(parent: QWidget) -> None:
    text = (
        f"Version {version('mlrule-gui')}. It learns multi-label decision lists, and lets you look inside them.\n\n"
        "Built with Qt for Python. The icons are Material Design Icons."
    )
    _show(parent, "mlrule-gui", Label(text, wrap=True))


def show_details(parent: QWidget, details: str) -> None:
    text = QPlainTextEdit(details, readOnly=True, tabChangesFocus=True)
    text.setFont(theme.font(0.9, mono=True))
    copier = button("Copy for a bug report", lambda: QGuiApplication.clipboard().setText(details))
    _show(parent, "What went wrong", text, copier, size=(860, 480))
