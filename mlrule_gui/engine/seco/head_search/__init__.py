"""Finding the best head for one body (Alg. 12-14): the highest value and, among equals, the most labels.

best_head.py           the entry point, which picks one of the searches below
decomposition.py       polynomial searches: score single literals or label vectors, and join the best
depth_first.py         exhaustive search, and pruning by anti-monotonicity
branch_and_bound.py    for the example-based F-measure and recall, which have neither property
state.py               what they share: the current head, the best so far, and the log
"""
