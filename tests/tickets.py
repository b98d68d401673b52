"""A small file of made-up tickets with rules given by hand, so that a test knows each row's walk."""

from mlrule_gui.app.state.runs import NamedRun, new_key
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import Category, LabelIs, Threshold
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.run import Run

LABELS = ("urgent", "billing", "spam")
RULES = (
    Rule((Threshold("links", ">", 4),), (LabelValue("spam", 1),), stops=True),
    Rule((Threshold("hours", ">", 48),), (LabelValue("urgent", 1),)),
    Rule((Category("topic", ("invoice",)), Threshold("amount", ">", 100)), (LabelValue("billing", 1),)),
    Rule((LabelIs("billing", 1), Threshold("amount", ">", 500)), (LabelValue("urgent", 1),)),
)
HEADER = "ticket id,topic,hours,links,amount,urgent,billing,spam"
HELD_OUT = [
    "T-1,invoice,60,0,80,1,1,0",  # a hit on urgent, and a miss on billing
    "T-2,login,70,9,10,0,0,1",  # stopped by the first rule
    "T-3,login,50,1,10,0,0,0",  # a false alarm on urgent
    "T-4,invoice,2,0,900,1,1,0",  # urgent because of billing
    "T-5,outage,1,0,10,0,0,0",
    "T-6,outage,3,0,10,1,0,0",  # a miss on urgent
]


def training_lines(count=48):
    for n in range(count):
        topic, hours, links, amount = ("invoice", "login", "outage")[n % 3], n * 7 % 72, n * 5 % 7, n * 37 % 600
        spam = links > 4
        billing = not spam and topic == "invoice" and amount > 100
        yield f"A-{n},{topic},{hours},{links},{amount},{(hours > 48 and not spam):d},{billing:d},{spam:d}"


def open_tickets(app, folder, rules=RULES):
    """Open the file, whose test file is held out, and return a run of the rules."""
    (folder / "tickets-train.csv").write_text("\n".join([HEADER, *training_lines()]))
    (folder / "tickets-test.csv").write_text("\n".join([HEADER, *HELD_OUT]))
    split = app.open(folder / "tickets-train.csv", ReadOptions(labels=LABELS))
    examples = split.training.examples
    run = Run.of(DecisionList.of(rules, examples).counted(examples), CompactSettings(), split.dataset)
    app.document.put(NamedRun(new_key(), "Given rules", run, split), show=True)
    app.settle()
    return app.document.run


def cells(view, title):
    """A column's texts, in the order on screen."""
    field = next(field for field in view.source.fields if field.title == title)
    return [field.text(row) for row in view.source.rows.tolist()]


def click_tab(app, tabs, title):
    place = [tabs.tabText(place) for place in range(tabs.count())].index(title)
    assert tabs.isTabVisible(place)
    app.click(tabs.tabBar(), tabs.tabBar().tabRect(place).center())
    return tabs.currentWidget()
