"""Exercises as a PDF of A4 pages: a sheet for each, and after all of them a key for each."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter

from mlrule_gui.app.pages.lab import exercise_text as words
from mlrule_gui.app.pages.lab.exercise_tree import exercise_tree
from mlrule_gui.app.pages.lab.matrix_picture import matrix_picture, table_picture
from mlrule_gui.app.widgets.tree.drawing import Moment
from mlrule_gui.app.widgets.tree.formulas import NAMES, mean_text
from mlrule_gui.app.widgets.tree.layout import Layout
from mlrule_gui.app.widgets.tree.pictures import Picture, beside, fitted, paragraph, stacked, tree_picture
from mlrule_gui.engine.lab.examples import Attempt
from mlrule_gui.engine.lab.exercise import Solution
from mlrule_gui.engine.seco.explain.arithmetic import Arithmetic
from mlrule_gui.engine.seco.settings import SEARCHES
from mlrule_gui.export import atomic
from mlrule_gui.plots.style import short

DPI, MARGIN_MM = 96, 16
BLANK, LINE_TO_FILL = "_" * 7, "_" * 28
LEAST_TEXT_WIDTH, GAP, LONGEST_TITLE = 330, 16, 200
LEAST_ZOOM = 0.7  # of a tree


def save_sheets(path: Path, solutions: Sequence[Solution], with_key: bool) -> None:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    pdf = QPdfWriter(buffer)
    pdf.setTitle("Exercises on pruning")
    pdf.setResolution(DPI)
    pdf.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    pdf.setPageMargins(QMarginsF(*[MARGIN_MM] * 4), pdf.pageLayout().Unit.Millimeter)
    makers, width = (_sheet, _key) if with_key else (_sheet,), pdf.width()
    pages = [page for make in makers for each in solutions for page in _pages(make(each, width), width, pdf.height())]
    with QPainter(pdf) as painter:
        for number, page in enumerate(pages):
            if number:
                pdf.newPage()
            page.paint(painter)
    atomic.write_bytes(path, bytes(buffer.data().data()))


def _pages(parts: list[Picture], width: float, height: float) -> list[Picture]:
    """A part that does not fit below the others starts a new page. The first part, the title, heads each page."""
    title, *rest = parts
    pages = [title]
    for part in (fitted(each, width, height - title.size.height() - GAP) for each in rest):
        longer = stacked(pages[-1], part, gap=GAP)
        pages[-1:] = [longer] if longer.size.height() <= height else [pages[-1], stacked(title, part, gap=GAP)]
    return pages


def _sheet(solution: Solution, width: float) -> list[Picture]:
    example = solution.example
    questions = [f"{SEARCHES[example.settings.head_search]} finds"] * solution.asks_for_found + ["The best head is"]
    return [
        paragraph(short(example.title, LONGEST_TITLE), width, 20, bold=True),
        paragraph(f"Name: {LINE_TO_FILL}", width, token="muted"),
        *[paragraph(example.note, width)] * bool(example.note),
        _matrix_and_instructions(solution, width),
        paragraph(words.task(solution), width, bold=True),
        *(paragraph(f"{question} {LINE_TO_FILL}, with the value {BLANK}.", width) for question in questions),
        _tree(solution, Attempt(), width),
    ]


def _key(solution: Solution, width: float) -> list[Picture]:
    example = solution.example
    lines = [
        {"head": words.head_names(example, head), **_working(worked), "value": words.value_text(solution, head)}
        for head, worked in solution.worked.items()
    ]
    pruned = [index for index, head in enumerate(solution.worked) if head in solution.pruned]
    table = table_picture([list(lines[0]), *(list(line.values()) for line in lines)], shaded=pruned)
    matrix = matrix_picture(example)
    both = beside(table, matrix, gap=GAP)
    return [
        paragraph(f"Key: {short(example.title, LONGEST_TITLE)}", width, 20, bold=True),
        paragraph(words.conclusion(solution), width, bold=True),
        paragraph(f"{words.full_setting_text(example)}.{' Shaded heads are pruned.' * bool(pruned)}", width),
        *([] if both.size.width() <= width else [matrix]),
        _tree(solution, solution.key(), width),
        both if both.size.width() <= width else table,
    ]


def _working(worked: Arithmetic) -> dict[str, str]:
    """The key's columns that lead to a value. The pooled counts do so only under micro-averaging."""
    if worked.averaging == "micro":
        return dict(zip(NAMES, map(str, worked.counts), strict=True))
    return {"mean": mean_text(worked)}


def _matrix_and_instructions(solution: Solution, width: float) -> Picture:
    """Side by side, if that leaves the text enough room."""
    matrix = fitted(matrix_picture(solution.example), width)
    room = width - matrix.size.width() - GAP
    arrange, text_width = (beside, room) if room >= LEAST_TEXT_WIDTH else (stacked, width)
    setting = paragraph(words.full_setting_text(solution.example), text_width, bold=True)
    instructions = (paragraph(text, text_width) for text in words.instructions(solution))
    return arrange(matrix, stacked(setting, *instructions, gap=6), gap=GAP)


def _tree(solution: Solution, attempt: Attempt, width: float) -> Picture:
    """A tree that is too wide to write in is printed as an outline."""
    root = exercise_tree(solution, attempt, BLANK, checked=False)
    root.outline = Layout(root).bounds.width() * LEAST_ZOOM > width
    return fitted(tree_picture(Layout(root), Moment(0)), width)
