"""Asks for files. Every file dialog goes through here, and starts in the folder that was last used."""

import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from mlrule_gui.app.widgets import questions
from mlrule_gui.data.formats import PACKED_SUFFIXES, SUFFIXES

Kinds = Mapping[str, tuple[str, ...]]
"""Kinds of file, each with its suffixes."""

DATA: Kinds = {"Tables": sum(SUFFIXES.values(), ()) + PACKED_SUFFIXES}
LAB_SUFFIX = ".mllab"
LAB_FILES: Kinds = {"Lab files": (LAB_SUFFIX,)}
PICTURES: Kinds = {"PNG picture": (".png",), "SVG drawing": (".svg",), "PDF document": (".pdf",)}


def _filters(kinds: Kinds) -> list[str]:
    return [f"{name} ({' '.join('*' + suffix for suffix in suffixes)})" for name, suffixes in kinds.items()]


def _folder() -> Path:
    return Path(str(QSettings().value("folder", str(Path.cwd()))))


def remember(path: Path) -> None:
    """The next dialog starts beside this file."""
    QSettings().setValue("folder", str(path.absolute().parent))


def ask_open(parent: QWidget, title: str, kinds: Kinds = DATA) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_folder()), ";;".join([*_filters(kinds), "All files (*)"]))
    if not name:
        return None
    remember(Path(name))
    return Path(name)


def ask_save(parent: QWidget, title: str, proposed: str, kinds: Kinds) -> Path | None:
    """A path that ends in one of the kinds' suffixes, and that the user has agreed to overwrite if it exists."""
    filters, start = _filters(kinds), _folder() / re.sub(r'[<>:"/\\|?*\x00-\x1f]', "-", proposed)
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(filters))
    if not name:
        return None
    path = Path(name)
    remember(path)
    if not any(path.suffix.lower() in suffixes for suffixes in kinds.values()):
        suffixes = list(kinds.values())[filters.index(chosen) if chosen in filters else 0]
        path = path.with_name(path.name + suffixes[0])
        if path.exists() and questions.ask(parent, f"{path.name} exists already.", "", "Replace") is None:
            return None
    return path
