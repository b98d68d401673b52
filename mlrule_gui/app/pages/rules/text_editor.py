"""A field for rules as text, which completes names and underlines a fault."""

import re

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import (
    QFont,
    QKeyEvent,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.completion import Completer
from mlrule_gui.app.widgets.highlighting import utf16_length
from mlrule_gui.export.rule_text.completion import Completion, completions
from mlrule_gui.export.rule_text.scanner import RuleTextError
from mlrule_gui.export.rule_text.schema import Schema

_COLOURED = re.compile(
    r'"[^"]*"|(?P<muted>(?<!\S)(?:#|--|//).*|^\s*\d+\.\s)|\b(?P<accent>if|then|else|and|or|(?-i:STOP|CASE|WHEN|END))\b',
    re.IGNORECASE,
)


class _Highlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self._looks = {"muted": QTextCharFormat(), "accent": QTextCharFormat()}
        self._looks["accent"].setFontWeight(QFont.Weight.Bold)
        self._follow_theme()
        theme.changed.connect(self._follow_theme)

    def _follow_theme(self) -> None:
        for token, look in self._looks.items():
            look.setForeground(theme.color(token))
        self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        for match in _COLOURED.finditer(text):
            if match.lastgroup:
                start, length = utf16_length(text[: match.start()]), utf16_length(match[0])
                self.setFormat(start, length, self._looks[match.lastgroup])


class RuleTextEdit(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName("The rules as text")
        self.document().setDefaultFont(theme.font(mono=True))
        self.schema: Schema | None = None
        self._highlighter = _Highlighter(self.document())
        self.choices = Completer(self)
        self.choices.taken.connect(self._insert)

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
        key, choices = event.key(), self.choices
        has_control = event.modifiers() == Qt.KeyboardModifier.ControlModifier
        is_enter = key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if (key == Qt.Key.Key_Tab and choices.is_open) or (is_enter and choices.has_mark and not has_control):
            choices.take()
        elif key == Qt.Key.Key_Tab or (key == Qt.Key.Key_Space and has_control):
            self._look_ahead()
        else:
            super().keyPressEvent(event)
            is_typing = event.text().isprintable() and event.text() and not has_control
            if is_typing or (key == Qt.Key.Key_Backspace and choices.is_open):
                self._look_ahead()
            elif key != Qt.Key.Key_Shift:
                choices.dismiss()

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

    def _look_ahead(self) -> None:
        before, schema = self._before_cursor(), self.schema
        if schema:
            self.choices.look_up(lambda: completions(before, schema), lambda: self._offer(before))

    def _offer(self, before: str) -> None:
        """The first choice is marked once some of it is typed."""
        if self.window().focusWidget() is not self or before != self._before_cursor():
            self.choices.dismiss()
            return
        start = next(iter(self.choices.offers.values())).start
        area = self.cursorRect(self.cursor_over(start, start)).translated(self.viewport().pos())
        area.setWidth(min(self.choices.view.sizeHintForColumn(0) + 48, 480))
        self.choices.complete(area)
        self.choices.mark(0 if start < len(before) else None)

    def _insert(self, completion: Completion) -> None:
        cursor = self.cursor_over(completion.start, len(self._before_cursor()))
        cursor.insertText(completion.text)
        self.setTextCursor(cursor)
