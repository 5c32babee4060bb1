"""Exports one search of a run in Posthoc's format."""

from pathviz.analysis.findings.search_auditor import walls_for
from pathviz.errors import InputError
from pathviz.formats.output import Output
from pathviz.formats.posthoc.writer import write_graph_search, write_search
from pathviz.records import Mask
from pathviz.search.event_log import search_log_of
from pathviz.search.grid import open_nodes
from pathviz.search.pather import Pather
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.timeline import Timeline


def export_search(path: Output, grid_path: Output, timeline: Timeline, search: SearchRecord) -> str:
    """Writes the search and, on a grid, a map of its nodes, which may be half tiles. Returns a message for the user."""
    if search.graph is not None:
        write_graph_search(path, search, search.graph, timeline.space)
        return f"Wrote {len(search.graph.events):,} events to {path}"
    is_open: Mask | None
    if search.query is not None:
        log, attempt = search_log_of(Pather(), search.query)
        is_open = open_nodes(attempt.grid)
        is_open.flat[attempt.avoided] = False
    elif search.nodes is not None:
        log, ground = search.nodes, timeline.at(search.time).ground
        is_open = None if ground is None else ground.open_to(walls_for(timeline, search, ground))
    if not (search.query or search.nodes) or not len(log.events):
        raise InputError("that search has no nodes to write")
    write_search(path, grid_path, log, is_open)
    told = f"Wrote {len(log.events):,} events to {path}"
    return told if is_open is None else f"{told}, and its map to {grid_path.name}"
