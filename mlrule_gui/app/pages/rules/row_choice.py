"""The choice of the rows to count on. Its last button opens a new file if there is none."""

from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.rows import NEW
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.basics import button
from mlrule_gui.app.widgets.panels import Segmented

_OPEN = "open"
_TIPS = {
    "held-out": "Count on rows that the learner never saw.",
    "training": "Count on the rows that the list was learned from.",
    NEW: "Count on the new file, and compare each rule then and now.",
    _OPEN: "Open a newer file, and see whether each rule still holds. Labels are optional.",
}


class RowChoice(Segmented):
    """Its values are kinds of rows. `link` stands in for it while a run has no rows at all."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.link = button("Check on new rows…", self._ask_file, look="link", tip=_TIPS[_OPEN])

    def offer(self, run: NamedRun) -> None:
        """The run's default rows are chosen."""
        kinds = [rows.kind for rows in (run.held_out, run.training) if rows] + [NEW] * bool(run.new_file)
        can_open = bool(kinds) and not run.new_file
        self.set_options({})
        self.set_options({kind: kind.capitalize() for kind in kinds} | ({_OPEN: "Check…"} if can_open else {}), _TIPS)
        if can_open:  # it acts, and is never the choice
            self._group.removeButton(opener := self.buttons[_OPEN])
            opener.setCheckable(False)
            opener.clicked.connect(self._ask_file)
        self.setVisible(len(self.buttons) > 1)
        self.link.setVisible(not kinds)

    def _ask_file(self) -> None:
        self._document.ask("check")
