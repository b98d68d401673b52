"""What people type, what they are told about a fault, and what they are offered next."""

import pytest

from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Column
from mlrule_gui.export.rule_text.completion import completions
from mlrule_gui.export.rule_text.importing import parse_rules
from mlrule_gui.export.rule_text.scanner import RuleTextError
from mlrule_gui.export.rule_text.schema import Schema

COLUMNS = (
    Column("tenure"),
    Column("monthly charges"),
    Column("plan", "nominal", ("basic", "plus, yearly", "Under review", "No", "No internet service")),
    Column("partner", "nominal", ("No", "Yes")),
    Column("message", "words"),
    Column("countries", "list", ("Japan", "New Zealand")),
    Column("opened", "date"),
    Column("closed", "date"),
    Column("starts", "time"),
)
ONE = Schema(DecisionList(COLUMNS, ("Churn",)))
MANY = Schema(DecisionList(COLUMNS, ("urgent", "billing", "stop card")))
CLASSES = Schema(DecisionList(COLUMNS, ("No", "Yes"), exclusive=True), ReadOptions(target="Churn"))

BODIES = {
    "TENURE<=12": ["tenure ≤ 12"],
    "tenure == 3 && Monthly  Charges <> -1.5e3": ["tenure = 3 AND monthly charges ≠ -1500"],
    "tenure is at least 3 and tenure is less than .5": ["3 ≤ tenure < 0.5"],
    "5 >= tenure": ["tenure ≤ 5"],
    "tenure between 1 and 5 and partner": ["1 ≤ tenure ≤ 5 AND partner = Yes"],
    "tenure not between 1 and 5": ["tenure < 1", "tenure > 5"],
    "tenure in (1, 2)": ["tenure = 1", "tenure = 2"],
    "tenure not in [1, 2]": ["tenure ≠ 1 AND tenure ≠ 2"],
    "tenure > `monthly charges`": ["tenure − monthly charges > 0"],
    "monthly charges/tenure > '2'": ["monthly charges / tenure > 2"],
    "plan in (BASIC, 'plus, yearly')": ['plan is one of {basic, "plus, yearly"}'],
    "plan not in (basic) and partner != true": ["plan ≠ basic AND partner ≠ Yes"],
    "plan is under review": ["plan = Under review"],
    "plan is not “No”": ["plan ≠ No"],
    "plan contains internet": ["plan = No internet service"],
    "plan is null or tenure IS NOT NULL": ["plan is missing", "tenure is known"],
    "(tenure < 3 or tenure > 9) and not partner": ["tenure < 3 AND partner ≠ Yes", "tenure > 9 AND partner ≠ Yes"],
    "not (tenure < 3 and plan = basic)": ["tenure ≥ 3", "plan ≠ basic"],
    "message contains 'money back'": ['message mentions "money back"'],
    "message doesn't contain don't": ["message does not mention don't"],
    "message mentions all of (refund*, card)": ["message mentions at least 2 of {refund*, card}"],
    "countries has New Zealand": ["countries includes New Zealand"],
    "opened after 2024-03-31 and starts < 8:30": ["opened > 2024-03-31 AND starts < 08:30"],
    "closed - opened > 2 h 30 min": ["closed − opened > 150 minutes"],
    "hour(opened) >= 18 and weekday of closed in sat, sun": [
        "hour of opened ≥ 18 AND weekday of closed is one of {Sat, Sun}"
    ],
    "tenure < 3  # new\n  /* and loyal */ AND partner = yes -- so they say\n": ["tenure < 3 AND partner = Yes"],
}


def read(text, schema=ONE):
    return list(map(str, parse_rules(text, schema)))


@pytest.mark.parametrize("typed", BODIES)
def test_bodies(typed):
    assert read(f"if {typed} then churn") == [f"IF {body} THEN Churn" for body in BODIES[typed]]


@pytest.mark.parametrize(
    ("head", "label", "of_class"),
    [
        ("Churn = Yes", "Churn", "Yes"),
        ("churn == 'no'", "not Churn", "No"),
        ("predict churn", "Churn", "Yes"),
        ("NOT churn", "not Churn", "No"),
        ("1", "Churn", "Yes"),
        ("Churn is false", "not Churn", "No"),
    ],
)
def test_a_head_suits_a_label_and_classes(head, label, of_class):
    assert read(f"tenure < 3 -> {head}") == [f"IF tenure < 3 THEN {label}"]
    assert read(f"tenure < 3 => {head};", CLASSES) == [f"IF tenure < 3 THEN {of_class} STOP"]


