"""Shows a matplotlib figure, which is built and drawn off the GUI thread."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt, QTimer, Signal, SignalInstance
from PySide6.QtGui import (
    QContextMenuEvent,
    QGuiApplication,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets import files
from mlrule_gui.app.worker import Worker
from mlrule_gui.export import atomic
from mlrule_gui.plots.style import new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Draw = Callable[["Axes", bool], object]
"""Draws on the axes, dark or light. It runs in a worker, so that is where to import from `plots`."""

matplotlib_lock = threading.RLock()
"""Held by whoever draws with matplotlib, whose font and text caches are not safe across threads."""

_DPI = 96


class _Picture(NamedTuple):
    image: QImage
    figure: "Figure"


def _figure(draw: Draw, dark: bool, size: QSize) -> "Figure":
    figure = new_figure(size.width() / _DPI, size.height() / _DPI, dark)
    draw(figure.add_subplot(), dark)
    return figure


def _render(draw: Draw, dark: bool, size: QSize, ratio: float) -> _Picture:
    with matplotlib_lock:
        from matplotlib.backends.backend_agg import FigureCanvasAgg

        figure = _figure(draw, dark, size)
        figure.set_dpi(_DPI * ratio)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        pixels = canvas.buffer_rgba()
        image = QImage(pixels, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888).copy()
    image.setDevicePixelRatio(ratio)
    return _Picture(image, figure)


def _save(draw: Draw, size: QSize, path: Path) -> None:
    with matplotlib_lock, atomic.writing(path) as file:
        _figure(draw, False, size).savefig(file, format=path.suffix[1:].lower(), dpi=200)


class PlotView(QWidget):
    """It draws only while it is visible, and follows its size and the theme. Put it on a card."""

    pressed = Signal(float, float)  # in the data coordinates of the first axes
    dragged = Signal(float, float)
    released = Signal(float, float)

    def __init__(self, name: str = "Plot", height: int = 160) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(160, height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._draw: Draw | None = None
        self._picture: _Picture | None = None
        self._stale = False
        self._drawer, self._saver = Worker(self), Worker(self)
        self._timer = QTimer(self, singleShot=True, interval=30)
        self._timer.timeout.connect(self._redraw)
        theme.changed.connect(self._invalidate)

    @property
    def figure(self) -> "Figure | None":
        """The figure on screen."""
        return self._picture.figure if self._picture else None

    @property
    def settled(self) -> bool:
        return not self._timer.isActive()

    def plot(self, draw: Draw | None, *, keep: bool = False) -> None:
        """Show another figure, or none. With `keep`, the old one stays until then, as suits a live curve."""
        self._draw = draw
        if not (keep and draw):
            self._drawer.cancel()
            self._picture = None
            self.update()
        self._invalidate()

    def _invalidate(self) -> None:
        self._stale = True
        if self._draw and self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def _redraw(self) -> None:
        if (draw := self._draw) and self._stale and self.isVisible() and not self._drawer.busy:
            self._stale = False
            dark, size, ratio = theme.dark, self.size(), self.devicePixelRatioF()
            self._drawer.compute(lambda _: _render(draw, dark, size, ratio), self._show)

    def _show(self, picture: _Picture) -> None:
        self._picture = picture
        self.update()
        self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._picture:
                painter.drawImage(0, 0, self._picture.image)
            elif self._draw:
                painter.setPen(theme.color("faint"))
                painter.drawText(QRectF(self.rect()), Qt.AlignmentFlag.AlignCenter, "Drawing…")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._invalidate()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._invalidate()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._report(self.pressed, event, event.button())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._report(self.dragged, event, event.buttons())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._report(self.released, event, event.button())

    def _report(self, signal: SignalInstance, event: QMouseEvent, buttons: Qt.MouseButton) -> None:
        if self._picture and self._picture.figure.axes and buttons & Qt.MouseButton.LeftButton:
            image, figure = self._picture
            at = event.position() * image.devicePixelRatio()
            x, y = figure.axes[0].transData.inverted().transform((at.x(), image.height() - at.y()))
            signal.emit(float(x), float(y))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if picture := self._picture:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("Copy picture", lambda: QGuiApplication.clipboard().setImage(picture.image))
            menu.addAction("Save picture…", self.save)
            menu.popup(event.globalPos())

    def save(self) -> None:
        draw, size = self._draw, self.size()
        if draw and (path := files.ask_save(self, "Save picture", f"{self.accessibleName()}.png", files.PICTURES)):
            self._saver.compute(lambda _: _save(draw, size, path), lambda _: None)
