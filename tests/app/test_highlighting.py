import pytest
from PySide6.QtTest import QTest

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.highlighting import MAX_LENGTH, HighlightedEdit, excerpt, wrapped
from mlrule_gui.engine.analysis.highlights import Highlight
from mlrule_gui.engine.conditions import Mentions

TEXTS = [
    "😀😀 <b>Refund</b> &amp; 👩‍👩‍👧 not now",
    "\ufeffone\r\ntwo\rthree\x00\ud83d Refund\u2028not",
    "שלום עולם Refund تجربة not",
]


def highlights_in(text):
    found = Mentions("t", ("refund", "not")).found_in(text)
    return [Highlight(*span, 0, word == "not") for word, spans in found.items() for span in spans]


def marked(layout, text):
    """Each marked word, and whether it is bold and whether struck out."""
    units = text.encode("utf-16-le")
    return [
        (units[2 * r.start : 2 * (r.start + r.length)].decode("utf-16-le"), font.bold(), font.strikeOut())
        for r in layout.formats()
        for font in [r.format.font()]
    ]


def marked_in(editor):
    blocks = map(editor.document().findBlockByNumber, range(editor.document().blockCount()))
    return [word for block in blocks for word in marked(block.layout(), block.text())]


@pytest.fixture
def editor(themed, qtbot):
    qtbot.addWidget(editor := HighlightedEdit(4))
    editor.resize(300, 80)
    editor.show()
    return editor


@pytest.mark.parametrize("text", TEXTS, ids=["emoji", "controls", "right to left"])
def test_the_marks_lie_on_their_words_and_differ_in_more_than_colour(editor, text):
    expected = [("Refund", True, False), ("not", False, True)]
    layout = excerpt(text, highlights_in(text), theme.font(), 900, 1)
    assert marked(layout, layout.text()) == expected
    editor.show_text(text, highlights_in(text), str)
    assert marked_in(editor) == expected and len(editor.toPlainText()) == len(text)


@pytest.mark.parametrize("lines", [1, 2])
@pytest.mark.parametrize("width", [90, 155, 300])
def test_an_excerpt_of_a_long_text_shows_the_first_word_that_fired(themed, width, lines):
    text = "not " + "lorem 😀 ipsum " * 300 + "refund" + " dolor" * 300
    layout = excerpt(text, highlights_in(text), theme.font(), width, lines)
    last = layout.lineAt(layout.lineCount() - 1)
    assert marked(layout, layout.text()) == [("refund", True, False)]
    assert layout.text()[0] == layout.text()[-1] == "…" and layout.lineCount() <= lines
    assert 2 * (last.textStart() + last.textLength()) == len(layout.text().encode("utf-16-le"))


def test_only_typing_counts_as_an_edit_and_marking_keeps_the_cursor(editor):
    typed = []
    editor.edited.connect(typed.append)
    editor.show_text("a\xa0refund", highlights_in("a refund"), str)
    assert not typed
    QTest.keyClicks(editor, "no")
    editor.show_text(typed[-1], highlights_in(typed[-1]), str)
    assert typed == ["na refund", "noa refund"] and editor.textCursor().position() == 2
    editor.show_text("x " * MAX_LENGTH, [], str)
    assert editor.isReadOnly()


def test_a_wrapped_text_keeps_its_line_breaks_and_no_word_juts_out(app):
    text = "It needs outstanding_debt_at_the_end_of_the_last_quarter / income > 2.\nA note"
    layout = wrapped(text, app.window.font(), 150)
    lines = [layout.lineAt(number) for number in range(layout.lineCount())]
    assert max(line.naturalTextWidth() for line in lines) <= 150 and text[lines[-1].textStart() :] == "A note"


def test_a_single_line_shows_the_start_of_a_long_word(app):
    layout = excerpt("IF outstanding_debt_at_the_end_of_the_last_quarter > 2", (), app.window.font(), 150, 1)
    assert layout.text().startswith("IF outstanding") and layout.text().endswith("…")
