"""The best head for a body, by whichever search the settings call for. Only that one is compiled."""

from typing import Any

import numba
import numpy as np
from numba.core import cgutils

from mlrule_gui.engine.jit import intrinsic
from mlrule_gui.engine.seco.head_search import decomposition, depth_first
from mlrule_gui.engine.seco.head_search.branch_and_bound import branch_and_bound
from mlrule_gui.engine.seco.head_search.state import HeadSearch
from mlrule_gui.engine.seco.scoring.heuristic import Method

SEARCHES: dict[int, Any] = {
    Method.DECOMPOSE: decomposition.decompose,
    Method.PRUNE: depth_first.pruned,
    Method.EXHAUSTIVE: depth_first.exhaustive,
    Method.MAJORITY: decomposition.best_by_size,
    Method.BY_SIZE: decomposition.best_by_size,
    Method.SAME_ROWS: decomposition.join_same_rows,
    Method.COMMONEST: decomposition.commonest_vector,
    Method.BRANCH_AND_BOUND: branch_and_bound,
    Method.BOUNDED_DESCENT: depth_first.pruned,
}
"""Kernels with the arguments of `find_head`."""


def find_head(search: HeadSearch, counts: np.ndarray, min_value: float) -> None:
    """Fill `search.best` and `search.result` for the covered rows' counts. Heads below `min_value` may be missed."""
    SEARCHES[search.heuristic.method](search, counts, min_value)


def search_address(search: HeadSearch) -> int:
    """Where the machine code of this search's kernel lies."""
    kernel, signature = SEARCHES[search.heuristic.method], tuple(map(numba.typeof, (search, search.totals, 0.0)))
    kernel.compile(signature)
    compiled = kernel.overloads[signature]
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


@intrinsic
def find_head_at(_typing: Any, address: Any, arguments: Any) -> Any:
    """`find_head(*arguments)` for kernels, given `search_address`. Naming the searches would compile them all."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        convention, kinds = context.call_conv, (numba.types.none, arguments.types)
        function = builder.inttoptr(args[0], convention.get_function_type(*kinds).as_pointer())
        convention.call_function(builder, function, *kinds, cgutils.unpack_tuple(builder, args[1]))

    return numba.types.void(address, arguments), generate
