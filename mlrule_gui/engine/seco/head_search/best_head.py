"""The best head for a body, by whichever search the goal names."""

import numpy as np

from mlrule_gui.engine.jit import kernel_lean
from mlrule_gui.engine.seco.head_search.branch_and_bound import branch_and_bound
from mlrule_gui.engine.seco.head_search.decomposition import best_by_size, commonest_vector, decompose, join_same_rows
from mlrule_gui.engine.seco.head_search.depth_first import descend, exhaustive
from mlrule_gui.engine.seco.head_search.state import Search, begin
from mlrule_gui.engine.seco.scoring.heuristic import Goal, Method

DECOMPOSE, PRUNE, EXHAUSTIVE, MAJORITY, BY_SIZE, SAME_ROWS, COMMONEST, BRANCH_AND_BOUND, BOUNDED_DESCENT = map(
    int, Method
)


@kernel_lean
def find_head(goal: Goal, search: Search, counts: np.ndarray, floor: float) -> None:
    """Leaves the result in `search.best` and `search.status`. A search may give up on values below `floor`."""
    begin(search)
    if goal.method == DECOMPOSE:
        decompose(goal, search, counts)
    elif goal.method in (MAJORITY, BY_SIZE):
        best_by_size(goal, search, counts)
    elif goal.method == SAME_ROWS:
        join_same_rows(goal, search, counts)
    elif goal.method == COMMONEST:
        commonest_vector(goal, search, counts)
    elif goal.method == BRANCH_AND_BOUND:
        branch_and_bound(goal, search, counts, floor)
    elif goal.method == EXHAUSTIVE:
        exhaustive(goal, search, counts)
    else:
        descend(goal, search, counts, len(search.head))
