"""Exercises as a PDF of A4 pages: a sheet for each, and after all of them a key for each."""

import math
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter

from mlrule_gui.app.pages.lab import exercise_text as words
from mlrule_gui.app.pages.lab.exercise_tree import exercise_tree
from mlrule_gui.app.pages.lab.matrix_picture import matrix_picture, table_picture
from mlrule_gui.app.widgets.tree.drawing import Moment
from mlrule_gui.app.widgets.tree.layout import Layout
from mlrule_gui.app.widgets.tree.pictures import Picture, beside, fitted, paragraph, stacked, tree_picture
from mlrule_gui.engine.lab.examples import Attempt
from mlrule_gui.engine.lab.exercise import Solution
from mlrule_gui.engine.seco.settings import SEARCHES
from mlrule_gui.export import atomic

DPI, MARGIN_MM = 96, 16
BLANK, LINE_TO_FILL = "_" * 7, "_" * 28
MOST_LINES = 16  # of the key's table, before it takes two columns
LEAST_TEXT_WIDTH, GAP, TREE_ZOOM = 330, 18, 1.25


def save_sheets(path: Path, solutions: Sequence[Solution], with_key: bool) -> None:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    pdf = QPdfWriter(buffer)
    pdf.setTitle("Exercises on pruning")
    pdf.setResolution(DPI)
    pdf.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    pdf.setPageMargins(QMarginsF(*[MARGIN_MM] * 4), pdf.pageLayout().Unit.Millimeter)
    pages = [make(solution, pdf.width()) for make in (_sheet, _key)[: 1 + with_key] for solution in solutions]
    with QPainter(pdf) as painter:
        for number, page in enumerate(pages):
            if number:
                pdf.newPage()
            fitted(page, pdf.width(), pdf.height()).paint(painter)
    atomic.write_bytes(path, bytes(buffer.data().data()))


def _sheet(solution: Solution, width: float) -> Picture:
    example = solution.example
    questions = [f"{SEARCHES[example.settings.head_search]} finds"] * solution.asks_for_found + ["The best head is"]
    return stacked(
        paragraph(example.title, width, 20, bold=True),
        paragraph(f"Name: {LINE_TO_FILL}", width, token="muted"),
        *[paragraph(example.note, width)] * bool(example.note),
        _matrix_and_rules(solution, width),
        paragraph(words.task(solution), width, bold=True),
        _tree(solution, Attempt(), width),
        *(paragraph(f"{question} {LINE_TO_FILL}, with the value {BLANK}.", width) for question in questions),
        gap=GAP,
    )


def _key(solution: Solution, width: float) -> Picture:
    example = solution.example
    lines = [
        [words.head_names(example, head), *map(str, worked.counts), words.value_text(solution, head)]
        for head, worked in solution.worked.items()
    ]
    pruned = [head in solution.pruned for head in solution.worked]
    length = math.ceil(len(lines) / math.ceil(len(lines) / MOST_LINES))
    tables = [
        table_picture([["head", "TP", "FP", "FN", "TN", "value"], *lines[i : i + length]], pruned[i : i + length])
        for i in range(0, len(lines), length)
    ]
    shading = " Shaded heads are pruned: their values are not asked for." * bool(solution.pruned)
    return stacked(
        paragraph(f"Key to {example.title}", width, 20, bold=True),
        paragraph(words.conclusion(solution), width, bold=True),
        paragraph(f"{words.full_setting_text(example)}.{shading}", width, token="muted"),
        _tree(solution, solution.key(), width),
        fitted(beside(*tables, matrix_picture(example), gap=GAP), width),
        gap=GAP,
    )


def _matrix_and_rules(solution: Solution, width: float) -> Picture:
    """Side by side, if that leaves the text enough room."""
    matrix = fitted(matrix_picture(solution.example), width)
    room = width - matrix.size.width() - GAP
    arrange, text_width = (beside, room) if room >= LEAST_TEXT_WIDTH else (stacked, width)
    setting = paragraph(words.full_setting_text(solution.example), text_width, bold=True)
    rules = (paragraph(rule, text_width) for rule in words.instructions(solution))
    return arrange(matrix, stacked(setting, *rules, gap=6), gap=GAP)


def _tree(solution: Solution, attempt: Attempt, width: float) -> Picture:
    tree = tree_picture(Layout(exercise_tree(solution, attempt, BLANK, checked=False)), Moment(0))
    return fitted(tree, width, most=TREE_ZOOM)
