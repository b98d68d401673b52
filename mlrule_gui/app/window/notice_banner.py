"""The window's banner for warnings and errors."""

from collections.abc import Callable

from mlrule_gui.app.state.changes import Notice
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.panels import Actions, Banner
from mlrule_gui.app.window import help_dialogs


class NoticeBanner(Banner):
    """It shows the latest one, for as long as that applies."""

    def __init__(self, document: Document) -> None:
        super().__init__(closable=True)
        self._document = document
        self._applies: Callable[[], object] | None = None
        self._revision = 0
        document.noticed.connect(self.tell)
        document.changed.connect(self._review)
        document.was_reset.connect(self.hide)

    def tell(self, notice: Notice, actions: Actions | None = None) -> None:
        if notice.level != "info":
            self._applies, self._revision = notice.applies, self._document.user_revision
            details = {"Details": lambda: help_dialogs.show_details(self.window(), notice.details)}
            self.say(notice.text, notice.level, details if notice.details else actions)
        elif not self._applies:  # something has worked since
            self.hide()

    def _review(self) -> None:
        if not (self._applies() if self._applies else self._revision == self._document.user_revision):
            self.hide()
