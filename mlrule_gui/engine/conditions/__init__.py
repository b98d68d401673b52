"""The conditions that make up a rule's body.

A condition either tests a term, such as a column, or tests what earlier rules have predicted. Each kind of term and of
test defines in one class how it is evaluated, read, checked and edited.

To add a kind, write its class and put it in the union at the end of its file. mypy then names the exports that lack
it. It does not name the learners: none uses a new kind until its search builds one. See docs/architecture.md.

    terms.py     what is tested: `Term`
    features.py  the tests of a term's number or category: `ValueTest`
    keywords.py  the tests of a text's words or a list's items: `TextTest`. Both together are `FeatureTest`.
    labels.py    the tests of earlier predictions: `LabelTest`
    base.py      what every condition provides
    bodies.py    several conditions together
    editing.py   what a rule editor offers
    parsing.py   terms and keywords from what people type
"""

from mlrule_gui.engine.conditions.bodies import (
    Condition,
    FeatureTest,
    body_phrases,
    body_text,
    columns_of,
    merge,
    terms_of,
)
from mlrule_gui.engine.conditions.features import Category, Equals, Missing, Threshold, ValueTest
from mlrule_gui.engine.conditions.keywords import Includes, Mentions, TextTest, text_test
from mlrule_gui.engine.conditions.labels import UNSET, LabelIs, LabelTest, NothingYet
from mlrule_gui.engine.conditions.terms import ColumnTerm, DatePart, Formula, Term

__all__ = [
    "UNSET",
    "Category",
    "ColumnTerm",
    "Condition",
    "DatePart",
    "Equals",
    "FeatureTest",
    "Formula",
    "Includes",
    "LabelIs",
    "LabelTest",
    "Mentions",
    "Missing",
    "NothingYet",
    "Term",
    "TextTest",
    "Threshold",
    "ValueTest",
    "body_phrases",
    "body_text",
    "columns_of",
    "merge",
    "terms_of",
    "text_test",
]
