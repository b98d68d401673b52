"""Starts the app. Only what the first picture needs is imported before it."""

import argparse
import signal
import sys
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from mlrule_gui.app import system_libraries

if TYPE_CHECKING:
    from mlrule_gui.app.window.main_window import MainWindow

NAME = "mlrule-gui"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog=NAME, description="Learn multi-label decision lists, and look inside them.")
    parser.add_argument("file", nargs="?", type=Path, help="a data file, a model or a project")
    file = parser.parse_args(arguments).file
    if obstacle := system_libraries.obstacle():
        print(obstacle, file=sys.stderr)
        return 1
    from PySide6.QtWidgets import QApplication

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends it at once; unsaved work comes back at the next start
    window = open_window(file)
    try:
        return QApplication.exec()
    finally:
        window.shut_down()


def open_window(file: Path | None = None) -> "MainWindow":
    """Set up the application, and show its window."""
    from PySide6.QtCore import QSettings
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from mlrule_gui.app import kernels
    from mlrule_gui.app.theme import saved_mode, theme
    from mlrule_gui.app.window.main_window import MainWindow
    from mlrule_gui.app.window.preloading import Preloader
    from mlrule_gui.app.worker import Collector

    sys.setswitchinterval(0.0002)  # each call from Qt into Python may wait this long for a busy worker
    app = QApplication([NAME])
    app.setOrganizationName(NAME)
    app.setApplicationName(NAME)
    app.setWindowIcon(QIcon(str(files("mlrule_gui.resources") / "icons" / "app.svg")))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    theme.apply(saved_mode())
    Collector(app)
    kernels.enable()
    window = MainWindow()
    sys.excepthook = lambda _kind, error, _trace: window.escaped.emit(error)
    window.painted.connect(Preloader(window).start)
    window.painted.connect(window.file_actions.offer_recovery)
    if file:
        window.painted.connect(lambda: window.file_actions.open(file))
    window.show()
    return window
