import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt

from mlrule_gui.data.read_options import ReadOptions


def test_a_click_switches_formulas_off(app, qtbot, tmp_path):
    loans = pd.DataFrame(np.random.default_rng(0).integers(20, 200, size=(600, 2)), columns=["income", "debt"])
    loans.assign(default=loans.debt / loans.income > 1.5).to_csv(tmp_path / "loans.csv", index=False)
    app.open(tmp_path / "loans.csv", ReadOptions(labels=("default",)))
    assert list(map(str, app.learn().rules)) == ["IF debt / income > 1.5 THEN default"]
    box = app.window.side_bar.learner.widget("formulas")
    qtbot.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(8, box.height() // 2))
    rules = app.learn().rules
    assert len(rules) > 1 and not any("/" in str(rule) for rule in rules)
