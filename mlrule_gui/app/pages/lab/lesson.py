"""A lesson for self-study. Each part says something that always holds, and then what to see in its example."""

from typing import NamedTuple

from msgspec.structs import replace

from mlrule_gui.engine.lab.examples import LabExample
from mlrule_gui.engine.lab.presets import PRESETS
from mlrule_gui.engine.seco.explain.trace import Head


class LessonPart(NamedTuple):
    title: str
    text: str
    example: LabExample
    to_see: str = ""  # shown only while the example is in view, unchanged
    tab: str = "search"
    head: Head = ()  # to select


_RAIN, _RULE_HEAD = PRESETS["rain"], ((1, 1), (2, 1))

LESSON = (
    LessonPart(
        "A rule: body, head and cover",
        "“IF sky = rain THEN umbrella, boots” is a rule. Its body is the condition after IF. Its head is the set of "
        "labels after THEN. It covers the rows that meet its body, and predicts its head for them.",
        _RAIN,
        "Each row at the left is a day, with a 1 for each thing that was needed. The rule covers the ticked days.",
        head=_RULE_HEAD,
    ),
    LessonPart(
        "Counting cells",
        "To judge a head, count cells. In a covered row, a right prediction is a true positive (TP), and a wrong one "
        "a false positive (FP). In any other row, a 1 is a false negative (FN), and a 0 a true negative (TN).",
        _RAIN,
        "The head {umbrella, boots} has 5 TP, and 1 FP: on the last day, no umbrella was needed.",
        head=_RULE_HEAD,
    ),
    LessonPart(
        "The value of a head",
        "A heuristic turns the counts into a value from 0 to 1. Precision is TP / (TP + FP). The best head has the "
        "highest value and, among equals, the most labels. The tree holds every head: each step adds a label.",
        _RAIN,
        "{umbrella, boots} scores 5/6 ≈ 0.83. Click {boots} to see why it does better.",
        head=_RULE_HEAD,
    ),
    LessonPart(
        "The setting",
        "A setting is a heuristic, an averaging and an evaluation strategy. Micro-averaging pools all cells. "
        "Label-based, example-based and macro averaging take the mean over labels, rows (“examples”) or cells.",
        _RAIN.with_settings(averaging="label"),
        "Label-based, {umbrella, boots} scores the mean of 2/3 and 1, which happens to be 5/6 again.",
        head=_RULE_HEAD,
    ),
    LessonPart(
        "Why a true 0 counts as TP",
        "Rule-dependent evaluation scores only the head's labels. Rule-independent evaluation scores all, and takes "
        "the others as predicted 0. A rightly predicted 0 is a TP, not a TN: else precision could never reward it.",
        _RAIN.with_settings(evaluation="independent"),
        "{umbrella, boots} now also says “no coat”, which is right on the first rainy day.",
        head=_RULE_HEAD,
    ),
    LessonPart(
        "Exhaustive search",
        "Scoring every head is sure to find the best. But n labels give 2ⁿ − 1 heads, over a million for 20 labels, "
        "and that again for every body that the learner tries.",
        PRESETS["figure1"].with_settings(head_search="exhaustive"),
        "This example and the definitions that follow are from Rapp's thesis (2016). Hamming accuracy is TP and TN "
        "as a share of all cells. Press ▶ below the tree to watch.",
    ),
    LessonPart(
        "Anti-monotonicity (Definition 3.1)",
        "A setting is anti-monotone if, once an added label has lowered the value, no further labels can reach the "
        "best value. Then a search may prune: it skips all heads beyond a fall.",
        PRESETS["figure1"],
        "The shaded heads are never scored, and {y1, y2} is still found.",
    ),
    LessonPart(
        "Monotonicity (Definition 3.2)",
        "A setting is monotone if adding a label never lowers the value. Nothing can be pruned, and the head with all "
        "labels always wins, so it is of no use. The thesis does not count it as anti-monotone.",
        PRESETS["figure2"],
        "The matrix is the same, but the heuristic is now recall, TP / (TP + FN), example-based and rule-dependent. "
        "Under rule-independent evaluation, that recall can fall.",
    ),
    LessonPart(
        "Decomposability (Definition 3.3)",
        "A setting is decomposable if a head reaches the best value exactly when each of its labels does so alone. "
        "Then it is enough to score the single labels, and to join those that tie at the top.",
        PRESETS["figure3"],
        "Rule-dependent precision is a mean of the labels' own values, and a mean cannot beat its best part.",
    ),
    LessonPart(
        "Where pruning fails",
        "Subset accuracy is the share of rows without any FP or FN. Under rule-independent evaluation, one more label "
        "can spoil a row, and the next can mend others. So that setting is not anti-monotone.",
        PRESETS["figure5"],
        "From {y1} to {y1, y3} the value falls, so Prune turns back just before the best head.",
    ),
    LessonPart(
        "Where decomposition fails",
        "The F-measure blends precision and recall. Example-based, it gains more from a row's first TP than from its "
        "second. So labels that are right on different rows help each other.",
        PRESETS["by_row"],
        "Each label alone scores 1/2, and Decompose joins all three. But {y1, y3} scores more.",
    ),
    LessonPart(
        "What it saves",
        "With each further label, the exhaustive search at least doubles its work. The sooner the values fall, the "
        "more pruning saves. Decomposition scores the single labels and their join. Change the setting, and watch.",
        PRESETS["figure3"],
        tab="comparison",
    ),
    LessonPart(
        "So check the setting",
        "Prune and Decompose are exact only if their property holds. “Is pruning safe here?” sets the thesis's claims "
        "beside what trying many matrices finds. Pick a highlighted cell, and ask for a counterexample.",
        PRESETS["figure3"],
        tab="safety",
    ),
    LessonPart(
        "From one rule to a list",
        "The learner finds the best rule, sets the cells that it predicts, removes the rows that are done, and starts "
        "again. That is called covering, or separate and conquer. Press “Next rule” on the Covering tab.",
        PRESETS["figure3"],
        tab="covering",
    ),
    LessonPart(
        "Your turn",
        "The Exercise tab hides the values of any example. Work them out, mark the heads that are pruned, and pick "
        "the best. Each answer is checked at once.",
        replace(_RAIN.with_truth_flipped(4, 1).with_settings(head_search="prune"), title="Other rainy days"),
        tab="exercise",
    ),
)
