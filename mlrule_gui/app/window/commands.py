"""Every action of the window, declared once for the menus, the keys and `Document.ask`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from mlrule_gui.app.pages import PAGES
from mlrule_gui.app.state import recent
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.navigation import ActionName, PageName
from mlrule_gui.app.theme import Mode, theme
from mlrule_gui.app.widgets import files
from mlrule_gui.app.widgets.basics import no_mnemonic, tooltip
from mlrule_gui.app.window import help_dialogs
from mlrule_gui.app.window.export_dialog import ExportDialog, make
from mlrule_gui.app.window.file_actions import MODELS, FileActions
from mlrule_gui.app.window.side_bar import SideBar
from mlrule_gui.app.worker import Worker
from mlrule_gui.data.samples import SAMPLES
from mlrule_gui.engine.learning import Control
from mlrule_gui.export import atomic

if TYPE_CHECKING:
    from mlrule_gui.app.state.exporting import Exported


class _Command(NamedTuple):
    text: str
    call: Callable[[], object]
    enabled: Callable[[], object] = lambda: True
    keys: tuple[str, ...] = ()
    icon: str = ""


_MENUS = {
    "&File": "open recent samples read_options - save save_as save_model - export - close quit",
    "&Edit": "undo redo revert",
    "&Run": "learn stop empty_list - rename remove - predict check attach - save_model export command script",
    "&View": f"{' '.join(PAGES)} - side_bar theme full_screen",
    "&Help": "lesson glossary keys about",
}
_THEMES: dict[Mode, str] = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}


class Commands(QObject):
    page_chosen = Signal(str)
    side_bar_toggled = Signal()
    learning_started = Signal()

    def __init__(self, window: QMainWindow, document: Document, file_actions: FileActions, side_bar: SideBar) -> None:
        super().__init__(window)
        self._window, self._document, self._file_actions, self._side_bar = window, document, file_actions, side_bar
        self._copier, self._saver = Worker(self, document.fail), Worker(self, document.fail)
        self._in_lab = False
        self._commands = self._declare()
        self.actions = {name: self._action(command) for name, command in self._commands.items()}
        self.recent_menu = QMenu("Open &recent", window)
        self.recent_menu.aboutToShow.connect(self._list_recent)
        submenus = {"recent": self.recent_menu, "samples": self._samples_menu(), "theme": self._theme_menu()}
        for title, names in _MENUS.items():
            menu = window.menuBar().addMenu(title)
            menu.setObjectName(f"{title[1:].lower()} menu")
            for name in names.split():
                if name == "-":
                    menu.addSeparator()
                else:
                    menu.addAction(submenus[name].menuAction() if name in submenus else self.actions[name])
        self.actions["quit"].setMenuRole(QAction.MenuRole.QuitRole)
        self.actions["about"].setMenuRole(QAction.MenuRole.AboutRole)

    def trigger(self, name: ActionName) -> None:
        if self._commands[name].enabled():
            self._commands[name].call()

    def follow_page(self, page: PageName) -> None:
        """In the lab, Undo, Redo and Export act on the lab."""
        self._in_lab = page == "lab"
        self.update()

    def update(self) -> None:
        for name, command in self._commands.items():
            self.actions[name].setEnabled(bool(command.enabled()))
        history = self._document.lab_history if self._in_lab else self._document.history
        for name, verb, step in (("undo", "Undo", history.next_undo), ("redo", "Redo", history.next_redo)):
            self.actions[name].setText(f"&{verb}: {no_mnemonic(step[:60])}" if step else f"&{verb}")
            self.actions[name].setToolTip(tooltip(f"{verb}: {step}" if step else f"Nothing to {name}"))

    def set_theme(self, mode: Mode) -> None:
        QSettings().setValue("theme", mode)
        theme.apply(mode)

    def _declare(self) -> dict[str, _Command]:
        window, document, file_actions = self._window, self._document, self._file_actions

        def anything() -> object:
            return document.split or document.runs or document.content.lab.shown or file_actions.project.path

        def finished() -> object:
            return document.run and not document.run.live

        def can_undo() -> object:
            return document.lab_history.next_undo if self._in_lab else document.can_undo

        def can_redo() -> object:
            return document.lab_history.next_redo if self._in_lab else document.can_redo

        pages: dict[str, _Command] = {
            key: _Command(entry.title, partial(self.page_chosen.emit, key), keys=(f"Ctrl+{number}",), icon=entry.icon)
            for number, (key, entry) in enumerate(PAGES.items(), 1)
        }
        return pages | {
            "open": _Command("&Open…", file_actions.ask_open, keys=("Ctrl+O",), icon="folder-open-outline"),
            "read_options": _Command(
                "C&hange how the data is read…", file_actions.change_read_options, lambda: document.split
            ),
            "save": _Command("&Save project", file_actions.save, anything, ("Ctrl+S",), "content-save-outline"),
            "save_as": _Command("Save project &as…", file_actions.save_as, anything, ("Ctrl+Shift+S",)),
            "save_model": _Command("Save &model…", self._save_model, finished),
            "export": _Command(
                "&Export…", self._export, lambda: self._in_lab or finished(), ("Ctrl+E",), "export-variant"
            ),
            "close": _Command("&Close", file_actions.close, anything, ("Ctrl+W",)),
            "quit": _Command("&Quit", window.close, keys=("Ctrl+Q",)),
            "undo": _Command("&Undo", self._undo, can_undo, ("Ctrl+Z",), "undo"),
            "redo": _Command("&Redo", self._redo, can_redo, ("Ctrl+Shift+Z", "Ctrl+Y"), "redo"),
            "revert": _Command(
                "&Go back to the list as learned",
                document.revert,
                lambda: finished() and document.run and document.run.learned,
            ),
            "learn": _Command("&Learn", self._learn, lambda: self._side_bar.can_learn, ("Ctrl+L",), "play"),
            "empty_list": _Command(
                "Start an &empty list",
                lambda: document.loading.start_list(lambda: document.go("rules")),
                lambda: self._side_bar.can_learn and document.split and document.split.training,
                ("Ctrl+N",),
            ),
            "stop": _Command("&Stop", document.stop, lambda: document.can_stop, ("Ctrl+.",), "stop"),
            "rename": _Command("Re&name run", self._rename, finished, ("F2",)),
            "remove": _Command("&Remove run", self._remove, finished, icon="delete-outline"),
            "predict": _Command("&Predict new rows…", file_actions.ask_predict, finished),
            "check": _Command(
                "Chec&k on new rows…", file_actions.ask_check, lambda: document.run and document.run.editable
            ),
            "attach": _Command(
                "Open its &data…",
                file_actions.ask_attach,
                lambda: finished() and document.run and not document.run.training,
            ),
            "command": _Command("Copy as &command", partial(self._copy, "command"), finished, icon="console"),
            "script": _Command("Copy as P&ython", partial(self._copy, "script"), finished, icon="language-python"),
            "side_bar": _Command("Show or hide the side &bar", self.side_bar_toggled.emit, keys=("Ctrl+B",)),
            "full_screen": _Command("&Full screen", self._toggle_full_screen, keys=("F11",)),
            "lesson": _Command("Pruning &lesson", lambda: document.go("lab", "lesson")),
            "glossary": _Command("&Glossary", partial(help_dialogs.show_glossary, window)),
            "keys": _Command(
                "&Keyboard shortcuts", lambda: help_dialogs.show_keys(window, self.actions.values()), keys=("F1",)
            ),
            "about": _Command("&About mlrule-gui", partial(help_dialogs.show_about, window)),
        }

    def _action(self, command: _Command) -> QAction:
        action = QAction(command.text, self._window)
        action.setShortcuts([QKeySequence(key) for key in command.keys])
        if command.icon:
            action.setIcon(theme.icon(command.icon))
        action.triggered.connect(lambda: command.call())
        return action

    def _samples_menu(self) -> QMenu:
        menu = QMenu("Open sam&ple", self._window)
        for sample in SAMPLES:
            menu.addAction(sample.title, partial(self._file_actions.open_sample, sample))
        return menu

    def _theme_menu(self) -> QMenu:
        menu = QMenu("&Theme", self._window)
        group = QActionGroup(menu)
        for mode, text in _THEMES.items():
            action = group.addAction(menu.addAction(text, partial(self.set_theme, mode)))
            action.setCheckable(True)
            action.setChecked(mode == theme.mode)
        return menu

    def _list_recent(self) -> None:
        menu = self.recent_menu
        menu.clear()
        for entry in recent.files():
            menu.addAction(no_mnemonic(entry.path), partial(self._file_actions.open, Path(entry.path)))
        menu.addSeparator()
        menu.addAction("Forget these files", recent.clear).setEnabled(bool(recent.files()))

    def _toggle_full_screen(self) -> None:
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _learn(self) -> None:
        if self._side_bar.learn() is not None:
            self.learning_started.emit()

    def _rename(self) -> None:
        self._side_bar.show()
        self._side_bar.runs.rename_current()

    def _remove(self) -> None:
        if run := self._document.run:
            self._document.remove(run.key)
            self._document.notify(f"Removed {run.name}. Undo brings it back.")

    def _undo(self) -> None:
        self._document.undo_lab() if self._in_lab else self._document.undo()

    def _redo(self) -> None:
        self._document.undo_lab(undoing=False) if self._in_lab else self._document.redo()

    def _export(self) -> None:
        if self._in_lab:
            self._document.go("lab", "export")
        elif run := self._document.run:
            ExportDialog(self._window, self._document, run).open()

    def _save_model(self) -> None:
        run, inputs = self._document.run, self._document.data_files()
        if run and (path := files.ask_save(self._window, "Save model", f"{run.name}.json", MODELS)):

            def write(_: Control) -> None:
                from mlrule_gui.export.model_file import save_run

                atomic.check_target(path, inputs)
                save_run(run.recounted().run, path)

            def saved(_: None) -> None:
                recent.add(path)
                self._document.notify(f"Saved {path.name}.")

            self._saver.compute(write, saved)

    def _copy(self, key: str) -> None:
        def copy(made: Exported) -> None:
            QGuiApplication.clipboard().setText(made.text)
            if made.level == "warning":
                self._document.warn(f"Copied. {made.remark}")
            else:
                self._document.notify(f"Copied. {made.remark}")

        if run := self._document.run:
            self._copier.compute(lambda control: make(run, key, control), copy)
