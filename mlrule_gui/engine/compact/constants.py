"""The learner's tuned numbers, each with its reason. `python -m benchmarks.ablation` measures what they are worth."""

# A condition's penalty, in nats, is the evidence that it needs plus what it costs to read. The evidence is the log of
# the number of conditions that were tried, which is about what the best of them gains on pure noise.

READING = 0.0016
"""The share of the remaining loss that a condition must remove, so that more rows do not mean a longer list."""

RARE_LABEL = 50.0
"""That share is taken of at most this many times a label's own loss, so that a rare label can pay it."""

RULE, SET_SIZE = 1.5, 0.15
"""What it costs to read a rule, and each doubling of a set of categories, in conditions."""

LITERAL, NEGATION, STOP, EMPTY_HEAD = 0.25, 0.5, 0.2, 1.0
"""The penalties of a further label, of a rate that does not fall, of STOP, and of STOP alone, in conditions."""

NOISE_FREE, NOISE_FREE_EVIDENCE = 0.02, 0.2
"""If rules leave less than this share of a typical label's error, there is no noise, and less evidence does."""

NOISY_ERROR = 20.0
"""A label with this much squared error left had rows enough for a rule, so it shares in no such discount."""

SIGNAL = 2.5
"""To be more than chance, a list must beat a constant guess by this many nats, and a forest by standard errors."""

# Terms that are computed from columns.

TIME_TERM = 2.0
"""The nats that a part of a date, or a time between two, must gain beyond the log of their number."""

FORMULA, FORMULA_READING = 0.03, 3.0
"""A formula must remove this share of its label's loss, beyond its penalties. Less is no reason to do arithmetic.
Each condition on it pays these nats, and the log of the number of formulas that there are."""

ROUNDING = 4.7
"""The nats that a rounder threshold on a time or a formula may lose: one row, where 1% of the labels are wrong."""

# The search's schedule.

FIRST_FACTORS = 4.0, 1.5
"""The first rounds have higher penalties, and only rules that raise a rate and do not stop. Else a crisp concept
gets stuck in a form that reads badly, such as "IF not a THEN no; IF b THEN yes" for "IF a AND b THEN yes"."""

OVERGROWTH_FACTOR = 0.5
"""For one label or for classes, a longer list is tried last, at this part of the penalties. Some rules pay only once
others are there."""

# With several labels, a short list cannot afford rules that change a rate but no prediction.

LIKELIHOOD_WEIGHT, DECISION_WEIGHT, DECISION_WIDTH = 0.55, 5.5, 0.1
"""The objective's parts: log-likelihood, and cost-weighted errors whose kink at the cut is smoothed to this width."""

HAMMING_WEIGHT = {"balanced": 6.0, "micro-f1": 0.0, "macro-f1": 0.0, "subset": 10.0, "hamming": 1e6}
"""Per aim, the weight of Hamming accuracy beside F1 in choosing the cut."""

LOWEST_F1 = 0.25
"""The best cut for F1 is half the F1, so at an F1 of 0 false alarms would be free."""

# Synthetic rows.

TAUGHT_ROWS = range(60, 12_001)
"""Fewer rows teach a forest nothing, and more need no help."""

DENSE = 0.2
"""The least share of cells in which two rows differ. Crossing sparse rows, as of word counts, gains nothing."""

NOISY = 0.3
"""A forest teaches only if the trial list leaves more than this share of the error."""

FOREST_TOLERANCE, TOLERATED_ROWS = 0.05, 12
"""The forest may err more than that list by this share of what the list leaves or removes, whichever is less.
That allows for chance, so among many held-out rows the share is only that of so many rows."""

FORMULA_TOLERANCE = 0.95
"""A list with a formula is more likely to be the truth, so the forest must do better than that list."""

TREES, IN_BAG, LEAF_ROWS = 60, 0.8, 3
"""The forest: each tree sees this share of the rows, and splits no node of so few."""

SYNTHETIC_ROWS, SYNTHETIC_SHARE, NEIGHBOURS = 6_000, 0.85, 5
"""Their number, their share of the weight, and how many neighbours a row may be crossed with."""

