"""Shows the start of an export, as much as can be laid out without a stall."""

import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTextEdit

from mlrule_gui.app.theme import theme

_LINES, _LINE_WIDTH, _REPORT_LENGTH = 200, 400, 30_000
_CUT = "… The preview ends here. Copy and Save give it all."


def excerpt(text: str, is_report: bool) -> str:
    """The start of the text, or an outline of the report. This runs in a worker."""
    if is_report:  # Qt draws neither its plots nor its style sheet
        page = re.sub(r"(?s)<(head|label|figure)\b.*?</\1>| style=\"[^\"]*\"", "", text)
        page = page.replace("</b>", "</b> ").replace("<small>", " · <small>")
        end = page.find("</tr>", _REPORT_LENGTH)
        return page if end < 0 else f"{page[:end]}</tr></table><p>{_CUT}</p>"
    lines = text.split("\n", _LINES)
    shown = [line if len(line) <= _LINE_WIDTH else line[:_LINE_WIDTH] + " …" for line in lines[:_LINES]]
    return "\n".join([*shown, _CUT] if len(lines) > _LINES else shown)


class ExportPreview(QTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName("Preview")
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        muted, accent = (theme.color(token).name() for token in ("muted", "accent"))
        self.document().setDefaultStyleSheet(
            f"h1 {{ font-size: x-large }} h2 {{ font-size: large }}"
            f".muted, .word, .note, small, th {{ color: {muted} }} .name {{ font-weight: 600 }}"
            f"td, th {{ padding: 3px 8px 3px 0; text-align: left }} .chip {{ color: {accent} }}"
        )

    def show_text(self, text: str, wrap: bool = False) -> None:
        self.setLineWrapMode(QTextEdit.LineWrapMode.WidgetWidth if wrap else QTextEdit.LineWrapMode.NoWrap)
        self.document().clear()
        self.document().setDefaultFont(theme.font(0.92, mono=True))
        self.document().setPlainText(text)

    def show_report(self, page: str) -> None:
        self.setLineWrapMode(QTextEdit.LineWrapMode.WidgetWidth)
        self.document().setDefaultFont(theme.font())
        self.setHtml(page)
