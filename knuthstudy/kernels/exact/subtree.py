"""The kernels that a task calls: search a pool, list the probes that are left, and write the best one's tree."""

from typing import Any

from knuthstudy.kernels.exact.parts import enter_part, lay_out, split
from knuthstudy.kernels.exact.protocols import choose_for_part, draw_from_source, search_pool
from knuthstudy.kernels.exact.state import NO_PROBE, TOO_DEEP, SearchState, is_stopped, list_symmetries, pool_at
from knuthstudy.kernels.jit.bits import signed, unsigned
from knuthstudy.kernels.jit.compiling import inner, kernel, view
from knuthstudy.kernels.tables import Tables
from knuthstudy.rules.nodes import Nodes

SEARCH, LIST, WRITE = range(3)


@kernel
def run_step(goal: Any, source: Any, tables: Tables, search: SearchState, nodes: Nodes, step: int, value: int) -> int:
    """One of three things for level 0. They are one kernel so that the search is compiled once.

    SEARCH under the budget `value`; LIST the other probes under it; or WRITE the tree of the probe `value`.
    """
    if step == SEARCH:
        return search_pool(goal, source, tables, search, value)
    if step == LIST:
        while True:
            if draw_from_source(source, tables, search, signed(0), value) == NO_PROBE:
                return 0
    return _write_tree(goal, source, tables, search, signed(0), value, nodes, signed(0))


@inner
def _write_tree(
    goal: Any, source: Any, tables: Tables, search: SearchState, level: int, probe: int, nodes: Nodes, count: int
) -> int:
    """Appends the probe's node, and then its parts' best trees. Returns the new number of nodes."""
    frame, node = search.frames[level], nodes[count]
    lay_out(tables, search, level)
    list_symmetries(tables, search, level)
    split(tables, search, level, probe)
    left, largest, count = frame["size"], 1, count + 1
    for reply in range(tables.win):
        size = frame["parts"][reply]["size"]
        left, largest = left - size, max(largest, size)
        if size and not is_stopped(search):
            best = _best_probe(goal, source, tables, search, level, reply)
            if best == NO_PROBE:  # a narrowed search has lost the cap: the parts become tasks, as when too deep
                search.progress["stop_at"] = TOO_DEEP
            elif not is_stopped(search):
                nodes[count]["blacks"], nodes[count]["whites"] = tables.replies[reply, 0], tables.replies[reply, 1]
                count = _write_tree(goal, source, tables, search, level + 1, best, nodes, count)
    node["probe"], node["pool_size"], node["largest_part"] = probe, frame["size"], largest
    node["guess_count"], node["wins"] = level + 1, left > 0
    return count


@view
def _best_probe(goal: Any, source: Any, tables: Tables, search: SearchState, level: int, reply: int) -> int:
    """Enters a part, and finds its probe. With one or two codes that is the lower."""
    if search.frames[level]["parts"][reply]["size"] <= 2:
        enter_part(search, level, reply)
        pool = pool_at(search, level + 1)
        return min(search.members[unsigned(pool[0])]["code"], search.members[unsigned(pool[-1])]["code"])
    return choose_for_part(goal, source, tables, search, level, reply)
