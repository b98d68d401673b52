"""Helpers for a table's text cells."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from mlrule_gui.app.theme import theme

BLOCK = 50_000  # texts handed to Arrow at once, so that the window runs in between


def text_ranks(texts: np.ndarray) -> np.ndarray:
    """Sort keys, by value if all the texts are numbers. Arrow sorts without holding up the window, unlike numpy."""
    import pyarrow as pa
    import pyarrow.compute as pc

    blocks = [pa.array(texts[start : start + BLOCK], pa.large_string()) for start in range(0, len(texts), BLOCK)]
    keys = pc.utf8_lower(pa.chunked_array(blocks, pa.large_string()))
    with suppress(pa.ArrowInvalid):
        keys = keys.cast(pa.float64())
    return np.asarray(pc.rank(keys, tiebreaker="dense"))


def paint_text(painter: QPainter, area: QRectF, text: str, token: str = "text") -> None:
    """One line, cut short if it must be."""
    painter.setPen(theme.color(token))
    line = painter.fontMetrics().elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, int(area.width()))
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, line)