def test_a_list_as_found_in_a_memo():
    text = """
    // agreed in March
    Rule 1: IF tenure < 3, THEN urgent and billing, STOP.
    2) Big spenders: when monthly charges > 90
         or urgent was predicted
       then billing = no, stop card  (pinned; note: ask sales, first)
    - else if partner then urgent
    * otherwise billing
    """
    assert read(text, MANY) == [
        "IF tenure < 3 THEN urgent, billing STOP",
        "IF monthly charges > 90 THEN not billing, stop card",
        "IF urgent was predicted THEN not billing, stop card",
        "IF no label predicted yet AND partner = Yes THEN urgent",
        "IF no label predicted yet THEN billing",
    ]
    notes = [(rule.name, rule.note, rule.pinned) for rule in parse_rules(text, MANY)]
    assert notes[:3] == [("", "", False), *[("Big spenders", "ask sales, first", True)] * 2]
    assert read("IF partner THEN no ELSE yes", CLASSES) == ["IF partner = Yes THEN No STOP", "IF always THEN Yes STOP"]


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("IF tenur < 3 THEN Churn", "tenur", "no column 'tenur'. Did you mean 'tenure'?"),
        ("IF monthly chrges < 3 THEN Churn", "monthly chrges", "Did you mean 'monthly charges'?"),
        ("IF plan = basik THEN Churn", "basik", "Did you mean 'basic'?"),
        ("IF plan = No internet servce THEN Churn", "No internet servce", "Did you mean 'No internet service'?"),
        ("IF partner = 'maybe' THEN Churn", "'maybe'", "Known: No, Yes."),
        ("IF tenure < 3 THEN Chrun", "Chrun", "no label 'Chrun'. Did you mean 'Churn'?"),
        ("IF tenure < three THEN Churn", "three", "not a number"),
        ("IF tenure < 5% THEN Churn", "5%", "not a number"),
        ("IF tenure < 1,000 THEN Churn", "1,000", "no commas"),
        ("IF tenure < 3 days THEN Churn", "3 days", "not a number"),
        ("IF opened < 31/03/2024 THEN Churn", "31/03/2024", "not a date"),
        ("IF tenure < THEN Churn", "THEN", "Expected a value for tenure"),
        ("IF tenure < 3 Churn", "Churn", "Expected AND, OR or THEN"),
        ("IF (tenure < 3 THEN Churn", "THEN", "closing parenthesis"),
        ("IF plan = 'basic THEN Churn", "'", "never closed"),
        ("IF plan > 3 THEN Churn", "plan >", "holds no numbers"),
        ("IF plan mentions basic THEN Churn", "plan mentions", "read the column as words"),
        ("IF hour of tenure > 3 THEN Churn", "hour of tenure", "not a date"),
        ("IF message = refund THEN Churn", "=", "such as mentions"),
        ("IF Churn = Yes THEN Churn", "Churn", "is what the rules predict"),
        ("IF tenure < 3 THEN Churn = perhaps", "perhaps", "takes yes or no"),
        ("IF tenure < 3 THEN Churn, not Churn", "not Churn", "twice"),
        ("IF tenure < 3 THEN Churn (pined)", "pined", "Expected pinned"),
        ("CASE WHEN tenur > 1 THEN 1 END", "tenur > 1", "Did you mean 'tenure'?"),
        ("Our rules", "O", "Expected a rule"),
    ],
)
def test_an_error_points_at_its_place(text, place, cause):
    with pytest.raises(RuleTextError) as caught:
        parse_rules(f"IF partner THEN Churn\n{text}", ONE)
    error, column = caught.value, text.index(place)
    assert cause in error.cause
    assert str(error).split("\n") == [
        f"Line 2, column {column + 1}: {error.cause}",
        f"  {text}",
        "  " + " " * column + "^" * len(place),
    ]


@pytest.mark.parametrize(
    "body",
    ["(" * 10**5, "not " * 10**5, " and ".join(["(partner or tenure > 1)"] * 40), "partner and " * 10**5, '"' * 99_999],
    ids=["parentheses", "negations", "alternatives", "conditions", "quotes"],
)
@pytest.mark.parametrize("form", ["IF {} THEN Churn", "CASE WHEN {} THEN 1 END"])
def test_huge_rules_are_refused(body, form):
    with pytest.raises(RuleTextError) as caught:
        parse_rules(form.format(body), ONE)
    assert len(str(caught.value)) < 500


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"CASE WHEN {'date(' * 40}opened{')' * 40} > 1 THEN 1 END", "nested too deeply"),
        ("SELECT CASE WHEN partner THEN 1 END FROM t" + " JOIN t" * 40, "nested too deeply"),
        (f"CASE WHEN tenure IN ({'1, ' * 199}2) THEN CASE {'WHEN partner THEN 1 ' * 101}END END", "20,000 rules"),
        (f"IF closed - opened > '{'1' * 10**6}' THEN Churn", "not a duration"),
    ],
    ids=["calls", "joins", "branches", "digits"],
)
def test_what_would_take_too_long_is_refused(text, cause):
    with pytest.raises(RuleTextError, match=cause):
        parse_rules(text, ONE)


@pytest.mark.parametrize(
    ("before", "first"),
    [
        ("IF ten", "IF tenure"),
        ("IF nonsense THEN\nif tenure < 3\n and monthly c", "IF nonsense THEN\nif tenure < 3\n and monthly charges"),
        ("IF charg", "IF monthly charges"),
        ("IF tenure bet", "IF tenure between"),
        ("IF plan = ", "IF plan = basic"),
        ("IF plan in (basic, 'pl", 'IF plan in (basic, "plus, yearly"'),
        ("IF message ", "IF message mentions"),
        ("IF countries includes ne", "IF countries includes New Zealand"),
        ("IF weekday of opened = sa", "IF weekday of opened = Sat"),
        ("IF partner = No th", "IF partner = No THEN"),
        ("IF urgent ", "IF urgent was predicted"),
        ("IF partner = No THEN bi", "IF partner = No THEN billing"),
        ("IF plan = typo AND ten", "IF plan = typo AND tenure"),
        ("IF typo THEN urg", "IF typo THEN urgent"),
        ("IF tenure < 3", None),
        ("IF partner = No THEN billing", None),
        ("# IF ten", None),
    ],
)
def test_completion(before, first):
    assert next((before[:start] + text for start, text in completions(before, MANY)), None) == first
