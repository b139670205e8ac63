"""What the search asks of its goal and of its source of probes. Each type of those implements its own functions."""

from typing import Any

from knuthstudy.kernels.exact.state import NO_PROBE, SearchState, is_stopped
from knuthstudy.kernels.jit.compiling import apart, inlined
from knuthstudy.kernels.tables import Tables


def search_pool(goal: Any, source: Any, tables: Tables, search: SearchState, budget: int) -> int:
    """Searches level 0, and leaves its best probe in the frame. Each type of goal implements this and the next."""
    raise NotImplementedError


def choose_for_part(goal: Any, source: Any, tables: Tables, search: SearchState, level: int, reply: int) -> int:
    """Enters a part of three or more codes, and finds the probe that its tree plays."""
    raise NotImplementedError


def best_merit(source: Any, tables: Tables, search: SearchState, level: int, enough: int) -> int:
    """A bound on the merit of the level's probes. In a pool of up to 64 codes one has it, if it is above `enough`."""
    raise NotImplementedError


def list_probes(source: Any, tables: Tables, search: SearchState, level: int, budget: int) -> None:
    """Starts on the level's probes."""
    raise NotImplementedError


def next_probe(source: Any, tables: Tables, search: SearchState, level: int, budget: int) -> int:
    """The next probe, in a fixed order, or NO_PROBE once no other can total less than the budget."""
    raise NotImplementedError


def extend_key(source: Any, tables: Tables, search: SearchState, level: int, end: int) -> int:
    """Writes what else the pool's total depends on to `indexes`, from `end` on. Returns the new end, or 0 if long."""
    raise NotImplementedError


@inlined
def draw(source: Any, tables: Tables, search: SearchState, level: int, budget: int) -> int:
    """The next probe to try. Level 0 keeps a list of its probes, so that other tasks can go on with them."""
    progress = search.progress
    if budget <= search.frames[level]["low"] or is_stopped(search):
        return NO_PROBE
    if level == 0 and progress["tried"] and progress["work"] > progress["pause_at"]:
        return NO_PROBE
    if level == 0 and progress["is_given"]:
        return search.probes[progress["tried"]] if progress["tried"] < progress["listed"] else NO_PROBE
    ties = level == 0  # its list also needs the probes that could only tie
    return draw_from_source(source, tables, search, level, budget + ties)


@apart
def draw_from_source(source: Any, tables: Tables, search: SearchState, level: int, budget: int) -> int:
    """The source's next probe, within the search's width."""
    frame = search.frames[level]
    probe = next_probe(source, tables, search, level, budget) if frame["drawn"] < frame["width"] else NO_PROBE
    if probe != NO_PROBE:
        if level == 0:
            search.probes[frame["drawn"]], search.progress["listed"] = probe, frame["drawn"] + 1
        frame["drawn"] += 1
    return probe
