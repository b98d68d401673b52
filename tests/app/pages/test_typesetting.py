import pytest

from mlrule_gui.app.pages.rules.typesetting import Typesetter, Words
from mlrule_gui.engine.analysis.rule_search import RuleSearch
from mlrule_gui.engine.conditions import Category, Formula, Mentions, Threshold
from mlrule_gui.engine.rules import LabelValue, Rule

WORDS = tuple(f"word{k}" for k in range(100))


def typeset(body, width, query=""):
    """The body's lines, and its pieces of each style."""
    typesetter = Typesetter()
    placed = typesetter.set(Rule(body, (LabelValue("late", 1),)), {"late": 0}, width, query=RuleSearch(query))
    assert max(x + typesetter._width(piece) for x, _, piece in placed) <= width
    lines, styled = [""] * placed[-1].line, {}
    for _, line, piece in placed:
        if line < len(lines) and isinstance(piece, Words) and piece.text:
            lines[line] += piece.text + " " * (piece.style == "keyword")
            styled.setdefault(piece.style, []).append(piece.text)
    return lines, styled


def test_a_painted_set_is_merged_and_breaks_only_between_its_categories(themed):
    body = Category("country", ("Korea, South", "Peru"), True), Category("country", ("Congo, Republic",), True)
    lines, styled = typeset(body, 2000)
    assert lines == ['IF country is none of {"Korea, South", Peru, "Congo, Republic"}']
    assert styled["value"] == ['"Korea, South"', "Peru", '"Congo, Republic"']


@pytest.mark.parametrize("width", [330, 600, 1500])
def test_a_long_set_is_cut_short_and_leaves_room_for_the_other_conditions(themed, width):
    lines, styled = typeset((Mentions("text", WORDS), Threshold("hours", ">", 3)), width)
    *shown, _ = styled["value"]
    assert len(lines) <= 4 and lines[-1] == "AND hours > 3" and len(shown) >= 6
    assert tuple(shown) == WORDS[: len(shown)] and styled["muted"] == [f"… {100 - len(shown)} more"]


def test_a_search_brings_a_keyword_into_view(themed):
    _, styled = typeset((Mentions("text", (*WORDS, "not received")),), 400, "It was NOT received!")
    assert styled["found"] == ['"not received"']


@pytest.mark.parametrize("width", [300, 450])
def test_a_long_formula_keeps_its_operator_and_its_value(themed, width):
    term = Formula("total outstanding debt at the year's end", "/", "gross household income before all taxes")
    (line,), _ = typeset((Threshold(term, ">", 1.5),), width)
    left, right = line.split(" / ")
    assert left.startswith("IF tot") and right.startswith("gro") and right.endswith("xes > 1.5")
