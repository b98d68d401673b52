"""Small tables of texts."""

import numpy as np

from mlrule_gui.engine.table import Column, Table
from mlrule_gui.engine.texts import Texts


def text_table(*declared, **cells):
    """Columns of str hold words, and others numbers, unless they are declared."""
    given = {column.name: column for column in declared}
    columns = [given.get(n, Column(n, "words" if isinstance(v[0], str) else "numeric")) for n, v in cells.items()]
    texts = {c.name: Texts(c.kind, list(cells[c.name])) for c in columns if c.holds_text}
    values = [texts[c.name].checksums() if c.holds_text else cells[c.name] for c in columns]
    return Table(tuple(columns), np.array(values, dtype=float).T, texts)
