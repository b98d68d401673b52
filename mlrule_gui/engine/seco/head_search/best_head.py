"""The best head for a body, by whichever search the settings call for."""

import numpy as np

from mlrule_gui.engine.jit import kernel_lean
from mlrule_gui.engine.seco.bitsets import fill
from mlrule_gui.engine.seco.head_search import decomposition, depth_first
from mlrule_gui.engine.seco.head_search.branch_and_bound import branch_and_bound
from mlrule_gui.engine.seco.head_search.state import HeadSearch
from mlrule_gui.engine.seco.scoring.heuristic import Method
from mlrule_gui.engine.seco.scoring.values import NOT_IN_HEAD


@kernel_lean
def find_head(search: HeadSearch, counts: np.ndarray, min_value: float) -> None:
    """Fill `search.best` and `search.result` for the covered rows' counts. Heads below `min_value` may be missed."""
    result, method = search.result[0], search.heuristic.method
    result.value, result.size, result.tp, result.nodes, result.logged, result.proven = -1.0, 0, 0, 0, 0, 1
    fill(search.head, NOT_IN_HEAD)
    fill(search.best, NOT_IN_HEAD)
    if method == Method.DECOMPOSE:
        decomposition.decompose(search, counts)
    elif Method.MAJORITY <= method <= Method.BY_SIZE:
        decomposition.best_by_size(search, counts)
    elif method == Method.SAME_ROWS:
        decomposition.join_same_rows(search, counts)
    elif method == Method.COMMONEST:
        decomposition.commonest_vector(search, counts)
    elif method == Method.BRANCH_AND_BOUND:
        branch_and_bound(search, counts, min_value)
    elif method == Method.EXHAUSTIVE:
        depth_first.exhaustive(search, counts)
    else:
        depth_first.descend(search, counts, len(search.head))