SHARPNESS, SHARPENED_CUT = 4.0, 0.43
"""With several labels, the forest's rates are spread out around the cut, which leaves its decisions to be learned."""

TAUGHT_EVIDENCE, TAUGHT_READING = 0.1, 0.53
"""Synthetic labels hold little noise, so these parts of the penalties do."""

FOREST_PRIOR = 25.0
"""A rule was chosen for its rate, which flatters it. So this many rows of the forest's rate are added to its own,
times the odds of the error that the forest leaves."""

# Keyword rules. Their gains and penalties are in true positives.

KEYWORD, KEYWORD_SET, KEYWORD_RULE, KEYWORD_POSITIVES = 0.6, 0.5, 1.0, 14_000
"""What it costs to read a keyword, a set and a rule. That rises by as much again with every so many positives."""

KEYWORD_SPREAD = 0.3
"""A keyword was chosen for its true positives, so this part of their standard deviation does not count."""

LEAST_CHANCE, SET_MARGIN, KEYWORD_EVIDENCE = 4.0, 1.0, 0.72
"""By chance, the best candidate's evidence is about the log of how many the rows have, or at least this. One keyword
of a set must beat that by this margin, and the others need this part of it."""

NEW_WORDINGS = 0.6
"""New rows put things in words that no rule has, so the F1 within reach is judged at this part of the rules' rates."""

PAIR_EVIDENCE = 0.8
"""Only this part of a pair's evidence counts, so that one of its words goes first if it is about as good."""

CLASS_COST, CLASS_ROUNDS = 0.3, 2
"""What a wrong class costs against none, and how often all classes are gone through."""

TIER_COSTS = 2.0, 0.5, 0.15, 0.05, 0.015, 0.005
"""For one label, the costs of a false alarm at which tiers are found."""

BESIDE_KEYWORDS = 40
"""Keywords are tried beside the conditions of a list on the other columns, and of so many more of its proposals."""

KEYWORD_FEATURE = 0.4
"""Where other columns matter too, a set is a feature. Each further keyword adds this part of the first's penalty."""

# Limits on work. They change the time far more than the list.

SAMPLE_ROWS, RARE_ROWS = 32_000, 8_000
"""A longer table is searched on a sample, of which this many rows are there for the rarest labels."""

SAMPLE_TOKENS = 4_000_000
"""Keywords are searched on a sample of rows with about so many words and items."""

MAX_FEATURES, MAX_DENSE_CELLS = 4_000, 40_000_000
"""A wider table is searched on the columns that correlate best with a label."""

FORMULA_COLUMNS, PAIRED_COLUMNS, ALIKE = 300, 6, 0.7
"""Of so many numeric columns, a label's most telling few are paired. As many pairs that correlate so well are added."""

SCREEN_ROWS, SEGMENTS, PROMISING_FORMULA, FORMULA_PASSES = 256, 4, 0.5, 2
"""Formulas are compared on so many rows, and the winners of the best few segments on all. One that promises this part
of what it needs is tried in the list. After a find the list is searched anew, at most so often."""

TREE_ROWS, FOREST_ROWS = 3_000, 60_000
"""A tree sees no more than so many rows. There are fewer trees if together they would see more than so many."""

TAUGHT_FEATURES = 300
"""With synthetic rows, the search keeps so many of the features that the forest used most."""

BINS, HISTOGRAM_ROWS, HISTOGRAM_CELLS, SHORTLIST = 24, 800, 12_000, 3
"""Features are compared in so many bins, on so many rows or cells if that is more. The best few then get all rows."""

HEAD_LABELS, STOP_LABELS, BODY_LABELS = 64, 256, 12
"""A head search scores at least so many labels. A rule may stop only if no more than so many occur under its body,
since it must score them all. A body is refitted for the best few."""

REFIT = 0.2
"""A rule's body is refitted once its gain or its penalty has changed by this share."""

NEW_PROPOSALS, CHANGED, PROMISING, SETTLED = 16, 0.1, 0.35, 0.01
"""A round splits this many tiers more than there are labels, and a tier again once it has changed by this share.
Conditions that earn less than this part of their penalty are not followed up. A round that removes less than this
share of the loss is the last."""
