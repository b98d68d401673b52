"""The pages. Each is a package whose `page.py` defines one subclass of `app.page.Page`, imported when first needed."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from mlrule_gui.app.state.navigation import PageName

if TYPE_CHECKING:
    from mlrule_gui.app.page import Page


class Entry(NamedTuple):
    title: str
    icon: str
    tip: str
    class_name: str
    side_bar: bool = True


PAGES: dict[PageName, Entry] = {
    "start": Entry("Start", "home-outline", "Samples and recent files.", "StartPage", side_bar=False),
    "data": Entry("Data", "table", "The table, its labels and each column's role.", "DataPage"),
    "rules": Entry("Rules", "format-list-numbered", "Read and edit the decision list.", "RulesPage"),
    "tree": Entry("Search tree", "sitemap-outline", "How a rule's labels or conditions were found.", "TreePage"),
    "predictions": Entry("Predictions", "tag-multiple-outline", "Why each row got its labels.", "PredictionsPage"),
    "evaluate": Entry("Evaluate", "chart-box-outline", "How good a run is, alone and beside others.", "EvaluatePage"),
    "lab": Entry("Pruning lab", "flask-outline", "Try the search on a small matrix.", "LabPage", side_bar=False),
}


def page_class(key: PageName) -> "type[Page]":
    return getattr(import_module(f"{__name__}.{key}.page"), PAGES[key].class_name)
