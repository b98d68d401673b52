"""The terms of rule learning and of pruning. Sections and definitions are those of Rapp's thesis (2016)."""

GLOSSARY = {
    "Anti-monotone": "A setting in which, once an added label has lowered a head's value, no further labels can reach "
    "the best value, and which is not monotone. Prune is then exact. Definition 3.1.",
    "Averaging": "How the counted cells become one value. Micro: the heuristic of all cells together. Label-based: its "
    "mean over the labels. Example-based: its mean over the rows. Macro: its mean over single cells. Section 2.3.2.",
    "Best head": "For a given body, the head with the highest value and, among those, the most labels.",
    "Body": "The conditions of a rule, after IF. A row must meet them all.",
    "Branch and bound": "An exact search that skips a branch only if an upper bound shows that no head in it can beat "
    "the best so far.",
    "Cell": "One label of one row. It is open until a rule sets it to 0 or 1, and no later rule changes it.",
    "Cover": "A rule covers the rows that meet its body.",
    "Covering": "Learning a list one rule at a time: find the best rule, set the cells that it predicts, remove the "
    "rows that are done, and start again. Also called separate and conquer. Section 2.2.1.",
    "Decision list": "Rules in order. For each label of a row, the first rule that covers the row and names the label "
    "decides.",
    "Decomposable": "A setting in which a head reaches the best value exactly when each of its labels does so alone, "
    "and which is not monotone. Decompose is then exact. Such a setting is also anti-monotone. Definition 3.3.",
    "Decompose": "The search that scores the single labels only, and joins those that tie for the highest value.",
    "Evaluation strategy": "Which labels are scored. Rule-dependent: only those in the head. Rule-independent: all, "
    "with those outside the head taken as predicted 0. Section 3.1.",
    "Example": "In the thesis, a row of the data, as in “example-based”. In the lab's list, a matrix with its setting.",
    "Exhaustive search": "The search that scores every head: 2ⁿ − 1 for n labels, or 3ⁿ − 1 if heads may predict 0.",
    "F-measure": "(1 + β²)·TP / ((1 + β²)·TP + β²·FN + FP): a mean of precision and recall. A β below 1 favours "
    "precision.",
    "False negative (FN)": "When a rule is scored: a cell that is 1, in a row that the rule does not cover.",
    "False positive (FP)": "When a rule is scored: a covered cell that the head predicts wrongly, as 1 or as 0.",
    "Fully covered": "A row in which rules have set every label or, if heads predict present labels only, every 1. "
    "Any other covered row is partially covered.",
    "Hamming accuracy": "(TP + TN) / (TP + FP + FN + TN): the share of right cells.",
    "Head": "What a rule predicts, after THEN: one or more labels, each as present or as absent.",
    "Heuristic": "A formula that turns TP, FP, FN and TN into a value from 0 to 1, where higher is better. Here 0/0 "
    "counts as 0. The thesis also says “evaluation function”, and writes δ. Section 2.3.3.",
    "Jaccard": "TP / (TP + FP + FN). The thesis does not examine it.",
    "Label": "A yes/no property to predict. A row may have several. The thesis calls a label that is 1 “relevant”.",
    "Label space": "All labels. To search it is to search for the best head.",
    "Literal": "One label with its predicted value, such as “umbrella” or “not coat”. The thesis says “label "
    "attribute”.",
    "Monotone": "A setting in which adding a label to a head never lowers its value. Nothing can be pruned, and a "
    "head with all labels always wins. Definition 3.2.",
    "Precision": "TP / (TP + FP): the share of the predictions that are right.",
    "Prune": "The search that adds one label at a time, and gives up a branch as soon as the value falls.",
    "Pruned": "A head that a search never scored. Trees shade such heads.",
    "Re-insertion": "Keeping fully covered rows in training, because later rules still reach them.",
    "Recall": "TP / (TP + FN). An FP never lowers it.",
    "Rule": "IF body THEN head, such as “IF sky = rain THEN umbrella, boots”. The thesis writes head ← body.",
    "Setting": "A heuristic, an averaging and an evaluation strategy. Together they give each head its value, and "
    "decide whether pruning is safe.",
    "Stopping rule": "A rule that ends the prediction for the rows that it covers. Their open cells become 0.",
    "Subset accuracy": "The share of rows with no FP and no FN. It is always example-based.",
    "Targets": "Whether heads predict present labels only, or also absent ones.",
    "True negative (TN)": "When a rule is scored: a cell that is 0, in a row that the rule does not cover.",
    "True positive (TP)": "When a rule is scored: a covered cell that the head predicts rightly, also if it predicts "
    "0. Were that a TN, precision could never reward a head for ruling a label out. Only when a whole model is "
    "tested is a right 0 a TN. Section 4.3.",
    "Value": "What the setting gives a head. The thesis says “performance”, and writes h.",
}
