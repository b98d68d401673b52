"""Starts the app."""

import sys
from pathlib import Path


def main() -> int:
    from PySide6.QtWidgets import QApplication

    from mlrule_gui.app.theme import theme
    from mlrule_gui.app.window.main_window import MainWindow
    from mlrule_gui.app.worker import Collector

    app = QApplication(sys.argv[:1])
    app.setOrganizationName("mlrule-gui")
    app.setApplicationName("mlrule-gui")
    theme.apply()
    Collector(app)
    window = MainWindow()
    window.show()
    if sys.argv[1:]:
        window.document.loading.open_data(Path(sys.argv[1]), then=lambda: window.go("rules"))
    return app.exec()
