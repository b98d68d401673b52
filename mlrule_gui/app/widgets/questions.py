"""Asks the user to choose, in plain text."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from mlrule_gui.app.widgets.basics import Label, button, column, row


def ask(parent: QWidget, question: str, detail: str, *answers: str) -> str | None:
    """The chosen answer, or None for Cancel. The first answer is the default."""
    dialog = QDialog(parent)
    dialog.setWindowTitle("mlrule-gui")
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    dialog.setMinimumWidth(440)
    buttons = [
        button(answer, lambda index=index: dialog.done(index), look="primary" if index == 1 else "")  # type: ignore[misc]
        for index, answer in enumerate(answers, 1)
    ]
    words = Label(question, "heading", wrap=True), Label(detail, "muted", wrap=True)
    dialog.setLayout(
        column(*words, 12, row(None, *buttons[:0:-1], button("Cancel", dialog.reject), buttons[0]), margins=20)
    )
    buttons[0].setDefault(True)
    buttons[0].setFocus()
    index = dialog.exec()
    dialog.deleteLater()
    return answers[index - 1] if index else None
