from mlrule_gui.app.pages.rules.typesetting import Typesetter
from mlrule_gui.engine.conditions import Category
from mlrule_gui.engine.rules import LabelValue, Rule


def test_a_painted_set_is_merged_and_breaks_only_between_its_categories(app):
    body = Category("country", ("Korea, South", "Peru"), True), Category("country", ("Congo, Republic",), True)
    placed = Typesetter().set(Rule(body, (LabelValue("late", 1),)), {"late": 0}, width=2000)
    words = [piece.text for _, line, piece in placed if line == 0 and piece.text]
    assert words == ["IF", "country", ' is none of {"Korea, South",', " Peru,", ' "Congo, Republic"}']
