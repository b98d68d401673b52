"""A field for rules as text, which completes names and underlines a fault."""

import re

from PySide6.QtCore import QMimeData, QStringListModel, Qt
from PySide6.QtGui import QFont, QKeyEvent, QResizeEvent, QSyntaxHighlighter, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.highlighting import utf16_length
from mlrule_gui.export.rule_text.completion import Completion, completions
from mlrule_gui.export.rule_text.scanner import RuleTextError
from mlrule_gui.export.rule_text.schema import Schema

_COLOURED = re.compile(
    r'"[^"]*"|(?P<muted>(?<!\S)(?:#|--|//).*|^\s*\d+\.\s)|\b(?P<accent>if|then|else|and|or|(?-i:STOP|CASE|WHEN|END))\b',
    re.IGNORECASE,
)


class _Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        for match in _COLOURED.finditer(text):
            if match.lastgroup:
                look = QTextCharFormat()
                look.setForeground(theme.color(match.lastgroup))
                look.setFontWeight(QFont.Weight.Bold if match["accent"] else QFont.Weight.Normal)
                self.setFormat(utf16_length(text[: match.start()]), utf16_length(match[0]), look)


class RuleTextEdit(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName("The rules as text")
        self.document().setDefaultFont(theme.font(mono=True))
        self.schema: Schema | None = None
        self._highlighter = _Highlighter(self.document())
        theme.changed.connect(self._highlighter.rehighlight)
        self._offers: list[Completion] = []
        self.choices = QStringListModel(self)
        self._completer = QCompleter(self.choices, self)
        self._completer.setWidget(self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        popup = self._completer.popup()
        assert popup
        self.popup = popup
        popup.setStyleSheet("QListView { border: 1px solid palette(highlight); }")
        popup.clicked.connect(lambda index: self._accept(index.row()))

    @property
    def text(self) -> str:
        """`toPlainText` would change a no-break space."""
        return re.sub("[\u2028\u2029]", "\n", self.document().toRawText())

    def underline(self, error: RuleTextError | None) -> None:
        marks = []
        if error:
            marks.append(mark := QTextEdit.ExtraSelection())
            look = QTextCharFormat()
            look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            look.setUnderlineColor(theme.color("wrong"))
            look.setBackground(theme.color("wrong_soft"))
            mark.cursor, mark.format = self.cursor_over(error.start, max(error.end, error.start + 1)), look  # type: ignore[attr-defined]
        self.setExtraSelections(marks)

    def cursor_over(self, start: int, end: int) -> QTextCursor:
        cursor, text = self.textCursor(), self.text
        cursor.setPosition(utf16_length(text[:start]))
        cursor.setPosition(utf16_length(text[:end]), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """A dropped file is for the window to open."""
        return not source.hasUrls() and super().canInsertFromMimeData(source)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Tab takes the first choice. Enter takes only a marked one, and else starts a line."""
        key, line = event.key(), self.popup.currentIndex().row()
        has_control = event.modifiers() == Qt.KeyboardModifier.ControlModifier
        is_enter = key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if self.popup.isVisible() and (key == Qt.Key.Key_Tab or (is_enter and line >= 0 and not has_control)):
            self._accept(max(line, 0))
        elif key == Qt.Key.Key_Tab or (key == Qt.Key.Key_Space and has_control):
            self._offer()
        else:
            super().keyPressEvent(event)
            is_typing = event.text().isprintable() and event.text() and not has_control
            if is_typing or (key == Qt.Key.Key_Backspace and self.popup.isVisible()):
                self._offer()
            elif key != Qt.Key.Key_Shift:
                self.popup.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The message below may grow, and must not hide the line that it is about."""
        super().resizeEvent(event)
        self.ensureCursorVisible()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab is for completing, so only Shift+Tab leaves the field."""
        return not forward and super().focusNextPrevChild(forward)

    def _before_cursor(self) -> str:
        cursor = self.textCursor()
        cursor.setPosition(cursor.selectionEnd())
        cursor.setPosition(0, QTextCursor.MoveMode.KeepAnchor)
        return re.sub("[\u2028\u2029]", "\n", cursor.selectedText())

    def _offer(self) -> None:
        before = self._before_cursor()
        self._offers = completions(before, self.schema) if self.schema else []
        self.choices.setStringList([offer.text for offer in self._offers])
        if not self._offers:
            self.popup.hide()
            return
        start = self._offers[0].start
        area = self.cursorRect(self.cursor_over(start, start)).translated(self.viewport().pos())
        area.setWidth(min(self.popup.sizeHintForColumn(0) + 48, 480))
        self._completer.complete(area)
        self.popup.setCurrentIndex(self.popup.model().index(0 if start < len(before) else -1, 0))

    def _accept(self, line: int) -> None:
        start, text = self._offers[line]
        cursor = self.cursor_over(start, len(self._before_cursor()))
        cursor.insertText(text)
        self.setTextCursor(cursor)
        self.popup.hide()
