"""A small file of made-up messages with every kind of column, and rules given by hand."""

import csv

from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import Category, DatePart, Formula, Includes, Mentions, Threshold
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.run import Run

LABELS = ("billing", "abroad", "weekend", "risky", "slow")
KINDS = {"message": "words", "countries": "list", "called": "time", "waited": "duration"}
OPTIONS = ReadOptions(labels=LABELS, ids=("id",), kinds=KINDS)
BODIES = (
    (
        Mentions("message", (*(f"word{n}" for n in range(98)), "refund*", "money back")),
        Mentions("message", ("no", "never"), negated=True),
    ),
    (Includes("countries", ("Japan", "Mexico"), at_least=2),),
    (Category(DatePart("weekday", "opened"), ("Sat", "Sun")),),
    (Threshold(Formula("debt", "/", "income"), ">=", 1.5),),
    (Threshold("called", "<", 8 * 3600, "time"), Threshold("waited", ">", 7200, "duration")),
)
RULES = tuple(Rule(body, (LabelValue(label, 1),)) for body, label in zip(BODIES, LABELS, strict=True))
HEADER = ["id", "message", "countries", "opened", "debt", "income", "called", "waited", *LABELS]
HELD_OUT = [
    ["M-1", "😀 I want <b>Refunds</b> now", "Japan", "2024-05-15", 10, 20, "09:30", "45 min", 1, 0, 0, 0, 0],
    ["M-2", "There is no money back yet", "Japan, Mexico", "2024-05-18", 90, 30, "07:00", "3 h", 1, 1, 1, 1, 1],
    ["M-3", "Where is my new card", "Peru", "2024-05-16", 20, 40, "12:00", "5 min", 1, 0, 0, 0, 0],
]


def write_messages(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([HEADER, *rows])
    return path


def write_files(folder):
    """Returns the training file. The test file lies beside it."""
    write_messages(folder / "messages-test.csv", HELD_OUT)
    texts = ["please refund my order", "it was refunded twice", "my card is late", "where is my order"]
    rows = [[f"A-{n}", texts[n % 4], *HELD_OUT[n % 3][2:8], int(n % 4 < 2), *HELD_OUT[n % 3][9:]] for n in range(60)]
    return write_messages(folder / "messages-train.csv", rows)


def given_run(dataset, rules=RULES):
    examples = dataset.examples
    return Run.of(DecisionList.of(rules, examples).counted(examples), CompactSettings(), dataset)
