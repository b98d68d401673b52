"""The card that holds a tree, with its counter, caption, player and tools."""

from collections.abc import Callable, Hashable

from PySide6.QtCore import QPointF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from mlrule_gui.app import kernels
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets import files
from mlrule_gui.app.widgets.basics import Item, column, icon_button, row, set_look
from mlrule_gui.app.widgets.tree.canvas import ZOOM_STEP, Canvas
from mlrule_gui.app.widgets.tree.diagram import Box, Details, Diagram
from mlrule_gui.app.widgets.tree.drawing import Drawing
from mlrule_gui.app.widgets.tree.large_type import Prose, type_size
from mlrule_gui.app.widgets.tree.pictures import Picture
from mlrule_gui.app.widgets.tree.player import Player
from mlrule_gui.app.widgets.tree.saving import captioned_tree, save_picture
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.learning import Control

PREPARING = "Preparing the search…\nThe first time, it is compiled for this computer, which takes some seconds."
LEGEND_WIDTH = 400


class _Legend(QWidget):
    entries: tuple[str, ...] = ()

    def sizeHint(self) -> QSize:
        return QSize(round(LEGEND_WIDTH * self._zoom), round(22 * self._zoom))

    @property
    def _zoom(self) -> float:
        return 0.9 * type_size.scale**0.5

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            zoom = min(self._zoom, self.width() / LEGEND_WIDTH)
            painter.scale(zoom, zoom)
            Drawing(painter, theme).legend(QPointF(1, self.height() / 2 / zoom), self.entries)


