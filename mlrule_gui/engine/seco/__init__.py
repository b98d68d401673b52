"""Separate-and-conquer (SeCo) learning of rules with multi-label heads, and its baselines.

    while rows remain in training:                                        covering/learner.py
        rule = the empty body, with its best head                         body_search/beam.py
        repeat:
            for each condition on a feature, or on a label already set:   body_search/scan.py
                count the labels of the rows that it leaves covered       scoring/counts.py
                find the head with the highest heuristic value            head_search/, scoring/values.py
            if the best of these is no better than the rule: break        (a higher value, then more TP)
            rule = that refinement
        write the head into the open cells that the rule covers           training.py
        if nearly all its rows are now fully covered: make it a stopping rule, and remove its rows
        else: remove the fully covered rows, unless they are re-inserted  covering/removal.py

That is the search with multi-label heads and a beam of width 1. With single-label heads, and in the baselines, the head
is fixed first and a body is grown for it. body_search/next_rule.py has both ways.

Michael Rapp, "A Separate-and-Conquer Algorithm for Learning Multi-Label Head Rules", master's thesis, TU Darmstadt,
2016. "Alg." numbers in this package are his.

A *cell* is one label of one row. It is *open* until a rule sets it. A *literal* is `label = value`, and a *head* is a
set of literals. `q` is a label's index. TP, FP, FN and TN count cells; a right `label = 0` is a TP too.
A kernel's `flag` is raised when the user stops the fit.

    explain/               the searches, run again for the Search tree page and the lab
    covering/              the outer loops: this learner, binary relevance and label powerset
    body_search/           growing one rule
    head_search/           the best head for one body
    scoring/               heuristics, and the counts that they are computed from
    training.py            the rules so far, and the rows and cells that they leave
    settings.py            what the user chooses
    bitsets.py, simd.py    low-level kernels

Each imports only from those below it.
"""
