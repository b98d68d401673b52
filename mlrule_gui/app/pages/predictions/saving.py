"""Saves the listed rows with their predictions, in the order on screen."""

from functools import partial
from pathlib import Path

import numpy as np

from mlrule_gui.app.page import Page
from mlrule_gui.app.pages.predictions.browser import Browser
from mlrule_gui.app.pages.predictions.listing import Listing
from mlrule_gui.app.widgets import files
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.analysis.ranking import Doubts
from mlrule_gui.engine.learning import Control
from mlrule_gui.export.selection import doubt_columns, numbered

_FORMATS = {"CSV": (".csv",), "Excel workbook": (".xlsx",), "Tab-separated": (".tsv",)}


def ask_and_save(page: Page, browser: Browser, worker: Worker, control: Control) -> None:
    """Only this `control` stops the save, so that it still finishes if the window is closed."""
    if browser.fault:
        page.document.warn(f"Correct or clear the filter first. {browser.fault}")
    elif (listing := browser.listing) and (found := browser.found):
        picks, source = browser.table.source.rows, listing.rows.dataset.path
        name = f"{source.stem if source else 'rows'}-predictions.csv"
        if path := files.ask_save(page, "Save predictions", name, _FORMATS):
            saved = f"Saved the predictions for {listing.rows.in_words(len(picks))} to {path.name}."
            save = partial(_save, path, listing, picks, found.doubts, control)
            worker.compute(lambda _: save(), lambda _: page.document.notify(saved))


def _save(path: Path, listing: Listing, picks: np.ndarray, doubts: Doubts | None, control: Control) -> None:
    from mlrule_gui.export.predictions import save_predictions

    run, rows = listing.run, listing.rows
    more = None if doubts is None else doubt_columns(rows.examples, doubts, picks)
    data = numbered(rows.dataset, rows.index[picks], more)
    save_predictions(run.run, data, path, run.kind == "rules", scores=True, byte_order_mark=True, control=control)
