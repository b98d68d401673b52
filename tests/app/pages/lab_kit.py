"""What the lab's tests share."""

from xml.etree import ElementTree

from mlrule_gui.engine.lab.presets import PRESETS, TOPICS


def boxes(tab):
    return {box.title: box for box in tab.panel.canvas.tree.rects}


def click_cell(app, grid, row, column):
    app.click(grid, grid.cell(row, column).center().toPoint())


def pick(app, lab, key):
    app.choose(lab.picker.combo, f"{PRESETS[key].title}: {TOPICS[key]}")


def saved_tree_text(app, path):
    app.files.append(path)
    app.click("Save as SVG, PDF or PNG")
    return " ".join(" ".join(ElementTree.parse(path).getroot().itertext()).split())
