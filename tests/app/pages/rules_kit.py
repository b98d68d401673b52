"""A small table whose labels follow known rules, and the gestures that the Rules and Data pages need."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from mlrule_gui.engine.conditions import Category, LabelIs, Threshold
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.table import Column, Examples, Table

LEFT = Qt.MouseButton.LeftButton


def tickets(rows=120):
    """spam if links > 4; else urgent if hours > 50, billing for invoices, and escalate if both."""
    rng = np.random.default_rng(0)
    hours, links, topic = rng.integers(100, size=rows), rng.integers(7, size=rows), rng.integers(3, size=rows)
    spam = links > 4
    urgent, billing = (hours > 50) & ~spam, (topic == 0) & ~spam
    columns = (Column("hours"), Column("links"), Column("topic", "nominal", ("invoice", "login", "outage")))
    table = Table(columns, np.asfortranarray(np.c_[hours, links, topic], dtype=float))
    truth = np.c_[spam, urgent, billing, urgent & billing].astype(np.uint8)
    return Examples(table, ("spam", "urgent", "billing", "escalate"), truth)


def rule(body, label, **more):
    return Rule(tuple(body), (LabelValue(label, 1),), origin="selected", **more)


RULES = (
    rule([Threshold("links", ">", 4)], "spam", stops=True),
    rule([Threshold("hours", ">", 30)], "urgent"),  # too low, for an expert to mend
    rule([Category("topic", ("invoice",))], "billing"),
    rule([LabelIs("billing", 1), Threshold("hours", ">", 50)], "escalate"),
)


def column_of(view, title):
    """The texts under a title, in their order on screen."""
    field = next(field for field in view.source.fields if field.title == title)
    return [field.text(int(row)) for row in view.source.rows]


def listed(page):
    return [text.removesuffix(" (matters most)") for text in column_of(page.table, "Rule")]


def open_tab(app, tab):
    tabs = tab.parent().parent()
    app.click(tabs.tabBar(), tabs.tabBar().tabRect(tabs.indexOf(tab)).center())
    assert tab.isVisible()
    return tab


def pick_name(app, menu, text):
    app.click(menu)
    app.type(menu.search, text)


def drag(app, widget, start, end):
    QTest.mousePress(widget, LEFT, pos=start)
    QTest.mouseMove(widget, (start + end) / 2)
    QTest.mouseMove(widget, end)
    QTest.mouseRelease(widget, LEFT, pos=end)
    app.settle()


def point_at(plot, x):
    """The place in a plot that stands for `x`, at half its height."""
    pixels = plot.figure.axes[0].transData.transform((x, 0))[0] / plot.devicePixelRatioF()
    return QPoint(round(pixels), plot.height() // 2)


def plot_texts(plot):
    from matplotlib.text import Text

    return {text.get_text() for text in plot.figure.findobj(Text)}
