"""The dialogs that only inform: keys, the version, and the details of a failure."""

from collections.abc import Iterable
from importlib.metadata import version

from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QWidget

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Item, Label, button, column, row
from mlrule_gui.app.widgets.dialog import Dialog


def _show(parent: QWidget, title: str, content: Item, *buttons: Item, size: tuple[int, int] = (440, 0)) -> None:
    dialog = Dialog(parent, title, *size)
    closer = button("Close", dialog.accept, look="primary")
    closer.setDefault(True)
    foot = row(None, *buttons, closer)
    dialog.setLayout(column(Label(title, "title"), content, foot, spacing=14, margins=20, grow=content))
    dialog.open()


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
