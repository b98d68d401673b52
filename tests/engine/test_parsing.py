import pytest

from mlrule_gui.engine.conditions import ColumnTerm, DatePart, Formula, terms_of
from mlrule_gui.engine.conditions.parsing import TermParser, parse_keywords
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import InputError
from tests.lists import awkward_examples, random_list

NUMBERS = "debt", "income", "Torque [Nm]", "km/h", "km", "h", "x", "X", "a", "a-b", "b-c", "c"
COLUMNS = *map(Column, NUMBERS), Column("ordered", "date"), Column("delivered", "date"), Column("plan", "nominal")
PARSER = TermParser({column.name: column for column in COLUMNS})


@pytest.mark.parametrize(
    ("text", "term"),
    [
        (" Debt/income ", Formula("debt", "/", "income")),
        ("torque  [nm] * km/h", Formula("Torque [Nm]", "*", "km/h")),
        ("delivered − ordered", Formula("delivered", "-", "ordered")),
        ("x × X", Formula("x", "*", "X")),
        ("km/h", ColumnTerm("km/h")),
        ("km / h", Formula("km", "/", "h")),
        ('"a-b"-c', Formula("a-b", "-", "c")),
        ("Hour of ordered", DatePart("hour", "ordered")),
    ],
)
def test_a_term_is_read(text, term):
    assert PARSER.parse(text) == term


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("debt / incme", "no column 'incme'. Did you mean 'income'"),
        ("dept / income", "no column 'dept'. Did you mean 'debt'"),
        ("hour of orderd", "Did you mean 'ordered'"),
        ("debt + income", "difference, ratio or product of two columns"),
        ("debt / 12", "difference, ratio or product of two columns"),
        ("debt / income / x", "difference, ratio or product of two columns"),
        ("debt /", "second column"),
        ("debt - debt", "two different columns"),
        ("debt / plan", "needs two numbers"),
        ("delivered / ordered", "can only be subtracted"),
        ("month of debt", "not a date"),
        ("a-b-c", "several ways"),
    ],
)
def test_what_is_no_term_is_told_why(text, message):
    with pytest.raises(InputError, match=message):
        PARSER.parse(text)


@pytest.mark.parametrize("seed", range(6))
def test_a_printed_term_reads_back(seed):
    examples = awkward_examples(seed)
    for term in terms_of(random_list(seed, examples).conditions()):
        assert TermParser(examples.table.by_name).parse(str(term)) == term


def test_completions_are_the_valid_formulas():
    def completed(text):
        return list(map(str, PARSER.completions(text)))

    assert completed("debt / INC") == ["debt / income"]
    assert completed("delivered -") == ["delivered − ordered"]
    assert len(completed("debt*")) == len(NUMBERS) - 1
    assert completed("delivered /") == completed("plan -") == completed("debt") == []


def test_keywords_are_read_as_they_are_printed_or_pasted():
    assert parse_keywords('{arriv*, "not  received", "a, b"}') == ["arriv*", "not received", "a, b"]
    assert parse_keywords("one\r\ntwo words,, \n") == ["one", "two words"]
    assert parse_keywords(" ") == []