class TreePanel(QFrame):
    shown = Signal(object)  # a new Diagram
    inspected = Signal(object)  # the Details of the selected box, or None

    def __init__(self, document: Document, *tools: Item) -> None:
        super().__init__()
        set_look(self, "card")
        self._document = document
        self.diagram: Diagram | None = None
        self._title = ""  # of a saved picture
        self._matrix: Picture | None = None  # stands beside the tree there
        self.canvas, self.player, self._legend = Canvas(), Player(), _Legend()
        self.counter, self.caption = Prose(scale=1.1, bold=True), Prose()
        self.counter.setWordWrap(False)
        self.counter.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._searcher, self._inspector, self._saver = (Worker(self, document.fail) for _ in range(3))
        self._wait_timer = QTimer(self, singleShot=True, interval=300)
        self._wait_timer.timeout.connect(lambda: self._empty(PREPARING if kernels.compiling() else "Searching…"))
        self._searcher.busy_changed.connect(self._wait_timer.stop)
        view_tools = [
            icon_button("magnify-minus-outline", "Zoom out (−)", lambda: self.canvas.zoom_by(1 / ZOOM_STEP)),
            icon_button("magnify-plus-outline", "Zoom in (+)", lambda: self.canvas.zoom_by(ZOOM_STEP)),
            icon_button("fit-to-screen-outline", "Fit (0)", self.canvas.fit),
            icon_button("collapse-all-outline", "Fold up again", self._close_all),
            icon_button("tray-arrow-down", "Save as SVG, PDF or PNG", self.save),
        ]
        header = row(self.counter, *tools, grow=self.counter)
        middle = row(self.canvas, column(None, *view_tools, spacing=0), spacing=0, grow=self.canvas)
        footer = row(self.player, 6, self._legend, grow=self.player)
        self._layout = column(header, self.caption, middle, footer, spacing=4, margins=(14, 10, 8, 6), grow=middle)
        self.setLayout(self._layout)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # after a click anywhere on the card, the keys work
        self.player.moved.connect(self._go)
        self.canvas.picked.connect(lambda box: self.select(box.key))
        self.canvas.opened.connect(self._open)
        self.canvas.resized.connect(self._lay_out)
        type_size.changed.connect(self._legend.updateGeometry)
        type_size.changed.connect(self._restate)

    def search(self, work: Callable[[Control], Diagram | None], title: str, matrix: Picture | None = None) -> None:
        """Make a diagram in the background and show it. The old one stays a moment, so edits do not flicker."""
        self._searcher.compute(work, lambda diagram: self._show(diagram, title, matrix) if diagram else None)
        if not self._wait_timer.isActive():
            self._wait_timer.start()

    def wait(self) -> None:
        """Show no tree until the next search."""
        self._searcher.cancel()
        self._empty("")
        self._wait_timer.start()

    def select(self, key: Hashable) -> None:
        if diagram := self.diagram:
            self.canvas.set_moment(selected=key)
            self.canvas.reveal(key)
            self._inspector.compute(lambda _: diagram.details(key), self._inspect)

    def picture(self) -> Picture | None:
        """The tree as it would be saved."""
        diagram, layout, moment = self.diagram, self.canvas.tree, self.canvas.moment
        if not (diagram and layout):
            return None
        caption = f"{diagram.counter(moment.step)}. {diagram.caption(moment.step)}"
        return captioned_tree(layout, moment, self._title, caption, diagram.legend, self._matrix)

    def save(self) -> None:
        picture = self.picture()
        if picture and (path := files.ask_save(self, "Save the tree", "Search tree.png", files.PICTURES)):
            self._saver.compute(
                lambda _: save_picture(path, picture), lambda _: self._document.notify(f"Saved {path.name}.")
            )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.player.take(event)

    def _inspect(self, details: Details) -> None:
        self.canvas.setAccessibleDescription(f"{details.title}. {details.text}")
        self.inspected.emit(details)

    def _empty(self, text: str) -> None:
        self.diagram = None
        self._inspector.cancel()
        self.player.reset(0, 0)
        self.canvas.say(text)
        self.counter.clear()
        self.caption.clear()
        self.inspected.emit(None)

    def _show(self, diagram: Diagram, title: str, matrix: Picture | None) -> None:
        self.diagram, self._matrix, self._title, self._legend.entries = None, matrix, title, diagram.legend
        self._legend.setVisible(bool(diagram.legend))
        self._legend.update()
        self._describe(diagram, diagram.steps)
        self._layout.activate()  # the canvas gets its size now, or the tree would be fitted twice
        self.diagram = diagram
        self.shown.emit(diagram)
        self.player.reset(diagram.steps, diagram.steps)
        self._lay_out()
        self._go(diagram.steps)

    def _lay_out(self) -> None:
        """Show as much of the tree as fits."""
        if diagram := self.diagram:
            diagram.fit(self.canvas.room)
            self.canvas.show_tree(diagram.picture())
            self._mark(diagram, self.player.step)

    def _mark(self, diagram: Diagram, step: int) -> None:
        tag = diagram.best_tag if step == diagram.steps else diagram.early_tag
        self.canvas.show_part(diagram.picture_at(step))
        self.canvas.set_moment(step=step, leader=diagram.leader(step), leader_tag=tag)

    def _describe(self, diagram: Diagram, step: int) -> None:
        self.counter.setText(diagram.counter(step))
        # The caption keeps the height of its longest text, or the tree would jump at each step.
        self.caption.setMinimumHeight(self.caption.height() if step < diagram.steps else 0)
        self.caption.setText(diagram.caption(step, brief=type_size.large))

    def _go(self, step: int) -> None:
        if diagram := self.diagram:
            self._mark(diagram, step)
            self._describe(diagram, step)
            self.select((step == diagram.steps and diagram.leader(step)) or diagram.current(step))

    def _restate(self) -> None:
        self._lay_out()
        self._go(self.player.step)

    def _open(self, box: Box) -> None:
        if (diagram := self.diagram) and (tree := self.canvas.tree):
            parent = tree.parents[box]
            diagram.open(box)
            self.canvas.set_moment(selected=parent.key)
            self.canvas.show_tree(diagram.picture(), anchor=parent.key)
            self._mark(diagram, self.player.step)
            self.canvas.reveal(parent.key, with_branch=True)
            self.select(parent.key)

    def _close_all(self) -> None:
        if diagram := self.diagram:
            diagram.close_all()
            self._restate()
